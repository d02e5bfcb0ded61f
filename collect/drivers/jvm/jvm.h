/* The driver for Java. Its agent is in agent/. A host (host.h) runs tests again, and mutants. */
#pragma once

#include "collect/collector/collector.h"

/* The session must outlive the collector. */
MUST_CHECK culprit_status jvm_collector_new(struct collector **out, struct session *session,
                                            culprit_error *error);

/* Choosing the driver for a project, by the language that it is written in. */
#pragma once

#include "collect/collector/collector.h"

/* `scope` is rooted in the user's own folder. *out may be set even on failure. */
MUST_CHECK culprit_status collector_for_project(struct collector **out, struct session *session,
                                                const struct project *project,
                                                const struct scope *scope, culprit_error *error);

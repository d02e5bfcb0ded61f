/* The driver for C and C++. It builds through a compiler wrapper that adds the probes, runs each
 * test as a process of its own or as a case in one, and mutates sources with the help of libclang.
 */
#pragma once

#include "collect/collector/collector.h"

/* The session must outlive the collector. */
MUST_CHECK culprit_status native_collector_new(struct collector **out, struct session *session,
                                               culprit_error *error);

/* Whether a path names C or C++ source. */
bool is_native_source(const char *path);

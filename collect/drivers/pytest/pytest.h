/* The driver for Python projects that pytest tests. Its agent is python/pytest_agent. */
#pragma once

#include "collect/collector/collector.h"

/* The session must outlive the collector. */
MUST_CHECK culprit_status pytest_collector_new(struct collector **out, struct session *session,
                                               culprit_error *error);

/* Whether a folder holds an interpreter and its packages, as a virtual environment does. */
bool is_python_environment(const char *folder);

/* Building a project in its private copy, and listing its tests. */
#pragma once

#include "collect/drivers/native/build/state.h"

/* The driver's `open_project`. */
MUST_CHECK culprit_status native_open_project(struct project *project, struct collector *collector,
                                              culprit_error *error);

MUST_CHECK culprit_status build_project(struct native_build *build, const struct plan *plan,
                                        culprit_error *error);

MUST_CHECK culprit_status list_project_tests(struct suite *suite, struct native_build *build,
                                             culprit_error *error);

/* Running a native build's tests, as whole commands or as the cases in them. */
#pragma once

#include "collect/collector/collector.h"

/* The driver's `list_tests`, `run` and `find_cases`. */
MUST_CHECK culprit_status native_list_tests(struct suite *suite, struct build *build,
                                            culprit_error *error);
MUST_CHECK culprit_status native_run(struct outcomes *outcomes, const struct build *build,
                                     const struct test_batch *batch, culprit_error *error);
MUST_CHECK culprit_status native_find_cases(struct outcomes *outcomes, struct suite *suite,
                                            struct build *build, const struct test_batch *batch,
                                            culprit_error *error);

/* Runs failing tests again, to find those that do not always fail. Their failures say nothing of
 * the code that they ran, so they are set aside. */
#pragma once

#include "collect/collector/collector.h"

/* `whole` is the batch of all the tests. */
MUST_CHECK culprit_status set_aside_flaky_tests(struct outcomes *outcomes,
                                                const struct test_batch *whole, uint64_t reruns,
                                                const struct build *build, culprit_error *error);

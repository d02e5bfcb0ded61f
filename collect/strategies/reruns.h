/* Runs failing tests again, to find those that do not always fail. Their failures say nothing of
 * the code that they ran, so they are set aside. */
#pragma once

#include "collect/strategies/subject.h"

MUST_CHECK culprit_status set_aside_flaky_tests(struct outcomes *outcomes,
                                                const struct subject *subject,
                                                const struct build *build, culprit_error *error);

/* Running commands for the sake of their cases.
 *
 * Few frameworks of C can list or choose cases, but a marked case can be passed over from inside.
 * So to run some cases, their commands run with the others passed over. And when a crash or an exit
 * has ended a command early, it runs again without that case, so that the later ones are seen. */
#pragma once

#include "collect/process/runner.h"

/* Runs a batch of all the suite's tests, which then become its commands. The cases that ran take
 * their place, and `outcomes` gets one for each. *programs says how many probed ones ran. */
MUST_CHECK culprit_status find_cases(struct outcomes *outcomes, size_t *programs,
                                     struct suite *suite, const struct process_runner *setting,
                                     const struct test_batch *batch, culprit_error *error);

/* For a suite of cases. One that its command does not reach is left as not run. */
MUST_CHECK culprit_status run_cases(struct outcomes *outcomes, const struct process_runner *setting,
                                    const struct test_batch *batch, culprit_error *error);

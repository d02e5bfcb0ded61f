/* The part that the drivers of Java and Python share.
 *
 * Both run the project's own test command, with an agent that the environment puts into the
 * runtime. The agent adds probes to code as it is loaded, hears from the test framework where each
 * case begins and ends, and writes all that to a log. These functions fill a `struct driver`. */
#pragma once

#include "collect/drivers/agents/state.h"

/* For a collector whose other bytes are zero. */
MUST_CHECK culprit_status agents_init(struct agent_collector *collector, struct collector base,
                                      const struct language *language, culprit_error *error);
void agents_release(struct agent_collector *collector);

/* Opens the project. The test command is the user's, or else `usual`. */
MUST_CHECK culprit_status agents_open_project(struct agent_collector *collector,
                                              struct project *project, const struct names *usual,
                                              treatment_function *treatment_of,
                                              culprit_error *error);

MUST_CHECK culprit_status agents_build(struct build **out, struct collector *collector,
                                       const struct recipe *recipe, const struct plan *plan,
                                       culprit_error *error);
void agents_free_build(struct build *build);

MUST_CHECK culprit_status agents_find_cases(struct outcomes *outcomes, struct suite *suite,
                                            struct build *build, const struct test_batch *batch,
                                            culprit_error *error);

MUST_CHECK culprit_status agents_run(struct outcomes *outcomes, const struct build *build,
                                     const struct test_batch *batch, culprit_error *error);

MUST_CHECK culprit_status agents_list_probes(struct probe_list *list, const struct build *build,
                                             enum criterion criterion, culprit_error *error);

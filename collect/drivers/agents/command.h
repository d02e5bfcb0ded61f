/* Running a project's own commands in its copy. */
#pragma once

#include "collect/drivers/agents/cases.h"

/* Runs the user's build command, if there is one. */
MUST_CHECK culprit_status run_build_command(struct agent_build *build, culprit_error *error);

/* Runs the test command with the agent in it, and again past each case that ends its process.
 * `batch` is NULL in the first run, which finds the cases. */
MUST_CHECK culprit_status run_test_command(struct cases *cases, const struct agent_build *build,
                                           const struct test_batch *batch, culprit_error *error);

/* Runs the test command with an agent that does a task in place of the tests. */
MUST_CHECK culprit_status run_agent_task(struct buffer *answer, const struct agent_build *build,
                                         struct span records, culprit_error *error);

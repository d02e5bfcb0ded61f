/* Telling the agents of one run what to probe and which tests to run. */
#pragma once

#include "collect/drivers/agents/state.h"

/* Makes a folder for a run, with a request for the build's probes and these further records. Hold
 * it in a SCOPED(scratch_folder_remove). */
MUST_CHECK culprit_status make_request(char **folder, const struct agent_build *build,
                                       struct span records, culprit_error *error);

/* Appends a record that asks for one test of a batch. Returns the seconds that it may take. */
double put_wanted_test(struct buffer *out, const struct agent_collector *collector,
                       const struct test_batch *batch, size_t test);

/* How long a case may take, unless it is known how long it should. */
double case_seconds(const struct session *session);

/* What the first run has shown of a test of the suite. */
const struct known_case *known_case_of(const struct agent_collector *collector,
                                       const struct test *test);

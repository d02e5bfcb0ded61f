/* What came of a test that a worker has just run. */
#pragma once

#include "collect/process/stack.h"
#include "collect/process/worker.h"

struct finished_test {
    const struct test_batch *batch;
    size_t index;
    const struct worker *worker;
    const struct launch *launch;
    struct reply reply;
    struct symbolizer *symbolizer;
};

/* Fills all but the seconds. `output` gets what the test printed. */
MUST_CHECK culprit_status record_outcome(struct outcome *outcome, struct buffer *output,
                                         const struct finished_test *finished,
                                         culprit_error *error);

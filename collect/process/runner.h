/* Running a batch of tests with a process for each, isolated from each other, and judging them. A
 * driver uses this when its tests are commands. */
#pragma once

#include "collect/process/stack.h"
#include "collect/process/worker.h"
#include "collect/suite/outcome.h"

/* For a caller that looks inside each test, for its cases. */
struct case_observer {
    const struct case_hashes *passed_over; /* for each test of the suite */

    /* Called on any thread when a test has been judged, while the worker still has its marks. It
     * may be called again for the same test. */
    culprit_status (*observe)(void *data, size_t test, const struct worker *worker,
                              struct span output, culprit_error *error);
    void *data;
};

struct process_runner {
    struct worker_pool *pool;
    const struct target *target;
    const char *name; /* the program's argv[0] */
    struct symbolizer *symbolizer;
    const struct case_observer *observer; /* may be NULL */
};

/* Fills the outcomes of the batch's tests. It uses all threads, unless it is called from one of
 * them. */
MUST_CHECK culprit_status run_as_processes(struct outcomes *outcomes,
                                           const struct process_runner *setting,
                                           const struct test_batch *batch, culprit_error *error);

/* The one parallel loop. Work is spread across versions or within one, never both at once. */
#pragma once

#include "base/error.h"

/* Tasks of one worker never overlap, so `worker` can index scratch space. */
typedef culprit_status task_function(void *job, size_t task, unsigned worker, culprit_error *error);

/* How many workers would share this many tasks. Inside a task, that is 1. */
unsigned parallel_workers(const culprit_context *context, size_t tasks);

/* Runs tasks 0 to count - 1. If some fail, the error is that of the first, as it is serially. No
 * task starts once the current job has been cancelled. */
MUST_CHECK culprit_status parallel_run(const culprit_context *context, size_t count,
                                       task_function *task, void *job, culprit_error *error);

/* Likewise, with at most this many workers. */
MUST_CHECK culprit_status parallel_run_on(const culprit_context *context, unsigned workers,
                                          size_t count, task_function *task, void *job,
                                          culprit_error *error);

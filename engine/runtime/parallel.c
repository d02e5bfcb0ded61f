#include "engine/runtime/parallel.h"

#include "engine/runtime/context.h"
#include "engine/runtime/forks.h"
#include "engine/runtime/team.h"

#include <omp.h>

/* New threads inherit this one's core, so without this they would all share it. */
static void pin_again_after_fork(const culprit_context *context)
{
    culprit_context *locked = (culprit_context *)context; /* only what its lock guards changes */
    const unsigned forks = fork_count();
    pthread_mutex_lock(&locked->lock);
    if (context->pinned && context->forks_when_pinned != forks)
        locked->pinned = hardware_pin(&context->hardware, context->threads);
    locked->forks_when_pinned = forks;
    pthread_mutex_unlock(&locked->lock);
}

unsigned parallel_workers(const culprit_context *context, size_t tasks)
{
    const unsigned threads = context->threads;
    return omp_in_parallel() ? 1 : (unsigned)MAX(MIN(threads, tasks), 1);
}

static culprit_status run_task(task_function *task, void *job, size_t number, unsigned worker,
                               culprit_error *error)
{
    TRY(job_check(error));
    return task(job, number, worker, error);
}

culprit_status parallel_run_on(const culprit_context *context, unsigned workers, size_t count,
                               task_function *task, void *job, culprit_error *error)
{
    if (workers <= 1 || parallel_workers(context, count) == 1) {
        for (size_t i = 0; i < count; i++)
            TRY(run_task(task, job, i, 0, error));
        return CULPRIT_OK;
    }
    team_start(context->threads);
    pin_again_after_fork(context);
    struct job *current = job_current();
    atomic_size_t next = 0, first_failed = count;
    pthread_mutex_t failure_lock = PTHREAD_MUTEX_INITIALIZER;
    culprit_status status = CULPRIT_OK;
    /* The team is always whole: libgomp ends the threads that a smaller one leaves out, and their
     * successors would inherit this thread's pinning. */
#pragma omp parallel num_threads(atomic_load(&context->threads))
    {
        const unsigned worker = (unsigned)omp_get_thread_num();
        job_join(current);
        culprit_error own_error;
        for (size_t i; worker < workers && (i = next++) < first_failed;) {
            const culprit_status own_status = run_task(task, job, i, worker, &own_error);
            if (own_status == CULPRIT_OK)
                continue;
            pthread_mutex_lock(&failure_lock);
            if (i < first_failed) {
                first_failed = i;
                status = own_status;
                if (error)
                    *error = own_error;
            }
            pthread_mutex_unlock(&failure_lock);
        }
        job_join(NULL);
    }
    return status;
}

culprit_status parallel_run(const culprit_context *context, size_t count, task_function *task,
                            void *job, culprit_error *error)
{
    return parallel_run_on(context, parallel_workers(context, count), count, task, job, error);
}

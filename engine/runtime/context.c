#include "engine/runtime/context.h"

#include "engine/runtime/forks.h"
#include "engine/runtime/team.h"
#include "engine/spectrum/limits.h"

#include <omp.h>

/* About 0.2 s of one core reading text, against 3 ms for the hardware. */
#define CELLS_WORTH_A_SURVEY 1000000000u

unsigned default_threads(const struct allowance *allowance, unsigned cpus)
{
    return MAX(allowance->quota_cpus ? MIN(allowance->quota_cpus, cpus) : cpus, 1);
}

static void fit_to_hardware(culprit_context *context)
{
    const struct hardware *hardware = &context->hardware;
    if (hardware->l1_bytes)
        context->l1_bytes = MAX(hardware->l1_bytes, 4 * KIB);
    if (hardware->l2_bytes)
        context->l2_bytes = MAX(hardware->l2_bytes, 64 * KIB);
    /* Two threads of one core share its vector units and caches, which are what we use up. */
    if (!context->threads_chosen) {
        const unsigned threads = default_threads(&context->allowance, hardware->cores);
        context->threads = MIN(MIN(threads, (unsigned)omp_get_thread_limit()), THREADS_MAX);
    }
    /* A team that leaves cores idle may have neighbours, and the scheduler knows them better. */
    if (context->options.pin_threads && context->threads > 1 &&
        context->threads == hardware->cores) {
        team_start(context->threads);
        context->pinned = hardware_pin(hardware, context->threads);
    }
    context->forks_when_pinned = fork_count();
}

void context_survey(culprit_context *context)
{
    if (omp_in_parallel())
        return;
    pthread_mutex_lock(&context->lock);
    if (!context->surveyed && hardware_load(&context->hardware))
        fit_to_hardware(context);
    context->surveyed = true;
    pthread_mutex_unlock(&context->lock);
}

void context_expect_cells(culprit_context *context, uint64_t cells)
{
    if (cells >= CELLS_WORTH_A_SURVEY)
        context_survey(context);
}

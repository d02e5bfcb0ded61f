/* The resources that calls share: threads, a memory budget, the kernel and scratch space. */
#pragma once

#include "base/memory.h"
#include "engine/runtime/job.h"
#include "engine/runtime/machine.h"
#include "kernels/kernels.h"

#include <pthread.h>
#include <stdatomic.h>

enum { STORE_FORMAT_NEWEST = 2 };

struct culprit_context {
    culprit_options options; /* as given, less the kernel's name */
    const struct kernel *kernel;
    struct allowance allowance;
    uint64_t memory;
    bool threads_chosen; /* by the user, so the hardware does not overrule them */

    /* Guesses, until context_survey() has read the hardware. */
    atomic_uint threads;
    atomic_size_t l1_bytes, l2_bytes;

    atomic_uint_fast64_t spooled_bytes; /* what all spools hold in memory */
    atomic_uint_fast64_t last_page_owner;

    pthread_mutex_t lock; /* guards the rest */
    bool surveyed, pinned;
    unsigned forks_when_pinned;
    struct hardware hardware;
    struct workspace *idle_workspaces;
};

DEFINE_DROP(culprit_context, culprit_context)

/* One for each of these CPUs, within any quota. */
unsigned default_threads(const struct allowance *allowance, unsigned cpus);

/* Reads the hardware, once, and fits threads and block sizes to it. */
void context_survey(culprit_context *context);

/* Surveys if a job of this many matrix cells will repay the time. */
void context_expect_cells(culprit_context *context, uint64_t cells);

/* Each large consumer of memory keeps within one share of the budget. */
static inline uint64_t context_share(const culprit_context *context)
{
    return context->memory / 4;
}

/* Columns are counted under every plane while they fill half of L1. */
static inline size_t context_count_block(const culprit_context *context)
{
    return context->l1_bytes / 2;
}

/* Text is read in blocks that stay in L2 until they are parsed; a multiple of 64 cells. */
static inline size_t context_text_block(const culprit_context *context)
{
    return round_up(context->l2_bytes / 2, 128);
}

#include "collect/process/test_limits.h"

#include <limits.h>
#include <math.h>
#include <omp.h>
#include <signal.h>

#define FULL_FACTOR 20.0
#define LEAST_FACTOR 3.0
#define SPARE_SECONDS 2.0
#define LEAST_SECONDS 0.001

enum { SEVERAL_HANGS = 8, SPARE_STACK = 64 * 1024 };

/* A stack that has grown this far before a crash is taken to have overflowed. Frames that lie much
 * further apart are those of different threads. */
#define OVERFLOWED_STACK_MIN (4 * MIB)
#define OVERFLOWED_STACK_MAX (64 * MIB)

struct margin {
    double factor, spare_loops;
    double spare_cpu_seconds; /* 0 leaves the CPU time to the limit on all time */
};

static struct margin margin_for(const struct test_batch *batch, const struct runaways *runaways)
{
    if (!runaways->hangs)
        return (struct margin){FULL_FACTOR, 200000, batch->expects_no_hang ? 0.1 : 0};
    if (runaways->hangs < SEVERAL_HANGS)
        return (struct margin){FULL_FACTOR, 10000, 0.1};
    const double factor = MIN(MAX(LEAST_FACTOR, 2 * runaways->slowdown), FULL_FACTOR);
    return (struct margin){factor, 2000, 0.02};
}

struct test_limits choose_limits(const struct session *session, const struct test_batch *batch,
                                 size_t test, const struct runaways *runaways)
{
    const struct outcome *typical = outcome_in(batch->typical, test);
    const struct test *own = &batch->suite->tests.items[test];
    struct test_limits limits = {.seconds = DEFAULT_TIMEOUT, .loops = LONG_MAX};
    if (own->timeout > 0) {
        limits.seconds = own->timeout;
    } else if (own->program) {
        limits.seconds = INFINITY;
        limits.idle_seconds = DEFAULT_IDLE_SECONDS;
    }
    if (typical) {
        const struct margin margin = margin_for(batch, runaways);
        const double loops = margin.factor * (double)typical->loops + margin.spare_loops;
        limits.seconds = FULL_FACTOR * typical->seconds + SPARE_SECONDS;
        limits.loops = (long)MIN(loops, (double)(LONG_MAX / 2));
        if (margin.spare_cpu_seconds > 0)
            limits.cpu_seconds = margin.factor * typical->seconds + margin.spare_cpu_seconds;
        if (runaways->has_overflowed && typical->stack < OVERFLOWED_STACK_MIN)
            limits.stack = (unsigned long)FULL_FACTOR * typical->stack + SPARE_STACK;
    }
    if (session->timeout > 0) {
        /* It is a limit for each case, and so not for a command that runs many. */
        const bool has_cases = batch->suite->origin && !typical;
        limits.seconds = has_cases ? INFINITY : session->timeout;
        limits.idle_seconds = has_cases ? session->timeout : 0;
        limits.cpu_seconds = 0;
    }
    if (batch->deadline > 0)
        limits.seconds =
            fmin(limits.seconds, fmax(batch->deadline - omp_get_wtime(), LEAST_SECONDS));
    return limits;
}

void note_runaway(struct runaways *runaways, const struct outcome *outcome,
                  const struct outcome *typical)
{
    enum { FEW_LOOPS = 100 }; /* keeps a test with hardly any from giving a huge ratio */
    runaways->hangs += outcome->ending == ENDING_HANG;
    runaways->has_overflowed |= outcome->ending == ENDING_CRASH && outcome->status == SIGSEGV &&
                                outcome->stack > OVERFLOWED_STACK_MIN &&
                                outcome->stack < OVERFLOWED_STACK_MAX;
    if (typical && outcome->ending == ENDING_EXIT) {
        const double slowdown = (double)outcome->loops / (double)(typical->loops + FEW_LOOPS);
        runaways->slowdown = MAX(runaways->slowdown, slowdown);
    }
}

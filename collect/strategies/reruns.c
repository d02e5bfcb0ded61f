#include "collect/strategies/reruns.h"

#include "collect/collect.h"

#include <omp.h>

enum { QUICK_RERUNS_MAX = 3, WHOLE_RERUNS = 2 };

#define QUICK_SECONDS 0.1
#define LONG_HANG_SECONDS 30.0 /* it is not worth waiting for again */

/* Runs the chosen tests, one at a time. Those that pass are then no longer chosen, but `passed`.
 * Those that fail again give their trails to the first outcomes, if these have none. */
static culprit_status rerun(bool *passed, bool *chosen, struct outcomes *first,
                            const struct test_batch *whole, const struct build *build,
                            bool runs_whole_commands, culprit_error *error)
{
    struct test_batch batch = *whole;
    const size_t count = whole->suite->tests.count;
    if (!memchr(chosen, true, count))
        return CULPRIT_OK;
    SCOPED_FREE bool *with_needed = allocate(count, sizeof *with_needed);
    TRY_MEMORY(with_needed, error);
    for (size_t i = 0; i < count; i++)
        with_needed[i] = chosen[i] || whole->suite->tests.items[i].is_depended_on;
    batch.chosen = with_needed;
    batch.is_serial = true;
    batch.wants_trails = !runs_whole_commands;
    batch.runs_whole_commands = runs_whole_commands;
    SCOPED_OUTCOMES(again);
    TRY(build_run(&again, build, &batch, error));
    for (size_t i = 0; i < count; i++) {
        if (chosen[i] && again.items[i].ran && again.items[i].verdict == VERDICT_PASS) {
            passed[i] = true;
            chosen[i] = false;
        } else if (chosen[i] && !first->items[i].trail.items) {
            first->items[i].trail = again.items[i].trail;
            again.items[i].trail = (trail_steps){0};
        }
    }
    return CULPRIT_OK;
}

culprit_status set_aside_flaky_tests(struct outcomes *outcomes, const struct test_batch *whole,
                                     uint64_t reruns, const struct build *build,
                                     culprit_error *error)
{
    const size_t count = outcomes->count;
    SCOPED_FREE bool *chosen = allocate_zeroed(count, sizeof *chosen);
    SCOPED_FREE bool *passed = allocate_zeroed(count, sizeof *passed);
    TRY_MEMORY(chosen && passed, error);
    for (size_t i = 0; i < count; i++) {
        const struct outcome *outcome = &outcomes->items[i];
        chosen[i] = outcome->verdict == VERDICT_FAIL && outcome->ending != ENDING_EXHAUSTION &&
                    (outcome_is_finished(outcome) || outcome->seconds < LONG_HANG_SECONDS);
    }
    const bool is_timed = reruns == RERUNS_AS_TIME_ALLOWS;
    const double started = omp_get_wtime();
    for (uint64_t round = 0; round < (is_timed ? QUICK_RERUNS_MAX : reruns); round++) {
        if (is_timed && round && omp_get_wtime() - started > QUICK_SECONDS)
            break;
        TRY(rerun(passed, chosen, outcomes, whole, build, false, error));
    }

    /* A case that passes by itself may still fail, every time, after the cases before it. */
    for (size_t i = 0; i < count; i++) {
        chosen[i] = passed[i] && whole->suite->tests.items[i].case_hash;
        passed[i] &= !chosen[i];
    }
    for (int round = 0; round < WHOLE_RERUNS; round++)
        TRY(rerun(passed, chosen, outcomes, whole, build, true, error));
    for (size_t i = 0; i < count; i++) {
        if (passed[i]) {
            outcomes->items[i].verdict = VERDICT_SKIP;
            outcomes->items[i].set_aside = SET_ASIDE_AS_FLAKY;
        }
    }
    return CULPRIT_OK;
}

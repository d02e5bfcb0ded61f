/* If the tests passed before, a line that has changed since is the likeliest cause. */
#include "engine/evidence/features.h"

static double scale(uint32_t is_changed)
{
    return is_changed > 0;
}

static bool measure(float *values, const struct candidates *candidates)
{
    take_measurements(values, candidates, MEASURE_CHANGED, scale);
    return true;
}

/* The public bugs are made by reverting their fixes, so their changes are their faults, and nothing
 * can be learnt from them. The prior makes a changed line about 150 times as likely. */
const struct feature feature_changed = {
    .name = "changed",
    .meaning = "it has changed since the tests passed",
    .prior = 5,
    .measure = measure,
    .reason = "changed",
};

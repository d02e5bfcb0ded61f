/* A test usually checks a result soon after it is made, so the fault tends to have run lately. */
#include "engine/evidence/features.h"

#include <math.h>

static double scale(uint32_t age)
{
    return 1 - log1p(MIN(age, AGES)) / log1p(AGES);
}

static bool measure(float *values, const struct candidates *candidates)
{
    take_measurements(values, candidates, MEASURE_AGE, scale);
    return true;
}

static void explain(struct buffer *out, const struct candidates *candidates, size_t index)
{
    const struct measurements *measurements = &candidates->spectrum->measurements;
    uint32_t age = AGES;
    for (size_t i = 0; i < measurements->all.count; i++) {
        const struct measurement *one = &measurements->all.items[i];
        if (one->measure == MEASURE_AGE && one->component == candidates->components.items[index])
            age = MIN(age, one->value);
    }
    if (age)
        buffer_printf(out, "ran %u line%s before the failure", age, plural(age));
    else
        buffer_append_text(out, "ran last before the failure");
}

const struct feature feature_recency = {
    .name = "recency",
    .meaning = "it ran shortly before a failure",
    .measure = measure,
    .explain = explain,
};

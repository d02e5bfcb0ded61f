#include "engine/evidence/features.h"

static const struct feature feature_formula = {
    .name = "formula",
    .meaning = "minus the logarithm of its rank by the formula",
    .prior = 1,
};

const struct feature *const features[FEATURES] = {
    [FEATURE_FORMULA] = &feature_formula,
    &feature_stack,
    &feature_test_class,
    &feature_test_name,
    &feature_length,
    &feature_inert,
    &feature_recency,
    &feature_changed,
    &feature_mended,
    &feature_repair,
};

void take_measurements(float *values, const struct candidates *candidates, enum measure measure,
                       double (*scale)(uint32_t value))
{
    const struct measurements *measurements = &candidates->spectrum->measurements;
    for (size_t i = 0; i < measurements->all.count; i++) {
        const struct measurement *one = &measurements->all.items[i];
        const uint32_t index =
            one->measure == measure ? candidate_of(candidates, one->component) : NO_INDEX;
        if (index != NO_INDEX)
            values[index] = MAX(values[index], (float)scale(one->value));
    }
}

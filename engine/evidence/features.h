/* The kinds of evidence. Each is a feature: a value from 0 to 1 for every candidate, which is 0 for
 * all of them where that evidence is absent. A new one is a file in this folder and a line in
 * features.c. `culprit learn` then gives it a weight, and docs/accuracy.md says what it is worth.
 */
#pragma once

#include "engine/evidence/candidates.h"

struct feature {
    const char *name, *meaning;
    double prior; /* its weight until some data says otherwise */

    /* The values start as zeros. False if memory ran out. */
    bool (*measure)(float *values, const struct candidates *candidates);

    /* Why a candidate has a high value: the same words for all, or a function that appends them. A
     * feature has neither if it would tell a person nothing. */
    const char *reason;
    void (*explain)(struct buffer *out, const struct candidates *candidates, size_t index);
};

/* The first is the formula's, which the evidence method measures itself: minus the logarithm of a
 * candidate's mean rank. So any formula will do, whatever its scale. */
enum { FEATURE_FORMULA, FEATURES = 10 };

extern const struct feature *const features[FEATURES];

extern const struct feature feature_stack, feature_test_class, feature_test_name, feature_length,
    feature_inert, feature_recency, feature_changed, feature_mended, feature_repair;

/* For features that a collector has measured. Each candidate gets the largest of its values. */
void take_measurements(float *values, const struct candidates *candidates, enum measure measure,
                       double (*scale)(uint32_t value));

/* A score for each class of components. This is all that ranks and metrics depend on, so they work
 * alike for a formula, for a method on top of one, and for scores from elsewhere.
 *
 * Exact ties. Whether two components tie decides their ranks, and doubles cannot say: 1/sqrt(2) and
 * 3/sqrt(18) are equal, but may round apart, and unequal scores may round together. Computing every
 * score precisely would cost a hundred times as much. So `values` are doubles with a known bound on
 * their error. Two that are further apart than that are in the right order, and only for a pair
 * that is closer is their source asked to settle it. Few pairs are, so the order is exact at nearly
 * the cost of doubles. */
#pragma once

#include "engine/rank/classes.h"

/* Every value is within this relative error, so values further apart than CLOSE are in the right
 * order. Zero and the infinities are exact. */
#define SCORE_ERROR 0x1p-32
#define CLOSE (4 * SCORE_ERROR)

struct scores {
    const struct kernel *kernel;
    const struct classes *classes;
    double *values; /* of each lane; never NaN */

    /* 1, 0 or -1 for a pair whose values are close. NULL if the values are in the true order. */
    int (*settle)(struct scores *scores, uint32_t a, uint32_t b);
    /* The true score, rounded once. NULL if that is the value. */
    double (*round_once)(struct scores *scores, uint32_t class);

    VECTOR(uint32_t) order; /* scratch for whoever sorts classes */
};

/* 1 if class a scores higher than class b, 0 if they tie, else -1. */
int scores_compare(struct scores *scores, uint32_t a, uint32_t b);

/* Puts the highest score first. */
void scores_sort(struct scores *scores, uint32_t *classes, size_t count);

/* How many components score higher than a class, the same (itself included), and above zero. */
struct census scores_census(struct scores *scores, uint32_t class);

/* The score to show for a class. */
static inline double scores_at(struct scores *scores, uint32_t class)
{
    return scores->round_once ? scores->round_once(scores, class) : scores->values[class];
}

/* Scores that are given as one double for each component, and are exact. It starts as {0}. */
struct given_scores {
    struct scores scores;
    struct classes classes;
};

/* Replaces those that it had. A NaN is CULPRIT_BAD_ARGUMENT. */
MUST_CHECK culprit_status given_scores_set(struct given_scores *given,
                                           const culprit_spectrum *spectrum, const double *values,
                                           culprit_error *error);
void given_scores_release(struct given_scores *given);

#define SCOPED_GIVEN_SCORES(name) SCOPED(given_scores_release) struct given_scores name = {0}

/* A formula's scores: every class in doubles, and close calls again in 113 bits.
 *
 * The compiler has worked out how far each step of the formula can magnify a rounding error. Steps
 * that might do so by much, such as a subtraction of nearly equal values, are watched as they run,
 * and a class whose error could pass SCORE_ERROR is scored again precisely. That keeps the promise
 * that scores.h builds on. */
#pragma once

#include "engine/formula/formula.h"
#include "engine/rank/counts.h"
#include "engine/rank/scores.h"

/* It starts as {0}, and keeps its memory from one run to the next. */
struct scorer {
    struct scores scores; /* of the latest run; first, so that its functions can find the rest */
    const culprit_counts *counts;
    const culprit_formula *formula;

    struct exact *settled; /* a class's 113-bit score, */
    uint32_t *settled_in;  /* if this is the current run */
    uint32_t run;
    size_t lane_capacity;
    double *registers;
    size_t register_capacity;

    /* The values of the formulas' common steps, for these counts. */
    const culprit_counts *common_counts;
    double *common_values;
    bool has_common[COMMON_STEPS_MAX];
};

/* Later runs on these counts share their common steps. The counts must last until the next call,
 * and the formulas must have been through formulas_find_common_steps() together. */
MUST_CHECK culprit_status scorer_share_steps(struct scorer *scorer, const culprit_counts *counts,
                                             culprit_error *error);

MUST_CHECK culprit_status scorer_run(struct scorer *scorer, const culprit_counts *counts,
                                     const culprit_formula *formula, culprit_error *error);
void scorer_release(struct scorer *scorer);

#define SCOPED_SCORER(name) SCOPED(scorer_release) struct scorer name = {0}

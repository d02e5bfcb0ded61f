/* Methods, each of which turns a version into scores. A new one is a file in this folder and a line
 * in method.c; ranking, evaluating and comparing then take it as they take the others. */
#pragma once

#include "engine/methods/scoring.h"
#include "engine/rank/placement.h"

enum method_need {
    NEEDS_FORMULA = 1 << 0, /* whose scores are in `shown` and `order` when the method starts */
    NEEDS_OWN_COVERAGE = 1 << 1, /* so it cannot rank functions or files by their best line */
    NEEDS_MUTANTS = 1 << 2,      /* which only a collector can try */
    NEEDS_SCORE_FUNCTION = 1 << 3,
    NEEDS_MODEL = 1 << 4, /* and the names, failures and sources that it weighs */
    NEEDS_KILLS = 1 << 5, /* in the spectrum's supplement */
};

enum { METHODS = 6 }; /* that can be chosen by name */

struct method {
    const char *name;
    unsigned needs;
    const char *note_title; /* of the column for its notes; NULL if it writes none */

    /* NULL if the formula's scores are all. */
    culprit_status (*score)(struct scoring *scoring, const struct technique *technique,
                            struct view view, culprit_error *error);
};

extern const struct method method_plain, method_reduce, method_evidence, method_mutation,
    method_mutants_alone, method_own_scores, method_scores_of_file;

/* Among those that need no more than is `available`. */
MUST_CHECK culprit_status method_find(const struct method **out, struct span name,
                                      unsigned available, culprit_error *error);

/* The view must have a failing test. */
MUST_CHECK culprit_status technique_score(struct scoring *scoring,
                                          const struct technique *technique, struct view view,
                                          culprit_error *error);

/* Where the scoring puts the known faults. Its spectrum's outcome must be CULPRIT_RANKED. */
MUST_CHECK culprit_status scoring_place_faults(struct placement *out, struct scoring *scoring,
                                               enum ranks ranks, culprit_error *error);

/* For a scoring that `stopped_early`. */
MUST_CHECK culprit_status warn_of_early_stop(culprit_spectrum *spectrum, uint32_t unexplained,
                                             culprit_error *error);

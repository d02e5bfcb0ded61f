/* What a method is given for one version, and what it makes of it. */
#pragma once

#include "engine/evidence/model.h"
#include "engine/rank/ranking.h"
#include "engine/rank/scorer.h"
#include "engine/rank/weights.h"

/* A line of text for some of the components, which says why they are where they are. */
struct notes {
    uint32_t *of_component; /* a position in `texts`, or NO_INDEX */
    struct names texts;
};

MUST_CHECK culprit_status notes_init(struct notes *notes, size_t components, culprit_error *error);
void notes_release(struct notes *notes);

static inline struct span notes_at(const struct notes *notes, size_t component)
{
    const uint32_t number = notes->of_component[component];
    return number == NO_INDEX ? span_of("") : names_span(&notes->texts, number);
}

/* The evidence method's model. Under cross-validation each program has its own. */
struct model_choice {
    struct model usual;
    struct name_set programs;
    VECTOR(struct model) of_program;
};

/* One way to rank: a method, and whichever of these it needs. */
struct technique {
    const char *name;
    const char *label; /* tells it from all the others of its study, as in ochiai+reduce */
    const char *method_name;
    const struct method *method;
    const culprit_formula *formula;
    const struct model_choice *models;
    struct source_reader sources;
    culprit_score_function *score;
    void *score_data;
    size_t score_file;  /* its position among the scores of a spectrum's supplement */
    size_t tests_named; /* in each note, at most; 0 for no notes */
};

/* A version's tests, or some of them, and what they count up to. */
struct view {
    const struct weights *weights;
    const culprit_counts *counts;
};

/* It starts as {0}, and keeps its memory from one use to the next. */
struct scoring {
    /* The result, which lasts until the next use. */
    const culprit_counts *counts; /* of what is ranked, which may be functions or files */
    struct scores *shown;         /* the scores to show: the formula's, if there is one */
    struct scores *order;         /* those that decide the ranks; they may be the same */
    const struct notes *notes;    /* NULL if there are none */
    bool stopped_early;           /* at the method's limit of work */
    uint32_t unexplained;         /* failing tests that it had then not come to */

    struct scorer scorer;
    culprit_counts *group_counts;
    struct given_scores given;
    struct notes own_notes;

    /* The evidence, as of these counts. */
    const culprit_counts *measured;
    struct candidates candidates;
    struct feature_table features;
};

void scoring_release(struct scoring *scoring);

#define SCOPED_SCORING(name) SCOPED(scoring_release) struct scoring name = {0}

/* For a method with scores of its own, one for each component. */
MUST_CHECK culprit_status scoring_set_scores(struct scoring *scoring, const double *values,
                                             culprit_error *error);

/* For a method that reorders the formula's ranking. Sets places[c] to the number of different
 * scores in `shown` that are higher than component c's. */
MUST_CHECK culprit_status scoring_find_places(uint32_t *places, struct scoring *scoring,
                                              culprit_error *error);

/* Makes `order` of such places: lower is sooner, and equal ones tie. */
MUST_CHECK culprit_status scoring_set_order(struct scoring *scoring, const uint32_t *places,
                                            culprit_error *error);

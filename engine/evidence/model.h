/* A weight for each feature. A candidate's score is the weighted sum of its values, and the softmax
 * of the scores is taken for the chance that each is the fault.
 *
 * As text it has a feature's name and its weight on each line, and # starts a comment. */
#pragma once

#include "engine/evidence/features.h"

struct model {
    double weights[FEATURES];
    bool is_given[FEATURES]; /* and not just taken over from the model that this one began as */
};

/* With each feature's prior. */
struct model model_of_priors(void);

/* The one that `culprit learn` made from real bugs. docs/accuracy.md says which. */
struct model model_as_shipped(void);

MUST_CHECK culprit_status model_parse_line(struct model *model, struct span line,
                                           culprit_error *error);

/* The weights that are given. */
void model_put(struct buffer *out, const struct model *model);

/* The value of each feature for each candidate of one version. */
struct feature_table {
    size_t count;  /* of candidates */
    float *values; /* feature by feature */
    bool is_present[FEATURES];
};

static inline float *feature_values(const struct feature_table *table, size_t feature)
{
    return table->values + feature * table->count;
}

/* Measures all but the formula's. */
MUST_CHECK culprit_status feature_table_init(struct feature_table *table,
                                             const struct candidates *candidates,
                                             culprit_error *error);
void feature_table_release(struct feature_table *table);

void model_score(double *scores, const struct model *model, const struct feature_table *table);

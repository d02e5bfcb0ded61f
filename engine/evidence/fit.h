/* Fits a model to versions whose faults are known.
 *
 * It maximizes the sum, over the versions, of the logarithm of the softmax probability that their
 * faulty candidates have together, less half the sum of the squared weights. That last term keeps a
 * feature that few versions have from getting a wild weight. */
#pragma once

#include "engine/evidence/model.h"

struct example {
    struct feature_table table;
    bool *is_faulty; /* of each candidate; at least one is */
    uint32_t program;
};

void example_release(struct example *example);

/* The examples of `left_out_program` are not used; it may be NO_INDEX. Nor is a feature that none
 * of the others has, which keeps its weight, or one whose weight is given as 0. */
MUST_CHECK culprit_status model_fit(struct model *model, const struct example *examples,
                                    size_t count, uint32_t left_out_program, culprit_error *error);

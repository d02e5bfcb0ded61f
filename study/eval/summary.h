/* Each treatment's metrics over all versions, or over each program's. */
#pragma once

#include "study/eval/trial.h"

/* One program's versions, or all of them. */
struct summary_group {
    struct outcome_counts outcomes;
    struct zoom_figures zoom; /* summed over the versions with a failing test */
    struct metrics *sums;     /* of each treatment */
};

struct summary {
    /* Set by the caller. */
    const struct experiment *experiment;
    bool by_program, has_replay, puts_best_first;
    bool changes_ranks; /* its conventions do */

    struct outcome_counts outcomes;
    struct name_set programs;
    VECTOR(struct summary_group) groups;
};

/* Trials must come in the versions' order, so that rounding never depends on the threads. */
MUST_CHECK culprit_status summary_add(void *summary, const struct trial *trial,
                                      culprit_error *error);

struct schema summary_schema(const struct summary *summary);
MUST_CHECK culprit_status summary_put_rows(struct rows *rows, struct summary *summary,
                                           culprit_error *error);
void summary_release(struct summary *summary);

/* One metric, with a row for each program and one for all, and a column for each treatment. The
 * summary must be by program. */
MUST_CHECK culprit_status pivot_schema(struct schema *out, const struct experiment *experiment,
                                       enum metric metric, culprit_error *error);
void summary_put_pivot(struct rows *rows, const struct summary *summary, enum metric metric);

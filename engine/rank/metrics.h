/* What papers report of a placement. docs/meaning.md defines each. */
#pragma once

#include "engine/rank/placement.h"

enum metric {
    METRIC_BEST_RANK,
    METRIC_WORST_RANK,
    METRIC_EXPECTED_RANK,
    METRIC_MEAN_RANK,
    METRIC_LAST_RANK,
    METRIC_WASTED_EFFORT,
    METRIC_EXAM_BEST,
    METRIC_EXAM_WORST,
    METRIC_EXAM_EXPECTED,
    METRIC_RCC,
    METRIC_FIRST_RANK, /* this and the next two follow the conventions */
    METRIC_RANK,
    METRIC_EXAM,
    /* From here on, higher is better. */
    METRIC_AVERAGE_PRECISION,
    METRIC_AUC,
    METRIC_TOP1,
    METRIC_TOP3,
    METRIC_TOP5,
    METRIC_TOP10,
    METRIC_CUTOFFS, /* the first of those that are asked for, such as Top-200 */
    METRICS = METRIC_CUTOFFS + 13
};

/* Of all but the cutoffs. */
extern const char *const metric_names[METRIC_CUTOFFS];

static inline bool higher_is_better(enum metric metric)
{
    return metric >= METRIC_AVERAGE_PRECISION;
}

struct metrics {
    double values[METRICS];
};

/* `lines` is what the percentages are of. */
void metrics_of(struct metrics *out, const struct placement *placement, uint64_t lines);
void metrics_add(struct metrics *sum, const struct metrics *more);
void metrics_divide(struct metrics *sum, size_t count);

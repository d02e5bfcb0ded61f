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
    /* From here on, higher is better. */
    METRIC_AVERAGE_PRECISION,
    METRIC_TOP1,
    METRIC_TOP3,
    METRIC_TOP5,
    METRIC_TOP10,
    METRICS
};

struct metrics {
    double values[METRICS];
};

/* The mean over `count` placements. `lines` is what percentages are of. */
void metrics_of(struct metrics *mean, const struct placement *placements, size_t count,
                uint64_t lines);
void metrics_add(struct metrics *sum, const struct metrics *more);

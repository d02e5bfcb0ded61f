#include "engine/rank/metrics.h"

const char *const metric_names[METRIC_CUTOFFS] = {
    [METRIC_BEST_RANK] = "best_rank",
    [METRIC_WORST_RANK] = "worst_rank",
    [METRIC_EXPECTED_RANK] = "expected_rank",
    [METRIC_MEAN_RANK] = "mean_rank",
    [METRIC_LAST_RANK] = "last_rank",
    [METRIC_WASTED_EFFORT] = "wasted_effort",
    [METRIC_EXAM_BEST] = "exam_best",
    [METRIC_EXAM_WORST] = "exam_worst",
    [METRIC_EXAM_EXPECTED] = "exam_expected",
    [METRIC_RCC] = "rcc",
    [METRIC_FIRST_RANK] = "first_rank",
    [METRIC_RANK] = "rank",
    [METRIC_EXAM] = "exam",
    [METRIC_AVERAGE_PRECISION] = "average_precision",
    [METRIC_AUC] = "auc",
    [METRIC_TOP1] = "top1",
    [METRIC_TOP3] = "top3",
    [METRIC_TOP5] = "top5",
    [METRIC_TOP10] = "top10",
};

void metrics_of(struct metrics *out, const struct placement *placement, uint64_t line_count)
{
    double *restrict values = out->values;
    const double lines = (double)line_count;
    const double best = placement->above + 1.0, worst = (double)placement->above + placement->tied;
    const double expected = expected_rank(placement);
    values[METRIC_BEST_RANK] = best;
    values[METRIC_WORST_RANK] = worst;
    values[METRIC_EXPECTED_RANK] = expected;
    values[METRIC_MEAN_RANK] = placement->mean;
    values[METRIC_LAST_RANK] = placement->last;
    values[METRIC_WASTED_EFFORT] = expected - 1;
    values[METRIC_EXAM_BEST] = 100 * best / lines;
    values[METRIC_EXAM_WORST] = 100 * worst / lines;
    values[METRIC_EXAM_EXPECTED] = 100 * expected / lines;
    values[METRIC_RCC] = 100.0 * placement->positive / lines;
    values[METRIC_AVERAGE_PRECISION] = placement->average_precision;
    values[METRIC_FIRST_RANK] = values[METRIC_RANK] = expected;
    values[METRIC_EXAM] = values[METRIC_EXAM_EXPECTED];
    values[METRIC_AUC] = 100 - values[METRIC_EXAM];
    memset(values + METRIC_CUTOFFS, 0, (METRICS - METRIC_CUTOFFS) * sizeof *values);
    values[METRIC_TOP1] = chance_in_top(placement, 1);
    values[METRIC_TOP3] = chance_in_top(placement, 3);
    values[METRIC_TOP5] = chance_in_top(placement, 5);
    values[METRIC_TOP10] = chance_in_top(placement, 10);
}

void metrics_add(struct metrics *restrict sum, const struct metrics *restrict more)
{
    for (size_t i = 0; i < METRICS; i++)
        sum->values[i] += more->values[i];
}

void metrics_divide(struct metrics *sum, size_t count)
{
    for (size_t i = 0; i < METRICS; i++)
        sum->values[i] /= (double)count;
}

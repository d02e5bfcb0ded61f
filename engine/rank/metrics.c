#include "engine/rank/metrics.h"

static void measure(double *restrict values, const struct placement *placement, double lines)
{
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

void metrics_of(struct metrics *mean, const struct placement *placements, size_t count,
                uint64_t lines)
{
    measure(mean->values, &placements[0], (double)lines);
    if (count == 1)
        return;
    for (size_t i = 1; i < count; i++) {
        struct metrics more;
        measure(more.values, &placements[i], (double)lines);
        metrics_add(mean, &more);
    }
    for (size_t i = 0; i < METRICS; i++)
        mean->values[i] /= (double)count;
}

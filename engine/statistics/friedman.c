/* After Demsar, "Statistical Comparisons of Classifiers over Multiple Data Sets", JMLR 2006. */
#include "engine/statistics/statistics.h"

#include <math.h>

struct entrant {
    double value;
    size_t series;
};

static int compare_entrants(const void *a, const void *b)
{
    return COMPARE(((const struct entrant *)a)->value, ((const struct entrant *)b)->value);
}

/* Returns the sum of t^3 - t over ties of t. */
static double add_ranks(double *rank_sums, struct entrant *entrants, size_t count)
{
    sort_array(entrants, count, sizeof *entrants, compare_entrants);
    double tie_term = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        const double value = entrants[first].value;
        while (end < count && entrants[end].value - value <= SAME_VALUE * fabs(value))
            end++;
        for (size_t i = first; i < end; i++)
            rank_sums[entrants[i].series] += (double)(first + 1 + end) / 2;
        const double tied = (double)(end - first);
        tie_term += tied * tied * tied - tied;
    }
    return tie_term;
}

/* For whole degrees of freedom it is a finite sum (Abramowitz and Stegun 26.4.4 and 26.4.5). */
static double chi_squared_upper_tail(double x, size_t degrees)
{
    if (x <= 0)
        return 1;
    double tail = degrees % 2 ? erfc(sqrt(x / 2)) : 0;
    for (size_t twice_power = degrees % 2; twice_power < degrees; twice_power += 2) {
        const double power = (double)twice_power / 2;
        int sign;
        tail += exp(power * log(x / 2) - x / 2 - lgamma_r(power + 1, &sign));
    }
    return MIN(tail, 1);
}

/* The chance that so many standard normal values lie within `width` of each other. */
static double chance_of_range(double width, size_t count)
{
    enum { STEPS = 400 };
    const double limit = 10, step = 2 * limit / STEPS;
    double sum = 0;
    for (int i = 0; i <= STEPS; i++) {
        const double highest = -limit + i * step;
        const double within = (erfc((highest - width) / M_SQRT2) - erfc(highest / M_SQRT2)) / 2;
        sum += exp(-highest * highest / 2) * pow(within, (double)count - 1);
    }
    return (double)count * sum * step / sqrt(2 * M_PI);
}

static double studentized_range(double chance, size_t count)
{
    double low = 0, high = 16;
    while (high - low > 1e-10) {
        const double middle = (low + high) / 2;
        *(chance_of_range(middle, count) < chance ? &low : &high) = middle;
    }
    return low;
}

culprit_status friedman(struct friedman_test *out, double *mean_ranks, const double *const *series,
                        size_t series_count, size_t count, culprit_error *error)
{
    SCOPED_FREE struct entrant *entrants = allocate(series_count, sizeof *entrants);
    TRY_MEMORY(entrants, error);
    memset(mean_ranks, 0, series_count * sizeof *mean_ranks);
    double tie_term = 0, squares = 0;
    for (size_t position = 0; position < count; position++) {
        for (size_t i = 0; i < series_count; i++)
            entrants[i] = (struct entrant){series[i][position], i};
        tie_term += add_ranks(mean_ranks, entrants, series_count);
    }
    const double k = (double)series_count, n = (double)count;
    for (size_t i = 0; i < series_count; i++) {
        mean_ranks[i] /= n;
        squares += pow(mean_ranks[i] - (k + 1) / 2, 2);
    }
    const double untied = 1 - tie_term / (n * (k * k * k - k));
    out->chi_squared = untied > 0 ? 12 * n / (k * (k + 1)) * squares / untied : NAN;
    out->p = untied > 0 ? chi_squared_upper_tail(out->chi_squared, series_count - 1) : NAN;
    out->critical_difference = studentized_range(0.95, series_count) * sqrt(k * (k + 1) / (12 * n));
    return CULPRIT_OK;
}

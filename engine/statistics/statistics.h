/* Tests and effect sizes for paired samples. docs/benchmarking.md states the methods. */
#pragma once

#include "base/memory.h"

/* Figures such as 10/3 arrive rounded, so values this close, relative to their size, are equal. */
#define SAME_VALUE 1e-11

struct signed_ranks {
    uint64_t lower, equal, higher; /* pairs in which a is below, the same as and above b */
    double lead;                   /* from -1 to 1: above 0 if a tends to be lower */
    double p;                      /* two-sided */
};

/* Wilcoxon's signed-rank test. */
MUST_CHECK culprit_status wilcoxon(struct signed_ranks *out, const double *a, const double *b,
                                   size_t count, culprit_error *error);

/* Replaces p-values with Holm's corrected ones. */
MUST_CHECK culprit_status holm(double *p, size_t count, culprit_error *error);

void sort_doubles(double *values, size_t count);

/* Vargha and Delaney's A12: the chance that a value of `a` is below one of `b`, with ties counting
 * half. Both must be sorted. */
double chance_of_lower(const double *a, const double *b, size_t count);

enum { RESAMPLES = 2000 };

/* The mean of each resample. One seed draws the same positions for any values, which pairs them. */
void bootstrap_means(double means[RESAMPLES], const double *values, size_t count, uint64_t seed);

struct interval {
    double low, high;
};

/* The middle 95% of a - b. */
struct interval bootstrap_interval(const double a[RESAMPLES], const double b[RESAMPLES]);

struct spread {
    double mean, deviation; /* of a sample; NaN where there are too few values */
};

struct spread spread_of(const double *values, size_t count);

struct t_test {
    double t, p; /* two-sided; NaN where the differences say nothing */
};

/* Student's test of whether paired differences have a mean of 0. */
struct t_test paired_t_test(const double *differences, size_t count);

struct friedman_test {
    double chi_squared, p;      /* NaN if every version ties all the series */
    double critical_difference; /* of mean ranks, by Nemenyi's test at 0.05 */
};

/* Friedman's test of whether several paired series differ. In each of the `count` positions the
 * lowest value has rank 1, and equal values share their mean rank. */
MUST_CHECK culprit_status friedman(struct friedman_test *out, double *mean_ranks,
                                   const double *const *series, size_t series_count, size_t count,
                                   culprit_error *error);

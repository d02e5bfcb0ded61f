/* Whether one treatment beats another: Wilcoxon's test on pairs of them, version by version, with
 * Holm's correction for the number of pairs. */
#pragma once

#include "engine/statistics/statistics.h"
#include "study/eval/trial.h"

/* What one treatment did on each version that could be ranked. */
struct series {
    VECTOR(double) values;
    uint64_t fingerprint; /* of every rank that it gave a fault */
};

double series_mean(const struct series *series);

/* Two treatments. In the test, "lower" means that a is better, whatever the metric. */
struct pair {
    size_t a, b;
    struct signed_ranks test;
    double p_holm;
};

struct significance {
    const struct experiment *experiment;
    enum metric metric;
    struct series *series; /* of each treatment */
    VECTOR(struct pair) pairs;
};

MUST_CHECK culprit_status significance_init(struct significance *significance,
                                            const struct experiment *experiment, enum metric metric,
                                            culprit_error *error);
void significance_release(struct significance *significance);

#define SCOPED_SIGNIFICANCE(name) SCOPED(significance_release) struct significance name = {0}

MUST_CHECK culprit_status significance_add(void *significance, const struct trial *trial,
                                           culprit_error *error);

/* Fails if pair_all() would make too many. */
MUST_CHECK culprit_status check_pair_count(const struct experiment *experiment,
                                           culprit_error *error);

/* These add pairs: of all techniques under one deduplication, of each with a baseline, and of each
 * technique's distinct tests with all its tests. */
MUST_CHECK culprit_status pair_all(struct significance *significance, size_t dedup,
                                   culprit_error *error);
MUST_CHECK culprit_status pair_with_baseline(struct significance *significance, size_t dedup,
                                             size_t baseline, culprit_error *error);
MUST_CHECK culprit_status pair_dedups(struct significance *significance, culprit_error *error);

MUST_CHECK culprit_status significance_test(struct significance *significance,
                                            const culprit_context *context, culprit_error *error);

/* Of all the treatments at once. The best has rank 1, whatever the metric. */
MUST_CHECK culprit_status significance_rank_all(struct friedman_test *out, double *mean_ranks,
                                                const struct significance *significance,
                                                culprit_error *error);

/* The series of each program apart, or else of all as one program with no name. */
struct program_series {
    /* Set by the caller. */
    const struct experiment *experiment;
    enum metric metric;
    bool by_program;

    struct outcome_counts outcomes;
    struct name_set names; /* of those with a version that could be ranked */
    VECTOR(struct significance) programs;
};

MUST_CHECK culprit_status program_series_add(void *series, const struct trial *trial,
                                             culprit_error *error);
void program_series_release(struct program_series *series);

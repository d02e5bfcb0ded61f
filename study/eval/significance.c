#include "study/eval/significance.h"

#include "engine/runtime/parallel.h"

#include <xxhash.h>

enum { PAIRS_MAX = 1000000 };

double series_mean(const struct series *series)
{
    double sum = 0;
    for (size_t i = 0; i < series->values.count; i++)
        sum += series->values.items[i];
    return sum / (double)series->values.count;
}

culprit_status significance_init(struct significance *significance,
                                 const struct experiment *experiment, enum metric metric,
                                 culprit_error *error)
{
    *significance = (struct significance){
        .experiment = experiment,
        .metric = metric,
        .series = allocate_zeroed(experiment_treatments(experiment), sizeof(struct series)),
    };
    TRY_MEMORY(significance->series, error);
    return CULPRIT_OK;
}

void significance_release(struct significance *significance)
{
    for (size_t i = 0; significance->series && i < experiment_treatments(significance->experiment);
         i++)
        free(significance->series[i].values.items);
    free(significance->series);
    free(significance->pairs.items);
}

culprit_status significance_add(void *data, const struct trial *trial, culprit_error *error)
{
    struct significance *significance = data;
    if (!trial->metrics)
        return CULPRIT_OK;
    for (size_t i = 0; i < experiment_treatments(significance->experiment); i++) {
        struct series *series = &significance->series[i];
        const double *values = trial->metrics[i].values;
        const size_t bytes_of_ranks = (METRIC_LAST_RANK + 1) * sizeof *values;
        TRY_MEMORY(vector_push(&series->values, values[significance->metric]), error);
        series->fingerprint = XXH3_64bits_withSeed(values, bytes_of_ranks, series->fingerprint);
    }
    return CULPRIT_OK;
}

culprit_status check_pair_count(const struct experiment *experiment, culprit_error *error)
{
    if (experiment_treatments(experiment) * (experiment->technique_count - 1) / 2 > PAIRS_MAX)
        return fail_argument(error, "more than the limit of %d pairs; choose a `baseline`",
                             PAIRS_MAX);
    return CULPRIT_OK;
}

static culprit_status add_pair(struct significance *significance, size_t a, size_t b,
                               culprit_error *error)
{
    TRY_MEMORY(vector_push(&significance->pairs, (struct pair){.a = a, .b = b}), error);
    return CULPRIT_OK;
}

culprit_status pair_all(struct significance *significance, size_t dedup, culprit_error *error)
{
    const struct experiment *experiment = significance->experiment;
    for (size_t a = 0; a < experiment->technique_count; a++)
        for (size_t b = a + 1; b < experiment->technique_count; b++)
            TRY(add_pair(significance, treatment_of(experiment, a, dedup),
                         treatment_of(experiment, b, dedup), error));
    return CULPRIT_OK;
}

culprit_status pair_with_baseline(struct significance *significance, size_t dedup, size_t baseline,
                                  culprit_error *error)
{
    const struct experiment *experiment = significance->experiment;
    for (size_t a = 0; a < experiment->technique_count; a++)
        if (a != baseline)
            TRY(add_pair(significance, treatment_of(experiment, a, dedup),
                         treatment_of(experiment, baseline, dedup), error));
    return CULPRIT_OK;
}

culprit_status pair_dedups(struct significance *significance, culprit_error *error)
{
    const struct experiment *experiment = significance->experiment;
    for (size_t a = 0; a < experiment->technique_count; a++)
        TRY(add_pair(significance, treatment_of(experiment, a, 1), treatment_of(experiment, a, 0),
                     error));
    return CULPRIT_OK;
}

static culprit_status test_pair(void *data, size_t task, unsigned worker, culprit_error *error)
{
    (void)worker;
    const struct significance *significance = data;
    struct pair *pair = &significance->pairs.items[task];
    const struct series *a = &significance->series[pair->a], *b = &significance->series[pair->b];
    if (higher_is_better(significance->metric))
        return wilcoxon(&pair->test, b->values.items, a->values.items, a->values.count, error);
    return wilcoxon(&pair->test, a->values.items, b->values.items, a->values.count, error);
}

culprit_status significance_test(struct significance *significance, const culprit_context *context,
                                 culprit_error *error)
{
    const size_t count = significance->pairs.count;
    TRY(parallel_run(context, count, test_pair, significance, error));
    SCOPED_FREE double *p = allocate(count, sizeof *p);
    TRY_MEMORY(p, error);
    for (size_t i = 0; i < count; i++)
        p[i] = significance->pairs.items[i].test.p;
    TRY(holm(p, count, error));
    for (size_t i = 0; i < count; i++)
        significance->pairs.items[i].p_holm = p[i];
    return CULPRIT_OK;
}

culprit_status significance_rank_all(struct friedman_test *out, double *mean_ranks,
                                     const struct significance *significance, culprit_error *error)
{
    const size_t count = experiment_treatments(significance->experiment);
    SCOPED_FREE const double **series = allocate(count, sizeof *series);
    TRY_MEMORY(series, error);
    for (size_t i = 0; i < count; i++)
        series[i] = significance->series[i].values.items;
    TRY(friedman(out, mean_ranks, series, count, significance->series->values.count, error));
    for (size_t i = 0; higher_is_better(significance->metric) && i < count; i++)
        mean_ranks[i] = (double)count + 1 - mean_ranks[i];
    return CULPRIT_OK;
}

culprit_status program_series_add(void *data, const struct trial *trial, culprit_error *error)
{
    struct program_series *series = data;
    outcome_counts_add(&series->outcomes, trial);
    if (!trial->metrics)
        return CULPRIT_OK;
    const uint32_t number =
        name_set_add(&series->names, span_of(series->by_program ? trial->program : ""));
    TRY_MEMORY(number != NAME_NOT_FOUND, error);
    if (number == series->programs.count) {
        TRY_MEMORY(vector_push(&series->programs, (struct significance){0}), error);
        TRY(significance_init(&series->programs.items[number], series->experiment, series->metric,
                              error));
    }
    return significance_add(&series->programs.items[number], trial, error);
}

void program_series_release(struct program_series *series)
{
    for (size_t i = 0; i < series->programs.count; i++)
        significance_release(&series->programs.items[i]);
    free(series->programs.items);
    name_set_release(&series->names);
}

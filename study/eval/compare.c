#include "engine/runtime/parallel.h"
#include "study/eval/evaluation.h"
#include "study/eval/significance.h"

static const struct column columns[] = {
    TEXT_COLUMN("a"),
    TEXT_COLUMN("b"),
    COUNT_COLUMN("versions"),
    COUNT_COLUMN("wins"),
    COUNT_COLUMN("ties"),
    COUNT_COLUMN("losses"),
    REAL_COLUMN("p", PROBABILITY_DECIMALS),
    REAL_COLUMN("p_holm", PROBABILITY_DECIMALS),
    REAL_COLUMN("a12", 3),
    REAL_COLUMN("mean_a", 2),
    REAL_COLUMN("mean_b", 2),
    REAL_COLUMN("difference", 2),
    REAL_COLUMN("ci_low", 2),
    REAL_COLUMN("ci_high", 2),
    TEXT_COLUMN("a_dedup"),
    TEXT_COLUMN("b_dedup"),
    TEXT_COLUMN("identical", NOT_IN_PLAIN),
    TEXT_COLUMN("metric", NOT_IN_PLAIN),
};

/* In the order of enum metric. */
#define METRIC_CHOICES                                                                \
    "best_rank|worst_rank|expected_rank|mean_rank|last_rank|wasted_effort|exam_best|" \
    "exam_worst|exam_expected|rcc|average_precision"

/* What the sizes of effects need of a series. */
struct distribution {
    double mean, *sorted, *resampled;
};

struct effect {
    double a12;
    struct interval interval;
};

struct comparison {
    struct significance significance;
    struct distribution *distributions; /* of each treatment */
    struct effect *effects;             /* of each pair */
};

static void comparison_release(struct comparison *comparison)
{
    const struct experiment *experiment = comparison->significance.experiment;
    for (size_t i = 0; comparison->distributions && i < experiment_treatments(experiment); i++) {
        free(comparison->distributions[i].sorted);
        free(comparison->distributions[i].resampled);
    }
    free(comparison->distributions);
    free(comparison->effects);
    significance_release(&comparison->significance);
}

static culprit_status check_options(const culprit_eval_options *options, culprit_error *error)
{
    const struct setting settings[] = {
        {"per_version", options->per_version},    {"by", options->by},
        {"strategy", options->strategy},          {"first_level", options->first_level},
        {"last_level", options->last_level},      {"min_score", options->min_score != 0},
        {"percentile", options->percentile != 0},
    };
    const char *given = first_given(settings, COUNT_OF(settings));
    return given ? fail_argument(error, "`%s` is for eval", given) : CULPRIT_OK;
}

static culprit_status choose_metric(enum metric *out, const struct evaluation *evaluation,
                                    culprit_error *error)
{
    const char *name = evaluation->options.metric;
    unsigned metric;
    TRY(option_choose(&metric, "metric", name ? name : "expected_rank", METRIC_CHOICES, error));
    /* This changes no figure, and scripts give one set of options to eval and to compare. */
    if (evaluation->by_source_lines && (metric < METRIC_EXAM_BEST || metric > METRIC_RCC))
        job_warn("`denominator` does nothing here: only the `metric` rcc and those of EXAM are "
                 "percentages");
    *out = (enum metric)metric;
    return CULPRIT_OK;
}

static culprit_status choose_pairs(struct significance *significance, size_t baseline,
                                   culprit_error *error)
{
    const size_t dedups = significance->experiment->dedup_count;
    for (size_t dedup = 0; dedup < dedups; dedup++)
        TRY(baseline == NO_BASELINE ? pair_all(significance, dedup, error)
                                    : pair_with_baseline(significance, dedup, baseline, error));
    if (dedups == 2)
        TRY(pair_dedups(significance, error));
    if (!significance->pairs.count)
        return fail_argument(error, "name two formulas, or one with `dedup` both");
    return CULPRIT_OK;
}

static culprit_status describe_series(void *data, size_t task, unsigned worker,
                                      culprit_error *error)
{
    (void)worker;
    const struct comparison *comparison = data;
    const double *values = comparison->significance.series[task].values.items;
    const size_t count = comparison->significance.series[task].values.count;
    struct distribution *distribution = &comparison->distributions[task];
    distribution->sorted = allocate_copy(values, count, sizeof *values);
    distribution->resampled = allocate(RESAMPLES, sizeof *values);
    TRY_MEMORY(distribution->sorted && distribution->resampled, error);
    for (size_t i = 0; i < count; i++)
        distribution->mean += values[i];
    distribution->mean /= (double)count;
    sort_doubles(distribution->sorted, count);
    bootstrap_means(distribution->resampled, values, count,
                    comparison->significance.experiment->seed);
    return CULPRIT_OK;
}

static culprit_status find_effect(void *data, size_t task, unsigned worker, culprit_error *error)
{
    (void)worker, (void)error;
    const struct comparison *comparison = data;
    const struct significance *significance = &comparison->significance;
    const struct pair *pair = &significance->pairs.items[task];
    const struct distribution *a = &comparison->distributions[pair->a];
    const struct distribution *b = &comparison->distributions[pair->b];
    const size_t count = significance->series[pair->a].values.count;
    comparison->effects[task] = (struct effect){
        .a12 = higher_is_better(significance->metric)
                   ? chance_of_lower(b->sorted, a->sorted, count)
                   : chance_of_lower(a->sorted, b->sorted, count),
        .interval = bootstrap_interval(a->resampled, b->resampled),
    };
    return CULPRIT_OK;
}

static culprit_status test_pairs(struct comparison *comparison, const culprit_context *context,
                                 culprit_error *error)
{
    struct significance *significance = &comparison->significance;
    const size_t treatments = experiment_treatments(significance->experiment);
    if (!significance->outcomes.versions[CULPRIT_RANKED]) {
        outcome_counts_report(&significance->outcomes);
        return fail_input(error, "nothing to compare: no version has a failing test and a known "
                                 "fault in its spectrum");
    }
    comparison->distributions = allocate_zeroed(treatments, sizeof *comparison->distributions);
    comparison->effects = allocate(significance->pairs.count, sizeof *comparison->effects);
    TRY_MEMORY(comparison->distributions && comparison->effects, error);
    TRY(significance_test(significance, context, error));
    TRY(parallel_run(context, treatments, describe_series, comparison, error));
    return parallel_run(context, significance->pairs.count, find_effect, comparison, error);
}

static void put_pair(struct rows *rows, const struct comparison *comparison, size_t index)
{
    const struct significance *significance = &comparison->significance;
    const struct experiment *experiment = significance->experiment;
    const struct pair *pair = &significance->pairs.items[index];
    const struct effect *effect = &comparison->effects[index];
    const struct series *a = &significance->series[pair->a], *b = &significance->series[pair->b];
    const double mean_a = comparison->distributions[pair->a].mean;
    const double mean_b = comparison->distributions[pair->b].mean;
    rows_text(rows, span_of(treatment_name(experiment, pair->a)));
    rows_text(rows, span_of(treatment_name(experiment, pair->b)));
    rows_count(rows, a->values.count);
    rows_count(rows, pair->test.lower);
    rows_count(rows, pair->test.equal);
    rows_count(rows, pair->test.higher);
    rows_real(rows, pair->test.p);
    rows_real(rows, pair->p_holm);
    rows_real(rows, effect->a12);
    rows_real(rows, mean_a);
    rows_real(rows, mean_b);
    rows_real(rows, mean_a - mean_b);
    rows_real(rows, effect->interval.low);
    rows_real(rows, effect->interval.high);
    rows_text(rows, span_of(dedup_names[treatment_dedup(experiment, pair->a)]));
    rows_text(rows, span_of(dedup_names[treatment_dedup(experiment, pair->b)]));
    rows_text(rows, span_of(a->fingerprint == b->fingerprint ? "yes" : "no"));
    rows_text(rows, choice_at(METRIC_CHOICES, significance->metric));
}

static bool rank_alike(const struct significance *significance, size_t a, size_t b)
{
    const struct experiment *experiment = significance->experiment;
    for (size_t dedup = 0; dedup < experiment->dedup_count; dedup++)
        if (significance->series[treatment_of(experiment, a, dedup)].fingerprint !=
            significance->series[treatment_of(experiment, b, dedup)].fingerprint)
            return false;
    return true;
}

static void name_identical_techniques(const struct significance *significance)
{
    const struct experiment *experiment = significance->experiment;
    for (size_t a = 0; a < experiment->technique_count; a++) {
        size_t first = 0;
        while (!rank_alike(significance, first, a))
            first++;
        if (first < a)
            continue;
        SCOPED_BUFFER(others);
        for (size_t b = a + 1; b < experiment->technique_count; b++)
            if (rank_alike(significance, a, b))
                buffer_printf(&others, ", %s", experiment->techniques[b].name);
        if (others.size)
            job_note("these ranked every fault identically: %s%s", experiment->techniques[a].name,
                     buffer_text(&others));
    }
}

static culprit_status open_sink(struct evaluation *evaluation, culprit_error *error)
{
    struct sink *sink = &evaluation->sink;
    TRY(sink_open(sink, schema_of(columns, COUNT_OF(columns)), error));
    if (sink_is_for_people(sink) && evaluation->experiment.dedup_count == 1) {
        sink_hide(sink, "a_dedup");
        sink_hide(sink, "b_dedup");
    }
    return CULPRIT_OK;
}

culprit_status culprit_study_compare(culprit_table **out, culprit_context *context,
                                     const culprit_input *input,
                                     const culprit_eval_options *options,
                                     const culprit_output *output, culprit_error *error)
{
    SCOPED_EVALUATION(evaluation);
    TRY(evaluation_begin(&evaluation, context, input, options, (struct destination){out, output},
                         error));
    error = evaluation.study.error;
    enum metric metric;
    TRY(check_options(&evaluation.options, error));
    TRY(choose_metric(&metric, &evaluation, error));
    TRY(evaluation_open(&evaluation));

    SCOPED(comparison_release) struct comparison comparison = {0};
    struct significance *significance = &comparison.significance;
    TRY(significance_init(significance, &evaluation.experiment, metric, error));
    TRY(choose_pairs(significance, evaluation.baseline, error));
    TRY(open_sink(&evaluation, error));
    TRY(evaluation_each_trial(&evaluation, significance_add, significance));
    if (evaluation_is_follower(&evaluation))
        return sink_finish(&evaluation.sink, error);
    TRY(test_pairs(&comparison, context, error));

    SCOPED_PIECE(piece, &evaluation.sink);
    for (size_t i = 0; i < significance->pairs.count; i++) {
        put_pair(&piece.rows, &comparison, i);
        piece_format_if_full(&piece);
    }
    TRY(sink_take(&evaluation.sink, &piece, error));
    TRY(sink_finish(&evaluation.sink, error));
    outcome_counts_report(&significance->outcomes);
    name_identical_techniques(significance);
    study_warn_of_idle_options(&evaluation.study);
    return CULPRIT_OK;
}

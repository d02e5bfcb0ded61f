#include "engine/runtime/parallel.h"
#include "study/eval/evaluation.h"
#include "study/eval/significance.h"

static const struct column pair_columns[] = {
    TEXT_COLUMN("program", IN_PAPER),
    TEXT_COLUMN("a", IN_PAPER),
    TEXT_COLUMN("b", IN_PAPER),
    COUNT_COLUMN("versions"),
    COUNT_COLUMN("wins"),
    COUNT_COLUMN("ties"),
    COUNT_COLUMN("losses"),
    REAL_COLUMN("p", PROBABILITY_DECIMALS),
    REAL_COLUMN("p_holm", PROBABILITY_DECIMALS, IN_PAPER),
    REAL_COLUMN("a12", 3, IN_PAPER),
    REAL_COLUMN("mean_a", 2),
    REAL_COLUMN("mean_b", 2),
    REAL_COLUMN("difference", 2),
    REAL_COLUMN("ci_low", 2),
    REAL_COLUMN("ci_high", 2),
    TEXT_COLUMN("a_dedup", IN_PAPER),
    TEXT_COLUMN("b_dedup", IN_PAPER),
    TEXT_COLUMN("identical", NOT_IN_PLAIN),
    TEXT_COLUMN("metric", NOT_IN_PLAIN),
    TEXT_COLUMN("a_method", IN_PAPER),
    TEXT_COLUMN("b_method", IN_PAPER),
};

static const struct column friedman_columns[] = {
    TEXT_COLUMN("program", IN_PAPER),      TEXT_COLUMN("formula", IN_PAPER),
    TEXT_COLUMN("dedup", IN_PAPER),        COUNT_COLUMN("versions"),
    REAL_COLUMN("mean", 2, IN_PAPER),      REAL_COLUMN("mean_rank", 2, IN_PAPER),
    REAL_COLUMN("chi_squared", 2),         REAL_COLUMN("p", PROBABILITY_DECIMALS, IN_PAPER),
    REAL_COLUMN("critical_difference", 2), TEXT_COLUMN("metric", NOT_IN_PLAIN),
    TEXT_COLUMN("method", IN_PAPER),
};

/* What the sizes of effects need of a series. */
struct distribution {
    double mean, *sorted, *resampled;
};

struct effect {
    double a12;
    struct interval interval;
};

struct comparison {
    struct significance *significance;
    struct distribution *distributions; /* of each treatment */
    struct effect *effects;             /* of each pair */
};

static void comparison_release(struct comparison *comparison)
{
    const struct experiment *experiment = comparison->significance->experiment;
    for (size_t i = 0; comparison->distributions && i < experiment_treatments(experiment); i++) {
        free(comparison->distributions[i].sorted);
        free(comparison->distributions[i].resampled);
    }
    free(comparison->distributions);
    free(comparison->effects);
}

static culprit_status check_options(const culprit_eval_options *options, culprit_error *error)
{
    const struct setting settings[] = {
        {"per_version", options->per_version},
        {"pivot", options->pivot},
        {"top_n", options->top_n},
        {"precision_at", options->precision_at},
        {"recall_at", options->recall_at},
        {"strategy", options->strategy},
        {"first_level", options->first_level},
        {"last_level", options->last_level},
        {"min_score", options->min_score != 0},
        {"percentile", options->percentile != 0},
    };
    const char *given = first_given(settings, COUNT_OF(settings));
    if (given)
        return fail_argument(error, "`%s` is for eval", given);
    if (options->friedman && options->baseline)
        return fail_argument(error, "`friedman` ranks all the formulas at once; drop `baseline`");
    return CULPRIT_OK;
}

static culprit_status choose_metric(struct evaluation *evaluation, culprit_error *error)
{
    const char *name = evaluation->options.metric;
    if (name)
        TRY(conventions_find_metric(&evaluation->metric, &evaluation->experiment.conventions,
                                    "metric", span_of(name), error));
    const enum metric metric = evaluation->metric;
    const bool is_percentage = (metric >= METRIC_EXAM_BEST && metric <= METRIC_RCC) ||
                               metric == METRIC_EXAM || metric == METRIC_AUC;
    /* This changes no figure, and scripts give one set of options to eval and to compare. */
    if (evaluation->by_source_lines && !is_percentage && !evaluation->plots.all.count)
        job_warn("`denominator` does nothing here: only the `metric` rcc and those of EXAM are "
                 "percentages");
    return CULPRIT_OK;
}

static culprit_status choose_pairs(struct significance *significance, size_t baseline,
                                   culprit_error *error)
{
    const size_t dedups = significance->experiment->dedup_count;
    for (size_t dedup = 0; dedup < dedups; dedup++)
        TRY(baseline == NO_BASELINE ? pair_all(significance, dedup, error)
                                    : pair_with_baseline(significance, dedup, baseline, error));
    return dedups == 2 ? pair_dedups(significance, error) : CULPRIT_OK;
}

static culprit_status describe_series(void *data, size_t task, unsigned worker,
                                      culprit_error *error)
{
    (void)worker;
    const struct comparison *comparison = data;
    const double *values = comparison->significance->series[task].values.items;
    const size_t count = comparison->significance->series[task].values.count;
    struct distribution *distribution = &comparison->distributions[task];
    distribution->sorted = allocate_copy(values, count, sizeof *values);
    distribution->resampled = allocate(RESAMPLES, sizeof *values);
    TRY_MEMORY(distribution->sorted && distribution->resampled, error);
    distribution->mean = series_mean(&comparison->significance->series[task]);
    sort_doubles(distribution->sorted, count);
    bootstrap_means(distribution->resampled, values, count,
                    comparison->significance->experiment->seed);
    return CULPRIT_OK;
}

static culprit_status find_effect(void *data, size_t task, unsigned worker, culprit_error *error)
{
    (void)worker, (void)error;
    const struct comparison *comparison = data;
    const struct significance *significance = comparison->significance;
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
    struct significance *significance = comparison->significance;
    const size_t treatments = experiment_treatments(significance->experiment);
    comparison->distributions = allocate_zeroed(treatments, sizeof *comparison->distributions);
    comparison->effects = allocate(significance->pairs.count, sizeof *comparison->effects);
    TRY_MEMORY(comparison->distributions && comparison->effects, error);
    TRY(significance_test(significance, context, error));
    TRY(parallel_run(context, treatments, describe_series, comparison, error));
    return parallel_run(context, significance->pairs.count, find_effect, comparison, error);
}

static void put_pair(struct rows *rows, const struct comparison *comparison, size_t index,
                     const char *metric)
{
    const struct significance *significance = comparison->significance;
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
    rows_text(rows, span_of(metric));
    rows_text(rows, span_of(treatment_technique(experiment, pair->a)->method_name));
    rows_text(rows, span_of(treatment_technique(experiment, pair->b)->method_name));
}

static culprit_status put_pairs(struct piece *piece, const struct evaluation *evaluation,
                                struct significance *significance, struct span program,
                                culprit_error *error)
{
    SCOPED(comparison_release) struct comparison comparison = {.significance = significance};
    TRY(choose_pairs(significance, evaluation->baseline, error));
    TRY(test_pairs(&comparison, evaluation->study.context, error));
    for (size_t i = 0; i < significance->pairs.count; i++) {
        char spare[METRIC_NAME_BYTES];
        if (evaluation->options.by)
            rows_text(&piece->rows, program);
        put_pair(&piece->rows, &comparison, i, evaluation_metric_name(spare, evaluation));
        piece_format_if_full(piece);
    }
    return CULPRIT_OK;
}

static culprit_status put_mean_ranks(struct piece *piece, const struct evaluation *evaluation,
                                     struct significance *significance, struct span program,
                                     culprit_error *error)
{
    const struct experiment *experiment = significance->experiment;
    struct rows *rows = &piece->rows;
    struct friedman_test test;
    SCOPED_FREE double *mean_ranks =
        allocate(experiment_treatments(experiment), sizeof *mean_ranks);
    TRY_MEMORY(mean_ranks, error);
    TRY(significance_rank_all(&test, mean_ranks, significance, error));
    for (size_t i = 0; i < experiment_treatments(experiment); i++) {
        char spare[METRIC_NAME_BYTES];
        if (evaluation->options.by)
            rows_text(rows, program);
        put_treatment(rows, experiment, i);
        rows_count(rows, significance->series[i].values.count);
        rows_real(rows, series_mean(&significance->series[i]));
        rows_real(rows, mean_ranks[i]);
        rows_real(rows, test.chi_squared);
        rows_real(rows, test.p);
        rows_real(rows, test.critical_difference);
        rows_text(rows, span_of(evaluation_metric_name(spare, evaluation)));
        rows_text(rows, span_of(treatment_technique(experiment, i)->method_name));
    }
    return CULPRIT_OK;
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
                buffer_printf(&others, ", %s", experiment->techniques[b].label);
        if (others.size)
            job_note("these ranked every fault identically: %s%s", experiment->techniques[a].label,
                     buffer_text(&others));
    }
}

static culprit_status open_sink(struct evaluation *evaluation, culprit_error *error)
{
    struct sink *sink = &evaluation->sink;
    struct schema schema = evaluation->options.friedman
                               ? schema_of(friedman_columns, COUNT_OF(friedman_columns))
                               : schema_of(pair_columns, COUNT_OF(pair_columns));
    if (!evaluation->options.by)
        schema_drop(&schema, "program");
    TRY(sink_open(sink, schema, error));
    hide_constant_columns(sink, &evaluation->experiment);
    if (sink_is_for_people(sink) && !has_several_methods(&evaluation->experiment)) {
        sink_hide(sink, "a_method");
        sink_hide(sink, "b_method");
    }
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
    TRY(check_options(&evaluation.options, error));
    TRY(choose_metric(&evaluation, error));
    TRY(evaluation_open(&evaluation));
    if (experiment_treatments(&evaluation.experiment) < 2)
        return fail_argument(error, "name two formulas, or one with `dedup` both");
    if (evaluation.baseline == NO_BASELINE && !evaluation.options.friedman)
        TRY(check_pair_count(&evaluation.experiment, error));
    TRY(open_sink(&evaluation, error));

    SCOPED(program_series_release)
    struct program_series series = {.experiment = &evaluation.experiment,
                                    .metric = evaluation.metric,
                                    .by_program = evaluation.options.by};
    TRY(evaluation_each_trial(&evaluation, program_series_add, &series));
    if (evaluation_is_follower(&evaluation))
        return sink_finish(&evaluation.sink, error);
    if (!series.programs.count) {
        outcome_counts_report(&series.outcomes);
        return fail_input(error, "nothing to compare: no version has a failing test and a known "
                                 "fault in its spectrum");
    }

    SCOPED_PIECE(piece, &evaluation.sink);
    for (size_t i = 0; i < series.programs.count; i++)
        TRY((evaluation.options.friedman ? put_mean_ranks : put_pairs)(
            &piece, &evaluation, &series.programs.items[i], names_span(&series.names.names, i),
            error));
    TRY(sink_take(&evaluation.sink, &piece, error));
    TRY(sink_finish(&evaluation.sink, error));
    outcome_counts_report(&series.outcomes);
    if (!series.by_program)
        name_identical_techniques(series.programs.items);
    study_warn_of_idle_options(&evaluation.study);
    return CULPRIT_OK;
}

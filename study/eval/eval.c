#include "study/eval/settings.h"
#include "study/eval/summary.h"
#include "study/eval/versions.h"

#include <stdio.h>

static culprit_status choose_replay(struct evaluation *evaluation, culprit_error *error)
{
    const culprit_eval_options *options = &evaluation->options;
    const struct experiment *experiment = &evaluation->experiment;
    const struct zoom_options zoom = {.first_level = options->first_level,
                                      .last_level = options->last_level,
                                      .min_score = options->min_score,
                                      .percentile = options->percentile};
    unsigned replays;
    TRY(option_choose(&replays, "strategy", options->strategy, "sfl|dcc", error));
    TRY(zooming_choose(&evaluation->zooming, &zoom, replays, error));
    if (!replays)
        return CULPRIT_OK;
    const bool counts_distinct =
        experiment->dedups[experiment->dedup_count - 1] == CULPRIT_DEDUP_DISTINCT;
    if (counts_distinct || evaluation->study.input.level || experiment->sample)
        return fail_argument(error, "`strategy` dcc prunes columns by all the tests, so it cannot "
                                    "go with distinct tests, `sample` or `level`");
    evaluation->study.reading.reshaping.zooming = &evaluation->zooming;
    return CULPRIT_OK;
}

static culprit_status check_options(const culprit_eval_options *options, culprit_error *error)
{
    if (options->baseline || options->metric || options->friedman)
        return fail_argument(error, "`baseline`, `metric` and `friedman` are for compare");
    if (options->per_version && options->by)
        return fail_argument(error, "choose one of `per_version` and `by`");
    if (options->per_version && (options->pivot || list_count(options->plot)))
        return fail_argument(error, "`pivot` and `plot` are of all versions; drop `per_version`");
    if (options->pivot && (options->top_n || options->precision_at || options->recall_at))
        return fail_argument(
            error, "a `pivot` such as top20 or recall5 names its own cutoff; drop `top_n`, "
                   "`precision_at` and `recall_at`");
    if (options->seed && !options->sample)
        return fail_argument(error, "`seed` needs `sample`, since nothing else is random");
    return CULPRIT_OK;
}

static culprit_status add_cutoffs(struct conventions *conventions, const char *option,
                                  const char *kind, const char *list, culprit_error *error)
{
    for (struct span rest = span_of(list); rest.size;) {
        const struct span item = span_trim(span_next_field(&rest, ','));
        uint64_t size;
        if (!span_to_number(item, &size) || !size || size >= 1000000000)
            return fail_argument(
                error, "`%s` takes whole numbers above 0, with commas between; not '%.*s'", option,
                SPAN_ARGS(item));
        char name[METRIC_NAME_BYTES];
        enum metric metric;
        snprintf(name, sizeof name, "%s%u", kind, (unsigned)size);
        TRY(conventions_find_metric(&metric, conventions, option, span_of(name), error));
    }
    return CULPRIT_OK;
}

static culprit_status choose_metrics(struct evaluation *evaluation, culprit_error *error)
{
    const culprit_eval_options *options = &evaluation->options;
    struct conventions *conventions = &evaluation->experiment.conventions;
    TRY(add_cutoffs(conventions, "top_n", "top", options->top_n, error));
    TRY(add_cutoffs(conventions, "precision_at", "precision", options->precision_at, error));
    TRY(add_cutoffs(conventions, "recall_at", "recall", options->recall_at, error));
    if (!options->pivot)
        return CULPRIT_OK;
    return conventions_find_metric(&evaluation->metric, conventions, "pivot",
                                   span_of(options->pivot), error);
}

static culprit_status summarize(struct evaluation *evaluation, culprit_error *error)
{
    struct sink *sink = &evaluation->sink;
    const bool is_pivot = evaluation->options.pivot;
    SCOPED(summary_release)
    struct summary summary = {.experiment = &evaluation->experiment,
                              .by_program = evaluation->options.by || is_pivot,
                              .has_replay = evaluation_replays(evaluation),
                              .puts_best_first = sink_format(sink) == TABLE_PLAIN,
                              .changes_ranks =
                                  options_change_ranks(buffer_span(&evaluation->settings))};
    struct schema schema = summary_schema(&summary);
    if (is_pivot)
        TRY(pivot_schema(&schema, summary.experiment, evaluation->metric, error));
    TRY(sink_open(sink, schema, error));
    hide_constant_columns(sink, summary.experiment);
    TRY(evaluation_each_trial(evaluation, summary_add, &summary));

    SCOPED_PIECE(piece, sink);
    if (!evaluation_is_follower(evaluation) && is_pivot)
        summary_put_pivot(&piece.rows, &summary, evaluation->metric);
    else if (!evaluation_is_follower(evaluation))
        TRY(summary_put_rows(&piece.rows, &summary, error));
    TRY(sink_take(sink, &piece, error));
    TRY(sink_finish(sink, error));
    outcome_counts_report(&summary.outcomes);
    return CULPRIT_OK;
}

culprit_status culprit_study_eval(culprit_table **out, culprit_context *context,
                                  const culprit_input *input, const culprit_eval_options *options,
                                  const culprit_output *output, culprit_error *error)
{
    SCOPED_EVALUATION(evaluation);
    TRY(evaluation_begin(&evaluation, context, input, options, (struct destination){out, output},
                         error));
    error = evaluation.study.error;
    TRY(check_options(&evaluation.options, error));
    TRY(choose_replay(&evaluation, error));
    TRY(choose_metrics(&evaluation, error));
    TRY(evaluation_open(&evaluation));
    TRY(evaluation.options.per_version ? list_versions(&evaluation)
                                       : summarize(&evaluation, error));
    study_warn_of_idle_options(&evaluation.study);
    return CULPRIT_OK;
}

#include "study/eval/summary.h"
#include "study/eval/versions.h"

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
    unsigned by;
    TRY(option_choose(&by, "by", options->by, "program", error));
    if (options->baseline || options->metric)
        return fail_argument(error, "`baseline` and `metric` are for compare");
    if (options->per_version && options->by)
        return fail_argument(error, "choose one of `per_version` and `by`");
    if (options->seed && !options->sample)
        return fail_argument(error, "`seed` needs `sample`, since nothing else is random");
    return CULPRIT_OK;
}

static culprit_status summarize(struct evaluation *evaluation, culprit_error *error)
{
    struct sink *sink = &evaluation->sink;
    SCOPED(summary_release)
    struct summary summary = {.experiment = &evaluation->experiment,
                              .by_program = evaluation->options.by,
                              .has_replay = evaluation_replays(evaluation),
                              .puts_best_first = sink_format(sink) == TABLE_PLAIN};
    TRY(sink_open(sink, summary_schema(&summary), error));
    TRY(evaluation_each_trial(evaluation, summary_add, &summary));

    SCOPED_PIECE(piece, sink);
    if (!evaluation_is_follower(evaluation))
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
    TRY(evaluation_open(&evaluation));
    TRY(evaluation.options.per_version ? list_versions(&evaluation)
                                       : summarize(&evaluation, error));
    study_warn_of_idle_options(&evaluation.study);
    return CULPRIT_OK;
}

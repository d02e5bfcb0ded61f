#include "study/eval/evaluation.h"

#include "study/cluster.h"
#include "study/eval/plots.h"
#include "study/eval/settings.h"
#include "study/learn.h"

enum { RANKINGS_MAX = 10000000, FORMULAS_WORTH_A_HASH = 8 };

static culprit_status choose_views(struct evaluation *evaluation, culprit_error *error)
{
    enum { NONE, DISTINCT, BOTH };
    const culprit_eval_options *options = &evaluation->options;
    unsigned dedup, dense, by_source_lines;
    TRY(option_choose(&dedup, "dedup", options->dedup, "none|distinct|both", error));
    TRY(option_choose(&dense, "ranks", options->ranks, "competition|dense", error));
    TRY(option_choose(&by_source_lines, "denominator", options->denominator, "components|source",
                      error));
    if (options->repeat && !options->sample)
        return fail_argument(error, "`repeat` needs `sample`, the size of each subset");
    if (by_source_lines && evaluation->study.reading.reshaping.level != CRITERION_LINE)
        return fail_argument(error, "`denominator` source counts lines, so it needs `level` line");
    evaluation->by_source_lines = by_source_lines;
    evaluation->experiment = (struct experiment){
        .dedups = {dedup == DISTINCT ? CULPRIT_DEDUP_DISTINCT : CULPRIT_DEDUP_NONE,
                   CULPRIT_DEDUP_DISTINCT},
        .dedup_count = dedup == BOTH ? 2 : 1,
        .ranks = dense ? RANKS_DENSE : RANKS_COMPETITION,
        .sample = options->sample,
        .seed = seed_or_default(options->seed),
        .repeats = MAX(options->repeat, 1),
    };
    return CULPRIT_OK;
}

static culprit_status choose_conventions(struct evaluation *evaluation, culprit_error *error)
{
    const culprit_eval_options *options = &evaluation->options;
    unsigned by, ties, fault, ranks_missing;
    TRY(option_choose(&by, "by", options->by, "program", error));
    TRY(option_choose(&ties, "ties", options->ties, TIE_RULES, error));
    TRY(option_choose(&fault, "fault", options->fault, FAULT_CHOICES, error));
    TRY(option_choose(&ranks_missing, "missing", options->missing, "skip|middle", error));
    const bool ranks_all_lines = evaluation->study.reading.reshaping.level == CRITERION_LINE &&
                                 evaluation->experiment.ranks == RANKS_COMPETITION &&
                                 !span_is_caseless(span_of(options->strategy), "dcc");
    if (ranks_missing && !ranks_all_lines)
        return fail_argument(error,
                             "`missing` middle counts the source's lines, so it cannot go with "
                             "`level`, `ranks` dense or `strategy` dcc");
    evaluation->experiment.conventions = (struct conventions){.ties = (enum tie_rule)ties,
                                                              .fault = (enum fault_choice)fault,
                                                              .ranks_missing = ranks_missing};
    put_options(&evaluation->settings, &evaluation->study.input, options);
    TRY_MEMORY(!evaluation->settings.failed, error);
    return CULPRIT_OK;
}

static culprit_status check_results_are_left_alone(const struct evaluation *evaluation,
                                                   culprit_error *error)
{
    const culprit_eval_options *options = &evaluation->options;
    const char *const of_techniques = techniques_first_given(options->techniques);
    const char *const of_input = input_first_given(&evaluation->study.input);
    const struct setting settings[] = {
        {of_techniques, of_techniques},
        {"dedup", options->dedup},
        {"per_version", options->per_version},
        {"denominator", options->denominator},
        {"ranks", options->ranks},
        {"ties", options->ties},
        {"fault", options->fault},
        {"missing", options->missing},
        {"sample", options->sample},
        {"strategy", options->strategy},
        {"cluster", options->cluster},
        {"cross_validate", options->cross_validate},
        {of_input, of_input},
    };
    const char *given = first_given(settings, COUNT_OF(settings));
    if (given)
        return fail_argument(
            error, "`%s` cannot change results that are already there; give it to each shard",
            given);
    return CULPRIT_OK;
}

culprit_status evaluation_begin(struct evaluation *evaluation, culprit_context *context,
                                const culprit_input *input, const culprit_eval_options *given,
                                struct destination destination, culprit_error *error)
{
    struct study *study = &evaluation->study;
    TRY(study_begin(study, context, input, error));
    TAKE_OPTIONS(culprit_eval_options, options, given, CULPRIT_EVAL_OPTIONS_INIT, error);
    evaluation->options = options;
    evaluation->baseline = NO_BASELINE;
    evaluation->metric = METRIC_RANK;
    study->can_rank_by_best_line = true;
    if (options.from_results)
        TRY(check_results_are_left_alone(evaluation, error));
    TRY(cluster_check(options.cluster, study->input.shards, error));
    evaluation->sink.is_muted = evaluation_is_follower(evaluation);
    TRY(study_add_sink(study, &evaluation->sink, destination, false));
    TRY(plot_requests_take(&evaluation->plots, study, options.plot, EVALUATION_PLOTS,
                           evaluation->sink.output.path));
    TRY(choose_views(evaluation, error));
    return choose_conventions(evaluation, error);
}

static culprit_status open_results(struct evaluation *evaluation, culprit_error *error)
{
    struct experiment *experiment = &evaluation->experiment;
    const char *baseline = evaluation->options.baseline;
    TRY(results_read(&evaluation->results, experiment, evaluation->study.context,
                     evaluation->study.input.paths, error));
    evaluation->settings.size = 0;
    buffer_append_text(&evaluation->settings, results_options(evaluation->results));
    if (!baseline)
        return CULPRIT_OK;
    evaluation->baseline =
        technique_find(experiment->techniques, experiment->technique_count, baseline);
    if (evaluation->baseline == experiment->technique_count)
        return fail_input(error, "the results have no formula '%s'", baseline);
    return CULPRIT_OK;
}

culprit_status evaluation_open(struct evaluation *evaluation)
{
    const culprit_eval_options *options = &evaluation->options;
    struct techniques *techniques = &evaluation->techniques;
    struct experiment *experiment = &evaluation->experiment;
    culprit_error *error = evaluation->study.error;
    if (options->from_results)
        return open_results(evaluation, error);

    TRY(study_choose_techniques(techniques, &evaluation->study, options->techniques, "all"));
    if (options->baseline)
        TRY(techniques_find_or_add(&evaluation->baseline, techniques, options->baseline, error));
    if (techniques->needs & NEEDS_KILLS &&
        (experiment->sample || experiment->dedups[experiment->dedup_count - 1]))
        return fail_argument(
            error, "`kills` are of all the tests, so they cannot go with `sample` or `dedup`");
    if (options->cross_validate && !(techniques->needs & NEEDS_MODEL))
        return fail_argument(error, "`cross_validate` needs `method` evidence");
    if (options->cross_validate)
        TRY(cross_validate(techniques, &evaluation->study));
    TRY_MEMORY(formulas_find_common_steps(techniques->formulas.items, techniques->formulas.count),
               error);
    experiment->techniques = techniques->list.items;
    experiment->technique_count = techniques->list.count;
    if (experiment->repeats > RANKINGS_MAX / experiment_treatments(experiment))
        return fail_argument(error,
                             "more than the limit of %d rankings of each version; repeat less, or "
                             "name fewer formulas",
                             RANKINGS_MAX);
    const bool has_placements_only = techniques_are_plain_formulas(techniques) &&
                                     conventions_are_usual(&experiment->conventions);
    if (has_placements_only && experiment->technique_count >= FORMULAS_WORTH_A_HASH)
        TRY_MEMORY(experiment->recent_views = recent_views_new(experiment->technique_count), error);
    return techniques_open_corpus(techniques, &evaluation->study);
}

void evaluation_release(struct evaluation *evaluation)
{
    recent_views_free(evaluation->experiment.recent_views);
    results_free(evaluation->results);
    buffer_release(&evaluation->settings);
    free(evaluation->plots.all.items);
    sink_release(&evaluation->sink);
    techniques_release(&evaluation->techniques);
    study_release(&evaluation->study);
}

struct trial_visit {
    const struct evaluation *evaluation;
    trial_function *take;
    void *job;
    struct plot_data plotted;
};

static void trial_visit_release(struct trial_visit *visit)
{
    plot_data_release(&visit->plotted);
}

static culprit_status take_trial(struct trial_visit *visit, const struct trial *trial,
                                 culprit_error *error)
{
    if (visit->evaluation->plots.all.count)
        TRY(plot_data_add(&visit->plotted, trial, error));
    return visit->take(visit->job, trial, error);
}

static culprit_status measure_version(void *data, size_t index, culprit_spectrum **spectrum,
                                      void *trial, culprit_error *error)
{
    (void)index;
    const struct evaluation *evaluation = ((const struct trial_visit *)data)->evaluation;
    TRY(trial_run(trial, &evaluation->experiment, evaluation->by_source_lines, *spectrum, error));
    return trial_measure(trial, &evaluation->experiment, error);
}

static culprit_status take_or_send(void *data, size_t index, void *trial, culprit_error *error)
{
    (void)index;
    struct trial_visit *visit = data;
    const struct evaluation *evaluation = visit->evaluation;
    if (!evaluation_is_follower(evaluation))
        return take_trial(visit, trial, error);
    SCOPED_BUFFER(record);
    trial_pack(&record, trial, experiment_treatments(&evaluation->experiment));
    return cluster_send(evaluation->options.cluster, &record, error);
}

static culprit_status take_record(void *data, const void *record, size_t size, culprit_error *error)
{
    struct trial_visit *visit = data;
    SCOPED_TRIAL(trial);
    TRY(trial_unpack(&trial, (struct span){record, size},
                     experiment_treatments(&visit->evaluation->experiment), error));
    return take_trial(visit, &trial, error);
}

static culprit_status visit_trials(struct trial_visit *visit, culprit_error *error)
{
    const struct evaluation *evaluation = visit->evaluation;
    if (evaluation->results) {
        for (size_t i = 0; results_trial(evaluation->results, i); i++)
            TRY(take_trial(visit, results_trial(evaluation->results, i), error));
        return CULPRIT_OK;
    }
    const struct visitor visitor = {
        .needs_names = experiment_needs_names(&evaluation->experiment),
        .result_bytes = experiment_treatments(&evaluation->experiment) * sizeof(struct metrics),
        .produce = measure_version,
        .consume = take_or_send,
        .release = release_trial,
        .result_size = sizeof(struct trial),
    };
    TRY(corpus_visit(evaluation->study.corpus, &visitor, visit, error));
    return cluster_gather(evaluation->options.cluster, take_record, visit, error);
}

culprit_status evaluation_each_trial(struct evaluation *evaluation, trial_function *take, void *job)
{
    culprit_error *error = evaluation->study.error;
    SCOPED(trial_visit_release)
    struct trial_visit visit = {.evaluation = evaluation, .take = take, .job = job};
    char spare[METRIC_NAME_BYTES];
    TRY(plot_data_init(&visit.plotted, &evaluation->experiment, evaluation->metric,
                       &evaluation->plots, error));
    TRY(visit_trials(&visit, error));
    if (evaluation_is_follower(evaluation))
        return CULPRIT_OK;
    const struct plot_context context = {.context = evaluation->study.context,
                                         .settings = buffer_span(&evaluation->settings),
                                         .metric = evaluation_metric_name(spare, evaluation)};
    return write_evaluation_plots(&evaluation->plots, &visit.plotted, &context, error);
}

const char *evaluation_metric_name(char spare[METRIC_NAME_BYTES],
                                   const struct evaluation *evaluation)
{
    const bool is_chosen = evaluation->options.metric || evaluation->options.pivot;
    if (!is_chosen && !options_change_ranks(buffer_span(&evaluation->settings)))
        return metric_names[METRIC_EXPECTED_RANK];
    return metric_name(spare, &evaluation->experiment.conventions, evaluation->metric);
}

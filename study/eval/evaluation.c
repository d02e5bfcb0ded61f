#include "study/eval/evaluation.h"

#include "study/cluster.h"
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
    study->can_rank_by_best_line = true;
    if (options.from_results)
        TRY(check_results_are_left_alone(evaluation, error));
    TRY(cluster_check(options.cluster, study->input.shards, error));
    evaluation->sink.is_muted = evaluation_is_follower(evaluation);
    TRY(study_add_sink(study, &evaluation->sink, destination, false));
    return choose_views(evaluation, error);
}

static culprit_status open_results(struct evaluation *evaluation, culprit_error *error)
{
    struct experiment *experiment = &evaluation->experiment;
    const char *baseline = evaluation->options.baseline;
    TRY(results_read(&evaluation->results, experiment, evaluation->study.context,
                     evaluation->study.input.paths, error));
    if (!baseline)
        return CULPRIT_OK;
    for (size_t i = 0; i < experiment->technique_count; i++)
        if (formula_names_match(span_of(baseline), span_of(experiment->techniques[i].name)))
            evaluation->baseline = i;
    if (evaluation->baseline == NO_BASELINE)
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
    TRY(techniques_join_study(techniques, &evaluation->study));
    if (options->cross_validate && techniques->method != &method_evidence)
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
    const bool is_plain =
        techniques->method == &method_plain && !techniques_have_own_scores(techniques);
    if (is_plain && experiment->technique_count >= FORMULAS_WORTH_A_HASH)
        TRY_MEMORY(experiment->recent_views = recent_views_new(experiment->technique_count), error);
    return study_open_corpus(&evaluation->study);
}

void evaluation_release(struct evaluation *evaluation)
{
    recent_views_free(evaluation->experiment.recent_views);
    results_free(evaluation->results);
    sink_release(&evaluation->sink);
    techniques_release(&evaluation->techniques);
    study_release(&evaluation->study);
}

struct trial_visit {
    const struct evaluation *evaluation;
    trial_function *take;
    void *job;
};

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
    const struct trial_visit *visit = data;
    const struct evaluation *evaluation = visit->evaluation;
    if (!evaluation_is_follower(evaluation))
        return visit->take(visit->job, trial, error);
    SCOPED_BUFFER(record);
    trial_pack(&record, trial, experiment_treatments(&evaluation->experiment));
    return cluster_send(evaluation->options.cluster, &record, error);
}

static culprit_status take_record(void *data, const void *record, size_t size, culprit_error *error)
{
    const struct trial_visit *visit = data;
    SCOPED_TRIAL(trial);
    TRY(trial_unpack(&trial, (struct span){record, size},
                     experiment_treatments(&visit->evaluation->experiment), error));
    return visit->take(visit->job, &trial, error);
}

culprit_status evaluation_each_trial(struct evaluation *evaluation, trial_function *take, void *job)
{
    culprit_error *error = evaluation->study.error;
    if (evaluation->results) {
        for (size_t i = 0; results_trial(evaluation->results, i); i++)
            TRY(take(job, results_trial(evaluation->results, i), error));
        return CULPRIT_OK;
    }
    struct trial_visit visit = {.evaluation = evaluation, .take = take, .job = job};
    const struct visitor visitor = {
        .needs_names = experiment_needs_names(&evaluation->experiment),
        .result_bytes = experiment_treatments(&evaluation->experiment) * sizeof(struct metrics),
        .produce = measure_version,
        .consume = take_or_send,
        .release = release_trial,
        .result_size = sizeof(struct trial),
    };
    TRY(corpus_visit(evaluation->study.corpus, &visitor, &visit, error));
    return cluster_gather(evaluation->options.cluster, take_record, &visit, error);
}

#include "study/study.h"

#include "io/corpus/replacing.h"
#include "study/reading.h"

static void say_skipped(void *data, const char *version, const culprit_error *reason)
{
    struct study *study = data;
    study->skipped++;
    job_warn("left out %s: %s", version ? version : "an input", reason->message);
}

culprit_status study_begin(struct study *study, culprit_context *context,
                           const culprit_input *input, culprit_error *error)
{
    if (!context || !input)
        return fail_argument(error, "a study needs a context and an input, and one is NULL");
    TAKE_OPTIONS(culprit_input, taken, input, CULPRIT_INPUT_INIT, error);
    study->input = taken;
    study->error = error ? error : &study->unwanted_error;
    study->context = context;
    job_begin(&study->job, &context->options);
    TRY(reading_choose(&study->reading, &study->input, error));
    study->reading.reshaping.has_dropped = &study->has_dropped;
    study->reading.on_skip = say_skipped;
    study->reading.data = study;
    return CULPRIT_OK;
}

void study_release(struct study *study)
{
    culprit_corpus_free(study->corpus);
    outputs_release(&study->outputs);
    free(study->source_root);
    if (study->context)
        job_end(&study->job);
}

culprit_status study_check_inputs(const struct study *study, culprit_list paths)
{
    for (; paths && *paths; paths++)
        TRY(outputs_check_input(&study->outputs, *paths, study->error));
    return CULPRIT_OK;
}

culprit_status study_add_output(struct study *study, const char *path)
{
    if (!path)
        return CULPRIT_OK;
    TRY(outputs_add(&study->outputs, path, study->error));
    TRY(study_check_inputs(study, study->input.verdicts));
    TRY(study_check_inputs(study, study->input.paths));
    return output_check_folder(path, study->error);
}

culprit_status study_add_sink(struct study *study, struct sink *sink,
                              struct destination destination, bool is_ranking)
{
    TRY(sink_init(sink, destination, is_ranking, study->error));
    if (sink->is_muted || span_is(span_of(sink->output.path), "-"))
        return CULPRIT_OK;
    return study_add_output(study, sink->output.path);
}

culprit_status study_open_corpus(struct study *study)
{
    if (!study->can_rank_by_best_line)
        TRY(reading_check_own_coverage(&study->reading, study->error));
    TRY(reading_open(&study->corpus, study->context, study->input.paths, &study->reading,
                     study->error));
    return corpus_check_outputs(study->corpus, &study->outputs, study->error);
}

void study_warn_of_idle_options(const struct study *study)
{
    const culprit_input *input = &study->input;
    const bool excludes = list_count(input->exclude) || list_count(input->exclude_tests);
    /* A shard cannot know what the globs did in the others. */
    if (excludes && !study->has_dropped && input->shards <= 1)
        job_warn("the globs excluded nothing; they must match a whole name, so they may need a *");
    if (input->source_root && study->lacks_sources)
        job_warn("some versions were ranked without their sources, since none of their files is "
                 "below %s; `source_root` takes the folder that the files' names start from",
                 input->source_root);
}

void say_warnings_of(const culprit_spectrum *spectrum)
{
    for (size_t i = 0; i < names_count(&spectrum->warnings); i++)
        job_warn("%s: %s", spectrum->name, names_at(&spectrum->warnings, i));
}

culprit_status take_piece(void *sink, size_t index, void *piece, culprit_error *error)
{
    (void)index;
    return sink_take(sink, piece, error);
}

void release_piece(void *piece)
{
    piece_release(piece);
}

const char *first_given(const struct setting *settings, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (settings[i].is_given)
            return settings[i].name;
    return NULL;
}

const char *input_changes_versions(const culprit_input *input)
{
    const struct setting settings[] = {
        {"level", input->level},
        {"aggregate", input->aggregate},
        {"verdicts", list_count(input->verdicts)},
        {"fail_value", input->fail_value},
        {"input_format", input->input_format},
        {"truth", input->truth},
        {"fault_unit", input->fault_unit},
        {"failures", input->failures},
        {"include", list_count(input->include)},
        {"exclude", list_count(input->exclude)},
        {"include_tests", list_count(input->include_tests)},
        {"exclude_tests", list_count(input->exclude_tests)},
    };
    return first_given(settings, COUNT_OF(settings));
}

const char *input_first_given(const culprit_input *input)
{
    if (list_count(input->select))
        return "select";
    return input->shards ? "shard" : input_changes_versions(input);
}

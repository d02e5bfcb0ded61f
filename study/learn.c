#include "study/learn.h"

#include "engine/methods/evidence.h"
#include "io/corpus/replacing.h"
#include "io/files/publish.h"
#include "study/reading.h"
#include "study/version_sources.h"

struct training_set {
    struct technique technique;
    uint64_t bytes, bytes_max;
    size_t versions;
    struct name_set programs; /* of all versions, with examples or not */
    VECTOR(struct example) examples;
};

struct measured_version {
    struct example example;
    char *program;
};

static void training_set_release(struct training_set *set)
{
    for (size_t i = 0; i < set->examples.count; i++)
        example_release(&set->examples.items[i]);
    free(set->examples.items);
    name_set_release(&set->programs);
}

static void release_version(void *result)
{
    struct measured_version *version = result;
    example_release(&version->example);
    free(version->program);
}

static culprit_status measure_version(void *data, size_t index, culprit_spectrum **spectrum,
                                      void *result, culprit_error *error)
{
    (void)index;
    const struct training_set *set = data;
    struct measured_version *version = result;
    TRY_MEMORY(version->program = span_copy(span_of((*spectrum)->program)), error);
    if (outcome_of(*spectrum) != CULPRIT_RANKED)
        return CULPRIT_OK;
    SCOPED(culprit_counts_drop) culprit_counts *counts = NULL;
    SCOPED_SCORING(scoring);
    TRY(culprit_count(&counts, *spectrum, CULPRIT_DEDUP_NONE, error));
    TRY(technique_score(&scoring, &set->technique, (struct view){.counts = counts}, error));
    TRY(scoring_measure_features(&scoring, &set->technique, error));
    return scoring_take_example(&version->example, &scoring, error);
}

static culprit_status keep_example(void *data, size_t index, void *result, culprit_error *error)
{
    (void)index;
    struct training_set *set = data;
    struct measured_version *version = result;
    set->versions++;
    version->example.program = name_set_add(&set->programs, span_of(version->program));
    TRY_MEMORY(version->example.program != NAME_NOT_FOUND, error);
    if (!version->example.is_faulty)
        return CULPRIT_OK;
    set->bytes += version->example.table.count * (FEATURES * sizeof(float) + sizeof(bool));
    if (set->bytes > set->bytes_max)
        return fail_limit(error,
                          "the evidence of all these versions does not fit in `memory`; raise "
                          "that, or choose fewer with `select`");
    TRY_MEMORY(vector_push(&set->examples, version->example), error);
    version->example = (struct example){0};
    return CULPRIT_OK;
}

static void ignore_warning(void *data, const char *version, const char *message)
{
    (void)data, (void)version, (void)message;
}

/* Models are of lines, so functions that go by their best line are read as lines. */
static culprit_status gather_examples(struct training_set *set, struct study *study,
                                      struct corpus_options reading, const culprit_formula *formula)
{
    set->technique = (struct technique){.method = &method_plain, .formula = formula};
    set->bytes_max = study->context->memory / 2;
    reading.supplement = NULL;
    if (reading_goes_by_best_line(&reading))
        reading.reshaping.level = CRITERION_LINE;
    SCOPED(culprit_corpus_drop) culprit_corpus *corpus = NULL;
    TRY(study_source_reader(&set->technique.sources, study));
    TRY(reading_open(&corpus, study->context, study->input.paths, &reading, study->error));
    TRY(corpus_check_outputs(corpus, &study->outputs, study->error));
    const struct visitor visitor = {
        .needs_names = true,
        .result_bytes_per_component = FEATURES * sizeof(float),
        .produce = measure_version,
        .consume = keep_example,
        .release = release_version,
        .result_size = sizeof(struct measured_version),
    };
    TRY(corpus_visit(corpus, &visitor, set, study->error));
    if (!set->examples.count)
        return fail_input(
            study->error,
            "no version has a known fault that a failing test ran, so there is nothing "
            "to learn from; name the faulty components in a file 'faults' beside the "
            "coverage, or use `truth`");
    return CULPRIT_OK;
}

static size_t count_programs(const struct training_set *set)
{
    SCOPED_FREE bool *is_seen = allocate_zeroed(names_count(&set->programs.names), sizeof(bool));
    size_t count = 0;
    for (size_t i = 0; is_seen && i < set->examples.count; i++) {
        count += !is_seen[set->examples.items[i].program];
        is_seen[set->examples.items[i].program] = true;
    }
    return count;
}

/* The shipped weights may have been fitted to the very program that is left out. */
static struct model without_shipped_weights(struct model model)
{
    for (size_t f = 0; f < FEATURES; f++)
        if (!model.is_given[f])
            model.weights[f] = features[f]->prior;
    return model;
}

culprit_status cross_validate(struct techniques *techniques, struct study *study)
{
    culprit_error *error = study->error;
    SCOPED(training_set_release) struct training_set set = {0};
    SCOPED(culprit_formula_drop) culprit_formula *ochiai = NULL;
    TRY(culprit_formula_new(&ochiai, "ochiai", error));
    struct corpus_options reading = study->reading;
    reading.shard = (struct shard){0};
    reading.on_warning = ignore_warning; /* the evaluation will give them */
    job_begin_stage(0, 0.5);
    TRY(gather_examples(&set, study, reading,
                        techniques->formulas.count == 1 ? techniques->formulas.items[0] : ochiai));
    if (count_programs(&set) < 2)
        return fail_input(error, "`cross_validate` needs known faults of two programs or more; a "
                                 "file 'program_name' beside the coverage names its program");
    struct model_choice *models = &techniques->models;
    for (uint32_t program = 0; program < names_count(&set.programs.names); program++) {
        struct model model = without_shipped_weights(models->usual);
        TRY(model_fit(&model, set.examples.items, set.examples.count, program, error));
        TRY_MEMORY(vector_push(&models->of_program, model), error);
    }
    models->programs = set.programs;
    set.programs = (struct name_set){0};
    job_begin_stage(0.5, 0.5);
    return CULPRIT_OK;
}

culprit_status culprit_study_learn(const char *path, culprit_context *context,
                                   const culprit_input *input, const culprit_techniques *given,
                                   culprit_error *error)
{
    SCOPED_STUDY(study);
    TRY(study_begin(&study, context, input, error));
    error = study.error;
    TRY_GIVEN(path, error);
    TAKE_OPTIONS(culprit_techniques, chosen, given, CULPRIT_TECHNIQUES_INIT, error);
    chosen.method = method_evidence.name;
    SCOPED_TECHNIQUES(techniques);
    TRY(study_add_output(&study, path));
    TRY(study_choose_techniques(&techniques, &study, &chosen, "ochiai"));
    if (techniques.list.count != 1 || techniques.formulas.count != 1)
        return fail_argument(error, "a model is fitted with one `formula`");

    SCOPED(training_set_release) struct training_set set = {0};
    TRY(gather_examples(&set, &study, study.reading, techniques.formulas.items[0]));
    struct model *model = &techniques.models.usual;
    TRY(model_fit(model, set.examples.items, set.examples.count, NO_INDEX, error));
    const size_t used = set.examples.count, programs = count_programs(&set);
    SCOPED_BUFFER(text);
    buffer_printf(&text, "# Fitted by 'culprit learn' to %zu version%s of %zu program%s.\n", used,
                  plural(used), programs, plural(programs));
    model_put(&text, model);
    TRY(job_complete(error));
    TRY(publish_text(path, &text, error));
    job_note("wrote %s, from %zu of %zu versions%s", path, used, set.versions,
             used < set.versions ? "; in the others no failing test ran a known fault" : "");
    study_warn_of_idle_options(&study);
    return CULPRIT_OK;
}

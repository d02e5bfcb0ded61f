#include "collect/jobs/setup.h"

#include "base/paths.h"
#include "collect/drivers/choice.h"
#include "collect/drivers/native/native.h"
#include "collect/jobs/summary.h"
#include "collect/sir/layout.h"
#include "collect/suite/words.h"

/* All the tests that run at once may take half of the memory between them, within these bounds. */
static uint64_t usual_memory_limit(const culprit_context *context)
{
    const uint64_t share = context->allowance.memory / 2 / MAX(context->threads, 1);
    return MIN(MAX(share, GIB), 4 * GIB);
}

static culprit_status begin_session(struct setup *setup, culprit_context *context,
                                    const struct running_options *options, culprit_error *error)
{
    setup->session = (struct session){
        .context = context,
        .timeout = options->timeout,
        .output_limit = options->max_output ? options->max_output : DEFAULT_OUTPUT_LIMIT,
        .memory_limit = options->max_memory ? options->max_memory : usual_memory_limit(context),
        .build_memory_limit = MAX(options->max_memory, context->allowance.memory / 4 * 3),
        .always_spawns = options->spawn,
        .optimizes = options->optimize,
        .interruption = options->interruption,
        .on_warning = options->on_warning,
        .on_messages = options->on_text,
    };
    return session_begin(&setup->session, error);
}

culprit_status setup_begin(struct setup *setup, culprit_context *context,
                           const struct running_options *options, culprit_error *error)
{
    TRY(begin_session(setup, context, options, error));
    return native_collector_new(&setup->collector, &setup->session, error);
}

void setup_release(struct setup *setup)
{
    collector_free(TAKE(setup->collector));
    project_release(&setup->project);
    session_release(&setup->session);
}

culprit_status add_cflags(struct names *flags, const struct running_options *options,
                          culprit_error *error)
{
    for (size_t i = 0; i < list_count(options->cflags); i++) {
        if (split_words(flags, span_of(options->cflags[i]), error) != CULPRIT_OK) {
            error_prefix(error, "--cflags");
            return CULPRIT_BAD_ARGUMENT;
        }
    }
    return CULPRIT_OK;
}

culprit_status choose_sir_building(struct sir_building *building, const char *command,
                                   const char *program, const struct running_options *running,
                                   culprit_error *error)
{
    if (program && !command)
        return fail_argument(error, "--program names what --build makes; add that, or drop it");
    building->command = command;
    building->program = program;
    building->empty_headers = running->empty_headers;
    return add_cflags(&building->cflags, running, error);
}

culprit_status choose_criteria(unsigned *criteria, culprit_list names, culprit_error *error)
{
    *criteria = list_count(names) ? 0 : ONLY(CRITERION_LINE);
    for (size_t i = 0; i < list_count(names); i++)
        TRY(parse_criteria(criteria, span_of(names[i]), error));
    return CULPRIT_OK;
}

static culprit_status check_subject(const struct subject_options *options,
                                    const struct running_options *running, culprit_error *error)
{
    const bool has_source = list_count(options->source);
    const bool has_reference = list_count(options->reference);
    const int ways_to_name = has_source + (options->ctest != NULL) + (options->program != NULL);
    if (list_count(options->operands) && !has_source)
        return fail_argument(
            error, "unexpected '%s'; name sources with --source, and quote the command of --build",
            options->operands[0]);
    if (ways_to_name != 1 || (has_source && options->build))
        return fail_argument(error, "name the program with --source FILE, or with --build COMMAND "
                                    "and either --program PATH or --ctest DIR");
    if (!options->ctest == !options->tests)
        return fail_argument(error, "name the tests with either --tests FILE or --ctest DIR");
    if (options->ctest && (has_reference || options->inputs))
        return fail_argument(
            error,
            "CTest's tests judge themselves in their own folders; drop --reference and --inputs");
    if (!has_source && list_count(running->cflags) && !has_reference)
        return fail_argument(
            error, "--cflags goes with --source; put the flags in the command of --build");
    return CULPRIT_OK;
}

/* The last one tells whether they are sources, or a program that has been built. */
static culprit_status choose_reference(struct recipe *recipe, culprit_list paths,
                                       culprit_error *error)
{
    const size_t count = list_count(paths);
    if (count && is_native_source(paths[count - 1]))
        TRY_MEMORY(add_word_list(&recipe->sources, paths), error);
    else if (count)
        recipe->program = paths[count - 1];
    return CULPRIT_OK;
}

static culprit_status setup_project(struct subject *subject, struct setup *setup,
                                    culprit_context *context, const struct subject_options *options,
                                    const struct running_options *running, culprit_error *error)
{
    if (!is_folder(options->project))
        return fail_argument(
            error, "%s is not a folder; name the project's, and put a test command after --",
            options->project);
    struct project *project = &setup->project;
    *project = (struct project){
        .root = absolute_path(options->project),
        .build_command = options->build,
        .test_command = options->test_command,
        .starts_afresh = options->clean,
        .lock = -1,
    };
    TRY_MEMORY(project->root, error);
    *subject = (struct subject){
        .recipe = {.project = project,
                   .scope = {.kind = SCOPE_PROJECT, .root = span_copy(span_of(project->root))},
                   .cases = CASES_OF_ALL_TESTS,
                   .records_stacks = true},
        .only = options->only,
        .only_count = list_count(options->only),
        .on_build_tested = note_left_out,
    };
    struct scope *scope = &subject->recipe.scope;
    TRY_MEMORY(scope->root && add_word_list(&scope->included, options->include), error);
    TRY_MEMORY(add_word_list(&scope->excluded, options->exclude), error);
    TRY(begin_session(setup, context, running, error));
    TRY(collector_for_project(&setup->collector, &setup->session, project, scope, error));
    TRY(setup->collector->driver->open_project(project, setup->collector, error));
    subject->collector = setup->collector;
    free(scope->root);
    TRY_MEMORY(scope->root = span_copy(span_of(project->copy)), error);
    return subject_begin(subject, error);
}

bool collect_is_project(const char *folder)
{
    return is_folder(folder) && !is_sir_subject(folder);
}

culprit_status collect_split_words(struct names *words, struct span line, culprit_error *error)
{
    SCOPED_BUFFER(word);
    for (bool found = true, is_glob; found && !span_starts_with(span_trim(line), "#");) {
        TRY(next_word(&line, &word, &found, &is_glob, error));
        TRY_MEMORY(!found || add_words(words, word.data), error);
    }
    return span_starts_with(span_trim(line), "#") ? CULPRIT_OK : split_words(words, line, error);
}

culprit_status setup_subject(struct subject *subject, struct setup *setup, culprit_context *context,
                             const struct subject_options *options,
                             const struct running_options *running, culprit_error *error)
{
    if (options->project)
        return setup_project(subject, setup, context, options, running, error);
    TRY(check_subject(options, running, error));
    *subject = (struct subject){
        .recipe = {.command = options->build,
                   .program = options->program,
                   .build_folder = options->ctest},
        .tests_path = options->tests,
        .inputs_folder = options->inputs,
        .only = options->only,
        .only_count = list_count(options->only),
    };
    TRY_MEMORY(add_word_list(&subject->recipe.sources, options->source), error);
    TRY_MEMORY(add_word_list(&subject->recipe.sources, options->operands), error);
    TRY(choose_reference(&subject->reference_recipe, options->reference, error));
    TRY(add_cflags(&subject->recipe.flags, running, error));
    TRY(add_cflags(&subject->reference_recipe.flags, running, error));
    TRY(setup_begin(setup, context, running, error));
    subject->collector = setup->collector;
    return subject_begin(subject, error);
}

#include "collect/drivers/native/systems/system.h"

#include "base/paths.h"
#include "collect/process/programs.h"
#include "collect/suite/words.h"
#include "engine/runtime/job.h"

#include <unistd.h>

static char *in_copy(const struct project *project, const char *folder)
{
    return *folder ? path_join(project->copy, folder) : span_copy(span_of(project->copy));
}

culprit_status system_job_init(struct system_job *job, struct native_build *build,
                               culprit_error *error)
{
    const struct native_collector *collector = native_collector_of(&build->base);
    const struct project *project = build->base.recipe->project;
    struct session *session = collector->base.session;
    *job = (struct system_job){
        .build = build,
        .session = session,
        .project = project,
        .layout = &collector->layout,
        .source = in_copy(project, collector->layout.source),
        .folder = in_copy(project, collector->layout.build),
        .jobs = text_printf("-j%u", (unsigned)session->context->threads),
        .is_repeat = collector->has_built,
    };
    TRY_MEMORY(job->source && job->folder && job->jobs, error);
    return CULPRIT_OK;
}

void system_job_release(struct system_job *job)
{
    free(job->source);
    free(job->folder);
    free(job->jobs);
}

culprit_status require_tool(const char *program, const char *package, culprit_error *error)
{
    SCOPED_FREE char *path = NULL;
    TRY_MEMORY(find_program(&path, program), error);
    if (!path)
        return fail(error, CULPRIT_IO_FAILED,
                    "this project needs %s, which is not on the PATH; install %s, or give --build "
                    "COMMAND",
                    program, package);
    return CULPRIT_OK;
}

bool add_options(struct names *words, const struct system_job *job)
{
    for (size_t i = 0; i < names_count(&job->layout->options); i++) {
        const char *option = names_at(&job->layout->options, i);
        /* What CMake has downloaded is only read, and so need not be downloaded again. */
        const bool is_download = span_starts_with(span_of(option), "-DFETCHCONTENT_SOURCE_DIR_");
        SCOPED_FREE char *word =
            is_download ? span_copy(span_of(option)) : project_redirect(job->project, option);
        if (!word || !add_words(words, word))
            return false;
    }
    return true;
}

bool switches_tests_on(struct span option)
{
    return name_has_word(option, "test tests testing unittest unittests") &&
           !name_has_word(option,
                          "no not without disable skip fuzz fuzzing fuzzer valgrind memcheck "
                          "coverage bench benchmark benchmarks perf performance slow long "
                          "extra huge stress install installed package system cuda gpu mpi "
                          "network online download external docs only verbose");
}

bool is_step_done(const struct system_job *job, const char *step)
{
    return has_file(job->project->workspace, step);
}

culprit_status note_step_done(const struct system_job *job, const char *step, culprit_error *error)
{
    SCOPED_FREE char *path = path_join(job->project->workspace, step);
    SCOPED_BUFFER(empty);
    TRY_MEMORY(path, error);
    return write_whole_file(path, &empty, error);
}

culprit_status run_build_that_may_test(struct system_job *job, const struct names *words,
                                       const char *folder, const char *what, culprit_error *error)
{
    struct native_build *build = job->build;
    SCOPED_STEP(step);
    TRY(step_try(&step, build, words, folder, error));
    if (step.succeeded)
        return CULPRIT_OK;
    TRY(journal_read(&build->journal, build->journal_path, error));
    if (journal_has(&build->journal, EVENT_FAILED) || !journal_has(&build->journal, EVENT_PROGRAM))
        return step_fail(&step, build, what, error);
    struct span last = span_trim(buffer_span(&step.output));
    span_split_last(last, '\n', NULL, &last);
    if (!job->is_repeat)
        session_warn(
            job->session,
            "'%.200s' failed although all its code compiled, so the tests run even so; its "
            "last line was: %.*s",
            what, SPAN_ARGS(last));
    return CULPRIT_OK;
}

culprit_status add_test_command(struct suite *suite, const struct system_job *job, const char *name,
                                const struct names *words, const char *folder, culprit_error *error)
{
    struct test *test;
    TRY(suite_add(suite, &test, error));
    test->runs_many = true;
    test->name = span_copy(span_of(name));
    test->program = span_copy(names_span(words, 0));
    test->folder = span_copy(span_of(folder));
    TRY_MEMORY(test->name && test->program && test->folder, error);
    for (size_t i = 1; i < names_count(words); i++)
        TRY_MEMORY(names_add(&test->arguments, names_span(words, i)), error);
    TRY_MEMORY(names_add_all(&test->variables, &job->build->variables), error);
    return CULPRIT_OK;
}

static bool looks_like_test(const char *path, const char *copy)
{
    const char *below = path_below(path, copy);
    SCOPED_BUFFER(bytes);
    if (!below || read_whole_file(&bytes, path, GIB, NULL) != CULPRIT_OK)
        return false;
    const struct span name = span_of(base_name(below));
    const bool has_listener = span_contains(buffer_span(&bytes), "culprit_marks");
    const bool has_marks = span_contains(buffer_span(&bytes), "__culprit_mark");
    return has_listener ||
           (has_marks &&
            !name_has_word(span_of(below), "bench benchmark benchmarks fuzz fuzzer fuzzing "
                                           "example examples sample samples") &&
            !span_starts_with(name, "lt-"));
}

culprit_status list_test_programs(struct suite *suite, const struct system_job *job,
                                  culprit_error *error)
{
    SCOPED_NAMES(paths);
    for (struct event event = {0}; journal_next(&event, &job->build->journal);)
        if (span_is(event.name, EVENT_PROGRAM))
            TRY_MEMORY(names_add(&paths, event.fields), error);
    SCOPED_FREE char **sorted = argument_vector(&paths);
    TRY_MEMORY(sorted, error);
    sort_array(sorted, names_count(&paths), sizeof *sorted, compare_texts_naturally);

    SCOPED_BUFFER(names);
    for (char **path = sorted; *path; path++) {
        if (!looks_like_test(*path, job->project->copy))
            continue;
        struct test *test;
        TRY(suite_add(suite, &test, error));
        test->name = span_copy(span_of(base_name(*path)));
        test->program = span_copy(span_of(*path));
        /* A Makefile's programs are run from its own folder, wherever it puts them. */
        const bool is_out_of_source = strcmp(job->folder, job->source) != 0;
        test->folder = is_out_of_source ? folder_of(*path) : span_copy(span_of(job->source));
        TRY_MEMORY(test->name && test->program && test->folder, error);
        buffer_printf(&names, " %s", path_below(*path, job->project->copy));
    }
    if (names.size)
        job_note("the build runs no test by itself, so these programs are run:%.400s",
                 buffer_text(&names));
    return CULPRIT_OK;
}

culprit_status read_json_file(const char *path, culprit_context *context,
                              const struct json_rule *rules, void *reader, culprit_error *error)
{
    SCOPED(tree_release) struct tree tree;
    tree_init(&tree, context);
    struct file *file;
    SCOPED_STREAM(stream);
    TRY(tree_take_file(&file, &tree, path, error));
    TRY(stream_open(&stream, context, file, error));
    return json_read(stream, rules, reader, error);
}

const char *named_build_folder(culprit_list test_command)
{
    if (!list_count(test_command))
        return NULL;
    const char *tool = base_name(test_command[0]);
    const char *option = strcmp(tool, "ctest") == 0 ? "--test-dir" : "-C";
    for (culprit_list word = test_command + 1;
         is_among(tool, "ctest meson ninja make gmake") && *word; word++) {
        struct span rest = span_of(*word);
        if (!span_skip_prefix(&rest, option))
            continue;
        span_skip_prefix(&rest, "=");
        return rest.size ? rest.data : word[1];
    }
    return NULL;
}

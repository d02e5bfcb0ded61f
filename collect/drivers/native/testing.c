#include "collect/drivers/native/testing.h"

#include "base/paths.h"
#include "collect/drivers/native/build/project_build.h"
#include "collect/drivers/native/cases/case_runner.h"
#include "collect/drivers/native/systems/ctest.h"
#include "collect/drivers/native/systems/system.h"
#include "collect/suite/words.h"

culprit_status native_list_tests(struct suite *suite, struct build *build, culprit_error *error)
{
    const char *folder = build->recipe->build_folder;
    if (build->recipe->project)
        return list_project_tests(suite, (struct native_build *)build, error);
    TRY_MEMORY(suite->folder = absolute_path(folder), error);
    const struct ctest_query query = {
        .folder = folder,
        .scratch = target_of(build)->folder,
        .context = build->collector->session->context,
    };
    TRY(ctest_list(suite, &query, error));
    if (!suite->tests.count)
        return fail_input(
            error, "ctest lists no test in %s; check that the project's tests are switched on",
            folder);
    /* A sandbox has no copy of a folder outside the suite's. */
    for (size_t i = 0; i < suite->tests.count; i++) {
        struct test *test = &suite->tests.items[i];
        test->runs_alone |= test->folder && !path_below(test->folder, suite->folder);
    }
    return CULPRIT_OK;
}

struct run {
    struct process_runner setting;
    struct symbolizer symbolizer;
    pthread_mutex_t *lock; /* that it holds, or NULL */
    bool reports_changed_files;
};

static void run_begin(struct run *run, const struct build *build, const struct test_batch *batch)
{
    symbolizer_init(&run->symbolizer, target_of(build)->folder);
    run->setting = (struct process_runner){
        .pool = pool_of(build->collector),
        .target = target_of(build),
        .name = build->name,
        .symbolizer = &run->symbolizer,
    };
    run->reports_changed_files = batch->reports_changed_files;
    run->lock = batch->suite->origin ? &native_collector_of(build)->copy_lock : NULL;
    if (run->lock)
        pthread_mutex_lock(run->lock);
}

static void run_end(struct run *run)
{
    if (run->lock)
        pthread_mutex_unlock(run->lock);
    if (run->reports_changed_files)
        worker_pool_report_changed_files(run->setting.pool);
    symbolizer_release(&run->symbolizer);
}

culprit_status native_run(struct outcomes *outcomes, const struct build *build,
                          const struct test_batch *batch, culprit_error *error)
{
    SCOPED(run_end) struct run run;
    run_begin(&run, build, batch);
    if (batch->suite->commands)
        return run_cases(outcomes, &run.setting, batch, error);
    return run_as_processes(outcomes, &run.setting, batch, error);
}

/* For a target such as make test that builds the tests and runs none. It must still come first, so
 * that they are built again when they have changed. */
static culprit_status follow_with_programs(bool *has_any, struct test *command,
                                           struct native_build *build, culprit_error *error)
{
    SCOPED(system_job_release) struct system_job job = {0};
    SCOPED(suite_release) struct suite programs = {0};
    TRY(system_job_init(&job, build, error));
    TRY(list_test_programs(&programs, &job, error));
    *has_any = programs.tests.count;
    SCOPED_BUFFER(script);
    buffer_append_text(&script, "\"$@\" || exit; status=0");
    for (size_t i = 0; i < programs.tests.count; i++) {
        buffer_append_text(&script, "; ");
        put_for_shell(&script, span_of(programs.tests.items[i].program));
        buffer_append_text(&script, " || status=1");
    }
    buffer_append_text(&script, "; exit $status");
    SCOPED_NAMES(arguments);
    TRY_MEMORY(add_words(&arguments, "-c", buffer_text(&script), "sh", command->program), error);
    TRY_MEMORY(names_add_all(&arguments, &command->arguments) && !script.failed, error);
    const struct names earlier = command->arguments;
    command->arguments = arguments;
    arguments = earlier;
    free(command->program);
    TRY_MEMORY(command->program = span_copy(span_of("/bin/sh")), error);
    return CULPRIT_OK;
}

/* Makes the suite one of commands again. */
static void forget_cases(struct suite *suite, struct outcomes *outcomes)
{
    struct suite *commands = TAKE(suite->commands);
    suite_release(suite);
    *suite = *commands;
    free(commands);
    outcomes_release(outcomes);
}

static culprit_status run_for_cases(struct outcomes *outcomes, size_t *programs,
                                    struct suite *suite, struct build *build,
                                    const struct test_batch *batch, culprit_error *error)
{
    SCOPED(run_end) struct run run;
    run_begin(&run, build, batch);
    TRY(find_cases(outcomes, programs, suite, &run.setting, batch, error));
    return build->recipe->project ? take_journal((struct native_build *)build, error) : CULPRIT_OK;
}

/* A command that fails before any program runs has said why, and most likely did not compile. */
static culprit_status check_something_ran(const struct suite *suite,
                                          const struct outcomes *outcomes, size_t programs,
                                          struct native_build *build, culprit_error *error)
{
    const struct test *command = &suite->commands->tests.items[0];
    const bool has_not_compiled = journal_has(&build->journal, EVENT_FAILED);
    if (!command->runs_many || !outcomes->count)
        return CULPRIT_OK;
    if (programs && has_not_compiled)
        session_warn(build->base.collector->session,
                     "a compiler failed while '%.200s' ran, so some tests may be missing",
                     command->name);
    if (programs || outcomes->items[0].verdict != VERDICT_FAIL || suite->commands->tests.count > 1)
        return CULPRIT_OK;
    SCOPED_BUFFER(text);
    put_relative_to(&text, span_of(outcomes->items[0].message), build->base.recipe->project->copy);
    build->base.collector->session->on_messages(buffer_span(&text));
    return fail_input(error, "'%.200s' failed %s; its messages are above", command->name,
                      has_not_compiled ? "to compile the tests"
                                       : "before it ran any code of the project");
}

culprit_status native_find_cases(struct outcomes *outcomes, struct suite *suite,
                                 struct build *build, const struct test_batch *batch,
                                 culprit_error *error)
{
    struct native_build *native = (struct native_build *)build;
    const struct project *project = build->recipe->project;
    size_t programs;
    TRY(run_for_cases(outcomes, &programs, suite, build, batch, error));
    struct test *command = &suite->commands->tests.items[0];
    const bool has_only_built = !programs && command->runs_many &&
                                suite->commands->tests.count == 1 &&
                                outcomes->items[0].verdict == VERDICT_PASS;
    bool has_programs = false;
    if (has_only_built && (!list_count(project->test_command) || is_make(project->test_command[0])))
        TRY(follow_with_programs(&has_programs, command, native, error));
    if (has_programs) {
        forget_cases(suite, outcomes);
        TRY(run_for_cases(outcomes, &programs, suite, build, batch, error));
    }
    return check_something_ran(suite, outcomes, programs, native, error);
}

#include "collect/process/runner.h"

#include "base/paths.h"
#include "base/system.h"
#include "collect/process/record.h"
#include "collect/process/scripted.h"
#include "collect/process/space.h"
#include "collect/process/test_limits.h"
#include "engine/runtime/parallel.h"

#include <omp.h>
#include <unistd.h>

struct runner {
    struct process_runner setting;
    struct session *session;
    const struct test_batch *batch;
    struct outcomes *outcomes;
    VECTOR(uint32_t) tests;  /* those that may run side by side */
    struct worker **workers; /* of each thread */
    unsigned threads;
    atomic_uint setup_warnings;
    struct runaways runaways; /* so far, if these are a mutant's tests */
};

static void runner_release(struct runner *runner)
{
    for (unsigned i = 0; runner->workers && i < runner->threads; i++)
        worker_return(&runner->workers[i]);
    free(runner->workers);
    free(runner->tests.items);
}

static culprit_status prepare_sandbox(struct worker *worker, const struct suite *suite,
                                      culprit_error *error)
{
    struct sandbox *sandbox = &worker->sandbox;
    if (sandbox->temporary && strcmp(sandbox->original, suite->folder) == 0 &&
        worker->generation == worker->pool->generation)
        return sandbox_restore(sandbox, error);
    sandbox_release(sandbox);
    worker->generation = worker->pool->generation;
    SCOPED_FREE char *root = path_join(worker->folder, "sandbox");
    TRY_MEMORY(root, error);
    return sandbox_init(sandbox, worker->pool->session, root, suite, error);
}

static char *folder_for(const struct worker *worker, const struct suite *suite,
                        const struct test *test)
{
    const char *real = test->folder ? test->folder : suite->folder;
    if (test->runs_alone || suite->origin)
        return span_copy(span_of(real));
    const char *below = path_below(real, suite->folder);
    return *below ? path_join(worker->sandbox.folder, below)
                  : span_copy(span_of(worker->sandbox.folder));
}

static culprit_status supply_input(const struct worker *worker, const char *text,
                                   culprit_error *error)
{
    if (ftruncate(worker->streams[STDIN_FILENO], 0) != 0 ||
        !write_at(worker->streams[STDIN_FILENO], text, strlen(text), 0))
        return fail_system(error, "write", "a test's input");
    return CULPRIT_OK;
}

/* A test that could not write its files has no verdict. It may have removed them again, so a lack
 * of space can show in its messages alone, or only be suspected. */
static culprit_status check_space(struct worker *worker, const struct outcome *outcome,
                                  culprit_error *error)
{
    if (!sandbox_was_written(&worker->sandbox))
        return CULPRIT_OK;
    struct session *session = worker->pool->session;
    const uint64_t space = free_bytes(session->folder);
    if (space >= DEFAULT_OUTPUT_LIMIT)
        return CULPRIT_OK;
    SCOPED_BUFFER(messages);
    TRY(worker_read(worker, STDOUT_FILENO, &messages, error));
    TRY(worker_read(worker, STDERR_FILENO, &messages, error));
    if (!space || reports_no_space(buffer_span(&messages)))
        return fail_no_space(error, "run the tests");
    if (outcome->verdict == VERDICT_FAIL)
        session_warn(session,
                     "tests that write files failed while %s was nearly full; if they need more "
                     "space, set TMPDIR to a folder that has it",
                     temporary_folder());
    return CULPRIT_OK;
}

static bool have_name_in_common(const struct names *some, const struct names *others)
{
    for (size_t i = 0; i < names_count(some); i++)
        for (size_t j = 0; j < names_count(others); j++)
            if (strcmp(names_at(some, i), names_at(others, j)) == 0)
                return true;
    return false;
}

/* Settles a test that CTest would not start. outcome->ran stays false for any other. */
static culprit_status settle_unstarted(struct outcome *outcome, const struct runner *runner,
                                       size_t index, culprit_error *error)
{
    const struct test *tests = runner->batch->suite->tests.items, *test = &tests[index];
    for (size_t i = 0; names_count(&test->fixtures_needed) && i < index; i++) {
        const struct outcome *earlier = &runner->outcomes->items[i];
        if (earlier->ran && earlier->verdict == VERDICT_FAIL &&
            have_name_in_common(&tests[i].fixtures_set_up, &test->fixtures_needed)) {
            *outcome = (struct outcome){.ran = true, .verdict = VERDICT_SKIP};
            return CULPRIT_OK;
        }
    }
    for (size_t i = 0; i < names_count(&test->required_files); i++) {
        const char *file = names_at(&test->required_files, i);
        SCOPED_FREE char *path =
            path_join(test->folder ? test->folder : runner->batch->suite->folder, file);
        TRY_MEMORY(path, error);
        if (access(path, F_OK) != 0) {
            *outcome = (struct outcome){.ran = true, .verdict = VERDICT_FAIL};
            TRY_MEMORY(outcome->message = text_printf("it requires the file %s\n", file), error);
            break;
        }
    }
    return CULPRIT_OK;
}

static culprit_status add_variables(struct names *variables, const struct runner *runner,
                                    const struct worker *worker, const struct test *test,
                                    const char *folder, culprit_error *error)
{
    if (!runner->batch->suite->origin)
        TRY_MEMORY(names_add_printf(variables, "TMPDIR=%s", worker->sandbox.temporary), error);
    TRY_MEMORY(names_add_printf(variables, "PWD=%s", folder), error);
    if (runner->setting.target->is_on_path)
        TRY_MEMORY(names_add_printf(variables, "PATH=%s:%s/units/" PROGRAM_LINKS,
                                    span_of(getenv("PATH")).data, worker->folder),
                   error);
    TRY_MEMORY(names_add_all(variables, &test->variables), error);
    return CULPRIT_OK;
}

static struct launch launch_for(const struct runner *runner, const struct worker *worker,
                                size_t index)
{
    const struct test_batch *batch = runner->batch;
    const struct test *test = &batch->suite->tests.items[index];
    const struct case_observer *observer = runner->setting.observer;
    const struct test_limits limits =
        choose_limits(runner->session, batch, index, &runner->runaways);
    return (struct launch){
        .target = runner->setting.target,
        .program = test->program,
        .name = test->program ? test->program : runner->setting.name,
        .arguments = &test->arguments,
        .input_path = test->input ? worker->input_path : test->input_path,
        .timeout = limits.seconds,
        .idle_seconds = limits.idle_seconds,
        .cpu_seconds = limits.cpu_seconds,
        .memory_limit = runner->session->memory_limit,
        .output_limit = runner->session->output_limit,
        .merges_outputs = test->merges_outputs || test->program, /* as CTest does */
        .marking = {.wants_cases = observer != NULL,
                    .wants_stacks = batch->explains_failures,
                    .passed_over = observer ? &observer->passed_over[index] : NULL},
        .variant = batch->variant,
        .fuel = limits.loops,
        .stack_allowance = limits.stack,
    };
}

static culprit_status launch_test(struct reply *reply, struct worker *worker,
                                  const struct suite *suite, const struct test *test,
                                  const struct launch *launch, culprit_error *error)
{
    if (suite->origin)
        return worker_launch(worker, launch, reply, error);
    struct write_watch *real_files = &worker->sandbox.real_files;
    if (test->runs_alone)
        TRY_MEMORY(write_watch_add_files(real_files, launch->folder), error);
    write_watch_begin_test(real_files);
    const culprit_status status = test->script ? launch_script(worker, launch, test, reply, error)
                                               : worker_launch(worker, launch, reply, error);
    write_watch_end_test(real_files);
    return status;
}

static culprit_status run_test(struct runner *runner, size_t index, unsigned thread,
                               culprit_error *error)
{
    const struct test_batch *batch = runner->batch;
    const struct suite *suite = batch->suite;
    const struct test *test = &suite->tests.items[index];
    struct outcome *outcome = &runner->outcomes->items[index];
    TRY(settle_unstarted(outcome, runner, index, error));
    if (outcome->ran || (batch->expects_no_hang && runner->runaways.hangs))
        return CULPRIT_OK;
    if (!runner->workers[thread])
        TRY(worker_take(&runner->workers[thread], runner->setting.pool, error));
    struct worker *worker = runner->workers[thread];
    if (!suite->origin)
        TRY(prepare_sandbox(worker, suite, error));
    if (test->input)
        TRY(supply_input(worker, test->input, error));

    SCOPED_FREE char *folder = folder_for(worker, suite, test);
    SCOPED_NAMES(variables);
    TRY_MEMORY(folder, error);
    TRY(add_variables(&variables, runner, worker, test, folder, error));
    struct launch launch = launch_for(runner, worker, index);
    launch.variables = &variables;
    launch.folder = folder;
    struct finished_test finished = {
        .batch = batch,
        .index = index,
        .worker = worker,
        .launch = &launch,
        .symbolizer = runner->setting.symbolizer,
    };
    const double started = omp_get_wtime();
    TRY(launch_test(&finished.reply, worker, suite, test, &launch, error));
    outcome->seconds = omp_get_wtime() - started;
    if (finished.reply.wait_status == LAUNCH_AGAIN)
        return run_test(runner, index, thread, error);

    SCOPED_BUFFER(output);
    TRY(record_outcome(outcome, &output, &finished, error));
    const struct case_observer *observer = runner->setting.observer;
    if (observer)
        TRY(observer->observe(observer->data, index, worker, buffer_span(&output), error));
    if (batch_is_of_mutant(batch))
        note_runaway(&runner->runaways, outcome, outcome_in(batch->typical, index));
    if (test->script && !batch->typical)
        TRY(warn_of_setup_messages(worker, test, &runner->setup_warnings, error));
    return suite->origin ? CULPRIT_OK : check_space(worker, outcome, error);
}

static culprit_status run_task(void *data, size_t task, unsigned thread, culprit_error *error)
{
    struct runner *runner = data;
    job_report(task, runner->tests.count);
    return run_test(runner, runner->tests.items[task], thread, error);
}

/* CTest runs one test at a time, so its tests may share a file by its absolute path. */
static culprit_status confirm_failures(struct runner *runner, culprit_error *error)
{
    for (size_t i = 0; i < runner->tests.count; i++) {
        const uint32_t index = runner->tests.items[i];
        const struct test *test = &runner->batch->suite->tests.items[index];
        struct outcome *outcome = &runner->outcomes->items[index];
        if (!test->program || outcome->verdict != VERDICT_FAIL || !outcome_is_finished(outcome))
            continue;
        outcome_release(outcome);
        TRY(run_test(runner, index, 0, error));
        if (outcome->verdict != VERDICT_FAIL)
            session_warn(
                runner->session,
                "test '%.200s' failed beside other tests, but not alone; if they share files, "
                "use --jobs 1",
                test->name);
    }
    return CULPRIT_OK;
}

culprit_status run_as_processes(struct outcomes *outcomes, const struct process_runner *setting,
                                const struct test_batch *batch, culprit_error *error)
{
    culprit_context *context = setting->pool->session->context;
    const struct test *tests = batch->suite->tests.items;
    SCOPED(runner_release)
    struct runner runner = {.setting = *setting,
                            .session = setting->pool->session,
                            .batch = batch,
                            .outcomes = outcomes};
    for (uint32_t i = 0; i < outcomes->count; i++)
        if (batch_has(batch, i) && !tests[i].runs_alone)
            TRY_MEMORY(vector_push(&runner.tests, i), error);
    /* What a mutant is allowed depends on its earlier tests, so they run in order. */
    runner.threads = batch->is_serial || batch_is_of_mutant(batch)
                         ? 1
                         : parallel_workers(context, runner.tests.count);
    runner.workers = allocate_zeroed(runner.threads, sizeof(struct worker *));
    TRY_MEMORY(runner.workers, error);

    TRY(parallel_run_on(context, runner.threads, runner.tests.count, run_task, &runner, error));
    if (runner.threads > 1 && !batch->suite->origin)
        TRY(confirm_failures(&runner, error));
    for (size_t i = 0; i < outcomes->count; i++)
        if (batch_has(batch, i) && tests[i].runs_alone)
            TRY(run_test(&runner, i, 0, error));
    return CULPRIT_OK;
}

#include "collect/drivers/agents/command.h"

#include "base/paths.h"
#include "collect/drivers/agents/logs.h"
#include "collect/drivers/agents/protocol.h"
#include "collect/drivers/agents/request.h"
#include "collect/suite/message.h"
#include "collect/suite/words.h"

#include <math.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RESTARTS_MAX = 50, SHOWN_OUTPUT_MAX = 8000 };

struct command_run {
    struct run_end end;
    struct buffer output;
};

static void command_run_release(struct command_run *run)
{
    buffer_release(&run->output);
}

/* `folder` is that of the run, or NULL for a command with no agent. */
static culprit_status launch(struct command_run *run, struct agent_collector *collector,
                             const struct names *words, const char *folder, culprit_error *error)
{
    const struct session *session = collector->base.session;
    SCOPED_NAMES(arguments);
    SCOPED_NAMES(variables);
    /* env finds the program along the PATH that it is given, and says so if there is none. */
    TRY_MEMORY(names_add_printf(&arguments, "PWD=%s", collector->project->copy), error);
    if (folder)
        TRY(collector->language->prepare_run(&arguments, collector, folder, error));
    TRY_MEMORY(names_add_all(&arguments, words), error);
    const bool is_watched = folder && !collector->language->times_own_tests;
    const struct launch launch = {
        .program = "/usr/bin/env",
        .name = "env",
        .arguments = &arguments,
        .variables = &variables,
        .folder = collector->project->copy,
        .timeout = INFINITY,
        .idle_seconds = is_watched ? case_seconds(session) : 0,
        .progress_folder = is_watched ? folder : NULL,
        .memory_limit = is_watched ? session->memory_limit : session->build_memory_limit,
        .output_limit = session->output_limit,
        .writes_any_files = true,
        .merges_outputs = true,
    };
    SCOPED_WORKER(worker);
    SCOPED_BUFFER(output);
    struct reply reply;
    TRY(worker_take(&worker, &collector->pool, error));
    TRY(worker_launch(worker, &launch, &reply, error));
    run->end = (struct run_end){worker->stop_reason, reply.wait_status};
    TRY(worker_read(worker, STDOUT_FILENO, &output, error));
    run->output.size = 0;
    for (struct span rest = buffer_span(&output); rest.size;) {
        const struct span line = span_next_field(&rest, '\n');
        if (span_contains(line, "Picked up JAVA_TOOL_OPTIONS"))
            continue;
        put_relative_to(&run->output, line, collector->project->copy);
        buffer_append_char(&run->output, '\n');
    }
    TRY_MEMORY(!run->output.failed, error);
    return CULPRIT_OK;
}

static void show_output(const struct command_run *run, const struct session *session)
{
    struct span output = buffer_span(&run->output);
    if (output.size > SHOWN_OUTPUT_MAX) {
        output = span_from(output, output.size - SHOWN_OUTPUT_MAX);
        span_next_field(&output, '\n');
    }
    session->on_messages(output);
}

culprit_status run_build_command(struct agent_build *build, culprit_error *error)
{
    struct agent_collector *collector = agent_collector_of(&build->base);
    const char *given = collector->project->build_command;
    if (!given)
        return CULPRIT_OK;
    SCOPED_FREE char *command = project_redirect(collector->project, given);
    SCOPED_NAMES(words);
    SCOPED(command_run_release) struct command_run run = {0};
    TRY_MEMORY(command && add_words(&words, "/bin/sh", "-c", command), error);
    TRY(launch(&run, collector, &words, NULL, error));
    if (!run.end.wait_status)
        return CULPRIT_OK;
    show_output(&run, collector->base.session);
    return fail_input(error, "the build of '%.500s' failed; its messages are above", given);
}

/* A command that ran the program with no framework that the agent knows is one test. */
static culprit_status take_as_one_case(struct cases *cases, struct agent_collector *collector,
                                       const struct command_run *run, culprit_error *error)
{
    const char *name = buffer_text(&collector->command_name);
    cases->outside.ran = true;
    if (outcome_ran_no_code(&cases->outside)) {
        show_output(run, collector->base.session);
        return fail_input(error, "'%.500s' ran no test; its messages are above. %s", name,
                          collector->language->silence_advice);
    }
    SCOPED_BUFFER(message);
    put_excerpt(&message, buffer_span(&run->output));
    put_ending(&message, run->end.stop_reason, WEXITSTATUS(run->end.wait_status));
    struct logged_case whole = {
        .outcome = cases->outside, .selector = span_copy(span_of("")), .place = NO_INDEX};
    cases->outside = (struct outcome){0};
    whole.outcome.verdict = run->end.wait_status ? VERDICT_FAIL : VERDICT_PASS;
    whole.outcome.message = span_copy(buffer_span(&message));
    const culprit_status status = whole.selector && whole.outcome.message
                                      ? cases_add(cases, span_of(name), &whole, error)
                                      : fail_memory(error);
    outcome_release(&whole.outcome);
    free(whole.selector);
    return status;
}

/* Tests may be missing if the command failed for a reason of its own. */
static void check_command(const struct cases *cases, struct agent_collector *collector,
                          const struct command_run *run)
{
    const struct span output = buffer_span(&run->output);
    bool is_explained = false;
    for (size_t i = 0; i < cases->all.count; i++)
        is_explained |= cases->all.items[i].outcome.verdict == VERDICT_FAIL;
    if (span_contains(output, "COMPILATION ERROR") || span_contains(output, "Compilation failed") ||
        span_contains(output, "Compile failed"))
        is_explained = false;
    if (!run->end.wait_status || is_explained)
        return;
    show_output(run, collector->base.session);
    session_warn(collector->base.session,
                 "'%.500s' failed for a reason other than a test, so some tests may not have run; "
                 "its messages are above",
                 buffer_text(&collector->command_name));
}

static culprit_status run_once(struct command_run *run, struct cases *cases,
                               const struct agent_build *build, const struct test_batch *batch,
                               culprit_error *error)
{
    struct agent_collector *collector = agent_collector_of(&build->base);
    SCOPED_BUFFER(records);
    for (size_t i = 0; i < names_count(&cases->names.names); i++)
        put_record(&records, "skip", names_at(&cases->names.names, i));
    if (batch && batch->wants_trails)
        put_record(&records, "trails", "1");
    const bool is_partial = batch && batch->chosen && !batch->runs_whole_commands;
    for (size_t test = 0; is_partial && test < batch->suite->tests.count; test++)
        if (batch_has(batch, test))
            put_wanted_test(&records, collector, batch, test);
    TRY_MEMORY(!records.failed, error);
    SCOPED(scratch_folder_remove) char *folder = NULL;
    TRY(make_request(&folder, build, buffer_span(&records), error));
    TRY(launch(run, collector, &collector->command, folder, error));
    return read_logs(cases, collector, folder, run->end, error);
}

culprit_status run_test_command(struct cases *cases, const struct agent_build *build,
                                const struct test_batch *batch, culprit_error *error)
{
    struct agent_collector *collector = agent_collector_of(&build->base);
    SCOPED(command_run_release) struct command_run run = {0};
    for (size_t restarts = 0;; restarts++) {
        const size_t unfinished = cases->unfinished;
        TRY(run_once(&run, cases, build, batch, error));
        if (cases->unfinished == unfinished)
            break;
        if (restarts == RESTARTS_MAX) {
            session_warn(collector->base.session,
                         "more than %d tests ended their processes, so the later ones were not run",
                         RESTARTS_MAX);
            break;
        }
    }
    if (!cases->all.count && !build->mutant_folder && (!batch || batch->suite->tests.count == 1))
        TRY(take_as_one_case(cases, collector, &run, error));
    else if (!batch)
        check_command(cases, collector, &run);
    return cases_share_setup(cases, collector, error);
}

culprit_status run_agent_task(struct buffer *answer, const struct agent_build *build,
                              struct span records, culprit_error *error)
{
    struct agent_collector *collector = agent_collector_of(&build->base);
    SCOPED(command_run_release) struct command_run run = {0};
    SCOPED(scratch_folder_remove) char *folder = NULL;
    TRY(make_request(&folder, build, records, error));
    TRY(launch(&run, collector, &collector->command, folder, error));
    SCOPED_FREE char *path = path_join(folder, "answer");
    TRY_MEMORY(path, error);
    if (read_whole_file(answer, path, GIB, NULL) == CULPRIT_OK)
        return CULPRIT_OK;
    show_output(&run, collector->base.session);
    return fail_input(error, "mutants of %s need tests that pytest runs; the messages are above",
                      collector->language->name);
}

#include "collect/process/record.h"

#include "base/paths.h"
#include "base/system.h"
#include "collect/process/scripted.h"
#include "collect/process/space.h"
#include "collect/suite/judge.h"
#include "collect/suite/message.h"
#include "engine/spectrum/tile.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xxhash.h>

static culprit_status keep_probes(struct outcome *outcome, const struct worker *worker,
                                  const struct target *target, culprit_error *error)
{
    const struct session *session = worker->pool->session;
    if (target->registry->overflowed && target->registry->probes <= PROBES_MAX &&
        free_bytes(session->folder) < DEFAULT_OUTPUT_LIMIT)
        return fail_no_space(error, "record the program's probes");
    if (target->registry->overflowed)
        return fail_limit(error,
                          "the program could not record its probes; it may have more than the "
                          "limit of %d, or of %d files, or $TMPDIR may be full",
                          PROBES_MAX, UNITS_MAX);
    const size_t probes = target_probes(target);
    outcome->probe_words = (uint32_t)words_for(probes);
    TRY_MEMORY(outcome->probes = allocate_zeroed(outcome->probe_words, sizeof *outcome->probes),
               error);
    pack_probes(outcome->probes, worker->hits->ran, probes);
    const struct marks *marks = &worker->marks;
    const uint32_t recordings = marks->log->recordings;
    for (const struct mark *mark = NULL; recordings && (mark = marks_next(marks, mark));)
        mark_add_probes(outcome->probes, outcome->probe_words, mark);
    for (uint32_t i = 0; i < MIN(recordings, RECORDINGS_MAX); i++)
        marks_add_last_probes(outcome->probes, outcome->probe_words, marks, i);
    return CULPRIT_OK;
}

static culprit_status keep_infected(struct outcome *outcome, const struct worker *worker,
                                    size_t mutants, culprit_error *error)
{
    TRY_MEMORY(outcome->infected = allocate_zeroed(words_for(mutants), sizeof(uint64_t)), error);
    for (size_t i = 0; i < mutants; i++)
        if (worker->hits->infected[i])
            bit_set(outcome->infected, i);
    return CULPRIT_OK;
}

static uint64_t digest_of(const struct outcome *outcome, const struct test *test,
                          const struct launch *launch, struct span output)
{
    uint64_t digest = XXH3_64bits_withSeed(
        output.data, output.size, (uint64_t)outcome->ending << 8 | (uint64_t)outcome->status);
    SCOPED_BUFFER(contents);
    for (size_t i = 0; i < names_count(&test->output_files); i++) {
        SCOPED_FREE char *path = path_join(launch->folder, names_at(&test->output_files, i));
        const bool exists =
            path && read_whole_file(&contents, path, launch->output_limit, NULL) == CULPRIT_OK;
        digest = XXH3_64bits_withSeed(contents.data, exists ? contents.size : 0, digest + exists);
    }
    return digest;
}

static enum ending ending_of(const struct finished_test *finished, double seconds,
                             size_t output_size)
{
    const struct launch *launch = finished->launch;
    const int status = finished->reply.wait_status;
    const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (finished->worker->stop_reason)
        return finished->worker->stop_reason;
    if (output_size >= launch->output_limit || signal == SIGXFSZ)
        return ENDING_FLOOD;
    /* A project does not fail a test for a process that it left behind. */
    const bool is_late = finished->reply.timed_out &&
                         (!finished->batch->suite->origin || seconds >= launch->timeout);
    const bool is_out_of_cpu = launch->cpu_seconds > 0 && signal == SIGPROF;
    if (is_late || is_out_of_cpu || finished->worker->hits->fuel < 0)
        return ENDING_HANG;
    return signal ? ENDING_CRASH : ENDING_EXIT;
}

/* A sanitizer exits when it finds an error, and the test may have printed all that was expected. */
static culprit_status notice_sanitizer(struct outcome *outcome, const struct worker *worker,
                                       struct span printed, culprit_error *error)
{
    SCOPED_BUFFER(messages);
    TRY(worker_read(worker, STDERR_FILENO, &messages, error));
    if (find_sanitizer_report(buffer_span(&messages)).size || find_sanitizer_report(printed).size) {
        outcome->ending = ENDING_CRASH;
        outcome->status = 0;
    }
    return CULPRIT_OK;
}

static culprit_status explain(struct outcome *outcome, const struct finished_test *finished,
                              struct span printed, culprit_error *error)
{
    const struct test *test = &finished->batch->suite->tests.items[finished->index];
    SCOPED_BUFFER(all);
    SCOPED_BUFFER(message);
    if (test->expected && outcome->ending == ENDING_EXIT)
        buffer_printf(&message, "expected: %.400s\nprinted:\n", test->expected);
    buffer_append(&all, printed.data, printed.size);
    TRY(worker_read(finished->worker, STDERR_FILENO, &all, error));
    put_excerpt(&message, buffer_span(&all));
    put_ending(&message, outcome->ending, outcome->status);

    const struct marks *marks = &finished->worker->marks;
    const struct mark *crash = marks_next(marks, NULL);
    while (crash && crash->kind != MARK_CRASH)
        crash = marks_next(marks, crash);
    if (crash && !find_sanitizer_report(buffer_span(&all)).size)
        TRY(put_stack(&message, finished->symbolizer, mark_text(crash), error));
    TRY_MEMORY(!all.failed && !message.failed, error);
    TRY_MEMORY(outcome->message = span_copy(buffer_span(&message)), error);
    return CULPRIT_OK;
}

culprit_status record_outcome(struct outcome *outcome, struct buffer *output,
                              const struct finished_test *finished, culprit_error *error)
{
    const struct test_batch *batch = finished->batch;
    const struct test *test = &batch->suite->tests.items[finished->index];
    const struct worker *worker = finished->worker;
    const struct launch *launch = finished->launch;
    if (test->script)
        TRY(read_script_outputs(output, worker, launch->output_limit, error));
    else
        TRY(worker_read(worker, STDOUT_FILENO, output, error));
    const struct span printed = buffer_span(output);
    const int status = finished->reply.wait_status;

    outcome->ran = true;
    outcome->status = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    outcome->loops = launch->fuel - worker->hits->fuel;
    const struct stack_use stack = worker->hits->stack;
    outcome->stack = stack.highest ? stack.highest - stack.lowest : 0;
    if (launch->stack_allowance && outcome->stack > launch->stack_allowance)
        outcome->status = SIGSEGV;
    outcome->ending = ending_of(finished, outcome->seconds, printed.size);
    if (outcome->ending == ENDING_EXIT && outcome->status && !test->program)
        TRY(notice_sanitizer(outcome, worker, printed, error));
    outcome->digest = digest_of(outcome, test, launch, printed);
    if (batch->keeps_output) {
        const struct span start = span_before(printed, MIN(printed.size, KEPT_OUTPUT_MAX));
        TRY_MEMORY(outcome->output = span_copy(without_trailing_space(start)), error);
    }
    TRY(keep_probes(outcome, worker, launch->target, error));
    if (batch->scouted)
        TRY(keep_infected(outcome, worker, batch->scouted, error));
    TRY(judge(outcome, test, outcome_in(batch->reference, finished->index), printed, error));
    if (batch->explains_failures && outcome->verdict == VERDICT_FAIL)
        TRY(explain(outcome, finished, printed, error));
    return CULPRIT_OK;
}

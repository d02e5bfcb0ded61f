#include "collect/drivers/native/cases/rows.h"

#include "base/paths.h"
#include "collect/drivers/native/cases/verdicts.h"
#include "collect/suite/message.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>

struct row_maker {
    struct case_rows *rows;
    const struct finished_command *finished;
    struct replay replay;
    struct name_set keys; /* of the rows, in their order */
    culprit_error *error;
};

static void row_maker_release(struct row_maker *maker)
{
    replay_release(&maker->replay);
    name_set_release(&maker->keys);
}

void case_row_release(struct case_row *row)
{
    free(row->key);
    free(row->name);
    outcome_release(&row->outcome);
}

void case_rows_release(struct case_rows *rows)
{
    for (size_t i = 0; i < rows->all.count; i++)
        case_row_release(&rows->all.items[i]);
    free(rows->all.items);
    *rows = (struct case_rows){0};
}

struct case_row *find_case_row(const struct case_rows *rows, const char *key)
{
    for (size_t i = 0; i < rows->all.count; i++) {
        const char *other = rows->all.items[i].key;
        if (key ? other && strcmp(other, key) == 0 : !other)
            return &rows->all.items[i];
    }
    return NULL;
}

culprit_status copy_outcome(struct outcome *to, const struct outcome *from, culprit_error *error)
{
    *to = (struct outcome){
        .ran = from->ran,
        .ending = from->ending,
        .verdict = from->verdict,
        .status = from->status,
        .probe_words = from->probe_words,
        .probes = allocate_copy(from->probes, from->probe_words, sizeof *from->probes),
        .message = from->message ? span_copy(span_of(from->message)) : NULL,
    };
    for (size_t i = 0; i < from->trail.count; i++)
        TRY_MEMORY(vector_push(&to->trail, from->trail.items[i]), error);
    TRY_MEMORY(to->probes && (to->message || !from->message), error);
    return CULPRIT_OK;
}

static culprit_status add_whole_command(struct row_maker *maker)
{
    TRY_MEMORY(vector_push(&maker->rows->all, (struct case_row){0}), maker->error);
    struct case_row *row = &maker->rows->all.items[maker->rows->all.count - 1];
    TRY_MEMORY(row->name = span_copy(span_of(maker->finished->command->name)), maker->error);
    TRY(copy_outcome(&row->outcome, maker->finished->outcome, maker->error));
    if (row->outcome.verdict == VERDICT_FAIL && maker->replay.programs.count == 1)
        TRY_MEMORY(
            mark_put_trail(&row->outcome.trail, maker->replay.programs.items[0].last_steps.mark),
            maker->error);
    return CULPRIT_OK;
}

/* A new row counts as skipped until a call of it has run. */
static culprit_status find_or_add_row(struct case_row **out, struct row_maker *maker,
                                      const char *key, const char *name)
{
    culprit_error *error = maker->error;
    TRY_MEMORY(key && name, error);
    const uint32_t number = name_set_add(&maker->keys, span_of(key));
    TRY_MEMORY(number != NAME_NOT_FOUND, error);
    const bool is_new = number == maker->rows->all.count;
    if (is_new)
        TRY_MEMORY(vector_push(&maker->rows->all, (struct case_row){0}), error);
    struct case_row *row = *out = &maker->rows->all.items[number];
    if (!is_new)
        return CULPRIT_OK;
    row->key = span_copy(span_of(key));
    row->name = span_copy(span_of(name));
    row->outcome = (struct outcome){
        .ran = true,
        .verdict = VERDICT_SKIP,
        .probe_words = (uint32_t)maker->replay.probe_words,
        .probes = allocate_zeroed(maker->replay.probe_words, sizeof(uint64_t)),
    };
    TRY_MEMORY(row->key && row->name && row->outcome.probes, error);
    return CULPRIT_OK;
}

static void set_ending(struct outcome *outcome, const struct row_maker *maker,
                       const struct program_run *program, const struct mark *crash, bool has_died)
{
    const struct outcome *whole = maker->finished->outcome;
    const bool is_last = program == &maker->replay.programs.items[maker->replay.programs.count - 1];
    if (crash && crash->stop_reason && crash->stop_reason < ENDINGS) {
        outcome->ending = (enum ending)crash->stop_reason;
    } else if (has_died && !outcome_is_finished(whole) && (is_last || !crash)) {
        outcome->ending = whole->ending;
    } else if (crash) {
        outcome->ending = ENDING_CRASH;
        outcome->status = (int)crash->value;
    } else if (has_died && !program->has_exited) {
        outcome->ending = ENDING_CRASH;
    }
}

static culprit_status finish_message(struct outcome *outcome, struct buffer *message,
                                     const struct row_maker *maker, const struct mark *crash)
{
    const bool has_own_stack = find_sanitizer_report(buffer_span(message)).size;
    if (!has_own_stack)
        put_ending(message, outcome->ending, outcome->status);
    if (crash && !has_own_stack)
        TRY(put_stack(message, maker->finished->symbolizer, mark_text(crash), maker->error));
    TRY_MEMORY(!message->failed, maker->error);
    TRY_MEMORY(outcome->message = span_copy(buffer_span(message)), maker->error);
    return CULPRIT_OK;
}

/* Check prints all its failures at the end, so lines about a case may be anywhere. */
static void put_output_about(struct buffer *out, const struct program_run *program,
                             const struct call *call)
{
    SCOPED_BUFFER(lines);
    struct span own = call_output(program, call);
    /* After a crash, what follows is from make. */
    const char *make = memmem(own.data, own.size, "make: *** [", strlen("make: *** ["));
    if (make && !program->has_exited)
        own.size = (size_t)(make - own.data);
    for (struct span rest = own; rest.size;) {
        const struct span line = span_next_field(&rest, '\n');
        const bool ends_run =
            span_starts_with(line, "[==========]") || span_starts_with(line, "-----");
        if (ends_run && lines.size)
            break;
        if (!span_contains(line, ":F:") && !span_contains(line, ":E:"))
            buffer_printf(&lines, "%.*s\n", (int)line.size, line.data);
    }
    for (struct span rest = program_output(program); rest.size;) {
        const struct span line = span_next_field(&rest, '\n');
        if ((span_contains(line, ":F:") || span_contains(line, ":E:")) &&
            mentions(line, call->name))
            buffer_printf(&lines, "%.*s\n", (int)line.size, line.data);
    }
    put_excerpt(out, buffer_span(&lines));
    out->failed |= lines.failed;
}

static culprit_status explain_call(struct outcome *outcome, const struct row_maker *maker,
                                   const struct program_run *program, const struct call *call)
{
    SCOPED_BUFFER(message);
    put_excerpt_start(&message, buffer_span(&call->messages));
    const bool is_reported =
        (call->signs & SIGN_IN_REPORT) && find_sanitizer_report(program_output(program)).size;
    if (is_reported)
        put_excerpt(&message, program_output(program));
    else if (!call->messages.size || (call->signs & SIGN_DIED))
        put_output_about(&message, program, call);
    if (!message.size && !outcome->ending && (call->signs & SIGN_RETURNED))
        buffer_append_text(&message, "its result says that it failed\n");
    else if (!message.size && !outcome->ending)
        put_ending(&message, ENDING_EXIT, program->status);
    return finish_message(outcome, &message, maker, call->crash);
}

/* libtool runs lt-name in place of name. */
static struct span shown_name(const struct program_run *program)
{
    struct span name = program_name(program);
    span_skip_prefix(&name, "lt-");
    return name;
}

static char *name_case(const struct row_maker *maker, const struct program_run *program,
                       const struct call *call)
{
    const struct test *command = maker->finished->command;
    const struct span owner = command->runs_many ? shown_name(program) : span_of(command->name);
    if (program->calls.count == 1 && !command->runs_many && mentions(owner, call->name))
        return span_copy(owner);
    if (program->has_listener)
        return span_copy(call->name);
    return text_printf("%.*s:%.*s", SPAN_ARGS(owner), SPAN_ARGS(call->name));
}

/* cmocka goes on after a crash, in whatever state that has left. */
static bool spoils_later_calls(const struct program_run *program, const struct call *call)
{
    return call->failed && call->crash && call->process == program->process;
}

/* A case that ran many times fails if any run did, and then has the coverage of those runs. */
static culprit_status add_call(struct row_maker *maker, const struct program_run *program,
                               const struct call *call)
{
    const size_t words = maker->replay.probe_words;
    SCOPED_FREE char *owner = span_copy(program_name(program));
    SCOPED_FREE char *own_name = span_copy(call->name);
    SCOPED_FREE char *name = name_case(maker, program, call);
    TRY_MEMORY(owner && own_name, maker->error);
    SCOPED_FREE char *key = text_printf("%s\t%s", owner, own_name);
    struct case_row *row;
    TRY(find_or_add_row(&row, maker, key, name));
    struct outcome *outcome = &row->outcome;
    row->hash = hash_case(owner, own_name);
    row->is_listened = program->has_listener;
    if (call->is_skipped || (outcome->verdict == VERDICT_FAIL && !call->failed))
        return CULPRIT_OK;

    const bool is_first_failure = call->failed && outcome->verdict != VERDICT_FAIL;
    if (is_first_failure)
        memset(outcome->probes, 0, words * sizeof *outcome->probes);
    outcome->verdict = call->failed ? VERDICT_FAIL : VERDICT_PASS;
    add_bits(outcome->probes, call->probes, words);
    add_bits(outcome->probes, program->common_probes, words);
    /* An only case may be a mere helper, with the real test in main. */
    if (program->calls.count == 1 && !program->has_listener)
        add_bits(outcome->probes, program->loose_probes, words);
    const bool is_last = call == &program->calls.items[program->calls.count - 1];
    const bool may_have_stopped = call->signs & (SIGN_DIED | SIGN_UNFINISHED | SIGN_RETURNED);
    row->ended_run |=
        spoils_later_calls(program, call) || (call->failed && is_last && may_have_stopped);
    if (!is_first_failure)
        return CULPRIT_OK;
    set_ending(outcome, maker, program, call->crash, call->signs & SIGN_DIED);
    TRY_MEMORY(mark_put_trail(&outcome->trail, call->last_steps.mark), maker->error);
    return maker->finished->symbolizer ? explain_call(outcome, maker, program, call) : CULPRIT_OK;
}

static size_t count_runs_of(const struct replay *replay, struct span path, size_t most)
{
    size_t count = 0;
    for (size_t i = 0; i < replay->programs.count && count < most; i++)
        count += span_equal(replay->programs.items[i].path, path);
    return count;
}

/* Its arguments and its output's file tell it from other runs of the same program. */
static void put_program_label(struct buffer *out, const struct row_maker *maker,
                              const struct program_run *program)
{
    const struct test *command = maker->finished->command;
    if (!command->runs_many && !span_equal(span_of(command->name), shown_name(program)))
        buffer_printf(out, "%s:", command->name);
    buffer_printf(out, "%.*s", SPAN_ARGS(shown_name(program)));
    struct span arguments = program->arguments, file = program->output_path;
    span_next_field(&arguments, '\0');
    const bool has_other_runs = count_runs_of(&maker->replay, program->path, 2) > 1;
    while (has_other_runs && arguments.size) {
        const struct span argument = span_next_field(&arguments, '\0');
        buffer_printf(out, " %.*s", SPAN_ARGS(argument));
    }
    if (span_split_last(file, '/', NULL, &file) && !span_ends_with(file, ".log") &&
        !span_starts_with(program->output_path, "/tmp/tmp"))
        buffer_printf(out, " > %.*s", SPAN_ARGS(file));
    const size_t size = out->size;
    for (size_t n = 2; name_set_find(&maker->keys, buffer_span(out)) != NAME_NOT_FOUND; n++) {
        out->size = size;
        buffer_printf(out, " #%zu", n);
    }
}

static culprit_status add_program(struct row_maker *maker, const struct program_run *program)
{
    const size_t words = maker->replay.probe_words;
    SCOPED_BUFFER(label);
    put_program_label(&label, maker, program);
    struct case_row *row;
    TRY(find_or_add_row(&row, maker, buffer_text(&label), buffer_text(&label)));
    struct outcome *outcome = &row->outcome;
    outcome->verdict = program->failed ? VERDICT_FAIL : VERDICT_PASS;
    add_bits(outcome->probes, program->common_probes, words);
    add_bits(outcome->probes, program->loose_probes, words);
    for (size_t i = 0; !program->crash && i < program->calls.count; i++)
        add_bits(outcome->probes, program->calls.items[i].probes, words);
    if (!program->failed && program->is_test_program && program->status &&
        maker->finished->symbolizer)
        session_warn(maker->finished->worker->pool->session,
                     "%.200s exited with %d but counts as passing, since it reported no failure "
                     "and '%.200s' succeeded",
                     row->name, program->status, maker->finished->command->name);
    if (!program->failed)
        return CULPRIT_OK;
    outcome->status = program->status;
    TRY_MEMORY(mark_put_trail(&outcome->trail, program->last_steps.mark), maker->error);
    set_ending(outcome, maker, program, program->crash, !program->has_exited);
    if (!maker->finished->symbolizer)
        return CULPRIT_OK;
    SCOPED_BUFFER(message);
    put_excerpt(&message, program_output(program));
    if (program->own_output.data)
        put_excerpt(&message, program->afterwards);
    return finish_message(outcome, &message, maker, program->crash);
}

/* A Makefile may keep a test's result in a file, and run the test only if its program is newer. */
static culprit_status renew_date(const struct row_maker *maker, const struct program_run *program)
{
    SCOPED_FREE char *path = span_copy(program->path);
    TRY_MEMORY(path, maker->error);
    struct timespec dates[] = {{.tv_nsec = UTIME_OMIT}, {0}};
    clock_gettime(CLOCK_REALTIME, &dates[1]);
    if (maker->finished->suite->origin && path_below(path, maker->finished->suite->folder))
        utimensat(AT_FDCWD, path, dates, 0);
    return CULPRIT_OK;
}

static culprit_status add_rows_of(struct row_maker *maker, const struct program_run *program)
{
    for (size_t i = 0; knows_cases(program) && i < program->calls.count; i++) {
        TRY(add_call(maker, program, &program->calls.items[i]));
        if (spoils_later_calls(program, &program->calls.items[i]))
            return CULPRIT_OK;
    }
    return program->failed || !program->calls.count ? add_program(maker, program) : CULPRIT_OK;
}

static bool can_be_split(const struct row_maker *maker)
{
    const struct finished_command *finished = maker->finished;
    if (finished->command->should_fail || finished->outcome->verdict == VERDICT_SKIP)
        return false;
    for (size_t i = 0; i < maker->replay.programs.count; i++)
        if (finished->command->runs_many || maker->replay.programs.items[i].calls.count)
            return true;
    return false;
}

culprit_status make_case_rows(struct case_rows *rows, const struct finished_command *finished,
                              culprit_error *error)
{
    SCOPED(row_maker_release)
    struct row_maker maker = {.rows = rows, .finished = finished, .error = error};
    const struct marks *marks = &finished->worker->marks;
    struct replay *replay = &maker.replay;
    rows->programs = marks->log->recordings;
    if (marks->log->has_lost_marks)
        session_warn(
            finished->worker->pool->session,
            "test '%.200s' is one row, since it ran more than the limit of %d programs, or "
            "its cases could not all be marked",
            finished->command->name, RECORDINGS_MAX);
    else
        TRY(replay_read(replay, marks, finished->outcome->probe_words, finished->output, error));
    for (size_t i = 0; finished->command->runs_many && i < replay->programs.count; i++)
        if (replay->programs.items[i].is_test_program)
            TRY(renew_date(&maker, &replay->programs.items[i]));
    if (!can_be_split(&maker))
        return add_whole_command(&maker);

    const bool is_explained = judge_cases(replay, finished->suite, finished->command,
                                          finished->outcome->verdict == VERDICT_FAIL);
    const struct program_run *first = &replay->programs.items[0];
    for (size_t i = 0; i < replay->programs.count; i++)
        rows->has_unjudged_cases |=
            replay->programs.items[i].calls.count && !knows_cases(&replay->programs.items[i]);
    if (replay->programs.count == 1 && !knows_cases(first) && !finished->command->runs_many)
        return add_whole_command(&maker);
    for (size_t i = 0; i < replay->programs.count; i++)
        if (is_explained || replay->programs.items[i].has_listener)
            TRY(add_rows_of(&maker, &replay->programs.items[i]));
    return is_explained ? CULPRIT_OK : add_whole_command(&maker);
}

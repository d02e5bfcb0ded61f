#include "collect/drivers/native/cases/replay.h"

#include "base/paths.h"

#define OWN_OUTPUT_MAX (256 * MIB)

struct span output_between(struct span output, uint64_t start, uint64_t end)
{
    end = MIN(end, output.size);
    return span_from(span_before(output, end), MIN(start, end));
}

struct span program_name(const struct program_run *program)
{
    struct span name = program->path;
    span_split_last(name, '/', NULL, &name);
    return name;
}

static struct call *current_call(struct program_run *program)
{
    return program->has_current ? &program->calls.items[program->calls.count - 1] : NULL;
}

static uint64_t output_offset(const struct program_run *program, const struct mark *mark)
{
    return program->own_output.data ? mark->own_output : mark->command_output;
}

static culprit_status begin_program(struct program_run *program, const struct replay *replay,
                                    const struct mark *mark, culprit_error *error)
{
    struct span text = mark_text(mark);
    program->process = mark->process;
    program->path = span_next_field(&text, '\0');
    program->output_path = span_next_field(&text, '\0');
    program->arguments = text;
    program->common_probes = allocate_zeroed(replay->probe_words, sizeof(uint64_t));
    program->loose_probes = allocate_zeroed(replay->probe_words, sizeof(uint64_t));
    SCOPED_FREE char *path = span_copy(program->output_path);
    TRY_MEMORY(path && program->common_probes && program->loose_probes, error);

    const bool is_file =
        read_whole_file(&program->own_output, path, OWN_OUTPUT_MAX, NULL) == CULPRIT_OK;
    if (!is_file)
        program->output_path = span_of("");
    program->output = is_file ? buffer_span(&program->own_output) : replay->output;
    program->output_start = output_offset(program, mark);
    program->output_end = program->command_end = UINT64_MAX;
    program->command_start = mark->command_output;
    return CULPRIT_OK;
}

/* What follows belongs to another case. */
static void end_current_call(struct program_run *program, const struct mark *mark, size_t words)
{
    struct call *call = current_call(program);
    if (call)
        call->output_end = output_offset(program, mark);
    if (!program->has_begun) {
        add_bits(program->common_probes, program->loose_probes, words);
        memset(program->loose_probes, 0, words * sizeof(uint64_t));
    }
    program->has_begun = true;
    program->has_current = false;
}

/* What ran since the last case was in preparation for this one. */
static culprit_status begin_call(struct program_run *program, const struct mark *mark, size_t words,
                                 culprit_error *error)
{
    end_current_call(program, mark, words);
    const struct call call = {
        .name = mark_text(mark),
        .process = mark->process,
        .output_start = output_offset(program, mark),
        .output_end = UINT64_MAX,
        .result_kind = mark->kind == MARK_ENTER && (uint64_t)mark->value <= RESULT_LIKELY_TRUTH
                           ? (enum result_kind)mark->value
                           : RESULT_NONE,
        .is_open = true,
    };
    TRY_MEMORY(vector_push(&program->calls, call), error);
    program->has_current = true;
    current_call(program)->probes = TAKE(program->loose_probes);
    TRY_MEMORY(program->loose_probes = allocate_zeroed(words, sizeof(uint64_t)), error);
    return CULPRIT_OK;
}

static void add_message(struct call *call, struct span text)
{
    enum { MESSAGES_BYTES_MAX = 8192 };
    if (text.size && call->messages.size < MESSAGES_BYTES_MAX)
        buffer_printf(&call->messages, "%.*s\n", (int)MIN(text.size, MESSAGES_BYTES_MAX),
                      text.data);
}

static void note_failure(struct call *call, const struct mark *mark)
{
    const bool may_be_sum = mark->value;
    add_message(call, mark_text(mark));
    if (mark->text_bytes)
        call->signs |= SIGN_ASSERTED;
    else if (call->is_open && mark->process == call->process)
        call->signs |= SIGN_COUNTED;
    else if (!may_be_sum)
        call->signs |= SIGN_COUNTED_AFTER;
}

static void note_in_call(struct call *call, const struct mark *mark)
{
    switch ((enum mark_kind)mark->kind) {
    case MARK_FAILURE:
        note_failure(call, mark);
        break;
    case MARK_SKIP:
        call->is_skipped |= call->is_open;
        break;
    case MARK_MESSAGE:
        add_message(call, mark_text(mark));
        break;
    case MARK_THROWN:
        call->signs |= SIGN_UNFINISHED;
        call->is_open = false;
        break;
    case MARK_LEAVE:
        call->returned_nonzero = mark->value;
        call->crash = NULL; /* it has dealt with the signal */
        call->is_open = false;
        break;
    case MARK_END:
        call->signs |= mark->value == LISTENED_FAIL ? SIGN_LISTENED : 0;
        call->is_skipped = mark->value == LISTENED_SKIP;
        call->is_open = false;
        break;
    case MARK_CRASH:
        /* Catch2 and doctest end the case first, and then let the signal through. */
        if (mark->process == call->process && (call->is_open || (call->signs & SIGN_LISTENED)))
            call->crash = mark;
        break;
    default:
        break;
    }
}

/* Beside a listener, a function that is named like a test is only a helper. */
static bool is_of_test_function(const struct mark *mark)
{
    return mark->kind >= MARK_ENTER && mark->kind <= MARK_SKIP;
}

static void note_steps(struct last_steps *last, const struct mark *mark)
{
    if (mark->steps && !last->is_final)
        last->mark = mark;
    last->is_final |=
        mark->kind == MARK_FAILURE || mark->kind == MARK_MESSAGE || mark->kind == MARK_CRASH;
}

static culprit_status take_mark(struct program_run *program, const struct mark *mark, size_t words,
                                culprit_error *error)
{
    struct call *call = current_call(program);
    const bool is_aftermath = mark->kind == MARK_TORN_DOWN || mark->kind == MARK_FAILURE;
    mark_add_probes(call && (call->is_open || is_aftermath) ? call->probes : program->loose_probes,
                    words, mark);
    note_steps(&program->last_steps, mark);
    if (call && call->is_open)
        note_steps(&call->last_steps, mark);
    if (program->has_listener && is_of_test_function(mark))
        return CULPRIT_OK;
    if (mark->process == program->process)
        program->crash = mark->kind == MARK_CRASH ? mark : NULL;
    program->is_test_program |= mark->kind != MARK_CRASH && mark->kind != MARK_EXIT;

    if (mark->kind == MARK_ENTER || mark->kind == MARK_BEGIN)
        return begin_call(program, mark, words, error);
    if (mark->kind == MARK_SET_UP || mark->kind == MARK_PASSED_OVER) {
        end_current_call(program, mark, words);
        if (mark->kind == MARK_PASSED_OVER || (call && !call->is_open))
            memset(program->loose_probes, 0, words * sizeof(uint64_t));
    } else if (mark->kind == MARK_EXIT) {
        program->has_exited = true;
        program->status = (int)mark->value;
        program->command_end = mark->command_output;
        if (call)
            call->output_end = output_offset(program, mark);
    } else if (call) {
        note_in_call(call, mark);
    }
    return CULPRIT_OK;
}

static void end_program(struct replay *replay, const struct marks *marks, uint32_t number)
{
    struct program_run *program = &replay->programs.items[number];
    for (size_t i = 0; i < program->calls.count; i++)
        if (program->calls.items[i].is_open)
            program->calls.items[i].signs |= SIGN_UNFINISHED;
    struct call *last = current_call(program);
    marks_add_last_probes(last && last->is_open ? last->probes : program->loose_probes,
                          replay->probe_words, marks, number);
    uint64_t next = UINT64_MAX;
    if (number + 1 < replay->programs.count && program[1].process)
        next = MAX(program[1].command_start, program->has_exited ? program->command_end : 0);
    program->afterwards = output_between(replay->output, program->command_end, next);
    if (!program->own_output.data)
        program->output_end = next;
    if (last)
        last->output_end = MIN(last->output_end, program->output_end);

    const bool has_died = !program->has_exited || program->has_listener;
    if (last && last->process == program->process && has_died && (last->is_open || last->crash))
        last->signs |= SIGN_DIED;
}

culprit_status replay_read(struct replay *replay, const struct marks *marks, size_t probe_words,
                           struct span output, culprit_error *error)
{
    const uint32_t recordings = marks->log->recordings;
    const size_t count = MIN(recordings, RECORDINGS_MAX);
    *replay = (struct replay){.output = output, .probe_words = probe_words};
    TRY_MEMORY(replay->programs.items = allocate_zeroed(count, sizeof(struct program_run)), error);
    replay->programs.count = count;
    for (const struct mark *mark = NULL; (mark = marks_next(marks, mark));)
        if (mark->recording < count && mark->kind == MARK_BEGIN)
            replay->programs.items[mark->recording].has_listener = true;
    for (const struct mark *mark = NULL; (mark = marks_next(marks, mark));) {
        struct program_run *program = &replay->programs.items[MIN(mark->recording, count)];
        if (mark->recording >= count)
            continue;
        if (mark->kind == MARK_START && !program->process)
            TRY(begin_program(program, replay, mark, error));
        else if (program->process)
            TRY(take_mark(program, mark, probe_words, error));
    }

    /* A process that was killed as it began has left nothing. */
    size_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!replay->programs.items[i].process)
            continue;
        end_program(replay, marks, i);
        replay->programs.items[kept++] = replay->programs.items[i];
    }
    replay->programs.count = kept;
    return CULPRIT_OK;
}

void replay_release(struct replay *replay)
{
    for (size_t p = 0; p < replay->programs.count; p++) {
        struct program_run *program = &replay->programs.items[p];
        for (size_t i = 0; i < program->calls.count; i++) {
            free(program->calls.items[i].probes);
            buffer_release(&program->calls.items[i].messages);
        }
        free(program->calls.items);
        free(program->common_probes);
        free(program->loose_probes);
        buffer_release(&program->own_output);
    }
    free(replay->programs.items);
}

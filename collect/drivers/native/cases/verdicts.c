#include "collect/drivers/native/cases/verdicts.h"

#include "base/paths.h"
#include "collect/suite/message.h"
#include "collect/suite/words.h"

#define CERTAIN_SIGNS (SIGN_LISTENED | SIGN_ASSERTED | SIGN_DIED)

bool mentions(struct span line, struct span name)
{
    const char *end = line.data + line.size;
    for (const char *at = line.data;
         name.size && (at = memmem(at, (size_t)(end - at), name.data, name.size)); at++) {
        const char *after = at + name.size;
        /* test_add.c is a file, and not the case test_add. */
        const bool has_ending = end - after > 1 && after[0] == '.' && is_one_of(after[1], "ch");
        if ((at == line.data || !is_name_character(at[-1])) &&
            (after == end || !is_name_character(*after)) && !has_ending)
            return true;
    }
    return false;
}

/* Of a case that ran many times, the line is about the call that printed it, if one did. */
static void note_failure_line(struct program_run *program, struct span line)
{
    const uint64_t offset = (uint64_t)(line.data - program->output.data);
    for (size_t i = 0; i < program->calls.count; i++) {
        struct call *call = &program->calls.items[i];
        if (offset < call->output_start || offset >= call->output_end)
            continue;
        call->signs |= SIGN_PRINTED;
        if (mentions(line, call->name)) {
            call->signs |= SIGN_NAMED;
            return;
        }
    }
    for (size_t i = 0; i < program->calls.count; i++)
        if (mentions(line, program->calls.items[i].name))
            program->calls.items[i].signs |= SIGN_NAMED;
}

/* A frame of GoogleTest's Suite.Name is in Suite_Name_Test. */
static bool is_in_report(struct span report, struct span name, bool is_listened)
{
    SCOPED_FREE char *frame =
        text_printf(is_listened ? "%.*s_Test::" : " in %.*s", SPAN_ARGS(name));
    char *dot = frame && is_listened ? strchr(frame, '.') : NULL;
    if (dot)
        *dot = '_';
    return frame && span_contains(report, frame) && (is_listened || mentions(report, name));
}

static void find_signs_in_output(struct program_run *program)
{
    for (struct span rest = program_output(program); rest.size && !program->has_listener;) {
        const struct span line = span_next_field(&rest, '\n');
        if (says_failed(line))
            note_failure_line(program, line);
    }
    const struct span report = find_sanitizer_report(program_output(program));
    for (size_t i = 0; report.size && i < program->calls.count; i++)
        if (is_in_report(report, program->calls.items[i].name, program->has_listener))
            program->calls.items[i].signs |= SIGN_IN_REPORT;
}

/* The harness shows what a result means, if it reports just the calls that returned one kind. */
static bool find_reported_result(bool *nonzero_fails, const struct program_run *program)
{
    size_t calls[2] = {0, 0}, reported[2] = {0, 0};
    for (size_t i = 0; i < program->calls.count; i++) {
        const struct call *call = &program->calls.items[i];
        if (!call->result_kind || (call->signs & SIGN_UNFINISHED))
            continue;
        calls[call->returned_nonzero]++;
        reported[call->returned_nonzero] += (call->signs & (SIGN_COUNTED_AFTER | SIGN_NAMED)) != 0;
    }
    *nonzero_fails = reported[true];
    return reported[*nonzero_fails] && reported[*nonzero_fails] == calls[*nonzero_fails] &&
           !reported[!*nonzero_fails];
}

/* Where the source leaves a doubt, most of the cases are taken to have passed. */
static bool does_nonzero_pass(const struct program_run *program, enum result_kind kind)
{
    size_t calls = 0, nonzero = 0;
    for (size_t i = 0; i < program->calls.count; i++) {
        const struct call *call = &program->calls.items[i];
        calls += call->result_kind == kind;
        nonzero += call->result_kind == kind && call->returned_nonzero;
    }
    if (kind == RESULT_LIKELY_STATUS)
        return calls >= 4 && 4 * nonzero >= 3 * calls && nonzero < calls;
    return kind == RESULT_TRUTH ||
           (kind == RESULT_LIKELY_TRUTH && (2 * nonzero >= calls || !nonzero));
}

static void find_signs_in_results(struct program_run *program)
{
    bool nonzero_fails, nonzero_passes[RESULT_LIKELY_TRUTH + 1], has_failure = false;
    const bool is_reported = find_reported_result(&nonzero_fails, program);
    for (enum result_kind kind = 0; kind < COUNT_OF(nonzero_passes); kind++)
        nonzero_passes[kind] = is_reported ? !nonzero_fails : does_nonzero_pass(program, kind);
    for (size_t i = 0; i < program->calls.count; i++) {
        struct call *call = &program->calls.items[i];
        if (call->result_kind && call->returned_nonzero != nonzero_passes[call->result_kind])
            call->signs |= SIGN_RETURNED;
        has_failure |= call->signs & SIGN_RETURNED;
    }
    /* A case that counts errors and then reports success has expected them. */
    for (size_t i = 0; has_failure && i < program->calls.count; i++) {
        struct call *call = &program->calls.items[i];
        if (call->result_kind && !(call->signs & (SIGN_RETURNED | SIGN_PRINTED)))
            call->signs &= ~(unsigned)SIGN_COUNTED;
    }
}

/* True if any call has one of the signs. */
static bool blame_calls(struct program_run *program, unsigned signs)
{
    bool found = false;
    for (size_t i = 0; i < program->calls.count; i++) {
        struct call *call = &program->calls.items[i];
        const bool is_to_blame = (call->signs & signs) && !call->is_skipped;
        call->failed |= is_to_blame;
        found |= is_to_blame;
    }
    return found;
}

/* Those that count a failure and print one have failed, whatever their program says. */
static bool blame_evident_failures(struct program_run *program)
{
    bool found = blame_calls(program, SIGN_ASSERTED);
    for (size_t i = 0; i < program->calls.count; i++) {
        struct call *call = &program->calls.items[i];
        const bool is_counted = call->signs & (SIGN_COUNTED | SIGN_COUNTED_AFTER | SIGN_UNFINISHED);
        const bool is_printed = call->signs & (SIGN_PRINTED | SIGN_NAMED);
        call->failed |= is_counted && is_printed && !call->is_skipped;
        found |= call->failed;
    }
    return found;
}

static bool blame_by_surest_sign(struct program_run *program)
{
    static const unsigned ladder[] = {SIGN_NAMED,    SIGN_COUNTED,       SIGN_UNFINISHED,
                                      SIGN_RETURNED, SIGN_COUNTED_AFTER, SIGN_PRINTED};
    bool found = blame_calls(program, CERTAIN_SIGNS);
    const bool is_all_known = program->has_listener || blame_calls(program, SIGN_ASSERTED);
    for (size_t i = 0; !is_all_known && i < COUNT_OF(ladder); i++) {
        /* The case in which the program died is unfinished too, which says nothing of the rest. */
        bool is_present = false;
        for (size_t c = 0; c < program->calls.count; c++) {
            const struct call *call = &program->calls.items[c];
            is_present |=
                (call->signs & ladder[i]) && !(call->signs & SIGN_DIED) && !call->is_skipped;
        }
        if (is_present)
            return blame_calls(program, ladder[i]) && blame_evident_failures(program);
    }
    return found || blame_calls(program, SIGN_IN_REPORT);
}

/* The first verdict that a script prints after a program is about that program. */
static bool is_said_to_fail(const struct program_run *program)
{
    for (struct span rest = program->afterwards; rest.size;) {
        const struct span line = span_next_field(&rest, '\n');
        if (says_failed(line) || says_passed(line))
            return says_failed(line);
    }
    return false;
}

/* A script may have expected it to fail, as with the shell's !. */
static bool shows_failure(const struct program_run *program)
{
    for (struct span rest = program_output(program); rest.size;) {
        const struct span line = span_next_field(&rest, '\n');
        if (name_has_word(line, "fail failed failure failures error") ||
            span_ends_with(line, "(ignored)"))
            return true;
    }
    return program->crash || is_said_to_fail(program);
}

/* cmocka names a case whose setup has failed, and does not run it. */
static bool has_unstarted_case(const struct program_run *program)
{
    for (struct span rest = program_output(program); rest.size;) {
        struct span line = span_next_field(&rest, '\n');
        bool is_unstarted = says_failed(line) && span_skip_prefix(&line, CMOCKA_ERROR);
        for (size_t i = 0; is_unstarted && i < program->calls.count; i++)
            is_unstarted = !span_equal(line, program->calls.items[i].name);
        if (is_unstarted)
            return true;
    }
    return false;
}

/* A program under test may well exit with an error on purpose, but a test program does not. */
static bool judge_program(struct program_run *program, bool is_trusted, bool command_failed)
{
    if (!program->calls.count) {
        if (program->is_test_program)
            program->failed = is_trusted && has_ended_badly(program) &&
                              (command_failed || shows_failure(program));
        else
            program->failed = command_failed && (program->crash || is_said_to_fail(program));
        return program->failed;
    }
    if (!has_ended_badly(program)) {
        const bool is_listened = is_trusted && blame_calls(program, SIGN_LISTENED);
        return blame_evident_failures(program) || is_listened;
    }
    if (!is_trusted)
        return false;
    const bool is_explained = blame_by_surest_sign(program);
    program->lacks_case = has_unstarted_case(program);
    program->failed = !is_explained || program->lacks_case ||
                      (program->crash && !blame_calls(program, SIGN_DIED));
    return true;
}

static bool is_named_as_failing(const struct replay *replay, const struct program_run *program)
{
    for (size_t i = 0; i < replay->programs.count; i++)
        if (&replay->programs.items[i] != program &&
            span_equal(replay->programs.items[i].path, program->path))
            return false;
    for (struct span rest = replay->output; rest.size;) {
        const struct span line = span_next_field(&rest, '\n');
        if ((says_failed(line) || span_contains(line, "*** [")) &&
            mentions(line, program_name(program)))
            return true;
    }
    return false;
}

/* Some scripts write each output over its expected text, and then ask git what has changed. */
static bool has_changed_expected_file(const struct suite *suite, const struct program_run *program)
{
    SCOPED_FREE char *path = span_copy(program->output_path);
    const char *below = path && *path && suite->origin ? path_below(path, suite->folder) : NULL;
    SCOPED_FREE char *original = below ? path_join(suite->origin, below) : NULL;
    SCOPED_BUFFER(expected);
    return original && strcmp(path_ending(original), ".log") != 0 &&
           read_whole_file(&expected, original, GIB, NULL) == CULPRIT_OK &&
           !span_equal(buffer_span(&expected), program->output);
}

enum clue { CLUE_REPORT, CLUE_NAME, CLUE_VERDICT, CLUE_EXPECTED_FILE, CLUES };

static bool has_clue(enum clue clue, const struct replay *replay, const struct suite *suite,
                     const struct program_run *program)
{
    if (clue == CLUE_REPORT)
        return find_sanitizer_report(program_output(program)).size;
    if (clue == CLUE_NAME)
        return is_named_as_failing(replay, program);
    return clue == CLUE_VERDICT ? is_said_to_fail(program)
                                : has_changed_expected_file(suite, program);
}

/* For a command that has failed although all its programs ended well. */
static bool blame_by_clues(struct replay *replay, const struct suite *suite)
{
    const bool has_one_program = replay->programs.count == 1;
    bool found = false;
    for (enum clue clue = 0; clue < CLUES && !found; clue++) {
        for (size_t i = 0; i < replay->programs.count; i++) {
            struct program_run *program = &replay->programs.items[i];
            if (!has_one_program && !has_clue(clue, replay, suite, program))
                continue;
            program->failed = !blame_by_surest_sign(program);
            found = true;
        }
    }
    return found;
}

bool judge_cases(struct replay *replay, const struct suite *suite, const struct test *command,
                 bool command_failed)
{
    /* A loop in a Makefile often loses its programs' statuses. A test of CTest's does not. */
    const bool is_trusted = command_failed || command->runs_many;
    bool found = false;
    for (size_t i = 0; i < replay->programs.count; i++) {
        struct program_run *program = &replay->programs.items[i];
        find_signs_in_output(program);
        find_signs_in_results(program);
        found |= judge_program(program, is_trusted, command_failed);
    }
    return !command_failed || found || blame_by_clues(replay, suite);
}

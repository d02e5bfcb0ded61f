#include "collect/suite/message.h"

#include "collect/suite/words.h"

enum { LINES_MAX = 24, LINE_BYTES_MAX = 400, REPORT_LINES_MAX = 60, LINES_AFTER_FAILURE = 2 };

static bool has_any_word(struct span line, const char *words)
{
    for (struct span rest = span_of(words); rest.size;) {
        char word[16] = {0};
        const struct span next = span_next_field(&rest, ' ');
        memcpy(word, next.data, next.size);
        if (has_word(line, word))
            return true;
    }
    return false;
}

static bool is_total(struct span line)
{
    line = span_trim(line);
    const bool counts_nothing = span_contains(line, " 0 FAIL") || span_contains(line, "FAIL: 0") ||
                                span_contains(line, "FAILED: 0") ||
                                span_starts_with(line, "0 FAIL");
    return counts_nothing || span_starts_with(line, "# ") || span_contains(line, "test(s)") ||
           span_contains(line, "TEST(S)") || span_contains(line, "TESTS FAILED") ||
           span_contains(line, "FAILED TEST");
}

bool says_failed(struct span line)
{
    const bool is_checks = span_contains(line, ":F:") || span_contains(line, ":E:");
    const bool is_taps = span_starts_with(line, "not ok") && !span_contains(line, "# TODO");
    const bool is_cmockas = span_starts_with(line, CMOCKA_ERROR) && !span_contains(line, " --- ");
    return (is_checks || is_taps || is_cmockas || has_any_word(line, "FAIL FAILED") ||
            span_contains(line, "[fail]") || span_contains(line, "***Failed")) &&
           !is_total(line);
}

bool says_passed(struct span line)
{
    return (has_any_word(line, "OK PASS PASSED") || span_starts_with(line, "ok ") ||
            span_contains(line, "[pass]") || span_contains(line, ":P:") ||
            span_ends_with(span_trim(line), "...passed")) &&
           !says_failed(line);
}

struct span find_sanitizer_report(struct span output)
{
    const char *start = NULL;
    for (struct span rest = output; rest.size;) {
        const struct span line = span_next_field(&rest, '\n');
        const bool names_sanitizer = span_contains(line, "Sanitizer: ");
        if (!start && names_sanitizer &&
            (span_contains(line, "ERROR: ") || span_contains(line, "WARNING: ")))
            start = line.data;
        else if (start && (!rest.size || (names_sanitizer && span_starts_with(line, "SUMMARY: "))))
            return (struct span){start, (size_t)(line.data + line.size - start)};
    }
    return span_of("");
}

static bool is_noise(struct span line)
{
    line = span_trim(line);
    return !line.size || says_passed(line) || span_starts_with(line, "[ RUN ") ||
           span_starts_with(line, "[  FAILED  ]") || span_starts_with(line, "[=====") ||
           span_starts_with(line, "make[") || span_starts_with(line, "-----") ||
           span_starts_with(line, ":global-test-result:") || span_starts_with(line, ":recheck:") ||
           span_starts_with(line, ":test-result:") ||
           span_starts_with(line, ":copy-in-global-log:");
}

static void put_line(struct buffer *out, struct span line)
{
    span_skip_suffix(&line, "\r");
    for (size_t i = 0; i < MIN(line.size, LINE_BYTES_MAX); i++)
        buffer_append_char(out, (char)(line.data[i] ? line.data[i] : '?'));
    buffer_append_text(out, line.size > LINE_BYTES_MAX ? "...\n" : "\n");
}

/* The first `most` lines that tell of a failure or closely follow one. */
static void put_failures(struct buffer *out, struct span output, size_t most)
{
    size_t lines = 0, following = 0;
    for (struct span rest = output; rest.size;) {
        const struct span line = span_next_field(&rest, '\n');
        if (says_failed(line))
            following = 1 + LINES_AFTER_FAILURE;
        else if (says_passed(line))
            following = 0;
        if (following && !is_noise(line) && ++lines <= most)
            put_line(out, line);
        following -= following > 0;
    }
    if (lines > most)
        buffer_printf(out, "(%zu more lines)\n", lines - most);
}

void put_excerpt(struct buffer *out, struct span output)
{
    struct span report = find_sanitizer_report(output);
    if (report.size) {
        for (size_t lines = 0; report.size && lines < REPORT_LINES_MAX; lines++)
            put_line(out, span_next_field(&report, '\n'));
        return;
    }
    size_t lines = 0;
    bool tells_of_failure = false;
    for (struct span rest = output; rest.size;) {
        const struct span line = span_next_field(&rest, '\n');
        lines += !is_noise(line);
        tells_of_failure |= says_failed(line);
    }
    if (lines > LINES_MAX && tells_of_failure) {
        put_failures(out, output, LINES_MAX);
        return;
    }
    if (lines > LINES_MAX)
        buffer_printf(out, "(%zu earlier lines)\n", lines - LINES_MAX);
    for (struct span rest = output; rest.size;) {
        const struct span line = span_next_field(&rest, '\n');
        if (!is_noise(line) && lines-- <= LINES_MAX)
            put_line(out, line);
    }
}

void put_excerpt_start(struct buffer *out, struct span text)
{
    size_t lines = 0;
    while (text.size) {
        const struct span line = span_next_field(&text, '\n');
        if (span_trim(line).size && ++lines <= LINES_MAX)
            put_line(out, line);
    }
    if (lines > LINES_MAX)
        buffer_printf(out, "(%zu more lines)\n", lines - LINES_MAX);
}

void put_ending(struct buffer *out, enum ending ending, int status)
{
    if (ending == ENDING_HANG)
        buffer_append_text(out, "timed out; --timeout sets the limit\n");
    else if (ending == ENDING_FLOOD)
        buffer_append_text(out, "wrote too much; --max-output sets the limit\n");
    else if (ending == ENDING_EXHAUSTION)
        buffer_append_text(out, "took too much memory; --max-memory sets the limit\n");
    else if (ending == ENDING_CRASH && status)
        buffer_printf(out, "crashed: %s\n", strsignal(status));
    else if (status)
        buffer_printf(out, "exited with %d\n", status);
}

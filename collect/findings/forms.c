/* The findings for a terminal, for a pull request and for an editor. */
#include "collect/findings/findings.h"
#include "io/write/escape.h"

#include <inttypes.h>

enum { MESSAGES_SHOWN_MAX = 5, TESTS_NAMED_MAX = 40, FUNCTIONS_NAMED_MAX = 10 };

/* How one form sets off its parts. Each takes users' text, and escapes it. */
struct style {
    void (*put_heading)(struct buffer *out, struct span text);
    void (*put_title)(struct buffer *out, const char *label, struct span name);
    void (*put_item)(struct buffer *out, struct span code, struct span text);
    void (*put_block)(struct buffer *out, struct span lines);
};

static void put_plain_heading(struct buffer *out, struct span text)
{
    buffer_append_text(out, out->size ? "\n" : "");
    escape_for_terminal(out, text);
    buffer_append_text(out, ":\n");
}

static void put_plain_title(struct buffer *out, const char *label, struct span name)
{
    buffer_printf(out, "\n%s ", label);
    escape_for_terminal(out, name);
    buffer_append_char(out, '\n');
}

static void put_plain_item(struct buffer *out, struct span code, struct span text)
{
    buffer_append_text(out, "  ");
    escape_for_terminal(out, code);
    buffer_append_text(out, code.size && text.size ? "  " : "");
    escape_for_terminal(out, text);
    buffer_append_char(out, '\n');
}

static void put_plain_block(struct buffer *out, struct span lines)
{
    while (lines.size) {
        buffer_append_text(out, "    ");
        escape_lines(out, span_next_field(&lines, '\n'));
        buffer_append_char(out, '\n');
    }
}

static size_t longest_run_of_ticks(struct span text)
{
    size_t longest = 0;
    for (size_t i = 0, run = 0; i < text.size; i++) {
        run = text.data[i] == '`' ? run + 1 : 0;
        longest = MAX(longest, run);
    }
    return longest;
}

/* As code, so that a name such as @team or #12 neither notifies nor links. */
static void put_code_span(struct buffer *out, struct span code)
{
    const size_t ticks = longest_run_of_ticks(code);
    buffer_repeat(out, '`', ticks + 1);
    buffer_repeat(out, ' ', ticks > 0);
    escape_for_terminal(out, code);
    buffer_repeat(out, ' ', ticks > 0);
    buffer_repeat(out, '`', ticks + 1);
}

static void put_markdown_heading(struct buffer *out, struct span text)
{
    buffer_append_text(out, out->size ? "\n### " : "### ");
    escape_for_markdown(out, text);
    buffer_append_char(out, '\n');
}

static void put_markdown_title(struct buffer *out, const char *label, struct span name)
{
    buffer_printf(out, "\n**%s** ", label);
    put_code_span(out, name);
    buffer_append_char(out, '\n');
}

static void put_markdown_item(struct buffer *out, struct span code, struct span text)
{
    buffer_append_text(out, "\n- ");
    if (code.size)
        put_code_span(out, code);
    buffer_append_text(out, code.size && text.size ? ": " : "");
    escape_for_markdown(out, text);
    buffer_append_char(out, '\n');
}

static void put_markdown_block(struct buffer *out, struct span lines)
{
    const size_t ticks = MAX(longest_run_of_ticks(lines), 2) + 1;
    if (!lines.size)
        return;
    buffer_append_char(out, '\n');
    buffer_repeat(out, '`', ticks);
    buffer_append_char(out, '\n');
    escape_lines(out, lines);
    buffer_append_text(out, span_ends_with(lines, "\n") ? "" : "\n");
    buffer_repeat(out, '`', ticks);
    buffer_append_char(out, '\n');
}

static const struct style plain = {put_plain_heading, put_plain_title, put_plain_item,
                                   put_plain_block};
static const struct style markdown = {put_markdown_heading, put_markdown_title, put_markdown_item,
                                      put_markdown_block};

static void put_failures(struct buffer *out, const culprit_spectrum *spectrum,
                         const struct style *style)
{
    const struct names *failures = &spectrum->failures;
    const size_t count = names_count(failures) / 2;
    SCOPED_BUFFER(text);
    buffer_printf(&text, "%" PRIu32 " of %" PRIu32 " test%s failed", spectrum->failing,
                  spectrum->tests, plural(spectrum->tests));
    style->put_heading(out, buffer_span(&text));
    for (size_t i = 0; i < MIN(count, TESTS_NAMED_MAX); i++) {
        if (i == MESSAGES_SHOWN_MAX)
            style->put_heading(out, span_of("These failed too"));
        if (i >= MESSAGES_SHOWN_MAX) {
            style->put_item(out, names_span(failures, 2 * i), span_of(""));
            continue;
        }
        style->put_title(out, "FAILED", names_span(failures, 2 * i));
        style->put_block(out, names_span(failures, 2 * i + 1));
    }
    text.size = 0;
    buffer_printf(&text, "and %zu more", count - TESTS_NAMED_MAX);
    if (count > TESTS_NAMED_MAX)
        style->put_item(out, span_of(""), buffer_span(&text));
    out->failed |= text.failed;
}

static struct span function_name(const struct suspect *suspect)
{
    return suspect->where.function.size ? suspect->where.function : suspect->name;
}

static void put_function(struct buffer *out, struct findings *findings,
                         const struct suspects *suspects, size_t first, const struct style *style)
{
    SCOPED_FREE char *label = text_printf("%zu.", suspects->all.items[first].function_order + 1);
    style->put_title(out, span_of(label).data, function_name(&suspects->all.items[first]));
    const size_t end = function_end(suspects, first);
    for (size_t tie = first; tie < end; tie = tie_end(suspects, tie)) {
        SCOPED_BUFFER(places);
        SCOPED_BUFFER(figures);
        SCOPED_BUFFER(source);
        put_tie_places(&places, suspects, tie);
        put_tie_figures(&figures, &suspects->all.items[tie]);
        put_tie_source(&source, findings, suspects, tie);
        if (!source.size && suspects->all.items[tie].has_reasons)
            buffer_printf(&figures, "; %s", suspects->all.items[tie].note.data);
        style->put_item(out, buffer_span(&places), buffer_span(&figures));
        style->put_block(out, buffer_span(&source));
        out->failed |= !label || places.failed || figures.failed || source.failed;
    }
}

static void put_other_functions(struct buffer *out, const struct suspects *suspects, size_t first,
                                const struct style *style)
{
    SCOPED_BUFFER(places);
    SCOPED_BUFFER(text);
    style->put_heading(out, span_of("Other suspects"));
    for (size_t named = 0; first < suspects->all.count && named < FUNCTIONS_NAMED_MAX; named++) {
        const struct suspect *suspect = &suspects->all.items[first];
        places.size = text.size = 0;
        put_tie_places(&places, suspects, first);
        buffer_printf(&text, "rank %" PRId64 ", in %.*s", suspect->best_rank,
                      SPAN_ARGS(function_name(suspect)));
        style->put_item(out, buffer_span(&places), buffer_span(&text));
        first = function_end(suspects, first);
    }
    if (first < suspects->all.count) {
        const size_t functions = suspects->all.items[suspects->all.count - 1].function_order + 1 -
                                 suspects->all.items[first].function_order;
        text.size = 0;
        buffer_printf(&text, "and %zu more function%s; --top N shows more", functions,
                      plural(functions));
        style->put_item(out, span_of(""), buffer_span(&text));
    }
    out->failed |= places.failed || text.failed;
}

static void put_suspects(struct buffer *out, struct findings *findings,
                         const struct suspects *suspects, const struct style *style)
{
    SCOPED_BUFFER(heading);
    buffer_printf(&heading, suspects->all.count ? "Suspects, by %s" : "No code is suspect by %s",
                  suspects->formula);
    if (findings->method->needs & NEEDS_MODEL)
        buffer_append_text(&heading, " and the evidence");
    if (strcmp(findings->rankings.items[0].version,
               findings->rankings.items[findings->rankings.count - 1].version) != 0)
        buffer_printf(&heading, " in %s", suspects->version);
    style->put_heading(out, buffer_span(&heading));
    size_t at = 0;
    for (size_t shown = 0; at < suspects->all.count && shown < findings->functions_shown; shown++) {
        put_function(out, findings, suspects, at, style);
        at = function_end(suspects, at);
    }
    if (at < suspects->all.count)
        put_other_functions(out, suspects, at, style);
}

static void put_findings(struct buffer *out, struct findings *findings, const struct style *style)
{
    const culprit_spectrum *spectrum = findings->spectrum;
    if (!spectrum->failing) {
        buffer_printf(out, "No test failed: %" PRIu32 " passed.\n", spectrum->tests);
        return;
    }
    put_failures(out, spectrum, style);
    for (size_t i = 0; i < findings->rankings.count; i++)
        put_suspects(out, findings, &findings->rankings.items[i], style);
    if (findings->repair.size) {
        style->put_heading(out, span_of("All the tests pass with this change"));
        style->put_block(out, findings->repair);
    }
}

void put_failures_plainly(struct buffer *out, const struct findings *findings)
{
    if (findings->spectrum->failing)
        put_failures(out, findings->spectrum, &plain);
}

void put_findings_plainly(struct buffer *out, struct findings *findings)
{
    put_findings(out, findings, &plain);
}

void put_findings_as_markdown(struct buffer *out, struct findings *findings)
{
    put_findings(out, findings, &markdown);
}

static void put_diagnostic(struct buffer *out, struct source_location where, const char *kind,
                           struct buffer *text)
{
    escape_for_terminal(out, where.file);
    buffer_printf(out, ":%" PRIu32 ": %s: ", MAX(where.line, 1), kind);
    escape_for_terminal(out, buffer_span(text));
    buffer_append_char(out, '\n');
    out->failed |= text->failed;
    text->size = 0;
}

/* A failure whose message names no line stands at the first suspect. */
static void put_failures_for_editor(struct buffer *out, struct findings *findings)
{
    const struct names *failures = &findings->spectrum->failures;
    const struct suspects *first = findings->rankings.items;
    SCOPED_BUFFER(text);
    for (size_t i = 0; i < names_count(failures); i += 2) {
        struct span message = names_span(failures, i + 1);
        struct source_location where;
        if (!find_location(&where, findings, message))
            where = first && first->all.count ? first->all.items[0].where
                                              : (struct source_location){.file = span_of(".")};
        const struct span start = span_trim(span_next_field(&message, '\n'));
        buffer_printf(&text, "test %s failed%s%.*s", names_at(failures, i), start.size ? ": " : "",
                      (int)start.size, start.data);
        put_diagnostic(out, where, "error", &text);
    }
}

struct range {
    const struct suspect *first, *last;
};

static int compare_ranges(const void *left, const void *right)
{
    const struct suspect *a = ((const struct range *)left)->first,
                         *b = ((const struct range *)right)->first;
    return a->best_rank != b->best_rank ? COMPARE(a->best_rank, b->best_rank) : COMPARE(a, b);
}

void put_findings_for_editor(struct buffer *out, struct findings *findings)
{
    put_failures_for_editor(out, findings);
    SCOPED_BUFFER(text);
    for (size_t r = 0; r < findings->rankings.count; r++) {
        const struct suspects *suspects = &findings->rankings.items[r];
        SCOPED_FREE VECTOR(struct range) ranges = {0};
        for (size_t at = 0, end; at < suspects->all.count; at = end) {
            end = range_end(suspects, at);
            const struct range range = {&suspects->all.items[at], &suspects->all.items[end - 1]};
            out->failed |= !vector_push(&ranges, range);
        }
        sort_array(ranges.items, ranges.count, sizeof *ranges.items, compare_ranges);
        for (const struct range *range = ranges.items; range && range < ranges.items + ranges.count;
             range++) {
            struct source_location where = range->first->where;
            if (!where.file.size)
                where.file = range->first->name;
            buffer_printf(&text, "suspect in %.*s", SPAN_ARGS(function_name(range->first)));
            if (range->last != range->first)
                buffer_printf(&text, ", to line %" PRIu32, range->last->where.line);
            buffer_append_text(&text, ": ");
            put_tie_figures(&text, range->first);
            if (range->first->has_reasons)
                buffer_printf(&text, "; %s", range->first->note.data);
            put_diagnostic(out, where, "warning", &text);
        }
    }
}

#include "engine/evidence/frames.h"

/* From path:line, which a column or other text may follow. */
static bool take_place(struct stack_line *out, struct span word)
{
    span_skip_prefix(&word, "(");
    span_skip_prefix(&word, "file://");
    struct span rest = word;
    uint32_t line = 0;
    while (span_split(rest, ':', NULL, &rest)) {
        const size_t size = word.size - rest.size - 1;
        if (!span_take_digits(&rest, &line))
            continue;
        out->file = span_before(word, size);
        out->line = line;
        /* A build in a folder of its own names its sources from there. */
        while (span_skip_prefix(&out->file, "../") || span_skip_prefix(&out->file, "./"))
            continue;
        return true;
    }
    return false;
}

static void take_last_place(struct stack_line *out, struct span text)
{
    for (struct span word; span_split_last(text, ' ', &text, &word);)
        if (take_place(out, word))
            return;
    take_place(out, text);
}

/* The frame names the file, and its class the folders. A module's name may come before the class.
 */
static bool take_java_place(struct stack_line *out, struct span text, struct buffer *spare)
{
    struct span method, place, package = span_of("");
    if (!span_split(text, '(', &method, &place) || span_ends_with(method, " ") ||
        !take_place(out, place))
        return false;
    span_split_last(method, '/', NULL, &method);
    if (span_split_last(method, '.', &method, NULL))
        span_split_last(method, '.', &package, NULL);
    spare->size = 0;
    for (size_t i = 0; i < package.size; i++)
        buffer_append_char(spare, (char)(package.data[i] == '.' ? '/' : package.data[i]));
    buffer_repeat(spare, '/', package.size > 0);
    buffer_append(spare, out->file.data, out->file.size);
    out->file = buffer_span(spare);
    return true;
}

struct stack_line read_stack_line(struct span text, struct buffer *spare)
{
    struct stack_line out = {.file = span_of("")};
    text = span_trim(text);
    if (span_skip_prefix(&text, "at ")) {
        if (!take_java_place(&out, text, spare))
            take_last_place(&out, text);
    } else if (text.size > 1 && text.data[0] == '#' && is_digit(text.data[1])) {
        out.begins_stack = span_starts_with(text, "#0 ");
        take_last_place(&out, text);
    } else if (span_skip_prefix(&text, "File \"") && span_split(text, '"', &out.file, &text) &&
               span_skip_prefix(&text, ", line ")) {
        out.is_outermost_first = span_take_digits(&text, &out.line);
    } else {
        out.begins_stack =
            span_starts_with(text, "Caused by") || span_starts_with(text, "Traceback (");
        take_place(&out, span_next_field(&text, ' '));
        out.is_outermost_first = span_ends_with(out.file, ".py");
    }
    return out;
}

/* Either may start higher up than the other. */
static bool are_same_file(struct span a, struct span b)
{
    if (a.size < b.size)
        return are_same_file(b, a);
    return b.size && span_equal(span_from(a, a.size - b.size), b) &&
           (a.size == b.size || a.data[a.size - b.size - 1] == '/');
}

uint32_t find_frame_file(const struct names *files, struct span path)
{
    uint32_t best = NAME_NOT_FOUND;
    size_t least = SIZE_MAX;
    for (uint32_t file = 0; file < names_count(files); file++) {
        const struct span name = names_span(files, file);
        const size_t gap = MAX(name.size, path.size) - MIN(name.size, path.size);
        if (gap < least && are_same_file(name, path)) {
            best = file;
            least = gap;
        }
    }
    return best;
}

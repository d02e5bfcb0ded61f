#include "collect/drivers/native/syntax/source.h"

#include "base/paths.h"

#include <stdio.h>

static size_t end_of_raw_string(const char *text, size_t quote, size_t size)
{
    char closing[20];
    const int length = snprintf(closing, sizeof closing, ")%.*s\"",
                                (int)MIN(strcspn(text + quote + 1, "("), 16), text + quote + 1);
    const char *end = memmem(text + quote, size - quote, closing, (size_t)length);
    return end ? (size_t)(end - text) + (size_t)length : quote + 1;
}

static size_t end_of_literal(const char *text, size_t start, size_t size)
{
    size_t word = start;
    while (word && is_name_character(text[word - 1]))
        word--;
    if (text[start] == '\'' && word < start && is_digit(text[word]))
        return start + 1; /* as in 1'000 */
    if (text[start] == '"' && word < start && start - word <= 3 && text[start - 1] == 'R')
        return end_of_raw_string(text, start, size);
    size_t at = start + 1;
    while (at < size && text[at] != text[start] && text[at] != '\n')
        at += text[at] == '\\' ? 2 : 1;
    return MIN(at + (at < size && text[at] != '\n'), size);
}

static bool starts_comment(const char *text)
{
    return text[0] == '/' && (text[1] == '*' || text[1] == '/');
}

/* The end of a comment, a literal, a backslash with what it escapes, or any other one character. */
static size_t end_of_token(const char *text, size_t at, size_t size)
{
    if (starts_comment(text + at)) {
        const bool is_block = text[at + 1] == '*';
        const char *closing = strstr(text + at + 2, is_block ? "*/" : "\n");
        if (!closing)
            return size;
        return (size_t)(closing - text) + (is_block ? 2 : 0);
    }
    if (text[at] == '"' || text[at] == '\'')
        return end_of_literal(text, at, size);
    if (text[at] == '\\')
        return at + 1 + strspn(text + at + 1, "\r") + (text[at + 1] != '\0');
    return at + 1;
}

static void blank_all_but_code(char *code, const char *text, size_t size)
{
    bool in_directive = false, line_is_empty = true;
    for (size_t at = 0, end; at < size; at = end) {
        const bool is_comment = starts_comment(text + at);
        end = MIN(end_of_token(text, at, size), size);
        in_directive = text[at] != '\n' && (in_directive || (line_is_empty && text[at] == '#'));
        line_is_empty = text[at] == '\n' || (line_is_empty && (is_comment || is_space(text[at])));
        if (is_comment || in_directive)
            memset(code + at, ' ', end - at);
    }
}

static void take_marker_path(struct buffer *path, struct span *rest)
{
    while (rest->size && !span_skip_prefix(rest, "\"")) {
        const bool is_escaped = span_skip_prefix(rest, "\\") && rest->size;
        const bool is_octal = is_escaped && rest->size >= 3 && is_digit(rest->data[0]);
        const char *at = rest->data;
        buffer_append_char(
            path, (char)(is_octal ? (at[0] - '0') * 64 + (at[1] - '0') * 8 + at[2] - '0' : at[0]));
        *rest = span_from(*rest, MIN(is_octal ? 3u : 1u, rest->size));
    }
}

struct markers {
    struct name_set spellings;
    VECTOR(uint32_t) files; /* of each spelling */
};

static void markers_release(struct markers *markers)
{
    name_set_release(&markers->spellings);
    free(markers->files.items);
}

/* # 12 "a.h" 1 3, where 3 marks a system header. gcc also puts a 3 around each use of a system
 * macro, so a file is judged by its first marker alone. With -g, a marker that ends in // names the
 * working folder. */
static bool follow_marker(struct source *source, struct markers *markers, struct span rest,
                          struct source_line *next)
{
    uint64_t number;
    if (!span_skip_prefix(&rest, "# ") || !span_to_number(span_next_field(&rest, ' '), &number) ||
        !span_skip_prefix(&rest, "\""))
        return true;
    SCOPED_BUFFER(path);
    take_marker_path(&path, &rest);
    const uint32_t spelling = name_set_add(&markers->spellings, span_of(buffer_text(&path)));
    if (spelling == NAME_NOT_FOUND || path.failed)
        return false;
    if (spelling == markers->files.count) {
        const bool is_users = !span_contains(rest, "3") && path.size && path.data[0] != '<' &&
                              !strchr(path.data, '\n') && !span_ends_with(buffer_span(&path), "//");
        SCOPED_FREE char *real = is_users ? absolute_path(path.data) : NULL;
        const uint32_t file = real ? name_set_add(&source->files, span_of(real)) : NO_FILE;
        if ((is_users && file == NO_FILE) || !vector_push(&markers->files, file))
            return false;
    }
    next->file = markers->files.items[spelling];
    next->number = (uint32_t)number;
    return true;
}

static bool may_govern_statement(struct span line)
{
    static const char *const harmless[] = {"diagnostic", "message",    "warning",
                                           "pack",       "push_macro", "pop_macro",
                                           "region",     "endregion",  "mark"};
    bool may = span_starts_with(span_trim(line), "#pragma");
    for (size_t i = 0; may && i < COUNT_OF(harmless); i++)
        may = span_contains(line, "pragma omp") || !has_word(line, harmless[i]);
    return may;
}

culprit_status source_read(struct source *source, const char *path, bool is_preprocessed,
                           culprit_error *error)
{
    TRY(read_whole_file(&source->text, path, SOURCE_BYTES_MAX, error));
    const char *text = buffer_text(&source->text);
    TRY_MEMORY(source->code = allocate_copy(text, source->text.size + 1, 1), error);
    blank_all_but_code(source->code, text, source->text.size);
    SCOPED(markers_release) struct markers markers = {0};
    struct source_line next = {.number = 1};
    next.file = is_preprocessed ? NO_FILE : name_set_add(&source->files, span_of(path));
    struct span rest = {text, source->text.size};
    do {
        const struct span line = span_next_field(&rest, '\n');
        next.offset = (uint32_t)(line.data - text);
        TRY_MEMORY(vector_push(&source->lines, next), error);
        next.number++;
        const bool is_code = span_trim((struct span){source->code + next.offset, line.size}).size;
        next.follows_pragma = !is_code && (next.follows_pragma || may_govern_statement(line));
        if (is_preprocessed && !is_code)
            TRY_MEMORY(follow_marker(source, &markers, line, &next), error);
    } while (rest.size);
    return CULPRIT_OK;
}

void source_release(struct source *source)
{
    buffer_release(&source->text);
    free(source->code);
    free(source->lines.items);
    name_set_release(&source->files);
}

const struct source_line *source_line_at(const struct source *source, uint32_t offset)
{
    size_t low = 0, high = source->lines.count;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        if (source->lines.items[middle].offset <= offset)
            low = middle;
        else
            high = middle;
    }
    return &source->lines.items[low];
}

bool source_has_directive(const struct source *source, uint32_t start, uint32_t end,
                          const char *names)
{
    for (struct span rest = source_span(source, start, end); rest.size;) {
        struct span line = span_trim(span_next_field(&rest, '\n'));
        if (!span_skip_prefix(&line, "#"))
            continue;
        line = span_trim(line);
        size_t size = 0;
        while (size < line.size && is_letter(line.data[size]))
            size++;
        for (struct span others = span_of(names); others.size;)
            if (span_equal(span_next_field(&others, ' '), span_before(line, size)))
                return true;
    }
    return false;
}

uint32_t source_skip_back(const struct source *source, uint32_t offset)
{
    while (offset && is_space(source->code[offset - 1]))
        offset--;
    return offset;
}

uint32_t source_skip(const struct source *source, uint32_t offset)
{
    while (is_space(source->code[offset]))
        offset++;
    return offset;
}

uint32_t source_end_of_token(const struct source *source, uint32_t offset)
{
    return (uint32_t)end_of_token(source->code, offset, source->text.size);
}

uint32_t source_skip_local_labels(const struct source *source, uint32_t offset)
{
    for (;;) {
        const char *next = source->code + source_skip(source, offset);
        if (strncmp(next, "__label__", strlen("__label__")) != 0 || !strchr(next, ';'))
            return offset;
        offset = (uint32_t)(strchr(next, ';') + 1 - source->code);
    }
}

void put_c_string(struct buffer *out, struct span text)
{
    buffer_append_char(out, '"');
    for (size_t i = 0; i < text.size; i++) {
        const unsigned char c = (unsigned char)text.data[i];
        if (c < ' ' || c > '~' || is_one_of((char)c, "\"\\?"))
            buffer_printf(out, "\\%03o", c);
        else
            buffer_append_char(out, (char)c);
    }
    buffer_append_char(out, '"');
}

#include "io/read/source/outline.h"

enum { SCOPES_MAX = 64, HEAD_BYTES_MAX = 2000 };

/* A class or a function that is open. */
struct scope {
    size_t depth;       /* in braces, or in Python in columns */
    size_t prefix_size; /* of the names in it */
    uint32_t function;
};

struct outliner {
    struct outline *outline;
    bool is_python, failed;
    struct buffer head;   /* the statement so far, without comments, strings or runs of space */
    struct buffer prefix; /* as in "Cart.Item." */
    uint32_t start;       /* its first line; 0 between statements */
    size_t column;        /* of that */
    size_t brackets, braces;
    struct scope scopes[SCOPES_MAX];
    size_t open;
};

void outline_release(struct outline *outline)
{
    free(outline->lines.items);
    name_set_release(&outline->functions);
    *outline = (struct outline){0};
}

static bool is_name_part(char c)
{
    return is_letter(c) || is_digit(c) || is_one_of(c, "_$~:") || (c & 0x80);
}

static struct span last_name(struct span text)
{
    text = span_trim(text);
    size_t start = text.size;
    while (start && is_name_part(text.data[start - 1]))
        start--;
    return span_from(text, start);
}

/* The name that follows one of some keywords, or nothing. */
static struct span name_after(struct span head, const char *const *keywords)
{
    while (head.size) {
        const struct span word = span_next_field(&head, ' ');
        size_t size = 0;
        while (size < head.size && is_name_part(head.data[size]) && head.data[size] != ':')
            size++;
        for (const char *const *keyword = keywords; *keyword; keyword++)
            if (span_is(word, *keyword))
                return span_before(head, size);
    }
    return span_of("");
}

/* From the name to the end of its parameters. Annotations and Go's receivers are passed over. */
static struct span find_signature(struct span head)
{
    for (size_t at = 0, depth = 0, opening = 0; at < head.size; at++) {
        if (head.data[at] == '=' && !depth && !span_contains(head, "operator"))
            break;
        if (head.data[at] == '(' && !depth++)
            opening = at;
        if (head.data[at] != ')' || !depth || --depth)
            continue;
        const struct span name = last_name(span_before(head, opening));
        const bool is_annotation = name.data > head.data && name.data[-1] == '@';
        if (name.size && !is_annotation && !span_is(name, "func") &&
            !span_is(name, "__attribute__"))
            return (struct span){name.data, (size_t)(head.data + at + 1 - name.data)};
    }
    return span_of("");
}

static uint32_t current_function(const struct outliner *outliner)
{
    return outliner->open ? outliner->scopes[outliner->open - 1].function : NO_FUNCTION;
}

static void close_scopes(struct outliner *outliner, size_t depth)
{
    while (outliner->open && outliner->scopes[outliner->open - 1].depth >= depth)
        outliner->prefix.size = outliner->scopes[--outliner->open].prefix_size;
}

/* For a head that a body follows. */
static void open_scope(struct outliner *outliner, size_t depth)
{
    static const char *const types[] = {"class", "interface", "enum", "record", "namespace", NULL};
    static const char *const definitions[] = {"def", NULL};
    const struct span head = buffer_span(&outliner->head);
    struct scope scope = {.depth = depth,
                          .prefix_size = outliner->prefix.size,
                          .function = current_function(outliner)};
    if (outliner->open == SCOPES_MAX || (scope.function != NO_FUNCTION && !outliner->is_python))
        return;
    const struct span signature =
        outliner->is_python ? name_after(head, definitions) : find_signature(head);
    const struct span before = {head.data,
                                signature.size ? (size_t)(signature.data - head.data) : 0};
    const bool is_record = span_ends_with(before, "record ");
    const struct span name = signature.size && !is_record ? signature : name_after(head, types);
    if (!name.size)
        return;
    buffer_append(&outliner->prefix, name.data, name.size);
    struct outline *outline = outliner->outline;
    if (name.data == signature.data && !is_record) {
        scope.function = name_set_add(&outline->functions, buffer_span(&outliner->prefix));
        outliner->failed |= scope.function == NAME_NOT_FOUND;
        for (size_t line = outliner->start; line <= outline->lines.count; line++)
            outline->lines.items[line - 1].function = scope.function;
    }
    buffer_append_char(&outliner->prefix, '.');
    outliner->scopes[outliner->open++] = scope;
}

static void end_statement(struct outliner *outliner)
{
    outliner->start = 0;
    outliner->head.size = 0;
}

static void begin_line(struct outliner *outliner)
{
    struct outline *outline = outliner->outline;
    const struct outlined_line line = {
        .function = current_function(outliner),
        .statement = outliner->start ? outliner->start : (uint32_t)outline->lines.count + 1,
    };
    outliner->failed |= !vector_push(&outline->lines, line);
}

/* In C, a statement such as `if (x)` or `case 1:` may end with its line. */
static bool ends_with_line(const struct outliner *outliner)
{
    static const char *const controls[] = {"if", "else", "for", "while", "case ", "default"};
    const struct span head = span_trim(buffer_span(&outliner->head));
    if (outliner->brackets || span_ends_with(head, "\\"))
        return false;
    if (outliner->is_python || span_starts_with(head, "#"))
        return true;
    for (size_t i = 0; current_function(outliner) != NO_FUNCTION && i < COUNT_OF(controls); i++)
        if (span_starts_with(head, controls[i]) &&
            (span_ends_with(head, ")") || span_ends_with(head, ":") || span_is(head, "else")))
            return true;
    return false;
}

static void take_line_end(struct outliner *outliner)
{
    if (outliner->start && ends_with_line(outliner)) {
        if (outliner->is_python)
            open_scope(outliner, outliner->column);
        end_statement(outliner);
    }
    begin_line(outliner);
}

static void begin_statement(struct outliner *outliner, size_t column)
{
    struct outline *outline = outliner->outline;
    outliner->start = (uint32_t)outline->lines.count;
    outliner->column = column;
    if (!outliner->is_python)
        return;
    close_scopes(outliner, column);
    outline->lines.items[outline->lines.count - 1].function = current_function(outliner);
}

/* An initializer's braces are brackets, but a lambda's or an anonymous class's hold statements. */
static void take_code(struct outliner *outliner, char c)
{
    const struct span head = span_trim(buffer_span(&outliner->head));
    const bool is_directive = span_starts_with(head, "#");
    const bool follows_value = head.size && is_one_of(head.data[head.size - 1], "=],({");
    const bool is_bracket = outliner->is_python || outliner->brackets;
    if (!is_directive && c == '{' && !is_bracket && !follows_value) {
        open_scope(outliner, outliner->braces++);
        end_statement(outliner);
    } else if (!is_directive && (c == '}' || c == ';') && !is_bracket) {
        if (c == '}' && outliner->braces)
            close_scopes(outliner, --outliner->braces);
        end_statement(outliner);
    } else {
        if (!is_directive && is_one_of(c, "([{"))
            outliner->brackets++;
        else if (!is_directive && is_one_of(c, ")]}") && outliner->brackets)
            outliner->brackets--;
        /* Only the end of a long one matters. */
        outliner->head.size = MIN(outliner->head.size, HEAD_BYTES_MAX);
        buffer_append_char(&outliner->head, c);
    }
}

/* The size of the comment or string that the text starts with, or 0. */
static size_t measure_literal(struct span text, bool is_python)
{
    const char *closing = NULL;
    if (span_starts_with(text, is_python ? "#" : "//")) {
        const char *end = memchr(text.data, '\n', text.size);
        return end ? (size_t)(end - text.data) : text.size;
    }
    if (!is_python && span_starts_with(text, "/*")) {
        const char *end = memmem(text.data + 2, text.size - 2, "*/", 2);
        return end ? (size_t)(end - text.data) + 2 : text.size;
    }
    static const char *const quotes[] = {"\"\"\"", "\'\'\'", "\"", "'", "`"};
    for (size_t i = 0; !closing && i < COUNT_OF(quotes); i++)
        if (span_starts_with(text, quotes[i]))
            closing = quotes[i];
    if (!closing)
        return 0;
    const bool may_span_lines = closing[1] || closing[0] == '`';
    for (size_t at = strlen(closing); at < text.size; at += text.data[at] == '\\' ? 2 : 1) {
        if (span_starts_with(span_from(text, at), closing))
            return at + strlen(closing);
        if (text.data[at] == '\n' && !may_span_lines)
            return at;
    }
    return text.size;
}

bool outline_make(struct outline *outline, struct span text, bool is_python)
{
    struct outliner outliner = {.outline = outline, .is_python = is_python};
    begin_line(&outliner);
    for (size_t at = 0, line_start = 0; at < text.size && !outliner.failed;) {
        const char c = text.data[at];
        const size_t literal =
            is_one_of(c, "#/\"'`") ? measure_literal(span_from(text, at), is_python) : 0;
        const bool is_code = !is_space(c) && (!literal || is_one_of(c, "\"'`"));
        if (is_code && !outliner.start)
            begin_statement(&outliner, at - line_start);
        if (is_code)
            take_code(&outliner, c);
        else if (outliner.start && !span_ends_with(buffer_span(&outliner.head), " "))
            buffer_append_char(&outliner.head, ' ');
        if (c == '\n')
            take_line_end(&outliner);
        for (const size_t end = at + MAX(literal, 1); at < end; at++) {
            if (text.data[at] == '\n' && literal)
                begin_line(&outliner);
            line_start = text.data[at] == '\n' ? at + 1 : line_start;
        }
    }
    const bool failed = outliner.failed || outliner.head.failed || outliner.prefix.failed;
    buffer_release(&outliner.head);
    buffer_release(&outliner.prefix);
    return !failed;
}

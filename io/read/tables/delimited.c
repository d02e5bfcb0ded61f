#include "io/read/tables/delimited.h"

#include "engine/spectrum/limits.h"

#define SAMPLE_BYTES (256 * KIB)

/* Names may hold commas where semicolons or tabs separate, so the rarer marks go first. */
static const char separators[] = "\t;,|";

/* The mark that the most lines have the same number of, outside quotes. */
static char choose_separator(struct span sample)
{
    char best = ' ';
    size_t best_agreement = 0;
    for (const char *mark = separators; *mark; mark++) {
        size_t agreement = 0, count = 0, previous = 0;
        bool quoted = false, at_start = true;
        for (size_t i = 0; i <= sample.size; i++) {
            const char c = (char)(i < sample.size ? sample.data[i] : '\n');
            if (c == '"' && (at_start || quoted || sample.data[i - 1] == '"'))
                quoted = !quoted;
            if (quoted && i < sample.size)
                continue;
            count += c == *mark;
            at_start = c == *mark || c == '\n' || c == '\r' || (at_start && c == ' ');
            if ((c == '\n' || c == '\r') && count) {
                agreement += count == previous ? 2 : 1;
                previous = count;
                count = 0;
            }
        }
        if (agreement > best_agreement) {
            best = *mark;
            best_agreement = agreement;
        }
    }
    return best;
}

culprit_status delimited_begin(struct delimited *table, struct stream *stream, culprit_error *error)
{
    struct span sample, line;
    TRY(stream_peek(stream, SAMPLE_BYTES, &sample, error));
    table->stream = stream;
    table->separator = choose_separator(span_before(sample, MIN(sample.size, SAMPLE_BYTES)));
    /* Excel's way to name the separator. */
    if (span_skip_prefix(&sample, "sep=") && sample.size) {
        table->separator = sample.data[0];
        TRY(stream_line(stream, LINE_BYTES_MAX, &line, error));
    }
    return CULPRIT_OK;
}

void delimited_release(struct delimited *table)
{
    names_release(&table->cells);
    buffer_release(&table->cell);
}

static bool is_separator(const struct delimited *table, char c)
{
    return table->separator == ' ' ? is_space(c) : c == table->separator;
}

/* From after the opening quote to after the closing one, which may be on a later line. */
static culprit_status read_quoted(struct delimited *table, struct span *rest, culprit_error *error)
{
    const uint64_t first_line = table->stream->line;
    for (;;) {
        struct span text = *rest;
        const bool closed = span_split(*rest, '"', &text, rest);
        buffer_append(&table->cell, text.data, text.size);
        if (closed && !span_skip_prefix(rest, "\""))
            return CULPRIT_OK;
        buffer_append_char(&table->cell, closed ? '"' : '\n');
        if (!closed)
            TRY(stream_line(table->stream, LINE_BYTES_MAX, rest, error));
        if (!rest->data || table->cell.size > NAME_BYTES_MAX) {
            table->stream->line = first_line;
            return fail_line(table->stream, error,
                             "a quoted cell is not closed within %zu bytes; add the "
                             "closing quote",
                             NAME_BYTES_MAX);
        }
    }
}

/* Takes the cells at the front that are one digit each, as most of a matrix's are. */
static bool take_digit_cells(struct delimited *table, struct span *rest)
{
    const char separator = table->separator;
    size_t size = 0;
    while (size + 2 < rest->size && is_digit(rest->data[size]) && rest->data[size + 1] == separator)
        size += 2;
    if (!size || is_digit(separator))
        return true;
    struct names *cells = &table->cells;
    char *text = buffer_reserve(&cells->text, size);
    if (!text || !vector_reserve(&cells->starts, cells->starts.count + size / 2))
        return false;
    size_t *starts = cells->starts.items + cells->starts.count;
    const size_t first = cells->text.size;
    const char *digits = rest->data;
    for (size_t i = 0; i < size / 2; i++) {
        text[2 * i] = digits[2 * i];
        text[2 * i + 1] = '\0';
    }
    for (size_t i = 0; i < size / 2; i++)
        starts[i] = first + 2 * i;
    cells->text.size += size;
    cells->starts.count += size / 2;
    table->width += size / 2;
    *rest = span_from(*rest, size);
    return true;
}

static culprit_status split_row(struct delimited *table, struct span rest, culprit_error *error)
{
    size_t empty_cells = 0;
    table->width = 0;
    for (bool more = true; more; table->width++) {
        if (!empty_cells)
            TRY_MEMORY(take_digit_cells(table, &rest), error);
        while (rest.size && is_space(rest.data[0]) &&
               !(rest.data[0] == '\t' && table->separator == '\t'))
            rest = span_from(rest, 1);
        table->cell.size = 0;
        if (span_skip_prefix(&rest, "\""))
            TRY(read_quoted(table, &rest, error));
        const size_t kept = table->keeps_quoted_spaces ? table->cell.size : 0;
        size_t size = 0;
        while (size < rest.size && !is_separator(table, rest.data[size]))
            size++;
        buffer_append(&table->cell, rest.data, size);
        more = size < rest.size;
        rest = span_from(rest, size + more);
        struct span cell = buffer_span(&table->cell);
        while (cell.size > kept && is_space(cell.data[cell.size - 1]))
            cell.size--;
        cell = kept ? cell : span_trim(cell);
        if (!cell.size) {
            empty_cells++;
            continue;
        }
        if (memchr(cell.data, '\0', cell.size))
            return fail_line(table->stream, error, "a NUL byte; save the table as UTF-8 text");
        if (table->cells.text.size + empty_cells > 2 * LINE_BYTES_MAX)
            return fail_line(table->stream, error, "the row is longer than the limit of %zu bytes",
                             2 * LINE_BYTES_MAX);
        for (; empty_cells; empty_cells--)
            TRY_MEMORY(names_add(&table->cells, span_of("")), error);
        TRY_MEMORY(names_add(&table->cells, cell), error);
    }
    TRY_MEMORY(!table->cell.failed, error);
    return CULPRIT_OK;
}

culprit_status delimited_next(struct delimited *table, culprit_error *error)
{
    names_clear(&table->cells);
    while (!names_count(&table->cells)) {
        struct span line;
        TRY(stream_line(table->stream, LINE_BYTES_MAX, &line, error));
        if (!line.data)
            break;
        TRY(split_row(table, table->separator == ' ' ? span_trim(line) : line, error));
    }
    return CULPRIT_OK;
}

size_t find_title(const struct names *cells, const char *title)
{
    for (size_t column = 0; column < names_count(cells); column++)
        if (span_is_caseless(names_span(cells, column), title))
            return column;
    return SIZE_MAX;
}

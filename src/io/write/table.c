#include "io/write/table.h"

#include "base/system.h"
#include "io/write/escape.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define HELD_BYTES_MAX (16 * MIB)

/* Longer cells stick out instead of widening every row. */
enum { PADDED_WIDTH_MAX = 100 };

culprit_status table_open(struct table *table, enum table_format format, const char *path,
                          const struct column *columns, size_t count, culprit_error *error)
{
    *table = (struct table){.format = format,
                            .column_count = count,
                            .publication = PUBLICATION_INIT,
                            .descriptor = STDOUT_FILENO,
                            .path = path ? path : "the standard output"};
    for (size_t i = 0; i < count; i++) {
        table->columns[i] = columns[i];
        if (format == TABLE_PLAIN && columns[i].visibility == NOT_IN_PLAIN)
            table->columns[i].visibility = HIDDEN;
    }
    struct stat status;
    if (path && stat(path, &status) == 0 &&
        (!S_ISREG(status.st_mode) || span_starts_with(span_of(path), "/dev/"))) {
        /* A pipe or a device cannot be replaced. The publication only closes it. */
        table->descriptor = table->publication.descriptor =
            open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
        if (table->descriptor < 0)
            return fail_system(error, "write", path);
    } else if (path) {
        TRY(publication_begin(&table->publication, path, error));
        table->descriptor = table->publication.descriptor;
    }
    table->is_terminal = isatty(table->descriptor);
    return CULPRIT_OK;
}

void table_hide(struct table *table, const char *column)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (strcmp(table->columns[i].name, column) == 0)
            table->columns[i].visibility = HIDDEN;
}

void table_release(struct table *table)
{
    if (table->path)
        publication_release(&table->publication);
    buffer_release(&table->pending);
}

static culprit_status write_out(struct table *table, struct buffer *text, culprit_error *error)
{
    TRY_MEMORY(!text->failed, error);
    if (!write_all(table->descriptor, text->data, text->size))
        return fail_system(error, "write", table->path);
    text->size = 0;
    return CULPRIT_OK;
}

static void put_header(const struct table *table, struct rows *header)
{
    for (size_t i = 0; i < table->column_count; i++)
        rows_text(header, span_of(table->columns[i].name));
}

static culprit_status write_pending(struct table *table, culprit_error *error)
{
    if (!table->has_started && table->format != TABLE_JSON) {
        SCOPED_ROWS(header, table);
        put_header(table, &header);
        TRY(write_out(table, &header.text, error));
    }
    table->has_started = true;
    return write_out(table, &table->pending, error);
}

culprit_status table_append(struct table *table, struct rows *rows, culprit_error *error)
{
    TRY_MEMORY(!rows->text.failed, error);
    if (!rows->text.size)
        return CULPRIT_OK;
    /* Every JSON row starts with a comma, except that the first opens the array. */
    if (table->format == TABLE_JSON && !table->has_rows)
        rows->text.data[0] = '[';
    table->has_rows = true;
    if (table->pending.size) {
        buffer_append(&table->pending, rows->text.data, rows->text.size);
        rows->text.size = 0;
    } else {
        const struct buffer empty = table->pending;
        table->pending = rows->text;
        rows->text = empty;
    }
    if (!table_is_for_people(table) && table->pending.size > HELD_BYTES_MAX)
        return write_pending(table, error);
    return CULPRIT_OK;
}

struct alignment {
    size_t count;
    size_t widths[COLUMNS_MAX];
    bool is_text[COLUMNS_MAX];
};

static void measure(struct alignment *alignment, struct span lines)
{
    while (lines.size) {
        struct span line = span_next_field(&lines, '\n');
        for (size_t i = 0; i < alignment->count; i++) {
            const size_t width = display_width(span_next_field(&line, '\t'));
            alignment->widths[i] = MAX(alignment->widths[i], MIN(width, PADDED_WIDTH_MAX));
        }
    }
}

static void put_line(struct buffer *out, enum table_format format,
                     const struct alignment *alignment, struct span line)
{
    static const struct {
        const char *start, *between, *end;
    } styles[] = {[TABLE_PLAIN] = {"", "  ", ""},
                  [TABLE_MARKDOWN] = {"| ", " | ", " |"},
                  [TABLE_LATEX] = {"", " & ", " \\\\"}};
    for (size_t i = 0; i < alignment->count; i++) {
        const struct span cell = span_next_field(&line, '\t');
        const size_t padding =
            alignment->widths[i] - MIN(display_width(cell), alignment->widths[i]);
        buffer_append_text(out, i ? styles[format].between : styles[format].start);
        buffer_repeat(out, ' ', alignment->is_text[i] ? 0 : padding);
        buffer_append(out, cell.data, cell.size);
        buffer_repeat(out, ' ', alignment->is_text[i] ? padding : 0);
    }
    buffer_append_text(out, styles[format].end);
    while (out->size && out->data[out->size - 1] == ' ')
        out->size--;
    buffer_append_char(out, '\n');
}

static void put_heading(struct buffer *out, enum table_format format,
                        const struct alignment *alignment, struct span header)
{
    if (format == TABLE_LATEX) {
        buffer_append_text(out, "\\begin{tabular}{");
        for (size_t i = 0; i < alignment->count; i++)
            buffer_append_char(out, alignment->is_text[i] ? 'l' : 'r');
        buffer_append_text(out, "}\n\\hline\n");
    }
    put_line(out, format, alignment, span_next_field(&header, '\n'));
    if (format == TABLE_LATEX)
        buffer_append_text(out, "\\hline\n");
    for (size_t i = 0; format == TABLE_MARKDOWN && i < alignment->count; i++) {
        buffer_append_char(out, '|');
        buffer_repeat(out, '-', alignment->widths[i] + 1);
        buffer_append_char(out, alignment->is_text[i] ? '-' : ':');
        buffer_append_text(out, i + 1 == alignment->count ? "|\n" : "");
    }
}

static culprit_status write_aligned(struct table *table, culprit_error *error)
{
    struct alignment alignment = {0};
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].visibility != HIDDEN)
            alignment.is_text[alignment.count++] = table->columns[i].decimals == TEXT_COLUMN;
    SCOPED_ROWS(header, table);
    put_header(table, &header);
    TRY_MEMORY(!header.text.failed && !table->pending.failed, error);
    const struct span heading = {header.text.data, header.text.size};
    struct span body = {table->pending.data, table->pending.size};
    measure(&alignment, heading);
    measure(&alignment, body);

    SCOPED_BUFFER(out);
    put_heading(&out, table->format, &alignment, heading);
    while (body.size) {
        put_line(&out, table->format, &alignment, span_next_field(&body, '\n'));
        if (out.size > MIB)
            TRY(write_out(table, &out, error));
    }
    if (table->format == TABLE_LATEX)
        buffer_append_text(&out, "\\hline\n\\end{tabular}\n");
    return write_out(table, &out, error);
}

culprit_status table_finish(struct table *table, culprit_error *error)
{
    if (table->format == TABLE_JSON)
        buffer_append_text(&table->pending, table->has_rows ? "\n]\n" : "[]\n");
    if (!table_is_for_people(table))
        TRY(write_pending(table, error));
    else if (table->has_rows || table->format != TABLE_PLAIN)
        TRY(write_aligned(table, error));
    return table->publication.partial_path ? publication_commit(&table->publication, error)
                                           : CULPRIT_OK;
}

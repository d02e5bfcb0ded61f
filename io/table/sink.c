#include "io/table/sink.h"

#include "base/options.h"
#include "engine/runtime/job.h"
#include "io/table/sarif.h"

#include <unistd.h>

culprit_status sink_init(struct sink *sink, struct destination destination, bool is_ranking,
                         culprit_error *error)
{
    TAKE_OPTIONS(culprit_output, output, destination.output, CULPRIT_OUTPUT_INIT, error);
    unsigned format;
    TRY(option_choose(&format, "format", output.format, TABLE_FORMATS, error));
    if (format == TABLE_SARIF && !is_ranking)
        return fail_argument(error, "only a ranking can have the `format` sarif");
    if (output.format && !output.path)
        return fail_argument(error, "`format` needs a `path`, or \"-\" for the standard output");
    if (output.columns && (format == TABLE_SARIF || !output.path))
        return fail_argument(error, "`columns` needs a `path` and a `format` other than sarif");
    sink->table = destination.table;
    sink->output = output;
    sink->file.style.format = (enum table_format)format;
    return CULPRIT_OK;
}

static void show_usual_columns(struct table_style *style)
{
    const struct schema *schema = style->schema;
    bool is_for_paper = false;
    for (size_t i = 0; i < schema->count; i++)
        is_for_paper |= style->format == TABLE_LATEX && (schema->columns[i].hints & IN_PAPER);
    for (size_t i = 0; i < schema->count; i++) {
        const unsigned hints = schema->columns[i].hints;
        const bool is_left_out = is_for_paper
                                     ? !(hints & IN_PAPER)
                                     : style->format == TABLE_PLAIN && (hints & NOT_IN_PLAIN);
        if (!is_left_out)
            style->shown[style->shown_count++] = i;
    }
}

static culprit_status show_named_columns(struct table_style *style, struct span names,
                                         culprit_error *error)
{
    const struct schema *schema = style->schema;
    bool is_shown[COLUMNS_MAX] = {0};
    do {
        const struct span name = span_trim(span_next_field(&names, ','));
        size_t at = 0;
        while (at < schema->count && !span_is_caseless(name, schema->columns[at].name))
            at++;
        if (at < schema->count && !is_shown[at]) {
            is_shown[at] = true;
            style->shown[style->shown_count++] = at;
            continue;
        }
        SCOPED_BUFFER(known);
        for (size_t i = 0; i < schema->count; i++)
            buffer_printf(&known, "%s%s", i ? ", " : "", schema->columns[i].name);
        return fail_argument(error, "`columns` takes each of %s at most once, not '%.*s'",
                             buffer_text(&known), SPAN_ARGS(name));
    } while (names.size);
    return CULPRIT_OK;
}

culprit_status sink_open(struct sink *sink, struct schema schema, culprit_error *error)
{
    struct table_style *style = &sink->file.style;
    sink->schema = schema;
    sink->kept.schema = &sink->schema;
    style->schema = &sink->schema;
    if (sink->output.columns)
        TRY(show_named_columns(style, span_of(sink->output.columns), error));
    else
        show_usual_columns(style);
    if (!sink->output.path || sink->is_muted)
        return CULPRIT_OK;

    TRY(table_file_open(&sink->file, sink->output.path, error));
    style->is_terminal = isatty(sink->file.descriptor);
    if (style->is_terminal && style->format == TABLE_PLAIN) {
        style->width = sink->output.terminal_width;
        style->has_colour = sink->output.terminal_has_colour;
    }
    return CULPRIT_OK;
}

void sink_hide(struct sink *sink, const char *column)
{
    struct table_style *style = &sink->file.style;
    const size_t hidden = sink->output.columns ? SIZE_MAX : schema_find(&sink->schema, column);
    size_t kept = 0;
    for (size_t i = 0; i < style->shown_count; i++)
        if (style->shown[i] != hidden)
            style->shown[kept++] = style->shown[i];
    style->shown_count = kept;
}

void piece_format(struct piece *piece)
{
    const struct sink *sink = piece->sink;
    /* SARIF looks up paths in a repository, which only one thread may do. */
    if (sink->output.path && sink_format(sink) != TABLE_SARIF)
        table_format_rows(&piece->text, &sink->file.style, &piece->rows, piece->formatted);
    if (!sink_wants_cells(sink))
        rows_clear(&piece->rows);
    piece->formatted = rows_size(&piece->rows);
}

struct packed_piece {
    size_t text_size; /* the text follows, and then the rows */
    enum table_format format;
    bool has_text, has_cells;
};

void piece_pack(struct buffer *out, struct piece *piece)
{
    piece_format(piece);
    struct packed_piece head;
    memset(&head, 0, sizeof head); /* its padding travels too */
    head.text_size = piece->text.size;
    head.format = sink_format(piece->sink);
    head.has_text = piece->sink->output.path;
    head.has_cells = sink_wants_cells(piece->sink);
    out->failed |= piece->text.failed;
    buffer_append(out, &head, sizeof head);
    buffer_append(out, piece->text.data, piece->text.size);
    rows_pack(out, &piece->rows);
}

culprit_status piece_unpack(struct piece *piece, struct span packed, culprit_error *error)
{
    const struct sink *sink = piece->sink;
    struct packed_piece head;
    memcpy(&head, packed.data, sizeof head);
    const bool has_our_text = head.has_text && head.format == sink_format(sink);
    const bool needs_cells = sink_wants_cells(sink) || (sink->output.path && !has_our_text);
    if (needs_cells && !head.has_cells)
        return fail_argument(error, "the shards of a `cluster` asked for different outputs; give "
                                    "the others the first one's, or none");
    rows_unpack(&piece->rows, span_from(packed, sizeof head + head.text_size));
    if (has_our_text) {
        buffer_append(&piece->text, packed.data + sizeof head, head.text_size);
        piece->formatted = rows_size(&piece->rows);
    }
    return CULPRIT_OK;
}

void piece_release(struct piece *piece)
{
    rows_release(&piece->rows);
    buffer_release(&piece->text);
}

static culprit_status lend_rows(const struct sink *sink, struct rows *rows, culprit_error *error)
{
    SCOPED(culprit_table_drop) culprit_table *table = NULL;
    TRY(table_from_rows(&table, rows, error));
    if (!sink->output.on_rows(sink->output.data, table))
        return fail(error, CULPRIT_CANCELLED, "cancelled");
    return CULPRIT_OK;
}

culprit_status sink_take(struct sink *sink, struct piece *piece, culprit_error *error)
{
    if (!piece->sink)
        return CULPRIT_OK;
    piece_format(piece);
    TRY_MEMORY(!piece->rows.failed, error);
    if (sink_format(sink) == TABLE_SARIF)
        TRY(sarif_format_rows(&piece->text, sink->repository, &piece->rows, error));
    if (sink->file.path)
        TRY(table_file_append(&sink->file, &piece->text, error));
    if (sink->table && !sink->kept.cells.count && !sink->output.on_rows) {
        const struct rows empty = sink->kept;
        sink->kept = piece->rows;
        piece->rows = empty;
    } else if (sink->table) {
        rows_append(&sink->kept, &piece->rows);
    }
    if (sink->output.on_rows && rows_size(&piece->rows))
        TRY(lend_rows(sink, &piece->rows, error));
    rows_clear(&piece->rows);
    piece->formatted = piece->text.size = 0;
    return CULPRIT_OK;
}

culprit_status sink_finish(struct sink *sink, culprit_error *error)
{
    SCOPED(culprit_table_drop) culprit_table *table = NULL;
    if (sink->table)
        TRY(table_from_rows(&table, &sink->kept, error));
    TRY(job_complete(error));
    if (sink->file.path)
        TRY(table_file_finish(&sink->file, error));
    if (sink->table)
        *sink->table = TAKE(table);
    return CULPRIT_OK;
}

void sink_release(struct sink *sink)
{
    table_file_release(&sink->file);
    rows_release(&sink->kept);
}

culprit_status write_listing(struct destination destination, const struct listing *listing,
                             const void *subject, culprit_error *error)
{
    SCOPED_SINK(sink);
    TRY(sink_init(&sink, destination, false, error));
    TRY(sink_open(&sink, schema_of(listing->columns, listing->column_count), error));
    SCOPED_PIECE(piece, &sink);
    listing->put_rows(&piece.rows, subject);
    TRY(sink_take(&sink, &piece, error));
    return sink_finish(&sink, error);
}

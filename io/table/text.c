#include "io/table/text.h"

#include "io/write/csv.h"
#include "io/write/escape.h"
#include "io/write/json.h"

#include <math.h>

/* One cell, ready for any format. */
struct value {
    const struct column *column;
    union cell cell;
    struct span text;
    bool is_first; /* in its row */
    bool is_best;
};

static bool is_blank(const struct value *value)
{
    return value->column->type == CELL_REAL ? isnan(value->cell.real)
                                            : value->cell.integer == BLANK_CELL;
}

static void put_csv(struct buffer *out, const struct table_style *style, const struct value *value)
{
    struct csv csv = {.out = out,
                      .dialect = style->format == TABLE_TSV ? CSV_TABS : CSV_STANDARD,
                      .is_in_row = !value->is_first};
    if (is_blank(value)) {
        csv_literal(&csv, span_of(""));
    } else if (value->column->type == CELL_COUNT) {
        csv_count(&csv, (uint64_t)value->cell.integer);
    } else if (value->column->type == CELL_REAL) {
        csv_real(&csv, value->cell.real);
    } else if (!style->is_terminal) {
        csv_text(&csv, value->text);
    } else {
        SCOPED_BUFFER(printable);
        escape_for_terminal(&printable, value->text);
        csv_text(&csv, buffer_span(&printable));
        out->failed |= printable.failed;
    }
}

static void put_json(struct buffer *out, const struct value *value)
{
    const struct column *column = value->column;
    uint64_t numeral;
    if (value->is_first)
        buffer_append_text(out, ",\n{");
    if (is_blank(value))
        json_literal(out, column->name, "null");
    else if (column->type == CELL_COUNT)
        json_count(out, column->name, (uint64_t)value->cell.integer);
    else if (column->type == CELL_REAL)
        json_real(out, column->name, value->cell.real);
    else if ((column->hints & HOLDS_NUMERALS) && span_to_number(value->text, &numeral))
        json_count(out, column->name, numeral);
    else
        json_text(out, column->name, value->text);
}

static void put_for_people(struct buffer *out, enum table_format format, const struct value *value)
{
    char digits[NUMBER_BYTES];
    if (!value->is_first)
        buffer_append_char(out, '\t');
    if (is_blank(value)) {
        buffer_append_char(out, '-');
    } else if (value->column->type == CELL_COUNT) {
        buffer_append(out, digits, print_count(digits, (uint64_t)value->cell.integer));
    } else if (value->column->type == CELL_REAL && isinf(value->cell.real)) {
        buffer_append_text(out, value->cell.real > 0 ? "inf" : "-inf");
    } else if (value->column->type == CELL_REAL) {
        print_rounded(digits, value->cell.real, value->column->decimals);
        if (value->is_best && format != TABLE_PLAIN)
            buffer_printf(out, format == TABLE_LATEX ? "\\textbf{%s}" : "**%s**", digits);
        else
            buffer_append_text(out, digits);
    } else if (format == TABLE_MARKDOWN) {
        escape_for_markdown(out, value->text);
    } else if (format == TABLE_LATEX) {
        escape_for_latex(out, value->text);
    } else {
        escape_for_terminal(out, value->text);
    }
}

static void put_value(struct buffer *out, const struct table_style *style,
                      const struct value *value)
{
    if (style_is_for_people(style))
        put_for_people(out, style->format, value);
    else if (style->format == TABLE_JSON)
        put_json(out, value);
    else
        put_csv(out, style, value);
}

static void repeat_text(struct buffer *out, size_t start, size_t size)
{
    char *end = out->failed ? NULL : buffer_reserve(out, size);
    if (!end)
        return;
    memcpy(end, out->data + start, size);
    out->size += size;
}

static bool competes(const struct column *column)
{
    return column->hints & (LOWEST_IS_BOLD | HIGHEST_IS_BOLD);
}

/* Figures that differ only by their rounding errors share the honour. */
static bool is_best_of_row(const struct table_style *style, const union cell *cells, size_t column)
{
    const double sign = style->schema->columns[column].hints & LOWEST_IS_BOLD ? -1 : 1;
    const double own = cells[column].real;
    for (size_t i = 0; i < style->shown_count; i++)
        if (competes(&style->schema->columns[style->shown[i]]) &&
            sign * (cells[style->shown[i]].real - own) > 1e-9 * fabs(own))
            return false;
    return true;
}

/* Most cells of a ranking are the same as those above them, and copying their text is several times
 * as fast as formatting it. `starts` says where each cell of the row above starts in the text, and
 * where the last ends. It is left saying that of this row. `above` is NULL for a first row. */
static void format_row(struct buffer *out, const struct table_style *style, const struct rows *rows,
                       const union cell *cells, const union cell *above, size_t *restrict starts)
{
    const size_t *shown = style->shown;
    const size_t count = style->shown_count;
    for (size_t i = 0; i < count;) {
        const size_t source = starts[i], shift = out->size - source;
        const size_t first = i;
        for (; above && i < count && cells[shown[i]].integer == above[shown[i]].integer; i++)
            starts[i] += shift;
        if (i > first) {
            repeat_text(out, source, starts[i] - source);
            continue;
        }
        struct value value = {
            .column = &style->schema->columns[shown[i]], .cell = cells[shown[i]], .is_first = !i};
        if (value.column->type == CELL_TEXT)
            value.text = rows_text_of(rows, value.cell);
        value.is_best = competes(value.column) && is_best_of_row(style, cells, shown[i]);
        starts[i++] = out->size;
        put_value(out, style, &value);
    }
    starts[count] = out->size;
    buffer_append_char(out, style->format == TABLE_JSON ? '}' : '\n');
}

void table_format_rows(struct buffer *out, const struct table_style *style, const struct rows *rows,
                       size_t first)
{
    size_t starts[COLUMNS_MAX + 1] = {0};
    const size_t end = rows_size(rows);
    const bool has_bold = competes(&style->schema->columns[style->schema->count - 1]);
    out->failed |= rows->failed;
    for (size_t row = first; row < end && !out->failed; row++) {
        const union cell *above = row > first && !has_bold ? rows_at(rows, row - 1) : NULL;
        format_row(out, style, rows, rows_at(rows, row), above, starts);
    }
}

void table_format_header(struct buffer *out, const struct table_style *style)
{
    static const struct column title = TEXT_COLUMN("");
    if (style->format == TABLE_JSON)
        return;
    for (size_t i = 0; i < style->shown_count; i++) {
        const char *name = style->schema->columns[style->shown[i]].name;
        put_value(out, style,
                  &(struct value){.column = &title, .text = span_of(name), .is_first = !i});
    }
    buffer_append_char(out, '\n');
}

#include "io/table/rows.h"

#include <math.h>

struct schema schema_of(const struct column *columns, size_t count)
{
    struct schema schema = {.count = count};
    memcpy(schema.columns, columns, count * sizeof *columns);
    return schema;
}

size_t schema_find(const struct schema *schema, const char *name)
{
    size_t position = 0;
    while (position < schema->count && strcmp(schema->columns[position].name, name) != 0)
        position++;
    return position;
}

void schema_add(struct schema *schema, struct column column)
{
    schema->columns[schema->count++] = column;
}

culprit_status schema_add_named(struct schema *schema, struct column column, const char *name,
                                culprit_error *error)
{
    if (schema->count == COLUMNS_MAX)
        return fail_argument(error, "more than the limit of %d columns; name fewer formulas",
                             COLUMNS_MAX);
    if (strlen(name) >= sizeof column.name || schema_find(schema, name) < schema->count)
        return fail_argument(
            error,
            "'%.200s' cannot be a column, since it is one already or is longer than "
            "%zu bytes; rename it",
            name, sizeof column.name - 1);
    memcpy(column.name, name, strlen(name) + 1);
    schema_add(schema, column);
    return CULPRIT_OK;
}

void schema_drop(struct schema *schema, const char *name)
{
    const size_t position = schema_find(schema, name);
    if (position == schema->count)
        return;
    schema->count--;
    memmove(&schema->columns[position], &schema->columns[position + 1],
            (schema->count - position) * sizeof *schema->columns);
}

void rows_text(struct rows *rows, struct span text)
{
    if (rows->failed)
        return;
    if (rows->cells.count >= rows->schema->count) {
        const union cell above = rows->cells.items[rows->cells.count - rows->schema->count];
        if (above.integer != BLANK_CELL && span_equal(rows_text_of(rows, above), text)) {
            rows_put(rows, above);
            return;
        }
    }
    rows_count(rows, names_count(&rows->texts));
    if (!names_add(&rows->texts, text))
        rows->failed = true;
}

void rows_blank(struct rows *rows)
{
    const struct column *column = &rows->schema->columns[rows->cells.count % rows->schema->count];
    if (column->type == CELL_REAL)
        rows_real(rows, NAN);
    else
        rows_put(rows, (union cell){.integer = BLANK_CELL});
}

void rows_append(struct rows *rows, const struct rows *more)
{
    rows->failed |= more->failed;
    for (size_t row = 0; !rows->failed && row < rows_size(more); row++) {
        const union cell *cells = rows_at(more, row);
        for (size_t i = 0; i < rows->schema->count; i++) {
            if (rows->schema->columns[i].type == CELL_TEXT && cells[i].integer != BLANK_CELL)
                rows_text(rows, rows_text_of(more, cells[i]));
            else
                rows_put(rows, cells[i]);
        }
    }
}

void rows_pack(struct buffer *out, const struct rows *rows)
{
    out->failed |= rows->failed;
    buffer_append(out, &rows->cells.count, sizeof rows->cells.count);
    buffer_append(out, rows->cells.items, rows->cells.count * sizeof *rows->cells.items);
    buffer_append(out, rows->texts.text.data, rows->texts.text.size);
}

void rows_unpack(struct rows *rows, struct span packed)
{
    size_t count;
    memcpy(&count, packed.data, sizeof count);
    packed = span_from(packed, sizeof count);
    for (size_t i = 0; i < count; i++) {
        union cell cell;
        memcpy(&cell, packed.data, sizeof cell);
        packed = span_from(packed, sizeof cell);
        rows_put(rows, cell);
    }
    buffer_append(&rows->texts.text, packed.data, packed.size);
    if (rows->texts.text.failed || !names_index(&rows->texts))
        rows->failed = true;
}

void rows_clear(struct rows *rows)
{
    rows->cells.count = 0;
    names_clear(&rows->texts);
}

void rows_release(struct rows *rows)
{
    free(rows->cells.items);
    names_release(&rows->texts);
}

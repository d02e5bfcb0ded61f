/* Rows of typed cells, which every study makes. Text in any format, the reports and the public
 * culprit_table are all made from these. */
#pragma once

#include "base/names.h"
#include "io/write/number.h"

enum cell_type { CELL_TEXT, CELL_COUNT, CELL_REAL };

enum column_hint {
    NOT_IN_PLAIN = 1 << 0,   /* a plain table is for a glance, and leaves it out */
    IS_SCORE = 1 << 1,       /* a terminal shows it in yellow to red */
    IS_SOURCE = 1 << 2,      /* the last of a ranking; a plain table drops it if it is empty */
    HOLDS_NUMERALS = 1 << 3, /* JSON has those of its texts that are counts as numbers */
    IN_PAPER = 1 << 4,       /* if any column has this, LaTeX leaves out those that do not */
    LOWEST_IS_BOLD = 1 << 5, /* in Markdown and LaTeX, among such columns of a row */
    HIGHEST_IS_BOLD = 1 << 6,
};

enum { COLUMN_NAME_BYTES = 64 };

struct column {
    char name[COLUMN_NAME_BYTES];
    enum cell_type type;
    int decimals; /* that people are shown, as print_rounded() takes them */
    unsigned hints;
};

/* Each may end with hints. */
/* clang-format off */
#define TEXT_COLUMN(name, ...) {name, CELL_TEXT, 0, __VA_ARGS__}
#define COUNT_COLUMN(name, ...) {name, CELL_COUNT, 0, __VA_ARGS__}
#define REAL_COLUMN(name, ...) {name, CELL_REAL, __VA_ARGS__}
/* clang-format on */

enum { COLUMNS_MAX = 160 };

struct schema {
    struct column columns[COLUMNS_MAX];
    size_t count;
};

struct schema schema_of(const struct column *columns, size_t count);
void schema_add(struct schema *schema, struct column column);

/* With a name that is not known in advance. It is bad usage if that or the table is too long. */
MUST_CHECK culprit_status schema_add_named(struct schema *schema, struct column column,
                                           const char *name, culprit_error *error);
void schema_drop(struct schema *schema, const char *name);

/* Its position; `count` if there is none. */
size_t schema_find(const struct schema *schema, const char *name);

/* A text is its position among the rows' texts. A blank is BLANK_CELL, or NaN for a real. */
union cell {
    int64_t integer;
    double real;
};

enum { BLANK_CELL = -1 };

/* Cells go in from left to right, and a row ends by itself. Start with {schema}. Running out of
 * memory is sticky, as for a buffer. */
struct rows {
    const struct schema *schema;
    VECTOR(union cell) cells;
    struct names texts;
    bool failed;
};

static inline void rows_put_all(struct rows *rows, const union cell *cells, size_t count)
{
    const size_t start = rows->cells.count;
    if (!vector_reserve(&rows->cells, start + count)) {
        rows->failed = true;
        return;
    }
    memcpy(rows->cells.items + start, cells, count * sizeof *cells);
    rows->cells.count = start + count;
}

static inline void rows_put(struct rows *rows, union cell cell)
{
    rows_put_all(rows, &cell, 1);
}

static inline void rows_count(struct rows *rows, uint64_t count)
{
    rows_put(rows, (union cell){.integer = (int64_t)count});
}

static inline void rows_real(struct rows *rows, double value)
{
    rows_put(rows, (union cell){.real = value});
}

/* A text that is the same as the one above it is stored once. */
void rows_text(struct rows *rows, struct span text);
void rows_blank(struct rows *rows);

/* The quicker way to put a text that is known to be the one above, if there is a row above. */
static inline void rows_ditto(struct rows *rows, struct span text)
{
    if (rows->cells.items && rows->cells.count >= rows->schema->count)
        rows_put(rows, rows->cells.items[rows->cells.count - rows->schema->count]);
    else
        rows_text(rows, text);
}

static inline size_t rows_size(const struct rows *rows)
{
    return rows->cells.count ? rows->cells.count / rows->schema->count : 0;
}

static inline const union cell *rows_at(const struct rows *rows, size_t row)
{
    return rows->cells.items + row * rows->schema->count;
}

/* Empty for a blank. */
static inline struct span rows_text_of(const struct rows *rows, union cell cell)
{
    return cell.integer == BLANK_CELL ? span_of("")
                                      : names_span(&rows->texts, (size_t)cell.integer);
}

/* They must have the same columns. */
void rows_append(struct rows *rows, const struct rows *more);

/* As bytes for another process of the same build. Unpacking needs empty rows. */
void rows_pack(struct buffer *out, const struct rows *rows);
void rows_unpack(struct rows *rows, struct span packed);

void rows_clear(struct rows *rows);
void rows_release(struct rows *rows);

#define SCOPED_ROWS(name, of) SCOPED(rows_release) struct rows name = {.schema = (of)}

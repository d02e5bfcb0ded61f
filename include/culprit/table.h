/* Tables: what a study (culprit/study.h) returns, and where it can send them.
 *
 * A table has the columns that the command of the same name prints as CSV, under the same names.
 * Later releases may add columns, so find them by name. The rules at the top of culprit.h hold
 * here too. */
#ifndef CULPRIT_TABLE_H
#define CULPRIT_TABLE_H

#include <culprit.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Reading a table. It is immutable. ---- */

typedef struct culprit_table culprit_table;

/* Exactly one of the arrays is set, and it has a cell for each row. A cell whose value is not known
 * is -1, NaN or NULL; but a text, such as a note, may also be empty. */
typedef struct culprit_column {
    const char *name;
    const int64_t *integers;
    const double *reals;
    const char *const *texts;
} culprit_column;

CULPRIT_API size_t culprit_table_rows(const culprit_table *table);

/* These give all NULLs if there is no such column, as after the last. */
CULPRIT_API culprit_column culprit_table_column_at(const culprit_table *table, size_t index);
CULPRIT_API culprit_column culprit_table_column(const culprit_table *table, const char *name);

CULPRIT_API void culprit_table_free(culprit_table *table);

/* ---- Output: a table as text, or in pieces. Neither needs all of it in memory. ----
 *
 * A call that makes a table takes `out`, for the whole of it, and `output`. Either may be NULL. */

typedef struct culprit_output {
    size_t size;

    /* A file, which is replaced only by the whole table; "-" for the standard output; or NULL for
     * no text. */
    const char *path;
    /* "csv" (the default), "tsv", "json", "table", "markdown", "latex" or, for a ranking, "sarif".
     * The table then has what the command shows in that format, which may be fewer rows, in another
     * order, or with more columns. */
    const char *format;
    /* For a "table" that goes to a terminal. A width of 0 lets lines be as long as they are. */
    uint32_t terminal_width;
    bool terminal_has_colour;

    /* May be NULL. It is lent the rows in order, often a version at a time, on the thread that made
     * the call. Return false to cancel. */
    bool (*on_rows)(void *data, const culprit_table *rows);
    void *data;

    const char *columns; /* for the text: the names of those to write, with commas between */
} culprit_output;

/* clang-format off */
#define CULPRIT_OUTPUT_INIT {sizeof(culprit_output), NULL, NULL, 0, false, NULL, NULL, NULL}
/* clang-format on */

/* ---- Tables that need no study ---- */

/* One part of a spectrum, in the spectrum's order. Indexes count from 0.
 *
 *     "tests"       test (its name), failed (0 or 1), distinct_row (equal for equal coverage)
 *     "components"  component (its name), file, function, line
 *     "faults"      fault (its id), index (of its component), component; a row for each place
 */
CULPRIT_API CULPRIT_CHECK culprit_status culprit_spectrum_table(culprit_table **out,
                                                                const culprit_spectrum *spectrum,
                                                                const char *part,
                                                                const culprit_output *output,
                                                                culprit_error *error);

/* What the library offers here.
 *
 *     "formats"  name, kind ("spectrum", "coverage" or "verdicts"), summary
 *     "machine"  setting, value: the kernel, threads and memory that the context has chosen
 */
CULPRIT_API CULPRIT_CHECK culprit_status culprit_context_table(culprit_table **out,
                                                               culprit_context *context,
                                                               const char *topic,
                                                               const culprit_output *output,
                                                               culprit_error *error);

#ifdef __cplusplus
}
#endif

#endif

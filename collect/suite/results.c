#include "collect/suite/results.h"

#include "base/paths.h"
#include "collect/suite/test_sheet.h"
#include "io/read/tables/sheet.h"
#include "io/write/csv.h"
#include "io/write/workbook.h"

#define RESULT_TITLE "Test result"
#define ACTUAL_TITLE "Actual value"

static const char *const verdict_words[] = {
    [VERDICT_SKIP] = "Skip", [VERDICT_PASS] = "Pass", [VERDICT_FAIL] = "Fail"};

/* The two columns that are ours. Those that the header lacks follow it. */
struct result_columns {
    size_t result, actual, count;
};

struct results {
    struct workbook *book; /* or else: */
    struct buffer text;
    struct csv csv;
};

static void results_release(struct results *results)
{
    workbook_free(results->book);
    buffer_release(&results->text);
}

/* Only if it reads back as the same text, since it may be an argument. */
static bool is_plain_number(struct span text)
{
    uint64_t number;
    const bool is_negative = span_skip_prefix(&text, "-");
    return text.size < 16 && span_to_number(text, &number) &&
           (text.data[0] != '0' || (text.size == 1 && !is_negative));
}

/* A cell that only looks guarded gets a guard too, since reading takes one off. */
static void put_text_cell(struct csv *csv, struct span cell)
{
    if (is_plain_number(cell)) {
        csv_literal(csv, cell);
        return;
    }
    SCOPED_BUFFER(guarded);
    buffer_append_text(&guarded, looks_guarded(cell) ? "'" : "");
    buffer_append(&guarded, cell.data, cell.size);
    csv->out->failed |= guarded.failed;
    csv_text(csv, buffer_span(&guarded));
}

static void put_row(struct results *results, const struct names *cells, bool is_header)
{
    for (size_t i = 0; i < names_count(cells); i++) {
        const struct span cell = names_span(cells, i);
        if (!results->book)
            put_text_cell(&results->csv, cell);
        else if (is_header)
            workbook_title(results->book, cell, 16);
        else if (is_plain_number(cell))
            workbook_number(results->book, strtod(cell.data, NULL));
        else
            workbook_text(results->book, cell);
    }
    if (results->book)
        workbook_end_row(results->book);
    else
        csv_end_row(&results->csv);
}

static size_t column_titled(const struct names *header, const char *titles, size_t *count)
{
    for (size_t column = 0; column < names_count(header); column++)
        if (title_is_among(names_span(header, column), titles))
            return column;
    return (*count)++;
}

static struct result_columns find_columns(const struct names *header)
{
    /* Tests from elsewhere get a column for their names. */
    struct result_columns columns = {.count = MAX(names_count(header), 1)};
    columns.result = column_titled(header, RESULT_TITLES, &columns.count);
    columns.actual = column_titled(header, ACTUAL_TITLES " " VERBATIM_TITLES, &columns.count);
    return columns;
}

static bool any_cell_looks_guarded(const struct suite *suite)
{
    for (size_t i = 0; i < suite->tests.count; i++) {
        const struct names *cells = &suite->tests.items[i].cells;
        for (size_t column = 0; column < names_count(cells); column++)
            if (looks_guarded(names_span(cells, column)))
                return true;
    }
    return false;
}

static char *actual_value(const struct outcome *outcome)
{
    static const char *const endings[ENDINGS] = {"", "(crashed)", "(timed out)", "(wrote too much)",
                                                 "(took too much memory)"};
    const char *gap = *outcome->output && outcome->ending ? " " : "";
    return text_printf("%s%s%s", outcome->output, gap, endings[outcome->ending]);
}

static culprit_status put_header(struct results *results, const struct suite *suite,
                                 struct result_columns columns, culprit_error *error)
{
    SCOPED_NAMES(titles);
    /* A workbook's text is never run, so it gets no guards. */
    const bool is_verbatim = results->book && any_cell_looks_guarded(suite);
    for (size_t column = 0; column < columns.count; column++) {
        struct span title = cell_at(&suite->header, column);
        if (column == columns.actual && is_verbatim)
            title = span_of(VERBATIM_TITLE);
        else if (column == columns.actual && !title_is_among(title, ACTUAL_TITLES))
            title = span_of(ACTUAL_TITLE);
        else if (column >= names_count(&suite->header))
            title = span_of(column == columns.result ? RESULT_TITLE : "TC_ID");
        TRY_MEMORY(names_add(&titles, title), error);
    }
    put_row(results, &titles, true);
    return CULPRIT_OK;
}

static culprit_status put_rows(struct results *results, const struct suite *suite,
                               const struct outcomes *outcomes, culprit_error *error)
{
    const struct result_columns columns = find_columns(&suite->header);
    const bool is_sheet = names_count(&suite->header);
    SCOPED_NAMES(cells);
    TRY(put_header(results, suite, columns, error));
    for (size_t i = 0; i < outcomes->count; i++) {
        const struct test *test = &suite->tests.items[i];
        SCOPED_FREE char *actual = actual_value(&outcomes->items[i]);
        TRY_MEMORY(actual, error);
        names_clear(&cells);
        for (size_t column = 0; column < columns.count; column++) {
            struct span cell = is_sheet ? cell_at(&test->cells, column) : span_of(test->name);
            if (column == columns.result)
                cell = span_of(verdict_words[outcomes->items[i].verdict]);
            else if (column == columns.actual)
                cell = span_of(actual);
            TRY_MEMORY(names_add(&cells, cell), error);
        }
        put_row(results, &cells, false);
    }
    return CULPRIT_OK;
}

/* A line such as sep=: can choose a separator that is not otherwise quoted. */
static char *spell_cell(const char *text, char separator)
{
    SCOPED_BUFFER(cell);
    put_text_cell(&(struct csv){.out = &cell, .dialect = CSV_SHEET}, span_of(text));
    const char *spelt = buffer_text(&cell);
    if (cell.failed)
        return NULL;
    const char *quote = *spelt != '"' && strchr(spelt, separator) ? "\"" : "";
    return text_printf("%s%s%s", quote, spelt, quote);
}

culprit_status results_write_back(const char *path, const struct own_sheet *sheet,
                                  const struct suite *suite, const struct outcomes *outcomes,
                                  culprit_error *error)
{
    const struct result_columns columns = find_columns(&suite->header);
    struct row_edit edit = {.row_end = suite->header_end,
                            .columns = {columns.result, columns.actual}};
    if (columns.result >= names_count(&suite->header))
        edit.values[0] = RESULT_TITLE;
    if (columns.actual >= names_count(&suite->header))
        edit.values[1] = any_cell_looks_guarded(suite) ? VERBATIM_TITLE : ACTUAL_TITLE;
    SCOPED_BUFFER(text);
    size_t offset = 0;
    own_sheet_edit(&text, sheet, &offset, &edit);
    for (size_t i = 0; i < outcomes->count; i++) {
        SCOPED_FREE char *actual = actual_value(&outcomes->items[i]);
        SCOPED_FREE char *cell = actual ? spell_cell(actual, sheet->separator) : NULL;
        TRY_MEMORY(cell, error);
        edit.row_end = suite->tests.items[i].row_end;
        edit.values[0] = verdict_words[outcomes->items[i].verdict];
        edit.values[1] = cell;
        own_sheet_edit(&text, sheet, &offset, &edit);
    }
    buffer_append(&text, sheet->text.data + offset, sheet->text.size - offset);
    return own_sheet_replace(sheet, path, &text, error);
}

culprit_status results_write(const char *path, const struct suite *suite,
                             const struct outcomes *outcomes, culprit_error *error)
{
    const struct span ending = span_of(path_ending(path));
    SCOPED(results_release)
    struct results results = {0};
    results.csv = (struct csv){
        .out = &results.text,
        .dialect = CSV_SHEET,
        .separator = span_is_caseless(ending, ".tsv") ? '\t' : ',',
    };
    if (span_is_caseless(ending, ".xlsx")) {
        TRY(workbook_create(&results.book, path, error));
        workbook_keep_controls(results.book);
        workbook_begin_sheet(results.book, "Tests");
    }
    TRY(put_rows(&results, suite, outcomes, error));
    return results.book ? workbook_commit(results.book, error)
                        : publish_text(path, &results.text, error);
}

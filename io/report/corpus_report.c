#include "io/report/corpus_report.h"

#include "io/report/page.h"
#include "io/table/rows.h"
#include "io/write/workbook.h"

#include <math.h>

enum { PAGE_FORMULAS_MAX = 200, PAGE_RESULTS_MAX = 5000000 };

/* Titles as workbook_titles() takes them. The page has these figures in the same order. */
#define SUMMARY_FIGURES "exam_expected:14 exam_best exam_worst rcc top1 top3 top5 top10 mfr map"
#define VERSION_FIGURES "exam_expected:14 best_rank worst_rank expected_rank:14"

/* Some of a table's columns. */
struct selection {
    culprit_column columns[COLUMNS_MAX];
    size_t count;
};

static struct selection select_columns(const culprit_table *table, const char *titles)
{
    struct selection selection = {0};
    for (struct span rest = span_of(titles); rest.size;) {
        struct span title = span_next_field(&rest, ' ');
        span_split(title, ':', &title, NULL);
        for (size_t i = 0; culprit_table_column_at(table, i).name; i++)
            if (span_is(title, culprit_table_column_at(table, i).name))
                selection.columns[selection.count++] = culprit_table_column_at(table, i);
    }
    return selection;
}

static double number_at(const culprit_column *column, size_t row)
{
    return column->reals ? column->reals[row] : (double)column->integers[row];
}

void corpus_report_release(struct corpus_report *report)
{
    culprit_table_free(report->summary);
    culprit_table_free(report->versions);
    for (size_t i = 0; i < COUNT_OF(report->contests); i++)
        culprit_table_free(report->contests[i]);
}

culprit_status corpus_page_check_size(size_t formulas, uint64_t results, culprit_error *error)
{
    if (formulas > PAGE_FORMULAS_MAX || results > PAGE_RESULTS_MAX)
        return fail_limit(error,
                          "more than a page's limit of %d formulas, or of %d results; choose some "
                          "with `formula` or `select`",
                          PAGE_FORMULAS_MAX, PAGE_RESULTS_MAX);
    return CULPRIT_OK;
}

static void put_members(struct buffer *data, const struct selection *members, size_t row)
{
    for (size_t i = 0; i < members->count; i++) {
        const culprit_column *column = &members->columns[i];
        if (column->texts)
            page_text(data, column->name, span_of(column->texts[row]));
        else
            page_number(data, column->name, number_at(column, row));
    }
}

static void put_array(struct buffer *data, const struct selection *figures, size_t row)
{
    json_open(data, NULL, '[');
    for (size_t i = 0; i < figures->count; i++)
        page_number(data, NULL, number_at(&figures->columns[i], row));
    json_close(data, ']');
}

static void put_summary(struct buffer *data, const struct corpus_report *report)
{
    const size_t rows = culprit_table_rows(report->summary);
    const culprit_column formulas = culprit_table_column(report->summary, "formula");
    const struct selection figures = select_columns(report->summary, SUMMARY_FIGURES);
    json_open(data, "formulas", '[');
    for (size_t row = 0; row < rows; row += report->dedups)
        page_text(data, NULL, span_of(formulas.texts[row]));
    json_close(data, ']');
    json_open(data, "summaries", '[');
    for (size_t row = 0; row < rows; row++)
        put_array(data, &figures, row);
    json_close(data, ']');
}

static void put_versions(struct buffer *data, const struct corpus_report *report)
{
    const culprit_table *table = report->versions;
    const size_t rows_each = culprit_table_rows(report->summary);
    const culprit_column names = culprit_table_column(table, "version");
    const culprit_column ranks = culprit_table_column(table, "best_rank");
    const struct selection facts = select_columns(table, "program status tests failing lines");
    const struct selection figures = select_columns(table, VERSION_FIGURES);
    json_open(data, "versions", '[');
    for (size_t first = 0; first < culprit_table_rows(table); first += rows_each) {
        json_open(data, NULL, '{');
        page_text(data, "name", span_of(names.texts[first]));
        put_members(data, &facts, first);
        json_open(data, "results", '[');
        for (size_t row = first; row < first + rows_each && !isnan(ranks.reals[row]); row++)
            put_array(data, &figures, row);
        json_close(data, ']');
        json_close(data, '}');
    }
    json_close(data, ']');
}

static void put_contests(struct buffer *data, const culprit_table *contests)
{
    const struct selection members = select_columns(contests, "a b wins losses lead p");
    json_open(data, NULL, '[');
    for (size_t row = 0; row < culprit_table_rows(contests); row++) {
        json_open(data, NULL, '{');
        put_members(data, &members, row);
        json_close(data, '}');
    }
    json_close(data, ']');
}

/* The data that web/study/corpus.js shows. */
culprit_status write_corpus_page(const char *path, const struct corpus_report *report,
                                 culprit_error *error)
{
    SCOPED_BUFFER(data);
    json_open(&data, NULL, '{');
    json_count(&data, "dedups", report->dedups);
    json_count(&data, "dedup", report->starts_distinct);
    page_text(&data, "settings", span_of(report->settings));
    put_summary(&data, report);
    put_versions(&data, report);
    json_open(&data, "contests", '[');
    for (size_t i = 0; i < COUNT_OF(report->contests) && report->contests[i]; i++)
        put_contests(&data, report->contests[i]);
    json_close(&data, ']');
    json_close(&data, '}');
    return page_write(path, PAGE_CORPUS, &data, error);
}

static void put_sheet(struct workbook *book, const char *name, const culprit_table *table,
                      const char *titles)
{
    const struct selection shown = select_columns(table, titles);
    workbook_begin_sheet(book, name);
    workbook_titles(book, titles);
    for (size_t row = 0; row < culprit_table_rows(table); row++) {
        for (size_t i = 0; i < shown.count; i++) {
            if (shown.columns[i].texts)
                workbook_text(book, span_of(shown.columns[i].texts[row]));
            else
                workbook_number(book, number_at(&shown.columns[i], row));
        }
        workbook_end_row(book);
    }
}

culprit_status write_corpus_workbook(const char *path, const struct corpus_report *report,
                                     culprit_error *error)
{
    SCOPED(workbook_drop) struct workbook *book = NULL;
    TRY(workbook_create(&book, path, error));
    put_sheet(book, "Metrics", report->summary, "formula:14 dedup versions " SUMMARY_FIGURES);
    put_sheet(
        book, "Versions", report->versions,
        "version:24 program:14 formula:14 dedup status:20 tests failing lines " VERSION_FIGURES);
    return workbook_commit(book, error);
}

/* A table as people make them: a header, then a row for each test, with perhaps its name, a column
 * for each component, and a verdict. */
#include "io/read/format.h"
#include "io/read/sheet.h"

#define NO_COLUMN SIZE_MAX

struct plain_table {
    struct reading *reading;
    struct names header; /* until the first test, only a candidate */
    size_t verdict_column, name_column;

    /* Whether the first component's cells count up by one, as row numbers would. */
    uint64_t previous_first;
    bool first_counts_up;
};

static bool recognize(struct span head)
{
    if (looks_like_xlsx(head))
        return true;
    /* Prose can end a line with "result", but seldom has a row of numbers after it. */
    size_t numbers = 0, verdicts = 0, fields = 0;
    for (size_t start = 0, end = 0; end <= head.size; end++) {
        if (end < head.size && !memchr(",;\t|\r\n \"", head.data[end], 8))
            continue;
        const struct span field = {head.data + start, end - start};
        uint64_t number;
        fields += field.size > 0;
        numbers += span_to_number(field, &number);
        verdicts += is_verdict_word(field) || title_is_among(field, VERDICT_TITLES);
        start = end + 1;
    }
    return verdicts && 10 * numbers >= fields;
}

/* Only whether a count is zero matters, so its decimal and thousands marks need not be told apart.
 */
static bool parse_cell(struct span cell, bool *ran)
{
    size_t digits = 0, size = 0;
    for (*ran = false;
         size < cell.size && (is_digit(cell.data[size]) || memchr(".,' ", cell.data[size], 4));
         size++) {
        digits += is_digit(cell.data[size]);
        *ran |= cell.data[size] > '0';
    }
    if (digits && size == cell.size)
        return true;
    struct span exponent = span_from(cell, size);
    uint64_t number;
    if (digits && (span_skip_prefix(&exponent, "e") || span_skip_prefix(&exponent, "E"))) {
        span_skip_prefix(&exponent, "+");
        return span_to_number(exponent, &number);
    }
    *ran = title_is_among(cell, "true yes x \xe2\x97\x8f \xe2\x80\xa2 \xe2\x9c\x93");
    return *ran || !cell.size || title_is_among(cell, "false no");
}

static size_t find_verdict_column(const struct names *header, const struct names *first_test)
{
    size_t titled = NO_COLUMN;
    for (size_t column = 0; column < names_count(header); column++) {
        if (!title_is_among(names_span(header, column), VERDICT_TITLES))
            continue;
        /* A component may be called "status" too. */
        if (is_verdict_word(cell_at(first_test, column)))
            return column;
        titled = column;
    }
    const size_t last = names_count(header) - 1;
    return titled == NO_COLUMN || is_verdict_word(cell_at(first_test, last)) ? last : titled;
}

static bool is_component(const struct plain_table *table, size_t column)
{
    return column != table->verdict_column && column != table->name_column;
}

static culprit_status take_header(struct plain_table *table, const struct names *first_test,
                                  culprit_error *error)
{
    const struct names *header = &table->header;
    table->verdict_column = find_verdict_column(header, first_test);
    const struct span verdict_title = names_span(header, table->verdict_column);
    bool ran;
    /* A column of 0 and 1 may well be titled "failed". */
    if (parse_cell(verdict_title, &ran) ||
        (is_verdict_word(verdict_title) &&
         is_verdict_word(cell_at(first_test, table->verdict_column))))
        return fail_input(
            error, "the table needs a header above its first test, naming every column: the test, "
                   "each component, and 'result'");
    const size_t first = table->verdict_column == 0;
    const struct span title = cell_at(header, first);
    const bool has_names = !title.size || title_is_among(title, TEST_TITLES) ||
                           !parse_cell(cell_at(first_test, first), &ran);
    table->name_column = has_names ? first : NO_COLUMN;

    SCOPED_NAMES(components);
    for (size_t column = 0; column < names_count(header); column++) {
        if (is_component(table, column) && !names_span(header, column).size)
            return fail_input(error, "column %zu has no title in the header; name its component",
                              column + 1);
        if (is_component(table, column))
            TRY(add_checked_name(&components, names_span(header, column), error));
    }
    if (!names_count(&components))
        return fail_input(error, "the table has no column for a component; if it holds only "
                                 "verdicts, give it to --verdicts");
    table->first_counts_up = !has_names;
    return reading_begin(table->reading, &components);
}

static culprit_status take_test(struct plain_table *table, const struct sheet_row *row,
                                culprit_error *error)
{
    const struct reading *reading = table->reading;
    const size_t width = names_count(&table->header);
    if (names_count(row->cells) > width || row->width < width)
        return fail_input(
            error,
            "the row has %zu cells, and the header %zu; give every row a cell for each column",
            row->width < width ? row->width : names_count(row->cells), width);
    enum verdict verdict;
    TRY(parse_verdict(&verdict, cell_at(row->cells, table->verdict_column),
                      reading->origin->fail_value, error));
    if (verdict == VERDICT_SKIP)
        return CULPRIT_OK;
    uint64_t first = 0;
    table->first_counts_up &=
        span_to_number(cell_at(row->cells, table->verdict_column == 0), &first) &&
        (reading->spectrum->tests ? first == table->previous_first + 1 : first <= 1);
    table->previous_first = first;

    struct draft *draft;
    TRY(builder_lend_blank(reading->builder, &draft, error));
    for (size_t column = 0, component = 0; column < width; column++) {
        const struct span cell = cell_at(row->cells, column);
        bool ran = false;
        if (is_component(table, column) && !parse_cell(cell, &ran))
            return fail_input(error, "column %zu ('%.100s') holds '%.*s'; write 0, 1 or a count",
                              column + 1, names_at(&table->header, column), SPAN_ARGS(cell));
        if (ran)
            bit_set(draft->bits, component);
        component += is_component(table, column);
    }
    if (table->name_column != NO_COLUMN)
        TRY(add_checked_name(&reading->spectrum->test_names,
                             cell_at(row->cells, table->name_column), error));
    draft_seal(reading->builder, draft, verdict == VERDICT_FAIL);
    return builder_commit(reading->builder, 1, error);
}

/* Rows above the header are titles, and are known by being narrower than what follows them. */
static bool is_title(const struct names *candidate, const struct names *next)
{
    bool ran;
    const size_t width = names_count(next);
    const bool next_is_a_test = is_verdict_word(names_span(next, width - 1)) && width > 1 &&
                                parse_cell(names_span(next, width - 2), &ran);
    return names_count(candidate) < 2 || (names_count(candidate) < width && !next_is_a_test);
}

static culprit_status take_row(void *data, const struct sheet_row *row, culprit_error *error)
{
    struct plain_table *table = data;
    if (!table->reading->builder && is_title(&table->header, row->cells)) {
        names_clear(&table->header);
        TRY_MEMORY(names_add_all(&table->header, row->cells), error);
        return CULPRIT_OK;
    }
    if (!table->reading->builder)
        TRY(take_header(table, row->cells, error));
    return take_test(table, row, error);
}

static void table_release(struct plain_table *table)
{
    names_release(&table->header);
}

static culprit_status read_table(struct reading *reading)
{
    enum { ROWS_THAT_CONVINCE = 4 };
    culprit_error *error = reading->error;
    const char *path = reading->origin->file->path;
    SCOPED(table_release) struct plain_table table = {.reading = reading};
    SCOPED_STREAM(stream);
    TRY(stream_open(&stream, reading->context, reading->origin->file, error));
    TRY(sheet_read(stream, take_row, &table, error));
    if (!reading->builder)
        return fail_input(
            error, "%s: no test is in the table; it needs a header, and then a row for each test",
            path);
    if (table.first_counts_up && reading->spectrum->tests >= ROWS_THAT_CONVINCE)
        return fail_input(
            error,
            "%s: column '%.100s' counts up like row numbers; title it 'test' if it is that, "
            "and otherwise put a column of test names before it",
            path, names_at(&reading->spectrum->component_names, 0));
    return CULPRIT_OK;
}

const struct format format_table = {
    .name = "table",
    .summary = "CSV, TSV or xlsx with a row for each test; read only when named directly",
    .recognize = recognize,
    .read = read_table,
    .only_when_named = true,
};

/* A table as people make them: a header, then a row for each test, with perhaps its name, a column
 * for each component, and a verdict. */
#include "io/read/formats/table.h"

#include "io/read/reading.h"
#include "io/read/tables/footer.h"
#include "io/read/tables/remarks.h"
#include "io/read/tables/sheet.h"

#define NO_COLUMN SIZE_MAX

struct plain_table {
    struct reading *reading;
    struct names header; /* until the first test, only a candidate */
    bool has_layout;
    size_t verdict_column, name_column, first_component;
    size_t used_width;        /* up to the last column that is read */
    struct column_scan *scan; /* which outlasts one pass through the file */
    bool is_scanning;

    uint64_t *sums; /* of each column so far, to know a row of totals by */
    struct footer footer;
    struct oddities notes; /* to the right of the last title */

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
        if (end < head.size && !is_one_of(head.data[end], ",;\t|\r\n \""))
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

static struct span take_digits(struct span *rest, bool *nonzero)
{
    size_t size = 0;
    for (; size < rest->size && is_digit(rest->data[size]); size++)
        *nonzero |= rest->data[size] != '0';
    const struct span digits = span_before(*rest, size);
    *rest = span_from(*rest, size);
    return digits;
}

/* A count may have marks between its thousands, zeros after a decimal mark, or an exponent. A true
 * fraction, such as a duration, is no count. */
static bool parse_cell(struct span cell, bool *ran)
{
    *ran = false;
    struct span rest = cell;
    if (!take_digits(&rest, ran).size) {
        *ran = title_is_among(cell, "true yes x \xe2\x97\x8f \xe2\x80\xa2 \xe2\x9c\x93");
        return *ran || !cell.size || title_is_among(cell, "false no");
    }
    bool is_whole = true;
    while (rest.size && is_one_of(rest.data[0], ".,' ")) {
        bool nonzero = false;
        rest = span_from(rest, 1);
        const size_t digits = take_digits(&rest, &nonzero).size;
        is_whole &= (digits == 3 && *ran) || (!nonzero && !rest.size);
    }
    uint64_t exponent;
    if (!span_skip_prefix(&rest, "e") && !span_skip_prefix(&rest, "E"))
        return is_whole && !rest.size;
    span_skip_prefix(&rest, "+");
    return span_to_number(rest, &exponent);
}

static bool is_count(struct span cell)
{
    bool ran;
    return parse_cell(cell, &ran);
}

/* Where the verdicts are if no title says so: last, but for any remarks after them. */
static size_t default_verdict_column(const struct names *header, const struct names *first_test)
{
    size_t last = names_count(header) - 1;
    while (last > 1 && is_remarks_title(names_span(header, last)) &&
           (!is_verdict_word(cell_at(first_test, last)) ||
            is_verdict_word(cell_at(first_test, last - 1))))
        last--;
    return last;
}

static culprit_status find_verdict_column(struct plain_table *table, const struct names *first_test,
                                          culprit_error *error)
{
    const struct names *header = &table->header;
    const size_t last = default_verdict_column(header, first_test);
    /* A component may be called "status" too, so columns of words come before those of numbers. */
    for (int wants_word = 1; wants_word >= 0; wants_word--) {
        size_t found = NO_COLUMN;
        for (size_t column = 0; column < names_count(header); column++) {
            const struct span title = names_span(header, column);
            const bool is_titled = title_is_among(title, VERDICT_TITLES) ||
                                   (!wants_word && title_is_among(title, "passed failed"));
            if (!is_titled || (wants_word && !is_verdict_word(cell_at(first_test, column))))
                continue;
            if (found != NO_COLUMN)
                return fail_two_verdict_columns(header, found, column, error);
            found = column;
        }
        table->verdict_column = found == NO_COLUMN ? last : found;
        if (found != NO_COLUMN || is_verdict_word(cell_at(first_test, last)))
            break;
    }
    return CULPRIT_OK;
}

/* Whether a column of text is a remark that comes before the names, and not the names. */
static bool precedes_names(const struct names *header, const struct names *first_test,
                           size_t column)
{
    const struct span title = names_span(header, column);
    if (!title.size || title_is_among(title, TEST_TITLES))
        return false;
    for (size_t later = column + 1; later < names_count(header); later++)
        if (title_is_among(names_span(header, later), TEST_TITLES) &&
            (is_remarks_title(title) || !is_count(cell_at(first_test, later))))
            return true;
    return false;
}

/* The columns before the first component are labels: an index, an id or a name. */
static void find_labels(struct plain_table *table, const struct names *first_test)
{
    const struct names *header = &table->header;
    size_t column = 0;
    bool ran, has_text = false;
    table->name_column = NO_COLUMN;
    for (; column < names_count(header); column++) {
        const struct span title = names_span(header, column), cell = cell_at(first_test, column);
        const bool is_text = !parse_cell(cell, &ran);
        if (column == table->verdict_column)
            continue;
        if (is_text && precedes_names(header, first_test, column))
            break;
        if (has_text || (title.size && !is_text && !title_is_among(title, TEST_TITLES)) ||
            (table->name_column != NO_COLUMN && !title_is_among(title, TEST_NAME_TITLES)))
            break;
        table->name_column = title.size || cell.size ? column : NO_COLUMN;
        has_text = is_text;
    }
    table->first_component = column;
    for (; table->name_column == NO_COLUMN && column < names_count(header); column++) {
        const struct span title = names_span(header, column);
        const bool is_text = !is_count(cell_at(first_test, column));
        if (title_is_among(title, is_text ? TEST_TITLES : "test testname testcase testid tcid"))
            table->name_column = column;
    }
}

static bool is_component(const struct plain_table *table, size_t column)
{
    return table->scan->columns.items[column].is_data;
}

static culprit_status find_layout(struct plain_table *table, const struct names *first_test,
                                  culprit_error *error)
{
    const struct names *header = &table->header;
    TRY(find_verdict_column(table, first_test, error));
    const struct span verdict_title = names_span(header, table->verdict_column);
    /* A column of 0 and 1 may well be titled "failed". */
    if (is_count(verdict_title) || (is_verdict_word(verdict_title) &&
                                    is_verdict_word(cell_at(first_test, table->verdict_column))))
        return fail_input(error, "the table needs a header above its first test, naming every "
                                 "column: the test, each component, and 'result'");
    find_labels(table, first_test);
    table->has_layout = true;

    /* A later pass keeps the columns as the scan left them. */
    for (size_t column = table->scan->columns.count; column < names_count(header); column++) {
        const bool is_data = column >= table->first_component && column != table->verdict_column &&
                             column != table->name_column;
        TRY_MEMORY(vector_push(&table->scan->columns, (struct column){.is_data = is_data}), error);
    }
    if (table->scan->columns.count != names_count(header))
        return fail_input(error, "the file changed while it was being read; try again");
    return CULPRIT_OK;
}

static culprit_status begin_spectrum(struct plain_table *table, culprit_error *error)
{
    const struct names *header = &table->header;
    SCOPED_NAMES(components);
    for (size_t column = 0; column < names_count(header); column++) {
        if (is_component(table, column) || column == table->verdict_column ||
            column == table->name_column)
            table->used_width = column + 1;
        if (!is_component(table, column))
            continue;
        if (!names_span(header, column).size)
            return fail_input(error, "column %zu has no title in the header; name its component",
                              column + 1);
        if (!names_count(&components))
            table->first_component = column;
        TRY(add_checked_name(&components, names_span(header, column), error));
    }
    if (!names_count(&components))
        return fail_input(error, "the table has no column for a component; if it holds only "
                                 "verdicts, give it to `verdicts`");
    table->first_counts_up = table->name_column == NO_COLUMN;
    table->sums = allocate_zeroed(names_count(header), sizeof *table->sums);
    TRY_MEMORY(table->sums, error);
    return reading_begin(table->reading, &components);
}

static bool has_verdict(const struct plain_table *table, const struct names *cells)
{
    enum verdict verdict;
    culprit_error ignored;
    return parse_verdict(&verdict, cell_at(cells, table->verdict_column),
                         table->reading->origin->fail_value, &ignored) == CULPRIT_OK;
}

/* The cell that says what a row is. Without a column of names it may be where the verdict goes. */
static struct span label_of(const struct plain_table *table, const struct names *cells)
{
    const struct span first = first_filled_cell(cells);
    const struct span name = cell_at(cells, table->name_column);
    if (name.size)
        return name;
    return is_count(first) ? cell_at(cells, table->verdict_column) : first;
}

static uint64_t hits_in(struct span cell, bool ran)
{
    uint64_t hits;
    return ran && span_to_number(cell, &hits) ? hits : ran;
}

/* What the components' cells say about a row that may be a summary. */
struct row_traits {
    bool adds_up;      /* each is the sum of its column */
    bool has_mark;     /* one is 0, 1 or a word for them */
    bool has_non_mark; /* one is something else */
};

static struct row_traits traits_of(const struct plain_table *table, const struct names *cells)
{
    struct row_traits traits = {.adds_up = table->reading->spectrum->tests > 1};
    for (size_t column = 0; column < table->used_width; column++) {
        if (!is_component(table, column))
            continue;
        const struct span cell = cell_at(cells, column);
        bool ran;
        const bool is_valid = parse_cell(cell, &ran);
        const uint64_t hits = hits_in(cell, ran);
        traits.adds_up &= is_valid && hits == table->sums[column];
        traits.has_mark |= cell.size && is_valid && hits <= 1;
        traits.has_non_mark |= !is_valid || hits > 1;
    }
    return traits;
}

static bool is_summary(const struct plain_table *table, const struct names *cells)
{
    const struct span label = label_of(table, cells);
    const struct span verdict = cell_at(cells, table->verdict_column);
    const bool is_nameless = !label.size && table->name_column != NO_COLUMN;
    if (!is_nameless && !is_summary_label(label))
        return false;
    const struct row_traits traits = traits_of(table, cells);
    /* Verdicts that are numbers have a sum too. */
    if (has_verdict(table, cells))
        return !is_verdict_word(verdict) && traits.adds_up &&
               (traits.has_non_mark || is_total_label(label));
    if (is_total_label(label) || traits.adds_up)
        return true;
    const bool may_be_mistyped =
        verdict.size && !is_digit(verdict.data[0]) && verdict.data != label.data;
    return !is_nameless && !may_be_mistyped && (traits.has_non_mark || !traits.has_mark);
}

static culprit_status check_width(struct plain_table *table, const struct sheet_row *row,
                                  culprit_error *error)
{
    const size_t width = names_count(&table->header), filled = names_count(row->cells);
    const bool is_short = row->width < table->used_width;
    if (is_short || !has_only_notes_beyond(row->cells, width))
        return fail_input(
            error,
            "the row has %zu cells, and the header %zu; give every row a cell for each column",
            is_short ? row->width : filled, width);
    if (filled > width)
        oddities_add(&table->notes, names_span(row->cells, filled - 1));
    return CULPRIT_OK;
}

static culprit_status take_test(struct plain_table *table, const struct sheet_row *row,
                                culprit_error *error)
{
    const struct reading *reading = table->reading;
    TRY(check_width(table, row, error));
    enum verdict verdict;
    TRY(parse_verdict(&verdict, cell_at(row->cells, table->verdict_column),
                      reading->origin->fail_value, error));
    TRY(footer_check_test_may_follow(&table->footer, error));
    if (verdict == VERDICT_SKIP)
        return CULPRIT_OK;
    uint64_t first = 0;
    table->first_counts_up &=
        span_to_number(cell_at(row->cells, table->first_component), &first) &&
        (reading->spectrum->tests ? first == table->previous_first + 1 : first <= 1);
    table->previous_first = first;

    struct draft *draft;
    TRY(builder_lend_blank(reading->builder, &draft, error));
    for (size_t column = 0, component = 0; column < table->used_width; column++) {
        if (!is_component(table, column))
            continue;
        const struct span cell = cell_at(row->cells, column);
        if (cell.size == 1 && is_digit(cell.data[0])) {
            draft->bits[component / 64] |= (uint64_t)(cell.data[0] != '0') << component % 64;
            table->sums[column] += (uint64_t)(cell.data[0] - '0');
            component++;
            continue;
        }
        bool ran;
        if (!parse_cell(cell, &ran))
            return fail_input(
                error,
                "column %zu ('%.100s') holds '%.*s'; write 0, 1 or a count, or remove the column",
                column + 1, names_at(&table->header, column), SPAN_ARGS(cell));
        if (ran)
            bit_set(draft->bits, component);
        table->sums[column] += hits_in(cell, ran);
        component++;
    }
    if (table->name_column != NO_COLUMN)
        TRY(add_checked_name(&reading->spectrum->test_names,
                             cell_at(row->cells, table->name_column), error));
    draft_seal(reading->builder, draft, verdict == VERDICT_FAIL);
    return builder_commit(reading->builder, 1, error);
}

/* Whether the candidate titles a column as the verdicts, and the next row has one there. */
static bool titles_a_verdict(const struct names *candidate, const struct names *next)
{
    for (size_t column = 0; column < names_count(candidate); column++)
        if (title_is_among(names_span(candidate, column), VERDICT_TITLES) &&
            is_verdict_word(cell_at(next, column)))
            return true;
    return false;
}

static bool looks_like_header(const struct names *cells)
{
    size_t last = names_count(cells) - 1;
    while (last > 1 && is_remarks_title(names_span(cells, last)))
        last--;
    return last > 0 && title_is_among(names_span(cells, last), VERDICT_TITLES);
}

/* Rows above the header are titles. They are narrower than what follows, or that is a header. */
static bool is_title(const struct names *candidate, const struct names *next)
{
    const size_t width = names_count(next);
    if (names_count(candidate) < 2)
        return true;
    if (titles_a_verdict(candidate, next))
        return false;
    const bool next_is_a_test = width > 1 && is_verdict_word(names_span(next, width - 1)) &&
                                is_count(names_span(next, width - 2));
    return looks_like_header(next) || (names_count(candidate) < width && !next_is_a_test);
}

static culprit_status take_row(void *data, const struct sheet_row *row, culprit_error *error)
{
    struct plain_table *table = data;
    const struct names *cells = row->cells;
    if (!table->has_layout && is_title(&table->header, cells)) {
        names_clear(&table->header);
        TRY_MEMORY(names_add_all(&table->header, cells), error);
        return CULPRIT_OK;
    }
    if (!table->has_layout)
        TRY(find_layout(table, cells, error));
    if (table->is_scanning) {
        if (has_verdict(table, cells) && !is_total_label(label_of(table, cells)))
            column_scan_add_row(table->scan, cells, is_count);
        return CULPRIT_OK;
    }
    if (!table->reading->builder)
        TRY(begin_spectrum(table, error));

    const struct span label = label_of(table, cells);
    if (is_summary(table, cells))
        footer_add(&table->footer, label, is_total_label(label));
    else if (!has_verdict(table, cells) &&
             is_footnote(cells, cell_at(cells, table->verdict_column)))
        footer_add(&table->footer, first_filled_cell(cells), false);
    else
        return take_test(table, row, error);
    return CULPRIT_OK;
}

static void table_release(struct plain_table *table)
{
    names_release(&table->header);
    free(table->sums);
}

static culprit_status read_tests(struct plain_table *table)
{
    enum { ROWS_THAT_CONVINCE = 4 };
    const struct reading *reading = table->reading;
    culprit_error *error = reading->error;
    const struct file *file = reading->origin->file;
    TRY(sheet_read_file(reading->context, file, take_row, table, error));
    if (!reading->builder || (!reading->spectrum->tests && table->footer.rows.count))
        return fail_input(
            error, "%s: no test is in the table; it needs a header, and then a row for each test",
            file->path);
    if (table->first_counts_up && reading->spectrum->tests >= ROWS_THAT_CONVINCE)
        return fail_input(
            error,
            "%s: column '%.100s' counts up like row numbers; title it 'test' if it is that, "
            "and otherwise put a column of test names before it",
            file->path, names_at(&reading->spectrum->component_names, 0));

    struct names *warnings = &reading->spectrum->warnings;
    TRY(warn_of_remarks(&table->scan->passed_over, warnings, error));
    if (table->notes.count)
        TRY_MEMORY(names_add_printf(warnings,
                                    "passed over the text beyond the last title in %zu of the "
                                    "rows, such as '%s'",
                                    table->notes.count, table->notes.example),
                   error);
    return footer_warn(&table->footer, warnings, error);
}

/* Most tables have no remarks and are read once. One that is refused, or that has a telling title,
 * is scanned, and is read again if some of its columns turn out to be remarks. */
static culprit_status read_without_remarks(struct reading *reading)
{
    SCOPED(column_scan_release) struct column_scan scan = {0};
    SCOPED(table_release) struct plain_table first = {.reading = reading, .scan = &scan};
    const culprit_status status = read_tests(&first);
    const bool is_in_doubt =
        status == CULPRIT_BAD_INPUT || (status == CULPRIT_OK && header_needs_scan(&first.header));
    if (!first.has_layout || !is_in_doubt)
        return status;

    SCOPED(table_release)
    struct plain_table second = {.reading = reading, .scan = &scan, .is_scanning = true};
    TRY(sheet_read_file(reading->context, reading->origin->file, take_row, &second,
                        reading->error));
    column_scan_judge(&scan, &second.header);
    if (!scan.passed_over.count)
        return status;

    culprit_builder_free(TAKE(reading->builder));
    SCOPED(table_release) struct plain_table third = {.reading = reading, .scan = &scan};
    return read_tests(&third);
}

static culprit_status read_table(struct reading *reading)
{
    const culprit_status status = read_without_remarks(reading);
    if (status == CULPRIT_BAD_INPUT)
        xlsx_mention_later_sheets(reading->context, reading->origin->file, reading->error);
    return status;
}

const struct format format_table = {
    .name = "table",
    .summary = "CSV, TSV or xlsx with a row for each test; read only when named directly",
    .recognize = recognize,
    .read = read_table,
    .only_when_named = true,
};

/* A table of test and verdict. It needs a header only if it has other columns too. */
#include "io/read/format.h"
#include "io/read/sheet.h"

struct verdict_table {
    struct verdicts *verdicts;
    size_t name_column, verdict_column;
    bool has_header, has_begun;
};

static struct span unquoted(struct span text)
{
    text = span_trim(text);
    span_skip_prefix(&text, "\"");
    span_skip_suffix(&text, "\"");
    return text;
}

/* Most lines must be a name and a verdict, with no number between them as coverage would have. */
static bool recognize(struct span head)
{
    size_t lines = 0, matching = 0;
    const char ending = span_contains(head, "\n") ? '\n' : '\r';
    while (head.size) {
        struct span line = span_next_field(&head, ending);
        while (line.size && memchr(",;\t\r ", line.data[line.size - 1], 5))
            line.size--;
        size_t start = line.size;
        while (start && !memchr(",;\t| ", line.data[start - 1], 5))
            start--;
        const struct span before = span_trim(span_before(line, start ? start - 1 : 0));
        struct span previous;
        uint64_t number;
        const bool is_coverage = start &&
                                 span_split_last(before, line.data[start - 1], NULL, &previous) &&
                                 span_to_number(unquoted(previous), &number);
        lines += line.size > 0;
        matching +=
            before.size && !is_coverage && is_verdict_word(unquoted(span_from(line, start)));
    }
    return matching && 2 * matching + 1 >= lines;
}

static bool take_header(struct verdict_table *table, const struct names *cells)
{
    size_t name = SIZE_MAX, verdict = SIZE_MAX;
    for (size_t column = names_count(cells); column-- > 0;) {
        if (title_is_among(names_span(cells, column), VERDICT_TITLES))
            verdict = column;
        else if (title_is_among(names_span(cells, column), "test name testname testcase") ||
                 (name == SIZE_MAX && title_is_among(names_span(cells, column), TEST_TITLES)))
            name = column;
    }
    /* "test,failed" heads a column of 0 and 1, but "test,fail" may as well be a test. */
    if (verdict == SIZE_MAX && name == 0 && names_count(cells) == 2 &&
        (!is_verdict_word(names_span(cells, 1)) ||
         table->verdicts->fail_value != FAIL_VALUE_UNKNOWN))
        verdict = 1;
    if (verdict == SIZE_MAX)
        return false;
    table->verdict_column = verdict;
    table->name_column = name != SIZE_MAX ? name : verdict == 0;
    return true;
}

static culprit_status take_row(void *data, const struct sheet_row *row, culprit_error *error)
{
    struct verdict_table *table = data;
    struct verdicts *verdicts = table->verdicts;
    const size_t width = names_count(row->cells);
    if (!table->has_begun && !table->has_header) {
        table->has_header = width > 1 && take_header(table, row->cells);
        if (table->has_header || width == 1)
            return CULPRIT_OK;
    }
    table->has_begun = true;
    if (!table->has_header && width != 2)
        return fail_input(
            error, "expected a test's name and its verdict; quote a name that holds the separator, "
                   "or add a header with 'test' and 'result'");
    const struct span name = cell_at(row->cells, table->name_column);
    enum verdict verdict;
    TRY(parse_verdict(&verdict, cell_at(row->cells, table->verdict_column), verdicts->fail_value,
                      error));
    const uint32_t known = name_set_find(&verdicts->names, name);
    if (known != NAME_NOT_FOUND && verdicts->outcomes.items[known] != verdict)
        return fail_input(error, "test '%.*s' has two different verdicts; keep one",
                          SPAN_ARGS(name));
    return verdicts_add(verdicts, name, verdict, error);
}

static culprit_status read_verdict_table(struct verdicts *verdicts, struct stream *stream,
                                         culprit_error *error)
{
    struct verdict_table table = {verdicts, .name_column = 0, .verdict_column = 1};
    return sheet_read(stream, take_row, &table, error);
}

const struct format format_verdict_table = {
    .name = "verdicts",
    .summary = "CSV, TSV or xlsx with a test's name and pass or fail on each row",
    .recognize = recognize,
    .read_verdicts = read_verdict_table,
};

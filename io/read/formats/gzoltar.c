/* GZoltar's text forms, 1.7 and older: a matrix, its components in `spectra`, and perhaps `tests`.
 * The files that end in .csv are not CSV: nothing in them is quoted, until a spreadsheet saves
 * them. */
#include "io/read/formats/gzoltar.h"

#include "engine/spectrum/limits.h"
#include "io/read/formats/matrix.h"
#include "io/read/oddities.h"

#include <inttypes.h>

#define SEPARATORS ",;\t"

static const struct file *find_in_folder(const struct folder *folder)
{
    /* Without a matrix, `spectra` still claims the folder, so that reading it says what is wrong.
     */
    const struct file *spectra = folder_find(folder, "spectra");
    const struct file *matrix = folder_find(folder, "matrix");
    return spectra && matrix ? matrix : spectra;
}

static bool is_number(struct span text)
{
    uint64_t number;
    return span_to_number(text, &number);
}

static bool is_java_name_part(char c)
{
    return is_letter(c) || is_digit(c) || c == '.' || c == '$' || c == '_' || (c & 0x80);
}

static bool is_java_name(struct span text)
{
    for (size_t i = 0; i < text.size; i++)
        if (!is_java_name_part(text.data[i]))
            return false;
    return text.size > 0;
}

/* Appends a quoted cell, and moves past it. False if text follows its closing quote. */
static bool take_quoted_cell(struct buffer *out, struct span *rest, char separator)
{
    span_skip_prefix(rest, "\"");
    for (;;) {
        const struct span text = span_next_field(rest, '"');
        buffer_append(out, text.data, text.size);
        if (!span_skip_prefix(rest, "\""))
            break;
        buffer_append_char(out, '"');
    }
    return !span_next_field(rest, separator).size;
}

/* A spreadsheet splits a line at its commas, and saves the cells with quotes, with its own
 * separator, and padded to the widest row. This gives back the line as GZoltar wrote it.
 * `separator` is 0 unless the header shows such a file; without it, only quoted lines and empty
 * rows are changed. */
static struct span restore_line(struct span line, char separator, struct buffer *spare)
{
    const bool may_be_empty_row = span_starts_with(line, ",") && span_ends_with(line, ",");
    if (!separator && !span_starts_with(line, "\"") && !may_be_empty_row)
        return line;
    if (!separator)
        separator = ',';
    spare->size = 0;
    /* Only a stack trace may go on to the next line, so a lone first quote belongs to a name. */
    if (span_starts_with(line, "\"") && !span_contains(span_from(line, 1), "\""))
        return line;
    for (struct span rest = line; rest.size; buffer_append_char(spare, ',')) {
        if (rest.data[0] != '"') {
            const struct span cell = span_next_field(&rest, separator);
            buffer_append(spare, cell.data, cell.size);
        } else if (!take_quoted_cell(spare, &rest, separator)) {
            return line;
        }
    }
    struct span restored = buffer_span(spare);
    while (span_skip_suffix(&restored, ","))
        continue;
    return span_trim(restored);
}

/* The separator of a header that a spreadsheet has changed, or 0. */
static char spreadsheet_separator(struct span header)
{
    if (span_contains(header, ";"))
        return ';';
    if (span_contains(header, "\t"))
        return '\t';
    return span_starts_with(header, "\"") || span_ends_with(header, ",") ? ',' : '\0';
}

/* Older versions may append a score: shop.Cart#41,0.5 */
static struct span without_score(struct span name)
{
    struct span plain, score, line;
    if (!span_split_last(name, ',', &plain, &score) || !span_split_last(plain, '#', NULL, &line) ||
        !is_number(line) || !score.size)
        return name;
    for (size_t i = 0; i < score.size; i++)
        if (!is_digit(score.data[i]) && !is_one_of(score.data[i], ".-E") && !span_is(score, "NaN"))
            return name;
    return plain;
}

/* FLITSR marks a faulty line with the ids of its bugs: shop$Cart#add(int):41:0:3 */
static struct span take_bug_ids(struct span *name)
{
    struct span signature, rest, line, ids;
    if (!span_split_last(*name, ')', &signature, &rest) || !span_skip_prefix(&rest, ":") ||
        !span_split(rest, ':', &line, &ids) || !is_number(line) || !span_contains(signature, "#"))
        return span_of("");
    name->size -= ids.size + 1;
    return ids;
}

/* Where a name in GZoltar's own form ends, as shop$Cart#add(int):41 or shop.Cart#41 does, if
 * another cell follows it; otherwise 0. */
static size_t end_before_cell(struct span line)
{
    const char *const limit = line.data + line.size;
    const char *const hash = memchr(line.data, '#', line.size);
    if (!hash)
        return 0;
    const char *number = hash + 1;
    if (number < limit && !is_digit(*number)) {
        const char *bracket = memchr(number, ')', (size_t)(limit - number));
        if (!bracket || bracket + 1 == limit || bracket[1] != ':')
            return 0;
        number = bracket + 2;
    }
    const char *end = number;
    while (end < limit && (is_digit(*end) || *end == ':'))
        end++;
    if (end == number || end == limit || !is_one_of(*end, SEPARATORS))
        return 0;
    const struct span class = span_before(line, (size_t)(hash - line.data));
    return is_java_name(class) ? (size_t)(end - line.data) : 0;
}

/* The first comma outside brackets, or the end. */
static size_t end_of_first_column(struct span line)
{
    size_t depth = 0;
    for (size_t i = 0; i < line.size; i++) {
        if (line.data[i] == '(')
            depth++;
        else if (line.data[i] == ')' && depth)
            depth--;
        else if (line.data[i] == ',' && !depth)
            return i;
    }
    return line.size;
}

/* Whether this is shop$Cart#add(int;int):41, with a spreadsheet's separator where GZoltar wrote
 * commas. A JVM descriptor has semicolons too, but it has slashes or a return type as well. */
static bool has_changed_commas(struct span name)
{
    if (!memchr(name.data, ';', name.size) && !memchr(name.data, '\t', name.size))
        return false;
    struct span method, parameters, rest;
    if (!span_split(name, '(', &method, &rest) || !span_split(rest, ')', &parameters, &rest))
        return false;
    if (!span_contains(method, "#") || !span_skip_prefix(&rest, ":"))
        return false;
    if (!is_number(span_next_field(&rest, ':')))
        return false;
    for (size_t i = 0; i < parameters.size; i++)
        if (!is_java_name_part(parameters.data[i]) && !is_one_of(parameters.data[i], "[];\t"))
            return false;
    return !span_ends_with(parameters, ";");
}

static struct span with_commas(struct span name, struct buffer *spare)
{
    spare->size = 0;
    for (size_t i = 0; i < name.size; i++) {
        if (is_one_of(name.data[i], SEPARATORS))
            buffer_append_char(spare, ',');
        else
            buffer_append_char(spare, name.data[i]);
    }
    return buffer_span(spare);
}

struct component_list {
    char separator;        /* 0 unless the header shows that a spreadsheet saved the file */
    bool has_more_columns; /* by its header */
    struct buffer row, name;
    struct oddities added_cells;
};

static void component_list_release(struct component_list *list)
{
    buffer_release(&list->row);
    buffer_release(&list->name);
}

/* Returns whether the line is a header. */
static bool take_spectra_header(struct component_list *list, struct span line)
{
    const char separator = spreadsheet_separator(line);
    struct span titles = restore_line(line, separator, &list->row);
    const struct span first = span_next_field(&titles, ',');
    if (!span_is_caseless(first, "name") && !span_is_caseless(first, "component"))
        return false;
    list->separator = separator;
    list->has_more_columns = titles.size && !span_is_caseless(titles, "ochiai");
    return true;
}

static bool is_padding(struct span text)
{
    while (text.size && is_one_of(text.data[0], SEPARATORS))
        text = span_from(text, 1);
    return !text.size;
}

/* Undoes what a spreadsheet and its user did to a line. The name is empty if the row was. */
static culprit_status restore_component(struct span *name, struct component_list *list,
                                        const struct stream *stream, culprit_error *error)
{
    const struct span row = without_score(restore_line(*name, list->separator, &list->row));
    size_t end = end_before_cell(row);
    if (!end)
        end = list->has_more_columns ? end_of_first_column(row) : row.size;
    *name = end < row.size ? span_trim(span_before(row, end)) : row;
    if (!is_padding(span_from(row, end)))
        oddities_add_printf(&list->added_cells, "%s:%" PRIu64 ": '%.*s'", stream->file->name,
                            stream->line, SPAN_ARGS(span_from(row, end + 1)));
    if (has_changed_commas(*name))
        *name = with_commas(*name, &list->name);
    TRY_MEMORY(!list->row.failed && !list->name.failed, error);
    return CULPRIT_OK;
}

static culprit_status read_spectra(struct component_list *list, struct stream *stream,
                                   struct names *names, struct faults *faults, culprit_error *error)
{
    for (bool first = true;; first = false) {
        struct span name;
        TRY(stream_filled_line(stream, &name, error));
        if (!name.data)
            return CULPRIT_OK;
        if (first && take_spectra_header(list, name))
            continue;
        if (span_has_any(name, SEPARATORS "\""))
            TRY(restore_component(&name, list, stream, error));
        if (!name.size)
            continue;
        struct span ids = take_bug_ids(&name);
        TRY(stream_blame(stream, add_checked_name(names, name, error), error));
        while (ids.size)
            TRY(faults_add(faults, (uint32_t)names_count(names) - 1, name,
                           span_next_field(&ids, ':'), error));
    }
}

/* Such as 81234, 1.5E+6 or "1,234". */
static bool looks_like_runtime(struct span text)
{
    while (text.size && is_one_of(text.data[0], " \"-.<"))
        text = span_from(text, 1);
    return !text.size || is_digit(text.data[0]);
}

/* Names and stack traces both hold commas, so the name ends at the first ",OUTCOME,runtime,". */
static bool split_test(struct span line, bool any_runtime, struct span *name, bool *failed)
{
    for (struct span rest = line; span_split(rest, ',', NULL, &rest);) {
        struct span after = rest;
        const struct span outcome = span_trim(span_next_field(&after, ','));
        *failed = span_is_caseless(outcome, "FAIL") || span_is_caseless(outcome, "ERROR");
        if (!*failed && !span_is_caseless(outcome, "PASS"))
            continue;
        *name = span_before(line, line.size - rest.size - 1);
        if (any_runtime || looks_like_runtime(span_next_field(&after, ',')))
            return true;
    }
    return false;
}

static bool is_unquoted_when_read(struct span name)
{
    SCOPED_BUFFER(spare);
    return !span_equal(restore_line(name, 0, &spare), name);
}

bool gzoltar_keeps_component(struct span name)
{
    struct span kept = without_score(name);
    take_bug_ids(&kept);
    return kept.size == name.size && !is_unquoted_when_read(name) && !end_before_cell(name) &&
           !has_changed_commas(name);
}

bool gzoltar_keeps_test(struct span name)
{
    struct span kept;
    bool failed;
    return !split_test(name, false, &kept, &failed) && !is_unquoted_when_read(name);
}

struct test_list {
    struct stream *stream;
    char separator;
    bool rows_end_in_cr;
    struct buffer row, spare;
    struct oddities stray_lines;
    uint64_t first_stray_line;
};

static void test_list_release(struct test_list *list)
{
    buffer_release(&list->row);
    buffer_release(&list->spare);
}

/* Without a header, the file lists test classes, which are unrelated to the rows. */
static culprit_status find_header(struct test_list *list, bool *found, culprit_error *error)
{
    enum { TITLE_LINES_MAX = 10 };
    *found = false;
    for (size_t i = 0; i <= TITLE_LINES_MAX && !*found; i++) {
        struct span line;
        TRY(stream_filled_line(list->stream, &line, error));
        if (!line.data)
            break;
        list->separator = spreadsheet_separator(line);
        list->rows_end_in_cr = list->stream->line_ended_in_lone_cr;
        line = restore_line(line, list->separator, &list->spare);
        TRY_MEMORY(!list->spare.failed, error);
        span_next_field(&line, ',');
        const struct span second = span_trim(span_next_field(&line, ','));
        *found = span_is_caseless(second, "outcome") || span_is_caseless(second, "Pass-Fail");
    }
    return CULPRIT_OK;
}

/* GZoltar takes the line feeds out of a stack trace, but leaves the carriage returns. At the end,
 * out->data is NULL. */
static culprit_status next_row(struct test_list *list, struct span *out, culprit_error *error)
{
    list->row.size = 0;
    do {
        TRY(stream_line(list->stream, LINE_BYTES_MAX, out, error));
        if (!out->data)
            break;
        if (list->row.size < LINE_BYTES_MAX) {
            buffer_append(&list->row, out->data, out->size);
            buffer_append_char(&list->row, ' ');
        }
    } while (list->stream->line_ended_in_lone_cr && !list->rows_end_in_cr);
    if (list->row.size)
        *out = restore_line(span_trim(buffer_span(&list->row)), list->separator, &list->spare);
    TRY_MEMORY(!list->row.failed && !list->spare.failed, error);
    return CULPRIT_OK;
}

static bool is_java_frame(struct span word)
{
    struct span method;
    return span_split(word, '(', &method, NULL) && span_contains(method, ".");
}

culprit_status gzoltar_add_failure(culprit_spectrum *spectrum, struct span name, struct span trace,
                                   culprit_error *error)
{
    trace = span_trim(trace);
    SCOPED_BUFFER(text);
    for (size_t i = 0; i < MIN(trace.size, FAILURE_BYTES_MAX); i++) {
        struct span rest = span_from(trace, i);
        const bool begins_cause = span_starts_with(rest, " Caused by: ");
        const bool begins_frame =
            span_skip_prefix(&rest, " at ") && is_java_frame(span_next_field(&rest, ' '));
        if (begins_frame || begins_cause)
            buffer_append_text(&text, begins_frame ? "\n\t" : "\n");
        else
            buffer_append_char(&text, (char)(trace.data[i] ? trace.data[i] : '?'));
    }
    buffer_append_char(&text, '\n');
    TRY_MEMORY(!text.failed, error);
    TRY_MEMORY(!trace.size || (names_add(&spectrum->failures, name) &&
                               names_add(&spectrum->failures, buffer_span(&text))),
               error);
    return CULPRIT_OK;
}

/* The row ends with the outcome, the runtime and the stack trace. */
static culprit_status take_failure(culprit_spectrum *spectrum, struct span name, struct span row,
                                   culprit_error *error)
{
    struct span trace = span_from(row, name.size + 1);
    span_next_field(&trace, ',');
    span_next_field(&trace, ',');
    return gzoltar_add_failure(spectrum, name, trace, error);
}

static culprit_status take_test(const struct reading *reading, struct test_list *list,
                                struct span row)
{
    culprit_error *error = reading->error;
    culprit_spectrum *spectrum = reading->spectrum;
    const struct stream *stream = list->stream;
    struct span name;
    bool failed;
    if (!split_test(row, false, &name, &failed) && !split_test(row, true, &name, &failed)) {
        if (!list->stray_lines.count)
            list->first_stray_line = stream->line;
        oddities_add_printf(&list->stray_lines, "%s:%" PRIu64 ": '%.*s'", stream->file->name,
                            stream->line, SPAN_ARGS(row));
        return CULPRIT_OK;
    }
    const size_t test = names_count(&spectrum->test_names);
    if (test < spectrum->tests && failed != spectrum->test_failed.items[test])
        return fail_line(stream, error,
                         "test '%.*s' %s here, but row %zu of %s says otherwise; both files must "
                         "come from one run",
                         SPAN_ARGS(name), failed ? "fails" : "passes", test + 1,
                         reading->origin->file->path);
    TRY(stream_blame(stream, add_checked_name(&spectrum->test_names, name, error), error));
    return failed ? take_failure(spectrum, name, row, error) : CULPRIT_OK;
}

/* A line that is not a test is harmless as long as the tests still match the matrix's rows. */
static culprit_status read_tests(const struct reading *reading, struct stream *stream)
{
    culprit_error *error = reading->error;
    culprit_spectrum *spectrum = reading->spectrum;
    SCOPED(test_list_release) struct test_list list = {.stream = stream};
    bool has_header;
    TRY(find_header(&list, &has_header, error));
    if (!has_header)
        return CULPRIT_OK;
    for (struct span row = span_of(""); row.data;) {
        TRY(next_row(&list, &row, error));
        if (row.size)
            TRY(take_test(reading, &list, row));
    }
    const size_t count = names_count(&spectrum->test_names);
    if (count < spectrum->tests && list.stray_lines.count)
        return fail_input(error,
                          "%s:%" PRIu64
                          ": expected a name, then PASS or FAIL, then a runtime, with commas "
                          "between; correct the file or remove it",
                          stream->file->path, list.first_stray_line);
    if (count != spectrum->tests)
        return fail_input(error,
                          "%s lists %zu tests, but %s has %u rows; both files must come from "
                          "one run",
                          stream->file->path, count, reading->origin->file->path, spectrum->tests);
    TRY(oddities_warn(&list.stray_lines, &spectrum->warnings,
                      "passed over a line that is not a test",
                      "the other lines agree with the matrix", error));
    return CULPRIT_OK;
}

/* Which of two copies is current is anyone's guess, so say which was read. */
static culprit_status warn_of_other_copies(const struct reading *reading, const struct file *used,
                                           const char *stem)
{
    const struct folder *folder = reading->origin->folder;
    for (size_t i = 0; file_has_stem(used, stem) && i < folder->files.count; i++) {
        const struct file *other = folder->files.items[i];
        if (strcmp(other->name, used->name) != 0 && file_has_stem(other, stem))
            TRY_MEMORY(names_add_printf(&reading->spectrum->warnings, "read %s and ignored %s",
                                        used->name, other->name),
                       reading->error);
    }
    return CULPRIT_OK;
}

static culprit_status read_gzoltar(struct reading *reading)
{
    culprit_error *error = reading->error;
    const struct file *file = reading->origin->file;
    if (file_has_stem(file, "spectra"))
        return fail_input(error, "%s: there is no matrix or matrix.txt beside it; add that",
                          file->path);
    SCOPED_STREAM(spectra);
    TRY(reading_open_beside(reading, "spectra", &spectra));
    if (!spectra)
        return fail_input(error,
                          "%s: there is no spectra or spectra.csv beside it to name the "
                          "components; add that, with a name on each line",
                          file->path);
    SCOPED_NAMES(names);
    SCOPED(faults_release) struct faults faults = {0};
    SCOPED(component_list_release) struct component_list list = {0};
    TRY(read_spectra(&list, spectra, &names, &faults, error));
    TRY(reading_begin(reading, &names));
    reading->spectrum->faults = faults;
    faults = (struct faults){0};
    TRY(oddities_warn(&list.added_cells, &reading->spectrum->warnings,
                      "passed over the cells after a component's name",
                      "if they are part of the name, join them to it with another character",
                      error));
    TRY(warn_of_other_copies(reading, file, "matrix"));
    TRY(warn_of_other_copies(reading, spectra->file, "spectra"));

    SCOPED_STREAM(matrix);
    SCOPED_STREAM(tests);
    TRY(stream_open(&matrix, reading->context, file, error));
    TRY(matrix_read(reading, matrix, spectra->file->path));
    TRY(reading_open_beside(reading, "tests", &tests));
    return tests ? read_tests(reading, tests) : CULPRIT_OK;
}

const struct format format_gzoltar = {
    .name = "gzoltar",
    .summary = "GZoltar's matrix and spectra, 1.7 and older",
    .recognize = looks_like_matrix,
    .find_in_folder = find_in_folder,
    .read = read_gzoltar,
};

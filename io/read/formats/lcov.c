/* LCOV tracefiles, from lcov 1.x and 2.x and the many tools that imitate it. */
#include "io/read/coverage/feed.h"
#include "io/read/syntax/limits.h"
#include "io/read/syntax/titles.h"

#include <xxhash.h>

/* What the line before was, which decides what a line with no tag can be. */
enum previous_line { OTHER_LINE, SOURCE_LINE, UNUSED_LINE };

struct lcov {
    struct feed *feed;
    struct buffer test, source;
    uint32_t first, last; /* of the latest FNL, which the FNA lines after it name */
    enum previous_line previous;
    uint32_t named_test;   /* the one in `test`, */
    bool knows_named_test; /* once it has been looked up */

    /* Of the current record. */
    bool in_record, is_inline_script, has_lines_hit;
    struct source_outline outline;
    uint64_t first_line, end; /* as skip_known_records() saw them; the end is an offset */

    /* Of the whole file. */
    bool has_records, has_lines, has_lines_found, has_stray_lines, names_tests;
    bool cannot_be_cut;     /* into records, without being parsed */
    struct buffer baseline; /* the source of a record with no test and no line run */
};

#define ONLY_TOTALS                                                                \
    "it holds only totals (LF and LH) and no lines (DA); export it again without " \
    "--summary-only"

static bool starts_record(struct span line)
{
    return span_starts_with(line, "SF:") || span_starts_with(line, "KF:");
}

static bool has_tag(struct span line)
{
    size_t size = 0;
    while (size < line.size && line.data[size] >= 'A' && line.data[size] <= 'Z')
        size++;
    return size && span_starts_with(span_from(line, size), ":");
}

static bool recognize(struct span head)
{
    const char ending = span_contains(head, "\n") ? '\n' : '\r';
    while (head.size) {
        const struct span line = span_trim(span_next_field(&head, ending));
        if (starts_record(line))
            return true;
        if (line.size && line.data[0] != '#' && !has_tag(line) && !span_is(line, "end_of_record"))
            return false;
    }
    return false;
}

static bool could_be(struct span ending, struct span head)
{
    if (title_is_among(ending, "info lcov"))
        return true;
    const bool may_be_data = !ending.size || title_is_among(ending, "dat txt out cov");
    return may_be_data && span_contains(head, "\nSF:") && span_contains(head, "\nDA:");
}

static bool is_flattened(struct span name)
{
    for (size_t i = 0; i < name.size; i++)
        if (!is_letter(name.data[i]) && !is_digit(name.data[i]) && name.data[i] != '_')
            return false;
    return true;
}

/* What people call the output of lcov --initial. */
static bool is_baseline_name(struct span name)
{
    return span_contains(name, "base") || span_contains(name, "initial");
}

static culprit_status commit_record(struct lcov *lcov, struct span source)
{
    struct feed *feed = lcov->feed;
    const struct span name = buffer_span(&lcov->test);
    if (name.size && !lcov->knows_named_test)
        TRY(feed_find_test(feed, name, is_flattened(name), &lcov->named_test));
    lcov->knows_named_test = true;
    uint32_t test = name.size ? lcov->named_test : NO_TEST;
    lcov->names_tests |= test != NO_TEST;
    /* Some tools put the suite's name in TN, and then the file's name is the test's. */
    if (test == NO_TEST)
        TRY(feed_find_own_test(feed, &test));
    if (test != NO_TEST)
        return feed_commit(feed, test, source);

    if (feed_any_ran(feed)) {
        if (!name.size)
            return feed_commit_own(feed, source);
        TRY(feed_unknown_test(feed, name));
    } else if (!name.size) {
        if (!lcov->baseline.size)
            buffer_append(&lcov->baseline, source.data, source.size);
    } else if (is_baseline_name(name)) {
        TRY(feed_oddity(feed, BASELINE, name));
    } else {
        TRY(feed_unknown_test(feed, name));
    }
    return feed_commit(feed, NO_TEST, source);
}

static culprit_status end_record(struct lcov *lcov)
{
    struct feed *feed = lcov->feed;
    TRY_MEMORY(!lcov->test.failed && !lcov->source.failed, feed->error);
    if (lcov->has_lines_hit && !feed->lines.count)
        return fail_input(feed->error, ONLY_TOTALS);
    lcov->has_lines |= feed->lines.count > 0;
    lcov->in_record = false;
    feed->context.signature = feed_hash_lines(feed);
    feed->context.outline = feed_outline(feed, &lcov->outline) ? &lcov->outline : NULL;
    if (!feed->lines.count)
        feed_never_remember(feed);
    return commit_record(lcov, buffer_span(&lcov->source));
}

static culprit_status take_line_data(struct feed *feed, struct span fields)
{
    const struct span number = span_next_field(&fields, ',');
    const struct span count = span_next_field(&fields, ',');
    const uint64_t checksum = fields.size ? XXH3_64bits(fields.data, fields.size) | 1 : 0;
    return feed_counted_line(feed, number, count, checksum);
}

/* FN:first,name or FN:first,last,name. A name may hold commas. */
static culprit_status take_function(struct feed *feed, struct span fields)
{
    struct span name = fields, second, rest;
    const uint32_t first = line_number_or_odd(span_next_field(&name, ','));
    if (!name.size)
        return feed_oddity(feed, ODD_FUNCTION, fields);
    if (span_split(name, ',', &second, &rest) && line_number_or_odd(second) != ODD_LINE)
        return feed_function(feed, rest, first, line_number_or_odd(second));
    return feed_function(feed, name, first, 0);
}

/* Branches, functions and totals. None of them says whether a line ran. */
static culprit_status take_detail(struct lcov *lcov, struct span tag, struct span fields)
{
    uint64_t total;
    if (span_is(tag, "FNL")) {
        span_next_field(&fields, ',');
        lcov->first = line_number_or_odd(span_next_field(&fields, ','));
        lcov->last = fields.size ? line_number_or_odd(fields) : 0;
    } else if (span_is(tag, "FNA")) {
        span_next_field(&fields, ',');
        span_next_field(&fields, ',');
        return feed_function(lcov->feed, fields, lcov->first, lcov->last);
    } else if (span_is(tag, "LF")) {
        lcov->has_lines_found |= span_to_number(fields, &total) && total;
    } else if (span_is(tag, "LH")) {
        lcov->has_lines_hit |= span_to_number(fields, &total) && total;
    }
    return CULPRIT_OK;
}

static bool is_detail(struct span tag)
{
    static const char *const tags[] = {"LF",   "LH", "FNL",  "FNA",  "FNF", "FNH", "BRF", "BRH",
                                       "BRDA", "FN", "FNDA", "MCDC", "MCF", "MCH", "VER", "BA"};
    for (size_t i = 0; i < COUNT_OF(tags); i++)
        if (span_is(tag, tags[i]))
            return true;
    return false;
}

/* Whether a line could be what is left of one that names a test, a source file or a line. */
static bool may_be_damaged(struct span line)
{
    struct span tag = line;
    span_split(line, ':', &tag, NULL);
    const bool lost_colon =
        !has_tag(line) && (span_starts_with(line, "DA") || span_starts_with(line, "TN") ||
                           span_starts_with(line, "SF"));
    return lost_colon || title_is_among(tag, "da tn sf") || span_contains(line, "DA:") ||
           span_contains(line, "TN:") || memchr(line.data, '\0', line.size);
}

/* Browsers name an inline script by a URL that holds its text, line breaks and all. */
static bool is_url(struct span source)
{
    size_t size = 0;
    while (size < source.size && is_letter(source.data[size]))
        size++;
    return size > 1 && span_starts_with(span_from(source, size), ":");
}

static culprit_status take_stray_line(struct lcov *lcov, struct span line,
                                      enum previous_line previous)
{
    struct feed *feed = lcov->feed;
    const struct span source = buffer_span(&lcov->source);
    if (previous == SOURCE_LINE && is_url(source)) {
        lcov->is_inline_script = true;
        return feed_oddity(feed, ODD_RECORD, source);
    }
    /* Among a record's lines, one with no tag can only be trusted to continue a name. */
    const bool is_harmless = !lcov->in_record || has_tag(line) || previous != OTHER_LINE;
    if (!is_harmless || may_be_damaged(line))
        return fail_input(feed->error, "not a line of an LCOV tracefile; generate the file again");
    lcov->previous = previous;
    lcov->has_stray_lines = true;
    return feed_oddity(feed, ODD_RECORD, line);
}

static culprit_status take_name(struct lcov *lcov, struct span fields, bool is_source)
{
    if (lcov->in_record && (is_source || lcov->feed->lines.count))
        return fail_input(
            lcov->feed->error,
            "the record before this lacks its end_of_record; generate the file again");
    if (is_source) {
        lcov->in_record = lcov->has_records = true;
        lcov->has_lines_hit = false;
        lcov->first = lcov->last = 0;
        lcov->previous = SOURCE_LINE;
    } else {
        span_skip_suffix(&fields, ",diff");
        lcov->knows_named_test = false;
        feed_never_remember(lcov->feed);
    }
    struct buffer *name = is_source ? &lcov->source : &lcov->test;
    fields = span_trim(fields);
    name->size = 0;
    buffer_append(name, fields.data, fields.size);
    return CULPRIT_OK;
}

static culprit_status take_line(struct lcov *lcov, struct span line)
{
    struct feed *feed = lcov->feed;
    if (lcov->is_inline_script && !starts_record(line)) {
        if (span_is(line, "end_of_record"))
            lcov->is_inline_script = lcov->in_record = false;
        return CULPRIT_OK;
    }
    if (line.data[0] == '#')
        return CULPRIT_OK;
    const enum previous_line previous = lcov->previous;
    lcov->previous = OTHER_LINE;
    struct span tag = span_of(""), fields = span_of("");
    span_split(line, ':', &tag, &fields);
    if (span_is(tag, "FN") && lcov->in_record) {
        lcov->previous = UNUSED_LINE;
        return take_function(feed, fields);
    }
    if (span_is(tag, "DA")) {
        if (!lcov->in_record)
            return fail_input(feed->error, "DA comes before any SF; generate the file again");
        return take_line_data(feed, fields);
    }
    if (starts_record(line) || span_is(tag, "TN"))
        return take_name(lcov, fields, starts_record(line));
    if (span_is(line, "end_of_record"))
        return lcov->in_record ? end_record(lcov) : CULPRIT_OK;
    if (is_detail(tag)) {
        lcov->previous = UNUSED_LINE;
        return lcov->in_record ? take_detail(lcov, tag, fields) : CULPRIT_OK;
    }
    return take_stray_line(lcov, line, previous);
}

/* lcov -a keeps a baseline's records, with no test name, beside those of the tests. A whole file of
 * them is a baseline only if it is called one: it may be a test that crashed. */
static culprit_status check_baseline(struct lcov *lcov)
{
    struct feed *feed = lcov->feed;
    const struct span source = buffer_span(&lcov->baseline);
    TRY_MEMORY(!lcov->baseline.failed, feed->error);
    if (!source.size || lcov->names_tests)
        return CULPRIT_OK;
    if (is_baseline_name(feed->part->stem))
        return feed_oddity(feed, BASELINE, source);
    return feed_commit_own(feed, source);
}

static culprit_status end_file(struct lcov *lcov)
{
    culprit_error *error = lcov->feed->error;
    if (lcov->in_record)
        return fail_input(error, "the file ends inside a record; it may be cut short");
    if (lcov->has_stray_lines && !lcov->has_records)
        return fail_input(error, "not an LCOV tracefile: it has no SF line; generate it again");
    if (lcov->has_lines_found && !lcov->has_lines)
        return fail_input(error, ONLY_TOTALS);
    return check_baseline(lcov);
}

static void lcov_release(struct lcov *lcov)
{
    buffer_release(&lcov->test);
    buffer_release(&lcov->source);
    buffer_release(&lcov->baseline);
}

/* Takes the records at the front that have been seen before. */
static culprit_status skip_known_records(struct lcov *lcov)
{
    struct feed *feed = lcov->feed;
    struct stream *stream = feed->stream;
    while (!lcov->cannot_be_cut) {
        struct span bytes;
        TRY(stream_peek(stream, strlen("SF:"), &bytes, feed->error));
        if (!starts_record(bytes))
            break;
        TRY(stream_peek_through(stream, "end_of_record", RECORD_BYTES_MAX, &bytes, feed->error));
        lcov->cannot_be_cut = !bytes.size;
        const size_t text_size = bytes.size;
        TRY(stream_peek(stream, text_size + 2, &bytes, feed->error));
        struct span rest = span_from(bytes, text_size);
        if (!text_size || !(span_skip_prefix(&rest, "\n") || span_skip_prefix(&rest, "\r\n")))
            break;
        bytes.size -= rest.size;
        lcov->first_line = stream->line;
        lcov->end = stream_offset(stream) + bytes.size;
        const struct record *record = feed_recall(feed, bytes, 0);
        if (!record)
            break;
        stream_skip(stream, bytes.size);
        stream->line += record->line_breaks;
        lcov->has_records = lcov->has_lines = true;
        lcov->previous = OTHER_LINE;
        feed->context.signature = record->signature;
        TRY(stream_blame(stream, commit_record(lcov, record->path), feed->error));
    }
    return CULPRIT_OK;
}

/* The commonest of the lines that is_detail() knows and take_detail() has no use for. */
static bool skip_unused_line(struct span *rest)
{
    if (!span_starts_with(*rest, "BRDA:") && !span_starts_with(*rest, "FNDA:"))
        return false;
    size_t size = 0;
    while (size < rest->size && rest->data[size] != '\n' && rest->data[size] != '\r')
        size++;
    *rest = span_from(*rest, size);
    return true;
}

/* Takes the lines at hand that have the usual form, DA:12,3. Any other is left to take_line(). */
static culprit_status take_plain_lines(struct lcov *lcov)
{
    struct stream *stream = lcov->feed->stream;
    for (struct span bytes = stream_at_hand(stream);;) {
        struct span rest = bytes;
        uint32_t line, count;
        const bool is_data = span_skip_prefix(&rest, "DA:");
        const bool is_plain = is_data ? span_take_digits(&rest, &line) &&
                                            span_skip_prefix(&rest, ",") &&
                                            span_take_digits(&rest, &count)
                                      : skip_unused_line(&rest);
        if (!is_plain || !(span_skip_prefix(&rest, "\n") || span_skip_prefix(&rest, "\r\n")))
            return CULPRIT_OK;
        stream_skip(stream, bytes.size - rest.size);
        stream->line++;
        bytes = rest;
        lcov->previous = is_data ? OTHER_LINE : UNUSED_LINE;
        if (is_data)
            TRY(feed_line(lcov->feed, (struct noted_line){.line = line, .ran = count}));
    }
}

static culprit_status read_lcov(struct feed *feed)
{
    SCOPED(lcov_release) struct lcov lcov = {.feed = feed};
    for (;;) {
        if (!lcov.in_record)
            TRY(skip_known_records(&lcov));
        else if (!lcov.is_inline_script)
            TRY(stream_blame(feed->stream, take_plain_lines(&lcov), feed->error));
        struct span line;
        TRY(stream_filled_line(feed->stream, &line, feed->error));
        if (!line.data)
            break;
        TRY(stream_blame(feed->stream, take_line(&lcov, line), feed->error));
        if (!lcov.in_record && stream_offset(feed->stream) == lcov.end)
            feed_remember(feed, feed->stream->line - lcov.first_line);
    }
    return stream_blame(feed->stream, end_file(&lcov), feed->error);
}

const struct format format_lcov = {
    .name = "lcov",
    .summary = "LCOV tracefiles, with test names in them or one for each test",
    .recognize = recognize,
    .could_be = could_be,
    .read_coverage = read_lcov,
};

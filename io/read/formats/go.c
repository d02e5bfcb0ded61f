/* Go's cover profiles: path:line.column,line.column statements count. Components are these blocks,
 * since neighbours share their boundary lines. */
#include "engine/spectrum/builder.h"
#include "io/read/coverage/feed.h"
#include "io/read/syntax/titles.h"

static bool is_mode(struct span head)
{
    head = span_trim(head);
    if (!span_skip_prefix(&head, "mode:"))
        return false;
    head = span_trim(head);
    return span_starts_with(head, "set") || span_starts_with(head, "count") ||
           span_starts_with(head, "atomic");
}

/* What go test prints, which is mixed with the profile when both go to one place. */
static bool is_test_output(struct span line)
{
    static const char *const starts[] = {
        "ok ", "ok\t", "FAIL\t", "coverage: ", "--- ", "=== ", "# "};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (span_starts_with(line, starts[i]))
            return true;
    return span_is(line, "PASS") || span_is(line, "FAIL");
}

enum { COUNT, STATEMENTS, END_COLUMN, END_LINE, COLUMN, LINE, FIELDS };

/* The mark before each field. */
static const char separators[FIELDS + 1] = "  .,.:";

/* From the right, since the path may hold anything. Leaves the path in *rest. */
static bool split_block(struct span *rest, struct span fields[FIELDS])
{
    for (size_t i = 0; i < FIELDS; i++) {
        if (!span_split_last(*rest, separators[i], rest, &fields[i]))
            return false;
        *rest = span_trim(*rest);
    }
    return true;
}

static bool is_block(struct span line)
{
    struct span fields[FIELDS];
    if (!split_block(&line, fields) || !span_ends_with(line, ".go"))
        return false;
    for (size_t i = STATEMENTS; i < FIELDS; i++)
        if (line_number_or_odd(fields[i]) == ODD_LINE)
            return false;
    return true;
}

/* Scripts that filter or join profiles may drop the mode. */
static bool recognize(struct span head)
{
    struct span rest = span_trim(head);
    return is_mode(head) || is_block(span_trim(span_next_field(&rest, '\n')));
}

/* Logs end in .out too, so the ending is not enough. */
static bool could_be(struct span ending, struct span head)
{
    if (ending.size && !title_is_among(ending, "out cov cover coverprofile profile txt"))
        return false;
    while (head.size) {
        const struct span line = span_trim(span_next_field(&head, '\n'));
        if (is_mode(line) || is_block(line))
            return true;
    }
    return false;
}

/* A run of blocks in one file is committed together. `source` is the file of the latest. */
static culprit_status note_block(struct feed *feed, struct buffer *source, struct span path,
                                 struct noted_line block)
{
    if (!span_equal(path, buffer_span(source))) {
        if (feed->lines.count)
            TRY(feed_commit_own(feed, buffer_span(source)));
        if (path.size) /* now, while the stream is at the line to blame */
            TRY(check_name(&(struct names){0}, path, feed->error));
        source->size = 0;
        buffer_append(source, path.data, path.size);
        TRY_MEMORY(!source->failed, feed->error);
    }
    TRY(feed_line(feed, block));
    return path.size && feed->lines.count < RECORDS_MAX ? CULPRIT_OK : feed_commit_own(feed, path);
}

/* Takes the lines at hand that are in that same file and have the usual form. */
static culprit_status take_plain_lines(struct feed *feed, struct span source)
{
    while (source.size && feed->lines.count + 1 < RECORDS_MAX) {
        const struct span bytes = stream_at_hand(feed->stream);
        if (bytes.size < source.size || memcmp(bytes.data, source.data, source.size) != 0)
            break;
        struct span rest = span_from(bytes, source.size);
        uint32_t numbers[FIELDS];
        for (size_t i = FIELDS; i-- > 0;) {
            if (!rest.size || rest.data[0] != separators[i])
                return CULPRIT_OK;
            rest = span_from(rest, 1);
            if (!span_take_digits(&rest, &numbers[i]))
                return CULPRIT_OK;
        }
        if (!span_skip_prefix(&rest, "\n") && !span_skip_prefix(&rest, "\r\n"))
            break;
        stream_skip(feed->stream, bytes.size - rest.size);
        feed->stream->line++;
        TRY(feed_line(feed, (struct noted_line){.line = numbers[LINE],
                                                .column = numbers[COLUMN],
                                                .end_line = numbers[END_LINE],
                                                .end_column = numbers[END_COLUMN],
                                                .ran = numbers[COUNT]}));
    }
    return CULPRIT_OK;
}

static culprit_status take_line(struct feed *feed, struct buffer *source, struct span line)
{
    if (is_mode(line))
        return CULPRIT_OK;
    if (is_test_output(line))
        return feed_oddity(feed, ODD_RECORD, line);
    struct span path = line, fields[FIELDS];
    if (!split_block(&path, fields))
        return fail_input(
            feed->error,
            "expected path:line.column,line.column statements count; run go test again");
    struct noted_line block = {0};
    TRY(feed_parse_count(feed, fields[COUNT], &block.ran));
    uint32_t *const numbers[FIELDS] = {[END_COLUMN] = &block.end_column,
                                       [END_LINE] = &block.end_line,
                                       [COLUMN] = &block.column,
                                       [LINE] = &block.line};
    for (size_t i = END_COLUMN; i < FIELDS; i++) {
        if (!block.ran && line_number_or_odd(fields[i]) == ODD_LINE)
            return feed_oddity(feed, ODD_RECORD, line);
        TRY(parse_line_number(fields[i], numbers[i], feed->error));
    }
    return note_block(feed, source, path, block);
}

static culprit_status read_go(struct feed *feed)
{
    SCOPED_BUFFER(source);
    for (;;) {
        TRY(take_plain_lines(feed, buffer_span(&source)));
        struct span line;
        TRY(stream_filled_line(feed->stream, &line, feed->error));
        if (!line.data)
            break;
        TRY(stream_blame(feed->stream, take_line(feed, &source, line), feed->error));
    }
    if (!feed->lines.count)
        return CULPRIT_OK;
    return stream_blame(feed->stream, feed_commit_own(feed, buffer_span(&source)), feed->error);
}

const struct format format_go = {
    .name = "go",
    .summary = "Go cover profiles, one for each test",
    .recognize = recognize,
    .could_be = could_be,
    .read_coverage = read_go,
};

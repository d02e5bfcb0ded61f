/* Istanbul's JSON, from nyc and c8. A statement counts for its first line only, since an `if` spans
 * a body that may not have run. */
#include "io/read/coverage/feed.h"
#include "io/read/syntax/json.h"

struct statement {
    uint32_t line;
    bool is_listed, ran, has_count;
};

struct istanbul {
    struct feed *feed;
    struct name_set keys; /* of all the files, which number their statements alike */
    uint32_t last_key;
    VECTOR(struct statement) statements; /* of each key, in this file */
    VECTOR(uint32_t) listed;             /* the keys that it has */
    struct buffer function;
    struct noted_function span;
};

static bool recognize(struct span head)
{
    static const char *const paths[] = {"* statementMap", "* fnMap", "* branchMap",
                                        "* data statementMap", NULL};
    return json_head_has(head, paths);
}

/* The key at a part of the path, not counting the "data" in which some versions wrap each file. */
static struct span key_at(const struct json_value *value, size_t part)
{
    return json_key(value, part + span_is(json_key(value, 1), "data"));
}

/* statementMap and s share their keys, and either may come first. */
static culprit_status take_statement(void *data, const struct json_value *value,
                                     culprit_error *error)
{
    struct istanbul *report = data;
    const struct span key = key_at(value, 2);
    const uint32_t number = report->last_key =
        name_set_add_after(&report->keys, report->last_key, key);
    TRY_MEMORY(number != NAME_NOT_FOUND, error);
    if (number == report->statements.count) {
        TRY(check_name(&report->keys.names, key, error));
        TRY_MEMORY(vector_push(&report->statements, (struct statement){0}), error);
    }
    struct statement *statement = &report->statements.items[number];
    if (!statement->is_listed)
        TRY_MEMORY(vector_push(&report->listed, number), error);
    statement->is_listed = true;
    if (!span_is(key_at(value, 1), "s")) {
        statement->line = line_number_or_odd(value->text);
        return CULPRIT_OK;
    }
    statement->has_count = true;
    return feed_parse_count(report->feed, value->text, &statement->ran);
}

static culprit_status take_function_field(void *data, const struct json_value *value,
                                          culprit_error *error)
{
    struct istanbul *report = data;
    if (span_is(key_at(value, 3), "name"))
        return value->kind == JSON_STRING ? json_string(value, &report->function, error)
                                          : CULPRIT_OK;
    uint32_t *line = span_is(key_at(value, 4), "start") ? &report->span.first : &report->span.last;
    if (value->kind != JSON_NULL)
        *line = line_number_or_odd(value->text);
    return CULPRIT_OK;
}

static culprit_status end_function(void *data, const struct json_value *value, culprit_error *error)
{
    (void)value, (void)error;
    struct istanbul *report = data;
    if (report->span.first)
        TRY(feed_function(report->feed, buffer_span(&report->function), report->span.first,
                          report->span.last));
    report->span = (struct noted_function){0};
    report->function.size = 0;
    return CULPRIT_OK;
}

/* As in Istanbul's own reports, a statement with no counter is not code. */
static culprit_status end_statement(const struct istanbul *report, size_t number, struct span file,
                                    culprit_error *error)
{
    const struct statement *statement = &report->statements.items[number];
    const char *key = names_at(&report->keys.names, number);
    if (statement->has_count && statement->line && statement->line != ODD_LINE)
        return feed_line(report->feed, (struct noted_line){statement->line, .ran = statement->ran});
    if (statement->ran)
        return fail_input(
            error,
            "statement '%.50s' ran, but has no line in statementMap; generate the file again", key);
    SCOPED_FREE char *text = text_printf("statement %.50s of %.*s", key, SPAN_ARGS(file));
    TRY_MEMORY(text, error);
    return feed_oddity(report->feed, ODD_RECORD, span_of(text));
}

static culprit_status end_file(void *data, const struct json_value *value, culprit_error *error)
{
    struct istanbul *report = data;
    struct feed *feed = report->feed;
    for (size_t i = 0; i < report->listed.count; i++) {
        TRY(end_statement(report, report->listed.items[i], json_key(value, 0), error));
        report->statements.items[report->listed.items[i]] = (struct statement){0};
    }
    report->listed.count = 0;
    feed->context =
        (struct source_context){.signature = feed_hash_lines(feed), .signature_is_exact = true};
    return feed_commit_own(feed, json_key(value, 0));
}

static culprit_status read_istanbul(struct feed *feed)
{
    static const struct json_rule rules[] = {
        {"* statementMap * start line", take_statement},
        {"* s *", take_statement},
        {"* fnMap * name", take_function_field},
        {"* fnMap * loc * line", take_function_field},
        {"* fnMap *", end_function},
        {"* data statementMap * start line", take_statement},
        {"* data s *", take_statement},
        {"* data fnMap * name", take_function_field},
        {"* data fnMap * loc * line", take_function_field},
        {"* data fnMap *", end_function},
        {"*", end_file},
        {0},
    };
    struct istanbul report = {.feed = feed};
    const culprit_status status = json_read(feed->stream, rules, &report, feed->error);
    name_set_release(&report.keys);
    free(report.statements.items);
    free(report.listed.items);
    buffer_release(&report.function);
    return status;
}

const struct format format_istanbul = {
    .name = "istanbul",
    .summary = "Istanbul JSON from nyc or c8, in a file or folder for each test",
    .recognize = recognize,
    .could_be = json_could_be_coverage,
    .read_coverage = read_istanbul,
};

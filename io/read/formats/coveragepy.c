/* coverage.py's SQLite file and its JSON report, with a context for each test. Only lines that some
 * test ran are components: the SQLite file has no others, and both forms should give one answer. */
#include "io/read/coverage/feed.h"
#include "io/read/syntax/json.h"
#include "io/read/syntax/limits.h"

#include <sqlite3.h>

#define NO_CONTEXTS                                                                            \
    "the coverage is not split by test; run pytest with --cov-context=test, and for JSON add " \
    "--show-contexts"
#define NO_SHARED_LINE                                                                        \
    "no line was run by two tests. coverage.py's sysmon core, the default from Python 3.14, " \
    "credits each "                                                                           \
    "line to the first test only; set COVERAGE_CORE=ctrace and run the tests again"

/* pytest-cov adds the phase after a bar, a static context comes before one, and ids may hold bars.
 */
static culprit_status find_context(struct feed *feed, struct span context, uint32_t *test)
{
    struct span name = context, phase, rest;
    if (span_split_last(context, '|', &rest, &phase) &&
        (span_is(phase, "setup") || span_is(phase, "run") || span_is(phase, "teardown")))
        name = rest;
    TRY(feed_find_test(feed, name, false, test));
    if (*test == NO_TEST && span_split(name, '|', NULL, &rest))
        TRY(feed_find_test(feed, rest, false, test));
    /* With a static context, that alone marks import time. A test's context has a dot or colon. */
    if (*test == NO_TEST &&
        (span_contains(name, ".") || span_contains(name, ":") || name.size != context.size))
        TRY(feed_unknown_test(feed, name));
    return CULPRIT_OK;
}

static bool recognize_sqlite(struct span head)
{
    /* The schema may be too far down the first page to show, so the reader makes sure. */
    return span_starts_with(head, "SQLite format 3") &&
           (span_contains(head, "coverage_schema") || span_contains(head, "line_bits") ||
            span_contains(head, "fromno"));
}

static bool could_be_sqlite(struct span ending, struct span head)
{
    return span_starts_with(head, "SQLite format 3") || span_is(ending, "coverage");
}

static void close_database(sqlite3 **database)
{
    sqlite3_close(*database);
}

static void finish_statement(sqlite3_stmt **statement)
{
    sqlite3_finalize(*statement);
}

static struct span column(sqlite3_stmt *statement, int index)
{
    const char *data = sqlite3_column_blob(statement, index);
    return data ? (struct span){data, (size_t)sqlite3_column_bytes(statement, index)} : span_of("");
}

/* A view could run any query for any time. */
static int allow_only_tables(void *data, int action, const char *table, const char *field,
                             const char *database, const char *view)
{
    (void)data, (void)action, (void)table, (void)field, (void)database;
    return view ? SQLITE_DENY : SQLITE_OK;
}

static culprit_status fail_database(struct feed *feed, sqlite3 *database)
{
    return fail_input(feed->error, "not a readable coverage.py database (%s); run the tests again",
                      sqlite3_errmsg(database));
}

static culprit_status take_numbits(struct feed *feed, sqlite3_stmt *row)
{
    const struct span bits = column(row, 2);
    for (size_t at = 0; at < bits.size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, bits.data + at, MIN(sizeof word, bits.size - at));
        if (at == 0)
            word &= ~(uint64_t)1; /* there is no line 0 */
        for (; word; word &= word - 1) {
            const uint32_t line = (uint32_t)(8 * at) + (uint32_t)__builtin_ctzll(word);
            TRY(feed_line(feed, (struct noted_line){line, .ran = true}));
        }
    }
    return CULPRIT_OK;
}

/* A negative end means entering or leaving a function. */
static culprit_status take_arc(struct feed *feed, sqlite3_stmt *row)
{
    for (int end = 2; end <= 3; end++) {
        const sqlite3_int64 line = sqlite3_column_int64(row, end);
        if (line > 0 && line <= UINT32_MAX)
            TRY(feed_line(feed, (struct noted_line){(uint32_t)line, .ran = true}));
    }
    return CULPRIT_OK;
}

/* The query yields a path, a context and the lines. */
static culprit_status read_rows(struct feed *feed, sqlite3 *database, const char *query,
                                culprit_status (*take)(struct feed *, sqlite3_stmt *), bool *any)
{
    SCOPED(finish_statement) sqlite3_stmt *row = NULL;
    if (sqlite3_prepare_v2(database, query, -1, &row, NULL) != SQLITE_OK)
        return fail_database(feed, database);
    SCOPED_BUFFER(context);
    uint32_t test = NO_TEST;
    for (int result; (result = sqlite3_step(row)) != SQLITE_DONE;) {
        if (result != SQLITE_ROW)
            return fail_database(feed, database);
        const struct span name = column(row, 1);
        if (!span_equal(name, buffer_span(&context))) {
            test = NO_TEST;
            context.size = 0;
            buffer_append(&context, name.data, name.size);
            TRY(name.size ? find_context(feed, name, &test) : CULPRIT_OK);
        }
        *any |= name.size > 0;
        if (test == NO_TEST)
            continue;
        TRY(take(feed, row));
        TRY(feed_commit(feed, test, column(row, 0)));
    }
    return CULPRIT_OK;
}

static culprit_status read_database(struct feed *feed, const char *path)
{
    /* As a URI, so that it can be immutable: no lock is taken, and no journal read or made. */
    SCOPED_BUFFER(uri);
    buffer_append_text(&uri, "file:");
    for (; *path; path++)
        buffer_printf(&uri, "%%%02x", (unsigned char)*path);
    buffer_append_text(&uri, "?immutable=1");
    TRY_MEMORY(!uri.failed, feed->error);
    SCOPED(close_database) sqlite3 *database = NULL;
    if (sqlite3_open_v2(buffer_text(&uri), &database, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI,
                        NULL) != SQLITE_OK)
        return fail_database(feed, database);
    sqlite3_db_config(database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH, TOKEN_BYTES_MAX);
    sqlite3_set_authorizer(database, allow_only_tables, NULL);
#define JOINED " JOIN file ON file.id = file_id JOIN context ON context.id = context_id"
    bool any = false;
    TRY(read_rows(feed, database, "SELECT path, context, numbits FROM line_bits" JOINED,
                  take_numbits, &any));
    TRY(read_rows(feed, database, "SELECT path, context, fromno, tono FROM arc" JOINED, take_arc,
                  &any));
    return any ? CULPRIT_OK : fail_input(feed->error, NO_CONTEXTS);
}

static culprit_status read_sqlite(struct feed *feed)
{
    SCOPED(local_file_release) struct local_file local = {0};
    TRY(stream_to_local_file(feed->stream, &local, feed->error));
    const culprit_status status = read_database(feed, local.path);
    if (status != CULPRIT_OK)
        error_prefix(feed->error, "%s", feed->stream->file->path);
    return status;
}

const struct format format_coveragepy = {
    .name = "coveragepy",
    .summary = "coverage.py's .coverage file, with a context for each test",
    .recognize = recognize_sqlite,
    .could_be = could_be_sqlite,
    .read_coverage = read_sqlite,
    .always_names_tests = true,
    .lists_only_lines_run = true,
    .if_no_line_is_shared = NO_SHARED_LINE,
};

struct report {
    struct feed *feed;
    struct name_set contexts;
    uint32_t last_context;
    bool has_committed_line; /* whose contexts are being read */
    VECTOR(uint32_t) tests;  /* of each context */
};

static bool recognize_json(struct span head)
{
    static const char *const paths[] = {"meta show_contexts", "files * executed_lines",
                                        "files * contexts", NULL};
    return json_head_has(head, paths);
}

static culprit_status take_context(void *data, const struct json_value *value, culprit_error *error)
{
    struct report *report = data;
    if (!value->text.size)
        return CULPRIT_OK;
    const uint32_t context = report->last_context =
        name_set_add_after(&report->contexts, report->last_context, value->text);
    TRY_MEMORY(context != NAME_NOT_FOUND, error);
    if (context == report->tests.count) {
        TRY(check_name(&report->contexts.names, value->text, error));
        TRY_MEMORY(vector_push(&report->tests, NO_TEST), error);
        TRY(find_context(report->feed, value->text, &report->tests.items[context]));
    }
    const uint32_t test = report->tests.items[context];
    if (report->has_committed_line)
        return test == NO_TEST ? CULPRIT_OK : feed_commit_again(report->feed, test);
    /* As in an arc, a negative number is a function's entry or exit, and not a line. */
    if (span_starts_with(json_key(value, 3), "-"))
        return feed_oddity(report->feed, ODD_RECORD, json_key(value, 3));
    struct noted_line line = {.line = line_number_or_odd(json_key(value, 3)), .ran = true};
    if (line.line == ODD_LINE)
        TRY(parse_line_number(json_key(value, 3), &line.line, error));
    if (test == NO_TEST || !line.line)
        return CULPRIT_OK;
    TRY(feed_line(report->feed, line));
    report->has_committed_line = true;
    return feed_commit(report->feed, test, json_key(value, 1));
}

static culprit_status end_contexts(void *data, const struct json_value *value, culprit_error *error)
{
    (void)value, (void)error;
    ((struct report *)data)->has_committed_line = false;
    return CULPRIT_OK;
}

static culprit_status take_function_line(void *data, const struct json_value *value,
                                         culprit_error *error)
{
    (void)error;
    struct feed *feed = ((struct report *)data)->feed;
    const uint32_t line = line_number_or_odd(value->text);
    TRY(feed_function(feed, json_key(value, 3), line, line));
    return feed_commit(feed, NO_TEST, json_key(value, 1));
}

static culprit_status read_json(struct feed *feed)
{
    static const struct json_rule rules[] = {
        {"files * contexts * *", take_context},
        {"files * contexts *", end_contexts},
        {"files * functions * executed_lines *", take_function_line},
        {0},
    };
    struct report report = {.feed = feed};
    culprit_status status = json_read(feed->stream, rules, &report, feed->error);
    if (status == CULPRIT_OK && !report.tests.count)
        status = fail_input(feed->error, "%s: " NO_CONTEXTS, feed->stream->file->path);
    name_set_release(&report.contexts);
    free(report.tests.items);
    return status;
}

const struct format format_coveragepy_json = {
    .name = "coveragepy-json",
    .summary = "coverage json --show-contexts",
    .recognize = recognize_json,
    .could_be = json_could_be_coverage,
    .read_coverage = read_json,
    .always_names_tests = true,
    .lists_only_lines_run = true,
    .if_no_line_is_shared = NO_SHARED_LINE,
};

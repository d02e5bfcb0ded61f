/* JUnit XML. There is no standard for it, so this follows what each runner writes. The files in
 * tests/samples/junit show that. */
#include "engine/spectrum/limits.h"
#include "io/read/format.h"
#include "io/read/syntax/colours.h"
#include "io/read/syntax/limits.h"
#include "io/read/syntax/titles.h"
#include "io/read/syntax/xml.h"
#include "io/read/syntax/xml_controls.h"
#include "io/read/verdicts/verdicts.h"

#define SKIP_WORDS "skipped skip ignored disabled suppressed pending todo untested notrun"

enum { SUITE_NAME_BYTES_MAX = 1000 };

/* What a <skipped> means if the same entry also has a failure. */
enum skip {
    SKIP_NONE,
    SKIP_OVERRULED, /* the test failed, before it skipped or in its teardown */
    SKIP_EXPECTED,  /* the failure was expected */
    SKIP_UNCLEAR,
};

struct open_suite {
    uint32_t number; /* in the cases' suites, or NO_SUITE */
    enum dialect dialect;
    size_t first_case;
    size_t nameless_cases; /* which are not kept */
    bool has_total;
    uint64_t total;
};

struct junit {
    struct test_cases *cases;
    const struct stream *stream;
    struct open_suite suites[NESTING_MAX + 1]; /* the first stands for the whole report */
    size_t depth;
    uint64_t name_bytes;
    struct buffer text;

    bool in_case, in_failure;
    struct buffer failure; /* the open entry's message and stack */
    struct test_case entry;
    enum skip skip;
    bool failed, is_googletest;
};

static bool recognize(struct span head)
{
    const struct span root = xml_root(head);
    return span_is(root, "testsuites") || span_is(root, "testsuite");
}

static struct span text_of(const struct junit *junit, uint32_t number)
{
    return names_span(&junit->cases->texts.names, number);
}

/* The open suite's name, or else the report's, for warnings. */
static struct span place_of(const struct junit *junit)
{
    const uint32_t suite = junit->suites[junit->depth].number;
    if (suite == NO_SUITE)
        return span_of(junit->stream->file->name);
    return names_span(&junit->cases->suites.names, suite);
}

/* Names are joined with coverage, so a stray byte in one cannot be passed over as it is in output.
 */
static culprit_status append_name(struct buffer *out, struct span name, culprit_error *error)
{
    if (span_contains(name, NOT_UTF8_MARK))
        return fail_input(error, "a name is not UTF-8; save the report as UTF-8, or name its "
                                 "encoding in the XML declaration");
    append_without_colours(out, name, ESCAPE_PICTURE "[");
    return CULPRIT_OK;
}

static culprit_status keep_text(uint32_t *out, struct junit *junit, struct span text,
                                culprit_error *error)
{
    junit->text.size = 0;
    TRY(append_name(&junit->text, text, error));
    if (junit->text.size > NAME_BYTES_MAX)
        return fail_limit(error, "a name is longer than the limit of %zu bytes", NAME_BYTES_MAX);
    *out = name_set_add(&junit->cases->texts, buffer_span(&junit->text));
    TRY_MEMORY(!junit->text.failed && *out != NAME_NOT_FOUND, error);
    return CULPRIT_OK;
}

/* Each name may be given the names of all its suites, so a small file could take much memory. */
static culprit_status charge_for_suites(struct junit *junit, culprit_error *error)
{
    junit->name_bytes += place_of(junit).size;
    return stream_check_expansion(junit->stream, junit->name_bytes, error);
}

static culprit_status start_suite(struct junit *junit, const struct xml_element *element,
                                  culprit_error *error)
{
    struct test_cases *cases = junit->cases;
    const struct open_suite *outer = &junit->suites[junit->depth];
    struct open_suite suite = {
        .number = outer->number, .dialect = outer->dialect, .first_case = cases->list.count};
    if (span_is(xml_attribute(element, "hostname"), "tbd"))
        suite.dialect = DIALECT_CATCH2;
    suite.has_total = span_to_number(xml_attribute(element, "tests"), &suite.total);

    const struct span name = span_trim(xml_attribute(element, "name"));
    if (name.size) {
        junit->text.size = 0;
        if (outer->number != NO_SUITE)
            buffer_printf(&junit->text, "%s.", names_at(&cases->suites.names, outer->number));
        TRY(append_name(&junit->text, span_before(name, MIN(name.size, SUITE_NAME_BYTES_MAX)),
                        error));
        suite.number = name_set_add(&cases->suites, buffer_span(&junit->text));
        TRY_MEMORY(!junit->text.failed && suite.number != NAME_NOT_FOUND, error);
        if (suite.number == cases->outer_suites.count)
            TRY_MEMORY(vector_push(&cases->outer_suites, outer->number), error);
    }
    junit->suites[++junit->depth] = suite;
    return charge_for_suites(junit, error);
}

/* gotestsum lists each attempt of a test that it reruns, in no useful order. It stops rerunning at
 * the first pass. With -count, where any failure stands, every test is listed several times. */
static culprit_status resolve_go_reruns(struct junit *junit, struct test_case *entries,
                                        size_t count, culprit_error *error)
{
    struct attempts {
        size_t count;
        bool passed, is_listed;
    };
    SCOPED_NAME_SET(names);
    SCOPED_FREE uint32_t *tests = allocate(count, sizeof *tests);
    SCOPED_FREE struct attempts *attempts = allocate_zeroed(count, sizeof *attempts);
    TRY_MEMORY(tests && attempts, error);
    for (size_t i = 0; i < count; i++) {
        tests[i] = name_set_add(&names, text_of(junit, entries[i].name));
        TRY_MEMORY(tests[i] != NAME_NOT_FOUND, error);
        attempts[tests[i]].count++;
        attempts[tests[i]].passed |= entries[i].verdict == VERDICT_PASS;
    }
    bool some_ran_once = false;
    for (size_t i = 0; i < count; i++)
        some_ran_once |= attempts[i].count == 1;
    for (size_t i = 0; some_ran_once && i < count; i++) {
        struct attempts *test = &attempts[tests[i]];
        if (!test->passed)
            continue;
        if (entries[i].verdict == VERDICT_FAIL)
            oddities_add(&junit->cases->flaky, text_of(junit, entries[i].name));
        entries[i].verdict = test->is_listed ? VERDICT_SKIP : VERDICT_PASS;
        test->is_listed = true;
    }
    return CULPRIT_OK;
}

/* jest-junit writes a todo as a pass that took no time, but leaves it out of the suite's total. */
static void resolve_jest_todos(struct junit *junit, struct test_case *entries, size_t count)
{
    const struct open_suite *suite = &junit->suites[junit->depth];
    size_t tests = suite->nameless_cases, candidates = 0;
    for (size_t i = 0; i < count; i++) {
        tests += !entries[i].is_setup;
        candidates += entries[i].verdict == VERDICT_PASS && entries[i].took_no_time;
    }
    const size_t todos = tests > suite->total ? tests - suite->total : 0;
    if (todos != candidates) {
        for (size_t i = 0; i < MIN(todos, candidates); i++)
            oddities_add(&junit->cases->hidden_todos, place_of(junit));
        return;
    }
    for (size_t i = 0; i < count; i++)
        if (entries[i].verdict == VERDICT_PASS && entries[i].took_no_time)
            entries[i].verdict = VERDICT_SKIP;
}

static culprit_status end_suite(struct junit *junit, culprit_error *error)
{
    const struct open_suite *suite = &junit->suites[junit->depth];
    const size_t count = junit->cases->list.count - suite->first_case;
    if (count && suite->dialect == DIALECT_GO)
        TRY(resolve_go_reruns(junit, &junit->cases->list.items[suite->first_case], count, error));
    if (count && suite->dialect == DIALECT_JEST && suite->has_total)
        resolve_jest_todos(junit, &junit->cases->list.items[suite->first_case], count);
    junit->depth--;
    return CULPRIT_OK;
}

/* Some runners say it only here. CTest's disabled tests, for one, have no child element. */
static void read_status(struct junit *junit, const struct xml_element *element)
{
    static const char *const statuses[] = {"status", "result"};
    static const char *const flags[] = {"skipped", "ignored", "disabled"};
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        const struct span word = xml_attribute(element, statuses[i]);
        enum verdict verdict = VERDICT_PASS;
        read_verdict_word(word, &verdict);
        junit->failed |= verdict == VERDICT_FAIL;
        if (verdict == VERDICT_SKIP || title_is_among(word, SKIP_WORDS))
            junit->skip = SKIP_OVERRULED;
    }
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (title_is_among(xml_attribute(element, flags[i]), "true 1"))
            junit->skip = SKIP_OVERRULED;
}

static culprit_status start_case(struct junit *junit, const struct xml_element *element,
                                 culprit_error *error)
{
    const struct open_suite *suite = &junit->suites[junit->depth];
    const struct span class = xml_attribute(element, "classname");
    struct test_case *entry = &junit->entry;
    *entry = (struct test_case){
        .suite = suite->number,
        .dialect = suite->dialect,
        .took_no_time = span_is(xml_attribute(element, "time"), "0"),
    };
    if (entry->dialect == DIALECT_OTHER && span_is(class, "test"))
        entry->dialect = DIALECT_NODE;
    if (entry->dialect == DIALECT_OTHER && span_ends_with(class, ".global"))
        entry->dialect = DIALECT_CATCH2;
    TRY(keep_text(&entry->file, junit, xml_attribute(element, "file"), error));
    TRY(keep_text(&entry->class, junit, class, error));
    TRY(keep_text(&entry->name, junit, xml_attribute(element, "name"), error));
    junit->in_case = true;
    junit->failed = false;
    junit->skip = SKIP_NONE;
    junit->is_googletest = span_is(xml_attribute(element, "result"), "completed");
    read_status(junit, element);
    return charge_for_suites(junit, error);
}

/* The entries that runners make up for a failure outside any test. */
static bool is_setup_failure(const struct junit *junit, struct span message)
{
    const struct span class = text_of(junit, junit->entry.class);
    const struct span name = text_of(junit, junit->entry.name);
    const bool by_pytest = span_is(message, "collection failure");
    const bool by_node = junit->entry.dialect == DIALECT_NODE && span_is(message, "test failed");
    const bool by_jest = span_is(class, "Test suite failed to run") ||
                         span_starts_with(class, "Test execution failure");
    const bool by_java = span_is(name, "classMethod") || span_is(name, "initializationError") ||
                         span_is(name, "executionError");
    const bool by_go = span_is(name, "TestMain") || span_is(name, "[build failed]") ||
                       span_is(name, "[setup failed]");
    return by_pytest || by_node || by_jest || by_java || by_go;
}

static void append_to_failure(struct junit *junit, struct span text)
{
    if (junit->failure.size < FAILURE_BYTES_MAX)
        buffer_append(&junit->failure, text.data,
                      MIN(text.size, FAILURE_BYTES_MAX - junit->failure.size));
}

static culprit_status take_text(void *data, struct span text, culprit_error *error)
{
    (void)error;
    struct junit *junit = data;
    if (junit->in_failure)
        append_to_failure(junit, text);
    return CULPRIT_OK;
}

/* Most runners repeat the message at the start of the text. */
static culprit_status keep_failure(struct junit *junit, culprit_error *error)
{
    struct span text = span_trim(buffer_span(&junit->failure)), after_first = text;
    const struct span first = span_next_field(&after_first, '\n');
    struct span rest = span_trim(after_first);
    const struct span second = span_next_field(&rest, '\n');
    if (memmem(second.data, second.size, first.data, first.size))
        text = span_trim(after_first);
    junit->text.size = 0;
    append_without_colours(&junit->text, text, ESCAPE_PICTURE "[");
    buffer_repeat(&junit->text, '\n', text.size > 0);
    junit->entry.failure = name_set_add(&junit->cases->texts, buffer_span(&junit->text));
    TRY_MEMORY(!junit->failure.failed && !junit->text.failed &&
                   junit->entry.failure != NAME_NOT_FOUND,
               error);
    junit->failure.size = 0;
    return CULPRIT_OK;
}

static void take_failure(struct junit *junit, const struct xml_element *element)
{
    if (!junit->in_case) {
        oddities_add(&junit->cases->setup_failures, place_of(junit));
        return;
    }
    junit->failed = junit->in_failure = true;
    append_to_failure(junit, xml_attribute(element, "message"));
    append_to_failure(junit, span_of("\n"));
    junit->entry.is_setup |= is_setup_failure(junit, xml_attribute(element, "message"));
}

static void take_skip(struct junit *junit, const struct xml_element *element)
{
    const struct span type = xml_attribute(element, "type");
    const struct span message = xml_attribute(element, "message");
    if (span_is(message, "Unable to find executable"))
        oddities_add(&junit->cases->not_started, text_of(junit, junit->entry.name));
    /* These are node's todo, and Catch2's mayfail and shouldfail. */
    if (span_is(type, "todo") || span_ends_with(message, "tagged with !mayfail"))
        junit->skip = SKIP_EXPECTED;
    else if (junit->skip == SKIP_EXPECTED)
        return;
    else if (junit->failed || junit->is_googletest || span_starts_with(type, "pytest."))
        junit->skip = SKIP_OVERRULED;
    else
        junit->skip = SKIP_UNCLEAR;
}

static enum verdict verdict_of(const struct junit *junit)
{
    if (junit->skip == SKIP_NONE)
        return junit->failed ? VERDICT_FAIL : VERDICT_PASS;
    return junit->failed && junit->skip == SKIP_OVERRULED ? VERDICT_FAIL : VERDICT_SKIP;
}

static culprit_status end_case(struct junit *junit, culprit_error *error)
{
    struct test_cases *cases = junit->cases;
    struct test_case *entry = &junit->entry;
    TRY(keep_failure(junit, error));
    const struct span name = span_trim(text_of(junit, entry->name));
    const struct span class = span_trim(text_of(junit, entry->class));
    junit->in_case = false;
    entry->verdict = verdict_of(junit);
    if (junit->failed && junit->skip == SKIP_UNCLEAR)
        oddities_add(&cases->skipped_and_failed, name);
    /* Surefire reports on a whole class in an entry that has no name. */
    entry->is_setup |= !name.size;
    if (name.size || class.size) {
        TRY_MEMORY(vector_push(&cases->list, *entry), error);
        return CULPRIT_OK;
    }
    junit->suites[junit->depth].nameless_cases++;
    if (entry->verdict == VERDICT_FAIL)
        oddities_add(&cases->setup_failures, place_of(junit));
    else if (entry->verdict == VERDICT_PASS)
        oddities_add(&cases->nameless, place_of(junit));
    return CULPRIT_OK;
}

static culprit_status start(void *data, const struct xml_element *element, culprit_error *error)
{
    struct junit *junit = data;
    const struct span tag = element->name;
    const struct span name = xml_attribute(element, "name");
    if (span_is(tag, "testcase") && junit->in_case)
        return fail_input(error, "a <testcase> is inside another; put subtests in a <testsuite>");
    if (span_is(tag, "testcase"))
        return start_case(junit, element, error);
    if (span_is(tag, "testsuite"))
        return start_suite(junit, element, error);
    /* Surefire's flakyFailure and flakyError mean that a rerun passed, so they are not here. */
    if (span_is(tag, "failure") || span_is(tag, "error"))
        take_failure(junit, element);
    else if (junit->in_case && title_is_among(tag, SKIP_WORDS))
        take_skip(junit, element);
    else if (span_is(tag, "testsuites") && span_is(name, "jest tests"))
        junit->suites[junit->depth].dialect = DIALECT_JEST;
    else if (span_is(tag, "property") && span_is(name, "go.version"))
        junit->suites[junit->depth].dialect = DIALECT_GO;
    return CULPRIT_OK;
}

static culprit_status end(void *data, const struct xml_element *element, culprit_error *error)
{
    struct junit *junit = data;
    if (junit->in_failure && (span_is(element->name, "failure") || span_is(element->name, "error")))
        append_to_failure(junit, span_of("\n"));
    junit->in_failure = false;
    if (span_is(element->name, "testcase"))
        return end_case(junit, error);
    if (span_is(element->name, "testsuite"))
        return end_suite(junit, error);
    return CULPRIT_OK;
}

static culprit_status read_junit(struct verdicts *verdicts, struct stream *stream,
                                 culprit_error *error)
{
    static const struct xml_handlers handlers = {
        .start = start, .end = end, .text = take_text, .allows_controls = true};
    struct junit junit = {
        .cases = &verdicts->cases, .stream = stream, .suites[0].number = NO_SUITE};
    const culprit_status status = xml_read(stream, &handlers, &junit, error);
    buffer_release(&junit.text);
    buffer_release(&junit.failure);
    return status;
}

const struct format format_junit = {
    .name = "junit",
    .summary = "JUnit XML, as most test runners write it",
    .recognize = recognize,
    .read_verdicts = read_junit,
};

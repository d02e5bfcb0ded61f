#include "collect/drivers/native/systems/ctest.h"

#include "base/paths.h"
#include "collect/drivers/native/systems/cmake_cache.h"
#include "collect/drivers/native/systems/ctest_environment.h"
#include "collect/drivers/native/systems/system.h"
#include "collect/process/programs.h"
#include "collect/suite/words.h"
#include "io/read/tables/sheet.h"

#include <math.h>

#define TESTS_FILE "CTestTestfile.cmake"

struct listing {
    struct suite *suite;
    struct test *test;             /* being read; NULL between tests */
    bool is_disabled, has_program; /* this test; any test */
    struct names missing;
    struct buffer property;
    struct names values;
    struct names modifications;    /* of the test's environment */
    struct names waiting, awaited; /* pairs of tests */
};

static void listing_release(struct listing *listing)
{
    buffer_release(&listing->property);
    names_release(&listing->missing);
    names_release(&listing->values);
    names_release(&listing->modifications);
    names_release(&listing->waiting);
    names_release(&listing->awaited);
}

static culprit_status begin_test(struct listing *listing, culprit_error *error)
{
    return listing->test ? CULPRIT_OK : suite_add(listing->suite, &listing->test, error);
}

static culprit_status take_word(void *data, const struct json_value *value, culprit_error *error)
{
    struct listing *listing = data;
    TRY(begin_test(listing, error));
    struct test *test = listing->test;
    if (test->program)
        TRY_MEMORY(names_add(&test->arguments, value->text), error);
    else
        TRY_MEMORY(test->program = span_copy(value->text), error);
    return CULPRIT_OK;
}

static culprit_status take_name(void *data, const struct json_value *value, culprit_error *error)
{
    struct listing *listing = data;
    TRY(begin_test(listing, error));
    if (!listing->test->name)
        TRY_MEMORY(listing->test->name = span_copy(value->text), error);
    return CULPRIT_OK;
}

static culprit_status take_property_name(void *data, const struct json_value *value,
                                         culprit_error *error)
{
    return json_string(value, &((struct listing *)data)->property, error);
}

static culprit_status take_value(void *data, const struct json_value *value, culprit_error *error)
{
    struct listing *listing = data;
    if (value->kind != JSON_END)
        TRY_MEMORY(names_add(&listing->values, value->text), error);
    return CULPRIT_OK;
}

/* CMake's expressions have no intervals, and a backslash always makes the next character plain. */
static bool add_as_posix(struct names *patterns, const char *pattern)
{
    SCOPED_BUFFER(posix);
    while (*pattern) {
        const char *members = *pattern == '[' ? pattern + 1 + (pattern[1] == '^') : NULL;
        const char *end = members && *members ? strchr(members + 1, ']') : NULL;
        const bool is_plain = *pattern == '\\' && pattern[1];
        pattern += is_plain;
        if (is_one_of(*pattern, is_plain ? "{}[]()^$.|*+?\\" : "{}"))
            buffer_append_char(&posix, '\\');
        const size_t size = end ? (size_t)(end + 1 - pattern) : 1;
        buffer_append(&posix, pattern, size);
        pattern += size;
    }
    return !posix.failed && names_add(patterns, buffer_span(&posix));
}

static bool add_to_list(struct listing *listing, struct span property, const char *value)
{
    struct test *test = listing->test;
    if (span_is(property, "ENVIRONMENT"))
        return names_add(&test->variables, span_of(value));
    if (span_is(property, "ENVIRONMENT_MODIFICATION"))
        return names_add(&listing->modifications, span_of(value));
    if (span_is(property, "REQUIRED_FILES"))
        return names_add(&test->required_files, span_of(value));
    if (span_is(property, "FIXTURES_SETUP"))
        return names_add(&test->fixtures_set_up, span_of(value));
    if (span_is(property, "FIXTURES_REQUIRED"))
        return names_add(&test->fixtures_needed, span_of(value));
    if (span_is(property, "DEPENDS"))
        return names_add(&listing->awaited, span_of(value));
    if (span_is(property, "PASS_REGULAR_EXPRESSION"))
        return add_as_posix(&test->pass_patterns, value);
    if (span_is(property, "FAIL_REGULAR_EXPRESSION"))
        return add_as_posix(&test->fail_patterns, value);
    return !span_is(property, "SKIP_REGULAR_EXPRESSION") ||
           add_as_posix(&test->skip_patterns, value);
}

static culprit_status end_property(void *data, const struct json_value *end, culprit_error *error)
{
    (void)end;
    struct listing *listing = data;
    TRY(begin_test(listing, error));
    struct test *test = listing->test;
    const struct span name = span_of(buffer_text(&listing->property));
    const char *first = cell_at(&listing->values, 0).data;
    for (size_t i = 0; i < names_count(&listing->values); i++)
        TRY_MEMORY(add_to_list(listing, name, names_at(&listing->values, i)), error);
    test->runs_alone |= title_is_among(
        name, "depends runserial resourcelock fixturessetup fixturescleanup fixturesrequired");
    test->should_fail |= span_is(name, "WILL_FAIL") && *first == '1';
    listing->is_disabled |= span_is(name, "DISABLED") && *first == '1';
    test->has_skip_status |= span_is(name, "SKIP_RETURN_CODE");
    if (span_is(name, "TIMEOUT"))
        test->timeout = strtod(first, NULL) > 0 ? strtod(first, NULL) : INFINITY;
    else if (span_is(name, "SKIP_RETURN_CODE"))
        test->skip_status = (int)strtol(first, NULL, 10);
    else if (span_is(name, "WORKING_DIRECTORY") && !test->folder)
        TRY_MEMORY(test->folder = absolute_path(first), error);
    names_clear(&listing->values);
    return CULPRIT_OK;
}

static culprit_status end_test(void *data, const struct json_value *end, culprit_error *error)
{
    (void)end;
    struct listing *listing = data;
    struct test *test = TAKE(listing->test);
    if (!test || !test->name)
        return fail_input(error, "a test has no name");
    if (!test->program && !listing->is_disabled)
        TRY_MEMORY(add_words(&listing->missing, test->name), error);
    listing->has_program |= test->program != NULL;
    while (names_count(&listing->waiting) < names_count(&listing->awaited))
        TRY_MEMORY(names_add(&listing->waiting, span_of(test->name)), error);
    TRY_MEMORY(modify_environment(&test->variables, &listing->modifications), error);
    names_clear(&listing->modifications);
    if (listing->is_disabled)
        free(TAKE(test->program));
    listing->is_disabled = false;
    return CULPRIT_OK;
}

static size_t position_of(const struct suite *suite, const char *name)
{
    size_t i = 0;
    while (i < suite->tests.count && strcmp(suite->tests.items[i].name, name) != 0)
        i++;
    return i;
}

/* Moves each test behind those that it depends on. CTest has already refused cycles. */
static void put_in_order(const struct listing *listing)
{
    struct suite *suite = listing->suite;
    struct test *tests = suite->tests.items;
    bool moved = true;
    for (size_t round = 0; moved && round < suite->tests.count; round++) {
        moved = false;
        for (size_t i = 0; i < names_count(&listing->waiting); i++) {
            const size_t late = position_of(suite, names_at(&listing->waiting, i));
            const size_t early = position_of(suite, names_at(&listing->awaited, i));
            if (early == suite->tests.count)
                continue;
            tests[early].runs_alone = tests[early].is_depended_on = true;
            if (late >= early)
                continue;
            const struct test waiting = tests[late];
            memmove(tests + late, tests + late + 1, (early - late) * sizeof *tests);
            tests[early] = waiting;
            moved = true;
        }
    }
}

static culprit_status drop_disabled(struct suite *suite, culprit_error *error)
{
    SCOPED_FREE bool *kept = allocate(suite->tests.count, sizeof *kept);
    TRY_MEMORY(kept, error);
    for (size_t i = 0; i < suite->tests.count; i++)
        kept[i] = suite->tests.items[i].program;
    suite_keep(suite, kept);
    return CULPRIT_OK;
}

const char *ctest_named_configuration(culprit_list words)
{
    for (size_t i = 1; i < list_count(words) && strcmp(base_name(words[0]), "ctest") == 0; i++)
        if (is_among(words[i], "-C --build-config"))
            return words[i + 1];
    return NULL;
}

/* The folder is ours to name, and a time limit holds for the tests that have none. */
static bool add_users_arguments(struct names *words, double *timeout, culprit_list arguments)
{
    bool added = true;
    for (size_t i = 0; added && i < list_count(arguments); i++) {
        if (strcmp(arguments[i], "--timeout") == 0 && arguments[i + 1])
            *timeout = strtod(arguments[i + 1], NULL);
        if (strcmp(arguments[i], "--test-dir") == 0 && arguments[i + 1])
            i++;
        else if (!span_starts_with(span_of(arguments[i]), "--test-dir=") &&
                 !is_among(arguments[i], "-V -VV --verbose --extra-verbose -Q --quiet"))
            added = add_words(words, arguments[i]);
    }
    return added;
}

static culprit_status list_configuration(struct suite *suite, const struct ctest_query *query,
                                         struct span configuration, culprit_error *error)
{
    static const struct json_rule rules[] = {
        {"tests * command *", take_word},
        {"tests * name", take_name},
        {"tests * properties * name", take_property_name},
        {"tests * properties * value", take_value},
        {"tests * properties * value *", take_value},
        {"tests * properties *", end_property},
        {"tests *", end_test},
        {0},
    };
    SCOPED_FREE char *path = path_join(query->scratch, "ctest.json");
    SCOPED_FREE char *folder = absolute_path(query->folder);
    SCOPED_NAMES(words);
    TRY_MEMORY(path && folder, error);
    TRY_MEMORY(add_words(&words, "ctest", "--show-only=json-v1", "--test-dir", folder), error);
    if (configuration.size)
        TRY_MEMORY(add_words(&words, "-C") && names_add(&words, configuration), error);
    double timeout = 0;
    TRY_MEMORY(add_users_arguments(&words, &timeout, query->arguments), error);
    int status = 1;
    if (is_folder(folder))
        TRY(run_program(&status, &words, path, true, error));
    if (status)
        return fail_input(
            error,
            "ctest cannot list the tests in %s; --ctest takes the folder that CMake built in",
            query->folder);

    SCOPED(listing_release) struct listing listing = {.suite = suite};
    TRY(read_json_file(path, query->context, rules, &listing, error));
    if (names_count(&listing.missing) && !(query->missing && listing.has_program))
        return fail_input(error,
                          "the program of test '%.200s' was not found; make --build build it",
                          names_at(&listing.missing, 0));
    if (query->missing)
        TRY_MEMORY(names_add_all(query->missing, &listing.missing), error);
    put_in_order(&listing);
    for (size_t i = 0; i < suite->tests.count; i++)
        if (suite->tests.items[i].timeout == 0)
            suite->tests.items[i].timeout = timeout;
    return drop_disabled(suite, error);
}

/* A multi-config build has tests for each configuration. Ours is the first that has been built. */
culprit_status ctest_list(struct suite *suite, const struct ctest_query *query,
                          culprit_error *error)
{
    SCOPED_BUFFER(cache);
    TRY(cache_read(&cache, query->folder, error));
    struct span configurations = span_of("");
    if (span_contains(cache_value(&cache, "CMAKE_GENERATOR"), "Multi-Config"))
        configurations = cache_value(&cache, "CMAKE_CONFIGURATION_TYPES");
    for (;;) {
        const culprit_status status =
            list_configuration(suite, query, span_next_field(&configurations, ';'), error);
        if (status != CULPRIT_BAD_INPUT || !configurations.size)
            return status;
        suite_keep(suite, NULL);
    }
}

char *ctest_find_folder(const char *build_folder)
{
    SCOPED_NAMES(inner);
    if (!has_file(build_folder, TESTS_FILE) && !list_folder(&inner, build_folder, "[!_]*"))
        return NULL;
    for (size_t i = 0; i < names_count(&inner); i++)
        if (has_file(names_at(&inner, i), TESTS_FILE))
            return span_copy(names_span(&inner, i));
    return span_copy(span_of(build_folder));
}

static bool lists_tests(const char *folder)
{
    if (file_mentions(folder, TESTS_FILE, "add_test(") ||
        file_mentions(folder, TESTS_FILE, "\ninclude("))
        return true;
    SCOPED_NAMES(inner);
    bool found = has_file(folder, TESTS_FILE) && !list_folder(&inner, folder, "[!_]*");
    for (size_t i = 0; !found && i < names_count(&inner); i++)
        found = lists_tests(names_at(&inner, i));
    return found;
}

bool ctest_has_tests(const char *build_folder)
{
    SCOPED_FREE char *folder = ctest_find_folder(build_folder);
    return folder && lists_tests(folder);
}

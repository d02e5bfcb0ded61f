#include "collect/suite/suite.h"

#include "base/paths.h"
#include "io/read/format.h"
#include "io/read/tables/sheet.h"
#include <fnmatch.h>

static void test_release(struct test *test)
{
    char *const texts[] = {test->name,       test->program, test->input,
                           test->input_path, test->folder,  test->expected,
                           test->script,     test->problem, test->key};
    struct names *const lists[] = {
        &test->arguments,       &test->variables,      &test->output_files, &test->pass_patterns,
        &test->fail_patterns,   &test->skip_patterns,  &test->cells,        &test->required_files,
        &test->fixtures_set_up, &test->fixtures_needed};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        names_release(lists[i]);
}

void suite_release(struct suite *suite)
{
    for (size_t i = 0; i < suite->tests.count; i++)
        test_release(&suite->tests.items[i]);
    free(suite->tests.items);
    if (suite->commands)
        suite_release(suite->commands);
    free(suite->commands);
    free(suite->folder);
    names_release(&suite->header);
    names_release(&suite->warnings);
    free(suite->sir_subject);
    name_set_release(&suite->scripts);
    name_set_release(&suite->sourced);
}

culprit_status suite_add(struct suite *suite, struct test **out, culprit_error *error)
{
    if (suite->tests.count == SUITE_TESTS_MAX)
        return fail_limit(error, "more than the limit of %u tests", SUITE_TESTS_MAX);
    TRY_MEMORY(vector_push(&suite->tests, (struct test){0}), error);
    *out = &suite->tests.items[suite->tests.count - 1];
    return CULPRIT_OK;
}

bool test_name_matches(const char *name, const char *glob)
{
    return strcmp(glob, name) == 0 || fnmatch(glob, name, 0) == 0;
}

static culprit_status mark_matches(bool *kept, const struct suite *suite, struct span pattern,
                                   bool *matched, culprit_error *error)
{
    SCOPED_FREE char *glob = span_copy(pattern);
    TRY_MEMORY(glob, error);
    *matched = false;
    for (size_t i = 0; i < suite->tests.count; i++) {
        if (test_name_matches(suite->tests.items[i].name, glob)) {
            kept[i] = true;
            *matched = true;
        }
    }
    return CULPRIT_OK;
}

culprit_status suite_choose(bool **out, const struct suite *suite, const char *const *globs,
                            size_t count, culprit_error *error)
{
    bool *kept = *out = allocate(suite->tests.count, sizeof *kept);
    TRY_MEMORY(kept, error);
    memset(kept, count == 0, suite->tests.count);
    for (size_t i = 0; i < count; i++) {
        bool matched;
        TRY(mark_matches(kept, suite, span_of(globs[i]), &matched, error));
        if (matched)
            continue;
        for (struct span rest = span_of(globs[i]); rest.size;) {
            const struct span glob = span_trim(span_next_field(&rest, ','));
            TRY(mark_matches(kept, suite, glob, &matched, error));
            if (!matched)
                return fail_input(error, "no test matches '%.*s'; their names are like '%.200s'",
                                  SPAN_ARGS(glob), suite->tests.items[0].name);
        }
    }
    return CULPRIT_OK;
}

culprit_status suite_select(struct suite *suite, const char *const *globs, size_t count,
                            culprit_error *error)
{
    SCOPED_FREE bool *kept = NULL;
    TRY(suite_choose(&kept, suite, globs, count, error));
    suite_keep(suite, kept);
    return CULPRIT_OK;
}

void suite_keep(struct suite *suite, const bool *kept)
{
    size_t left = 0;
    for (size_t i = 0; i < suite->tests.count; i++) {
        if (kept && kept[i])
            suite->tests.items[left++] = suite->tests.items[i];
        else
            test_release(&suite->tests.items[i]);
    }
    suite->tests.count = left;
}

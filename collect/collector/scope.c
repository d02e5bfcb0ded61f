#include "collect/collector/scope.h"

#include "base/paths.h"
#include "collect/suite/words.h"

#include <fnmatch.h>

#define TEST_WORDS "test tests unittest unittests testsuite testsuites testcases"

static bool is_test_folder(struct span name)
{
    return is_among_caseless(name, "t testing spec specs example examples sample samples bench "
                                   "benchmark benchmarks fuzz fuzzing fuzzers") ||
           name_has_word(name, TEST_WORDS);
}

static bool is_third_party_folder(struct span name)
{
    return is_among_caseless(name, "third_party third-party thirdparty 3rdparty 3rd_party vendor "
                                   "vendored external externals extern deps _deps subprojects "
                                   "submodules node_modules vcpkg_installed");
}

/* "xmltest", "test_parser" and "ParserTest2" are tests, and "latest" is not. */
static bool is_test_file(struct span name)
{
    struct span rest = span_next_field(&name, '.');
    const struct span stem = rest, first = next_name_word(&rest);
    struct span last = first;
    for (struct span word; (word = next_name_word(&rest)).size;)
        if (!is_digit(word.data[0]))
            last = word;
    if (is_among_caseless(last, "latest contest attest protest fastest shortest greatest smartest "
                                "lightest brightest hottest"))
        return false;
    return span_is(stem, "t") || span_starts_with(stem, "test") ||
           is_among_caseless(first, TEST_WORDS) || is_among_caseless(last, TEST_WORDS) ||
           span_ends_with(last, "test") || span_ends_with(last, "tests") ||
           span_starts_with(name, "test.") || span_starts_with(name, "tests.");
}

enum code_role scope_role(const struct scope *scope, const char *path)
{
    if (scope->kind < SCOPE_WITHOUT_TESTS)
        return ROLE_PROGRAM;
    const bool is_project = scope->kind == SCOPE_PROJECT;
    const char *below = path_below(path, scope->root);
    if (!below && is_project)
        return ROLE_THIRD_PARTY;
    bool is_test = false;
    struct span rest = span_of(below ? below : base_name(path)), folder;
    while (span_split(rest, '/', &folder, &rest)) {
        if (is_project && is_third_party_folder(folder))
            return ROLE_THIRD_PARTY;
        is_test |= is_test_folder(folder);
    }
    return is_test || is_test_file(rest) ? ROLE_TESTS : ROLE_PROGRAM;
}

bool scope_matches(const struct scope *scope, const char *glob, const char *path)
{
    struct span trimmed = span_of(glob);
    span_skip_prefix(&trimmed, "./");
    span_skip_suffix(&trimmed, "/");
    SCOPED_FREE char *pattern = span_copy(trimmed);
    const char *below = scope->root ? path_below(path, scope->root) : NULL;
    return pattern && (fnmatch(pattern, below ? below : path, FNM_LEADING_DIR) == 0 ||
                       fnmatch(pattern, base_name(path), 0) == 0);
}

static bool matches_any(const struct scope *scope, const struct names *globs, const char *path)
{
    for (size_t i = 0; i < names_count(globs); i++)
        if (scope_matches(scope, names_at(globs, i), path))
            return true;
    return false;
}

enum code_role scope_decide(const struct scope *scope, const char *path, enum code_role role)
{
    if (matches_any(scope, &scope->excluded, path))
        return ROLE_EXCLUDED;
    return matches_any(scope, &scope->included, path) ? ROLE_PROGRAM : role;
}

void scope_release(struct scope *scope)
{
    free(scope->root);
    names_release(&scope->included);
    names_release(&scope->excluded);
}

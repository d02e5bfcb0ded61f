#include "collect/drivers/native/probe/frameworks.h"

#include "base/paths.h"
#include "collect/process/programs.h"
#include "collect/process/server/mark_log.h"
#include "collect/suite/words.h"

#include <fnmatch.h>

#define FRAMEWORK_FILES                                                                        \
    "gtest[-._]* gmock[-._]* catch.hpp catch_*.[ch]pp doctest.h doctest.[ch]pp doctest_fwd.h " \
    "unity_internals.h unity_fixture* unity_memory.[ch] cmock.[ch] cmocka* "                   \
    "minicheck.[ch] minunit.h munit.[ch] greatest.h utest.h acutest.h CuTest.[ch]"

/* Code that has one of these words uses the framework. doctest's cases may share a file with the
 * program, so they are left out one by one. */
static const struct framework {
    const char *words;
    bool has_listener, registers_by_name;
} frameworks[] = {
    {"TestBody AssertHelper RUN_ALL_TESTS", .has_listener = true},
    {"AssertionHandler AutoReg", .has_listener = true},
    {"_cmocka_run_group_tests", .registers_by_name = true},
    {"_tcase_add_test", .registers_by_name = true},
    {.words = "_assert_int_equal _assert_true _ck_assert_failed srunner_run_all"},
    {.words = "CU_assertImplementation CU_add_test CU_register_suites"},
    {.words = "UnityDefaultTestRun UnityBegin UnityFail UnityAssertEqualNumber"},
};

/* How the names of the cases' bodies begin. */
static const char *const body_names[] = {
    "TestBody",          "CATCH2_INTERNAL_TE", "C_A_T_C_H_T_E",    "____C_A_T_C_H____T_E",
    "DOCTEST_ANON_FUNC", "DOCTEST_ANON_CLASS", "DOCTEST_ANON_TMP",
};

/* A project may well have a file of its own with one of these names. */
static const struct {
    const char *names, *telltale;
} ambiguous_files[] = {
    {"unity.c unity.h", "UnityBegin"}, {"tap.c tap.h", "ok_at_loc"}, {"ctest.h", "assert_equal"}};

static bool is_framework_file(const struct unit *unit, const char *path)
{
    for (size_t i = 0; i < COUNT_OF(ambiguous_files); i++)
        if (is_among(base_name(path), ambiguous_files[i].names))
            return strstr(unit->source.code, ambiguous_files[i].telltale);
    for (struct span rest = span_of(FRAMEWORK_FILES); rest.size;) {
        char glob[32] = {0};
        const struct span next = span_next_field(&rest, ' ');
        memcpy(glob, next.data, next.size);
        if (fnmatch(glob, base_name(path), 0) == 0)
            return true;
    }
    return strstr(path, "/googletest/") || strstr(path, "/googlemock/") || strstr(path, "/CUnit/");
}

static bool has_text(const struct unit *unit, const char *text)
{
    return strstr(unit->source.code, text);
}

/* The next place, from `at` on, where code that is not a framework's has this text. Or NULL. */
static const char *find_use(const struct unit *unit, const char *at, struct span text)
{
    const char *code = unit->source.code, *end = code + unit->source.text.size;
    for (; (at = memmem(at, (size_t)(end - at), text.data, text.size)); at += text.size) {
        const struct unit_file *file = unit_file_at(unit, (uint32_t)(at - code));
        if (file && !file->is_framework)
            return at;
    }
    return NULL;
}

static bool note_uses(struct unit *unit, struct span word)
{
    const char *code = unit->source.code;
    bool is_used = false;
    for (const char *at = code; (at = find_use(unit, at, word)); at += word.size) {
        if (is_name_character(at[-1]) || is_name_character(at[word.size]))
            continue;
        struct unit_file *file =
            &unit->files[source_line_at(&unit->source, (uint32_t)(at - code))->file];
        if (file->role == ROLE_PROGRAM)
            file->role = ROLE_TESTS;
        is_used = true;
    }
    return is_used;
}

/* Notes the files that are a framework's own, and takes those that use one for tests. */
static void find_frameworks(struct unit *unit)
{
    for (size_t i = 0; i < names_count(&unit->source.files.names); i++) {
        unit->files[i].is_framework =
            is_framework_file(unit, names_at(&unit->source.files.names, i));
        if (unit->files[i].is_framework)
            unit->files[i].role = ROLE_THIRD_PARTY;
    }
    unit->has_listened_cases =
        unit->is_cxx && (has_text(unit, "namespace doctest") || has_text(unit, "namespace Catch") ||
                         has_text(unit, "class EmptyTestEventListener"));
    for (size_t i = 0; i < COUNT_OF(frameworks); i++) {
        if (frameworks[i].has_listener && !unit->has_listened_cases)
            continue;
        for (struct span rest = span_of(frameworks[i].words); rest.size;) {
            const bool is_used = note_uses(unit, span_next_field(&rest, ' '));
            unit->uses_framework |= is_used;
            unit->registers_by_name |= is_used && frameworks[i].registers_by_name;
        }
    }
}

static bool has_cases_of_catch2_v3(const struct unit *unit)
{
    return find_use(unit, unit->source.code, span_of("CATCH2_INTERNAL_TE"));
}

bool add_listeners_headers(struct names *flags, const struct unit *unit)
{
    const bool is_amalgamated = strstr(unit->source.text.data, "catch_amalgamated.hpp");
    if (!unit->plan->cases || !unit->has_listened_cases || is_amalgamated ||
        !has_cases_of_catch2_v3(unit))
        return true;
    return add_words(flags, "-include", "catch2/reporters/catch_reporter_event_listener.hpp",
                     "-include", "catch2/reporters/catch_reporter_registrars.hpp", "-include",
                     "catch2/catch_test_case_info.hpp");
}

static culprit_status append_listener(struct unit *unit, const char *name, culprit_error *error)
{
    SCOPED_FREE char *path = NULL;
    SCOPED_BUFFER(text);
    TRY(support_path(&path, name, error));
    TRY(read_whole_file(&text, path, MIB, error));
    buffer_printf(&unit->listener, "\n# 1 \"<culprit>\" 3\n%s", buffer_text(&text));
    return CULPRIT_OK;
}

static bool skip_text(const struct source *source, uint32_t *offset, const char *text)
{
    const uint32_t start = source_skip(source, *offset);
    const bool is_there = strncmp(source->code + start, text, strlen(text)) == 0;
    if (is_there)
        *offset = start + (uint32_t)strlen(text);
    return is_there;
}

/* The text alone shows them, which spares most files of tests a parse. */
static void mark_bodies(struct unit *unit, const char *name)
{
    const struct source *source = &unit->source;
    for (const char *at = source->code; (at = find_use(unit, at, span_of(name)));) {
        while (is_name_character(*at))
            at++;
        uint32_t offset = (uint32_t)(at - source->code);
        if (skip_text(source, &offset, "::") && !skip_text(source, &offset, "test"))
            skip_text(source, &offset, "f");
        if (skip_text(source, &offset, "()") && skip_text(source, &offset, "{"))
            edits_add(&unit->marks, offset, "if(__culprit_mark(%d,0,0,0))return;", MARK_BODY);
    }
}

culprit_status add_listener(struct unit *unit, culprit_error *error)
{
    for (size_t i = 0; i < COUNT_OF(body_names); i++)
        mark_bodies(unit, body_names[i]);
    if (find_use(unit, unit->source.code, span_of("TestBody"))) {
        buffer_printf(&unit->listener, "\nstatic const int __culprit_can_skip = %s;",
                      has_text(unit, "kSkip") ? "::testing::TestPartResult::kSkip" : "0");
        TRY(append_listener(unit, "googletest.hpp", error));
    }
    if (has_text(unit, "getListeners()") && has_text(unit, "namespace doctest"))
        TRY(append_listener(unit, "doctest.hpp", error));
    const bool is_v2 = has_text(unit, "struct TestEventListenerBase");
    if (has_text(unit, "class ListenerRegistrar") && (is_v2 || has_cases_of_catch2_v3(unit))) {
        TRY(append_listener(unit, is_v2 ? "catch2_v2.hpp" : "catch2_v3.hpp", error));
        TRY(append_listener(unit, "catch2.hpp", error));
    }
    return CULPRIT_OK;
}

bool is_made_by_framework(const char *name)
{
    return strstr(name, "DOCTEST_ANON_");
}

void assign_roles(struct unit *unit)
{
    const struct scope *scope = &unit->plan->scope;
    const struct names *paths = &unit->source.files.names;
    if (scope->kind == SCOPE_EVERYTHING)
        return;
    for (size_t i = 0; i < names_count(paths); i++)
        unit->files[i].role = scope_role(scope, names_at(paths, i));
    find_frameworks(unit);
    for (size_t i = 0; i < names_count(paths); i++)
        unit->files[i].left_out_as = scope_decide(scope, names_at(paths, i), unit->files[i].role);
}

"""Small projects for `culprit find`: one library with one bug, under each build system and
framework.

clamp() returns 11 where it should return 10, on line 8. last() reads through a null pointer on
line 14. Each suite has the same cases, so that all are checked against the same expectations.
"""
import re

from support import coverage_in, run, table, write_tree

LIBRARY = """#include "lib.h"

int clamp(int x)
{
    if (x < 0)
        return 0;
    if (x > 10)
        return 11;
    return x;
}

int last(const int *items, int count)
{
    return items[count - 1];
}
"""
HEADER = """#ifdef __cplusplus
extern "C" {
#endif
int clamp(int x);
int last(const int *items, int count);
#ifdef __cplusplus
}
#endif
"""
FAULT, CRASH = "lib.c:8", "lib.c:14"

# Each case's check, in the order in which they run, and the lines of the library that it runs.
CHECKS = {
    "low": "clamp(-1) == 0",
    "crash": "last(0, 1) == 0",
    "high": "clamp(20) == 10",
    "middle": "clamp(5) == 5",
}
EXPECTED = {
    "low": (True, {3, 5, 6}),
    "crash": (False, {12, 14}),
    "high": (False, {3, 5, 7, 8}),
    "middle": (True, {3, 5, 7, 9}),
}


def each(template, separator="\n"):
    return separator.join(
        template.replace("NAME", name).replace("CHECK()", check) for name, check in CHECKS.items()
    )


# The source of the tests and what it is linked with, for each way to write them.
SUITES = {
    "googletest": (
        "#include <gtest/gtest.h>\n"
        + each("TEST(Lib, NAME) { EXPECT_TRUE(CHECK()); }")
        + "\nTEST(Lib, skipped) { clamp(20); GTEST_SKIP(); }",
        "-lgtest_main -lgtest -pthread",
    ),
    "catch2": (
        "#if __has_include(<catch2/catch.hpp>)\n"
        "#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n"
        "#else\n#include <catch2/catch_test_macros.hpp>\n#endif\n"
        + each('TEST_CASE("a NAME") { REQUIRE(CHECK()); }'),
        "$(shell pkg-config --silence-errors --atleast-version=3 catch2"
        " && echo -lCatch2Main -lCatch2)",
    ),
    "doctest": (
        "#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n#include <doctest/doctest.h>\n"
        + each('TEST_CASE("a NAME") { REQUIRE(CHECK()); }')
        + '\nTEST_CASE("excused" * doctest::skip()) { REQUIRE(clamp(20) == 10); }',
        "",
    ),
    "cmocka": (
        "#include <stdarg.h>\n#include <stddef.h>\n#include <setjmp.h>\n#include <cmocka.h>\n"
        + each("static void gives_NAME(void **state) { assert_true(CHECK()); }")
        + "\nstatic void skipped(void **state) { clamp(20); skip(); }"
        + "\nint main(void) { const struct CMUnitTest all[] = {"
        + each("cmocka_unit_test(gives_NAME),")
        + "cmocka_unit_test(skipped)};\nreturn cmocka_run_group_tests(all, 0, 0); }",
        "-lcmocka",
    ),
    "check": (
        "#include <check.h>\n"
        + each("START_TEST(gives_NAME) { ck_assert(CHECK()); } END_TEST")
        + '\nint main(void) { Suite *s = suite_create("s"); TCase *c = tcase_create("c");\n'
        + each("tcase_add_test(c, gives_NAME);")
        + "\nsuite_add_tcase(s, c); SRunner *r = srunner_create(s);"
        + "\nsrunner_run_all(r, CK_NORMAL); return srunner_ntests_failed(r) > 0; }",
        "$(shell pkg-config --libs check)",
    ),
    "cunit": (
        "#include <CUnit/Basic.h>\n"
        + each("static void gives_NAME(void) { CU_ASSERT(CHECK()); }")
        + '\nint main(void) { CU_initialize_registry(); CU_pSuite s = CU_add_suite("s", 0, 0);\n'
        + each('CU_add_test(s, "the NAME one", gives_NAME);')
        + "\nCU_basic_set_mode(CU_BRM_SILENT); CU_basic_run_tests(); return CU_get_error(); }",
        "-lcunit",
    ),
    "unity": (
        "#include <unity.h>\nvoid setUp(void) {}\nvoid tearDown(void) {}\n"
        + each("static void gives_NAME(void) { TEST_ASSERT_TRUE(CHECK()); }")
        + "\nstatic void skipped(void) { clamp(20); TEST_IGNORE(); }"
        + "\nint main(void) { UNITY_BEGIN();\n"
        + each("RUN_TEST(gives_NAME);")
        + "\nRUN_TEST(skipped); return UNITY_END(); }",
        "-Itests tests/unity.c",
    ),
    "exit": (
        "#include <stdlib.h>\n"
        + each("static void test_NAME(void) { if (!(CHECK())) exit(1); }")
        + "\nint main(void) {\n"
        + each("test_NAME();")
        + "\nreturn 0; }",
        "",
    ),
    "assert": (
        "#include <assert.h>\n"
        + each("static void gives_NAME(void) { assert(CHECK()); }")
        + "\nint main(void) {\n"
        + each("gives_NAME();")
        + "\nreturn 0; }",
        "",
    ),
    "counter": (
        "#include <stdio.h>\nstatic int tests_failed;\n"
        + each('void test_NAME(void) { if (!(CHECK())) { puts("FAIL"); tests_failed++; } }')
        + "\nint main(void) {\n"
        + each("test_NAME();")
        + "\nreturn 0; }",
        "",
    ),
    "results": (
        each("static int test_NAME(void) { return CHECK() ? 0 : 1; }")
        + "\nstatic int (*const all[])(void) = {"
        + each("test_NAME", ", ")
        + "};\nint main(void) { for (int i = 0; i < 4; i++) if (all[i]()) return 1; return 0; }",
        "",
    ),
    "messages": (
        each('static char *test_NAME(void) { if (!(CHECK())) return "wrong"; return 0; }')
        + "\nstatic char *all_tests(void) { char *message;\n"
        + each("if ((message = test_NAME())) return message;")
        + "\nreturn 0; }\nint main(void) { return all_tests() != 0; }",
        "",
    ),
}

# No distribution packages Unity, so this stands in for it. It has Unity's names, and ends a case as
# Unity does: by a flag and a longjmp. It prints nothing, which leaves only those to go by.
UNITY = {
    "tests/unity.h": """void UnityDefaultTestRun(void (*test)(void), const char *name, int line);
void UnityFail(int line);
void UnityIgnore(void);
int UnityEnd(void);
#define UNITY_BEGIN()
#define UNITY_END() UnityEnd()
#define RUN_TEST(test) UnityDefaultTestRun(test, #test, __LINE__)
#define TEST_ASSERT_TRUE(holds) do { if (!(holds)) UnityFail(__LINE__); } while (0)
#define TEST_IGNORE() UnityIgnore()
""",
    "tests/unity.c": """#include <setjmp.h>
void setUp(void), tearDown(void);
static struct { int CurrentTestFailed, CurrentTestIgnored, TestFailures; jmp_buf back; } Unity;
void UnityFail(int line) { Unity.CurrentTestFailed = 1; longjmp(Unity.back, 1); }
void UnityIgnore(void) { Unity.CurrentTestIgnored = 1; longjmp(Unity.back, 1); }
int UnityEnd(void) { return Unity.TestFailures; }
void UnityDefaultTestRun(void (*test)(void), const char *name, int line)
{
    if (!setjmp(Unity.back)) { setUp(); test(); }
    tearDown();
    if (Unity.CurrentTestFailed) Unity.TestFailures++;
    Unity.CurrentTestFailed = Unity.CurrentTestIgnored = 0;
}
""",
}
IN_CXX = ("googletest", "catch2", "doctest")


def with_make(folder, tests, flags="", is_cxx=False):
    source = "tests/all.cc" if is_cxx else "tests/all.c"
    makefile = f"""lib.o: lib.c
suite: {source} lib.o
\t$({"CXX" if is_cxx else "CC"}) -I. -o $@ $^ {flags}
.PHONY: check
check: suite
\t./suite
"""
    files = {"lib.c": LIBRARY, "lib.h": HEADER, source: f'#include "lib.h"\n{tests}\n'}
    return write_tree(
        folder, {**files, **(UNITY if "unity" in flags else {}), "Makefile": makefile}
    )


# A program for each case, for the build systems that list tests themselves.
PROGRAMS = {
    "lib.c": LIBRARY,
    "lib.h": HEADER,
    **{
        f"tests/{name}.c": f'#include "lib.h"\nint main(void) {{ return !({check}); }}\n'
        for name, check in CHECKS.items()
    },
    "tests/skipped.c": '#include "lib.h"\nint main(void) { clamp(20); return 77; }\n',
}
NAMES = [*CHECKS, "skipped"]

CMAKE = f"""cmake_minimum_required(VERSION 3.16)
project(lib C)
option(LIB_BUILD_TESTS "" OFF)
add_library(lib SHARED lib.c)
target_include_directories(lib PUBLIC .)
if(LIB_BUILD_TESTS)
  enable_testing()
  foreach(name {" ".join(NAMES)})
    add_executable(${{name}} tests/${{name}}.c)
    target_link_libraries(${{name}} lib)
    add_test(NAME ${{name}} COMMAND ${{name}})
  endforeach()
  set_tests_properties(skipped PROPERTIES SKIP_RETURN_CODE 77)
  add_test(NAME expected COMMAND high)
  set_tests_properties(expected PROPERTIES WILL_FAIL ON)
endif()
"""
MESON = f"""project('lib', 'c')
lib = library('lib', 'lib.c')
if get_option('tests')
  foreach name : {NAMES}
    program = executable(name, 'tests' / name + '.c', link_with: lib)
    test(name, program)
    if name == 'high'
      test('expected', program, should_fail: true)
    endif
  endforeach
endif
"""
AUTOMAKE = f"""AUTOMAKE_OPTIONS = foreign subdir-objects
noinst_LIBRARIES = liblib.a
liblib_a_SOURCES = lib.c
LDADD = liblib.a
check_PROGRAMS = {" ".join(NAMES)} expected
TESTS = $(check_PROGRAMS)
XFAIL_TESTS = expected
expected_SOURCES = tests/high.c
""" + "".join(
    f"{name}_SOURCES = tests/{name}.c\n" for name in NAMES
)
SYSTEMS = {
    "cmake": {"CMakeLists.txt": CMAKE},
    "meson": {
        "meson.build": MESON,
        "meson_options.txt": "option('tests', type: 'boolean', value: false)\n",
    },
    "autotools": {
        "Makefile.am": AUTOMAKE,
        "configure.ac": "AC_INIT([lib], [1])\nAM_INIT_AUTOMAKE\nAC_PROG_CC\nAC_PROG_RANLIB\n"
        "AC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n",
    },
}


def with_system(folder, system):
    return write_tree(folder, {**PROGRAMS, **SYSTEMS[system]})


def find(project, *arguments, **options):
    return run("find", *arguments, cwd=project, **options)


def ranking(project, *arguments, **options):
    return table("find", *arguments, cwd=project, **options)


def rows_of(project, *arguments, **options):
    """The result of find, and each row's verdict and lines."""
    store = project.parent / "found.h5"
    result = find(project, "-o", store, *arguments, **options)
    exported = project.parent / "exported"
    return result, coverage_in(store, exported, project.name)


def by_case(rows):
    """As EXPECTED has them: under the last word of each name, and with the lines of lib.c."""
    assert all(name.startswith("lib.c:") for _, names in rows.values() for name in names)
    return {
        re.split(r"\W|_", name)[-1]: (passed, {int(line.split(":")[1]) for line in lines})
        for name, (passed, lines) in rows.items()
    }

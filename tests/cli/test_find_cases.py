"""find: a row for each case, with the project's own verdict."""
import os

import pytest
from projects import (
    CRASH,
    EXPECTED,
    FAULT,
    IN_CXX,
    SUITES,
    by_case,
    find,
    ranking,
    rows_of,
    with_make,
)
from needs import need
from support import table, write_tree

pytestmark = pytest.mark.usefixtures("private_cache")


@pytest.mark.parametrize("suite", SUITES)
def test_each_case_is_a_row_and_a_crash_hides_none(tmp_path, suite):
    if suite in ("googletest", "catch2", "doctest", "cmocka", "check"):
        need(suite)
    project = with_make(tmp_path / "p", *SUITES[suite], is_cxx=suite in IN_CXX)
    result, rows = rows_of(project)
    assert by_case(rows) == EXPECTED
    assert "2 passed, 2 failed" in result.stderr and "warning" not in result.stderr
    assert f"#0 last at {CRASH}" in result.stdout
    assert f"{CRASH}  rank 1\n" in result.stdout and "ran last before the failure" in result.stdout
    by_formula = table("rank", tmp_path / "found.h5")
    assert FAULT in [row["component"] for row in by_formula if row["best_rank"] == "1"]
    if suite in ("googletest", "cmocka", "unity"):
        assert "1 skipped" in result.stderr
    if suite not in ("exit", "counter", "results", "messages", "unity"):
        assert "tests/all.c" in result.stdout.split("high")[1].split("Suspects")[0]


def test_blocks_of_a_main_are_cases(tmp_path):
    blocks = "".join(
        f"{{\nfailures += clamp({x}) != {y};\n}}\n" for x, y in [(-1, 0), (20, 10), (5, 5)]
    )
    project = with_make(
        tmp_path / "p", f"int failures;\nint main(void) {{\n{blocks}return failures; }}"
    )
    _, rows = rows_of(project)
    assert {name: passed for name, (passed, _) in rows.items()} == {
        "suite:line 4": True,
        "suite:line 7": False,
        "suite:line 10": True,
    }


def test_a_case_that_runs_many_times_is_one_row_and_fixtures_count_for_it(tmp_path):
    tests = """#include <setjmp.h>
static jmp_buf back;
static int round;
static void setup(void) { clamp(-1); }
static void teardown(void) { int one = 1; last(&one, 1); }
static void test_sometimes(void) { if (clamp(round == 1 ? 20 : 5) > 10) longjmp(back, 1); }
static void test_idle(void) {}
static void (*all[])(void) = {test_sometimes, test_idle};
int main(void) {
    static int i, bad;
    for (round = 0; round < 3; round++)
        for (i = 0; i < 2; i++) { setup(); if (setjmp(back)) bad = 1; else all[i](); teardown(); }
    return bad;
}"""
    _, rows = rows_of(with_make(tmp_path / "p", tests))
    assert by_case(rows) == {
        "sometimes": (False, {3, 5, 6, 7, 8, 12, 14}),
        "idle": (True, {3, 5, 6, 12, 14}),
    }


@pytest.mark.parametrize(
    "body, call",
    [
        ("return clamp(X) == Y;", "bad |= !F();"),
        ("return clamp(X) != Y;", "bad |= F();"),
        ("if (clamp(X) != Y) return 0; return 1;", "if (!F()) bad = 1;"),
        ("if (clamp(X) != Y) return __LINE__; return 0;", "if (F()) bad = 1;"),
        ("int r = clamp(X) - Y; return r;", "if (F()) { bad = 1; lfails++; }"),
        ("if (clamp(X) != Y) ++lfails; return 0;", "F(); bad = lfails;"),
        ("errors++; return clamp(X) == Y ? 0 : 1;", "bad |= F();"),
    ],
)
@pytest.mark.parametrize("wrong", [1, 3])
def test_results_are_read_by_their_convention_however_many_fail(tmp_path, body, call, wrong):
    if wrong == 3 and "return 1" in body:
        wrong = 2  # Past a half, this form cannot be told from `if (ok) return 0; return 1;`.
    passes = {f"test_n{i}": i >= wrong for i in range(4)}
    tests = "static int lfails, errors;\n"
    for name, passed in passes.items():
        filled = body.replace("X", "5" if passed else "20").replace("Y", "5" if passed else "10")
        tests += f"static int {name}(void) {{ {filled} }}\n"
    calls = "".join(call.replace("F", name) for name in passes)
    tests += f"int main(void) {{ int bad = 0; {calls} return bad != 0; }}"
    rows = rows_of(with_make(tmp_path / "p", tests))[1]
    assert {name.split(":")[1]: row[0] for name, row in rows.items()} == passes


def test_callbacks_and_dispatchers_are_not_cases(tmp_path):
    tests = """static void keep(const char *name, int (*f)(int)) { f(1); }
static int one(int x) { return clamp(x); }
static int two(int x) { return clamp(x); }
static int test_callbacks(void) { keep("one", one); keep("two", two); return 0; }
static int test_high(void) { return clamp(20) != 10; }
static int call_test(int (*test)(void)) { return test(); }
int main(void) { return call_test(test_callbacks) + call_test(test_high); }"""
    rows = rows_of(with_make(tmp_path / "p", tests))[1]
    assert {name: row[0] for name, row in rows.items()} == {
        "suite:test_callbacks": True,
        "suite:test_high": False,
    }


def test_failing_fixtures_of_cmocka_are_failures(tmp_path):
    need("cmocka")
    tests = SUITES["cmocka"][0].split("static void")[0]
    tests += """static int fixture(void **state) { return clamp(20) != 10; }
static void unstarted(void **state) {}
static void torn(void **state) {}
static void fine(void **state) { clamp(1); }
int main(void) { const struct CMUnitTest all[] = {cmocka_unit_test(fine),
    cmocka_unit_test_teardown(torn, fixture), cmocka_unit_test_setup(unstarted, fixture)};
    return cmocka_run_group_tests(all, 0, 0); }"""
    rows = rows_of(with_make(tmp_path / "p", tests, "-lcmocka"))[1]
    assert {name: row[0] for name, row in rows.items()} == {
        "suite:fine": True,
        "suite:torn": False,
        "suite": False,
    }


def test_a_failure_that_the_script_expects_is_a_pass_with_a_warning(tmp_path):
    project = with_make(tmp_path / "p", "int main(void) { return clamp(20) != 10; }")
    result = find(project, "--", "make suite && ! ./suite")
    assert "1 passed, 0 failed" in result.stderr and "suite exited with 1" in result.stderr


def test_local_classes_and_lambdas_of_members_have_probes(tmp_path):
    header = """#include <functional>
struct S { std::function<int()> f = [] {
    return 1;
}; };
inline int local() { struct L { int f() {
    return 2;
} }; return L().f(); }
"""
    tests = '#include "s.h"\nint main() { return S().f() + local(); }'
    project = write_tree(with_make(tmp_path / "p", tests, is_cxx=True), {"s.h": header})
    assert {"s.h:3", "s.h:6"} <= {row["component"] for row in ranking(project)}


def test_a_count_of_expected_errors_fails_no_passing_program(tmp_path):
    tests = """static int errors;
static void test_reports(void) { if (clamp(-1) == 0) errors++; }
static void test_quiet(void) { clamp(5); }
int main(void) { test_reports(); test_quiet(); return errors != 1; }"""
    assert "2 passed, 0 failed" in find(with_make(tmp_path / "p", tests)).stderr


def test_a_failure_that_no_case_shows_is_one_row_with_a_warning(tmp_path):
    tests = """static int sum;
static void test_one(void) { sum += clamp(20); }
static void test_two(void) { sum += clamp(5); }
int main(void) { test_one(); test_two(); return sum != 15; }"""
    result, rows = rows_of(with_make(tmp_path / "p", tests))
    assert by_case(rows) == {"suite": (False, {3, 5, 7, 8, 9})}
    assert "coverage alone cannot rank" in result.stderr


def test_programs_that_run_at_once_keep_their_own_coverage(tmp_path):
    program = """#include <stdlib.h>
#include <unistd.h>
int main(int count, char **words) {
    usleep(50000);
    int result = clamp(atoi(words[1]));
    usleep(50000);
    return result != atoi(words[2]);
}"""
    project = with_make(tmp_path / "p", program)
    script = "make suite; ./suite -1 0 & ./suite 5 5 & env -i ./suite 20 10; s=$?; wait; exit $s"
    _, rows = rows_of(project, "--", script)
    assert {
        name: (passed, FAULT in lines, len(lines)) for name, (passed, lines) in rows.items()
    } == {
        "suite -1 0": (True, False, 3),
        "suite 5 5": (True, False, 4),
        "suite 20 10": (False, True, 4),
    }


@pytest.mark.parametrize(
    "script",
    [
        'for x in 3 20 5; do if [ "$(./tool $x)" -le 10 ]; then echo ok $x;'
        " else echo FAILED: $x; s=1; fi; done; exit $s",
        "for x in 3 20 5; do ./tool $x > $x.txt; done; grep -qx 10 20.txt",
    ],
)
def test_a_script_that_drives_the_program_gives_a_row_for_each_run(tmp_path, script):
    project = with_make(tmp_path / "p", "")
    tool = """#include <stdio.h>
#include <stdlib.h>
int clamp(int);
int main(int count, char **words) { printf("%d\\n", clamp(atoi(words[1]))); return 0; }"""
    write_tree(project, {"tool.c": tool, "3.txt": "3\n", "5.txt": "5\n", "20.txt": "10\n"})
    _, rows = rows_of(project, "--build", "cc tool.c lib.c -o tool", "--", script)
    assert [(name.split()[1], passed) for name, (passed, _) in rows.items()] == [
        ("3", True),
        ("20", False),
        ("5", True),
    ]


def test_what_a_case_starts_counts_for_it(tmp_path):
    tests = """#include <stdlib.h>
static void test_child(void) { if (system("./suite 20")) exit(1); }
static void test_own(void) { clamp(5); }
int main(int count, char **words) {
    if (count > 1) return clamp(20) != 10;
    test_child(); test_own(); return 0;
}"""
    _, rows = rows_of(with_make(tmp_path / "p", tests))
    assert by_case(rows) == {"child": EXPECTED["high"], "own": EXPECTED["middle"]}


STOPPED = """#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static void test_stopped(void) { if (clamp(20) > 10) for (;;) { STEP; } }
static void test_later(void) { clamp(5); }
int main(void) { test_stopped(); test_later(); return 0; }"""


@pytest.mark.parametrize(
    "step, flags, message",
    [
        ("", ["--timeout", "0.3", "--reruns", "0"], "timed out"),
        ("memset(malloc(1 << 20), 1, 1 << 20)", ["--max-memory", "100M"], "took too much memory"),
        ('puts("more")', ["--max-output", "1M", "--reruns", "0"], "wrote too much"),
    ],
)
def test_a_case_that_runs_away_is_stopped_with_its_stack(tmp_path, step, flags, message):
    result, rows = rows_of(with_make(tmp_path / "p", STOPPED.replace("STEP", step)), *flags)
    assert by_case(rows) == {"stopped": EXPECTED["high"], "later": EXPECTED["middle"]}
    assert f"(1 {message})" in result.stderr
    assert "test_stopped at tests/all.c:5" in result.stdout


def test_a_leak_fails_the_case_that_made_it(tmp_path):
    tests = """#include <stdlib.h>
static void test_leaks(void) { void *volatile p = malloc(clamp(20)); p = 0; }
static void test_clean(void) { free(malloc(clamp(5))); }
int main(void) { test_leaks(); test_clean(); return 0; }"""
    project = with_make(tmp_path / "p", tests, "-fsanitize=address")
    result, rows = rows_of(project)
    assert by_case(rows) == {"leaks": EXPECTED["high"], "clean": EXPECTED["middle"]}
    assert "LeakSanitizer: detected memory leaks" in result.stdout


def test_flaky_cases_are_set_aside_but_not_those_that_depend_on_others(tmp_path):
    tests = """#include <stdio.h>
#include <stdlib.h>
static int has_run;
static void test_first(void) { has_run = clamp(5); }
static void test_after(void) { if (has_run && clamp(20) != 10) exit(1); }
static void test_flaky(void) { if (remove("seen") != 0 && fopen("seen", "w")) exit(clamp(1)); }
int main(void) { test_first(); test_after(); test_flaky(); return 0; }"""
    result, rows = rows_of(with_make(tmp_path / "p", tests))
    assert by_case(rows) == {"first": EXPECTED["middle"], "after": EXPECTED["high"]}
    assert "1 flaky" in result.stderr
    assert "failed and then passed: 'suite:test_flaky'" in result.stderr


def test_ignored_failures_are_dropped(tmp_path):
    project = with_make(tmp_path / "p", SUITES["exit"][0])
    result, rows = rows_of(project, "--ignore-failures", "test_cr*", "--ignore-failures", "typo")
    assert set(by_case(rows)) == {"low", "high", "middle"}
    assert "1 ignored" in result.stderr and "'typo' matches no test" in result.stderr


def test_a_word_of_the_test_command_ignores_no_other_failure(tmp_path):
    project = with_make(tmp_path / "p", SUITES["exit"][0])
    _, rows = rows_of(project, "--ignore-failures", "*crash*", "--", "make", "check", "A=crash")
    assert set(by_case(rows)) == {"low", "high", "middle"}


def test_nothing_of_culprits_is_in_a_tests_environment(tmp_path):
    files = {
        "env.c": "#include <stdio.h>\nextern char **environ;\n"
        'int main(int n, char **v) { FILE *f = fopen(v[1], "w");\n'
        'for (char **e = environ; *e; e++) fprintf(f, "%s\\n", *e); return 1; }\n',
        "CMakeLists.txt": "project(p C)\nenable_testing()\nadd_executable(env env.c)\n"
        f"add_test(NAME env COMMAND env {tmp_path}/seen)\n",
    }
    environment = {
        name: os.environ[name]
        for name in ("PATH", "XDG_CACHE_HOME", "LSAN_OPTIONS", "ASAN_OPTIONS")
    }
    assert ranking(write_tree(tmp_path / "p", files), env=environment)
    seen = dict(line.split("=", 1) for line in (tmp_path / "seen").read_text().splitlines())
    assert seen.pop("PWD").endswith("/build")
    assert seen == environment

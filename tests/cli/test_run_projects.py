"""run: CTest's verdicts, the user's own folder, and programs that notice how they are started."""
import csv
import os
import re
import shutil
import signal
import subprocess
import time

import pytest
from projects import EXPECTED, FAULT, SUITES, by_case, with_make
from support import BUILD, PROGRAM, coverage_in, not_sanitized, run, sheet, table, write_tree

PROPERTIES = """cmake_minimum_required(VERSION 3.22)
project(p C)
enable_testing()
add_executable(p p.c)
function(add name)
  add_test(NAME ${name} COMMAND p ${name})
  set_tests_properties(${name} PROPERTIES ${ARGN})
endfunction()
add(unlimited TIMEOUT 0)
add(skipped_by_zero SKIP_RETURN_CODE 0)
add(mode ENVIRONMENT MODE=b ENVIRONMENT_MODIFICATION MODE=path_list_prepend:a)
add(no_home ENVIRONMENT_MODIFICATION HOME=unset:)
add(lacking REQUIRED_FILES missing.txt)
add(broken FIXTURES_SETUP data)
add(needy FIXTURES_REQUIRED data)
"""
ASKED = """#include <stdlib.h>
#include <string.h>
int main(int count, char **words) {
    if (!strcmp(words[1], "mode")) return strcmp(getenv("MODE"), "a:b") != 0;
    if (!strcmp(words[1], "no_home")) return getenv("HOME") != 0;
    return !strcmp(words[1], "broken");
}"""


@pytest.mark.needs("meson")
@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja Multi-Config"])
def test_verdicts_are_ctests(tmp_path, generator):
    write_tree(tmp_path, {"CMakeLists.txt": PROPERTIES, "p.c": ASKED})
    build = f"cmake -B b -G '{generator}' && cmake --build b --config Release"
    run("run", "--build", build, "--ctest", "b", "--results", "r.csv", cwd=tmp_path)
    with open(tmp_path / "r.csv") as file:
        ours = {row["TC_ID"]: row["Test result"] for row in csv.DictReader(file)}
    own = subprocess.run(
        ["ctest", "-C", "Release"], cwd=tmp_path / "b", capture_output=True, text=True
    )
    words = {"Passed": "Pass", "Skipped": "Skip", "Failed": "Fail", "Not Run": "Fail"}
    theirs = re.findall(rf"#\d+: (\w+) \W+({'|'.join(words)})", own.stdout)
    # A test whose fixture failed has run nothing, and so can accuse nothing.
    assert ours == {name: words[word] for name, word in theirs} | {"needy": "Skip"}
    assert len(ours) == 7


@pytest.mark.needs("googletest")
def test_a_frameworks_cases_are_rows_and_its_code_is_left_out(tmp_path):
    project = with_make(tmp_path / "p", SUITES["googletest"][0], is_cxx=True)
    lists = """project(p C CXX)
enable_testing()
add_executable(suite tests/all.cc lib.c)
target_include_directories(suite PRIVATE .)
target_link_libraries(suite gtest_main gtest pthread)
add_test(NAME suite COMMAND suite)"""
    write_tree(project, {"CMakeLists.txt": lists})
    run(
        "run", "--build", "cmake -B b && cmake --build b", "--ctest", "b", "-o", "s.h5", cwd=project
    )
    assert by_case(coverage_in(project / "s.h5", tmp_path / "out", "p")) == EXPECTED


def run_source(folder, source, *flags, tests="x\n", name="a.c"):
    write_tree(folder, {name: source, "u": tests})
    return run("run", "--source", name, "--tests", "u", *flags, cwd=folder).stderr


HEADERS = "".join(f"#include <{h}.h>\n" for h in "stdlib string time unistd sys/resource".split())
SENSITIVE = {
    "mocked clock": """static long calls;
        int clock_gettime(clockid_t clock, struct timespec *t) { t->tv_sec = ++calls; return 0; }
        int main(void) { struct timespec t; clock_gettime(0, &t); return t.tv_sec != 1; }""",
    "early arguments": """static int seen;
        __attribute__((constructor)) static void early(int count, char **words) { seen = count; }
        int main(int count, char **words) { return seen != count; }""",
    "own session": "int main(void) { return setsid() < 0; }",
    "small address space": """int main(void) {
        setrlimit(RLIMIT_AS, &(struct rlimit){32 << 20, 32 << 20}); return !malloc(1 << 20); }""",
    "starts itself": """int main(int count, char **words) {
        return count < 3 && execvp(words[0], (char *[]){words[0], "1", "2", 0}); }""",
    "our variables": """int main(void) {
        return getenv("HDF5_PLUGIN_PRELOAD") || getenv("HWLOC_PLUGINS_PATH"); }""",
}


@pytest.mark.parametrize("name", SENSITIVE)
def test_a_program_behaves_as_it_does_by_itself(tmp_path, name):
    assert "2 passed" in run_source(tmp_path, HEADERS + SENSITIVE[name], tests="x\ny\n")


def test_a_crash_and_a_sanitizers_finding_are_shown(tmp_path):
    source = """#include <stdlib.h>
        int main(int count, char **words) {
            char *volatile block = malloc(8);
            if (*words[1] == 'l') block = 0;
            if (*words[1] == 'w') *(volatile int *)0 = 1;
            free(block);
        }"""
    messages = run_source(tmp_path, source, tests="a\nw\n")
    assert "test 't2':\n    crashed: Segmentation fault\n    #0 main at a.c:5\n" in messages
    messages = run_source(tmp_path, source, "--cflags", "-fsanitize=address", tests="a\nl\n")
    assert "1 passed, 1 failed" in messages and "LeakSanitizer" in messages


def test_reruns_find_a_flaky_test(tmp_path):
    source = f"""#include <stdio.h>
        int main(int count, char **words) {{
            return *words[1] == 'b' || (remove("{tmp_path}/seen") && fopen("{tmp_path}/seen", "w"));
        }}"""
    messages = run_source(tmp_path, source, "--reruns", "1", tests="b\nf\n")
    assert "0 passed, 1 failed, 1 flaky" in messages and "then passed: 't2'" in messages


def test_mutation_leaves_tests_alone_and_puts_a_crash_first(tmp_path):
    files = {
        "lib.c": "int is_name(const char *s) {\n    return s[0] == 'n';\n}\n",
        "test.c": "int is_name(const char *);\nint main(int count, char **words) {\n"
        '    if (count > 2)\n        return is_name(0);\n    return !is_name("n");\n}\n',
        "u": "a\na b\n",
    }
    write_tree(tmp_path, files)
    rows = table(
        "run", "--source", "lib.c", "test.c", "--tests", "u", "--method", "mutation", cwd=tmp_path
    )
    assert [(row["component"], row["best_rank"]) for row in rows] == [
        ("lib.c:2", "1"),
        ("lib.c:1", "2"),
    ]


@pytest.fixture
def made(tmp_path):
    """A project that the user has built."""
    project = with_make(tmp_path / "p", "int main(void) { return clamp(20) != 10; }")
    write_tree(project, {"t.csv": sheet(["arg1"], ["check"]), "vendor.a": "!<arch>\n"})
    subprocess.run(["make", "suite"], cwd=project, check=True, capture_output=True)
    return project


def has_probes(project):
    subprocess.run(["make", "suite"], cwd=project, check=True, capture_output=True)
    return b"culprit_attach" in (project / "suite").read_bytes()


def test_a_test_that_runs_make_keeps_the_probes_and_the_next_make_does_not(made):
    rows = table("run", "--build", "make suite", "--program", "make", "--tests", "t.csv", cwd=made)
    assert (FAULT, "1") in [(row["component"], row["ef"]) for row in rows]
    assert not has_probes(made)


@pytest.mark.needs("libclang")
def test_dates_are_put_right_even_if_culprit_is_killed(made):
    date = (made / "vendor.a").stat().st_mtime_ns
    command = "run", "--build", "make suite; touch built; sleep 60", "--program", "./suite"
    environment = {**os.environ, "TMPDIR": str(made.parent)}
    process = subprocess.Popen([PROGRAM, *command, "--tests", "t.csv"], cwd=made, env=environment)
    deadline = time.time() + 60
    while not (made / "built").exists() and time.time() < deadline:
        time.sleep(0.02)
    process.send_signal(signal.SIGKILL)
    process.wait()
    while (made / "suite").stat().st_mtime > 1 and time.time() < deadline:
        time.sleep(0.02)
    assert (made / "vendor.a").stat().st_mtime_ns == date
    assert not has_probes(made)


def test_a_library_that_the_build_took_for_current_is_named(made):
    subprocess.run("ar rc ../libold.a lib.o", shell=True, cwd=made, check=True)
    command = "run", "--build", "cc -I. tests/all.c ../libold.a -o suite", "--program", "./suite"
    assert (
        "libold.a was not compiled by this build"
        in run(*command, "--tests", "t.csv", cwd=made).stderr
    )


@not_sanitized
@pytest.mark.needs("libclang")
def test_culprit_may_be_in_a_folder_with_a_space(made):
    prefix = made.parent / "pre fix"
    shutil.copytree(BUILD / "support", prefix / "support", symlinks=True)
    shutil.copy(PROGRAM, prefix)
    command = "run", "--build", "make suite", "--program", "./suite", "--tests", "t.csv"
    environment = {**os.environ, "CC": shutil.which("gcc")}
    result = subprocess.run(
        [prefix / "culprit", *command], cwd=made, env=environment, capture_output=True
    )
    assert FAULT.encode() in result.stdout, result.stderr

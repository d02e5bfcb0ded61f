"""find: recognizing a project, its private copy, what is ranked, and what is shown."""
import csv
import os
import shutil
import subprocess
import time

import pytest
from needs import need
from projects import (
    CMAKE,
    CRASH,
    EXPECTED,
    FAULT,
    LIBRARY,
    SUITES,
    SYSTEMS,
    by_case,
    find,
    ranking,
    rows_of,
    with_make,
    with_system,
)
from support import PROGRAM, ROOT, code_blocks, contents, refusal, run, table, write_tree

pytestmark = pytest.mark.usefixtures("private_cache")

LISTED = {**EXPECTED, "expected": (True, EXPECTED["high"][1])}


def snapshot(folder):
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}, contents(folder)


def shell(script, folder):
    subprocess.run(script, shell=True, cwd=folder, check=True, capture_output=True)


@pytest.fixture
def project(tmp_path):
    return with_make(tmp_path / "p", SUITES["exit"][0])


@pytest.fixture
def compiled(tmp_path, monkeypatch):
    """Gives the sources that have been preprocessed since it was last called."""
    log = tmp_path / "compiled"
    script = f'#!/bin/sh\ncase " $* " in *" -w -E "*) echo "$*" >>{log};; esac\nexec gcc "$@"\n'
    compiler = write_tree(tmp_path, {"logcc": script}) / "logcc"
    compiler.chmod(0o755)
    monkeypatch.setenv("CC", str(compiler))

    def take():
        lines = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return sorted(os.path.basename(line.split()[-1]) for line in lines)

    return take


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_build_system_is_recognized_and_only_an_edit_is_compiled_again(
    tmp_path, system, compiled
):
    if system != "cmake":
        need(system)
    project = with_system(tmp_path / "my project", system)
    before = snapshot(project)
    result, rows = rows_of(project)
    assert by_case(rows) == LISTED
    assert f"building with {system}" in result.stderr.lower() and "1 skipped" in result.stderr
    assert f"#0 last at {CRASH}" in result.stdout
    assert snapshot(project) == before

    compiled()
    (project / "lib.c").write_text(LIBRARY.replace("return 11", "return 10"))
    own = {"cmake": ["ctest", "-j2"], "meson": ["meson", "test"], "autotools": ["make", "check"]}
    _, rows = rows_of(project, "--", *own[system])
    assert {name for name, (passed, _) in by_case(rows).items() if not passed} == {
        "crash",
        "expected",
    }
    assert compiled() == ["lib.c"]


@pytest.mark.needs("meson")
def test_the_users_own_cmake_options_and_generator_are_kept(tmp_path):
    project = with_system(tmp_path / "p", "cmake")
    (project / "CMakeLists.txt").write_text(CMAKE + "add_compile_definitions(LIMIT=${LIMIT})\n")
    (project / "lib.c").write_text(LIBRARY.replace("return 11", "return LIMIT"))
    shell("cmake -B out/all -G 'Ninja Multi-Config' -DLIMIT=10 -DLIB_BUILD_TESTS=ON", project)
    before = snapshot(project)
    result, rows = rows_of(
        project, "--", "ctest", "--test-dir", "out/all", "-C", "Release", "-E", "exp"
    )
    assert "as configured in out/all/" in result.stderr
    assert by_case(rows) == {**EXPECTED, "high": (True, EXPECTED["high"][1])}
    assert snapshot(project) == before


@pytest.mark.needs("autotools")
def test_a_tree_that_is_configured_and_built_in_place_is_left_alone(tmp_path):
    project = with_system(tmp_path / "p", "autotools")
    shell("autoreconf -i && ./configure && make check || true", project)
    before = snapshot(project)
    assert by_case(rows_of(project)[1]) == LISTED
    assert snapshot(project) == before


def test_a_build_command_and_a_project_in_a_folder(tmp_path):
    project = with_system(tmp_path / "p/code", "cmake").parent
    assert "code/" + FAULT in [
        row["component"] for row in ranking(project, "--method", "plain")[:4]
    ]
    command = f"cmake -S {project}/code -B b -DLIB_BUILD_TESTS=ON && cmake --build b"
    assert "6 tests: 3 passed, 2 failed" in find(project, "--build", command).stderr
    assert not (project / "b").exists()


def test_the_users_objects_get_probes_and_headers_are_followed(project, compiled):
    (project / "lib.c").write_text(LIBRARY.replace("return 11", "return LIMIT"))
    header = (project / "lib.h").read_text()
    (project / "lib.h").write_text(header + "#define LIMIT 11\n")
    shell("make suite", project)
    assert by_case(rows_of(project)[1]) == EXPECTED
    compiled()
    assert "2 failed" in find(project).stderr and compiled() == []

    # The Makefile does not know of the header, and the new one has an old date.
    (project / "lib.h").write_text(header + "#define LIMIT 10\n")
    os.utime(project / "lib.h", (1e9, 1e9))
    assert "1 failed" in find(project).stderr
    assert "lib.c:7:branch1:true" in [
        r["component"] for r in ranking(project, "--criterion", "branch")
    ]
    (project / "lib.h").unlink()
    assert "lib.h: No such file" in refusal("find", project)


def test_links_and_git_work_in_the_copy_and_lead_nothing_back(tmp_path):
    project = with_make(tmp_path / "p", SUITES["exit"][0])
    outside = write_tree(tmp_path / "outside", {"data": "kept"})
    (project / "linked").symlink_to(outside)
    (project / "own").symlink_to(project / "tests")
    shell(
        "git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm first", project
    )
    before = snapshot(project), snapshot(outside)
    script = "echo lost > linked/data; touch own/new; git log | grep -q first && make check"
    assert by_case(rows_of(project, "--", script)[1]) == EXPECTED
    assert (snapshot(project), snapshot(outside)) == before


@pytest.mark.parametrize(
    "makefile",
    [
        "test: tests/all.c lib.c\n\t$(CC) -I. -o $@ $^\n\t./$@\n",
        "test: tests/all.c lib.c\n\t$(CC) -I. -o $@ $^\n",
        "suite: tests/all.c lib.c\n\t$(CC) -I. -o $@ $^\n",
        f"CC = {shutil.which('gcc')}\nall: suite\nsuite: tests/all.c lib.c\n"
        "\t$(CC) -I. -o $@ $^\ntest:\n\t-./suite\n",
    ],
)
def test_makefiles_as_people_write_them(project, makefile):
    (project / "Makefile").write_text(makefile)
    for _ in range(2):
        assert by_case(rows_of(project)[1]) == EXPECTED


@pytest.mark.parametrize("top", ["$(PWD)", "{folder}"])
def test_a_makefile_that_names_its_own_folder_works_in_the_copy(project, monkeypatch, top):
    rules = "all: $(T)/suite\n$(T)/suite: $(T)/tests/all.c $(T)/lib.c\n\t$(CC) -I. -o $@ $^\n"
    rules += ".PHONY: check\ncheck: all\n\techo >dangling; echo >up/p/made; $(T)/suite\n"
    write_tree(project, {"Makefile": f"T = {top.format(folder=project)}\n{rules}"})
    (project / "dangling").symlink_to(project / "missing")
    (project / "up").symlink_to("..")
    monkeypatch.chdir(project)
    monkeypatch.setenv("PWD", str(project))
    before = sorted(os.listdir(project))
    assert by_case(rows_of(project)[1]) == EXPECTED
    assert sorted(os.listdir(project)) == before


def test_changes_that_make_would_miss_are_built(project, monkeypatch):
    rules = "include flags.mk\nLIMIT ?= 11\nCFLAGS += -DLIMIT=$(LIMIT)\n"
    rules += "suite: $(wildcard tests/*.c) lib.o\n\t$(CC) -I. -o $@ $^\n"
    rules += "check: suite.log\nsuite.log: suite\n\t./suite; touch $@\n"
    extra = "#include <stdlib.h>\n__attribute__((constructor)) void stop(void) { abort(); }\n"
    files = {"Makefile": rules, "flags.mk": "CFLAGS = -DMORE=0\n", "tests/extra.c": extra}
    write_tree(project, {**files, "lib.c": LIBRARY.replace("11", "LIMIT + MORE")})
    assert "1 test:" in find(project).stderr
    (project / "tests/extra.c").unlink()
    assert "2 passed" in find(project).stderr
    assert "2 passed" in find(project).stderr
    write_tree(project, {"flags.mk": "CFLAGS = -DMORE=-1\n"})
    assert "3 passed" in find(project).stderr
    monkeypatch.setenv("LIMIT", "12")
    assert "2 passed" in find(project).stderr


def test_a_build_that_was_killed_starts_afresh(tmp_path, project):
    started = tmp_path / "started"
    rules = f"lib.o: made.h\nmade.h:\n\t(echo '#if 1'; test -e {started} ||"
    rules += f" {{ touch {started}; sleep 60; }}; echo '#endif') >$@\n"
    makefile = (project / "Makefile").read_text()
    write_tree(project, {"Makefile": makefile + rules, "lib.c": LIBRARY + '#include "made.h"\n'})
    with subprocess.Popen([PROGRAM, "find", project], stderr=subprocess.DEVNULL) as first:
        while not started.exists() and first.poll() is None:
            time.sleep(0.01)
        first.terminate()
    assert by_case(rows_of(project)[1]) == EXPECTED


def test_cmake_gets_an_undeclared_switch_and_a_missing_tool_costs_one_test(tmp_path):
    project = with_system(tmp_path / "p", "cmake")
    text = CMAKE.replace('option(LIB_BUILD_TESTS "" OFF)', "")
    write_tree(project, {"CMakeLists.txt": text + "add_test(NAME tool COMMAND no_such_tool)\n"})
    result, rows = rows_of(project)
    assert by_case(rows) == LISTED
    assert "test 'tool' is left out for lack of a program" in result.stderr


def test_mesons_default_setup_applies(tmp_path):
    need("meson")
    project = with_system(tmp_path / "p", "meson")
    more = """sh = find_program('sh')
if get_option('tests')
test('variable', sh, args: ['-c', 'test "$GIVEN" = 1'])
test('broken', sh, args: ['-c', 'exit 1'], suite: 'known')
endif
add_test_setup('usual', env: ['GIVEN=1'], exclude_suites: ['known'], is_default: true)
"""
    write_tree(project, {"meson.build": SYSTEMS["meson"]["meson.build"] + more})
    rows = rows_of(project)[1]
    assert rows["variable"][0] and "broken" not in rows


def test_mistakes_name_their_remedy(tmp_path, project):
    assert "--build COMMAND" in refusal("find", write_tree(tmp_path / "empty", {"a": ""}))
    assert "after --" in refusal("find", "make", "check", status=2, cwd=project)
    assert "./typo" in refusal("find", project, "--", "./typo")
    (project / "tests/all.c").write_text("int main(void) { return missing; }\n")
    message = refusal("find", project)
    assert "tests/all.c:1:" in message and "failed to compile the tests" in message


def test_tests_and_third_party_code_are_left_out_until_included(tmp_path):
    files = {
        "vendor/twice.c": "int twice(int x)\n{\n    return 2 * x;\n}\n",
        "tests/helper.h": "static int helper(int x)\n{\n    return x;\n}\n",
        "latest.c": "int latest(void)\n{\n    return 1;\n}\n",
    }
    tests = """#include "helper.h"
#include "../lib.c"
#include "../latest.c"
#include "../vendor/twice.c"
int main(void) { return clamp(twice(helper(10))) + latest() != 11; }"""
    project = write_tree(with_make(tmp_path / "p", tests), files)
    (project / "Makefile").write_text("check:\n\t$(CC) -I. tests/all.c -o suite && ./suite\n")

    def files_ranked(*flags):
        return {row["component"].split(":")[0] for row in ranking(project, *flags)}

    assert files_ranked() == {"lib.c", "latest.c"}
    assert "test code (tests/) and third-party code (vendor/)" in find(project).stderr
    assert files_ranked("--include", "vendor", "--include", "*.h", "--exclude", "latest.c") == {
        "lib.c",
        "vendor/twice.c",
        "tests/helper.h",
    }


def test_tests_in_a_file_of_the_program_are_cases_and_not_suspects(tmp_path):
    source = LIBRARY + SUITES["exit"][0] + "\n"
    project = write_tree(with_make(tmp_path / "p", ""), {"lib.c": source})
    _, rows = rows_of(project, "--build", "cc lib.c -o own", "--", "./own")
    assert by_case(rows) == EXPECTED


def test_the_output_starts_with_the_failures_and_a_tie_is_a_range(project):
    steps = "".join(f"    x += {i};\n" for i in range(300))
    write_tree(project, {"lib.c": LIBRARY + f"int steps(int x)\n{{\n{steps}    return x;\n}}\n"})
    tests = project / "tests/all.c"
    tests.write_text(
        tests.read_text().replace("(clamp(20) == 10)", "(steps(1) && clamp(20) == 10)")
    )
    tests.write_text("int steps(int);\n" + tests.read_text())
    assert len(find(project).stdout.splitlines()) < 90
    text = find(project, "--method", "plain").stdout
    assert text.startswith("2 of 4 tests failed:\n\nFAILED suite:test_crash\n")
    assert "lib.c:16-318  rank 1 to 305" in text and len(text.splitlines()) < 50
    assert "1. last\n" in text and "return items[count - 1];    <- top of the stack" in text


def test_formats_for_pull_requests_and_editors(project):
    tests = project / "tests/all.c"
    message = r'"tests/all.c:9: ``` <b>@team\033[2J\n"'
    tests.write_text(
        "#include <stdio.h>\n" + tests.read_text().replace("exit(1)", f"printf({message}), exit(1)")
    )
    markdown = find(project, "--format", "markdown").stdout
    assert (
        markdown.startswith("### 2 of 4 tests failed\n")
        and "**FAILED** `suite:test_high`" in markdown
    )
    assert "````\ntests/all.c:9: ``` <b>@team\\x1b[2J\n" in markdown
    lines = find(project, "--format", "editor").stdout.splitlines()
    assert lines[0] == f"{CRASH}: error: test suite:test_crash failed: crashed: Segmentation fault"
    assert lines[1].startswith("tests/all.c:9: error: test suite:test_high failed: ")
    assert lines[2].startswith(f"{CRASH}: warning: suspect in last: rank 1; ")
    assert "top frame of the stack" in lines[2]
    plain = find(project, "--format", "editor", "--method", "plain").stdout
    assert f"\n{FAULT}: warning: suspect in clamp: rank 1 to 3" in plain
    assert "\x1b" not in find(project).stdout


def test_the_table_is_ranks_and_the_store_keeps_the_messages(tmp_path, project):
    rows = ranking(
        project, "-f", "ochiai,op2", "-o", tmp_path / "s.h5", "--report", tmp_path / "r.html"
    )
    assert rows == table(
        "rank", tmp_path / "s.h5", "-f", "ochiai,op2", "--method", "evidence", cwd=project
    )
    assert "return 11;" in (tmp_path / "r.html").read_text()
    run("export", tmp_path / "s.h5", "-o", tmp_path / "first")
    failures = (tmp_path / "first/p/failures").read_text()
    assert failures.startswith(
        f"--- suite:test_crash\ncrashed: Segmentation fault\n#0 last at {CRASH}\n"
    )
    assert "\n--- suite:test_high\nexited with 1\n" in failures
    run("import", tmp_path / "first", "-o", tmp_path / "again.h5")
    run("verify", tmp_path / "again.h5")
    run("export", tmp_path / "again.h5", "-o", tmp_path / "second")
    assert contents(tmp_path / "second") == contents(tmp_path / "first")


def test_flags_in_a_file_and_the_exit_code(project):
    flags = "\ufeff# For CI\r\n--exit-code --format csv  # a table\r\n\r\n"
    flags += "--ignore-failures '*crash'\r\n"
    write_tree(project, {".culprit": flags + "-- make check\r\n"})
    assert find(project, status=3).stdout.startswith("version,formula,component,")
    passing = find(project, "--format", "table", "--ignore-failures", "*high")
    assert passing.stdout == "No test failed: 2 passed.\n"
    write_tree(project, {".culprit": "--top 3\n--build 'make\n"})
    assert ".culprit:2: a quote is not closed" in refusal("find", cwd=project)
    write_tree(project, {".culprit": "--tpo 3\n"})
    assert ".culprit: unknown option '--tpo'" in refusal("find", project)


def test_zooming_gives_the_same_first_lines(project):
    whole = ranking(project, "--method", "plain")
    plain = [row["component"] for row in whole if row["best_rank"] == "1"]
    zoomed = ranking(project, "--strategy", "dcc", "--method", "plain")
    assert [row["component"] for row in zoomed if row["best_rank"] == "1"] == plain


HEADER_ONLY = """#pragma once
#include <vector>
namespace shop {
template <class T> constexpr T twice(T x) { return 2 * x; }
static_assert(twice(2) == 4, "");
struct basket {
    std::vector<int> prices;
    int total() const
    {
        auto sum = 0;
        for (int price : prices)
            if (price > 10)
                sum += twice(price);
            else
                sum += price;
        return sum;
    }
};
}
"""
BASKETS = """#include "basket.h"
#include <cstdlib>
void test_cheap() { if (shop::basket{{9, 1}}.total() != 10) std::exit(1); }
void test_edge() { if (shop::basket{{10, 1}}.total() != 21) std::exit(1); }
void test_dear() { if (shop::basket{{11, 1}}.total() != 23) std::exit(1); }
int main() { test_cheap(); test_edge(); test_dear(); }"""


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_mutation_mends_cxx_in_a_header(tmp_path, monkeypatch, compiler):
    if compiler == "clang++":
        need("clang")
    monkeypatch.setenv("CXX", compiler)
    project = with_make(tmp_path / "p", BASKETS, "-std=c++14", is_cxx=True)
    write_tree(project, {"basket.h": HEADER_ONLY})
    before = snapshot(project)
    text = find(project, "--method", "mutation").stdout
    assert "1. shop::basket::total\n  basket.h:12  rank 1\n" in text
    assert "+            if (price >= 10)" in text
    assert snapshot(project) == before
    assert "1 failed" in find(project, "--method", "mutation", "--budget", "1").stderr


def test_mutate_takes_a_project_and_kills_as_separate_builds_do(tmp_path):
    project = with_make(tmp_path / "p", BASKETS, "-std=c++14", is_cxx=True)
    header = HEADER_ONLY.replace("> 10", ">= 10").replace(
        "std::vector<int> prices", "int prices[2]"
    )
    write_tree(project, {"basket.h": header.replace("#include <vector>", "")})
    run("mutate", project, "-o", tmp_path / "m", "--operators", "LOR,LCO", "--exclude", "lib.c")
    with open(tmp_path / "m/mutants.csv") as file:
        mutants = [row for row in csv.DictReader(file) if row["line"] != "4"]
    assert len(mutants) > 12 and {row["file"] for row in mutants} == {"basket.h"}
    shell("cc -c lib.c", project)
    for mutant in mutants:
        copy = shutil.copytree(project, tmp_path / mutant["id"])
        diff = run("mutate", tmp_path / "m", "--show", mutant["id"]).stdout
        subprocess.run(["patch", "-sp1"], input=diff, text=True, cwd=copy, check=True)
        passes = subprocess.run(["make", "check"], cwd=copy, capture_output=True).returncode == 0
        assert mutant["status"] == ("survived" if passes else "killed"), diff


def test_the_readme_shows_what_find_prints():
    shown = code_blocks("README.md", "console")[0].splitlines(keepends=True)
    assert shown[0] == "$ cd examples/calendar\n"
    assert find(ROOT / "examples/calendar", *shown[1].split()[3:]).stdout == "".join(shown[2:])

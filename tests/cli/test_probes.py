"""What the probes record, and building projects through the compiler wrapper."""
import json
import os
import re
import shutil
import subprocess

import pytest
from support import PROGRAM, ROOT, contents, coverage_in, refusal, run, sheet, table, write_tree

PAIRS = [(a, b) for a in (-3, 0, 9) for b in (-1, 0, 2, 7)]


@pytest.mark.parametrize(
    "compiler", ["gcc", pytest.param("clang", marks=pytest.mark.needs("clang"))]
)
@pytest.mark.parametrize("name", ["shapes.c", "shapes.cpp"])
def test_lines_agree_with_gcov_and_output_is_unchanged(tmp_path, name, compiler):
    shutil.copy(ROOT / "tests/programs" / name, tmp_path)
    gcc, standard = ("gcc", "-std=gnu89") if name == "shapes.c" else ("g++", "-std=c++17")
    subprocess.run(
        [gcc, standard, "-w", "--coverage", name, "-o", "plain"], cwd=tmp_path, check=True
    )
    rows, gcov = [], {}
    for a, b in PAIRS:
        output = subprocess.check_output(["./plain", str(a), str(b)], cwd=tmp_path, text=True)
        [counts] = tmp_path.glob("*.gcda")
        report = json.loads(subprocess.check_output(["gcov", "-jt", counts], cwd=tmp_path))
        counts.unlink()
        [lines] = [file["lines"] for file in report["files"] if file["file"] == name]
        gcov[f"{a} {b}"] = {f"{name}:{line['line_number']}" for line in lines if line["count"]}
        rows.append((f"{a} {b}", a, b, output))
    write_tree(tmp_path, {"t.csv": sheet(("TC_ID", "arg1", "arg2", "Expected value"), *rows)})
    flags = "--source", name, "--tests", "t.csv", "--cflags", standard, "--criterion", "all"
    environment = {
        **os.environ,
        "CC": compiler,
        "CXX": {"gcc": "g++", "clang": "clang++"}[compiler],
    }
    result = run("run", *flags, "-o", "s.h5", cwd=tmp_path, env=environment)
    assert "without probes" not in result.stderr and "12 passed" in result.stderr
    ours = coverage_in(tmp_path / "s.h5", tmp_path / "x", "shapes/line")
    common = set().union(*gcov.values()) & set(
        (tmp_path / "x/shapes/line/spectra").read_text().split()
    )
    assert len(common) >= 0.75 * len(set().union(*gcov.values()))
    if name == "shapes.c":
        # gcov credits the assignment of a ?: to its last arm, whichever arm ran.
        common.remove("shapes.c:29")
        assert {test for test in ours if "shapes.c:29" in ours[test][1]} == {
            f"0 {b}" for b in (-1, 0, 2, 7)
        }
    assert {test: ran & common for test, (_, ran) in ours.items()} == {
        test: ran & common for test, ran in gcov.items()
    }


def test_each_criterion(tmp_path):
    source = """int atoi(const char *);
    int f(int x) {
        if (x > 0 && !(x == 2 || x == 3))
            x = 7;
        switch (x) { case 7: x++; case 2: x++; }
        return x > 8;
    }
    int main(int n, char **v) { return f(atoi(v[1])); }"""
    write_tree(tmp_path, {"a.c": source, "u": "0\n1\n2\n"})
    criteria = "function,block", "--criterion", "branch,predicate"
    run(
        "run",
        "--source",
        "a.c",
        "--tests",
        "u",
        "--criterion",
        *criteria,
        "-o",
        "s.h5",
        cwd=tmp_path,
    )

    def ran(criterion):
        found = coverage_in(tmp_path / "s.h5", tmp_path / "x", f"a/{criterion}")
        return [" ".join(sorted(name[4:] for name in names)) for _, names in found.values()]

    assert ran("function") == ["f main"] * 3
    assert ran("branch") == ["3:branch1:false", "3:branch1:true 5:case1", "3:branch1:false 5:case2"]
    assert ran("predicate") == [
        "3:condition1:false",
        "3:condition1:true 3:condition2:false 3:condition3:false 5:case1",
        "3:condition1:true 3:condition2:true 5:case2",
    ]
    assert ran("block") == [
        "2:block1 5:block1 6:block1 8:block1",
        "2:block1 4:block1 5:block1 5:block2 5:block3 6:block1 8:block1",
        "2:block1 5:block1 5:block3 6:block1 8:block1",
    ]


PROJECT = {
    "include/fee.h": "int fee(int);\nstatic int half(int x)\n{\n    return x / 2;\n}\n",
    "lib/fee.c": """#include "fee.h"
static int base;
__attribute__((constructor)) static void start(void) { base = 2; }
int fee(int weight)
{
    if (weight > 10)
        return base + half(weight) + 1;
    return base;
}
""",
    "main.c": """#include <stdio.h>
#include <stdlib.h>
#include "fee.h"
int main(int count, char **words)
{
    printf("%d\\n", fee(atoi(words[1])) + half(0));
    return count > 2 && fee(atoi(words[1])) != atoi(words[2]);
}
""",
    "Makefile": """CC = gcc
CFLAGS = -O2 -std=c89 -pedantic -Wall -Werror -Iinclude -MMD
tool: main.o libfee.a
\t$(CC) -o $@ $^
libfee.a: lib/fee.o
\tar rc $@ $^
""",
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.16)
project(fee C)
enable_testing()
include_directories(include)
add_library(fee SHARED lib/fee.c)
add_executable(tool main.c)
target_link_libraries(tool fee)
add_test(NAME light COMMAND tool 1 2)
add_test(NAME heavy COMMAND tool 20 12)
add_test(NAME inverted COMMAND tool 1 3)
add_test(NAME printed COMMAND sh -c "./tool $WEIGHT")
add_test(NAME second COMMAND rm made)
add_test(NAME first COMMAND touch made)
add_test(NAME skipped COMMAND sh -c "exit 77")
add_test(NAME off COMMAND false)
set_tests_properties(inverted PROPERTIES WILL_FAIL ON)
set_tests_properties(printed PROPERTIES PASS_REGULAR_EXPRESSION "^2" ENVIRONMENT WEIGHT=3)
set_tests_properties(second PROPERTIES DEPENDS first)
set_tests_properties(skipped PROPERTIES SKIP_RETURN_CODE 77)
set_tests_properties(off PROPERTIES DISABLED ON)
""",
    "tests.csv": "TC_ID,arg1,Expected value\nlight,1,2\nheavy,20,12\n",
}


def make(folder, *words):
    return subprocess.run(["make", *words], cwd=folder, check=True, capture_output=True).stdout


def test_a_make_project_that_was_built_before(tmp_path):
    make(write_tree(tmp_path, PROJECT))
    before = contents(tmp_path)
    for _ in range(2):
        rows = table(
            "run", *"--build make --program ./tool --tests tests.csv".split(), cwd=tmp_path
        )
        assert (rows[0]["component"], rows[0]["worst_rank"]) == ("lib/fee.c:7", "1")
        assert [row["component"] for row in rows].count("include/fee.h:4") == 1
        assert (tmp_path / "main.d").read_bytes() == before[type(tmp_path)("main.d")]
    make(tmp_path)
    assert contents(tmp_path) == before


def test_a_cmake_project(tmp_path):
    write_tree(tmp_path, PROJECT)
    flags = "--build", "cmake -B build && cmake --build build", "--ctest", "build", "-o", "s.h5"
    for _ in range(2):
        result = run("run", *flags, "--format", "csv", cwd=tmp_path)
        assert result.stderr == "culprit: 7 tests: 5 passed, 1 failed, 1 skipped\n"
        assert ",lib/fee.c:7,1,1,1," in result.stdout.splitlines()[1]
    subprocess.run(["cmake", "--build", "build"], cwd=tmp_path, check=True, capture_output=True)
    assert b"culprit" not in (tmp_path / "build/libfee.so").read_bytes().replace(
        bytes(tmp_path), b""
    )


@pytest.mark.needs("libclang")
def test_building_by_hand_and_a_librarys_constructor(tmp_path):
    write_tree(tmp_path, {**PROJECT, "list": "line\tfee.c\nfunction\tmain.c\tmain\n"})
    compiler = [PROGRAM, "cc", "--probes", "list", "gcc", "-Iinclude"]
    for words in "-shared -fPIC lib/fee.c -o fee.so", f"main.c {tmp_path}/fee.so -o tool":
        subprocess.run([*compiler, *words.split()], cwd=tmp_path, check=True)
    assert subprocess.check_output([tmp_path / "tool", "20"]) == b"13\n"
    flags = "--program", "tool", "--tests", "tests.csv", "--criterion", "line,function"
    rows = {row["component"]: row for row in table("run", *flags, cwd=tmp_path)}
    assert set(rows) == {"main.c:main", *(f"lib/fee.c:{line}" for line in (3, 4, 6, 7, 8))}
    assert (rows["lib/fee.c:3"]["ef"], rows["lib/fee.c:3"]["ep"]) == ("1", "1")


def test_a_program_without_probes_is_explained(tmp_path):
    make(write_tree(tmp_path, PROJECT))
    message = refusal("run", "--program", "./tool", "--tests", "tests.csv", cwd=tmp_path)
    assert "no code with probes" in message and "--build" in message


def lines_run(tmp_path, name, source, *flags, **variables):
    """By one test, under gcc, and the messages."""
    write_tree(tmp_path, {name: source, "u": "x\n"})
    environment = {**os.environ, "CC": "gcc", "CXX": "g++", **variables}
    command = "run", "--source", name, "--tests", "u", "--format", "csv", *flags
    result = run(*command, cwd=tmp_path, env=environment)
    rows = [line.split(",") for line in result.stdout.splitlines()[1:]]
    return {int(row[2].split(":")[1]) for row in rows if row[6] == "1"}, result.stderr


# The lines that run end in a comment.
GCC_ONLY = {
    "nested.c": """int main(void) { //
        int nested(int n) { //
            if (n > 1) //
                return 2;
            return 1; //
        }
        for (int i = nested(0); i < 2; i++) //
            switch (i) { //
            case 1:
                continue; //
            default:
                return 3;
            }
        return nested(1); //
    }""",
    "label.c": """int main(void) { //
        __label__ end;
        goto end; //
        end: return 1; } //""",
    "atomic.c": """#include <stdatomic.h>
        atomic_int n;
        int main(void) { //
            atomic_store(&n, 1); //
            if (atomic_load(&n)) //
                return 1; //
            return 0; }""",
    "sequence.cc": """#include <tuple>
        template <std::size_t... I> int count(std::index_sequence<I...>) { return sizeof...(I); } //
        int main() { //
            int n = count(std::make_index_sequence<3>{}); //
            auto pair = std::tuple_cat(std::make_tuple(1), std::make_tuple(n)); //
            return std::get<1>(pair); } //""",
    "lambda.cc": """int main(int n, char **) { //
            auto first = [&]() { //
                int sizes[n] = {1}; //
                if (sizes[0] > 1) //
                    return 0;
                return sizes[0]; //
            };
            return first(); } //""",
}


@pytest.mark.parametrize("name", GCC_ONLY)
def test_code_that_only_gcc_accepts_keeps_its_lines(tmp_path, name):
    lines, messages = lines_run(tmp_path, name, GCC_ONLY[name])
    marked = {i for i, line in enumerate(GCC_ONLY[name].splitlines(), 1) if line.endswith("//")}
    assert lines == marked and "probes" not in messages


def test_branches_that_libclang_cannot_read_are_named(tmp_path):
    _, messages = lines_run(tmp_path, "a.c", GCC_ONLY["nested.c"], "--criterion", "branch")
    assert "a.c:2: code here may go without probes" in messages


def test_collapsed_loops_and_vector_choices_compile_with_probes(tmp_path):
    loops = """int main(void) { int s = 0;
        #pragma omp parallel for collapse(2) reduction(+:s)
        for (int i = 0; i < 9; i++) {
            for (int j = 0; j < 9; j++)
                s++; }
        return s == 81; }"""
    assert lines_run(tmp_path, "a.c", loops, "--cflags", "-fopenmp")[0] == {1, 5, 6}
    vectors = """typedef int V __attribute__((vector_size(16)));
        int main(int n, char **) { V a = {1, 2, 3, n}, b = {2, 2, 2, 2}, r = a > b ? a : b;
        if (r[3] == 2) return 1; }"""
    assert lines_run(tmp_path, "a.cc", vectors, "--criterion", "branch")[0] == {3}


def test_the_compilers_default_standard_is_the_one_parsed(tmp_path):
    """As with g++ 16, which defaults to C++20."""
    compiler = write_tree(tmp_path, {"new++": '#!/bin/sh\nexec g++ -std=gnu++20 "$@"\n'}) / "new++"
    compiler.chmod(0o755)
    source = """template <class T> concept small = sizeof(T) < 9;
        int half(small auto n) {
            if (n > 1) return n / 2;
            return 0; }
        int main(int n, char **) { return half(n); }"""
    lines, messages = lines_run(
        tmp_path, "a.cc", source, "--criterion", "branch", CXX=str(compiler)
    )
    assert lines == {3} and "probes" not in messages


def test_libclang_is_not_linked():
    assert b"clang" not in subprocess.check_output(["ldd", PROGRAM])


def test_cxx_code_outside_plain_bodies(tmp_path):
    source = """auto global = [](int n) {
        return n + 1; };
    struct Box { int a;
        Box(int n) try : a([n] {
            return n; }()) {
            a++;
        } catch (...) {} };
    int main(int n, char **) { return global(Box(n).a); }"""
    write_tree(tmp_path, {"a.cpp": source, "u": "x\n"})
    rows = table("run", "--source", "a.cpp", "--tests", "u", "--cflags", "", cwd=tmp_path)
    assert {row["component"] for row in rows if row["ef"] == "1"} == {
        f"a.cpp:{n}" for n in (2, 4, 5, 6, 8)
    }


def test_initializers_and_statements_after_a_pragma_have_lines(tmp_path):
    source = """struct S {
        int b;
        S(int x)
            : b(x * 3) {}
    };
    int main(int n, char **) {
        static const int k = n * 3;
        static const int fixed = 3;
    #pragma message("hello")
        return k + fixed + S(n).b;
    }"""
    write_tree(tmp_path, {"a.cpp": source, "u": "x\n"})
    rows = table("run", "--source", "a.cpp", "--tests", "u", cwd=tmp_path)
    assert [row["component"] for row in rows] == [f"a.cpp:{line}" for line in (3, 4, 6, 7, 10)]


@pytest.mark.parametrize("strategy", ["sfl", "dcc"])
@pytest.mark.parametrize(
    "library, rule",
    [("lib.so", "cc -shared -fPIC lib.c -o $@"), ("lib.a", "cc -c lib.c && ar rcs $@ lib.o")],
)
def test_a_library_made_straight_from_its_source(tmp_path, library, rule, strategy):
    files = {
        "Makefile": f"tool: main.c {library}\n\tcc main.c $(CURDIR)/{library} -o $@\n"
        f"{library}: lib.c\n\t{rule}\n",
        "main.c": "int f(int);\nint main(int n, char **v) { return f(n); }\n",
        "lib.c": "int f(int n) {\n if (n > 2)\n  return 1;\n return 0;\n}\n",
        "u": "a\na b\n",
    }
    make(write_tree(tmp_path, files))
    flags = "--build", "make", "--program", "tool", "--tests", "u", "--strategy", strategy
    assert table("run", *flags, cwd=tmp_path)[0]["component"] == "lib.c:3"
    make(tmp_path)
    assert b"__culprit" not in (tmp_path / library).read_bytes()


def test_verdicts_are_those_of_ctest(tmp_path):
    patterns = [r'{"a": 1}', r"\<x", r"first.*second", r"[{\]", r"\(1\)", r"1\}", r"a{1}", r"\w"]
    script = """echo first >&2; echo 'second {"a": 1} x (1)'; ./tool"""
    listing = "".join(
        f"add_test(t{i} sh -c [=[{script}]=])\n"
        f"set_tests_properties(t{i} PROPERTIES PASS_REGULAR_EXPRESSION [=[{pattern}]=])\n"
        for i, pattern in enumerate(patterns)
    )
    shared = f"echo $0 > {tmp_path}/f; sleep 0.3; test $(cat {tmp_path}/f) = $0"
    listing = "".join(f"add_test(w{i} sh -c [=[{shared}]=] {i})\n" for i in range(4)) + listing
    write_tree(tmp_path, {"CTestTestfile.cmake": listing, "tool.c": "int main(void) { return 0; }"})
    flags = "--build", "cc tool.c -o tool", "--ctest", ".", "--jobs", 4, "-o", "s.h5"
    run("run", *flags, cwd=tmp_path)
    ours = coverage_in(tmp_path / "s.h5", tmp_path / "x", tmp_path.name)
    theirs = subprocess.run(["ctest"], cwd=tmp_path, capture_output=True, text=True).stdout
    passed = set(re.findall(r": (\w+) \.+ +Passed", theirs))
    assert {name for name in ours if ours[name][0]} == passed and 4 < len(passed) < len(ours)

"""`culprit find` on Python. clamp() returns 11 where it should return 10, on line 9."""
import subprocess
import sys
from pathlib import Path

import pytest
from projects import find, ranking, rows_of
from support import contents, refusal, table, write_tree

pytestmark = pytest.mark.usefixtures("private_cache")

LIB = "src/lib/__init__.py"
LIBRARY = """LIMITS = {
    "high": 10,
}

def clamp(x):
    if x < 0:
        return 0
    if x > LIMITS["high"]:
        return 11
    return x

def last(items):
    return items[-1]
"""
ON_IMPORT = {1, 2, 5, 12}
LOW, MIDDLE, HIGH = (True, {6, 7}), (True, {6, 8, 10}), (False, {6, 8, 9})
TESTS = """
def test_low():
    assert lib.clamp(-1) == 0

@pytest.mark.parametrize("x", [5, 20])
def test_stays(x):
    assert lib.clamp(x) <= 10

class Last(unittest.TestCase):
    def test_empty(self):
        lib.last([])

@pytest.mark.xfail
def test_known():
    assert lib.clamp(20) == 10
"""
EXPECTED = {
    "test_low": LOW,
    "test_stays[5]": MIDDLE,
    "test_stays[20]": HIGH,
    "test_empty": (False, {13}),
}


@pytest.fixture(autouse=True)
def own_interpreter(monkeypatch, tmp_path):
    monkeypatch.setenv("PYTEST_DEBUG_TEMPROOT", str(tmp_path))
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")


def make(tmp_path, tests=TESTS, library=LIBRARY, **more):
    imports = "import os, subprocess, sys, threading, unittest, pytest, lib\n"
    files = {LIB: library, "tests/test_lib.py": imports + tests, "pyproject.toml": ""}
    return write_tree(tmp_path / "lib", files | more)


def cases_of(project, *arguments, on_import=ON_IMPORT):
    """Each case's verdict, and its lines besides those that every case has."""
    result, rows = rows_of(project, *arguments)
    cases = {}
    for name, (passed, places) in rows.items():
        lines = {int(place.split(":")[1]) for place in places if place.startswith(LIB)}
        assert on_import <= lines
        cases[name.split("::")[-1]] = (passed, lines - on_import)
    return result, cases


@pytest.mark.parametrize("options", ["", "-x", "-n 2", "-W error", "--import-mode=importlib"])
def test_each_case_is_a_row(tmp_path, options):
    project = make(tmp_path, **{"pytest.ini": f"[pytest]\naddopts = {options}\n"})
    before = contents(project)
    result, cases = cases_of(project)
    assert cases == EXPECTED and contents(project) == before
    assert "FAILED tests/test_lib.py::test_stays[20]\n    assert 11 <= 10" in result.stdout
    assert f"IndexError: list index out of range\n    #0 last at {LIB}:13" in result.stdout
    assert "1 skipped" in result.stderr and "warning" not in result.stderr


def test_an_edit_is_seen(tmp_path):
    project = make(tmp_path)
    assert cases_of(project)[1] == EXPECTED
    write_tree(project, {LIB: LIBRARY.replace("11", "10")})
    assert cases_of(project, "--only", "*stays*")[1] == {
        "test_stays[5]": MIDDLE,
        "test_stays[20]": (True, HIGH[1]),
    }


def test_functions_and_zooming(tmp_path):
    project = make(tmp_path)
    functions = ranking(project, "--criterion", "function")
    assert {row["component"]: (row["ef"], row["ep"]) for row in functions} == {
        f"{LIB}:<module>": ("2", "2"),
        f"{LIB}:clamp": ("1", "2"),
        f"{LIB}:last": ("1", "0"),
    }
    zoomed = {row["component"]: row["ef"] for row in ranking(project, "--strategy", "dcc")}
    assert zoomed[f"{LIB}:9"] == zoomed[f"{LIB}:13"] == "1"
    assert "chose sfl" in find(project, "--strategy", "auto").stderr
    assert "no branch probes" in refusal("find", project, "--criterion", "branch", status=2)


def test_threads_and_subprocesses_count_for_their_test(tmp_path):
    tests = """
def test_thread():
    thread = threading.Thread(target=lib.clamp, args=[-1])
    thread.start(), thread.join()

def test_process():
    subprocess.run([sys.executable, "-c", "import lib; assert lib.clamp(20) == 10"], check=True)

def test_script():
    subprocess.run([sys.executable, "tool.py"], check=True)
"""
    script = "import lib\nif lib.clamp(5) != 5:\n    print()\nprint()\n"
    project = make(tmp_path, tests, **{"tool.py": script})
    assert cases_of(project)[1] == {"test_thread": LOW, "test_process": HIGH, "test_script": MIDDLE}
    ran = {row["component"] for row in ranking(project) if (row["ef"], row["ep"]) == ("0", "1")}
    assert {name for name in ran if "tool" in name} == {"tool.py:1", "tool.py:2", "tool.py:4"}


def test_doctests(tmp_path):
    library = LIBRARY + '\ndef shown():\n    """\n    >>> clamp(20)\n    10\n    """\n'
    project = make(tmp_path, library=library)
    command = ["--", "pytest", "--doctest-modules", LIB]
    result, cases = cases_of(project, *command, on_import=ON_IMPORT | {15})
    assert cases == {"lib.shown": HIGH} and "Expected:" in result.stdout


def test_parts_of_statements(tmp_path):
    library = '''"""A docstring."""
from __future__ import annotations
TABLE = [
    lambda x: x + 1,
]
def pick(x: int, y: int):
    """Its own."""
    try:
        return (x
                or TABLE[0](y)
                or 1 / x)
    except KeyError:
        pass
    except ZeroDivisionError:
        return [z
                for z in ()]
'''
    tests = """
@pytest.mark.parametrize("x, y", [(1, 0), (0, 0), (0, -1)])
def test(x, y):
    lib.pick(x, y)
    assert (lib.__doc__, lib.pick.__doc__) == ("A docstring.", "Its own.")
    assert [name for name in vars(lib) if name[0] != "_"] == ["annotations", "TABLE", "pick"]
"""
    assert cases_of(make(tmp_path, tests, library), on_import={3, 6})[1] == {
        "test[1-0]": (True, {8, 9}),
        "test[0-0]": (True, {4, 8, 9, 10}),
        "test[0--1]": (True, {4, 8, 9, 10, 11, 12, 14, 15, 16}),
    }


def test_tests_after_a_crash_or_a_hang_are_seen(tmp_path):
    tests = """
def test_aborts():
    lib.clamp(-1), os.abort()

def test_hangs():
    while lib.clamp(5): pass

def test_grows():
    kept = []
    while lib.last([1]): kept.append(b"x" * 10**6)
"""
    limits = ["--timeout", 3, "--max-memory", "300M", "--reruns", 0]
    result, cases = cases_of(make(tmp_path, tests + TESTS), *limits)
    abnormal = {"test_aborts": LOW[1], "test_hangs": MIDDLE[1], "test_grows": {13}}
    assert cases == EXPECTED | {name: (False, lines) for name, lines in abnormal.items()}
    for words in "crashed: Aborted", "timed out", "too much memory", "test_hangs at tests/":
        assert words in result.stdout


def test_a_collection_error_is_a_failure_of_its_file(tmp_path):
    broken = {"src/lib/more.py": "A = 1\nB = A / 0\n", "tests/test_more.py": "import lib.more\n"}
    project = make(tmp_path, **broken)
    result, rows = rows_of(project)
    assert len(rows) == 5 and rows["tests/test_more.py"][0] is False
    assert [name for name in rows if "src/lib/more.py:2" in rows[name][1]] == ["tests/test_more.py"]
    assert "error while collecting tests: ZeroDivisionError" in result.stdout
    assert "#0 <module> at src/lib/more.py:2" in result.stdout
    write_tree(project, {"src/lib/more.py": "\ndef (:\n"})
    assert "SyntaxError" in find(project).stdout


def test_the_projects_environment_is_used_and_left_alone(tmp_path):
    project = make(tmp_path, "import only_here\n" + TESTS)
    venv = [sys.executable, "-m", "venv", "--without-pip", "--system-site-packages", ".venv"]
    subprocess.run(venv, cwd=project, check=True)
    (packages,) = project.glob(".venv/lib/*/site-packages")
    write_tree(packages, {"only_here.py": "", "editable.pth": f"{project}/src\n"})
    before = contents(project)
    for command in [], ["--", ".venv/bin/python", "-m", "pytest"]:
        assert cases_of(project, *command)[1] == EXPECTED
    assert contents(project) == before


def test_a_command_that_runs_no_test(tmp_path):
    project = make(tmp_path)
    message = refusal("find", project, "--", "pytest", "--no-such-flag")
    assert "unrecognized arguments" in message and "ran no test" in message


def test_a_makefile_does_not_make_it_c(tmp_path):
    project = make(tmp_path, Makefile="test:\n\tPYTHONPATH=$$PYTHONPATH:src pytest\n")
    assert cases_of(project, "--", "make", "test")[1] == EXPECTED


def test_the_last_lines_before_a_failure_are_known(tmp_path):
    why = {row["component"]: row["why"] for row in table("find", make(tmp_path))}
    assert "ran last before the failure" in why[f"{LIB}:9"]
    assert "ran 1 line before the failure" in why[f"{LIB}:8"]


def test_mutation_finds_the_patch(tmp_path):
    tests = TESTS.split("class Last")[0] + "def test_high():\n    assert lib.clamp(11) == 10\n"
    result = find(make(tmp_path, tests), "--method", "mutation", "--budget", 6)
    assert "-        return 11\n    +        return 10\n" in result.stdout
    assert "mends 2/2, breaks 0/0: 11 -> 10" in result.stdout


@pytest.mark.slow
def test_a_mutant_that_loops_is_stopped(tmp_path):
    library = "def count(n):\n    while n > 0:\n        n -= 2\n    return n\n"
    project = make(tmp_path, "def test_odd():\n    assert lib.count(3) == -1\n", library)
    rows = table("mutate", project, "--operators", "LCO", "-o", tmp_path / "m")
    # 0 -> 1, 2 -> 3 and 2 -> 1 give other results, 0 -> -1 the same, and no subtraction none.
    assert [rows[-1][title] for title in ("mutants", "survived")] == ["5", "1"]

"""`culprit find` and `culprit mutate` on Java."""
import csv
import subprocess

import pytest
from java_projects import EXPECTED, LIBRARY, MAIN, TESTS, java_class, sources, usual_tests
from java_projects import JUNIT4, with_ant, with_class_path, with_gradle, with_maven
from projects import find, ranking, rows_of
from support import contents, refusal, run, table, write_tree

pytestmark = [pytest.mark.usefixtures("private_cache"), pytest.mark.needs("java")]
through_tool = pytest.mark.slow(sanitize=False)
LIB = MAIN + "Lib.java"


@pytest.fixture(autouse=True)
def no_name_lookups(monkeypatch):
    """Surefire waits for the address of this machine's name, where it has none."""
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-Djdk.net.hosts.file=/etc/hosts")


def cases_of(project, *arguments):
    """The result of find, and each case's verdict and places in the library."""
    result, rows = rows_of(project, *arguments)
    assert all(place.startswith(LIB) for _, places in rows.values() for place in places)
    return result, {
        name.split("::")[-1]: (passed, {number_or_text(place[len(LIB) + 1 :]) for place in places})
        for name, (passed, places) in rows.items()
    }


def number_or_text(text):
    return int(text) if text.isdigit() else text


def check_usual_result(project):
    before = contents(project)
    result, cases = cases_of(project)
    assert cases == EXPECTED
    assert "FAILED com.example.LibTest::testHigh" in result.stdout
    assert "ArrayIndexOutOfBoundsException" in result.stdout
    assert result.stdout.count("ran last before the failure") == 2
    assert f"#0 Lib.last at {LIB}:16\n    #1 LibTest.testCrash at {TESTS}" in result.stdout
    assert "left out test code (src/test/)" in result.stderr and "warning" not in result.stderr
    assert contents(project) == before


@pytest.mark.parametrize("framework", ["junit3", "junit4", "junit5", "testng"])
def test_each_framework_on_a_class_path(tmp_path, framework):
    project = with_class_path(tmp_path / "lib", framework)
    check_usual_result(project)
    zoomed = ranking(project, "--strategy", "dcc", "--method", "plain", "--top", 4)
    assert {row["component"] for row in zoomed} == {f"{LIB}:{line}" for line in (4, 10, 15, 16)}


@through_tool
@pytest.mark.needs("maven")
@pytest.mark.parametrize(
    "framework, surefire",
    [
        ("junit4", "<argLine>-Xss2m</argLine>"),
        ("junit4", "<forkCount>0</forkCount>"),
        ("junit4", "<parallel>methods</parallel><threadCount>4</threadCount>"),
        ("junit5", ""),
    ],
)
def test_maven(tmp_path, framework, surefire):
    project = with_maven(tmp_path / "lib", framework, surefire)
    check_usual_result(project)
    assert "11 -> 10" in find(project, "--method", "mutation", "--budget", 12).stdout


@through_tool
@pytest.mark.needs("gradle")
def test_gradle_runs_the_tests_each_time(tmp_path, monkeypatch):
    monkeypatch.setenv("GRADLE_USER_HOME", str(tmp_path / "gradle"))
    project = with_gradle(tmp_path / "lib")
    check_usual_result(project)
    write_tree(project, sources("junit4", "@Test public void a() { Lib.clamp(1); }"))
    for _ in range(2):
        assert "1 test: 1 passed" in find(project).stderr


@through_tool
@pytest.mark.needs("ant")
@pytest.mark.parametrize("fork", ["yes", "no"])
def test_ant(tmp_path, fork):
    check_usual_result(with_ant(tmp_path / "lib", fork))


def test_classes_that_are_built_already(tmp_path):
    project = write_tree(tmp_path / "lib", sources("junit4"))
    javac = ["javac", "-cp", JUNIT4, "-d", "build", *sources("junit4")]
    subprocess.run(javac, cwd=project, check=True)
    java = ["java", "-cp", f"build:{JUNIT4}", "org.junit.runner.JUnitCore", "com.example.LibTest"]
    assert cases_of(project, "--", *java)[1] == EXPECTED
    assert "no pom.xml" in refusal("find", project)
    assert "ran no test" in refusal("find", project, "--", *java[:3], "Missing")


@pytest.mark.parametrize("framework", ["junit4", "junit5", "testng"])
def test_tests_after_an_exit_or_a_hang_are_seen(tmp_path, framework):
    tests = """@Test public void exits() { Lib.clamp(-1); System.exit(0); }
        @Test public void hangs() { while (Lib.clamp(5) == 5) {} }\n"""
    files = sources(framework, tests + usual_tests(framework))
    project = with_class_path(tmp_path / "lib", framework, files)
    result, cases = cases_of(project, "--timeout", 2, "--reruns", 0)
    assert cases == {**EXPECTED, "exits": (False, {4, 7, 8}), "hangs": (False, {4, 7, 9, 11})}
    assert "System.exit" in result.stdout and "timed out" in result.stdout
    assert f"LibTest.hangs at {TESTS}" in result.stdout


@pytest.mark.parametrize(
    "framework, mark, name",
    [
        ("junit4", "@BeforeClass", "com.example.BrokenTest"),
        ("junit5", "@BeforeAll", "com.example.BrokenTest"),
        ("testng", "@BeforeClass", "prepare"),
    ],
)
def test_class_setup(tmp_path, framework, mark, name):
    def with_setup(name, call):
        tests = "".join(f"@Test public void {test}{name}() {{}}" for test in ("one", "other"))
        setup = f"{mark} public static void prepare() {{ {call}; }}"
        return {f"{TESTS}{name}Test.java": java_class(framework, setup + tests, name + "Test")}

    files = {LIB: LIBRARY, **with_setup("Sound", "Lib.clamp(-1)")}
    files |= with_setup("Broken", "Lib.last(new int[0])")
    _, cases = cases_of(with_class_path(tmp_path / "lib", framework, files))
    sound = (True, {4, 7, 8})
    assert cases == {name: (False, {4, 15, 16}), "oneSound": sound, "otherSound": sound}


def test_parallel_and_parameterized_tests_are_kept_apart(tmp_path):
    tests = """@org.junit.jupiter.params.ParameterizedTest
        @org.junit.jupiter.params.provider.ValueSource(ints = {-1, 5, 20, -2})
        @org.junit.jupiter.api.parallel.Execution(
            org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT)
        void stays(int x) throws Exception {
            int y = Lib.clamp(x); Thread.sleep(100); assertTrue(y <= 10); }"""
    project = with_class_path(tmp_path / "lib", "junit5", sources("junit5", tests))
    flags = project / ".culprit"
    parallel = "java -Djunit.jupiter.execution.parallel.enabled=true"
    flags.write_text(flags.read_text().replace("-- java", f"-- {parallel}"))
    order = ["testLow", "testMiddle", "testHigh", "testLow"]
    assert cases_of(project)[1] == {
        f"stays(int)[{number}]": EXPECTED[name] for number, name in enumerate(order, 1)
    }


def test_a_flaky_test_is_set_aside(tmp_path):
    flaky = """@Test public void flaky() throws Exception {
        assertFalse(new java.io.File("seen").createNewFile()); }\n"""
    files = sources("junit4", flaky + usual_tests("junit4"))
    result, cases = cases_of(with_class_path(tmp_path / "lib", "junit4", files))
    assert cases == EXPECTED and "flaky, since they failed and then passed" in result.stderr


DECISIONS = """package com.example;
public class Lib {
    public static int f(int a, Object b, long c) {
        if (a > 0 && (b == null || c < 5))
            return 1;
        do a++;
        while (a < 1);
        switch (a) {
        case 1: return 2;
        case 9: return new StringBuilder(c == 0 ? "x" : "").length();
        default: return 0;
        }
    }
}
"""
OUTCOMES = {
    "branch": {
        "a": "4:branch1:true",
        "b": "4:branch1:false 7:branch1:false 8:case2 10:branch1:false",
        "c": "4:branch1:false 7:branch1:true 7:branch1:false 8:case1",
    },
    "predicate": {
        "a": "4:condition1:true 4:condition2:true",
        "b": "4:condition1:true 4:condition2:false 4:condition3:false 7:condition1:false 8:case2 "
        "10:condition1:false",
        "c": "4:condition1:false 7:condition1:true 7:condition1:false 8:case1",
    },
    "block": {
        "a": "4:block1 4:block2 5:block1",
        "b": "4:block1 4:block2 4:block3 6:block1 8:block1 10:block1 10:block3 10:block4",
        "c": "4:block1 6:block1 8:block1 9:block1",
    },
    "function": dict.fromkeys("abc", "Lib.f(int,Object,long)"),
}


@pytest.mark.parametrize("criterion", OUTCOMES)
def test_criteria(tmp_path, criterion):
    calls = {"a": "1, null, 0", "b": '8, "", 7', "c": "-1, null, 0"}
    tests = "".join(f"@Test public void {n}() {{ Lib.f({call}); }}" for n, call in calls.items())
    project = with_class_path(tmp_path / "lib", "junit4", sources("junit4", tests, DECISIONS))
    _, cases = cases_of(project, "--criterion", criterion)
    assert cases == {name: (True, set(text.split())) for name, text in OUTCOMES[criterion].items()}


def test_code_that_cannot_be_probed_is_named(tmp_path):
    huge = "static int huge(int x) {\n" + "x = x * 31 + 7;\n" * 7000 + "return x; }\n}\n"
    files = sources("junit4", library=LIBRARY.rstrip()[:-1] + huge)
    result, cases = cases_of(with_class_path(tmp_path / "lib", "junit4", files))
    assert cases == EXPECTED and "com.example.Lib.huge is too large" in result.stderr
    bare = with_class_path(tmp_path / "bare", "junit4", javac="javac -g:none")
    assert "compiled without line numbers" in refusal("find", cwd=bare)


MUTABLE = """package com.example;
public class Lib {
    // größer
    static int low(int a, int b) { return a < b ? a : b; }
    static int high(int a, int b) { return a < b ? b : a; }
    public static String show(int count, String mark) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < low(count, 3); i++) {
            if (i == 1 && count > 2)
                continue;
            text.append(i);
            text.append(mark);
        }
        return text.toString();
    }
}
"""
MUTANT_TESTS = """@Test public void none() { assertEquals("", Lib.show(0, ".")); }
    @Test public void two() { assertEquals("0.1.", Lib.show(2, ".")); }
    @Test public void many() { assertEquals("0.2.", Lib.show(9, ".")); }"""


@through_tool
def test_mutants_are_killed_as_in_builds_of_their_own(tmp_path):
    files = sources("junit4", MUTANT_TESTS, MUTABLE)
    project = with_class_path(tmp_path / "lib", "junit4", files)
    javac = f"javac -encoding UTF-8 -cp {JUNIT4} -d out {' '.join(files)}"
    java = f"java -cp out:{JUNIT4} org.junit.runner.JUnitCore com.example.LibTest"
    folder = tmp_path / "mutants"
    command = ["-o", folder, "--format", "csv", "--build", javac, "--", *java.split()]
    summary = csv.DictReader(run("mutate", project, *command).stdout.splitlines())
    assert {row["operator"] for row in summary} == {
        *"LCO LOR CFD MNR SSO AOI VRO MCO NRO all".split()
    }
    assert len(table("eval", folder / "mutants.h5", "--per-version", "-f", "ochiai")) > 20
    assert table("suites", folder)

    mutants = list(csv.DictReader((folder / "mutants.csv").open()))
    assert "looped" in {mutant["status"] for mutant in mutants if mutant["after"].endswith("--")}
    kills = list(csv.DictReader((folder / "kills.csv").open()))
    finished = [mutant for mutant in mutants if mutant["status"] in ("killed", "survived")]
    for mutant in {mutant["operator"]: mutant for mutant in finished}.values():
        copy = write_tree(tmp_path / mutant["id"], files)
        diff = run("mutate", "-o", folder, "--show", mutant["id"]).stdout
        subprocess.run(["patch", "-sp1"], input=diff.encode(), cwd=copy, check=True)
        plain = subprocess.run(f"{javac} && {java}", shell=True, cwd=copy, capture_output=True)
        assert b"JUnit version" in plain.stdout
        for row in kills:
            failed = f") {row['test'].split('::')[1]}(".encode() in plain.stdout
            assert failed == (row.get(mutant["id"]) == "1"), mutant

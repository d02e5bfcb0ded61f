"""The evidence method: what it reads, how it weighs that, and how it learns."""
import math
import random
import subprocess

import numpy as np
import pytest
from projects import SUITES, find, with_make
from scipy.optimize import minimize
from scipy.stats import rankdata
from support import (
    OUTSIDE,
    ROOT,
    needs_outside_data,
    random_rows,
    refusal,
    run,
    table,
    write_files,
    write_tree,
    write_version,
)

FEATURES = "stack test_class test_name length inert recency changed mended repair"
TIED = ["1111-", "1111+", "0000+"]


def model(folder, **weights):
    """All that are not named weigh nothing."""
    weights = dict.fromkeys(FEATURES.split(), 0) | {"formula": 1} | weights
    text = "".join(f"{name} {weight}\n" for name, weight in weights.items())
    return write_files(folder, **{"weights.txt": text}) / "weights.txt"


def by_evidence(*arguments):
    return table("rank", *arguments, "--method", "evidence")


def order(rows):
    return [(row["component"], int(row["best_rank"])) for row in rows]


def test_with_no_evidence_the_order_is_the_formulas(siemens_store):
    flags = siemens_store, "--select", "tcas/v1?", "-f", "ample,op2"
    assert order(by_evidence(*flags)) == order(table("rank", *flags))


STACKS = {
    "java": "java.lang.Error: no\n\tat java.base/java.util.List.get(List.java:5)\n"
    "\tat app//shop.Cart$Item.add(Cart.java:30)\n\tat shop.Till.sum(Till.java:7)\n",
    "java's cause": "java.lang.Error: no\n\tat shop.Till.sum(Till.java:7)\n"
    "\tat shop.Till.sum(Till.java:7)\n"
    "Caused by: java.lang.Error\n\tat shop.Cart.add(Cart.java:30)\n",
    "python": 'Traceback (most recent call last):\n  File "/w/shop/Till.py", line 7, in sum\n'
    '    add()\n  File "/w/shop/Cart.py", line 30, in add\n    1 / 0\nZeroDivisionError\n',
    "pytest": "shop/Till.py:7: in sum\n    add()\nshop/Cart.py:30: ZeroDivisionError\n",
    "gdb": "#0  add (n=2) at ../shop/Cart.c:30\n#1  0x0000555 in sum () at shop/Till.c:7\n",
    "sanitizer": "==1==ERROR: AddressSanitizer\n    #0 0x4f in add(int, int) /w/shop/Cart.c:30:9\n"
    "    #1 0x5a in sum /w/shop/Till.c:7:3\n    #2 0x7f in start (/lib/libc.so.6+0x271c9)\n",
    "node": "TypeError: no\n    at add (/w/shop/Cart.js:30:5)\n    at /w/shop/Till.js:7:1\n",
}


@pytest.mark.parametrize("form", STACKS)
def test_stacks(tmp_path, form):
    ending = STACKS[form].split("Cart.")[-1].split(":")[0].split('"')[0]
    places = ("Cart", 25), ("Cart", 30), ("Cart", 31), ("Till", 7)
    names = [f"shop/{file}.{ending}:{line}" for file, line in places]
    write_version(tmp_path / "v", TIED, names, failures="--- t\n" + STACKS[form])
    rows = by_evidence(tmp_path / "v", "--model", model(tmp_path, stack=2))
    why = {row["component"]: row["why"].split(";")[0] for row in rows}
    assert why[names[1]] == "top frame of the stack" and rows[0]["best_rank"] == "1"
    assert why[names[0]] == "5 lines before the top frame of the stack"
    assert order(rows)[-1] == (names[2], 4)
    if form != "java's cause":
        assert [row["component"] for row in rows[:3]] == [names[1], names[0], names[3]]


@pytest.mark.parametrize(
    "test",
    [
        "shop.PriceListTest::adds",
        "shop.TestPriceList#adds",
        "shop.PriceListTests.adds",
        "adds(shop.PriceListTest)",
        "tests/test_price_list.py::test_adds",
        "price_list_tests:adds",
    ],
)
def test_a_file_that_is_named_like_the_test_comes_first(tmp_path, test):
    names = ["shop.Cart#1", "shop.Price#1", "shop.PriceList#1", "shop.PriceListCache#1"]
    tests = f"name,outcome\n{test},FAIL\nb,PASS\nc,PASS\n"
    write_version(tmp_path / "v", TIED, names, tests=tests)
    rows = by_evidence(tmp_path / "v", "--model", model(tmp_path, test_class=1))
    assert [row["component"] for row in rows] == [names[2], names[3], names[1], names[0]]
    assert rows[0]["why"] == "named like the test; run by 1 failing and 1 passing test"


def test_each_version_has_its_own_sources(tmp_path):
    lines = ["}", "x = 1;", "total = discount(total) * 2;", "throw new Error(x, y, z);"]
    for name, text in ("v1", lines), ("v2", lines[::-1]):
        write_version(tmp_path / "c" / name, TIED)
        write_tree(tmp_path / "src", {f"{name}/a.c": "\r\n".join(text)})
    rows = by_evidence(tmp_path / "c", "--source-root", tmp_path / "src/{version}")
    firsts = [row for row in rows if row["best_rank"] == "1"]
    assert [row["component"] for row in firsts] == ["a.c#3", "a.c#2"]
    assert [row["component"] for row in rows if row["best_rank"] == "4"] == ["a.c#1", "a.c#4"]
    flags = "rank", tmp_path / "c", "--method", "evidence", "--source-root", tmp_path / "c"
    assert "ranked without their sources" in run(*flags).stderr


TRACE = ["java.lang.Error: at (most) 3", "at shop.Cart.add(Cart.java:3)", "at T.t(T.java:9)"]


@pytest.mark.parametrize("place", ["Shop-1", "Shop/trigger_tests/1", "gzoltar", "junit"])
def test_where_failures_come_from(tmp_path, place):
    version, flags = tmp_path / "Shop-1", []
    if place == "junit":
        lines = "".join(f"DA:{line},1\n" for line in range(1, 5))
        report = f'<testsuite><testcase name="t"><failure message="at (most) 3">{TRACE[0]}\n'
        report += f"\t{TRACE[1]}\n\t{TRACE[2]}</failure><system-out>x</system-out></testcase>"
        coverage = f"TN:t\nSF:shop/Cart.java\n{lines}end_of_record\n"
        write_tree(version, {"t.info": coverage, "report.xml": report + "</testsuite>"})
    else:
        write_version(version, TIED, [f"shop.Cart#{line}" for line in range(1, 5)])
    if place == "gzoltar":
        rows = f"t,FAIL,5,{' '.join(TRACE)}\nb,PASS,5,\nc,PASS,5,\n"
        write_files(version, tests="name,outcome,runtime,stacktrace\n" + rows)
    elif place != "junit":
        write_tree(tmp_path / "f", {place: "--- t\n" + "\n\t".join(TRACE) + "\n"})
        flags = "--failures", tmp_path / "f"
    run("import", version, *flags, "-o", tmp_path / "s.h5")
    assert by_evidence(tmp_path / "s.h5")[0]["component"].endswith("3")
    run("export", tmp_path / "s.h5", "-o", tmp_path / "out")
    assert (tmp_path / "out/Shop-1/failures").read_text() == "--- t\n" + "\n\t".join(TRACE) + "\n"


def test_a_folder_of_failures_for_other_versions_is_refused(tmp_path):
    write_version(tmp_path / "Shop-1", TIED)
    write_files(tmp_path / "f", **{"Shop-2": "--- t\n"})
    message = refusal("rank", tmp_path / "Shop-1", "--failures", tmp_path / "f")
    assert "no file of failures for 1 of 1 versions, such as Shop-1" in message


def test_measurements_survive_stores_filters_and_levels(tmp_path):
    measured = "age\t3\t0\nage\t1\t9\nrepair\t2\t1\tmends 1/1: a -> b\n"
    names = ["a.c#1", "b.c#1", "c.c#1", "c.c#2"]
    write_version(tmp_path / "v", TIED, names, line_measurements=measured)
    for store_format in 1, 2:
        run("import", tmp_path / "v", "-o", tmp_path / "s.h5", "--store-format", store_format)
        run("export", tmp_path / "s.h5", "-o", tmp_path / f"out{store_format}")
        assert (tmp_path / f"out{store_format}/v/line_measurements").read_text() == measured
    flags = tmp_path / "s.h5", "--model", model(tmp_path, recency=1)
    assert order(by_evidence(*flags, "--exclude", "b.c")) == [
        ("c.c#1", 1),
        ("a.c#1", 2),
        ("c.c#2", 3),
    ]
    files = by_evidence(*flags, "--level", "file")
    assert order(files) == [("c.c", 1), ("a.c", 2), ("b.c", 3)]
    assert files[0]["why"].startswith("ran last before the failure")
    write_files(tmp_path / "v", line_measurements="age\t5\t0\n")
    assert "line_measurements:1: expected" in refusal("rank", tmp_path / "v")


@pytest.mark.parametrize(
    "text, problem",
    [
        ("stack 1\nstak 2\n", "weights.txt:2: 'stak' is no kind of evidence"),
        ("stack 1,5\n", "weights.txt:1: expected a weight"),
        ("stack nan\n", "expected a weight"),
        ("stack 1\nStack=2\n", "has a weight already"),
        ("# nothing\n", "no weight is in it"),
    ],
)
def test_bad_models(tmp_path, text, problem):
    write_version(tmp_path / "v", TIED)
    path = write_files(tmp_path, **{"weights.txt": text}) / "weights.txt"
    assert problem in refusal("rank", tmp_path / "v", "--method", "evidence", "--model", path)


@pytest.fixture
def corpus(tmp_path):
    """Gives each version's program, its candidates' three features, and which are faulty."""
    generator, examples = random.Random(3), []
    for number in range(24):
        rows = [*random_rows(generator, 12, 30), "1" * 20 + "0" * 10 + "-"]
        cells = np.array([[int(cell) for cell in row[:-1]] for row in rows])
        failed = np.array([row[-1] == "-" for row in rows])
        faults = generator.sample(range(20), 1 + number % 2)
        ages = [generator.randrange(9 if line in faults else 64) for line in range(30)]
        changed = [generator.random() < (0.6 if line in faults else 0.2) for line in range(30)]
        measured = "".join(f"age\t{i + 1}\t{age}\n" for i, age in enumerate(ages))
        measured += "".join(f"changed\t{i + 1}\t1\n" for i in np.flatnonzero(changed))
        names = "".join(f"a.c#{line + 1}\n" for line in faults)
        folder = tmp_path / f"c/p{number % 3}/v{number}"
        write_version(folder, rows, faults=names, line_measurements=measured)
        ef, ep = cells[failed].sum(0), cells[~failed].sum(0)
        ran = ef > 0
        ranks = rankdata(-np.round(ef[ran] ** 2 / (ef + ep)[ran], 9))
        recency = 1 - np.log1p(ages)[ran] / math.log1p(64)
        features = np.column_stack([-np.log(ranks), recency, np.array(changed)[ran]])
        examples.append((f"p{number % 3}", features, np.isin(np.arange(30), faults)[ran]))
    return examples


def fit_with_scipy(examples):
    def loss(weights):
        chances = ((np.exp(values @ weights), faulty) for _, values, faulty in examples)
        return sum(math.log(e.sum() / e[y].sum()) for e, y in chances) + weights @ weights / 2

    return minimize(loss, np.zeros(examples[0][1].shape[1])).x


def weights_in(path):
    lines = (line.split("#")[0].split() for line in path.read_text().splitlines())
    return {words[0]: float(words[1]) for words in lines if words}


def test_learning_agrees_with_scipy(tmp_path, corpus):
    run("learn", tmp_path / "c", "-o", tmp_path / "m")
    learnt = weights_in(tmp_path / "m")
    assert list(learnt) == ["formula", "recency", "changed"]
    assert list(learnt.values()) == pytest.approx(fit_with_scipy(corpus), abs=2e-3)

    start = write_files(tmp_path, start="changed 0\n") / "start"
    run("learn", tmp_path / "c", "--model", start, "-o", tmp_path / "m")
    without = fit_with_scipy([(program, values[:, :2], y) for program, values, y in corpus])
    assert list(weights_in(tmp_path / "m").values()) == pytest.approx([*without, 0], abs=2e-3)


def test_cross_validation_leaves_each_program_out(tmp_path, corpus):
    flags = "eval", tmp_path / "c", "-f", "ochiai", "--method", "evidence", "--cross-validate"
    found = {row["version"]: int(row["best_rank"]) for row in table(*flags, "--per-version")}
    for program in "p0", "p1", "p2":
        weights = fit_with_scipy([example for example in corpus if example[0] != program])
        for number, (own, values, faulty) in enumerate(corpus):
            scores = np.round(values @ weights, 9)
            if own == program:
                assert found[f"{own}/v{number}"] == 1 + (scores > scores[faulty].max()).sum()
    for row in table(*flags, "--per-version", "--shard", "2/3"):
        assert int(row["best_rank"]) == found[row["version"]]
    assert "two programs or more" in refusal(*flags, "--select", "p0/*")


def test_there_must_be_something_to_learn_from(tmp_path):
    write_version(tmp_path / "v", TIED)
    assert "nothing to learn from" in refusal("learn", tmp_path / "v", "-o", tmp_path / "m")
    assert not (tmp_path / "m").exists()


def test_the_docs_show_the_shipped_weights():
    shipped = (ROOT / "engine/evidence/shipped.model").read_text()
    assert shipped in (ROOT / "docs/evidence.md").read_text()


@needs_outside_data
def test_stacks_and_names_help_on_defects4j():
    inputs = OUTSIDE / "defects4j", "--truth", OUTSIDE / "defects4j-truth", "-f", "ochiai"
    flags = "--failures", OUTSIDE / "defects4j-failures", "--method", "evidence", "--cross-validate"
    (plain,), (better,) = table("eval", *inputs), table("eval", *inputs, *flags)
    assert float(better["top10"]) > float(plain["top10"])


@pytest.mark.usefixtures("private_cache")
class TestInProjects:
    SUM = """int weigh(int n)
{
    int total = 0;
    for (int i = 0; i < n; i++)
        total += 2;
    total = total * 3;
    total = total - 1;
    return total;
}
int other(void) { return 1; }
"""
    TESTS = """#include <stdio.h>
int weigh(int), other(void), tests_failed;
static void test_small(void) { if (weigh(1) != 6) tests_failed++, puts("FAIL"); other(); }
static void test_other(void) { other(); }
int main(void) { test_small(); test_other(); return tests_failed; }
"""
    MAKEFILE = "test:\n\t$(CC) -o t sum.c tests.c && echo >> {log}\n\t./t\n"

    @pytest.fixture
    def project(self, tmp_path):
        makefile = self.MAKEFILE.format(log=tmp_path / "runs")
        files = {"sum.c": self.SUM, "tests.c": self.TESTS, "Makefile": makefile}
        return write_tree(tmp_path / "p", files)

    def test_ages_count_back_from_the_failure(self, project, tmp_path):
        find(project, "-o", tmp_path / "s.h5")
        run("export", tmp_path / "s.h5", "-o", tmp_path / "out")
        names = (tmp_path / "out/p/spectra").read_text().split()
        lines = (tmp_path / "out/p/line_measurements").read_text().splitlines()
        ages = {names[int(line.split()[1]) - 1]: int(line.split()[2]) for line in lines}
        assert ages == {f"sum.c:{line}": age for age, line in enumerate([8, 7, 6, 5, 4, 3, 1])}

    def test_a_changed_line_comes_first(self, project):
        def git(*words):
            command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *words]
            subprocess.run(command, cwd=project, check=True, capture_output=True)

        write_tree(project, {"sum.c": self.SUM.replace("total = 0", "total = 1")})
        for words in ["init"], ["add", "."], ["commit", "-m", "first"]:
            git(*words)
        write_tree(project, {"sum.c": self.SUM})
        index = (project / ".git/index").read_bytes()
        assert table("find", project)[0]["component"] != "sum.c:3"
        first = table("find", project, "--since", "HEAD")[0]
        assert (first["component"], first["why"].split(";")[0]) == ("sum.c:3", "changed")
        assert (project / ".git/index").read_bytes() == index
        assert "--since takes a commit" in refusal("find", project, "--since", "--output=x")
        flags = "--since", "HEAD", "--method", "plain"
        assert "--since needs" in refusal("find", project, *flags, status=2)

    def test_a_test_command_that_compiles_does_so_once_for_all_mutants(
        self, project, tmp_path, monkeypatch
    ):
        script = f'#!/bin/sh\necho "$*" >>{tmp_path}/calls\nexec gcc "$@"\n'
        (write_tree(tmp_path, {"logcc": script}) / "logcc").chmod(0o755)
        monkeypatch.setenv("CC", str(tmp_path / "logcc"))
        result = find(project, "--method", "mutation", "--budget", "2m")
        assert "All the tests pass with this change" in result.stdout
        links = [line for line in (tmp_path / "calls").read_text().splitlines() if "-o t " in line]
        assert 2 * len(links) < len((tmp_path / "runs").read_text())

    def test_a_budget_of_time_ends_the_search(self, tmp_path):
        project = with_make(tmp_path / "p", SUITES["exit"][0])
        result = find(project, "--method", "mutation", "--budget", "0.000001s")
        assert "tried 0 mutants" in result.stderr and "Suspects" in result.stdout
        flags = "--method", "mutation", "--budget", "3 days"
        assert "such as 30s" in refusal("find", project, *flags, status=2)

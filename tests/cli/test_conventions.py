"""Figures as papers have them, against a slow twin that reads a ranking in every possible order."""
import itertools
import random
import statistics
import subprocess
from xml.etree import ElementTree

import pytest
from needs import need, optional, slow
from support import ROOT, refusal, run, table, write_tree, write_version

stats = optional("scipy.stats")
FORMULAS = "-f", "ochiai,op2,tarantula,ample"


def staircase(folder, levels, **files):
    """A version in which a component of a lower level is more suspicious."""
    rows = ["1" * len(levels) + "-"]
    rows += [
        "".join("01"[level > step] for level in levels) + "+" for step in range(max(levels) + 1)
    ]
    return write_version(folder, rows, [f"p.A#{i + 1}" for i in range(len(levels))], **files)


def figures(*arguments, names):
    (row,) = table("eval", *arguments, "-f", "ochiai")
    return [float(row[name]) for name in names.split()]


@pytest.fixture
def bug(tmp_path):
    """Its buggy lines have ranks 1 and 4, and one of them is an omission."""
    staircase(tmp_path / "c/Lang-1", [0, 1, 2, 3, 4])
    truth = {
        "Lang-1.buggy.lines": "p/A.java#1#x\np/A.java#9#FAULT_OF_OMISSION\n",
        "Lang-1.candidates": "p/A.java#9,p/A.java#5\np/A.java#9,p/A.java#4\n",
        "sloc.csv": "project_id,bug_id,sloc,sloc_total\nLang,1,25,99\n",
    }
    return tmp_path / "c", "--truth", write_tree(tmp_path / "t", truth)


def test_each_buggy_line_may_be_a_fault(bug):
    assert figures(*bug, names="mfr mar map") == [1, 1, 1]
    assert figures(*bug, "--fault-unit", "line", names="mfr mar mlr map") == [1, 2.5, 4, 0.75]
    flags = (
        "--fault-unit",
        "line",
        "--fault",
        "median",
        "--top-n",
        "2,3",
        "--precision-at",
        4,
        "--recall-at",
        3,
    )
    assert figures(*bug, *flags, names="exam auc top2 top3 precision4 recall3") == [
        50,
        50,
        0,
        1,
        0.5,
        0.5,
    ]


def test_a_line_outside_the_spectrum_may_count_as_the_middle_of_the_rest(bug):
    write_tree(
        bug[2], {"Lang-1.buggy.lines": "p/A.java#2#x\np/A.java#30#y\n", "Lang-1.candidates": ""}
    )
    flags = "--fault-unit", "line", "--denominator", "source", "--fault", "last"
    assert figures(*bug, *flags, names="mlr exam") == [2, 8]
    assert figures(*bug, *flags, "--missing", "middle", names="mlr exam") == [15, 60]
    write_tree(bug[2], {"Lang-1.buggy.lines": "p/A.java#30#y\n"})
    assert figures(*bug, "--missing", "middle", names="versions mfr top10") == [1, 15, 0]
    (bug[2] / "sloc.csv").unlink()
    assert "source_lines" in refusal("eval", *bug, "--missing", "middle")


@pytest.mark.parametrize("seed", range(12))
def test_ties_against_every_order(tmp_path, seed):
    chance = random.Random(seed)
    levels = [chance.randrange(3) for _ in range(7)]
    places = chance.sample(range(7), 4)
    faults = [places[:2], places[2:3], places[3:]]
    lines = "".join(f"p.A#{c + 1}\t{i}\n" for i, fault in enumerate(faults) for c in fault)
    version = staircase(tmp_path / "v", levels, faults=lines)
    ties = [[c for c in range(7) if levels[c] == level] for level in range(3)]
    orders = [sum(parts, ()) for parts in itertools.product(*map(itertools.permutations, ties))]
    ranks = [[min(order.index(c) for c in fault) + 1 for fault in faults] for order in orders]

    def mean(figure):
        return statistics.mean(figure(sorted(found)) for found in ranks)

    within = mean(lambda found: sum(rank <= 4 for rank in found))
    expected = [
        mean(min),
        mean(statistics.mean),
        mean(max),
        mean(lambda r: r[0] <= 2),
        within / 4,
        within / 3,
    ]
    cutoffs = "--top-n", 2, "--precision-at", 4, "--recall-at", 4
    assert figures(version, *cutoffs, names="mfr mar mlr top2 precision4 recall4") == pytest.approx(
        expected
    )
    assert figures(version, "--fault", "median", names="wasted_effort") == pytest.approx(
        [mean(lambda r: r[1] - 2)]
    )

    best_levels = sorted(min(levels[c] for c in fault) for fault in faults)
    ends = [
        (sum(x < level for x in levels) + 1, sum(x <= level for x in levels))
        for level in best_levels
    ]
    for rule, pick in ("best", min), ("worst", max), ("middle", statistics.mean):
        found = [pick(end) for end in ends]
        wanted = [found[0], statistics.mean(found), 100 * found[-1] / 7, found[-1] <= 5]
        assert figures(
            version, "--ties", rule, "--fault", "last", names="mfr mar exam top5"
        ) == pytest.approx(wanted)


SOURCES = {
    "p/A.java": """package p; class A {
  @Size({1}) int one(int a) throws E { String s = "}"; // {
    return a +
      2; }
  static class B { void two() { new Runnable() { public void run() {
    go(); } }; } }
}""",
    "a.py": 'class A:\n    def one(self):\n        """\ndef no():"""\n'
    "        x = (1,\n2)\n\ndef two():\n    pass\n",
    "a.c": "#define OPEN {\nint t[] = {1, 2};\nstatic int\none(void)\n"
    "{\n  return '}';\n}\nint two(int a) { go(); }\n",
}


@pytest.mark.parametrize(
    "names, functions, faulty",
    [
        (["p.A#2", "p.A#3", "p.A$B$1#6"], ["A.one(int a)", "A.B.two()"], "p/A.java:4"),
        (["a.py:3", "a.py:5", "a.py:9"], ["A.one", "two"], "a.py:6"),
        (["a.c:4", "a.c:6", "a.c:8"], ["one(void)", "two(int a)"], "a.c:6"),
    ],
)
def test_functions_and_statements_are_found_in_the_source(tmp_path, names, functions, faulty):
    version = write_version(tmp_path / "v", ["111-", "011+", "001+"], names, faults=faulty + "\n")
    root = "--source-root", write_tree(tmp_path / "src", SOURCES)
    assert "--source-root" in refusal("rank", version, "--level", "function")
    found = table("rank", version, "--level", "function", *root)
    assert len(found) == 2 and all(
        row["component"].endswith(name) for row, name in zip(found, functions)
    )
    assert figures(version, *root, names="mfr") == [2]
    assert figures(version, *root, "--level", "function", names="mfr") == [1]
    run("report", version, *root, "--level", "function", "-o", tmp_path / "r.html")
    assert functions[1] in (tmp_path / "r.html").read_text()


def series_of(store, metric, *flags):
    series = {}
    for row in table("eval", store, *FORMULAS, "--per-version", *flags):
        if row["status"] == "ok":
            series.setdefault(row["formula"], []).append(round(float(row[metric]), 9))
    return series


@pytest.mark.parametrize("metric, sign", [("expected_rank", 1), ("top20", -1)])
def test_friedman_against_scipy(siemens_store, metric, sign):
    series = series_of(siemens_store, metric, "--top-n", 20)
    found = table("compare", siemens_store, *FORMULAS, "--friedman", "--metric", metric)
    theirs = stats.friedmanchisquare(*series.values())
    assert [float(found[0][name]) for name in ("chi_squared", "p")] == pytest.approx(
        list(theirs), rel=1e-8, abs=0
    )
    ranks = [stats.rankdata([sign * value for value in row]) for row in zip(*series.values())]
    assert [float(row["mean_rank"]) for row in found] == pytest.approx(list(sum(ranks) / 130))
    studentized = stats.studentized_range.ppf(0.95, 4, float("inf"))
    assert float(found[0]["critical_difference"]) == pytest.approx(
        studentized * (20 / 12 / 130) ** 0.5
    )


def test_each_program_is_compared_and_pivoted_as_if_it_were_alone(siemens_store):
    alone = siemens_store, *FORMULAS, "--select", "tcas/*"
    for flags in ("--metric", "map"), ("--friedman",):
        found = table("compare", siemens_store, *FORMULAS, "--by", "program", *flags)
        assert [row for row in found if row.pop("program") == "tcas"] == table(
            "compare", *alone, *flags
        )
    pivot = {
        row["program"]: row for row in table("eval", siemens_store, *FORMULAS, "--pivot", "top5")
    }
    for name, rows in ("tcas", table("eval", *alone)), (
        "all",
        table("eval", siemens_store, *FORMULAS),
    ):
        assert [float(pivot[name][row["formula"]]) for row in rows] == pytest.approx(
            [float(row["top5"]) for row in rows]
        )
    for metric, best in ("top5", "**54.0**"), ("mfr", "**16.10**"):
        last = run(
            "eval", siemens_store, *FORMULAS, "--pivot", metric, "--format", "markdown"
        ).stdout.splitlines()[-1]
        assert best in last and last.count("**") == 2


def test_columns(siemens_store):
    found = table("eval", siemens_store, "-f", "op2", "--columns", "map, formula")
    assert list(found[0]) == ["map", "formula"]
    assert "exam_best" in refusal("eval", siemens_store, "--columns", "nope", status=2)


@pytest.mark.needs("latex")
@pytest.mark.slow(sanitize=False)
def test_the_usual_latex_tables_fit_a_column_of_two(siemens_store, tmp_path):
    commands = [("eval",), ("compare",), ("compare", "--friedman"), ("eval", "--pivot", "mfr")]
    body = ""
    for command in commands:
        formulas = "-f", "tarantula,dstar2" if "--pivot" in command else "tarantula,h3a,op2"
        text = run(*command, siemens_store, *formulas, "--format", "latex").stdout
        body += f"\\noindent {text}\n\n"
    (tmp_path / "t.tex").write_text(
        f"\\documentclass[twocolumn]{{article}}\\begin{{document}}\n{body}\\end{{document}}"
    )
    log = subprocess.check_output(
        ["latex", "-interaction=nonstopmode", "t.tex"], cwd=tmp_path, text=True
    )
    assert "Overfull" not in log and "textbf" in body


def words_of(path):
    return " ".join(
        text.strip() for text in ElementTree.parse(path).getroot().itertext() if text.strip()
    )


def test_plots_have_their_key_and_settings(siemens_store, tmp_path):
    kinds = "exam", "programs", "distinct", "significance", "ranks"
    flags = "-f", "op2,ochiai", "--dedup", "both", "--ties", "worst", "--scores", "<a&b>=s.csv"
    run("rank", siemens_store, "--top", 9, "--format", "csv", "-o", "s.csv", cwd=tmp_path)
    plots = [f"--plot={kind}={kind}.{ending}" for kind in kinds for ending in ("svg", "pdf")]
    run("compare", siemens_store, *flags, *plots, cwd=tmp_path)
    for kind in kinds:
        words = words_of(tmp_path / f"{kind}.svg")
        assert all(word in words for word in ("op2", "<a&b>", "130 versions", "ties=worst")), words
    for row in table("compare", siemens_store, *flags, "--friedman", cwd=tmp_path):
        assert f"({float(row['mean_rank']):.2f})" in words_of(tmp_path / "ranks.svg")
    assert ".svg or .pdf" in refusal("eval", siemens_store, "--plot", "exam=a.png", status=2)

    slow("slow from where it reads PDF", sanitize=False)
    need("poppler")
    for kind in kinds:
        text = subprocess.check_output(["pdftotext", tmp_path / f"{kind}.pdf", "-"], text=True)
        assert "ochiai" in text and "ties=worst" in text
    assert " no " not in subprocess.check_output(["pdffonts", tmp_path / "exam.pdf"], text=True)


def test_plots_of_suites(tmp_path):
    flags = "--source", "mid.c", "--tests", "tests.csv", "--max", 30
    run("mutate", *flags, "-o", tmp_path / "m", cwd=ROOT / "examples/median")
    kinds = "te", "fde", "pi", "coverage", "faults", "detection"
    run("suites", "m", *(f"--plot={kind}={kind}.svg" for kind in kinds), cwd=tmp_path)
    for kind in kinds:
        words = words_of(tmp_path / f"{kind}.svg")
        assert ("LOR" if kind == "faults" else "predicate") in words and "25 suites" in words

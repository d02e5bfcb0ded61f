"""Rankings from elsewhere, from kill matrices and from several methods, and joining results."""
import csv
import math
import random
import shutil
import statistics
import struct
import subprocess

import pytest
from needs import need
from support import (
    OUTSIDE,
    ROOT,
    needs_outside_data,
    random_rows,
    refusal,
    run,
    table,
    write_tree,
    write_version,
)

GZOLTAR = ROOT / "tests/samples/gzoltar17/gzoltar1.7.3"
RANKS = "version", "best_rank", "worst_rank", "expected_rank"


def picked(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def test_our_own_ranking_comes_back_with_the_same_figures(siemens_store, tmp_path):
    run("rank", siemens_store, "-f", "dstar2", "--format", "csv", "-o", tmp_path / "s.csv")
    theirs = table("eval", siemens_store, "--scores", f"theirs={tmp_path}/s.csv", "--per-version")
    assert picked(theirs, *RANKS) == picked(
        table("eval", siemens_store, "-f", "dstar2", "--per-version"), *RANKS
    )
    assert picked(theirs, "formula", "method")[0] == ("theirs", "scores")


@pytest.mark.parametrize(
    "text",
    [
        "version,component,score\nv,p.A#3,0.9\nv,p.A#1,-2\n",
        "\ufeffScore;Component;Version\r\n9;p/A.java:3;v\r\n1;p/A.java:1;v\r\n",
        "component,rank\np.A#1,2\np.A#3,1\n",
        "Line,Suspiciousness\np/A.java#3,1\np/A.java#1,0\n",
        "name;suspiciousness_value\np$A#g():2;NaN\np$A#f(int,int):3:0;1.0\n p$A#g():1 ;2.5E-4\n;\n",
        f"name;suspiciousness_value\np.A#3;{2**64}\np.A#1:0:2;{2**64 - 1}\n",
        f"Faulty grouping: {2**64} [\n  p.A|f(int)|3\n]\n"
        f"Faulty grouping: {2**64 - 1} [\n  p.A|g()|1 (FAULT 0)\n]\n",
    ],
)
def test_each_form_of_scores_and_what_it_leaves_out_ties_last(tmp_path, text):
    write_version(
        tmp_path / "v", ["1111-", "1000+"], [f"p.A#{i}" for i in (1, 2, 3, 4)], faults="p.A#1\n"
    )
    write_tree(tmp_path, {"v.csv": text})
    found = table("rank", "v", "--scores", "x={version}.csv", cwd=tmp_path)
    assert picked(found, "component", "worst_rank") == [
        ("p.A#3", "1"),
        ("p.A#1", "2"),
        ("p.A#2", "4"),
        ("p.A#4", "4"),
    ]


@pytest.mark.parametrize(
    "text, message, status",
    [
        (
            "version,component,score\nv1,a.c#1,1\nv1,a.c#1,2\n",
            "s.csv:3: 'a.c#1' has another score",
            1,
        ),
        ("version,component,score\nv1,a.c#1,high\n", "s.csv:2: 'high' is not a score", 1),
        ("version,component,score\nv9,a.c#1,1\n", "none of the versions", 1),
        (
            "version,component,score\nv1,b.c#1,1\n",
            "names like 'b.c#1', and the version like 'a.c#1'",
            1,
        ),
        ("component,score\na.c#1,1\n", "names no version", 1),
        ("a,b\n1,2\n", "expected a header", 1),
        (
            "version,component,score\nv1,a.c#1,1\nv1,a.c#7,1\n",
            "1 of the 2 components in s.csv are not in",
            0,
        ),
        ("version,component,score\nv1,a.c#1,1\n", "v2: s.csv has no scores for it", 0),
    ],
)
def test_scores_that_do_not_fit_are_never_taken_silently(tmp_path, text, message, status):
    for name in "v1", "v2":
        write_version(tmp_path / "c" / name, ["11-", "01+"], faults="a.c#1\n")
    write_tree(tmp_path, {"s.csv": text})
    assert message in run("eval", "c", "--scores", "x=s.csv", cwd=tmp_path, status=status).stderr


@needs_outside_data
def test_gzoltar_s_own_rankings():
    for folder in (OUTSIDE / "public/gzoltar17").iterdir():
        theirs = table("rank", folder, "--scores", f"ochiai={folder}/ochiai.ranking.csv")
        assert picked(theirs, "component", "best_rank") == picked(
            table("rank", folder), "component", "best_rank"
        )


def test_several_methods_at_once_and_from_separate_runs(siemens_store, tmp_path):
    flags = (
        siemens_store,
        "--select",
        "tcas/*",
        "-f",
        "ochiai",
        "--ties",
        "middle",
        "--recall-at",
        5,
    )
    together = table("eval", *flags, "--method", "plain,reduce")
    assert together == table("eval", *flags) + table("eval", *flags, "--method", "reduce")
    assert list(together[0])[-1] == "method"
    for method in "plain", "reduce":
        run(
            "eval",
            *flags,
            "--method",
            method,
            "--per-version",
            "--format",
            "csv",
            "-o",
            tmp_path / method,
        )
    files = "--from-results", tmp_path / "plain", tmp_path / "reduce"
    assert table("eval", *files, "--recall-at", 5) == together
    compared = table(
        "compare", *flags[:-2], "--method", "plain,reduce", "--baseline", "ochiai+reduce"
    )
    assert table("compare", *files, "--baseline", "ochiai+reduce") == compared
    assert picked(compared, "a_method", "b_method", "metric") == [("plain", "reduce", "rank")]
    assert "ask each shard" in refusal("eval", *files, "--top-n", 7)


def test_a_missing_or_mismatched_shard_is_noticed(siemens_store, tmp_path):
    def shard(number, *flags):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.csv"
        run(
            "eval",
            siemens_store,
            *flags,
            "--shard",
            f"{number}/2",
            "--per-version",
            "--format",
            "csv",
            "-o",
            path,
        )
        return path

    first = "eval", "--from-results", shard(1, "-f", "x=ef")
    assert "of the 132 versions" in run(*first).stderr
    second = shard(2, "-f", "x=ef")
    assert "missing" not in run(*first, second).stderr
    assert table(*first, second, "--top-n", 7) == table(
        "eval", siemens_store, "-f", "x=ef", "--top-n", 7
    )
    assert "made with level=file, and" in refusal(*first, shard(2, "-f", "x=ef", "--level", "file"))
    assert "another expression" in refusal(*first, shard(2, "-f", "x=ep"))
    assert "other formulas" in refusal(*first, shard(2, "-f", "x=ef", "--method", "reduce"))


def by_the_papers(lines, changed, mended, broken, failing):
    """Each list has a number for each mutant."""
    metallaxis, muse = {}, {}
    for line, f, m, p in zip(lines, changed, mended, broken):
        metallaxis.setdefault(line, []).append(f and f / math.sqrt(failing * (f + p)))
        muse.setdefault(line, []).append(m - sum(mended) / sum(broken) * p)
    return {
        **{("metallaxis", line): max(scores) for line, scores in metallaxis.items()},
        **{("muse", line): statistics.mean(scores) for line, scores in muse.items()},
    }


def scores_by_kills(version, kills):
    return {
        (method, row["component"]): float(row["score"])
        for method in ("metallaxis", "muse")
        for row in table("rank", version, "--method", method, "--kills", kills)
        if row["score"] != "-inf"
    }


def test_killmap(tmp_path):
    chance = random.Random(3)
    lines = [f"p.A#{chance.randrange(1, 7)}" for _ in range(20)]
    version = write_version(
        tmp_path / "v", ["1" * 8 + "-", "1" * 8 + "+"], [f"p.A#{i}" for i in range(1, 9)]
    )
    log = "".join(
        f"{i + 1}:ROR:<(int,int):>(int,int):p.A$B@f(int):{line[4:]}:a ? b : c |==> d\n"
        for i, line in enumerate(lines)
    )
    outcomes = [("PASS", ""), ("FAIL", "E: a, b at x"), ("FAIL", "E: c at x"), ("TIMEOUT", "")]
    changed, mended, broken, matrix = [0] * 20, [0] * 20, [0] * 20, ""
    for test in range(12):
        before = outcomes[test < 4]
        matrix += f"p.T#t{test},0,100,{before[0]},5,da39,1 2,{before[1]}\n"
        for mutant in chance.sample(range(20), 12):
            after = chance.choice(outcomes)
            matrix += f"p.T#t{test},{mutant + 1},100,{after[0]},5,da39,,{after[1]}\n"
            (changed if test < 4 else broken)[mutant] += after != before
            mended[mutant] += test < 4 and after == outcomes[0]
    kills = write_tree(tmp_path / "k/v", {"killmap.csv": matrix, "mutants.log": log})
    assert scores_by_kills(version, kills.parent / "{version}") == pytest.approx(
        by_the_papers(lines, changed, mended, broken, 4)
    )
    write_tree(kills, {"killmap.csv": matrix + "p.T#t11,21,1,PASS,1,x,,\n"})
    assert "killmap.csv:157: mutant '21' is not in" in refusal(
        "rank", version, "--method", "muse", "--kills", kills
    )


def test_our_own_kill_matrix_of_a_faulty_program(tmp_path):
    flags = "--source", "mid.c", "--tests", "tests.csv"
    store, kills, median = tmp_path / "s.h5", tmp_path / "m", ROOT / "examples/median"
    run("run", *flags, "-o", store, cwd=median)
    run("mutate", *flags, "--max", 9, "-o", kills, cwd=median)
    assert "no failing test" in refusal("rank", store, "--method", "muse", "--kills", kills)
    run("mutate", *flags, "--keep-failures", "-o", kills, cwd=median)
    with open(kills / "kills.csv") as matrix, open(kills / "mutants.csv") as described:
        *passing, failing = csv.DictReader(matrix)
        mutants = list(csv.DictReader(described))
    lines = [f"mid.c:{row['line']}" for row in mutants]
    mended = [int(failing.get(row["id"], 0)) for row in mutants]
    broken = [sum(int(test.get(row["id"], 0)) for test in passing) for row in mutants]
    assert any(mended)
    assert scores_by_kills(store, kills / "kills.csv") == pytest.approx(
        by_the_papers(lines, mended, mended, broken, 1)
    )


def test_the_wide_table(tmp_path):
    rows = [
        "1" + row[1:] if row[-1] == "-" else "0" + row[1:]
        for row in random_rows(random.Random(2), 30, 9)
    ]
    version = write_version(
        tmp_path / "v", rows, faults="a.c#4\n", failures="--- t\n#0 f at a.c:2\n"
    )
    wide = table("rank", version, "--wide")
    assert picked(wide, "component", "faulty") == [(f"a.c#{i}", "01"[i == 4]) for i in range(1, 10)]
    assert all(math.isfinite(float(cell)) for row in wide for cell in list(row.values())[3:])
    assert [row["component"] for row in wide if row["stack"] == "1"] == ["a.c#2"]
    ranked = table("rank", version, "-f", "dstar2")
    wide.sort(key=lambda row: -float(row["dstar2"]))
    assert ranked[0]["score"] == "inf" and picked(wide, "component", "ef", "np") == picked(
        ranked, "component", "ef", "np"
    )
    assert picked(wide, "dstar2")[1:] == picked(ranked, "score")[1:]


def test_flitsr_s_marks_survive_an_export_and_its_groups_are_joined(tmp_path):
    names = "name\np$A#f():1:0\np$A#g():5\n"
    write_tree(tmp_path, {"g/spectra.csv": names, "g/matrix.txt": "1 1 -\n0 1 +\n"})
    run("export", "g", "--format", "gzoltar", "-o", "out", cwd=tmp_path)
    assert (tmp_path / "out/g/spectra.csv").read_text() == names
    tcm = "#tests\na FAILED\nb PASSED\n\n#uuts\nx\ny\nz\n\n"
    tcm += "#groups\n0 2\n1\n\n#matrix\n0 1\n1  1 2 1\n"
    write_tree(tmp_path, {"a.tcm": tcm, "b.tcm": tcm.replace("0 2", "0 3")})
    assert picked(table("rank", tmp_path / "a.tcm"), "component", "ef", "ep") == [
        ("x", "1", "1"),
        ("z", "1", "1"),
        ("y", "0", "1"),
    ]
    assert "only a part of a line of #groups" in run("rank", tmp_path / "a.tcm").stderr
    assert "b.tcm:11: there is no component '3'" in refusal("rank", tmp_path / "b.tcm")


def serialized(owner, tests):
    """As GZoltar's SpectrumWriter has it. A test is its name, and a row such as "101-"."""

    def text(string):
        return struct.pack(">H", len(string)) + string.encode()

    out = b"\x01\xc0\xc0\x00\x01"
    for name, row in tests:
        probes = len(row) - 1
        bits = int(row[-2::-1], 2).to_bytes((probes + 7) // 8, "little")
        out += (
            b"\x10" + text(name) + b"\x01" + text("0" * 32) + text(owner) + bytes([probes]) + bits
        )
        out += (
            text("FAIL" if row[-1] == "-" else "PASS") + bytes(8) + text("E: x at a.B.c(B.java:1)")
        )
    return out


def test_gzoltar_ser_gives_what_gzoltar_s_own_report_does(tmp_path):
    names = (GZOLTAR / "spectra.csv").read_text().splitlines()[1:]
    kept = [i for i, name in enumerate(names) if name.startswith("demo$Fee#")]
    rows = [line.split() for line in (GZOLTAR / "matrix.txt").read_text().splitlines()]
    ser = serialized(
        "demo.Fee", [(f"t{i}", "".join(row[c] for c in [*kept, -1])) for i, row in enumerate(rows)]
    )
    path = write_tree(tmp_path, {"gzoltar.ser": ser}) / "gzoltar.ser"
    expected = picked(table("rank", GZOLTAR, "--include", "demo$Fee#*"), "component", "score")

    assert "only numbered" in run("rank", path).stderr
    assert picked(table("rank", path), "score") == [(score,) for _, score in expected]
    write_tree(tmp_path, {"sfl/txt/spectra.csv": (GZOLTAR / "spectra.csv").read_text()})
    assert picked(table("rank", path), "component", "score") == expected
    shutil.rmtree(tmp_path / "sfl")
    assert "at byte" in refusal(
        "rank", write_tree(tmp_path / "cut", {"gzoltar.ser": ser[:-9]}) / "gzoltar.ser"
    )

    need("java")
    subprocess.run(
        ["javac", "-d", tmp_path / "classes", ROOT / "tests/samples/source/java/demo/Fee.java"],
        check=True,
    )
    assert picked(table("rank", path), "component", "score") == expected

"""Ranking by reduction, against a naive twin; and by mutation."""
import random
import signal
import subprocess
import time
from fractions import Fraction

import pytest
from support import PROGRAM, ROOT, random_rows, refusal, run, table, write_tree, write_version
from test_sir import subject  # noqa: F401

MEDIAN = ROOT / "examples/median"


def naive_order(rows):
    """Groups of components, soonest first, by reduction over Ochiai."""
    failing = [
        {t for t, row in enumerate(rows) if row[c] == "1" and row[-1] == "-"}
        for c in range(len(rows[0]) - 1)
    ]
    passing = [sum(row[c] == "1" and row[-1] == "+" for row in rows) for c in range(len(failing))]

    def score(c, tests=None):
        ef = len(failing[c] if tests is None else failing[c] & tests)
        return Fraction(ef * ef, ef + passing[c] or 1)

    left, order = [c for c in range(len(failing)) if failing[c]], []
    while left:
        tests, picks, basis, covered = set().union(*(failing[c] for c in left)), [], [], set()
        while tests:
            best = max(left, key=lambda c: (score(c, tests), score(c), len(failing[c] & tests)))
            picks.append((best, failing[best] & tests))
            tests = tests - failing[best]
        for c, own in reversed(picks):
            if own - covered:
                basis.append(c)
                covered |= failing[c]
        for level in sorted(set(map(score, basis)), reverse=True):
            tied = [(failing[c], passing[c]) for c in basis if score(c) == level]
            order.append([d for d in left if (failing[d], passing[d]) in tied])
            left = [d for d in left if d not in order[-1]]
    return order + [[c for c in range(len(failing)) if not failing[c]]]


@pytest.mark.parametrize("tests, components", [(4, 9), (12, 30), (300, 70), (2300, 25)])
def test_reduce_against_a_naive_twin(tmp_path, tests, components):
    generator = random.Random(tests)
    for version in range(4):
        rows = random_rows(generator, tests, components) + ["1" + "0" * (components - 1) + "-"] * 2
        folder = write_version(tmp_path / str(version), rows, faults="a.c#2\n")
        found, expected = table("rank", folder, "--method", "reduce"), []
        for group in naive_order(rows):
            expected += [(f"a.c#{c + 1}", len(expected) + 1) for c in group]
        assert [(row["component"], int(row["best_rank"])) for row in found] == expected
        [judged] = table("eval", folder, "-f", "ochiai", "--method", "reduce", "--per-version")
        assert int(judged["best_rank"]) == dict(expected)["a.c#2"]


def test_a_hidden_fault_comes_second(tmp_path):
    write_version(tmp_path, ["1100-", "1100-", "1100-", "0010-", "0101+", "0011+"])
    assert [row["component"][4:] for row in table("rank", tmp_path)] == list("1234")
    found = table("rank", tmp_path, "--method", "reduce")
    assert [(row["component"][4:], row["explains"]) for row in found] == [
        ("1", "1 2 3"),
        ("3", "4"),
        ("2", ""),
        ("4", ""),
    ]


def test_suspects_that_mirror_each_other_tie(tmp_path):
    found = table("rank", write_version(tmp_path, ["10-", "01-", "00+"]), "--method", "reduce")
    assert [(row["best_rank"], row["worst_rank"]) for row in found] == [("1", "2")] * 2


TIED = """#include <stdio.h>
#include <stdlib.h>
int main(int count, char **words)
{
    int weight = atoi(words[1]);
    int boxes = weight / 10;
    int fee = 7 * boxes;
    int rest = weight % 10 > 5;
    printf("%d\\n", fee + 3 * rest);
}
"""


def test_mutation_breaks_a_tie_and_hints_at_the_fix(tmp_path):
    tests = "".join(f"{w},{w // 10 * 7 + 3 * (w % 10 >= 5)}\n" for w in range(0, 60, 1))
    write_tree(tmp_path, {"fee.c": TIED, "t.csv": "arg1,Expected value\n" + tests})
    flags = "run", "--source", "fee.c", "--tests", "t.csv"
    assert table(*flags, cwd=tmp_path)[0]["worst_rank"] == "6"
    first = table(*flags, "--method", "mutation", cwd=tmp_path)[0]
    assert (first["component"], first["worst_rank"]) == ("fee.c:8", "1")
    assert first["mutant"].startswith("mends 6/6, breaks 0/54")
    assert (
        "+    int rest = weight % 10 >= 5;"
        in run(*flags, "--method", "mutation", cwd=tmp_path).stderr
    )
    assert (
        "tried 3 mutants" in run(*flags, "--method", "mutation", "--budget", 3, cwd=tmp_path).stderr
    )
    assert "--budget needs" in refusal(*flags, "--budget", 3, cwd=tmp_path, status=2)


@pytest.mark.needs("libclang")
def test_an_interruption_prints_the_ranking_so_far(tmp_path):
    slow = TIED.replace(
        "    int boxes", f'    system("echo >> {tmp_path}/runs; sleep 0.2");\n    int boxes'
    )
    write_tree(tmp_path / "p", {"fee.c": slow, "t.csv": "arg1,Expected value\n5,3\n"})
    command = [PROGRAM, *"run --source fee.c --tests t.csv --method mutation".split()]
    process = subprocess.Popen(command, cwd=tmp_path / "p", stdout=subprocess.PIPE, text=True)
    while not (tmp_path / "runs").exists() or (tmp_path / "runs").stat().st_size < 3:
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    assert "fee.c:9" in process.stdout.read() and process.wait() == -signal.SIGINT


def test_mutation_on_a_subject(subject, tmp_path):  # noqa: F811
    rows = table(
        "sir", subject, "--method", "mutation", "--select", "toy/v[14]", "-o", tmp_path / "s.h5"
    )
    plain = table("eval", tmp_path / "s.h5", "-f", "op2", "--per-version")
    assert [row["plain_rank"] for row in rows] == [row["expected_rank"] for row in plain]
    assert float(rows[0]["mutation_rank"]) < float(rows[0]["plain_rank"])


def test_no_patch_is_shown_if_it_fails_a_test_beyond_the_sample(tmp_path):
    """Of 600 passing tests, at most 400 are sampled. The fix breaks each of four in turn."""
    weights = [w for w in range(700) if w % 10 != 5][:600]
    for odd in 10_005, 20_005, 30_005, 40_005:
        rows = [f"{w},{w // 10 * 7 + 3 * (w % 10 > 5)}\n" for w in weights]
        rows.insert(odd // 100, f"{odd},{odd // 10 * 7}\n")
        sheet = "arg1,Expected value\n5,3\n" + "".join(rows)
        write_tree(tmp_path, {"fee.c": TIED, "t.csv": sheet})
        flags = "--source", "fee.c", "--tests", "t.csv", "--method", "mutation"
        result = run("run", *flags, cwd=tmp_path)
        assert "mends 1/1" in result.stdout and "+++" not in result.stderr

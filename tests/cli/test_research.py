"""Ground truth, levels, filters, samples, diagnosability and statistics."""
import itertools
import random
from collections import Counter

import pytest
from needs import optional
from support import MID, OUTSIDE, ROOT, code_blocks, needs_outside_data, random_rows, refusal, run
from support import run_script, table, write_files, write_version

np = optional("numpy")
stats = optional("scipy.stats")
JAVA = ["p.A#1", "p.A$In#2", "p.A#3", "p.B#2", "p.A#2"]


@pytest.fixture
def truth(tmp_path):
    files = {
        "Shop-7.buggy.lines": b"p/A.java#2#  x = '#';\r y\xff\np/A.java#9#FAULT_OF_OMISSION\n",
        "Shop-7.candidates": "p/A.java#9,p/B.java#2\np/A.java#9,p/B.java#8\n",
        "Shop-8.buggy.lines": "p/Z.java#1#z\n",
        "sloc.csv": "project_id,bug_id,sloc,sloc_total\nToy,1,10,100\nShop,7,50,900\n",
    }
    for name in "Shop/7", "Shop-8", "Shop-9":
        write_version(tmp_path / "in" / name, ["10110-", "00110+", "00010+"], JAVA)
    return write_files(tmp_path / "truth", **files)


def test_ground_truth(truth, tmp_path):
    options = "-f", "ochiai", "--per-version", "--denominator", "source"
    rows = table("eval", tmp_path / "in", "--truth", truth, *options)
    assert [(r["version"], r["status"], r["missing_faults"]) for r in rows] == [
        ("Shop-8", "fault-not-in-spectrum", "1"),
        ("Shop-9", "no-known-fault", "0"),
        ("Shop/7", "ok", "0"),
    ]
    assert (rows[2]["best_rank"], rows[2]["exam_best"], rows[2]["faults"]) == ("3", "6", "1")
    assert (
        "Shop-9" in run("import", tmp_path / "in", "--truth", truth, "-o", tmp_path / "s.h5").stderr
    )
    assert table("eval", tmp_path / "s.h5", *options) == rows
    run("export", tmp_path / "s.h5", "-o", tmp_path / "out")
    assert (tmp_path / "out/Shop/7/faults").read_text().split() == [
        "p.A$In#2",
        "p.B#2",
        "p.A#2",
        "p/A.java#9",
    ]


def test_wrong_ground_truth(truth, tmp_path):
    assert "must end like Lang-37" in refusal("eval", MID, "--truth", truth)
    assert ".buggy.lines" in refusal("eval", tmp_path / "in", "--truth", tmp_path)
    write_files(truth, **{"Shop-8.buggy.lines": "p/Z.java#1#z\np/Z.java:2\n"})
    assert "Shop-8.buggy.lines:2:" in refusal("eval", tmp_path / "in", "--truth", truth)


@needs_outside_data
def test_defects4j():
    (row,) = table(
        "eval", OUTSIDE / "defects4j", "--truth", OUTSIDE / "defects4j-truth", "-f", "ochiai"
    )
    assert (row["versions"], row["other_versions"]) == ("48", "3")
    assert [round(float(row[f"top{n}"]), 1) for n in (1, 5, 10)] == [8.0, 20.0, 25.0]


def test_several_faults_and_programs(tmp_path):
    rows = ["11111-", "01111+", "00111+", "00011+", "00001+"]
    write_version(tmp_path / "p/v1", rows, faults="a.c#2\tx\na.c#5\tx\na.c#4\ty\ngone\tz\n")
    write_version(tmp_path / "q/v1", rows, faults="a.c#1\n")
    first, second = table("eval", tmp_path, "-f", "ochiai", "--by", "program")
    (both,) = table("eval", tmp_path, "-f", "ochiai")
    columns = "mfr", "mlr", "mar", "map", "wasted_effort", "missing_faults"
    assert [float(first[c]) for c in columns] == pytest.approx([2, 4, 3, (1 / 2 + 2 / 4) / 3, 1, 1])
    assert [float(both[c]) for c in columns] == pytest.approx([1.5, 2.5, 2, 2 / 3, 0.5, 1])
    assert (first["program"], second["program"]) == ("p", "q")
    assert "1 known fault has no component" in run("eval", tmp_path).stderr


@pytest.fixture
def project(tmp_path):
    names = [f"p$C{i // 20}#m{i // 5 % 3}():{i}" for i in range(70)]
    generator = random.Random(10)
    rows = [
        "".join(generator.choices("01", (9, 1), k=70)) + generator.choice("+-") for _ in range(60)
    ]
    tests = "name,outcome\n" + "".join(
        f"t{i},{'FAIL' if row[-1] == '-' else 'PASS'},0,\n" for i, row in enumerate(rows)
    )
    return write_version(tmp_path / "v", rows, names, faults=names[33], tests=tests), rows, names


GROUP_OF = {"function": lambda name: name.split(":")[0], "file": lambda name: f"p/{name[2:4]}.java"}


@pytest.mark.parametrize("level", GROUP_OF)
def test_levels(project, tmp_path, level):
    version, rows, names = project
    group_of = GROUP_OF[level]
    best = {}
    for row in table("rank", version, "-f", "ample"):
        best.setdefault(group_of(row["component"]), row["score"])
    found = {r["component"]: r for r in table("rank", version, "-f", "ample", "--level", level)}
    assert {name: row["score"] for name, row in found.items()} == best
    (placed,) = table("eval", version, "-f", "ample", "--level", level, "--per-version")
    assert placed["worst_rank"] == found[group_of(names[33])]["worst_rank"]
    assert int(placed["components"]) == len(best)

    groups = list(dict.fromkeys(map(group_of, names)))
    merged = [
        "".join(max(c for c, n in zip(row, names) if group_of(n) == g) for g in groups) + row[-1]
        for row in rows
    ]
    write_version(tmp_path / "merged/v", merged, groups)
    options = "--level", level, "--aggregate", "merge", "--distinct"
    assert table("rank", version, *options) == table("rank", tmp_path / "merged", "--distinct")


def test_a_level_that_the_names_lack():
    assert "which function" in refusal("rank", MID, "--level", "function")


def test_filters(project, tmp_path):
    version, rows, names = project
    kept = [i for i in range(20, 60) if "#m1" not in names[i]]
    cut = [
        "".join(row[i] for i in kept) + row[-1]
        for t, row in enumerate(rows)
        if t > 9 and t % 10 != 5
    ]
    write_version(tmp_path / "cut/v", cut, [names[i] for i in kept])
    filters = [
        "--include",
        "p/C1.java",
        "--include",
        "*C2*",
        "--exclude",
        "*#m1*",
        "--include-tests",
        "t??",
        "--exclude-tests",
        "*5",
    ]
    assert table("rank", version, *filters, "--distinct") == table(
        "rank", tmp_path / "cut", "--distinct"
    )
    dropped = table("eval", version, "--exclude", names[33], "--per-version")
    assert dropped[0]["status"] == "fault-not-in-spectrum"
    assert "leave no component" in run("rank", version, "--include", "t1").stderr


def test_samples_are_uniform_among_subsets_with_a_failure(tmp_path):
    """Test t runs 2^t components, so the number that score above 0 spells out the subset."""
    rows = [
        "".join("01"[(c + 1).bit_length() == t + 1] for c in range(31)) + "--+++"[t]
        for t in range(5)
    ]
    write_version(tmp_path, rows, faults="a.c#1")
    options = "eval", tmp_path, "-f", "ran=ef+ep", "--sample", 2, "--repeat", 3500
    samples = table(*options, "--per-version")
    drawn = Counter(int(row["positive"]) for row in samples)
    assert set(drawn) == {2**a + 2**b for a, b in itertools.combinations(range(5), 2) if a < 2}
    assert stats.chisquare(list(drawn.values())).pvalue > 0.001
    assert float(table(*options)[0]["rcc"]) == pytest.approx(
        np.mean([float(r["rcc"]) for r in samples])
    )
    assert table(*options, "--per-version", "--seed", 2) != samples


def test_samples_depend_on_the_seed_and_name_alone(siemens_store):
    options = "eval", siemens_store, "-f", "op2", "--sample", 50, "--repeat", 40, "--per-version"
    some = table(*options, "--select", "totinfo/v3", "--threads", 1, "--memory", "1K")
    both = table(*options, "--select", "t*", "--threads", 7, "--dedup", "both")
    for row in some + both:
        del row["settings"]  # which records the other versions
    assert [r for r in both if (r["version"], r["dedup"]) == ("totinfo/v3", "none")] == some
    assert table("eval", MID, "--sample", 99) == table("eval", MID)
    assert "--sample" in refusal("eval", MID, "--repeat", 5, status=2)


def test_diagnosability(tmp_path):
    rows = random_rows(random.Random(11), 2500, 30)
    rows = [
        row[0] + row[:-1] + (row[5] if t else "10"[int(row[5])]) + row[3] + row[-1]
        for t, row in enumerate(rows)
    ]
    rows += rows[:40]
    cells = np.array([list(row[:-1]) for row in rows]) == "1"
    (info,) = table("info", write_version(tmp_path, rows))
    alike = np.unique(cells, axis=0, return_counts=True)[1]
    diversity = 1 - (alike * (alike - 1)).sum() / (len(rows) * (len(rows) - 1))
    assert int(info["ambiguity_groups"]) == np.unique(cells, axis=1).shape[1] == 31
    assert float(info["ddu"]) == pytest.approx(
        (1 - abs(1 - 2 * cells.mean())) * diversity * 31 / 33
    )

    folder = ROOT / "tests/samples/gzoltar17/gzoltar1.7.3"
    theirs = dict(line.split(",")[1:] for line in (folder / "statistics.csv").read_text().split())
    (info,) = table("info", folder)
    assert (info["density"], info["uniqueness"]) == (theirs["density"], theirs["uniqueness"])


def wilcoxon_p(differences, method):
    """The argument is given by position, since SciPy called it `mode` before 1.9."""
    is_old = optional("scipy.version").version.startswith("1.8.")
    if is_old and method == "exact" and len(differences) > 25:
        pytest.skip("this system's SciPy has no exact test for more than 25 pairs")
    return stats.wilcoxon(differences, None, "wilcox", False, "two-sided", method).pvalue


def scipy_p(differences):
    """SciPy's choice of method has changed over its versions, so it is spelled out."""
    nonzero = differences[differences != 0]
    if not len(nonzero):
        return 1
    if len(differences) <= 50 and len(set(abs(nonzero))) == len(differences):
        return wilcoxon_p(differences, "exact")
    if len(differences) > 13:
        return wilcoxon_p(differences, "approx")
    signed = stats.rankdata(abs(nonzero)) * np.sign(nonzero)
    padded = np.append(signed, 0)
    return stats.permutation_test(
        (padded,), np.sum, permutation_type="samples", n_resamples=np.inf
    ).pvalue


def check_comparison(rows, values):
    for row in rows:
        a, b = values[row["a"], row["a_dedup"]], values[row["b"], row["b_dedup"]]
        differences = np.round(a - b, 9)
        counts = [len(a), *((np.sign(differences) == s).sum() for s in (-1, 0, 1))]
        assert [int(row[c]) for c in ("versions", "wins", "ties", "losses")] == counts
        assert float(row["p"]) == pytest.approx(scipy_p(differences), rel=1e-9)
        u = stats.mannwhitneyu(b.round(9), a.round(9)).statistic
        assert float(row["a12"]) == pytest.approx(u / len(a) ** 2)
        assert float(row["difference"]) == pytest.approx(differences.mean(), abs=1e-8)
    ordered = sorted(rows, key=lambda row: float(row["p"]))
    steps = [min(1, (len(rows) - i) * float(row["p"])) for i, row in enumerate(ordered)]
    assert [float(r["p_holm"]) for r in ordered] == pytest.approx(np.maximum.accumulate(steps))


def expected_ranks(*arguments):
    values = {}
    for row in table("eval", *arguments, "--per-version"):
        if row["status"] == "ok":
            values.setdefault((row["formula"], row["dedup"]), []).append(
                float(row["expected_rank"])
            )
    return {key: np.array(found) for key, found in values.items()}


@pytest.mark.filterwarnings("ignore:Sample size too small")
@pytest.mark.parametrize("versions", ["*", "totinfo/*", "printtokens2/*", "tcas/v1"])
def test_statistics_with_ties_and_zeros(siemens_store, versions):
    options = (
        siemens_store,
        "--select",
        versions,
        "-f",
        "ochiai,op2,ample,tarantula,barinel",
        "--dedup",
        "both",
    )
    rows = table("compare", *options)
    assert len(rows) == 2 * 10 + 5
    check_comparison(rows, expected_ranks(*options))


@pytest.mark.parametrize("versions", [6, 50, 51])
def test_statistics_without_ties(tmp_path, versions):
    generator = random.Random(12)
    stairs = ["1" * 121 + "-"] + ["0" * i + "1" * (121 - i) + "+" for i in range(1, 121)]
    for i in range(versions):
        write_version(
            tmp_path / str(i), stairs, faults=f"a.c#{61 + (i + 1) * generator.choice([-1, 1, 1])}"
        )
    options = tmp_path, "-f", "up=ep,down=np"
    check_comparison(table("compare", *options), expected_ranks(*options))


def test_baseline_intervals_and_identical_formulas(siemens_store):
    options = siemens_store, "-f", "ochiai,mine=ef/(ef+ep)"
    ochiai, mine = table("compare", *options, "--baseline", "Barinel")
    assert (ochiai["a"], ochiai["b"], ochiai["identical"]) == ("ochiai", "barinel", "no")
    assert [mine[c] for c in ("identical", "p", "ci_low", "ci_high")] == ["yes", "1", "0", "0"]
    assert "identically: mine, barinel" in run("compare", *options, "-f", "barinel").stderr

    values = expected_ranks(*options)
    differences = values["ochiai", "none"] - values["mine", "none"]
    low, high = stats.bootstrap(
        (differences,), np.mean, method="percentile", random_state=1
    ).confidence_interval
    assert [float(ochiai["ci_low"]), float(ochiai["ci_high"])] == pytest.approx(
        [low, high], abs=0.05 * (high - low)
    )

    (flipped,) = table("compare", *options, "--baseline", "mine", "--metric", "average_precision")
    assert (flipped["wins"], flipped["losses"]) == (ochiai["wins"], ochiai["losses"])
    assert "two formulas" in refusal("compare", siemens_store, "-f", "op2", status=2)


def test_markdown_and_latex(tmp_path):
    write_version(tmp_path / "v", ["1-"], ["a_b|c"])
    markdown, latex = (
        run("rank", tmp_path, "--format", f).stdout.splitlines() for f in ("markdown", "latex")
    )
    assert markdown[1].startswith("|---------|---------|-----------|-------:|")
    assert markdown[2].startswith("| v       | ochiai  | a\\_b\\|c   | 1.0000 |")
    assert (latex[0], latex[-1]) == ("\\begin{tabular}{lllrrrrrrr}", "\\end{tabular}")
    assert "a\\_b\\textbar{}c & 1.0000" in latex[4] and latex[4].endswith("\\\\")


def test_the_walk_from_a_formula_to_a_table(tmp_path):
    (tmp_path / "datasets").symlink_to(ROOT / "datasets")
    printed = run_script("".join(code_blocks("docs/benchmarking.md", "sh")), tmp_path)
    shown = code_blocks("docs/benchmarking.md", "text")
    assert shown and all(block in printed for block in shown)
    assert (tmp_path / "significance.tex").read_text().count("\\\\") == 5

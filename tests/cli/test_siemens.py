"""Real data against an independent exact ranker's results, and against the paper."""
import pytest
from support import MID, ROOT, SIEMENS, code_blocks, contents, read_tsv, run, run_script, table
from support import usable_kernels

EXPECTED = read_tsv(SIEMENS / "expected.tsv")
FORMULAS = ",".join(sorted({row["formula"] for row in EXPECTED}))


@pytest.mark.parametrize("kind", ["siemens_text", "siemens_store"])
@pytest.mark.parametrize("threads", [1, 2, 7])
@pytest.mark.parametrize("kernel", ["portable", "popcnt", "avx2", "avx512", "neon"])
def test_every_expected_ranking(request, kind, threads, kernel):
    if kernel not in usable_kernels():
        pytest.skip(f"this CPU cannot run {kernel}")
    options = ["--dedup", "both", "--per-version", "--kernel", kernel, "--threads", threads]
    found = {
        (r["version"], r["formula"], r["dedup"]): (r["best_rank"], r["worst_rank"], r["positive"])
        for r in table("eval", request.getfixturevalue(kind), "-f", FORMULAS, *options)
        if r["status"] == "ok"
    }
    expected = {
        (f"{r['program']}/{r['version']}", r["formula"], r["dedup"].replace("original", "none")): (
            r["best_rank"],
            r["worst_rank"],
            r["positive_count"],
        )
        for r in EXPECTED
    }
    assert len(expected) == 2860 and found == expected


def test_shapes(siemens_store):
    found = {r["version"]: r for r in table("info", siemens_store)}
    assert len(found) == 132
    for row in read_tsv(SIEMENS / "versions.tsv"):
        info = found[f"{row['program']}/{row['version']}"]
        assert [info[k] for k in ("tests", "failing", "distinct_tests", "components")] == [
            row[k] for k in ("tests", "failing", "distinct_rows", "executable_lines")
        ]
        assert (info["program"], info["source_lines"]) == (row["program"], row["source_lines"])


def scores_of(component, *arguments):
    rows = table("rank", *arguments, "-f", "tarantula,hybrid")
    return [float(r["score"]) for r in rows if r["component"] == component]


def test_the_papers_examples(siemens_store):
    assert scores_of("mid.c#7", MID, "--distinct") == [5 / 6, 4 / 3]
    assert scores_of("mid.c#7", MID) == [0.75, 13 / 12]
    tcas = scores_of("tcas.c#75", siemens_store, "--select", "tcas/v1", "--distinct")
    assert round(tcas[1], 5) == 0.97727


def test_the_page_on_table_5(tmp_path):
    (tmp_path / "datasets").symlink_to(ROOT / "datasets")
    page = "docs/siemens.md"
    lines = run_script(code_blocks(page, "sh")[0], tmp_path).splitlines()
    rows = [dict(zip(lines[0].split(), line.split())) for line in lines[1:]]
    expected = read_tsv(SIEMENS / "table5.tsv")[0]
    text = (ROOT / page).read_text()
    assert len(rows) == 10
    for row in rows:
        assert row["versions"] == "122"
        short = {"tarantula": "tar", "h3c": "h3c", "hybrid": "hyb"}.get(row["formula"])
        for column, name in ("exam_best", "best"), ("exam_worst", "worst"), ("rcc", "rcc"):
            assert row[column] in text
            if short:
                key = f"{name}_{short}_{'o' if row['dedup'] == 'none' else 'd'}"
                assert float(row[column]) == pytest.approx(float(expected[key]), abs=0.0056)


def test_export_gives_back_the_text(siemens_store, siemens_text, tmp_path):
    run("export", siemens_store, "-o", tmp_path)
    assert contents(tmp_path) == contents(siemens_text)


def test_a_store_has_the_same_bytes_however_it_is_made(siemens_store, siemens_text, tmp_path):
    run("import", siemens_text, "-o", tmp_path / "a.h5", "--threads", 7, "--memory", "1M")
    run("merge", siemens_store, "-o", tmp_path / "b.h5", "--threads", 1, "--kernel", "portable")
    assert (tmp_path / "a.h5").read_bytes() == siemens_store.read_bytes()
    assert (tmp_path / "b.h5").read_bytes() == siemens_store.read_bytes()


def test_the_summary_is_the_mean_of_the_versions(siemens_store):
    result = run("eval", siemens_store, "-f", "op2")
    assert "130 of 132" in result.stderr and "2 no-failing-test" in result.stderr
    (summary,) = table("eval", siemens_store, "-f", "op2")
    rows = [r for r in EXPECTED if (r["formula"], r["dedup"]) == ("op2", "original")]
    exams = [100 * int(r["worst_rank"]) / int(r["executable_lines"]) for r in rows]
    assert float(summary["exam_worst"]) == pytest.approx(sum(exams) / 130)
    assert (summary["versions"], summary["other_versions"]) == ("130", "2")

"""What real coverage tools write, and the traps in it."""
import gzip
import json
import shutil
import sqlite3

import pytest
from support import OUTSIDE, ROOT, contents, needs_outside_data, read_tsv, refusal, run, table
from support import write_files

SAMPLES = ROOT / "tests/samples"
EDGE = SAMPLES / "edge"
COUNTS = "component", "ef", "ep", "nf", "np"
FOLDERS = sorted(str(path.parent.relative_to(SAMPLES)) for path in SAMPLES.rglob("expected.tsv"))


def counts(*arguments, **options):
    return sorted(tuple(row[c] for c in COUNTS) for row in table("rank", *arguments, **options))


def expected(folder):
    return sorted(tuple(row.values()) for row in read_tsv(SAMPLES / folder / "expected.tsv"))


def ran(*arguments):
    return {name: (int(ef), int(ep)) for name, ef, ep, _, _ in counts(*arguments)}


def record(lines, source="a.c", test=None):
    data = "".join(f"DA:{line}\n" for line in lines)
    return f"{'' if test is None else f'TN:{test}'}\nSF:{source}\n{data}end_of_record\n"


@pytest.mark.parametrize("folder", FOLDERS)
def test_samples(folder, tmp_path):
    assert len(FOLDERS) == 21
    assert counts(SAMPLES / folder) == expected(folder)
    archive = shutil.make_archive(tmp_path / "packed", "zip", SAMPLES / folder)
    assert counts(archive) == expected(folder)
    for threads in 1, 7:
        run("import", SAMPLES / folder, "-o", tmp_path / f"{threads}.h5", "--threads", threads)
    assert (tmp_path / "1.h5").read_bytes() == (tmp_path / "7.h5").read_bytes()
    for form in "text", "gzoltar", "tcm":
        run("export", tmp_path / "1.h5", "-o", tmp_path / "out", "--format", form)
        assert table("rank", tmp_path / "out") == table("rank", SAMPLES / folder)


@pytest.mark.parametrize(
    "folder", [f for f in FOLDERS if f.startswith(("coveragepy", "lcov/lcov"))]
)
def test_each_form_alone(folder):
    path = SAMPLES / folder
    if "lcov" in folder:
        verdicts = "--verdicts", SAMPLES / "junit/ctest/plain.xml"
        assert (
            counts(path / "merged.info") == counts(path / "per-test", *verdicts) == expected(folder)
        )
        assert counts(*sorted(path.glob("per-test/*")), *verdicts) == expected(folder)
        assert counts("-", *verdicts, input=(path / "merged.info").read_bytes()) == expected(folder)
    else:
        assert (
            counts(path / "coverage.json") == counts(path / "coverage.sqlite") == expected(folder)
        )
        assert counts(path, "--input-format", "coveragepy-json") == expected(folder)
        packed = gzip.compress((path / "coverage.sqlite").read_bytes())
        assert counts("-", "--verdicts", path / "junit.xml", input=packed) == expected(folder)


@pytest.mark.parametrize(
    "folder",
    [
        "gcov-json/gcc9",
        "gcov-text/gcc14",
        "lcov/lcov1.16",
        "lcov/lcov2.5",
        "llvm-json/llvm19",
        "jacoco/jacoco0.8.6",
        "istanbul/nyc",
        "coveragepy/v7-lines/coverage.json",
        "tcm/flitsr",
    ],
)
def test_functions(folder):
    best, *others = table("rank", SAMPLES / folder, "--level", "function")
    assert best["component"].split("(")[0].endswith((":fee", ".fee")) and best["ep"] == "1"
    assert all(row["ef"] == "0" for row in others if "refund" in row["component"])


def test_traps_of_coverage_py():
    for name in "coverage.sqlite", "coverage.json":
        assert "COVERAGE_CORE=ctrace" in refusal("rank", EDGE / "coveragepy-sysmon" / name)
        (info,) = table("info", EDGE / "pytest-outcomes" / name)
        assert (info["tests"], info["failing"]) == ("4", "2")
        assert ran(EDGE / "pytest-outcomes" / name)["fee.py:6"] == (1, 0)
    message = refusal("rank", EDGE / "coveragepy-test_function")
    assert "test_fee.test_member" in message and "--cov-context=test" in message


def test_coverage_py_without_contexts(tmp_path):
    folder = SAMPLES / "coveragepy/v7-lines"
    report = json.loads((folder / "coverage.json").read_text())
    del report["files"]["fee.py"]["contexts"]
    write_files(
        tmp_path, **{"r.json": json.dumps(report), "db": (folder / "coverage.sqlite").read_bytes()}
    )
    with sqlite3.connect(tmp_path / "db") as database:
        database.execute("DELETE FROM line_bits WHERE context_id > 1")
    for name in "r.json", "db":
        assert "--cov-context=test" in refusal(
            "rank", tmp_path / name, "--verdicts", folder / "junit.xml"
        )
    with sqlite3.connect(tmp_path / "db") as database:
        database.executescript(
            "DROP TABLE line_bits; CREATE VIEW line_bits(file_id, context_id, numbits) AS WITH "
            "RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT i, i, i FROM n"
        )
    assert "not a readable" in refusal("rank", tmp_path / "db", "--verdicts", folder / "junit.xml")


@pytest.mark.parametrize("name", ["fee.c.gcov", "member_express.gcov.json"])
def test_lost_coverage_is_called_out_even_from_a_store(tmp_path, name):
    write_files(
        tmp_path / "v/member_express", **{name: (EDGE / "gcov-aborted-test" / name).read_bytes()}
    )
    write_files(tmp_path / "v", verdicts="member_express fail\n")
    for command in ["import", tmp_path / "v", "-o", tmp_path / "s.h5"], ["rank", tmp_path / "s.h5"]:
        assert "ran nothing, such as test 'member_express'" in run(*command, "--quiet").stderr


@pytest.mark.parametrize("name", ["twice.cpp.gcov", "twice.gcov.json"])
def test_a_template_line_ran_if_any_instance_did(tmp_path, name):
    write_files(tmp_path / "t", **{name: (EDGE / "gcov-templates" / name).read_bytes()})
    write_files(tmp_path, verdicts="t fail\n")
    assert ran(tmp_path) == {f"twice.cpp:{line}": (1, 0) for line in (1, 2, 4, 5, 6)}


def test_lcov_flattens_names(tmp_path):
    write_files(
        tmp_path,
        two="fee[a-b]\tpass\nfee[a.b]\tfail\n",
        one="fee[a-b]\tfail\n",
        exact="fee_a_b_\tpass\nfee[a.b]\tfail\n",
        by_file="a,pass\nb,fail\n",
    )
    folder = EDGE / "lcov-name-collision"
    for verdicts in "two", "exact":
        message = refusal("rank", folder / "ab.info", "--verdicts", tmp_path / verdicts)
        assert "fee[a.b]" in message and "collide" in message and "rename" in message
    assert ran(folder / "b.info", "--verdicts", tmp_path / "one")["/src/demo/fee.c:15"] == (1, 0)
    by_file = ran(folder / "a.info", folder / "b.info", "--verdicts", tmp_path / "by_file")
    assert (by_file["/src/demo/fee.c:15"], by_file["/src/demo/fee.c:14"]) == ((1, 0), (1, 1))


def test_gzoltars_edges():
    assert table("info", EDGE / "gzoltar-comma-in-name")[0]["failing"] == "1"
    best = table("rank", EDGE / "gzoltar-perfect-suspect", "-f", "dstar")[0]
    assert best["component"].endswith(":15") and best["score"] == "inf"
    assert "no failing test" in run("rank", EDGE / "gzoltar-no-failing").stderr
    assert table("rank", EDGE / "gzoltar-no-passing", "-f", "tarantula")[0]["score"] == "1"


def test_ctests_odd_outcomes():
    arguments = SAMPLES / "lcov/llvm19", "--verdicts", SAMPLES / "junit/ctest/odd-outcomes.xml"
    (info,) = table("info", *arguments)
    assert (info["tests"], info["failing"]) == ("10", "4")
    warnings = run("rank", *arguments).stderr
    assert "2 of 4 failing tests ran nothing" in warnings and "program was not found" in warnings


def test_surefires_reports(tmp_path):
    case = '<testsuite><testcase classname="p.{}" name="m">{}</testcase></testsuite>'
    write_files(
        tmp_path,
        **{
            "TEST-p.A.xml": case.format("A", "<flakyFailure/>"),
            "TEST-p.B.xml": case.format("B", "<failure/><rerunFailure/>"),
            "TEST-p.C.xml": case.format("C", "<skipped/>"),
            "p.A::m.info": record(["1,1"]),
            "B#m.info": record(["2,1"]),
            "p_C_m.info": record(["1,1", "2,1"]),
        },
    )
    assert (
        ran(tmp_path) == ran(tmp_path, "--verdicts", tmp_path) == {"a.c:1": (0, 1), "a.c:2": (1, 0)}
    )
    write_files(tmp_path, **{"m.info": record(["1,1"])})
    assert "could belong to both 'p.A#m' and 'p.B#m'" in refusal("rank", tmp_path)


def test_finding_and_joining_verdicts(tmp_path):
    write_files(tmp_path, **{"one.info": record(["1,1"]), "two.info": record(["1,1", "2,1"])})
    assert "--verdicts" in refusal("rank", tmp_path)
    write_files(tmp_path, **{"results.csv": "one,fail\nthree,pass\n"})
    assert "coverage: 'two'\n    verdicts: 'one', 'three'" in refusal("rank", tmp_path)
    write_files(tmp_path, **{"results.csv": "one,fail\ntwo,pass\nthree,pass\n"})
    assert counts(tmp_path) == [("a.c:1", "1", "1", "0", "1"), ("a.c:2", "0", "1", "1", "1")]
    assert "no coverage was found for 1 of the passing tests" in run("rank", tmp_path).stderr
    assert counts(*tmp_path.iterdir()) == counts(tmp_path)
    write_files(tmp_path, **{"older.tsv": "one\tpass\ntwo\tpass\n"})
    assert "choose with --verdicts" in refusal("rank", tmp_path)
    assert "own verdicts" in refusal("rank", SAMPLES / "tcm", "--verdicts", tmp_path / "older.tsv")
    assert "no coverage" in refusal("rank", SAMPLES / "junit/ctest/plain.xml")
    assert "lcov" in refusal("rank", tmp_path, "--input-format", "lvoc", status=2)


def test_counters_that_were_not_reset(tmp_path):
    records = "".join(
        record([f"{i},{int(i <= t)}" for i in range(1, 6)], test=f"t{t}") for t in range(1, 5)
    )
    write_files(tmp_path, all=records, verdicts="t1 pass\nt2 fail\nt3 pass\nt4 pass\n")
    assert "added up" in run("rank", tmp_path).stderr


def test_gcov_finds_one_header_by_two_routes(tmp_path):
    def document(folder, line):
        lines = [{"count": int(i == line), "line_number": i} for i in (1, 2)]
        return json.dumps(
            {
                "gcc_version": "9",
                "files": [{"lines": lines, "file": "../é.h"}],
                "current_working_directory": f"/src/{folder}",
            }
        )

    write_files(
        tmp_path, **{"t.json": document("a", 1) + "\n" + document("b", 2), "verdicts": "t fail"}
    )
    assert ran(tmp_path) == {"é.h:1": (1, 0), "é.h:2": (1, 0)}


def test_llvm_skips_what_the_preprocessor_did(tmp_path):
    segments = [
        [1, 1, 5, True, True, False],
        [3, 1, 0, False, True, False],
        [5, 7, 5, True, False, False],
        [6, 2, 0, True, True, True],
        [7, 2, 0, False, False, False],
    ]
    export = {"data": [{"files": [{"filename": "a.c", "segments": segments}]}]}
    write_files(tmp_path, **{"t.json": json.dumps(export), "verdicts": "t fail"})
    assert ran(tmp_path) == {"a.c:1": (1, 0), "a.c:2": (1, 0), "a.c:6": (1, 0), "a.c:7": (0, 0)}


TCM = "#tests\na FAILED\nb PASSED\n\n#uuts\nx\ny\n\n#matrix\n"
BROKEN = {
    "lcov cut short": ("SF:a.c\nDA:1,1\n", "t.x:2: the file ends inside"),
    "lcov count": (record(["1,many"]), "t.x:3: 'many' is not a count"),
    "lcov sources differ": (record(["1,1,abc"]) + record(["1,1,abd"]), "two checksums"),
    "gcov": ("-:0:Source:a.c\n1:1:x\nwhat\n", "t.x:3: not a line of gcov"),
    "go": ("mode: set\na.go:1.1,2 1 1\n", "t.x:2: expected path:"),
    "json cut short": ('{"gcc_version": "9",\n"files": [', "t.x:2: at byte 31: broken JSON"),
    "llvm summary": ('{"data":[{"files":[{"filename":"a.c","summary":{}}]}]}', "-summary-only"),
    "istanbul": ('{"a.js":{"statementMap":{},"s":{"0":1}}}', "statement '0'"),
    "xml cut short": ('<coverage line-rate="1">\n<class>', "t.x:2: broken XML"),
    "entities": (
        '<!DOCTYPE c [<!ENTITY e SYSTEM "verdicts">]><coverage line-rate="1">&e;</coverage>',
        "entity 'e'",
    ),
    "deep xml": ('<coverage line-rate="1">' + "<a>" * 300, "deeper than the limit"),
    "deep json": ('{"gcc_version":' + "[" * 300, "deeper than the limit"),
    "long tag": ('<coverage line-rate="' + "1" * (5 << 20), "longer than the limit"),
    "long value": ('{"gcc_version":"' + "1" * (5 << 20), "longer than the limit"),
    "long line": ("SF:" + "a" * (17 << 20), "t.x:1: the line is longer"),
    "long name": (record(["1,1"], "a" * 70000), "longer than the limit"),
    "tcm short": (TCM + "0 1\n", "1 rows for 2 tests"),
    "tcm long": (TCM + "0 1\n\n1 1\n", "t.x:12: #matrix has more rows"),
    "tcm index": (TCM + "2 1\n\n", "t.x:10: there is no component 2"),
    "tcm vector": (TCM + "1 0 1\n\n", "pairs"),
}


@pytest.mark.parametrize("case", BROKEN)
def test_broken_files(tmp_path, case):
    text, words = BROKEN[case]
    assert words in refusal("rank", write_files(tmp_path, **{"t.x": text, "verdicts": "t fail"}))


def test_tcm_faults_and_empty_rows(tmp_path):
    text = "#tests\nan error case FAILED why PASSED\nb passed\n\n"
    text += "#uuts\nx | 0 | 3\ny\nz | bug\n\n#matrix\n0 4 2 1\n\n"
    write_files(tmp_path / "in", **{"v.tcm": text})
    run("export", tmp_path / "in", "-o", tmp_path / "out")
    assert {path.name: data.decode() for path, data in contents(tmp_path / "out/v").items()} == {
        "matrix": "1 0 1 -\n0 0 0 +\n",
        "spectra": "x\ny\nz\n",
        "program_name": "in\n",
        "faults": "x\t0\nx\t3\nz\tnext-1\n",
        "tests": "Test,Pass-Fail,Runtime(ns)\nan error case,FAIL,0\nb,PASS,0\n",
    }


def test_exports_are_what_the_tools_themselves_write(tmp_path):
    theirs = SAMPLES / "gzoltar17/gzoltar1.7.3"
    run("export", theirs, "-o", tmp_path, "--format", "gzoltar")
    for name in "matrix.txt", "spectra.csv":
        assert (tmp_path / theirs.name / name).read_bytes() == (theirs / name).read_bytes()
    run("export", SAMPLES / "tcm/flitsr/fee.tcm", "-o", tmp_path, "--format", "tcm")
    sections = (SAMPLES / "tcm/flitsr/fee.tcm").read_text().split("\n\n")
    without_groups = "\n\n".join(
        section for section in sections if not section.startswith("#groups")
    )
    assert (tmp_path / "fee/coverage.tcm").read_text().strip() == without_groups.strip()


@needs_outside_data
def test_public_files():
    found = {r["version"].split("/")[1]: r for r in table("info", OUTSIDE / "public")}
    assert (found["flitsr-motiv"]["tests"], found["flitsr-motiv"]["faults"]) == ("26", "3")
    assert found["Lang-37"]["density"] == found["Lang-37-tarball"]["density"]

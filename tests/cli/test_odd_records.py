"""Formats are known by their structure, and what culprit does not use cannot refuse a file."""
import gzip
import json
import lzma
import resource

import pytest
from support import coverage_in, refusal, run, table, write_files
from test_source_paths import cobertura, gcov, gcov_json, istanbul, jacoco, lcov, llvm
from test_source_paths import one_file, ranked, version
from test_text_input import COUNTS, MATRIX, SPECTRA, counts, zstd

LICENCE = "Licensed to you under a licence.\n" * 300
LONG = {str(i): i for i in range(2000)}


def go(ran, path):
    return f"mode: count\n{path}:1.1,1.9 1 1\n{path}:2.1,2.9 1 {ran}\n"


def kover(ran, _):
    return jacoco(("g", "A.kt", ran))


def read(folder, write, change=lambda text: text):
    """The (ef, ep) of lines 1 and 2, and the warnings, with the failing test's file changed."""
    found, warnings = ranked(version(folder, write(0, "a.go"), change(write(1, "a.go"))))
    return [found[name] for name in sorted(found)], warnings


def edit_json(edit):
    return lambda text: json.dumps(edit(json.loads(text)))


def replace(old, new):
    def change(text):
        assert old in text
        return text.replace(old, new)

    return change


RIGHT = [(1, 1), (1, 0)]
FORMS = {
    "kover": (kover, lambda t: t),
    "jacoco licence": (kover, lambda t: f"<!-- {LICENCE} -->{t}"),
    "cobertura licence": (cobertura, lambda t: f"<!-- {LICENCE} -->{t}"),
    "lcov licence": (lcov, lambda t: LICENCE.replace("Lic", "# Lic") + t),
    "lcov version": (lcov, lambda t: "VER:1\n" + t),
    "lcov branches": (lcov, replace("DA:2", "BRDA:x,undefined\nFNDA:NaN\nDA:2")),
    "gcov headers": (gcov, lambda t: "File 'a.go'\n-:0:Graph:a.gcno\n" + t),
    "gcov key order": (gcov_json, edit_json(lambda d: {"first": LONG, **d})),
    "llvm key order": (llvm, edit_json(lambda d: {"first": LONG, **d})),
    "istanbul key order": (istanbul, edit_json(lambda d: {"a.go": {"map": LONG, **d["a.go"]}})),
    "istanbul wrapper": (istanbul, edit_json(lambda d: {"a.go": {"data": d["a.go"]}})),
    "go without mode": (go, replace("mode: count\n", "")),
}


@pytest.mark.parametrize("case", FORMS)
def test_formats_are_known_by_structure(tmp_path, case):
    assert read(tmp_path, *FORMS[case]) == (RIGHT, "")


CLOVER = '<coverage clover="3"><project><package name="p"><file><line num="1" count="1"/>'
NEIGHBOURS = {
    "pom.xml": "<project/>",
    "package.json": '{"name": "statementMap"}',
    "jest.json": json.dumps({"coverageMap": json.loads(istanbul(1, "a.js"))}),
    "t2.log": "starting\n" + lcov(1, "b.c"),
    "t2.out": "all is well\n",
    "a.c": "#include <a.h>\n" * 1000,
    "faults": "a.go:2\n",
}
FORCED = {
    "lcov": (lcov, "info"),
    "gcov": (gcov, "gcov"),
    "gcov-json": (gcov_json, "json"),
    "llvm-cov": (llvm, "json"),
    "istanbul": (istanbul, "json"),
    "cobertura": (cobertura, "xml"),
    "jacoco": (kover, "xml"),
    "go": (go, "out"),
}


@pytest.mark.parametrize("name", FORCED)
def test_input_format_is_final(tmp_path, name):
    write, ending = FORCED[name]
    files = {f"t1.{ending}": write(0, "a.go"), f"t2.{ending}": write(1, "a.go")}
    write_files(tmp_path, **{**NEIGHBOURS, **files, "verdicts.csv": "t1,pass\nt2,fail\n"})
    right = table("rank", tmp_path)
    assert [(row["ef"], row["ep"]) for row in right] == [("1", "0"), ("1", "1")]
    assert table("rank", tmp_path, "--input-format", name) == right
    named = [tmp_path / file for file in [*files, "verdicts.csv"]]
    assert table("rank", *named, "--input-format", name) == right
    write_files(tmp_path, **{f"t2.{ending}": "DA?\n" + write(1, "a.go")})
    assert f"t2.{ending}:1: " in refusal("rank", tmp_path, "--input-format", name)


def test_clover_is_not_cobertura(tmp_path):
    version(tmp_path, CLOVER, CLOVER)
    assert "no store or coverage" in refusal("rank", tmp_path)
    assert "Clover" in refusal("rank", tmp_path, "--input-format", "cobertura")


REFUSED = {
    "gcovr's jacoco": (kover(1, "").replace(' ci="1"', ""), "--cobertura or --lcov"),
    "totals": ("SF:a.c\nLF:4\nLH:3\nend_of_record\n", "--summary-only"),
    "totals of zero": ("SF:a.c\nLF:4\nLH:0\nend_of_record\n", "--summary-only"),
    "line that ran": ("SF:a.c\nDA:x,1\nend_of_record\n", "t1.x:2: 'x' is not a line number"),
    "damaged line": ("SF:a.c\nDA1,1\nDA:2,1\nend_of_record\n", "t1.x:2: not a line"),
    "damaged test": (lcov(1, "a.c") + "TNt2\n" + lcov(1, "a.c"), "t1.x:5: not a line"),
    "nested jacoco": (kover(1, "").replace("<line", '<class name="A"/><line'), "inside another"),
    "go name": ("mode: set\na\0.go:1.1,2.2 1 1\na\0.go:3.1,4.2 1 1\n", "t1.x:2: a name holds"),
    "no source": ("SF:\nDA:1,1\nend_of_record\n", "does not name its source"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_what_could_change_a_count_is_refused(tmp_path, case):
    text, words = REFUSED[case]
    assert words in refusal("rank", version(tmp_path, text, text))


def before(text, addition):
    return replace(text, addition + text)


ODD = {
    "lcov function": (lcov, before("DA:1", "FN:undefined,f\n"), "t2.x:2: 'f'"),
    "lcov 2 function": (lcov, before("DA:1", "FNL:0,-1\nFNA:0,1,f\n"), "t2.x:3: 'f'"),
    "lcov long name": (lcov, before("DA:1", "FN:1,f(\nint)\n"), "t2.x:3: 'int)'"),
    "lcov line": (lcov, before("DA:1", "DA:-1,0\n" * 2000), "t2.x:2: '-1', and 1999 more"),
    "lcov log": (lcov, lambda t: t + "Done.\n", "t2.x:5: 'Done.'"),
    "lcov script": (lcov, lambda t: t + lcov(0, "data:,f({\n a: 1})"), "'data:,f({'"),
    "gcov function": (
        gcov_json,
        before('"lines"', '"functions": [{"name": "f", "start_line": -1}], '),
        "t2.x: 'f'",
    ),
    "gcov line": (gcov_json, before('{"line_number": 1', '{"count": 0}, '), "line_number"),
    "llvm function": (llvm, before('"files"', '"functions": [{"name": "f"}], '), "t2.x: 'f'"),
    "istanbul statement": (
        istanbul,
        before('"1": {', '"7": {"start": {"line": 7}}, '),
        "statement 7 of a.go",
    ),
    "cobertura line": (cobertura, before("</lines>", '<line number="-1" hits="0"/>'), "'-1'"),
    "jacoco method": (
        kover,
        before(
            "<sourcefile",
            '<class name="A" sourcefilename="A.kt"><method name="f" line="-1"/></class>',
        ),
        "'A.f'",
    ),
    "go output": (go, lambda t: t + "PASS\n", "t2.x:4: 'PASS'"),
}


@pytest.mark.parametrize("case", ODD)
def test_an_odd_record_is_passed_over_with_a_warning(tmp_path, case):
    write, change, words = ODD[case]
    found, warnings = read(tmp_path, write, change)
    assert found == RIGHT and words in warnings and len(warnings.splitlines()) == 1


@pytest.mark.parametrize("write", [lcov, gcov, gcov_json, llvm, istanbul, cobertura, kover, go])
def test_a_negative_count_ran(tmp_path, write):
    found, warnings = read(tmp_path, write, lambda _: write(-7, "a.go"))
    assert found == RIGHT and "negative count was read as run (t2.x" in warnings
    assert "'-7'" in warnings


def test_counts_in_tcm(tmp_path):
    text = "#tests\na PASSED\nb FAILED\n\n#uuts\na:1\na:2\n\n#matrix\n0 1.5E+6\n0 1 1 -7\n"
    found, warnings = ranked(write_files(tmp_path, **{"v.tcm": text}))
    assert found == one_file("a") and "v.tcm: '-7'" in warnings


def test_lcovs_baseline(tmp_path):
    baseline = "TN:\nSF:b.c\nDA:1,0\nend_of_record\n"
    tests = f"TN:t1\n{lcov(0, 'a.c')}TN:t2\n{lcov(1, 'a.c')}"
    right = {**one_file("a.c"), "b.c:1": (0, 0)}
    write_files(tmp_path, all=baseline + tests, verdicts="t1 pass\nt2 fail\n")
    assert ranked(tmp_path) == (right, "")
    found, warnings = ranked(write_files(tmp_path, all=tests, app_base=baseline))
    assert found == right and "for a baseline (app_base" in warnings
    assert "coverage: 'crashed'" in refusal("rank", write_files(tmp_path, crashed=baseline))


@pytest.mark.parametrize("compress", [gzip.compress, lzma.compress, zstd])
def test_padding_after_compressed_data(tmp_path, compress):
    first, second = compress(MATRIX[:5].encode()), compress(MATRIX[5:].encode())
    for padding in bytes(1), bytes(200001), b"\n":
        write_files(tmp_path, matrix=first + padding + second + padding, spectra=SPECTRA)
        assert counts(tmp_path) == COUNTS
    write_files(tmp_path, matrix=first + second + bytes(8) + b"more than padding")
    assert "damaged" in refusal("rank", tmp_path)


GZOLTAR = {
    "matrix.txt": "1 0 +\n1 1 -\n",
    "spectra.csv": "name\np$A#f(int,int):3\np$A#g():4\n",
    "tests.csv": "name,outcome,runtime,stacktrace\nT#a[1,2],PASS,10,\nT#b,FAIL,10,at b\n",
}
TESTS = "name,outcome,runtime,stacktrace\nT#a[1,2],PASS,{},\nT#b,FAIL,10,{}\n"
SAVED_AGAIN = [
    ("spectra.csv", '"name"\n"p$A#f(int,int):3"\n"p$A#g():4"\n'),
    ("spectra.csv", 'name\n"p$A#f(int,int):3"\n,,\np$A#g():4\n'),
    ("spectra.csv", "name,\np$A#f(int,int):3\np$A#g():4,\n,\n"),
    ("spectra.csv", "name;\np$A#f(int;int):3\np$A#g():4;\n"),
    ("matrix.txt", '"1 0 +"\n"1 1 -"\n'),
    ("matrix.txt", "1,0,+\n1,1,-\n,,\n"),
    ("tests.csv", '"name","outcome"\n"T#a[1,2]","PASS","1"\n"T#b","FAIL","1","a ""b"""\n'),
    ("tests.csv", "Run 1;;\nname;outcome;runtime\nT#a[1,2];PASS;1,5E+06\nT#b;FAIL;1\n;;\n"),
    ("tests.csv", TESTS.format(10, "expected:<a\r> but was:<b,PASS,1,\r>")),
    *(("tests.csv", TESTS.format(t, "")) for t in ("1.5E+6", "1,234", '"1,234"', "-1", "n/a")),
]


@pytest.mark.parametrize("name, text", SAVED_AGAIN)
def test_gzoltars_files_saved_again(tmp_path, name, text):
    folder = write_files(tmp_path / "v", **{**GZOLTAR, name: text})
    assert coverage_in(folder, tmp_path / "out", "v") == {
        "T#a[1,2]": (True, {"p$A#f(int,int):3"}),
        "T#b": (False, {"p$A#f(int,int):3", "p$A#g():4"}),
    }
    assert run("rank", folder).stderr == ""


def test_lines_that_are_not_tests(tmp_path):
    write_files(tmp_path, **{**GZOLTAR, "tests.csv": TESTS.format(1, "Error\n at b")})
    assert "not a test (tests.csv:4: 'at b')" in run("rank", tmp_path).stderr
    write_files(tmp_path, **{"tests.csv": TESTS.format(1, "").replace("FAIL", "FAYL")})
    assert "tests.csv:3: expected a name" in refusal("rank", tmp_path)


def test_naming_files_costs_what_naming_their_folder_does(tmp_path):
    for t in range(2000):
        report = f'<testsuite><testcase name="t{t}"><failure/></testcase></testsuite>'
        write_files(tmp_path, **{f"t{t}.info": lcov(1, "a.c"), f"TEST-{t}.xml": report})

    def cost(*inputs):
        start = resource.getrusage(resource.RUSAGE_CHILDREN)
        assert table("rank", *inputs, "--threads", 1)[0]["ef"] == "2000"
        end = resource.getrusage(resource.RUSAGE_CHILDREN)
        return end.ru_utime + end.ru_stime - start.ru_utime - start.ru_stime

    assert cost(*sorted(tmp_path.iterdir())) < 5 * cost(tmp_path) + 0.5


def test_coloured_gcov(tmp_path):
    def coloured(ran, path):
        count = "1" if ran else "\x1b[41;37m\x1b[K0\x1b[m\x1b[K"
        return (
            "-:0:Colorization: profile count: \x1b[46m\x1b[Kzero coverage\x1b[m\x1b[K\n"
            f"-:0:Source:{path}\n1:\x1b[41m\x1b[K    1\x1b[m\x1b[K:f();\n{count}:2:g();\n"
        )

    assert read(tmp_path, coloured) == (RIGHT, "")


METHODS = ["p$A#f(int,int[]):3", "p$A#g():4", "p$A#h(a.B,a.B$C,int):5"]


@pytest.mark.parametrize("header", ["", "name\n", "name{0}Notes\n"])
@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("note", ["", "checked"])
def test_spectra_from_a_spreadsheet(tmp_path, header, separator, note):
    rows = [f"{name},{note}\n".replace(",", separator) for name in METHODS]
    write_files(tmp_path, matrix=MATRIX, spectra=header.format(separator) + "".join(rows))
    assert counts(tmp_path) == dict(zip(METHODS, COUNTS.values()))
    warnings = run("rank", tmp_path).stderr
    assert "'checked', and 2 more" in warnings if note else not warnings


def test_a_titled_column_beside_any_names(tmp_path):
    write_files(tmp_path, matrix=MATRIX, spectra="name,notes\na:1,odd\nf(a,b)\nc:3,\n")
    assert counts(tmp_path) == dict(zip(["a:1", "f(a,b)", "c:3"], COUNTS.values()))


def test_semicolons_that_belong_to_names(tmp_path):
    names = ["p.A#f(Ljava/io/File;I):3", "p.A#f(LB;I)V:4", "a.c:1;b"]
    write_files(tmp_path, matrix=MATRIX, spectra="\n".join(names))
    assert counts(tmp_path) == dict(zip(names, COUNTS.values()))


def two_tests(folder, **files):
    return write_files(folder, **{"t1.info": lcov(0, "a"), "t2.info": lcov(1, "a"), **files})


@pytest.mark.parametrize(
    "text",
    [
        "test,result,notes\nt1,pass,as before\nt2,fail,see the log\n",
        "t1;pass;as before\nt2;fail;see the log\n",
    ],
)
def test_verdicts_with_remarks_are_found_by_their_structure(tmp_path, text):
    right = {"a:1": ("1", "1"), "a:2": ("1", "0")}
    two_tests(tmp_path, **{"monday.csv": text})
    assert counts(tmp_path) == right
    assert counts(tmp_path / "t1.info", tmp_path / "t2.info") == right
    write_files(tmp_path, **{"verdicts.csv": "t1,fail\nt2,pass\n"})
    assert counts(tmp_path) == {"a:1": ("1", "1"), "a:2": ("0", "1")}


def test_empty_coverage_files_are_named(tmp_path):
    verdicts = {"verdicts.csv": "t1,pass\nt2,fail\n"}
    two_tests(tmp_path / "v1", **verdicts, **{"t2.log": "", "__init__.py": ""})
    assert run("rank", tmp_path).stderr == ""
    write_files(tmp_path / "v1", **{"t3.info": "", "t4.info.gz": gzip.compress(b"")})
    write_files(tmp_path / "v2", **verdicts, **{"t1.info": ""})
    warnings = run("rank", tmp_path).stderr
    assert "passed over an empty file (t3.info, and 1 more)" in warnings
    assert "v2/t1.info: passed over, since it is empty" in warnings


@pytest.mark.parametrize(
    "other, warns",
    [
        ("FN:4,parse\nDA:4,1\nDA:5,1", True),
        ("FN:3,max<long>\nDA:3,1\nDA:5,1", False),
        ("FN:9,min<int>\nDA:9,1", False),
        ("DA:4,1\nDA:5,1", False),
    ],
    ids=["another file", "another instance", "another function", "no functions"],
)
def test_one_relative_path_for_two_files_in_different_tests(tmp_path, other, warns):
    files = {
        "t1.info": "SF:util.h\nFN:3,max<int>\nDA:3,1\nDA:5,1\nend_of_record\n",
        "t2.info": f"SF:util.h\n{other}\nend_of_record\n",
        "verdicts.csv": "t1,pass\nt2,fail\n",
    }
    warnings = run("rank", write_files(tmp_path, **files)).stderr
    assert "one path may be two files" in warnings if warns else not warnings

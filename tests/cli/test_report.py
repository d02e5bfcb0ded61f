"""Pages in a real browser, workbooks in real readers, and rankings in a terminal."""
import csv
import json
import os
import pty
import random
import re
import subprocess
import time
from xml.etree import ElementTree

import pytest
from browser import Keys
from needs import need, optional, slow
from support import PROGRAM, ROOT, random_rows, refusal, run, table, write_tree, write_version

openpyxl = optional("openpyxl")
MEDIAN = ROOT / "examples/median"
NASTY = ["</script><img src=x>", "=cmd()", "<!--<script>", "\"q' & \\", "\x1b[2J", "\udcff"]


def test_a_version_in_the_browser(browser, tmp_path):
    store, path = tmp_path / "s.h5", tmp_path / "r.html"
    flags = "--source", "mid.c", "--tests", "tests.csv", "-f", "ochiai,hybrid"
    run("run", *flags, "-o", store, "--report", path, cwd=MEDIAN)
    page = browser(path)
    page.click("[role=tab]", "Ranking")
    assert page.texts("#list .name")[:3] == ["mid.c:11", "mid.c:10", "mid.c:8"]
    assert "m = y;" in page.texts("#source [aria-selected=true]")[0]
    page.find("#source-7").click()
    assert page.texts("#related .name") == ["TC_0006", "TC_0001", "TC_0002", "TC_0005"]
    page.find("#related-2").click()
    marked = [text for text in page.texts("#source .row") if "▶" in text]
    assert [int(re.search(r"▶\s*(\d+)", x)[1]) for x in marked] == [
        4,
        6,
        7,
        8,
        9,
        18,
        21,
        23,
        25,
        26,
    ]

    page.choose_formula("hybrid")
    for dedup in (), ("--distinct",):
        expected = table("rank", store, "-f", "hybrid", *dedup)
        assert page.texts("#list .name") == [row["component"] for row in expected]
        shown = [float(text) for text in page.texts("#list .figure")]
        assert shown == pytest.approx([float(row["score"]) for row in expected], abs=6e-4)
        page.find("#distinct").click()

    page.find("#list").send_keys(Keys.HOME, Keys.DOWN)
    assert page.texts("#about h2") == [page.texts("#list .name")[1]]
    page.find("[role=tab]:nth-child(3)").send_keys(Keys.ENTER)
    assert page.texts("#list .name") == ["mid.c mid", "mid.c main"]
    page.click("[role=tab]", "Tests")
    page.find("#list-0").click()
    assert page.texts("#about h2") == ["TC_0006"] and page.texts("#related .name")[0] == "mid.c:11"


@pytest.mark.parametrize("tests, components, is_whole", [(2100, 700, True), (1500, 30000, False)])
def test_large_matrices(browser, tmp_path, tests, components, is_whole):
    rows = random_rows(random.Random(1), tests, components)
    run("report", write_version(tmp_path / "v", rows), "-o", tmp_path / "r.html")
    assert (tmp_path / "r.html").stat().st_size < 10e6
    page = browser(tmp_path / "r.html", address="#tab=Ranking")
    page.find("#list").send_keys(Keys.END)
    column = int(page.texts("#about h2")[0].split("#")[1]) - 1
    ran = sum(row[column] == "1" for row in rows)
    assert len(page.texts("#list .row")) < 100
    assert (f"Run by {ran:,} tests." in page.texts("#about")[0]) == is_whole
    assert ("that fit in this page" in page.texts("#about")[0]) != is_whole


def test_a_corpus_in_the_browser(browser, siemens_store, tmp_path):
    formulas = "-f", "tarantula,ochiai,op2,barinel"
    run("report", siemens_store, *formulas, "-o", tmp_path / "r.html")
    page = browser(tmp_path / "r.html")
    summary = sorted(
        table("eval", siemens_store, *formulas), key=lambda r: float(r["exam_expected"])
    )
    assert page.texts("#formulas td:nth-child(2)") == [
        f"{float(r['exam_expected']):.2f}" for r in summary
    ]
    page.find("#formulas th:nth-child(1) button").click()
    assert page.texts("#formulas td:nth-child(1)") == ["barinel", "ochiai", "op2", "tarantula"]
    significant = [
        row for row in table("compare", siemens_store, *formulas) if float(row["p_holm"]) < 0.05
    ]
    signs = [text for text in page.texts("section:nth-child(5) text") if text in "+−"]
    assert len(signs) == 2 * len(significant) and signs[:3] == ["+"] * 3
    assert len(page.texts("#versions tbody tr")) == 132
    page.find("#distinct").click()
    page.find("section:nth-child(2) button").click()
    saved = page.downloads / "cumulative-exam.svg"
    for _ in range(100):
        time.sleep(0.05 * (not saved.exists()))
    plot = ElementTree.parse(saved).getroot()
    assert len(plot.findall("{http://www.w3.org/2000/svg}path")) == 4
    words = " ".join(plot.itertext())
    assert (
        "For tarantula" in words and "130 versions, distinct tests" in words and "barinel" in words
    )


@pytest.fixture
def hostile(tmp_path):
    def raw(lines):
        return "".join(line + "\n" for line in lines).encode(errors="surrogateescape")

    write_tree(tmp_path, {"secret.c": "SECRET\n", "root/a.c": raw(NASTY)})
    (tmp_path / "root/link.c").symlink_to(tmp_path / "secret.c")
    outside = ["../secret.c:1", f"{tmp_path}/secret.c:1", "link.c:1", "x/../../secret.c:1"]
    names = [*NASTY, *(f"a.c:{line + 1}" for line in range(len(NASTY))), *outside]
    version = write_version(tmp_path / "v", ["1" * len(names) + "-"])
    (version / "spectra").write_bytes(raw(names))
    return version, "--source-root", tmp_path / "root"


def test_hostile_text_stays_text(browser, hostile, tmp_path):
    shown = [*NASTY[:4], "\\x1b[2J", "\\xff"]
    run("report", *hostile, "-o", tmp_path / "r.html")
    run("report", *hostile, "-o", tmp_path / "r.xlsx")
    book = openpyxl.load_workbook(tmp_path / "r.xlsx")
    for cells in book["Ranking"]["B"][1:7], book["Source"]["C"][1:]:
        assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in shown]
    plain = run("rank", *hostile).stdout
    assert "\x1b" not in plain and plain.count("=cmd()") == 2
    assert "SECRET" not in plain + (tmp_path / "r.html").read_text()
    results = json.loads(run("rank", *hostile, "--format", "sarif").stdout)["runs"][0]["results"]
    assert results[0]["locations"][0]["logicalLocations"][0]["name"] == NASTY[0]
    page = browser(tmp_path / "r.html", address="#tab=Ranking")
    page.find("#list-6").click()
    assert page.texts("#list .name")[:6] == page.texts("#source .code") == shown


def test_workbooks(siemens_store, tmp_path):
    flags = "--source", "mid.c", "--tests", "tests.csv", "--report", tmp_path / "r.xlsx"
    expected = table("run", *flags, cwd=MEDIAN)
    book = openpyxl.load_workbook(tmp_path / "r.xlsx")
    assert book.sheetnames == ["Ranking", "Source", "Tests", "Metrics"]
    assert {sheet.freeze_panes for sheet in book} == {"A2"}
    assert [row[1:4] for row in list(book["Ranking"].values)[1:]] == [
        (row["component"], pytest.approx(float(row["score"])), int(row["best_rank"]))
        for row in expected
    ]
    fills = [book["Source"].cell(line + 1, 3).fill.fgColor.rgb for line in (11, 6, 9)]
    assert fills == ["FFFF8078", "FFFFF4B0", "00000000"]
    run("report", siemens_store, "-f", "op2", "-o", tmp_path / "c.xlsx")
    corpus = openpyxl.load_workbook(tmp_path / "c.xlsx")
    assert corpus["Metrics"]["H2"].value == pytest.approx(14.8, abs=0.05)
    assert corpus["Versions"].max_row == 1 + 2 * 132
    wide = write_version(tmp_path / "wide", ["1" * 12000 + "-"])
    assert "Excel's limit" in refusal("report", wide, "-f", "all", "-o", tmp_path / "w.xlsx")
    assert ".html or .xlsx" in refusal("report", wide, "-o", "r.pdf", status=2)

    slow("slow from where it starts LibreOffice", sanitize=False)
    need("libreoffice")
    profile = f"-env:UserInstallation=file://{tmp_path}/profile"
    subprocess.run(
        ["soffice", profile, "--headless", "--convert-to", "csv", "r.xlsx"],
        cwd=tmp_path,
        check=True,
    )
    assert next(csv.DictReader(open(tmp_path / "r.csv")))["component"] == "mid.c:11"


def in_terminal(*arguments, **variables):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
    subprocess.run([PROGRAM, *arguments], stdout=theirs, env=environment, check=True)
    text = os.read(ours, 1 << 16).decode()
    os.close(ours), os.close(theirs)
    return text


def test_the_terminal(tmp_path):
    write_tree(tmp_path, {"src/é.c": "\tint total = " + "1 + " * 40 + "1;\nreturn;\n"})
    version = write_version(tmp_path / "v", ["11-", "01+"], ["src/é.c:1", "src/é.c:2"])
    flags = "rank", version, "--source-root", tmp_path
    assert "\x1b[1;31m1.0000" in in_terminal(*flags)
    lines = in_terminal(*flags, NO_COLOR="1", COLUMNS="80").splitlines()
    assert "int total = 1" in lines[1] and lines[1].endswith("…") and lines[2].endswith("return;")
    assert max(map(len, lines)) == 80 and "\x1b" not in "".join(lines) + run(*flags).stdout
    assert "source" not in run("rank", version).stdout

    sarif = json.loads(run(*flags, "--format", "sarif", "--top", 1).stdout)
    [result] = sarif["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "src/%C3%A9.c"},
        "region": {"startLine": 1},
    }
    passing = write_version(tmp_path / "w", ["1+"])
    assert json.loads(run("rank", passing, "--format", "sarif").stdout)["runs"][0]["results"] == []

"""What a reader of a page can see and do, at the widths of a phone, half a screen and a laptop."""
import random
import re

import pytest
from browser import ActionChains, Keys
from needs import optional
from support import ROOT, random_rows, run, table, write_tree, write_version

openpyxl = optional("openpyxl")
pytestmark = pytest.mark.slow(sanitize=False)
widths = pytest.mark.parametrize("width", [390, 960, 1280])
CHOSEN = "[aria-selected=true]"


@pytest.fixture(scope="module")
def mid(tmp_path_factory):
    path = tmp_path_factory.mktemp("mid") / "mid.html"
    run(
        "run",
        "--source",
        "mid.c",
        "--tests",
        "tests.csv",
        "--report",
        path,
        cwd=ROOT / "examples/median",
    )
    return path


@pytest.fixture(scope="module")
def siemens(siemens_store, tmp_path_factory):
    path = tmp_path_factory.mktemp("siemens") / "siemens.html"
    run("report", siemens_store, "-o", path)
    return path


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Six Java classes with GZoltar's names. Line k of the 600 is run by k passing tests."""
    folder = tmp_path_factory.mktemp("shop")
    classes = "Cart Till Item Tax Stock Order".split()
    names = [
        f"org.shop${name}#add(java.lang.String,java.lang.Integer):{line}"
        for name in classes
        for line in range(1, 101)
    ]
    rows = ["1" * 600 + "-"] + ["0" * k + "1" * (600 - k) + "+" for k in range(1, 600)]
    stack = (
        "at org.junit.Assert.fail(Assert.java:88)",
        "at org.shop.Tax.add(Tax.java:40)",
        "at org.shop.TaxTest.adds(TaxTest.java:2)",
    )
    failures = "--- org.shop.TaxTest::adds\nAssertionError: <b>7</b>\n" + "".join(
        f"\t{s}\n" for s in stack
    )
    write_version(folder / "v", rows, names, faults=names[62] + "\n", failures=failures)
    text = "/* a\n   b */\n" + "".join(
        f'return add("{"x" * 150}", {line});\n' for line in range(3, 101)
    )
    write_tree(folder, {f"org/shop/{name}.java": text for name in [*classes, "TaxTest"]})
    run(
        "report",
        folder / "v",
        "--source-root",
        folder,
        "-f",
        "ochiai,op2",
        "-o",
        folder / "plain.html",
    )
    return folder / "plain.html"


@widths
def test_a_path_shows_whole_names_and_the_source_its_code(browser, mid, width):
    page = browser(mid, width)
    assert page.visible(f"#source {CHOSEN} .rank") == ["1"]
    assert [text.strip() for text in page.visible(f"#source {CHOSEN} .code")] == ["m = y;"]
    page.click("[role=tab]", "Tests")
    page.click("#list .name", "TC_0003")
    assert page.visible("#related .name")[:5] == [f"mid.c:{line}" for line in (4, 6, 7, 18, 21)]
    assert page.run("return document.documentElement.scrollWidth") <= width

    assert page.texts(".off-path")
    page.find("body").send_keys(Keys.ESCAPE)
    assert not page.texts(".off-path") and "▶" not in page.texts("#source")[0]


@widths
def test_ranks_stay_beside_code_that_is_scrolled_sideways(browser, shop, width):
    page = browser(shop, width, address="#tab=Ranking&at=9")
    assert page.visible(f"#list {CHOSEN} .name") == ["Cart#add:10"]
    page.scroll("#source", left=5000)
    assert (
        page.visible(f"#source {CHOSEN} .rank") == page.visible(f"#source {CHOSEN} .line") == ["10"]
    )
    assert page.visible(f"#source {CHOSEN} .code")[0].endswith('x", 10);')


def test_a_version_s_name_stays_when_its_table_is_scrolled(browser, siemens):
    page = browser(siemens, 390)
    page.scroll("section:last-child .scroll", left=5000)
    assert page.visible("#versions tbody tr:first-child td")[0] == "printtokens/v1"
    assert page.visible("#versions tbody tr:first-child td")[-1] == "32.5"


def test_the_address_keeps_the_view(browser, siemens, siemens_store):
    page = browser(siemens)
    page.click("#versions th button", "Expected rank")
    page.scroll("section:last-child .scroll", top=900)
    page.choose_formula("ample")
    page.find("#distinct").click()
    assert page.run("return document.querySelector('section:last-child .scroll').scrollTop") == 900

    found = table("eval", siemens_store, "-f", "ample", "--dedup", "distinct", "--per-version")
    ranks = sorted(float(row["expected_rank"]) for row in found if row["status"] == "ok")
    page.driver.get("about:blank")
    page.driver.back()
    page.wait(lambda: page.texts("#versions td"))
    assert page.texts("#formula :checked") == ["ample"] and page.find("#distinct").is_selected()
    shown = [float(text) for text in page.texts("#versions td:last-child")[: len(ranks)]]
    assert shown == pytest.approx(ranks, abs=0.051)
    page.driver.back()
    page.wait(lambda: not page.find("#distinct").is_selected())

    page.click("#formulas th button", "Top-5")
    tops = [float(text) for text in page.texts("#formulas td:nth-child(8)")]
    assert tops == sorted(tops, reverse=True)
    assert browser(siemens, address="#formula=<b>&distinct=7&versions=x").texts(
        "#formula :checked"
    ) == ["ochiai"]


def test_every_version_of_a_large_corpus_can_be_found(browser, tmp_path):
    for number in range(400):
        write_version(tmp_path / f"c/v{number}", ["10-", "11+"], faults="a.c#1\n")
    run(
        "report",
        tmp_path / "c",
        "-f",
        "a_formula_with_a_very_long_name_indeed=ef,op2",
        "-o",
        tmp_path / "r.html",
    )
    page = browser(tmp_path / "r.html", 390)
    assert "a_formula_with_a_very_long_name_indeed" in page.visible("svg text")
    assert page.run("return document.documentElement.scrollWidth") <= 390
    page.find("#filter").send_keys("v399 ")
    assert page.texts("#versions td:first-child") == ["v399"]
    page.find("#filter").send_keys("x")
    assert "Nothing matches the filter." in page.visible(".empty")


def test_another_formula_keeps_the_place(browser, shop):
    page = browser(shop, address="#tab=Tests")
    page.scroll("#list", top=4800)
    page.find("#list-205").click()
    before = page.visible("#list .name"), page.texts(f"#list {CHOSEN}"), page.texts("#about h2")
    page.choose_formula("op2")
    assert (
        page.visible("#list .name"),
        page.texts(f"#list {CHOSEN}"),
        page.texts("#about h2"),
    ) == before
    assert before[2] == ["206"] and "▶" in page.texts("#source")[0]


def test_the_filter_and_the_known_fault(browser, shop):
    page = browser(shop)
    page.find("#filter").send_keys("Tax.java:4 ")
    assert page.visible("#list .name") == ["Tax#add:4"]
    page.find("#filter").send_keys("zz")
    assert page.visible("#list .empty") == ["Nothing matches the filter."]
    assert "rank 63" in page.visible("#fault")[0]
    page.find("#fault").click()
    assert (
        page.visible(f"#list {CHOSEN} .rank") == page.visible(f"#source {CHOSEN} .line") == ["63"]
    )


def test_the_panes_agree_and_source_can_be_copied(browser, shop):
    page = browser(shop, address="#tab=Ranking")
    page.scroll("#source", top=1500)
    page.find("#source-69 .line").click()
    assert page.visible(f"#list {CHOSEN} .name") == page.texts("#about h2") == ["Cart#add:70"]
    start, end = page.find("#source-70 .keyword"), page.find("#source-72 .keyword")
    ActionChains(page.driver).click_and_hold(start).move_to_element(end).release().perform()
    assert re.fullmatch(
        r'\w+ add\("x+", 71\);\nreturn add\("x+", 72\);\n\w+',
        page.run("return getSelection().toString()"),
    )

    page.find(f"[role=tab]{CHOSEN}").send_keys(Keys.ARROW_RIGHT)
    assert page.texts(f"[role=tab]{CHOSEN}") == ["Functions"]
    assert page.visible(f"#list {CHOSEN} .name") == ["Cart.java Cart#add"]


def test_the_top_suspect_is_the_brightest_in_the_dark(browser, mid):
    page = browser(mid, theme="dark", address="#tab=Ranking")
    script = """return [...document.querySelectorAll('#list .row')]
                .map(x => getComputedStyle(x).backgroundColor)"""
    colours = [
        [int(part) / 255 for part in re.findall(r"\d+", colour)] for colour in page.run(script)
    ]
    lights = [
        sum(w * part**2.2 for w, part in zip((0.2126, 0.7152, 0.0722), colour))
        for colour in colours
    ]
    assert lights == sorted(lights, reverse=True) and lights[0] > lights[1]


def test_large_scores_fit(browser, tmp_path):
    version = write_version(tmp_path / "v", random_rows(random.Random(1), 400, 9))
    run("report", version, "-f", "huge=ef^7", "-o", tmp_path / "r.html")
    page = browser(tmp_path / "r.html", 390, address="#tab=Ranking")
    scores = [float(row["score"]) for row in table("rank", version, "-f", "huge=ef^7")]
    assert [float(text) for text in page.visible("#list .figure")] == pytest.approx(
        scores, rel=0.05
    )


def test_it_opens_on_the_failures_and_follows_the_method(browser, shop):
    folder = shop.parent
    flags = folder / "v", "--source-root", folder, "--method", "evidence"
    expected = table("rank", *flags)
    assert expected[0]["component"].endswith("Tax#add(java.lang.String,java.lang.Integer):40")
    run("report", *flags, "-o", folder / "r.xlsx")
    cells = list(openpyxl.load_workbook(folder / "r.xlsx")["Ranking"].values)[1:]
    assert [(row[1], row[3], row[-1]) for row in cells] == [
        (r["component"], int(r["best_rank"]), r["why"]) for r in expected
    ]

    run("report", *flags, "-o", folder / "r.html")
    page = browser(folder / "r.html")
    assert "AssertionError: <b>7</b>" in page.visible(".message div")
    assert page.texts(".function h3")[0] == "Tax#add Tax.java"
    assert page.texts(".reason")[0] == expected[0]["why"]
    assert page.visible(".tile")[0] == "1 Tax" and len(page.texts(".tile")) == 6
    page.click(".message .link", "at TaxTest.adds(TaxTest.java:2)")
    assert page.texts(".source h2") == ["org/shop/TaxTest.java"]
    assert page.visible(f"#source {CHOSEN} .comment") == ["   b */"]
    page.driver.back()
    page.wait(lambda: page.visible(f"#source {CHOSEN} .line") == ["40"])


def test_a_run_s_page_has_the_mending_mutant(browser, tmp_path):
    flags = "--source", "mid.c", "--tests", "tests.csv", "--method", "mutation"
    first, *_ = table("run", *flags, "--report", tmp_path / "r.html", cwd=ROOT / "examples/median")
    page = browser(tmp_path / "r.html")
    assert page.texts("#about h2") == [first["component"]]
    assert page.texts(".suspect .mutant")[0] == f"Mutant {first['mutant']}"


def test_find_s_page_opens_on_the_failure(browser, private_cache, tmp_path):
    run("find", ROOT / "examples/calendar", "--report", tmp_path / "r.html")
    page = browser(tmp_path / "r.html")
    assert "days_in_month(2400, 2)" in page.texts(".message .link")[0]

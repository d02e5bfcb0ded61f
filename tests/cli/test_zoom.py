"""Dynamic code coverage, live and replayed, and the topology score."""
import math
import re
from statistics import pstdev

import pytest
from support import refusal, run, table, write_tree, write_version

COUNTS = "score", "ef", "ep", "nf", "np"


def part(name, body):
    return f"int {name}(int x)\n{{\n    if (x > 5)\n        return {body};\n    return x;\n}}\n"


@pytest.fixture
def shop(tmp_path):
    names = "add", "drop", "tax", "post", "show"
    main = "".join(f"int {name}(int);\n" for name in names) + (
        "int atoi(const char *), printf(const char *, ...);\nint main(int n, char **v)\n{\n"
        f"    int (*all[])(int) = {{{', '.join(names)}}};\n"
        '    printf("%d", all[atoi(v[1])](atoi(v[2])));\n}\n'
    )
    tests = "".join(f"{i},{x},{x + (x > 5)}\n" for i in range(5) for x in (1, 7))
    files = {
        "cart/items.c": part("add", "x + 2") + part("drop", "x + 1"),
        "cart/tax.c": part("tax", "x + 1"),
        "cart/deep/post.c": part("post", "x + 1"),
        "view/show.c": part("show", "x + 1"),
        "main.c": main,
    }
    write_tree(tmp_path, {**files, "t.csv": "arg1,arg2,Expected value\n" + tests})
    return ["run", "--source", *files, "--tests", "t.csv"]


def test_zooming_agrees_with_a_plain_run_and_with_its_replay(shop, tmp_path):
    plain = table(*shop, "-f", "hybrid", "-o", "plain.h5", cwd=tmp_path)
    zoomed = table(*shop, "-f", "hybrid", "--strategy", "dcc", cwd=tmp_path)

    def suspects(rows):
        return {row["component"]: [row[c] for c in COUNTS] for row in rows if row["ef"] != "0"}

    assert suspects(zoomed) == suspects(plain) and "cart/items.c:4" in suspects(plain)
    pruned = {
        row["component"]: row["ep"] for row in zoomed if not re.search(r":\d", row["component"])
    }
    assert pruned == {"cart/deep/": "2", "view/": "2", "cart/tax.c": "2", "cart/items.c:drop": "2"}
    [replay] = table("eval", tmp_path / "plain.h5", "-f", "ochiai", "--strategy", "dcc")
    assert float(replay["report_percent"]) == pytest.approx(100 * len(zoomed) / len(plain))


def test_rounds_levels_and_filters(shop, tmp_path):
    def rounds(*flags):
        messages = run(*shop, "--strategy", "dcc", *flags, cwd=tmp_path).stderr
        return re.findall(r"round \d: (\d+ \w+, \d+)", messages)

    assert rounds("--min-score", 0.35) == [
        "4 folders, 10",
        "2 files, 6",
        "2 functions, 4",
        "4 lines, 2",
    ]
    assert rounds("--first-level", "file", "--last-level", "function", "--percentile", 90) == [
        "5 files, 10",
        "2 functions, 4",
    ]
    assert "--distinct" in refusal(*shop, "--strategy", "dcc", "--distinct", cwd=tmp_path, status=2)
    for threshold, choice in (1, "sfl"), (3, "dcc"):
        messages = run(*shop, "--strategy", "auto", "-E", threshold, cwd=tmp_path).stderr
        assert f"chose {choice}" in messages and ("round 1" in messages) == (choice == "dcc")


def test_a_replay_by_hand(tmp_path):
    names = ["a/x.c:1", "a/x.c:2", "a/y.c:1", "b/z.c:1", "b/z.c:2"]
    write_version(
        tmp_path, ["11000-", "10100+", "00011+", "00100+"], names, faults="a/x.c:2\t1\nb/z.c:1\t2\n"
    )
    [row] = table("eval", tmp_path, "-f", "ochiai", "--strategy", "dcc", "--per-version")
    # Folders take 4 runs and 4 hits, files 3 and 4, and lines 2 and 3. There are no functions.
    found = [
        float(row[name])
        for name in ("report_percent", "hits_percent", "runs_percent", "pruned_faults")
    ]
    assert found == pytest.approx([100 * 4 / 5, 100 * 11 / 7, 100 * 9 / 4, 1])
    assert (row["best_rank"], row["exam_best"]) == ("1", "20")


TREES = {
    "java": (
        {
            "a/A.java": """package shop; class A {
                A() {}
                void f() { class Local { void no() {} } new Thread() { public void run() {} }; }
                static class Inner { int g() { return 1; } }
            }""",
            "a/I.java": "package shop; interface I { void f(); void g(); void h(); }",
            "a/P.java": "package shop;\nrecord P(int x) {}",
            "b/Checks.java": "package shop.sub;\nclass Checks{\n@Test\nvoid a() {}\nvoid b() {}\n}",
            "b/Old.java": "package shop.sub; class Old extends TestCase { void testA() {} }",
            "b/CartTest.java": "package shop.sub; class CartTest { }\nclass Testament { }",
        },
        [[2, 1, 3, 0], [2, 1, 0, 0]],
        3,
    ),
    "c": (
        {
            "lib/a.c": "struct s { int x; };\nint f(a) int a; { return a; }\nint g(void) {}",
            "lib/a.h": "struct t { int x; }; int f();",
            "lib/b.c": "int h(void) { return 1; }",
            "tests/test_a.c": "int main(void) { return 0; }",
        },
        [[2, 1], [1]],
        1,
    ),
    "c++": (
        {
            "a.hpp": "namespace n { class A { void f(); int g() { return 1; } }; class B {}; }",
            "a.cpp": "namespace n { void A::f() { struct L { void no() {} }; auto x = [] {}; } }",
            "main.cpp": "int main() {}",
        },
        [[2, 0], [1]],
        0,
    ),
}


@pytest.mark.parametrize("language", TREES)
def test_topology(tmp_path, language):
    files, packages, tests = TREES[language]
    folder = write_tree(tmp_path / "src", files)
    classes = sum(packages, [])
    spread = pstdev(classes) / sum(classes) + pstdev(map(len, packages)) / len(classes)
    write_tree(tmp_path, {"universe": "a\nb\n"})
    for flags, c, t, count in (
        ((), 100, 50, tests),
        (("-C", 2, "-T", 9, "--tests", 99), 2, 9, 99),
        (("--tests", tmp_path / "universe"), 100, 50, 2),
    ):
        [row] = table("topology", folder, *flags)
        score = spread + math.exp((1 - len(classes)) / c) + math.exp((1 - count) / t)
        assert [int(row[name]) for name in ("packages", "classes", "methods", "tests")] == [
            len(packages),
            len(classes),
            sum(classes),
            count,
        ]
        assert (float(row["score"]), row["choice"]) == (
            pytest.approx(score),
            "dcc" if score <= 1 else "sfl",
        )


def test_a_tree_without_source(tmp_path):
    assert "no Java, C++ or C source" in refusal(
        "topology", write_tree(tmp_path, {"a.py": "def f(): 1"})
    )


def test_a_global_lambda_is_zoomed_into(tmp_path):
    source = """auto fails = [](int n) {
        return n > 2;
    };
    int main(int n, char **) { return fails(n); }"""
    write_tree(tmp_path, {"a.cpp": source, "u": "a\na b\n"})
    flags = "run", "--source", "a.cpp", "--tests", "u"
    zoomed = table(*flags, "--strategy", "dcc", "-o", "s.h5", "--report", "r.xlsx", cwd=tmp_path)
    assert zoomed == table(*flags, cwd=tmp_path) and zoomed[0]["component"] == "a.cpp:2"
    assert "which tests are distinct" in refusal("rank", tmp_path / "s.h5", "--distinct")


def test_what_is_not_built_again_stays_in_the_report(tmp_path):
    files = {"a.c": "int f(void);\nint main() { return f(); }", "b.c": "int f() { return 1; }"}
    write_tree(tmp_path, {**files, "u": "x\n"})
    build = "test -e b.obj || { cc -c b.c -o b.obj; }; cc a.c b.obj -o tool"
    flags = "--build", build, "--program", "tool", "--tests", "u", "--first-level", "file"
    result = run("run", *flags, "--strategy", "dcc", "--format", "csv", cwd=tmp_path)
    assert ",b.c,1," in result.stdout and "b.c was not compiled again" in result.stderr

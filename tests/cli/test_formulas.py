"""The catalogue and users' formulas, against Python's decimals and against GZoltar."""
import ast
import math
import operator
import random
import re
from decimal import Decimal, Context, localcontext

import pytest
from support import MID, OUTSIDE, ROOT, needs_outside_data, read_tsv, refusal, run, table
from support import write_files, write_version

INFINITY, NAN = Decimal("inf"), Decimal("nan")
NOISE = Decimal("1e-60")


def add(a, b):
    total = a + b
    return Decimal(0) if total.is_finite() and abs(total) <= NOISE * abs(a) else total


def divide(a, b):
    return a if a == 0 and not b.is_nan() else a / b if b != 0 else a * INFINITY


def log(a):
    return Decimal(0) if add(a, Decimal(-1)) == 0 else a.ln()


def sign(a):
    return Decimal((a > 0) - (a < 0))


OPERATORS = {
    ast.Add: add,
    ast.Sub: lambda a, b: add(a, -b),
    ast.Mult: operator.mul,
    ast.Div: divide,
    ast.Pow: operator.pow,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
}
FUNCTIONS = {"sqrt": Decimal.sqrt, "abs": abs, "sign": sign, "min": min, "max": max, "log": log}


def evaluate(node, names):
    """The formula language is a subset of Python's, so Python's own parser reads it."""
    if isinstance(node, ast.Constant):
        return Decimal(str(node.value))
    if isinstance(node, ast.Name):
        return Decimal(names[node.id])
    if isinstance(node, ast.UnaryOp):
        return -evaluate(node.operand, names)
    if isinstance(node, ast.IfExp):
        test = evaluate(node.test, names)
        return test if test.is_nan() else evaluate(node.body if test else node.orelse, names)
    if isinstance(node, ast.BinOp):
        return OPERATORS[type(node.op)](evaluate(node.left, names), evaluate(node.right, names))
    parts = node.args if isinstance(node, ast.Call) else [node.left, *node.comparators]
    values = [evaluate(part, names) for part in parts]
    if any(value.is_nan() for value in values):
        return NAN
    if isinstance(node, ast.Call):
        return FUNCTIONS[node.func.id](*values)
    difference = 0 if values[0] == values[1] else add(values[0], -values[1])
    return Decimal(OPERATORS[type(node.ops[0])](difference, 0))


def oracle(expression, pairs, failing, passing):
    tree, scores = ast.parse(expression.replace("^", "**"), mode="eval").body, []
    with localcontext(Context(prec=80, traps=[])):
        for ef, ep in pairs:
            names = dict(
                ef=ef,
                ep=ep,
                nf=failing - ef,
                np=passing - ep,
                F=failing,
                P=passing,
                T=failing + passing,
            )
            score = evaluate(tree, names)
            undefined = score.is_nan() or (score == INFINITY and ef == 0)
            scores.append(-INFINITY if undefined else Context(prec=50).plus(score))
    return scores


def write_counts(folder, pairs, failing, passing, **files):
    rows = ["".join("01"[t < ef] for ef, _ in pairs) + "-" for t in range(failing)]
    rows += ["".join("01"[t < ep] for _, ep in pairs) + "+" for t in range(passing)]
    return write_version(folder, rows, [str(i) for i in range(len(pairs))], **files)


def check_against_oracle(folder, formulas, pairs, failing, passing):
    faults = random.Random(8).sample(range(len(pairs)), min(len(pairs), 6))
    for fault in faults:
        write_counts(folder / f"in/{fault}", pairs, failing, passing, faults=f"{fault}\n")
    write_files(folder, formulas="".join(f"{n}={e}\n" for n, e in formulas.items()))
    options = folder / "in", "--formula-file", folder / "formulas"
    ranked = {
        (r["formula"], int(r["component"])): r
        for r in table("rank", *options, "--select", faults[0])
    }
    placed = {
        (r["formula"], int(r["version"])): r for r in table("eval", *options, "--per-version")
    }
    for name, expression in formulas.items():
        scores = oracle(expression, pairs, failing, passing)
        for i, score in enumerate(scores):
            higher = [s for s in scores if s > score]
            ranks = str(len(higher) + 1), str(len(higher) + scores.count(score))
            row = ranked[name, i]
            assert (row["best_rank"], row["worst_rank"]) == ranks, (expression, pairs[i])
            assert math.isclose(float(row["score"]), score, rel_tol=3e-16), (expression, pairs[i])
            if row := placed.get((name, i)):
                assert (row["best_rank"], row["worst_rank"]) == ranks, (expression, pairs[i])
                assert int(row["dense_rank"]) == len(set(higher)) + 1, expression
                assert int(row["positive"]) == sum(s > 0 for s in scores)


def grid(failing, passing):
    return [(ef, ep) for ef in range(failing + 1) for ep in range(passing + 1)]


@pytest.mark.parametrize("failing, passing", [(8, 12), (3, 0), (1, 1)])
def test_the_catalogue_ties_exactly(tmp_path, failing, passing):
    catalogue = {row["name"]: row["expression"] for row in table("formulas")}
    assert len(catalogue) > 90
    check_against_oracle(tmp_path, catalogue, grid(failing, passing), failing, passing)


def random_expression(generator, size):
    if size <= 0:
        return generator.choice("ef ep nf np ef ep F P T 1 2 0.1 0.3".split())
    form = generator.choice(
        ["({}+{})", "({}-{})", "({}*{})", "({}/{})"] * 3
        + [
            "sqrt({})",
            "abs({})",
            "sign({})",
            "log({})",
            "(-{})",
            "({}^2)",
            "min({},{})",
            "max({},{})",
        ]
        + ["({}<{})", "({}=={})", "({} if {} else {})"]
    )
    count = form.count("{}")
    return form.format(*(random_expression(generator, (size - 1) // count) for _ in range(count)))


def test_random_formulas_tie_exactly(tmp_path):
    generator = random.Random(9)
    formulas = {f"f{i}": random_expression(generator, 3 + i % 14) for i in range(400)}
    check_against_oracle(tmp_path, formulas, grid(4, 6), 4, 6)


def test_scores_that_doubles_cannot_tell_apart(tmp_path):
    formulas = {
        "tiny": "ef+ep*1e-20",
        "cancels": "(ef+1e17)-1e17+ep/10",
        "huge": "(ef+ep/7)^400",
        "minute": "1/(2+ef+ep/7)^700",
        "integers": "1e16+ef-ep",
    }
    check_against_oracle(tmp_path, formulas, grid(7, 7), 7, 7)


def test_heuristic_3_by_its_groups(tmp_path):
    pairs = grid(9, 9)
    for row in table("rank", write_counts(tmp_path, pairs, 9, 18), "-f", "h3b"):
        ef, ep = pairs[int(row["component"])]
        failing = ([1] * 2 + [0.1] * 4 + [0.01] * 9)[:ef]
        passing = ([1] * (ef >= 2) + [0.1] * failing.count(0.1) + [0.001 * 9 / 18] * 9)[:ep]
        assert float(row["score"]) == pytest.approx(sum(failing) - sum(passing))


def agrees_with_gzoltar(name, row, theirs):
    """True too where the manual says that GZoltar computes something else."""
    ef, ep, nf = (int(row[count]) for count in ("ef", "ep", "nf"))
    ours = float(row["score"])
    if name == "barinel":
        h = 1 - ours if ef + ep else 0
        ours = h**ep * (1 - h) ** 11 if ef + ep else 0
    elif name == "sbi":
        ours = ef / (ef + nf)
    elif name == "dstar" and ep == nf == 0:
        return (ours, theirs) == (math.inf, 0)
    return math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=1e-15)


def test_gzoltars_own_rankings():
    folder = ROOT / "tests/samples/gzoltar17/gzoltar1.7.3"
    check_gzoltar_rankings(sorted(folder.glob("*.ranking.csv")), 16)


@needs_outside_data
def test_gzoltars_rankings_of_public_projects():
    check_gzoltar_rankings(sorted(OUTSIDE.glob("public/gzoltar17/*/*.ranking.csv")), 3)


def check_gzoltar_rankings(paths, count):
    assert len(paths) == count
    for path in paths:
        name = path.name.split(".")[0]
        theirs = dict(line.rsplit(";", 1) for line in path.read_text().splitlines()[1:])
        rows = table("rank", path.parent, "-f", name)
        assert len(rows) == len(theirs)
        assert [
            r for r in rows if not agrees_with_gzoltar(name, r, float(theirs[r["component"]]))
        ] == []


def test_gzoltars_formulas_on_a_grid(tmp_path):
    by_totals = {}
    for row in read_tsv(ROOT / "tests/samples/gzoltar17/formula-grid.tsv"):
        ef, ep, nf, np = (int(row.pop(count)) for count in ("ef", "ep", "nf", "np"))
        by_totals.setdefault((ef + nf, ep + np), {})[ef, ep] = row
    for (failing, passing), scores in by_totals.items():
        write_counts(tmp_path / f"{failing}_{passing}", list(scores), failing, passing)
    compared = 0
    for name in row:
        for ours in table("rank", tmp_path, "-f", name):
            totals = tuple(map(int, ours["version"].split("_")))
            theirs = by_totals[totals][int(ours["ef"]), int(ours["ep"])][name]
            assert agrees_with_gzoltar(name, ours, float(theirs)), (name, ours, theirs)
            compared += 1
    assert compared == 16 * 600


def test_lists_and_files_of_formulas(tmp_path):
    write_files(
        tmp_path, good="# mine\r\n\r\nB = min(ef, ep)  # note\r\nJaccard\r\n", bad="a=ef\nb=ef+*2\n"
    )
    rows = table(
        "eval",
        MID,
        "-f",
        "a=max(ef,ep,1),OP-2",
        "-f",
        "naish2",
        "--formula-file",
        tmp_path / "good",
    )
    assert [row["formula"] for row in rows] == ["a", "op2", "b", "jaccard"]
    assert "bad:2: formula 'b', column 6" in refusal(
        "eval", MID, "--formula-file", tmp_path / "bad"
    )
    assert "    x=ef+*2\n         ^\n" in refusal("eval", MID, "-f", "x=ef+*2", status=2)
    assert "two formulas are called 'op2'" in refusal("eval", MID, "-f", "op2=ef,op2", status=2)


def test_the_manuals_catalogue_is_the_programs():
    page = (ROOT / "docs/formulas.md").read_text()
    generated = re.sub(r" {2,}", " ", run("formulas", "--format", "markdown").stdout)
    assert page.endswith(re.sub("-{4,}", "---", generated)), "run scripts/update-docs"

"""Proposes mutations of one source. Each replaces some bytes, and keeps every line's number."""
from __future__ import annotations

import ast
import os
import re
from itertools import accumulate
from typing import Any

from .protocol import FOLDER, format_records, request

ORDERINGS = ("<", "<=", ">", ">=", "==", "!=")
OPPOSITES = {"==": "!=", "!=": "==", "is": "is not", "is not": "is", "in": "not in", "not in": "in"}
ARITHMETIC = {"+": "-", "-": "+", "*": "//", "/": "*", "//": "*", "%": "//", "|": "&", "&": "|"}
OTHER_NAMES_MAX = 3


class Mutator(ast.NodeVisitor):
    """It goes through the bodies of functions only, since all else runs before any test."""

    def __init__(self, text: bytes) -> None:
        self.text = text
        self.line_starts = [3 if text.startswith(b"\xef\xbb\xbf") else 0]
        self.line_starts += accumulate(map(len, text.splitlines(keepends=True)))
        self.statement: ast.stmt | None = None
        self.variables: list[str] | None = None  # of the function, so far
        self.records: dict[tuple[int, int, str], tuple[object, ...]] = {}

    def start(self, node: Any) -> int:
        return int(self.line_starts[node.lineno - 1] + node.col_offset)

    def end(self, node: Any) -> int:
        return int(self.line_starts[node.end_lineno - 1] + node.end_col_offset)

    def source(self, node: ast.AST) -> str:
        return self.text[self.start(node) : self.end(node)].decode()

    def propose(self, operator: str, start: int, end: int, replacement: str) -> None:
        old = self.text[start:end].decode()
        if self.variables is None or operator not in request.operators or replacement == old:
            return
        if old.count("\n") != replacement.count("\n"):
            return
        head = getattr(self.statement, "test", None) or getattr(self.statement, "iter", None)
        around = self.start(self.statement), max(self.end(head) if head else end, end)
        record = "mutation", operator, start, end, *around, replacement
        self.records.setdefault((start, end, replacement), record)

    def replace(self, operator: str, node: ast.AST, replacement: str) -> None:
        """Parentheses hold the line breaks that a shorter text lacks."""
        lacking = self.source(node).count("\n") - replacement.count("\n")
        if lacking > 0:
            replacement = "(" + replacement + "\n" * lacking + ")"
        self.propose(operator, self.start(node), self.end(node), replacement)

    def replace_between(self, operator: str, left: ast.AST, right: ast.AST, new: Any) -> None:
        """`new` gives the signs that may take the place of the one between two operands."""
        gap = self.text[self.end(left) : self.start(right)]
        sign = re.fullmatch(rb"([\s)\\]*)([^#()\\\n]*?)[\s(\\]*", gap)
        if sign:
            start = self.end(left) + sign.end(1)
            for other in new(sign[2].decode()):
                self.propose(operator, start, start + len(sign[2]), other)

    def visit(self, node: ast.AST) -> None:
        outer = self.statement
        if isinstance(node, ast.stmt):
            self.statement = node
        if isinstance(node, (ast.If, ast.While, ast.IfExp)):
            self.replace("force", node.test, f"not ({self.source(node.test)})")
            self.replace("force", node.test, "False")
            if not isinstance(node, ast.While):
                self.replace("force", node.test, "True")
        super().visit(node)
        self.statement = outer

    def visit_FunctionDef(self, node: Any) -> None:
        outer = self.variables
        self.variables = [each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)]
        for statement in node.body:
            self.visit(statement)
        self.variables = outer

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_JoinedStr(self, node: ast.AST) -> None:
        """Before Python 3.12, what is inside has no reliable position."""

    visit_match_case = visit_AnnAssign = visit_JoinedStr

    def visit_Name(self, node: ast.Name) -> None:
        if self.variables is None:
            return
        if isinstance(node.ctx, ast.Store) and node.id not in self.variables:
            self.variables.append(node.id)
        elif isinstance(node.ctx, ast.Load) and node.id in self.variables and node.id != "self":
            others = [name for name in reversed(self.variables) if name not in (node.id, "self")]
            for other in others[:OTHER_NAMES_MAX]:
                self.replace("VRO", node, other)

    def visit_Constant(self, node: ast.Constant) -> None:
        if isinstance(node.value, bool):
            self.replace("LCO", node, str(not node.value))
        elif isinstance(node.value, int):
            self.replace("LCO", node, str(node.value + 1))
            self.replace("LCO", node, str(node.value - 1) if node.value else "(-1)")

    def visit_Compare(self, node: ast.Compare) -> None:
        def others(sign: str) -> tuple[str, ...]:
            return (OPPOSITES[sign],) if sign in OPPOSITES else ORDERINGS * (sign in ORDERINGS)

        for left, right in zip([node.left, *node.comparators], node.comparators):
            self.replace_between("LOR", left, right, others)
        self.generic_visit(node)

    def visit_BoolOp(self, node: ast.BoolOp) -> None:
        is_and = isinstance(node.op, ast.And)
        for left, right in zip(node.values, node.values[1:]):
            self.replace_between("LOR", left, right, lambda _: ["or" if is_and else "and"])
        for value in node.values:
            self.replace("MCO", value, str(is_and))
        self.generic_visit(node)

    def visit_BinOp(self, node: ast.BinOp) -> None:
        self.replace_between(
            "arithmetic", node.left, node.right, lambda sign: [ARITHMETIC.get(sign, sign)]
        )
        self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> None:
        for first, second in zip(node.args, node.args[1:]):
            gap = self.text[self.end(first) : self.start(second)].decode()
            if gap.strip() == ",":
                swapped = self.source(second) + gap + self.source(first)
                self.propose("AOI", self.start(first), self.end(second), swapped)
        self.generic_visit(node)

    def visit_Assign(self, node: ast.stmt) -> None:
        self.replace("LCO", node, "None")
        self.generic_visit(node)

    visit_AugAssign = visit_Assign

    def visit_Expr(self, node: ast.Expr) -> None:
        if isinstance(node.value, ast.Call):
            self.replace("force", node, "None")
        self.generic_visit(node)

    def visit_Return(self, node: ast.Return) -> None:
        if node.value:
            self.replace("NRO", node.value, "None")
        self.generic_visit(node)

    def visit_Break(self, node: ast.stmt) -> None:
        self.replace("CFD", node, "continue" if isinstance(node, ast.Break) else "break")
        self.replace("CFD", node, "pass")

    visit_Continue = visit_Break


def answer_request() -> None:
    (path,) = (source.path for source in request.sources.values() if source.replacement)
    with open(path, "rb") as file:
        mutator = Mutator(file.read())
    try:
        mutator.visit(ast.parse(mutator.text.decode("utf-8-sig"), path))
        answer = format_records(tuple(mutator.records.values()))
    except (SyntaxError, UnicodeError, RecursionError) as problem:
        answer = format_records((("error", problem),))
    with open(os.path.join(FOLDER, "answer"), "wb") as out:
        out.write(answer.encode())

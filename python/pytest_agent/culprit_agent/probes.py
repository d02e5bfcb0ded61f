"""Puts probes into a module's syntax tree.

A probe is `HITS[number] = 1`, where HITS is a constant of the compiled code. So the module gets no
new name, and debuggers and coverage tools can still trace it. Each statement has a probe, which
stands for all its lines. A part that may be passed over, such as the right side of `or`, has one of
its own if it starts a line.
"""
from __future__ import annotations

import ast
from typing import Any, NamedTuple

from .protocol import PLACEHOLDER, Source

MODULE = "<module>"

# These fields are not run as they are written, or must keep their text.
UNTOUCHED = {"annotation", "returns", "pattern", "type_params", "ctx", "op", "ops"}
BLOCKS = {"body", "orelse", "finalbody"}
OPTIONAL_PARTS: dict[type, tuple[str, ...]] = {
    ast.BoolOp: ("values",),
    ast.IfExp: ("body", "orelse"),
    ast.ListComp: ("elt",),
    ast.SetComp: ("elt",),
    ast.GeneratorExp: ("elt",),
    ast.DictComp: ("key", "value"),
    ast.comprehension: ("ifs",),
    ast.Assert: ("msg",),
    ast.ExceptHandler: ("type",),
}
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Scope(NamedTuple):
    function: str
    prefix: str  # of the names that are defined in it
    runs_once: bool


class Probe(NamedTuple):
    number: int
    scope: Scope


def count_leading(body: list[ast.stmt]) -> int:
    """A docstring and imports from __future__ must stay first."""
    first = body[0] if body else None
    value = first.value if isinstance(first, ast.Expr) else None
    count = int(isinstance(value, ast.Constant) and isinstance(value.value, str))
    while count < len(body) and getattr(body[count], "module", None) == "__future__":
        count += 1
    return count


def is_compiled_elsewhere(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    """Numba and its like would refuse a probe."""
    decorators = (getattr(decorator, "func", decorator) for decorator in function.decorator_list)
    names = (getattr(each, "attr", None) or getattr(each, "id", "") for each in decorators)
    return any(name in ("jit", "njit", "vectorize", "guvectorize", "cfunc") for name in names)


def runs_code(statement: ast.stmt, scope: Scope) -> bool:
    """A bare annotation does in a class, where it may declare a field."""
    is_bare_annotation = isinstance(statement, ast.AnnAssign) and not statement.value
    is_declaration = isinstance(statement, (ast.Global, ast.Nonlocal))
    return not is_declaration and (scope.runs_once or not is_bare_annotation)


def position(node: ast.AST) -> dict[str, Any]:
    line, column = node.lineno, node.col_offset
    return {"lineno": line, "end_lineno": line, "col_offset": column, "end_col_offset": column}


def probe_statement(number: int, node: ast.AST) -> ast.stmt:
    at = position(node)
    hits, index = ast.Constant(PLACEHOLDER, **at), ast.Constant(number, **at)
    return ast.Assign([ast.Subscript(hits, index, ast.Store(), **at)], ast.Constant(1, **at), **at)


def probe_expression(number: int, node: ast.expr) -> ast.expr:
    at = position(node)
    store = ast.Attribute(ast.Constant(PLACEHOLDER, **at), "__setitem__", ast.Load(), **at)
    call = ast.Call(store, [ast.Constant(number, **at), ast.Constant(1, **at)], [], **at)
    return ast.BoolOp(ast.Or(), [call, node], **at)


class Prober:
    def __init__(self, source: Source, tree: ast.Module, is_script: bool = False) -> None:
        self.source = source
        self.wants_lines = "line" in source.criteria
        self.wants_functions = "function" in source.criteria
        self.lines: dict[int, Probe] = {}
        self.functions: dict[int, Probe] = {}
        self.probe_body(tree, Scope(MODULE, "", runs_once=not is_script), 0)

    def records(self) -> tuple[tuple[object, ...], ...]:
        return tuple(
            ("probe", number, criterion, max(line, 1), int(scope.runs_once), scope.function, "")
            for criterion, probes in (("line", self.lines), ("function", self.functions))
            for line, (number, scope) in probes.items()
        )

    def claim(self, line: int, scope: Scope) -> Probe | None:
        """A new probe, unless one before it in the same function stands for its line."""
        known = self.lines.get(line)
        if not self.wants_lines or (known and known.scope is scope):
            return None
        self.lines[line] = Probe(self.source.line_number(line), scope)
        return self.lines[line]

    def probe_body(self, node: Any, scope: Scope, line: int | None) -> None:
        """Of a module, a class or a function. `line` is None for a class."""
        leading = count_leading(node.body)
        rest = node.body[leading:]
        entry = []
        if self.wants_functions and line is not None and rest:
            self.functions[line] = Probe(self.source.function_number(line), scope)
            entry = [probe_statement(self.functions[line].number, rest[0])]
        node.body[leading:] = entry + self.probe_block(rest, scope)

    def probe_block(self, block: list[ast.stmt], scope: Scope) -> list[ast.stmt]:
        probed = []
        for statement in block:
            if runs_code(statement, scope):
                probe = self.claim(statement.lineno, scope)
                if probe:
                    probed.append(probe_statement(probe.number, statement))
                self.visit(statement, self.lines.get(statement.lineno), scope)
            probed.append(statement)
        return probed

    def probe_part(self, node: ast.expr, around: Probe | None, scope: Scope) -> ast.expr:
        probe = None if isinstance(node, ast.Starred) else self.claim(node.lineno, scope)
        self.visit(node, probe or around, scope)
        return probe_expression(probe.number, node) if probe else node

    def visit_body(self, node: Any, around: Probe | None, scope: Scope) -> None:
        if isinstance(node, ast.Lambda):
            node.body = self.probe_part(node.body, around, scope._replace(runs_once=False))
        elif isinstance(node, ast.ClassDef):
            self.probe_body(node, scope._replace(prefix=f"{scope.prefix}{node.name}."), None)
        elif not is_compiled_elsewhere(node):
            name = scope.prefix + node.name
            self.probe_body(node, Scope(name, f"{name}.", False), node.lineno)

    def visit(self, node: Any, around: Probe | None, scope: Scope) -> None:
        if around and isinstance(node, ast.expr):
            self.lines.setdefault(node.lineno, around)
        if isinstance(node, (ast.Name, ast.Constant, ast.JoinedStr)):
            return
        has_scope = isinstance(node, (*FUNCTIONS, ast.ClassDef, ast.Lambda))
        optional = OPTIONAL_PARTS.get(type(node), ())
        for field in node._fields:
            value = getattr(node, field, None)
            if field in UNTOUCHED or not value or (has_scope and field == "body"):
                continue
            if field in optional and isinstance(value, list):
                value[:] = [self.probe_part(part, around, scope) for part in value]
            elif field in optional:
                setattr(node, field, self.probe_part(value, around, scope))
            elif field in BLOCKS:
                value[:] = self.probe_block(value, scope)
            else:
                for child in value if isinstance(value, list) else (value,):
                    if isinstance(child, ast.AST):
                        self.visit(child, around, scope)
        if has_scope:
            self.visit_body(node, around, scope)
        elif hasattr(node, "guard"):  # a case of a match counts as run when it is taken
            probe = self.claim(node.pattern.lineno, scope)
            node.body[:0] = [probe_statement(probe.number, node.pattern)] if probe else []

"""Making loaded functions record the branches that they take and the values that they compare.

Each function's code is swapped for a copy that calls the recorders. Nothing is imported again, so
a module is set up just as it is in a real run.
"""

from __future__ import annotations

import ast
import builtins
import contextlib
import datetime
import gc
import math
import tokenize
import types
from collections import Counter, deque
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice, takewhile
from operator import eq
from typing import Any

_TAKE, _LEFT, _RIGHT = "__harness_take__", "__harness_left__", "__harness_right__"
_NUMBERS = (int, float, Decimal)
_COLLECTIONS = (list, tuple, set, frozenset, dict)
_LONGEST_TEXT = 100
_MOST_MEMBERS = 16

trail: list[int] = []
"""The branches that were taken, in order."""
gaps: set[tuple[int, int, int]] = set()
"""For each comparison, on which side of equal it fell, and roughly how far."""
_operands: deque[tuple[Any, Any]] = deque(maxlen=256)
_lefts: dict[int, Any] = {}


def forget() -> None:
    trail.clear()
    gaps.clear()
    _operands.clear()


def compared() -> list[tuple[Any, Any]]:
    """The numbers and texts that were last compared with each other."""
    pairs = set()
    for left, right in _operands:
        for other in _members(right):
            pair = _plain(left), _plain(other)
            if None not in pair:
                pairs.add(pair)
    return sorted(pairs, key=repr)


def _members(value: Any) -> list[Any]:
    if type(value) is range:
        return [value.start, value.stop]
    return list(islice(value, _MOST_MEMBERS)) if type(value) in _COLLECTIONS else [value]


def _plain(value: Any) -> Any:
    kind = type(value)
    if kind in _NUMBERS:
        with contextlib.suppress(ArithmeticError, ValueError):
            return (value if kind is int else float(value)) if abs(value) < 1e30 else None
    if kind in (datetime.date, datetime.datetime):
        return value.isoformat()
    return value if kind is str and len(value) <= _LONGEST_TEXT else None


def _left(site: int, value: Any) -> Any:
    _lefts[site] = value
    return value


def _right(site: int, right: Any) -> Any:
    left: Any = _lefts.get(site)
    _lefts[site + 1] = right  # In `a < b < c`, it is the next comparison's left.
    _operands.append((left, right))
    if type(left) in _NUMBERS and type(right) in _NUMBERS:
        try:
            fraction, exponent = math.frexp(float(left) - float(right))
        except (OverflowError, ValueError):
            return right
        sign = (fraction > 0) - (fraction < 0)
        gaps.add((site, sign, exponent if -8 < exponent < 24 else 24))
    elif type(left) is str and type(right) is str and len(left) > 1 and left[0] == right[:1]:
        gaps.add((site, 2, len(list(takewhile(bool, map(eq, left[:16], right))))))
    return right


def instrument(files: list[str]) -> dict[str, range]:
    """Returns the numbers of each file's branches."""
    vars(builtins).update({_TAKE: trail.append, _LEFT: _left, _RIGHT: _right})
    recording, branches = _Recording(), {}
    codes: list[types.CodeType] = []
    for file in files:
        first = recording.branches
        with contextlib.suppress(OSError, SyntaxError, ValueError, RecursionError):
            with tokenize.open(file) as source:
                tree = ast.fix_missing_locations(recording.visit(ast.parse(source.read())))
            codes += _nested(compile(tree, file, "exec", dont_inherit=True))
            branches[file] = range(first, recording.branches)
    counts = Counter(map(_place, codes))  # Two lambdas on one line cannot be told apart.
    by_place = {_place(code): code for code in codes if counts[_place(code)] == 1}
    for each in gc.get_objects():
        if type(each) is types.FunctionType and _place(each.__code__) in by_place:
            each.__code__ = by_place[_place(each.__code__)]
    return branches


def _place(code: types.CodeType) -> tuple[object, ...]:
    return code.co_filename, code.co_firstlineno, code.co_name, code.co_freevars


def _nested(code: types.CodeType) -> Iterator[types.CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield constant
            yield from _nested(constant)


class _Recording(ast.NodeTransformer):
    """Adds the recorders to all that is inside a function."""

    def __init__(self) -> None:
        self.branches = self._sites = self._depth = 0

    def visit(self, node: Any) -> Any:
        is_function = isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda))
        self._depth += is_function
        self.generic_visit(node)
        if self._depth:
            self._record(node)
        self._depth -= is_function
        return node

    def _record(self, node: Any) -> None:
        kind = type(node).__name__
        if kind in ("If", "For", "While", "ExceptHandler", "match_case"):
            node.body.insert(0, ast.Expr(self._take()))
            if kind == "If":
                node.orelse.insert(0, ast.Expr(self._take()))
        elif kind in ("FunctionDef", "AsyncFunctionDef"):
            node.body.insert(int(ast.get_docstring(node) is not None), ast.Expr(self._take()))
        elif kind == "IfExp":
            node.body, node.orelse = self._taken(node.body), self._taken(node.orelse)
        elif kind == "BoolOp":
            node.values[1:] = map(self._taken, node.values[1:])
        elif kind in ("ListComp", "SetComp", "GeneratorExp"):
            node.elt = self._taken(node.elt)
        elif kind == "Compare" and not isinstance(node.ops[0], (ast.Is, ast.IsNot)):
            node.left, *node.comparators = self._compared(node.left, *node.comparators)
        elif kind == "Call" and _tests_an_end(node):
            node.func.value, node.args[0] = self._compared(node.func.value, node.args[0])

    def _compared(self, left: ast.expr, *others: ast.expr) -> list[ast.expr]:
        first, self._sites = self._sites, self._sites + len(others) + 1
        rights = (_call(_RIGHT, site, value) for site, value in enumerate(others, first))
        return [_call(_LEFT, first, left), *rights]

    def _take(self) -> ast.expr:
        self.branches += 1
        return _call(_TAKE, self.branches - 1)

    def _taken(self, value: ast.expr) -> ast.expr:
        return ast.BoolOp(ast.Or(), [self._take(), value])


def _tests_an_end(call: ast.Call) -> bool:
    is_plain = len(call.args) == 1 and not isinstance(call.args[0], ast.Starred)
    return is_plain and getattr(call.func, "attr", "") in ("startswith", "endswith")


def _call(name: str, number: int, *values: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(name, ast.Load()), [ast.Constant(number), *values], [])

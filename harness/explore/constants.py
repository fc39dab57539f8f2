"""The numbers, texts and patterns that are written in the two sides' code."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Generic, TypeVar

from harness.explore import patterns
from harness.sides import is_own_code

T = TypeVar("T")
Constant = int | float | str

_MOST_BYTES = 2**20
_LONGEST_WORD = 60
_LITERAL = re.compile(
    r"""(?P<quote>["'`])(?P<text>(?:\\.|(?!(?P=quote))[^\\\n]){0,200})(?P=quote)"""
    r"|(?<=[(=,~])\s*/(?P<pattern>(?:\\.|[^/\\\n]){1,200})/"
    r"|(?<![\w.])(?P<number>\d[\d_]{0,20})(?P<fraction>\.\d{1,20})?"
)


class Choices(Generic[T]):
    """Each list is drawn from as often as any other, however short it is."""

    def __init__(self, lists: Iterable[list[T]], otherwise: list[T]) -> None:
        self._lists = [each for each in lists if each] or [otherwise]

    def __bool__(self) -> bool:
        return bool(self._lists[0])

    def draw(self, random: Random) -> T:
        return random.choice(random.choice(self._lists))


class Constants:
    """What the sides' code has written in it, as values to put into inputs.

    The project's own are drawn more often than a library's, and those of one side only most often.
    """

    def __init__(self, legacy: Sequence[Path], rewrite: Sequence[Path], root: Path) -> None:
        written = {file: _written_in(file) for file in [*legacy, *rewrite]}
        old, new = (
            {each for file in side if is_own_code(file, root) for each in written[file]}
            for side in (legacy, rewrite)
        )
        every = set[Constant]().union(*written.values())
        lists = [sorted(each, key=repr) for each in (old ^ new, old | new, every, every)]
        self.numbers: Choices[float] = Choices(map(_numbers, lists), [0, 1, 10, 100])
        self.words = Choices(map(_words, lists), ["a", "b"])
        self.named = {word.lower() for word in _words(lists[1])}
        self.patterns = Choices[patterns.Pattern](map(_patterns, lists[:3]), [])
        self.letters = Choices((sorted({*"".join(_words(each))}) for each in lists), ["a", "b"])


def _numbers(constants: list[Constant]) -> list[float]:
    return [each for each in constants if not isinstance(each, str) and abs(each) < 1e30]


def _words(constants: list[Constant]) -> list[str]:
    return [each for each in constants if isinstance(each, str) and 0 < len(each) <= _LONGEST_WORD]


def _patterns(constants: list[Constant]) -> list[patterns.Pattern]:
    found = (patterns.parsed(each) for each in constants if isinstance(each, str))
    return [each for each in found if each is not None]


def _written_in(file: Path) -> set[Constant]:
    if not file.is_file() or file.stat().st_size > _MOST_BYTES:
        return set()
    source = file.read_text("utf-8-sig", errors="replace")
    try:
        return set(_in_python(source))
    except (SyntaxError, ValueError, RecursionError):
        return set() if "\0" in source else set(_in_any_language(source))


def _in_python(source: str) -> Iterator[Constant]:
    with warnings.catch_warnings(action="ignore"):
        nodes = list(ast.walk(ast.parse(source)))
    prose: set[ast.AST] = {node.value for node in nodes if isinstance(node, ast.Expr)}
    prose.update(part for node in nodes if isinstance(node, ast.Raise) for part in ast.walk(node))
    for node in nodes:
        if isinstance(node, ast.Constant) and node not in prose:
            if isinstance(node.value, bytes):
                yield node.value.decode("latin-1")
            elif isinstance(node.value, Constant) and not isinstance(node.value, bool):
                yield node.value


def _in_any_language(source: str) -> Iterator[Constant]:
    for found in _LITERAL.finditer(source):
        if whole := (found["number"] or "").replace("_", ""):
            yield float(whole + found["fraction"]) if found["fraction"] else int(whole)
        else:
            yield found["pattern"] or found["text"]

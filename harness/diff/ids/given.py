"""The ids that a case was given. They are not fresh, so each must stay itself."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from harness.diff.id_marks import Id
from harness.rules import IdPattern

_WORD_START = re.compile(r"(?<![^\W_])\S")
_LONGEST_CHANCE_NUMBER = 5

Inputs = Callable[[], Iterable[bytes]]
"""Reads all that a case was given. It is called only if the outputs hold ids."""
_inputs: ContextVar[Inputs] = ContextVar("inputs", default=tuple)


@contextmanager
def with_inputs(inputs: Inputs) -> Iterator[None]:
    """Every comparison in the block is of the case that has these inputs."""
    token = _inputs.set(inputs)
    try:
        yield
    finally:
        _inputs.reset(token)


def given_ids(ids: set[Id], patterns: Collection[IdPattern], fixed: Collection[str]) -> set[Id]:
    """Those of `ids` that `patterns` may have matched and that are in the inputs, in any case.

    An id is bound in the same way by the `fixed` texts of the outputs, which no renaming reaches.
    """
    namespaces = {each.namespace for each in patterns}
    sought = {text.casefold() for namespace, text in ids if namespace in namespaces}
    found: set[Id] = set()
    for text in _texts(fixed) if sought else ():
        for each in patterns:
            found |= {(each.namespace, match[0].casefold()) for match in each.regex.finditer(text)}
        words = _standing_alone(sought - {text for _, text in found}, text.casefold())
        found |= {(namespace, word) for word in words for namespace in namespaces}
    return {each for each in ids if (each[0], each[1].casefold()) in found}


def _texts(fixed: Collection[str]) -> Iterator[str]:
    yield "\n".join(fixed)
    for content in _inputs.get()():
        yield content.decode(errors="replace")


def _standing_alone(sought: set[str], text: str) -> set[str]:
    """An expression with `^` or a look-behind does not match an id that stands elsewhere."""
    sought = {each for each in sought if len(each) > _LONGEST_CHANCE_NUMBER or not each.isdigit()}
    return {
        word
        for length in set(map(len, sought))
        for start in map(re.Match.start, _WORD_START.finditer(text))
        if (word := text[start : start + length]) in sought
        and not text[start + length : start + length + 1].isalnum()
    }

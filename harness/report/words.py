"""The two values of a difference, with the words that changed marked and long stretches folded."""

import json
import os
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from rapidfuzz.distance import Indel

from harness.model import Difference
from harness.report.phrases import NOTHING
from harness.wording import visible

_WORD = re.compile(r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?(?!\w)|\w{1,40}|.", re.DOTALL)
_CONTEXT = 60
_ALIGNED = 20_000


class Piece(NamedTuple):
    kind: Literal["same", "changed", "folded", "note"]
    text: str
    """Safe to print. It may hold line ends."""


def marked(found: Difference, limit: int, unfoldable: int = 0) -> tuple[list[Piece], list[Piece]]:
    """About `limit` characters a side. A fold keeps its text while `unfoldable` lasts."""
    legacy, rewrite = _texts(found)
    ours, theirs = _stretches(legacy or "", rewrite or "")
    absent = [Piece("note", NOTHING)]
    return (
        absent if legacy is None else list(_pieces(ours, limit, unfoldable)),
        absent if rewrite is None else list(_pieces(theirs, limit, unfoldable)),
    )


def _texts(found: Difference) -> list[str | None]:
    """Strings lose their quotes and escapes, unless only those tell them from something else."""
    sides = [found.legacy_json, found.rewrite_json]
    if all(side is None or (side.startswith('"') and side[1:-1].strip()) for side in sides):
        return [side and json.loads(side) for side in sides]
    return sides


_Stretches = list[tuple[bool, str]]


def _stretches(legacy: str, rewrite: str) -> tuple[_Stretches, _Stretches]:
    """Each side as runs of text, each with whether it changed."""
    start = max(0, len(os.path.commonprefix([legacy, rewrite])) - _CONTEXT)  # noqa: RUF071
    words = [_WORD.findall(text[start : start + _ALIGNED]) for text in (legacy, rewrite)]
    sides: tuple[_Stretches, _Stretches] = ([(False, legacy[:start])], [(False, rewrite[:start])])
    for tag, a, b, c, d in Indel.opcodes(*words).as_list():
        between_changes = words[0][a:b] == [" "] and a > 0 and b < len(words[0])
        for side, run in zip(sides, (words[0][a:b], words[1][c:d]), strict=True):
            _extend(side, tag != "equal" or (between_changes and side[-1][0]), "".join(run))
    rests = [text[start + _ALIGNED :] for text in (legacy, rewrite)]
    for side, rest in zip(sides, rests, strict=True):
        _extend(side, rests[0] != rests[1], rest)
    return sides


def _extend(side: _Stretches, changed: bool, text: str) -> None:
    if side[-1][0] == changed:
        side[-1] = (changed, side[-1][1] + text)
    elif text:
        side.append((changed, text))


def _pieces(stretches: _Stretches, room: int, unfoldable: int) -> Iterator[Piece]:
    for index, (changed, text) in enumerate(stretches):
        if room <= 0:
            yield _left_out(sum(len(text) for _, text in stretches[index:]))
            return
        kind: Literal["changed", "same"] = "changed" if changed else "same"
        head, tail = (room, 0) if changed else (_CONTEXT, _CONTEXT)
        if len(text) <= head + tail + _CONTEXT:
            yield from [Piece(kind, _shown(text, changed))] if text else []
        else:
            middle = text[head : len(text) - tail]
            yield Piece(kind, _shown(text[:head], changed))
            kept = len(middle) <= unfoldable and not changed
            unfoldable -= len(middle) * kept
            yield Piece("folded", _shown(middle, changed)) if kept else _left_out(len(middle))
            yield from [Piece(kind, _shown(text[-tail:], changed))] if tail else []
        room -= min(len(text), head + tail)


def _left_out(size: int) -> Piece:
    return Piece("note", f" … {size:,} characters … ")


def _shown(text: str, changed: bool) -> str:
    """A changed space or line end has no ink of its own, so it is given some."""
    lines = [visible(line) for line in text.split("\n")]
    if changed and not text.strip():
        lines = [line.replace(" ", "·") for line in lines]
    return ("↵\n" if changed else "\n").join(lines)

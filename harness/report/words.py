"""The two values of a difference, with the words that changed marked and long stretches folded."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from rapidfuzz.distance import Indel, Postfix, Prefix

from harness.model import Difference
from harness.report.retelling import retold
from harness.wording import legible, spelt_out

_WORD = re.compile(r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?(?!\w)|[\w\u200c\u200d]{1,40}|.", re.DOTALL)
_CONTEXT = 60
_WINDOW = 20_000
"""Characters that are aligned at a time. The work grows with its square."""
_MOST_WINDOWS = 25
_TAB = "⇥"


class Piece(NamedTuple):
    kind: Literal["same", "changed", "folded", "note"]
    text: str
    """It has no control character but line ends."""


class _Stretch(NamedTuple):
    changed: bool
    text: str


def marked(found: Difference, limit: int, unfoldable: int = 0) -> tuple[list[Piece], list[Piece]]:
    """About `limit` characters a side. A fold keeps its text while `unfoldable` lasts."""
    legacy, rewrite = _texts(found)
    ours, theirs = _told_apart(_stretches(legacy or "", rewrite or "", limit))
    absent = [Piece("note", retold(found).absent)]
    return (
        absent if legacy is None else list(_pieces(ours, limit, unfoldable)),
        absent if rewrite is None else list(_pieces(theirs, limit, unfoldable)),
    )


def direction(*texts: str) -> Literal["ltr", "rtl"]:
    """That of most letters, since the first may be of a Latin word. JSON and markup keep theirs."""
    sample = "".join(text[:_WINDOW] for text in texts)
    if sample.isascii() or sample.startswith(("{", "[", "<")):
        return "ltr"
    letters = Counter(map(unicodedata.bidirectional, sample))
    return "rtl" if letters["R"] + letters["AL"] > letters["L"] else "ltr"


def direction_of(found: Difference) -> Literal["ltr", "rtl"]:
    """One for both values, so that they can be read side by side."""
    return direction(*filter(None, _texts(found)))


def _texts(found: Difference) -> list[str | None]:
    """Strings lose their quotes and escapes, unless only those tell them from something else."""
    told = retold(found)
    sides = [told.legacy, told.rewrite]
    if all(side is None or (side.startswith('"') and side[1:-1].strip()) for side in sides):
        return [side and json.loads(side) for side in sides]
    return sides


def _stretches(legacy: str, rewrite: str, limit: int) -> list[list[_Stretch]]:
    """Each side as runs of text. Once there are changes enough to fill `limit`, the rest is one."""
    sides = [[_Stretch(False, "")], [_Stretch(False, "")]]
    for _ in range(_MOST_WINDOWS):
        if legacy == rewrite or len(sides[0]) > limit:
            break
        runs = list(_first_runs(legacy, rewrite))
        for index, (changed, *texts) in enumerate(runs):
            between_changes = texts[0] == " " and index < len(runs) - 1
            for side, text in zip(sides, texts, strict=True):
                _extend(side, changed or (between_changes and side[-1].changed), text)
        legacy = legacy[sum(len(ours) for _, ours, _ in runs) :]
        rewrite = rewrite[sum(len(theirs) for _, _, theirs in runs) :]
    for side, rest in zip(sides, (legacy, rewrite), strict=True):
        _extend(side, legacy != rewrite, rest)
    return sides


def _first_runs(legacy: str, rewrite: str) -> Iterator[tuple[bool, str, str]]:
    """Aligns the window at the first change. Each run is whether it changed, and its two texts."""
    start = max(0, Prefix.similarity(legacy, rewrite) - _CONTEXT)
    yield False, legacy[:start], rewrite[:start]
    rests = legacy[start:], rewrite[start:]
    shared_end = max(0, Postfix.similarity(*rests) - _CONTEXT)
    sizes = [len(rest) - shared_end for rest in rests]
    ours, theirs = (
        _WORD.findall(rest, 0, min(size, _WINDOW)) for rest, size in zip(rests, sizes, strict=True)
    )
    for tag, a, b, c, d in Indel.opcodes(ours, theirs).as_list():
        # The window cuts the two at unlike words, so changes towards its end may not be real.
        if max(sizes) > _WINDOW and (a > len(ours) * 0.75 or c > len(theirs) * 0.75):
            return
        yield tag != "equal", "".join(ours[a:b]), "".join(theirs[c:d])


def _extend(side: list[_Stretch], changed: bool, text: str) -> None:
    if side[-1].changed == changed:
        side[-1] = _Stretch(changed, side[-1].text + text)
    elif text:
        side.append(_Stretch(changed, text))


def _told_apart(sides: list[list[_Stretch]]) -> list[list[_Stretch]]:
    """Where a change is shown with an escape, a real backslash is doubled so as not to mimic it."""
    changes = "".join(text for side in sides for changed, text in side if changed)
    changes = changes.replace("\n", "").replace("\t", "")
    if "\\" not in changes or spelt_out(changes) == changes:
        return sides
    return [
        [_Stretch(changed, text.replace("\\", "\\\\") if changed else text) for changed, text in s]
        for s in sides
    ]


def _pieces(stretches: list[_Stretch], room: int, unfoldable: int) -> Iterator[Piece]:
    for index, (changed, text) in enumerate(stretches):
        if room <= 0:
            yield _left_out(stretches[index:])
            return
        kind: Literal["changed", "same"] = "changed" if changed else "same"
        head, tail = (room, 0) if changed else (_CONTEXT, _CONTEXT)
        if len(text) <= head + tail + _CONTEXT:
            yield from [Piece(kind, _shown(text, changed))] if text else []
        else:
            middle = text[head : len(text) - tail]
            yield Piece(kind, _shown(text[:head], changed))
            if len(middle) <= unfoldable and not changed:
                unfoldable -= len(middle)
                yield Piece("folded", _shown(middle, changed))
            else:
                yield _left_out([_Stretch(changed, middle)])
            yield from [Piece(kind, _shown(text[-tail:], changed))] if tail else []
        room -= min(len(text), head + tail)


def _left_out(stretches: list[_Stretch]) -> Piece:
    size = sum(len(text) for _, text in stretches)
    more = ", with more changes" if any(changed for changed, _ in stretches) else ""
    return Piece("note", f" … {size:,} characters{more} … ")


def _shown(text: str, changed: bool) -> str:
    """A changed space or line end has no ink of its own, so it is given some."""
    lines = text.replace("\t", _TAB).split("\n")
    if not changed:
        return "\n".join(map(legible, lines))
    shown = "↵\n".join(map(spelt_out, lines))
    return shown if text.strip() else shown.replace(" ", "·")

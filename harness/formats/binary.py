"""Bytes, which are exact. A large file is never held in memory whole."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from random import Random

from harness.diff import UNKNOWN, WHOLE, Found, Unknown
from harness.formats.base import WHOLE_OUTPUT_OPTIONS, Format
from harness.formats.changes import Edits, to
from harness.formats.context import Context
from harness.formats.text import Lines, Text
from harness.model import BLOCK_BYTES, Kind, Output
from harness.rules import Option, OutputRules, PlaceKind, Policy, Purpose
from harness.values import Value, fingerprint

_MOST_TEXT_BYTES = 8 << 20
_TEXT = Text()


class Digest(Format[Output]):
    """Any change is one difference, between the sizes and digests of the two files."""

    def read(self, output: Output, context: Context) -> Output:
        return output

    def compare(self, legacy: Output, rewrite: Output, context: Context) -> None:
        if legacy != rewrite:
            report_bytes(legacy, rewrite, "bytes changed", context)

    def takes(self, option: Option) -> bool:
        return option.name in WHOLE_OUTPUT_OPTIONS

    def find(self, document: Output, kind: PlaceKind, place: str) -> Iterator[Found]:
        yield Found(WHOLE, WHOLE, fingerprint(document) if document.size else "")

    def changes(self, document: Output, random: Random) -> Edits[bytes]:
        content = document.read()
        at = random.randrange(len(content) or 1)

        def with_byte(byte: bytes) -> bytes:
            return content[:at] + byte + content[at + 1 :]

        others = {"byte changed": bytes([content[at] ^ 1]), "byte dropped": b""} if content else {}
        return content, [to(kind, WHOLE, byte).then(with_byte) for kind, byte in others.items()]


class Bytes(Digest):
    """The format of any other output. It is as exact, but text is told by the lines that differ."""

    def compare(self, legacy: Output, rewrite: Output, context: Context) -> None:
        if legacy == rewrite:
            return
        exact = _exactly(context.output, context.rules.policy)
        if (ours := _lines(legacy, exact)) and (theirs := _lines(rewrite, exact)):
            _TEXT.compare(ours, theirs, exact)
        context.collector.differences += exact.collector.differences
        if not exact.collector.differences:
            super().compare(legacy, rewrite, context)

    def value_at(self, document: Output, path: str) -> Value | Unknown:
        lines = _lines(document, _exactly("", Policy()))
        return _TEXT.value_at(lines, path) if lines else UNKNOWN


def _exactly(name: str, policy: Policy) -> Context:
    """Of `policy`, only `hard` is left."""
    owners = {option: rule for option, rule in policy.owners.items() if option == "hard"}
    return Context(
        OutputRules(
            *(name, [], Policy(hard=policy.hard, owners=owners)),
            format="bytes",
            places=(),
            purpose=Purpose.BASELINE,
            side="rewrite",
            noise={},
        )
    )


def _lines(output: Output, context: Context) -> Lines | None:
    """Line ends and a byte-order mark stay in the text, since they count."""
    if output.size > _MOST_TEXT_BYTES or b"\0" in (content := output.read()):
        return None
    try:
        return _TEXT.lines_of(content.decode(), context)
    except UnicodeDecodeError:
        return None


def report_bytes(legacy: Output, rewrite: Output, message: str, context: Context) -> None:
    offset = _shared_length(legacy.blocks(), rewrite.blocks())
    context.collector.add(
        *(WHOLE, WHOLE, Kind.CHANGED, fingerprint(legacy), fingerprint(rewrite), message),
        context.rules.policy,
        detail=f"the first difference is at offset {offset}",
        option="identical",
    )


def byte_change(legacy: Output, rewrite: Output) -> str:
    """What both start and end with is left out, so that it may change on both sides alike."""
    start = _shared_length(legacy.blocks(), rewrite.blocks())
    tail = _shared_length(*(_backwards(side, start, side.size) for side in (legacy, rewrite)))
    both = hashlib.sha256()
    for side in (legacy, rewrite):
        middle = hashlib.sha256()
        for block in _backwards(side, start, side.size - tail):
            middle.update(block)
        both.update(middle.digest())
    return both.hexdigest()


def _backwards(output: Output, start: int, end: int) -> Iterator[bytes]:
    with output.open() as stream:
        for stop in range(end, start, -BLOCK_BYTES):
            first = stream.seek(max(start, stop - BLOCK_BYTES))
            yield stream.read(stop - first)[::-1]


def _shared_length(ours: Iterable[bytes], theirs: Iterable[bytes]) -> int:
    length = 0
    for a, b in zip(ours, theirs, strict=False):
        if a != b:
            return length + len(os.path.commonprefix([a, b]))  # noqa: RUF071 - bytes, not paths
        length += len(a)
    return length

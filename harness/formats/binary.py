"""Bytes, which are exact, and are never held in memory whole."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from random import Random

from harness.diff import WHOLE, Found
from harness.formats.base import Format
from harness.formats.changes import Edits, to
from harness.formats.context import Context
from harness.model import BLOCK_BYTES, Kind, Output
from harness.rules import Option, PlaceKind
from harness.values import fingerprint


class Digest(Format[Output]):
    """Any change is one difference, between the sizes and digests of the two files."""

    def read(self, output: Output, context: Context) -> Output:
        return output

    def compare(self, legacy: Output, rewrite: Output, context: Context) -> None:
        if legacy != rewrite:
            report_bytes(legacy, rewrite, "bytes changed", context)

    def takes(self, option: Option) -> bool:
        return option.name in ("compare", "class", "hard", "identical", "format")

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
    """The format of any other output."""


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

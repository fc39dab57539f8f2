"""Bytes, which are exact."""

import hashlib
from collections.abc import Iterable, Iterator

from harness.diff import WHOLE, Found
from harness.formats.base import Context, Format
from harness.model import Kind
from harness.rules import Check
from harness.values import fingerprint

_BLOCK = 1 << 16


class Bytes(Format):
    def read(self, content: bytes, context: Context) -> bytes:
        return content

    def compare(self, legacy: bytes, rewrite: bytes, context: Context) -> None:
        if legacy != rewrite:
            report_bytes(legacy, rewrite, "bytes changed", context)

    def find(self, document: bytes, check: Check, places: Iterable[str]) -> Iterator[Found]:
        yield Found(WHOLE, WHOLE, fingerprint(document) if document else "")


def report_bytes(legacy: bytes, rewrite: bytes, message: str, context: Context) -> None:
    context.collector.add(
        WHOLE,
        WHOLE,
        Kind.CHANGED,
        fingerprint(legacy),
        fingerprint(rewrite),
        message,
        context.rules.policy,
        detail=f"the first difference is at offset {_first_unlike(legacy, rewrite)}",
        option="identical",
    )


def byte_change(legacy: bytes, rewrite: bytes) -> str:
    """What both start and end with is left out, so that it may change on both sides alike."""
    start = _first_unlike(legacy, rewrite)
    backwards = legacy[start:][::-1], rewrite[start:][::-1]
    shared_end = _first_unlike(*backwards)
    ours, theirs = (hashlib.sha256(side[shared_end:]).digest() for side in backwards)
    return hashlib.sha256(ours + theirs).hexdigest()


def _first_unlike(a: bytes, b: bytes) -> int:
    offset, end = 0, min(len(a), len(b))
    for step in (_BLOCK, 256, 1):
        while offset + step <= end and a[offset : offset + step] == b[offset : offset + step]:
            offset += step
    return offset

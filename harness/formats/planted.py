"""The changes that an audit plants in an output. Each is one that its format alone would notice."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain, zip_longest
from random import Random
from typing import Any

from harness.formats import data_changes as data
from harness.formats import plain_changes as plain
from harness.formats.changes import Change, Edits
from harness.formats.markup import changes as markup
from harness.formats.table import changes as table

_BY_FORMAT: dict[str, Callable[[Any, Random], Edits[str]]] = {
    "json": data.in_json,
    "jsonl": data.in_json_lines,
    "csv": table.in_table,
    "html": markup.in_markup,
    "svg": markup.in_markup,
    "xml": markup.in_markup,
    "text": plain.in_text,
}


def changes_in(
    format: str, document: Any, content: bytes, encoding: str | None, random: Random, most: int
) -> tuple[bytes, list[Change[bytes]]]:
    """The output as it is written back unchanged, and some changes to that.

    Holding each change against the first means that writing it back can never pass for a catch.
    """
    if format == "bytes":
        return content, _spread(plain.in_bytes(content, random), random, most)
    if format not in _BY_FORMAT:
        return content, []

    def encoded(text: str) -> bytes:
        # The byte-order mark outranks whatever encoding a page declares.
        return text.encode(encoding or "utf-8-sig", "xmlcharrefreplace")

    unchanged, changes = _BY_FORMAT[format](document, random)
    return encoded(unchanged), [change.then(encoded) for change in _spread(changes, random, most)]


def _spread(changes: Iterable[Change[Any]], random: Random, most: int) -> list[Change[Any]]:
    """One of each kind at each pattern. Where that is too many, the kinds take turns."""
    kinds: dict[str, dict[str, list[Change[Any]]]] = defaultdict(lambda: defaultdict(list))
    for change in changes:
        kinds[change.kind][change.pattern].append(change)
    chosen = [[random.choice(alike) for alike in kind.values()] for kind in kinds.values()]
    turns = zip_longest(*(random.sample(kind, len(kind)) for kind in chosen))
    return [change for change in chain.from_iterable(turns) if change][:most]

"""JSON, JSON Lines, and any other format that holds such data."""

import json
from abc import abstractmethod
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from random import Random
from typing import Any

from harness.diff import Found, Prepared, Unknown, Walker, find_values, value_at_path
from harness.formats.base import Format
from harness.formats.changes import Edits
from harness.formats.context import Context
from harness.formats.cutting import Holds, cut_json_text
from harness.formats.data_changes import in_value
from harness.model import Output
from harness.rules import PlaceKind
from harness.values import Value, dump, from_python, parse_json

MOST_NAMES = 20_000


class PathFormat(Format[Prepared]):
    """A format whose content is a JSON value, and so is under the `path` rules."""

    places = ("path",)
    max_bytes = 256 << 20

    @abstractmethod
    def parse(self, text: str, context: Context) -> Value: ...

    @abstractmethod
    def write(self, value: Value) -> str: ...

    def read(self, output: Output, context: Context) -> Prepared:
        value = self.parse(context.decode(output.read()), context)
        root = context.rules.root.with_field_names(context.field_names)
        return Prepared(value, root, side=context.side)

    def compare(self, legacy: Prepared, rewrite: Prepared, context: Context) -> None:
        Walker(context.collector).compare(legacy, rewrite)

    def find(self, document: Prepared, kind: PlaceKind, place: str) -> Iterator[Found]:
        return find_values(document, "$" if kind == "whole" else place)

    def names(self, document: Prepared) -> Iterator[tuple[PlaceKind, str]]:
        return keys_in(document)

    def value_at(self, document: Prepared, path: str) -> Value | Unknown:
        return value_at_path(document.value, document.place, path)

    def canonical_form(self, document: Prepared) -> str:
        return document.canonical_form()

    def holds_hard(self, document: Prepared) -> bool:
        return document.place.holds_hard(document.value)

    def has_content(self, document: Prepared) -> bool:
        return document.has_content

    def changes(self, document: Prepared, random: Random) -> Edits[str] | None:
        changes = in_value(document.raw, document.place, random)
        return self.write(document.raw), (change.then(self.write) for change in changes)


class JsonFormat(PathFormat):
    suffixes = (".json",)

    def parse(self, text: str, context: Context) -> Value:
        return parse_json(text)

    def write(self, value: Value) -> str:
        return dump(value)

    def shrink(self, text: str, holds: Holds[str]) -> str:
        return cut_json_text(text, holds)


class JsonLines(PathFormat):
    suffixes = (".jsonl", ".ndjson")

    def parse(self, text: str, context: Context) -> Value:
        lines = enumerate(text.split("\n"), 1)
        return [parse_json(line, number) for number, line in lines if line.strip(" \t\r")]

    def write(self, value: Value) -> str:
        return "".join(f"{dump(line)}\n" for line in value)


class DataFormat(PathFormat):
    """The short way to a plugin: with these two methods it has rules, checks and an audit."""

    @abstractmethod
    def load(self, text: str, context: Context) -> object:
        """The text as dicts, lists, strings and numbers. Raises `ValueError` if it is malformed."""

    @abstractmethod
    def dump(self, data: Any) -> str:
        """Text that `load` reads as this data, in which fractions are `Decimal`."""

    def parse(self, text: str, context: Context) -> Value:
        return from_python(self.load(text, context))

    def write(self, value: Value) -> str:
        return self.dump(json.loads(dump(value), parse_float=Decimal))


def keys_in(data: Prepared) -> Iterator[tuple[PlaceKind, str]]:
    for _, value in islice(data.place.within(data.raw), MOST_NAMES):
        if isinstance(value, dict):
            yield from (("path", key) for key in value)

"""JSON and JSON Lines."""

from collections.abc import Iterable, Iterator

from harness.diff import Found, Prepared, Unknown, Walker, find_values, value_at_path
from harness.formats.base import Context, Format
from harness.rules import Check
from harness.values import Value, parse_json


class Json(Format):
    def parse(self, text: str) -> Value:
        return parse_json(text)

    def read(self, content: bytes, context: Context) -> Prepared:
        return Prepared(self.parse(context.decode(content)), context.rules.root)

    def compare(self, legacy: Prepared, rewrite: Prepared, context: Context) -> None:
        Walker(context.collector).compare(legacy, rewrite)

    def find(self, document: Prepared, check: Check, places: Iterable[str]) -> Iterator[Found]:
        for path in places or ("$",):
            yield from find_values(document, path)

    def value_at(self, document: Prepared, path: str) -> Value | Unknown:
        return value_at_path(document.value, document.place, path)

    def canonical_form(self, document: Prepared) -> str:
        return document.canonical_form()

    def holds_hard(self, document: Prepared) -> bool:
        return document.place.holds_hard(document.value)

    def has_content(self, document: Prepared) -> bool:
        return document.has_content

    def data(self, document: Prepared) -> list[Prepared]:
        return [document]


class JsonLines(Json):
    def parse(self, text: str) -> Value:
        lines = enumerate(text.split("\n"), 1)
        return [parse_json(line, number) for number, line in lines if line.strip(" \t\r")]

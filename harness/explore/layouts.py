"""How the text of a case becomes data that can be changed, and text again."""

import csv
import io
import json
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from harness.explore.changing import FIXED
from harness.formats import row_by_suffix

MARK = "\ufeff"
_LABELS = {"id", "$format"}
_as_json = json.JSONEncoder(ensure_ascii=False).encode


class CaseLayout:
    """Plain text. `read` raises `ValueError` for a text of another layout, and so may `write`."""

    def read(self, text: str) -> Any:
        return text

    def write(self, value: Any) -> str:
        return str(value)


class JsonLayout(CaseLayout):
    """`names` are the sides' placeholders. What none of them passes on stays as it is."""

    def __init__(self, names: Collection[str]) -> None:
        fields = [name.partition(".")[2] for name in names if name.lstrip("*").startswith("json")]
        self.is_passed_whole = "" in fields or not fields or bool({"input", "text"} & {*names})
        self.fields = {*fields, *(field.partition(".")[0] for field in fields)}
        self._spread = {name.partition(".")[2] for name in names if name.startswith("*")}

    def read(self, text: str) -> Any:
        value = json.loads(text.removeprefix(MARK))
        if isinstance(value, list) and ("" in self._spread or not self.is_passed_whole):
            return _by_position(value)
        if not isinstance(value, dict) or (self.is_passed_whole and _LABELS.isdisjoint(value)):
            return value
        return {FIXED: value} | {
            key: _by_position(part) if key in self._spread and isinstance(part, list) else part
            for key, part in value.items()
            if key in self.fields or (self.is_passed_whole and key not in _LABELS)
        }

    def write(self, value: Any) -> str:
        return _as_json(_restored(value))


def _by_position(items: list[Any]) -> dict[str, Any]:
    """A function's arguments keep their number and order."""
    return {FIXED: None, **{str(index): item for index, item in enumerate(items)}}


def _restored(value: Any) -> Any:
    if not (isinstance(value, dict) and FIXED in value):
        return value
    if value[FIXED] is None:
        return list(value.values())[1:]
    return value[FIXED] | {key: _restored(part) for key, part in value.items() if key != FIXED}


class LinesLayout(CaseLayout):
    """A JSON value on each line."""

    def read(self, text: str) -> Any:
        return [json.loads(line) for line in text.removeprefix(MARK).split("\n") if line.strip()]

    def write(self, value: Any) -> str:
        return "".join(f"{_as_json(item)}\n" for item in value)


class TableLayout(CaseLayout):
    """It keeps its header, its separator and its line ends."""

    def read(self, text: str) -> Any:
        heading, end, _ = text.partition("\n")
        separator = max(",;\t|", key=heading.count)
        try:
            header, *rows = filter(None, csv.reader(io.StringIO(text, ""), delimiter=separator))
        except csv.Error as error:
            raise ValueError(error) from None
        style = heading + (end or "\n"), separator, "\r\n" if heading.endswith("\r") else "\n"
        names = [f"{index} {name}" for index, name in enumerate(header)]
        cells = [{FIXED: None, **dict(zip(names, row, strict=True))} for row in rows]
        return {FIXED: style, f"rows under {header}": cells}

    def write(self, value: Any) -> str:
        (heading, separator, line_end), rows = value.values()
        lines = [heading]
        for row in rows:
            line = io.StringIO()
            csv.writer(line, delimiter=separator).writerow(list(row.values())[1:])
            lines.append(line.getvalue().removesuffix("\r\n") + line_end)
        return "".join(lines)


def layout_of(suffix: str, text: str, names: Collection[str]) -> CaseLayout:
    """A file that is not what its suffix says is changed as plain text."""
    layouts = {
        "text": CaseLayout(),
        "value": JsonLayout(names),
        "lines": LinesLayout(),
        "table": TableLayout(),
    }
    layout = layouts[row_by_suffix(f"case{suffix}").layout]
    with suppress(ValueError, RecursionError):
        layout.read(text)
        return layout
    return CaseLayout()

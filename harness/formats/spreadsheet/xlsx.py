"""Reading .xlsx and .xlsm files.

The libraries for this give a formula or its result but not both, and some read an error as an
empty cell or round a time, so the XML is read here.
"""

import hashlib
import posixpath
import re
from collections.abc import Callable
from datetime import date, datetime, time
from typing import NamedTuple
from zipfile import ZipFile

from harness.formats.spreadsheet import cells
from harness.formats.spreadsheet.package import Element, elements, local_name, parsed
from harness.formats.spreadsheet.shared_formulas import SharedFormulas
from harness.formats.spreadsheet.workbook import Workbook
from harness.values import Value

_VISIBILITY = {"veryHidden": "very hidden"}
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_TRUTH = {"1": True, "true": True, "0": False, "false": False}


class _Link(NamedTuple):
    """From one part of the package to another."""

    kind: str
    part: str


class Xlsx:
    """The parts of one file, and what its sheets share."""

    def __init__(self, package: ZipFile) -> None:
        self._package = package
        main = _linked(_links(package, ""), "officeDocument")
        if main is None or local_name(root := parsed(package, main)) != "workbook":
            raise ValueError("it holds no workbook")
        self._root, self._links = root, _links(package, main)
        settings = root.find("{*}workbookPr")
        self._from_1904 = settings is not None and settings.get("date1904") in ("1", "true")

    def sheet_parts(self) -> list[tuple[Element, str]]:
        """Each sheet's entry in the workbook, and the part that holds its cells."""
        return [
            (sheet, self._links[str(link)].part)
            for sheet in self._root.iterfind("{*}sheets/{*}sheet")
            for link in [next((v for k, v in sheet.items() if k.endswith("}id")), None)]
        ]

    def read(self) -> Workbook:
        book, self._strings, self._shown = Workbook(), self._shared_strings(), self._styles()
        for sheet, part in self.sheet_parts():
            state = sheet.get("state", "visible")
            book.add_sheet(_unescaped(sheet.attrib["name"]), _VISIBILITY.get(state, state))
            self._read_sheet(part, book)
        if not book.sheets:
            raise ValueError("it has no sheet")
        book.keep_names_in_use(
            [
                (
                    name.attrib["name"],
                    book.sheets[int(sheet)].name if sheet else "",
                    name.text or "",
                )
                for name in self._root.iterfind("{*}definedNames/{*}definedName")
                for sheet in [name.get("localSheetId")]
            ]
        )
        if macros := _linked(self._links, "vbaProject"):
            book.macros = hashlib.sha256(self._package.read(macros)).hexdigest()
        return book

    def _shared_strings(self) -> list[str]:
        part = _linked(self._links, "sharedStrings")
        return [_text(item) for item in elements(self._package, part, "{*}si")] if part else []

    def _styles(self) -> dict[str, cells.Shown]:
        """The styles that show a number as something else, by the index that cells give."""
        if not (part := _linked(self._links, "styles")):
            return {}
        root = parsed(self._package, part)
        codes = {
            int(each.attrib["numFmtId"]): each.get("formatCode")
            for each in root.iterfind("{*}numFmts/{*}numFmt")
        }
        used = (int(style.get("numFmtId", "0")) for style in root.iterfind("{*}cellXfs/{*}xf"))
        shown = (cells.shown_as(format_id, codes.get(format_id)) for format_id in used)
        return {str(index): kind for index, kind in enumerate(shown) if kind != "number"}

    def _read_sheet(self, part: str, book: Workbook) -> None:
        formulas, row = SharedFormulas(), -1
        for element in elements(self._package, part, "{*}row"):
            row, column = int(element.get("r", row + 2)) - 1, -1
            for cell in element[:]:  # A slice of an element is much quicker than its iterator.
                row, column = _position(cell.get("r"), row, column + 1)
                if (value := self._cell(cell, formulas, row, column)) is not None:
                    book.put(row, column, value)

    def _cell(self, cell: Element, formulas: SharedFormulas, row: int, column: int) -> Value:
        value = formula = None
        for child in cell[:]:
            name = local_name(child)
            if name == "v":
                value = self._stored(cell, child.text or "")
            elif name == "is":
                value = _text(child)
            elif name == "f":
                formula = formulas.text(child, row, column)
        return value if formula is None else cells.formula(formula, value)

    def _stored(self, cell: Element, text: str) -> Value:
        kind = cell.get("t", "n")
        if kind in ("str", "inlineStr"):
            return _unescaped(text)
        if not (text := text.strip()):
            return None
        if kind == "n":
            shown = self._shown.get(cell.get("s", "0"))
            return cells.from_days(text, shown, self._from_1904) if shown else cells.number(text)
        if kind == "s":
            return self._strings[int(text)]
        return _OTHER_TYPES[kind](text)


def _iso_date(text: str) -> Value:
    if re.match(r"\d\d:", text):
        return cells.time_of_day(
            datetime.combine(date.min, time.fromisoformat(text)) - datetime.min
        )
    return cells.moment(datetime.fromisoformat(text))


_OTHER_TYPES: dict[str, Callable[[str], Value]] = {
    "b": _TRUTH.__getitem__,
    "e": cells.error,
    "d": _iso_date,
}


def _position(reference: str | None, row: int, column: int) -> tuple[int, int]:
    """A cell that does not say where it is stands after the one before it."""
    if reference:
        letters = reference.rstrip("0123456789")
        row, column = int(reference[len(letters) :]) - 1, cells.column_number(letters)
    if row < 0:
        raise ValueError("a row's number is below 1")
    return row, column


def _text(item: Element) -> str:
    """The runs of a rich text as one, without the phonetic hints beside them."""
    runs = (
        (child.text if name == "t" else child.findtext("{*}t")) or ""
        for child in item[:]
        if (name := local_name(child)) in ("t", "r")
    )
    return "".join(map(_unescaped, runs))


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text) if "_x" in text else text


def _links(package: ZipFile, part: str) -> dict[str, _Link]:
    """Those of one part, by their ids. The package's own are those of the part with no name."""
    folder, name = posixpath.split(part)
    listed = parsed(package, posixpath.join(folder, "_rels", f"{name}.rels"))
    return {
        link.attrib["Id"]: _Link(
            posixpath.basename(link.attrib["Type"]),
            posixpath.normpath(posixpath.join("/", folder, link.attrib["Target"])).lstrip("/"),
        )
        for link in listed.iterfind("{*}Relationship")
    }


def _linked(links: dict[str, _Link], kind: str) -> str | None:
    return next((link.part for link in links.values() if link.kind == kind), None)

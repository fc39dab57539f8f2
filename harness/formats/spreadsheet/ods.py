"""Reading .ods files."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from zipfile import ZipFile

from harness.formats.spreadsheet import cells
from harness.formats.spreadsheet.package import ENCRYPTED, Element, elements, local_name, parsed
from harness.formats.spreadsheet.workbook import Workbook
from harness.values import Unreadable, Value, too_large

CONTENT = "content.xml"
TABLE, _OFFICE, _STYLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("table", "office", "style", "text")
)
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
_CELLS = f"{TABLE}table-cell", f"{TABLE}covered-table-cell"
_SPACES = {f"{_TEXT}s": " ", f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}
_MOST_SPACES = 32_767
_DURATION = re.compile(r"(-?)P(?:([\d.]+)D)?T?(?:([\d.]+)H)?(?:([\d.]+)M)?(?:([\d.]+)S)?")


def is_ods(package: ZipFile) -> bool:
    return "META-INF/manifest.xml" in package.namelist()


def read_ods(package: ZipFile) -> Workbook:
    if parsed(package, "META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
        raise Unreadable(ENCRYPTED)
    book, names = Workbook(), []
    hiding: set[str] = set()
    sheet, row = None, 0
    tags = f"{_STYLE}style", f"{TABLE}named-expressions", f"{TABLE}table-row", f"{TABLE}table"
    for element in elements(package, CONTENT, *tags):
        kind = local_name(element)
        holder = element if kind == "table" else next(element.iterancestors(tags[-1]), None)
        if holder is not None and holder is not sheet:
            sheet, row = holder, 0
            _add_sheet(sheet, hiding, book)
        if kind == "table-row":
            row += _read_row(element, row, book)
        elif kind == "named-expressions":
            names += [
                _name(each, "" if holder is None else book.sheets[-1].name) for each in element
            ]
        elif element.find(f"{_STYLE}table-properties[@{TABLE}display='false']") is not None:
            hiding.add(element.attrib[f"{_STYLE}name"])
    if not book.sheets:
        raise ValueError("it has no sheet")
    book.keep_names_in_use(names)
    return book


def _add_sheet(sheet: Element, hiding: set[str], book: Workbook) -> None:
    parent = sheet.getparent()
    if parent is None or local_name(parent) not in ("spreadsheet", "dde-link"):
        raise ValueError("it is another kind of document")
    hidden = sheet.get(f"{TABLE}style-name") in hiding
    name = sheet.get(f"{TABLE}name", f"Sheet{len(book.sheets) + 1}")
    book.add_sheet(name, "hidden" if hidden else "visible")


def _name(entry: Element, sheet: str) -> tuple[str, str, str]:
    meaning = entry.get(f"{TABLE}cell-range-address") or entry.get(f"{TABLE}expression", "")
    return entry.attrib[f"{TABLE}name"], sheet, meaning


def _read_row(element: Element, row: int, book: Workbook) -> int:
    """Returns how many rows it stands for."""
    height, column = _count(element, f"{TABLE}number-rows-repeated"), 0
    for cell in element.iterchildren(*_CELLS):
        width = _count(cell, f"{TABLE}number-columns-repeated")
        if (value := _cell(cell)) is not None:
            book.require_room(row + height - 1, column + width - 1)
            for down in range(row, row + height):
                for across in range(column, column + width):
                    book.put(down, across, value)
        column += width
    return height


def _count(element: Element, attribute: str) -> int:
    if (count := int(element.get(attribute, "1"))) < 1:
        raise ValueError(f"something is repeated {count} times")
    return count


def _cell(cell: Element) -> Value:
    formula = cell.get(f"{TABLE}formula")
    value = _stored(cell)
    return value if formula is None else cells.formula(formula.removeprefix("of:"), value)


def _stored(cell: Element) -> Value:
    kind = cell.get(f"{_OFFICE}value-type", "string")
    if kind in _TYPED:
        attribute, read = _TYPED[kind]
        return read(cell.attrib[_OFFICE + attribute])
    lines = [_text(line) for line in cell.iterchildren(f"{_TEXT}p", f"{_TEXT}h")]
    text = "\n".join(lines)
    if cell.get(f"{_CALC}value-type") == "error":
        return cells.error(text)
    # Writers put an empty paragraph in a cell that has no value.
    return cell.get(f"{_OFFICE}string-value", text) or None


def _text(element: Element) -> str:
    if element.tag in _SPACES:
        if (count := _count(element, f"{_TEXT}c")) > _MOST_SPACES:
            raise too_large(f"a run of {count:,} spaces", f"{_MOST_SPACES:,}")
        return _SPACES[str(element.tag)] * count
    return (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)


def _time(text: str) -> Value:
    if not (found := _DURATION.fullmatch(text)):
        raise ValueError(f"`{text}` is not a time")
    days, hours, minutes, seconds = (float(part or 0) for part in found.groups()[1:])
    elapsed = timedelta(days, seconds, minutes=minutes, hours=hours) * (-1 if found[1] else 1)
    return cells.duration(elapsed) if elapsed.days else cells.time_of_day(elapsed)


_TYPED: dict[str, tuple[str, Callable[[str], Value]]] = {
    **dict.fromkeys(("float", "percentage", "currency"), ("value", cells.number)),
    "date": ("date-value", lambda text: cells.moment(datetime.fromisoformat(text))),
    "time": ("time-value", _time),
    "boolean": ("boolean-value", lambda text: text.lower() in ("true", "1")),
}

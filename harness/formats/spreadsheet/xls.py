"""Reading .xls files. xlrd gives the values, and the formulas are taken as Excel compiled them."""

import hashlib
import io
import struct
from collections.abc import Iterator
from typing import Any

import xlrd

from harness.formats.spreadsheet import cells
from harness.formats.spreadsheet.package import ENCRYPTED
from harness.formats.spreadsheet.workbook import Workbook
from harness.values import Unreadable, Value

_VISIBILITY = ("visible", "hidden", "very hidden")
_START, _END, _FORMULA = 0x0809, 0x000A, 0x0006
_FORMULA_BODIES = (0x04BC, 0x0221, 0x0236)
"""The records that follow the first cell of a shared formula, an array or a data table."""
_LINKS = (0x0017, 0x0018, 0x0023, 0x01AE)
"""The lists of sheets and names into which a compiled formula points."""
_BEFORE_TOKENS = 20
_EXCEL_95 = 50


def read_xls(content: bytes) -> Workbook:
    if "EncryptedPackage".encode("utf-16-le") in content:
        raise Unreadable(ENCRYPTED)
    try:
        with xlrd.open_workbook_xls(
            file_contents=content,
            logfile=io.StringIO(),
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
        ) as source:
            return _read(source)
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError, struct.error, AssertionError) as error:
        if "encrypted" in str(error):
            raise Unreadable(ENCRYPTED) from None
        raise ValueError(str(error)) from None


def _read(source: Any) -> Workbook:
    if source.biff_version < _EXCEL_95:
        raise Unreadable("it is older than Excel 95. Save it as .xlsx.")
    book = Workbook()
    codes = {key: each.format_str for key, each in source.format_map.items()}
    shown = [cells.shown_as(xf.format_key, codes.get(xf.format_key)) for xf in source.xf_list]
    for index in range(source.nsheets):
        sheet = source.sheet_by_index(index)
        book.add_sheet(sheet.name, _VISIBILITY[sheet.visibility])
        formulas = _formulas(source.mem, source._sh_abs_posn[index])
        for row, line in enumerate(sheet.get_rows()):
            for column, cell in enumerate(line):
                value = _value(cell, shown, bool(source.datemode))
                if tokens := formulas.get((row, column)):
                    value = cells.formula(f"compiled as {tokens.hex()}", value)
                if value is not None:
                    book.put(row, column, value)
        source.unload_sheet(index)
    links = [data for code, data in _records(source.mem, source.base) if code in _LINKS]
    if links and any(book.formulas()):
        book.names = {"(all)": hashlib.sha256(repr(links).encode()).hexdigest()}
    return book


def _value(cell: Any, shown: list[cells.Shown], from_1904: bool) -> Value:
    if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
        text, kind = repr(cell.value), shown[cell.xf_index]
        return cells.number(text) if kind == "number" else cells.from_days(text, kind, from_1904)
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return bool(cell.value)
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return cells.error(xlrd.error_text_from_code[cell.value])
    return cell.value if cell.ctype == xlrd.XL_CELL_TEXT else None


def _formulas(stream: bytes, start: int) -> dict[tuple[int, int], bytes]:
    """The tokens of each formula of the sheet at this offset, by row and column."""
    formulas, place = {}, (0, 0)
    for code, data in _records(stream, start):
        if code == _FORMULA:
            place = struct.unpack_from("<HH", data)
            formulas[place] = data[_BEFORE_TOKENS:]
        elif code in _FORMULA_BODIES:
            formulas[place] += data
    return formulas


def _records(stream: bytes, offset: int) -> Iterator[tuple[int, bytes]]:
    """Those of the sheet, or the workbook's own part, that starts here. A chart nests in one."""
    depth = 0
    while True:
        code, size = struct.unpack_from("<HH", stream, offset)
        depth += (code == _START) - (code == _END)
        if depth <= 0:
            return
        yield code, stream[offset + 4 : offset + 4 + size]
        offset += 4 + size

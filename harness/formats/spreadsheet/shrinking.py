"""For `shrink`: a workbook with fewer rows. Each sheet keeps its first, and the rest move up."""

import io
from copy import deepcopy
from zipfile import ZipFile

from lxml import etree

from harness.formats.cutting import Holds, cut_rows
from harness.formats.spreadsheet.ods import CONTENT, TABLE, is_ods
from harness.formats.spreadsheet.opening import ZIP, read_workbook
from harness.formats.spreadsheet.package import Element, parsed, rewritten
from harness.formats.spreadsheet.xlsx import Xlsx
from harness.model import Output

_XLSX_ROW, _ODS_ROW = "{*}row", f"{TABLE}table-row"


def with_fewer_rows(content: bytes, holds: Holds[bytes]) -> bytes:
    """An .xls file stays whole."""
    if not content.startswith(ZIP):
        return content
    read_workbook(Output(content))  # Which refuses one that is damaged or too large.
    with ZipFile(io.BytesIO(content)) as package:
        parts = [CONTENT] if is_ods(package) else [p for _, p in Xlsx(package).sheet_parts()]
    for part in parts:
        content = _cut_part(content, part, holds)
    return content


def _cut_part(content: bytes, part: str, holds: Holds[bytes]) -> bytes:
    with ZipFile(io.BytesIO(content)) as package:
        whole = parsed(package, part)

        def keeping(kept: list[int]) -> bytes:
            root, wanted = deepcopy(whole), {*kept}
            for number, (holder, row) in enumerate(_later_rows(root)):
                if number not in wanted:
                    holder.remove(row)
            _close_gaps(root)
            return rewritten(package, part, etree.tostring(root, encoding="utf-8"))

        return cut_rows(content, list(range(len(_later_rows(whole)))), keeping, holds)


def _later_rows(root: Element) -> list[tuple[Element, Element]]:
    """All but the first row of each sheet, each with the element that holds it."""
    holders = root.iter("{*}sheetData", f"{TABLE}table")
    return [(h, row) for h in holders for row in list(h.iterchildren(_XLSX_ROW, _ODS_ROW))[1:]]


def _close_gaps(root: Element) -> None:
    """In an .xlsx file, rows and cells state their places."""
    rows = list(root.iter(_XLSX_ROW))
    for number, row in enumerate(rows, int(rows[0].get("r", "1")) if rows else 1):
        row.set("r", str(number))
        for cell in row.iterfind("{*}c[@r]"):
            cell.set("r", cell.attrib["r"].rstrip("0123456789") + str(number))
    etree.strip_elements(root, "{*}dimension")

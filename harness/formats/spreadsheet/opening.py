"""From a file's bytes to its workbook, or to the reason why it has none."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from zipfile import BadZipFile, ZipFile

from lxml import etree

from harness.formats.spreadsheet.ods import is_ods, read_ods
from harness.formats.spreadsheet.package import require_sound
from harness.formats.spreadsheet.workbook import Workbook
from harness.formats.spreadsheet.xlsx import Xlsx
from harness.model import Output
from harness.values import AS_BYTES, Unreadable

ZIP = b"PK\x03\x04"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_DAMAGE = (
    BadZipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
    etree.XMLSyntaxError,
    ValueError,
    LookupError,
    ArithmeticError,
)


def read_workbook(output: Output) -> Workbook:
    with output.open() as stream, _explaining():
        start = stream.read(len(_COMPOUND_FILE))
        if start == _COMPOUND_FILE:
            from harness.formats.spreadsheet.xls import read_xls

            return read_xls(output.read())
        if not start.startswith(ZIP):
            raise Unreadable(
                f"it is {'not a workbook' if start else 'empty'}. Correct what wrote it, "
                'or name its format in a rule, such as `format = "csv"` or `format = "bytes"`.'
            )
        with ZipFile(stream) as package:
            require_sound(package)
            return read_ods(package) if is_ods(package) else Xlsx(package).read()


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        cause = str(error.args[0] if error.args else error).rstrip(".")
        raise Unreadable(
            f"it is cut short, damaged or not a workbook ({cause}). "
            f"Correct what wrote it, or {AS_BYTES}"
        ) from None

"""The text and picture of a PDF's pages, from PDFium."""

import io
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from random import Random
from typing import Any

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from harness.formats.changes import Edits, to
from harness.formats.files.pixels import Picture, require_pixels
from harness.model import Output
from harness.values import AS_BYTES, Unreadable

PIXELS_A_POINT = 2
_END_BYTES = 1024
_one_thread = threading.RLock()  # PDFium cannot be called from two at once.


class OpenPdf:
    def __init__(self, document: Any) -> None:
        self.document = document
        self.count = len(document)

    def page(self, index: int) -> Any:
        page = self.document[index]
        require_pixels(page.get_width() * page.get_height() * PIXELS_A_POINT**2)
        return page

    def text(self, index: int) -> str:
        with closing(self.page(index)) as page:
            return "".join(f"{line}\n" for line, _ in _lines(page.get_textpage()))

    def picture(self, index: int, without: Collection[str] = ()) -> Picture:
        """The pieces of text in the lines `without` are not drawn, though all around them is."""
        with closing(self.page(index)) as page:
            text = page.get_textpage()
            for line, characters in _lines(text) if without else ():
                for character in characters if line in without else ():
                    raw.FPDFPageObj_SetIsActive(raw.FPDFText_GetTextObject(text, character), False)
            with closing(page.render(scale=PIXELS_A_POINT)) as bitmap:
                return Picture(np.asarray(bitmap.to_pil().convert("RGBA")), "RGBA")


@contextmanager
def opened(output: Output) -> Iterator[OpenPdf]:
    with _one_thread, output.open() as stream:
        try:
            with closing(pdfium.PdfDocument(stream)) as document:
                # PDFium would show an earlier version of a file whose last one is cut off.
                stream.seek(max(0, output.size - _END_BYTES))
                if not stream.read().rstrip(b"\0\t\r\n ").endswith(b"%%EOF"):
                    raise pdfium.PdfiumError("It does not end with %%EOF.")
                document.init_forms()
                yield OpenPdf(document)
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise Unreadable(f"it is encrypted. Write it unencrypted, or {AS_BYTES}") from None
            raise Unreadable(
                f"it is cut short, or is not a PDF. {error} "
                f"Correct its name or what wrote it, or {AS_BYTES}"
            ) from None


def _lines(text: Any) -> Iterator[tuple[str, list[int]]]:
    """Each line, with the numbers of its characters."""
    codes = [raw.FPDFText_GetUnicode(text, n) for n in range(text.count_chars())]
    for is_break, run in groupby(range(len(codes)), lambda n: codes[n] in (10, 13)):
        if not is_break:
            numbers = list(run)
            halves = "".join(chr(min(codes[n], 0x10FFFF)) for n in numbers)
            yield halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace"), numbers


def planted(output: Output, index: int, random: Random) -> Edits[bytes]:
    """For `audit`: changes to one page."""
    chance = random.random()

    def rewritten(edit: Callable[[Any, Any], object]) -> bytes:
        with opened(output) as pdf:
            page = pdf.document[index]
            edit(pdf.document, page)
            page.gen_content()
            pdf.document.save(written := io.BytesIO())
        return written.getvalue()

    def drop_text(document: Any, page: Any) -> None:
        pieces = _texts(page)
        page.remove_obj(piece := pieces[int(chance * len(pieces))])
        piece.close()

    edits: dict[tuple[str, str], Callable[[Any, Any], object]] = {
        ("page added", "page *"): lambda document, page: document.new_page(*page.get_size()),
        ("mark drawn", "page * picture"): _draw_mark,
    }
    with opened(output) as pdf:
        if _texts(pdf.document[index]):
            edits["text dropped", "page * line *"] = drop_text
    changes = [to(*about, edit).then(rewritten) for about, edit in edits.items()]
    return rewritten(lambda document, page: None), changes


def _texts(page: Any) -> list[Any]:
    pieces = page.get_objects([raw.FPDF_PAGEOBJ_TEXT], max_depth=1, textpage=page.get_textpage())
    return [piece for piece in pieces if piece.extract().strip()]


def _draw_mark(document: Any, page: Any) -> None:
    left, bottom, right, top = page.get_bbox()
    mark = raw.FPDFPageObj_CreateNewRect((left + right) / 2, (bottom + top) / 2, 6, 6)
    raw.FPDFPageObj_SetFillColor(mark, 255, 0, 255, 255)
    raw.FPDFPath_SetDrawMode(mark, raw.FPDF_FILLMODE_WINDING, False)
    raw.FPDFPage_InsertObject(page, mark)

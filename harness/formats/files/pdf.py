"""PDF files, by the text and the picture of each page. `pdf_pages.py` calls the library."""

import re
from collections import Counter
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from harness.diff import UNKNOWN, WHOLE, Found, Unknown, kind_between
from harness.formats.base import Format
from harness.formats.changes import Edits
from harness.formats.context import Context
from harness.formats.files.image import MAX_PIXELS
from harness.formats.text import Lines, Text
from harness.model import Difference, Output
from harness.rules import Option, OutputRules, PlaceKind
from harness.values import ABSENT, Value, canonical, fingerprint

PICTURES = "page * picture"
_PATH = re.compile(r"page ([1-9][0-9]{0,8}) ?(.*)").fullmatch
_TEXT = Text()


class Pages(NamedTuple):
    output: Output
    texts: list[Lines]
    rules: OutputRules


class Pdf(Format[Pages]):
    options = (MAX_PIXELS,)

    def read(self, output: Output, context: Context) -> Pages:
        from harness.formats.files.pdf_pages import opened

        with opened(output) as pdf:
            texts = [pdf.text(index) for index in range(pdf.count)]
        return Pages(output, [_TEXT.lines_of(text, context) for text in texts], context.rules)

    def compare(self, legacy: Pages, rewrite: Pages, context: Context) -> None:
        from harness.formats.files.pdf_pages import opened
        from harness.formats.files.pixels import PixelComparison

        pairs = enumerate(zip(legacy.texts, rewrite.texts, strict=False))
        freed = [_compare_texts(*pair, index + 1, context) for index, pair in pairs]
        if legacy is rewrite:
            return
        pictures = PixelComparison(context, PICTURES)
        with opened(legacy.output) as ours, opened(rewrite.output) as theirs:
            for index, lines in enumerate(freed):
                pair = ours.picture(index, lines), theirs.picture(index, lines)
                pictures.compare(*pair, f"page {index + 1} picture")
        pictures.conclude()
        counts = len(legacy.texts), len(rewrite.texts)
        for number in range(min(counts) + 1, max(counts) + 1):
            a, b = (self.value_at(side, f"page {number}") for side in (legacy, rewrite))
            kind = kind_between(a, b)
            found = f"page {number}", "page *", kind, a, b, f"page {kind}", context.rules.policy
            context.collector.add(
                *found, detail="the page count went from {} to {}".format(*counts)
            )

    def takes(self, option: Option) -> bool:
        return option.name != "encoding" and super().takes(option)

    def find(self, document: Pages, kind: PlaceKind, place: str) -> Iterator[Found]:
        yield Found(WHOLE, WHOLE, fingerprint(document.output))

    def value_at(self, document: Pages, path: str) -> Value | Unknown:
        from harness.formats.files.pdf_pages import opened

        if not (found := _PATH(path)):
            return UNKNOWN
        index, within = int(found[1]) - 1, found[2]
        if index >= len(document.texts):
            return ABSENT
        if within not in ("", "picture"):
            return _TEXT.value_at(document.texts[index], WHOLE if within == "text" else within)
        with opened(document.output) as pdf:
            picture = pdf.picture(index).summary()
        return picture if within else {"text": document.texts[index].text, **picture}

    def canonical_form(self, document: Pages) -> str:
        numbers = range(1, len(document.texts) + 1)
        return canonical([self.value_at(document, f"page {number}") for number in numbers])

    def changes(self, document: Pages, random: Random) -> Edits[bytes]:
        from harness.formats.files.pdf_pages import planted

        return planted(document.output, random.randrange(len(document.texts)), random)

    def draws(self, found: Difference) -> bool:
        return found.pattern == PICTURES

    def pictures(self, legacy: Output, rewrite: Output, found: Difference) -> list[bytes]:
        from harness.formats.files.pdf_pages import opened
        from harness.formats.files.pixels import side_by_side

        page = _PATH(found.path)
        with opened(legacy) as ours, opened(rewrite) as theirs:
            if not page or (index := int(page[1]) - 1) >= min(ours.count, theirs.count):
                return []
            return side_by_side(ours.picture(index), theirs.picture(index), found)


def _compare_texts(legacy: Lines, rewrite: Lines, number: int, context: Context) -> set[str]:
    """Gives the lines that a rule let change, which the picture must then leave out."""
    page = Context(context.rules)
    _TEXT.compare(legacy, rewrite, page)

    def placed(path: str) -> str:
        return f"page * {'text' if path == WHOLE else path}"

    before = len(context.collector.differences)
    context.collector.absorb(page.collector, placed)
    context.collector.differences[before:] = [
        replace(found, path=found.path.replace("*", str(number), 1))
        for found in context.collector.differences[before:]
    ]
    if page.collector.differences and not page.collector.summary()[0]:
        return set()
    ours, theirs = Counter(legacy.raw.split("\n")), Counter(rewrite.raw.split("\n"))
    return {*(ours - theirs), *(theirs - ours)}

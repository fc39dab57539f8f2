"""Images, compared by their pixels. `image_files.py` reads them and `pixels.py` compares them."""

from collections.abc import Iterator
from random import Random
from typing import TYPE_CHECKING, Annotated, NamedTuple

from msgspec import Meta

from harness.diff import UNKNOWN, WHOLE, Found, Unknown, kind_between
from harness.formats.base import WHOLE_OUTPUT_OPTIONS, Format
from harness.formats.changes import Edits
from harness.formats.context import Context
from harness.model import Difference, Kind, Output
from harness.rules import Looser, Option, OutputRules, PlaceKind
from harness.values import ABSENT, Value, canonical, fingerprint

if TYPE_CHECKING:
    from harness.formats.files.pixels import Picture

MAX_PIXELS = Option(
    "max_pixels",
    Annotated[int, Meta(ge=0)],
    Looser.WHEN_HIGHER,
    neutral=(0,),
    places=("whole",),
    between_runs=False,
    clashes_with=("exact", "ignore"),
)
_TAKEN = (*WHOLE_OUTPUT_OPTIONS, "issue", "max_pixels")
_TOLERANCES = ("epsilon", "relative", "noise")


class ImageFile(NamedTuple):
    output: Output
    frames: list["Picture"]
    timing: Value
    """Of an animation: how long each frame shows, and how often they loop."""
    rules: OutputRules


class Image(Format[ImageFile]):
    options = (MAX_PIXELS,)

    def read(self, output: Output, context: Context) -> ImageFile:
        from harness.formats.files.image_files import read_frames

        name = output.written_as or context.output
        return ImageFile(output, *read_frames(output, name), context.rules)

    def compare(self, legacy: ImageFile, rewrite: ImageFile, context: Context) -> None:
        from harness.formats.files.pixels import PixelComparison

        if legacy is rewrite:
            return
        policy, add = context.rules.policy, context.collector.add
        counts = len(legacy.frames), len(rewrite.frames)
        comparison = PixelComparison(context, "frame *")
        for number, pair in enumerate(zip(legacy.frames, rewrite.frames, strict=False), 1):
            comparison.compare(*pair, f"frame {number}")
        comparison.conclude()
        for number in range(min(counts) + 1, max(counts) + 1):
            a, b = (self.value_at(side, f"frame {number}") for side in (legacy, rewrite))
            kind = kind_between(a, b)
            add(f"frame {number}", "frame *", kind, a, b, f"frame {kind}", policy)
        if counts[0] == counts[1] and legacy.timing != rewrite.timing:
            timings = legacy.timing, rewrite.timing
            add("timing", "timing", Kind.CHANGED, *timings, "timing changed", policy)

    def takes(self, option: Option) -> bool:
        return option.name in (*_TAKEN, *_TOLERANCES)

    def find(self, document: ImageFile, kind: PlaceKind, place: str) -> Iterator[Found]:
        yield Found(WHOLE, WHOLE, fingerprint(document.output))

    def value_at(self, document: ImageFile, path: str) -> Value | Unknown:
        if path == "timing":
            return document.timing
        if (index := _index(path)) is None:
            return UNKNOWN
        return document.frames[index].summary() if index < len(document.frames) else ABSENT

    def canonical_form(self, document: ImageFile) -> str:
        return canonical([document.timing, *(frame.summary() for frame in document.frames)])

    def changes(self, document: ImageFile, random: Random) -> Edits[bytes] | None:
        from harness.formats.files.image_changes import planted

        return planted(document.frames[0], document.rules, random)

    def draws(self, found: Difference) -> bool:
        return _index(found.path) is not None and found.kind in (Kind.CHANGED, Kind.TYPE)

    def pictures(self, legacy: Output, rewrite: Output, found: Difference) -> list[bytes]:
        from harness.formats.files.image_files import read_frames
        from harness.formats.files.pixels import side_by_side

        ours, theirs = (read_frames(side)[0] for side in (legacy, rewrite))
        index = _index(found.path)
        if index is None or index >= min(len(ours), len(theirs)):
            return []
        return side_by_side(ours[index], theirs[index], found)


def _index(path: str) -> int | None:
    number = path.removeprefix("frame ")
    return int(number) - 1 if number.isdecimal() else None

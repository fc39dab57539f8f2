"""Comparing two pictures, whether frames of an image or pages of a PDF, and showing the result."""

import hashlib
import io
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter

from harness.diff import Collector
from harness.formats.context import Context
from harness.formats.files.magnitudes import Leeway, Mask, Values, excess, spelt
from harness.model import Difference, Kind
from harness.rules import Policy
from harness.values import AS_BYTES, Tolerance, Unreadable, Value, delta
from harness.wording import counted

MOST_PIXELS = 80_000_000
_SHOWN_PIXELS = 900
_PAST_EPSILON, _WITHIN_EPSILON = (220, 0, 40), (255, 190, 60)


class Picture(NamedTuple):
    """The pixels of one frame of an image, or of one page of a PDF."""

    samples: Values
    """By row, column and channel."""
    channels: str
    """`RGBA`, to which grey and palettes are widened; `CMYK`; or `L` for one deep channel."""

    @property
    def size(self) -> str:
        return f"{self.samples.shape[1]}×{self.samples.shape[0]}"

    @property
    def depth(self) -> str:
        kind = "float " if self.samples.dtype.kind == "f" else ""
        return f"{self.samples.itemsize * 8}-bit {kind}{self.channels}"

    @property
    def unit(self) -> int:
        """The steps of a channel that make 1 out of 255. Wider channels have no fixed range."""
        return 257 if self.samples.itemsize == 2 else 1

    def summary(self) -> Value:
        """What an exception pins, which no other picture shares."""
        digest = hashlib.sha256(np.ascontiguousarray(self.samples).data).hexdigest()
        return {"picture": f"{self.size}, {self.depth}", "sha256": digest}


def require_pixels(count: float) -> None:
    if count > MOST_PIXELS:
        raise Unreadable(
            f"it expands past the limit of {MOST_PIXELS:,} pixels. Make it smaller, or {AS_BYTES}"
        )


class PixelComparison:
    """The pictures of one output, which share its `max_pixels`."""

    def __init__(self, context: Context, pattern: str) -> None:
        self._collector, policy = context.collector, context.rules.policy
        self._bound = Leeway(pattern, policy, context.rules.tolerance(policy, pattern))
        self._allowed: int = context.option("max_pixels") or 0
        self._count = 0
        self._changed = Collector(context.output)

    def compare(self, legacy: Picture, rewrite: Picture, path: str) -> None:
        if legacy.size != rewrite.size:
            self._add(self._collector, legacy, rewrite, path, Kind.CHANGED, "size changed")
        elif legacy.depth != rewrite.depth:
            self._add(self._collector, legacy, rewrite, path, Kind.TYPE, "depth changed")
        else:
            bound = self._bound._replace(unit=legacy.unit)
            channels, worst = excess(legacy.samples, rewrite.samples, bound, self._collector)
            if worst:
                pixels = np.asarray(channels.any(axis=2))
                self._count += int(pixels.sum())
                self._add(self._changed, legacy, rewrite, path, Kind.CHANGED, "pixels changed")
                self._changed.amend(detail=_told(legacy, rewrite, pixels, worst))

    def conclude(self) -> None:
        """Reports the changed pixels, unless there are few enough in all."""
        if self._count > self._allowed:
            self._collector.differences += self._changed.differences
        else:
            self._collector.used(self._bound.policy, "max_pixels", self._bound.pattern, self._count)

    def _add(
        self, to: Collector, a: Picture, b: Picture, path: str, kind: Kind, message: str
    ) -> None:
        pattern, policy, tolerance, _ = self._bound
        found = path, pattern, kind, a.summary(), b.summary(), message, policy
        to.add(*found, tolerance=tolerance, option="max_pixels")


def _told(legacy: Picture, rewrite: Picture, pixels: Mask, worst: tuple[int, ...]) -> str:
    (y, x, channel), count = worst, int(pixels.sum())
    xs, ys = (np.flatnonzero(pixels.any(axis=axis)) for axis in (0, 1))
    a, b = spelt(legacy.samples[worst]), spelt(rewrite.samples[worst])
    area = f" between ({xs[0]}, {ys[0]}) and ({xs[-1]}, {ys[-1]})" if count > 1 else ""
    moved = f" (delta {float(delta(a, b)) / legacy.unit:+.4g})" if a[-1:].isdigit() else ""
    return (
        f"{count:,} of {counted(pixels.size, 'pixel')}{area}; the worst is at ({x}, {y}), "
        f"where {legacy.channels[channel]} went from {a.decode()} to {b.decode()}{moved}"
    )


def side_by_side(legacy: Picture, rewrite: Picture, found: Difference) -> list[bytes]:
    """Both, and a pale copy of legacy's with the changed pixels marked, at a size for a page."""
    pictures = [_shown(legacy), _shown(rewrite)]
    if (legacy.size, legacy.depth) == (rewrite.size, rewrite.depth):
        marked = Image.new("RGBA", pictures[0].size, "white")
        marked = Image.blend(marked, Image.alpha_composite(marked, pictures[0]), 0.3)
        marked = marked.convert("L").convert("RGB")
        declared = Tolerance.of(found.epsilon, found.relative)
        for tolerance, colour in ((None, _WITHIN_EPSILON), (declared, _PAST_EPSILON)):
            bound = Leeway("", Policy(), tolerance, legacy.unit)
            changed = excess(legacy.samples, rewrite.samples, bound, Collector("")).beyond
            marked.paste(colour, mask=_marks(changed, marked.size))
        pictures.append(marked)
    return [_png(picture) for picture in pictures]


def _marks(changed: Mask, size: tuple[int, int]) -> Image.Image:
    """Shrinking loses no changed pixel, and in a large picture each is widened to be seen."""
    (ys, xs), marks = np.nonzero(changed.any(axis=2)), np.zeros(size[::-1], np.uint8)
    marks[ys * size[1] // changed.shape[0], xs * size[0] // changed.shape[1]] = 255
    picture = Image.fromarray(marks)
    return picture.filter(ImageFilter.MaxFilter(3)) if max(size) > 200 else picture


def _shown(frame: Picture) -> Image.Image:
    samples, (height, width, _) = frame.samples, frame.samples.shape
    if samples.itemsize > 2:
        samples = np.nan_to_num(samples.astype(float), posinf=0, neginf=0)
        samples = (samples - samples.min()) / (np.ptp(samples) or 1) * 255
    eight_bits = (samples // frame.unit).astype(np.uint8).tobytes()
    picture = Image.frombytes(frame.channels, (width, height), eight_bits).convert("RGBA")
    picture.thumbnail((_SHOWN_PIXELS, _SHOWN_PIXELS))
    return picture


def _png(picture: Image.Image) -> bytes:
    picture.save(written := io.BytesIO(), "PNG")
    return written.getvalue()

"""Drawing the outputs that differ, at a size that a report can carry."""

import io
import re
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import PurePosixPath

from harness.formats.members import with_members
from harness.formats.registry import format_of
from harness.formats.rulebook import Rulebook
from harness.model import Difference, Output, Outputs, Picture, Scene
from harness.rules import Tolerances
from harness.values import Unreadable

_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp", ".svg")
_RASTER_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "AVIF")
_MOST_SCENES = 40
_CASE_BYTES = 900_000
_PICTURE_BYTES = 100_000
_SVG_BYTES = 500_000
"""An SVG cannot be scaled down, so it is allowed more."""
_LONGEST_SIDE = 900
_SVG_TAG = re.compile(rb"<svg(?=[\s/>])[^>]*")
_SVG_NAMESPACE = b' xmlns="http://www.w3.org/2000/svg"'


def drawable(differences: Iterable[Difference]) -> dict[str, Difference]:
    """The title of each scene that would show these differences, with the first that it shows."""
    frames: dict[str, Difference] = {}
    whole: dict[str, Difference] = {}
    kind_of = cache(lambda name: (format_of(name), PurePosixPath(name).suffix.lower()))
    for found in differences:
        format, suffix = kind_of(found.output)
        if format.draws(found):
            frames.setdefault(f"{found.output}, {found.path}", found)
        elif suffix in _SUFFIXES:
            whole.setdefault(found.output, found)
    in_frames = {found.output for found in frames.values()}
    return frames | {name: found for name, found in whole.items() if name not in in_frames}


def draw(wanted: Mapping[str, Difference], legacy: Outputs, rewrite: Outputs) -> tuple[Scene, ...]:
    """The scenes that `drawable` named. The more there are, the smaller each is.

    One that cannot be drawn is left out. Decoders and plugins raise many kinds of error, and no
    picture may cost a run its verdicts.
    """
    chosen = dict(islice(wanted.items(), _MOST_SCENES))
    room = min(_PICTURE_BYTES, _CASE_BYTES // (3 * len(chosen) or 1))
    sides = [legacy, rewrite]
    if any(found.output not in legacy and found.output not in rewrite for found in chosen.values()):
        with suppress(Exception):
            sides = [with_members(side, Rulebook(Tolerances())) for side in sides]
    scenes: list[Scene] = []
    for title, found in chosen.items():
        if sum(scene.size for scene in scenes) > _CASE_BYTES:
            break
        with suppress(Exception):
            ours, theirs = (side.get(found.output) for side in sides)
            pictures = _pictures(found, ours, theirs, room)
            if any(pictures):
                parts = dict(zip(("legacy", "rewrite", "changes"), pictures, strict=False))
                scenes.append(Scene(output=found.output, title=title, **parts))
    return tuple(scenes)


def _pictures(
    found: Difference, legacy: Output | None, rewrite: Output | None, room: int
) -> list[Picture | None]:
    format = format_of(found.output)
    if legacy and rewrite and format.draws(found):
        return [_raster(Output(png), room) for png in format.pictures(legacy, rewrite, found)]
    if found.output.lower().endswith(".svg"):
        return [_svg(side) if side else None for side in (legacy, rewrite)]
    return [_raster(side, room) if side else None for side in (legacy, rewrite)]


def _svg(output: Output) -> Picture:
    """With the namespace that an SVG inside a page may omit, and that one in `<img>` must have."""
    if output.size > _SVG_BYTES:
        raise Unreadable("too large to show")
    content = output.read()
    if (tag := _SVG_TAG.search(content)) and not re.search(rb"\sxmlns\s*=", tag[0]):
        content = content.replace(tag[0], b"<svg" + _SVG_NAMESPACE + tag[0][4:], 1)
    return Picture("image/svg+xml", content)


def _raster(output: Output, room: int) -> Picture:
    """Exact if that fits in `room` bytes. Otherwise compressed, and scaled down until it does."""
    from PIL import Image

    with output.open() as stream, warnings.catch_warnings(action="ignore"):
        image = Image.open(stream, formats=_RASTER_FORMATS)
        image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        shown, is_png = image.convert("RGBA"), image.format == "PNG"
    if is_png and output.size <= room:
        return Picture("image/png", output.read())
    while True:
        shown.save(written := io.BytesIO(), "WEBP", quality=80, method=2)
        if written.tell() <= room or max(shown.size) < 32:
            return Picture("image/webp", written.getvalue())
        side = int(max(shown.size) * 0.9 * (room / written.tell()) ** 0.5)
        shown.thumbnail((side, side))

"""Reading an image file as upright pictures, with every bit of their channels."""

import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import Any

import numpy as np
from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError
from PIL.ExifTags import Base as Tag

from harness.formats.files.magnitudes import Values
from harness.formats.files.pixels import MOST_PIXELS, Picture, require_pixels
from harness.model import Output
from harness.values import AS_BYTES, Unreadable, Value, from_python

MOST_FRAMES = 10_000
KIND_BY_SUFFIX = {
    ".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".gif": "GIF", ".webp": "WEBP",
    ".tif": "TIFF", ".tiff": "TIFF", ".bmp": "BMP",
}  # fmt: skip
_ENDS = {"PNG": rb"IEND\xaeB`\x82", "GIF": rb"\x00;\s*\x00*\Z"}
_DEEP_COLOUR = re.compile(r"(RGBA?|CMYK);16([BLN])").fullmatch
_OTHER_END = {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}


def read_frames(output: Output, name: str = "") -> tuple[list[Picture], Value]:
    """The frames, and their timing if there are several. It must be what its suffix says."""
    frames, durations, pixels = [], [], 0
    with _opened(output, name) as image:
        image.verify()  # The checksums of a PNG, which reading its pixels passes over.
        if image.format in _ENDS and not re.search(_ENDS[image.format], output.read()):
            raise EOFError("its end is missing")
    with _opened(output, name) as image:
        loop = image.info.get("loop")
        for index, each in enumerate(ImageSequence.Iterator(image)):
            require_pixels(pixels := pixels + each.width * each.height)
            if index == MOST_FRAMES:
                raise Unreadable(
                    f"it is past the limit of {index:,} frames. Split it, or {AS_BYTES}"
                )
            frames.append(_frame(each, output, name))
            durations.append(round(each.info.get("duration", 0)))
    timing = {"loop": loop, "milliseconds": durations} if frames[1:] else None
    return frames, from_python(timing)


@contextmanager
def _opened(output: Output, name: str) -> Iterator[Any]:
    named = KIND_BY_SUFFIX.get(PurePosixPath(name).suffix.lower())
    try:
        with output.open() as stream, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            # Pillow only warns of a TIFF whose later pages are cut off.
            warnings.filterwarnings(
                "error", module="PIL.TiffImagePlugin", message=".*(Corrupt|Trunc)"
            )
            with Image.open(
                stream, formats=[named] if named else [*KIND_BY_SUFFIX.values()]
            ) as image:
                yield image
    except Image.DecompressionBombError:
        require_pixels(MOST_PIXELS + 1)
    except UnidentifiedImageError:
        raise Unreadable(
            f"it is not a {named or 'known kind of'} image, or is cut short. "
            f"Correct its name or what wrote it, or {AS_BYTES}"
        ) from None
    except (Unreadable, MemoryError):
        raise
    except Exception as error:  # Pillow's decoders raise many kinds.
        raise Unreadable(
            f"the image is cut short or damaged ({error}). Correct what wrote it, or {AS_BYTES}"
        ) from None


def _frame(image: Any, output: Output, name: str) -> Picture:
    packing = _packing(image)
    _require_all_bits(image, packing)
    key = image.info.get("transparency")
    if packing == "LA;16B":
        grey, alpha = np.split(_repacked(output, name, image.tell(), "RGBA").view(">u2"), 2, axis=2)
        return _deep(grey.repeat(3, axis=2), alpha)
    if deep := _DEEP_COLOUR(packing):
        # Pillow keeps the high byte of each sample. Told the other byte order, it keeps the low.
        low = _repacked(output, name, image.tell(), f"{deep[1]};16{_OTHER_END[deep[2]]}")
        samples = _upright(image).astype(np.uint16) << 8 | low
        return _keyed(samples, key) if image.mode == "RGB" else Picture(samples, image.mode)
    if image.mode.startswith("I;16"):
        grey = ~_upright(image) if _is_negative(image) else _upright(image)
        return _keyed(grey[..., None].repeat(3, axis=2), key)
    if image.mode in ("I", "F"):
        return Picture(_upright(image)[..., None], "L")
    if image.mode == "CMYK":
        return Picture(_upright(image), "CMYK")
    return Picture(np.asarray(_turned(image).convert("RGBA")), "RGBA")


def _packing(image: Any) -> str:
    """Pillow's name for the way that the file lays out a pixel."""
    arguments = image.tile[0].args if image.tile else ""
    return str(arguments[0] if isinstance(arguments, tuple) else arguments)


def _is_negative(image: Any) -> bool:
    """Whether 0 is white, which Pillow heeds only up to 8 bits."""
    return bool(getattr(image, "tag_v2", {}).get(Tag.PhotometricInterpretation) == 0)


def _require_all_bits(image: Any, packing: str) -> None:
    """Refuses what Pillow would read only in part."""
    tags, deep = getattr(image, "tag_v2", {}), image.mode[0] not in "IF" and ";16" in packing
    if image.format == "TIFF":
        deep = image.mode[0] not in "IF" and max(tags.get(Tag.BitsPerSample, (1,))) > 8
        whole = _DEEP_COLOUR(packing) and tags.get(Tag.PlanarConfiguration, 1) == 1
    else:
        whole = image.format != "PNG" or not image.is_animated
    extra = tags.get(Tag.SamplesPerPixel, 1) > len(image.getbands())
    unknown = image.mode == "LAB" or (image.mode in ("I", "F") and _is_negative(image))
    if extra or unknown or (deep and not whole):
        raise Unreadable(f"its channels cannot all be read. Save it as a plain PNG, or {AS_BYTES}")


def _repacked(output: Output, name: str, index: int, packing: str) -> Values:
    with _opened(output, name) as image:
        image.seek(index)
        image.tile = [
            tile._replace(args=packing if isinstance(tile.args, str) else (packing, *tile.args[1:]))
            for tile in image.tile
        ]
        return _upright(image)


def _turned(image: Image.Image) -> Image.Image:
    image.load()
    return ImageOps.exif_transpose(image)


def _upright(image: Image.Image) -> Values:
    return np.asarray(_turned(image))


def _keyed(colour: Values, transparent: Any) -> Picture:
    """16-bit colour without an alpha channel, in which one value may stand for transparent."""
    shows = (colour != (-1 if transparent is None else np.array(transparent))).any(axis=2)
    return _deep(colour, shows[..., None] * np.uint16(0xFFFF))


def _deep(colour: Values, alpha: Values) -> Picture:
    return Picture(np.concatenate([colour, alpha], axis=2, dtype=np.uint16), "RGBA")

"""Images count by their pixels."""

import struct

import pytest
from PIL import Image

from harness.errors import UnreadableError
from tests.support.comparing import compared, told
from tests.support.files import picture, png, raw_png, raw_tiff, saved

DOT, FAINT = {(3, 3): (0, 0, 0)}, {(3, 3): (255, 255, 254)}
RED, BLUE, GREEN = (picture(ground=colour) for colour in ("red", "blue", "green"))


def turned(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif


def deep(colour_type, *samples, **chunks):
    return raw_png(1, 1, 16, colour_type, [struct.pack(f">{len(samples)}H", *samples)], **chunks)


def gif(*frames, **options):
    return saved(*frames, kind="GIF", **options)


def tiff(*frames, **options):
    return saved(*frames, kind="TIFF", **options)


GREY = picture(mode="I;16", ground=300)
UPSIDE_DOWN = picture(DOT).rotate(180)
PAIRS = {
    "packing": ("png", png(compress_level=1), png(compress_level=9), {}, None),
    "opaque alpha": ("png", png(), png(mode="RGBA"), {}, None),
    "palette": ("png", png(DOT), saved(picture(DOT).quantize()), {}, None),
    "other palette": ("png", saved(RED.quantize()), saved(BLUE.quantize()), {}, "pixels changed"),
    "one pixel": ("png", png(), png(FAINT), {}, "pixels changed"),
    "faint": ("png", png(), png(FAINT), {"epsilon": 1}, None),
    "not faint enough": ("png", png(), png(FAINT), {"epsilon": 0.99}, "pixels changed"),
    "few": ("png", png(), png(DOT), {"max_pixels": 1}, None),
    "not few": ("png", png(), png({**DOT, (1, 1): 0}), {"max_pixels": 1}, "pixels changed"),
    "alpha": ("png", png(), png({(3, 3): (255, 255, 255, 0)}, "RGBA"), {}, "pixels changed"),
    "colour key": ("png", png(), png(transparency=(255, 255, 255)), {}, "pixels changed"),
    "size": ("png", png(), png(size=(10, 20)), {"max_pixels": 999}, "size changed"),
    "depth": ("png", png(size=(1, 1)), deep(2, *[65535] * 3), {"epsilon": 9}, "depth changed"),
    "deep grey": ("png", deep(0, 1000), deep(0, 1001), {}, "pixels changed"),
    "deep colour": ("png", deep(2, 1, 2, 3), deep(2, 1, 2, 4), {}, "pixels changed"),
    "deep alpha": ("png", deep(6, 1, 2, 3, 4), deep(6, 1, 2, 3, 5), {}, "pixels changed"),
    "deep grey alpha": ("png", deep(4, 300, 7), deep(6, 300, 300, 300, 7), {}, None),
    "deep key": ("png", deep(0, 1), deep(0, 1, tRNS=b"\0\1"), {}, "pixels changed"),
    "deep epsilon": ("png", deep(2, 1, 2, 3), deep(2, 1, 2, 260), {"epsilon": 1}, None),
    "past it": ("png", deep(2, 1, 2, 3), deep(2, 1, 2, 261), {"epsilon": 1}, "pixels changed"),
    "deep tiff": ("tif", raw_tiff([1, 2, 3]), raw_tiff([1, 2, 4]), {}, "pixels changed"),
    "deflated": ("tif", raw_tiff([1, 2, 300]), raw_tiff([1, 2, 300], deflated=True), {}, None),
    "float": ("tif", *(tiff(picture(mode="F", ground=x)) for x in (1, 1.1)), {}, "pixels changed"),
    "negative": ("tif", tiff(GREY), tiff(GREY, tiffinfo={262: 0}), {}, "pixels changed"),
    "ink": ("tif", tiff(RED), tiff(RED.convert("CMYK")), {}, "depth changed"),
    "turned": ("png", png(DOT), png(DOT, exif=turned(3)), {}, "pixels changed"),
    "turned back": ("png", png(DOT), saved(UPSIDE_DOWN, exif=turned(3)), {}, None),
    "turned tiff": ("tiff", tiff(picture(DOT)), tiff(UPSIDE_DOWN, exif=turned(3)), {}, None),
    "comment": ("jpg", *(saved(RED, kind="JPEG", comment=text) for text in "ab"), {}, None),
    "bitmap": ("BMP", saved(RED, kind="BMP"), saved(BLUE, kind="BMP"), {}, "pixels changed"),
    "later frame": ("gif", gif(RED, BLUE), gif(RED, GREEN), {}, "pixels changed"),
    "lost frame": ("gif", gif(RED, BLUE), gif(RED), {}, "frame removed"),
    "added page": ("tif", tiff(RED), tiff(RED, RED), {}, "frame added"),
    "animated png": ("png", saved(RED, BLUE), saved(RED, GREEN), {}, "pixels changed"),
    "webp": ("webp", *(saved(RED, x, kind="WEBP") for x in (BLUE, GREEN)), {}, "pixels changed"),
    "timing": ("gif", *(gif(RED, BLUE, duration=ms) for ms in (50, 90)), {}, "timing changed"),
}


@pytest.mark.parametrize("case", PAIRS)
def test_what_counts(case):
    suffix, legacy, rewrite, rule, message = PAIRS[case]
    found = told(f"a.{suffix}", legacy, rewrite, *filter(None, [rule]))
    assert [each[0] for each in found] == ([message] if message else [])


def test_the_frames_share_max_pixels():
    sides = tiff(picture(), picture()), tiff(picture(DOT), picture(DOT))
    assert len(compared("a.tif", *sides, {"max_pixels": 1}).differences) == 2
    [used] = compared("a.tif", *sides, {"max_pixels": 2}).allowances
    assert (used.option, used.count) == ("max_pixels", 2)


def test_a_difference_says_how_many_pixels_and_where():
    rewrite = png({**FAINT, (5, 1): (255, 55, 255), (7, 2): (250, 255, 255)})
    [found] = compared("a.png", png(), rewrite, {"epsilon": 1}).differences
    assert found.detail == (
        "2 of 200 pixels between (5, 1) and (7, 2); "
        "the worst is at (5, 1), where G went from 255 to 55 (delta -200)"
    )


BAD = {
    "text": ("png", b"error", "not a PNG image"),
    "empty": ("png", b"", "not a PNG image"),
    "wrong name": ("png", saved(RED, kind="JPEG"), "not a PNG image"),
    "no end": ("png", png()[:-1], "cut short"),
    "no trailer": ("gif", gif(RED, BLUE)[:-1], "cut short"),
    "half": ("jpg", saved(RED, kind="JPEG")[:-10], "cut short"),
    "lost page": ("tif", tiff(RED, BLUE)[: len(tiff(RED)) + 20], "cut short"),
    "large": ("png", raw_png(9000, 9000, 1, 0, []), "limit of 80,000,000 pixels"),
    "huge": ("png", raw_png(90000, 90000, 1, 0, []), "limit of 80,000,000 pixels"),
    "extra channel": ("tif", raw_tiff([1, 2, 3, 4], bits=8), "cannot all be read"),
    "deep planes": ("tif", raw_tiff([1, 2, 3], deflated=True, planar=2), "cannot all be read"),
}


@pytest.mark.parametrize("case", BAD)
def test_what_is_refused(case):
    suffix, content, words = BAD[case]
    with pytest.raises(UnreadableError, match=f"legacy a.{suffix}: .*{words}"):
        compared(f"a.{suffix}", content, b"other")

"""PDF files count by the text and picture of each page."""

import pytest

from harness.errors import UnreadableError
from tests.support.comparing import compared, found
from tests.support.files import pdf

BOX, RED_TEXT = "20 82 3 3 re f", "1 0 0 rg"
PICTURE, LINE = ("page 1 picture", "changed"), ("page 1 line 1", "changed")
DATE = {"mask": [r"day \d+"]}
PAIRS = {
    "metadata": (pdf("Total 10"), pdf("Total 10", title="b"), {}, []),
    "text": (pdf("Total 10"), pdf("Total 11"), {}, [LINE, PICTURE]),
    "text, whatever the picture": (pdf("Total 10"), pdf("Total 11"), {"max_pixels": 999}, [LINE]),
    "white text": (pdf("a", drawing="1 g"), pdf("b", drawing="1 g"), {}, [LINE]),
    "drawing": (pdf("a"), pdf("a", drawing=BOX), {}, [PICTURE]),
    "small drawing": (pdf("a"), pdf("a", drawing=BOX), {"max_pixels": 36}, []),
    "colour": (pdf("a"), pdf("a", drawing=RED_TEXT), {}, [PICTURE]),
    "paper": (pdf("a"), pdf("a", size="200 101"), {}, [PICTURE]),
    "blank page": (pdf("a"), pdf("a", ""), {}, [("page 2", "added")]),
    "mask": (pdf("day 9 x\nb"), pdf("day 10 x\nb"), DATE, []),
    "numbers": (pdf("Total 1.00"), pdf("Total 1.01"), {"numbers": True, "epsilon": 0.01}, []),
    "behind a mask": (pdf("day 9"), pdf("day 10", drawing=BOX), DATE, [PICTURE]),
    "beside a mask": (pdf("day 9\nb"), pdf("day 10\nb", drawing=RED_TEXT), DATE, [PICTURE]),
}


@pytest.mark.parametrize("case", PAIRS)
def test_what_counts(case):
    legacy, rewrite, rule, expected = PAIRS[case]
    assert found("a.pdf", legacy, rewrite, *filter(None, [rule])) == expected


def test_a_line_is_told_with_its_page():
    line, _ = compared("a.pdf", pdf("a", "b\nTotal 10"), pdf("a", "b\nTotal 11")).differences
    assert (line.path, line.pattern) == ("page 2 line 2", "page * line *")
    assert (line.legacy, line.rewrite) == ("Total 10", "Total 11")


LOCK = f"/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'1' * 64}> /U <{'2' * 64}> >>"  # noqa: E501
BAD = {
    "text": (b"error", "is not a PDF"),
    "empty": (b"", "is not a PDF"),
    "cut short": (pdf("a")[:-7], "cut short"),
    "cut update": (pdf("a") + b"9 0 obj", "cut short"),
    "encrypted": (pdf("a", trailer=LOCK), "encrypted"),
    "huge page": (pdf("a", size="14000 14000"), "limit of 80,000,000 pixels"),
}


@pytest.mark.parametrize("case", BAD)
def test_what_is_refused(case):
    content, words = BAD[case]
    with pytest.raises(UnreadableError, match=f"rewrite a.pdf: .*{words}"):
        compared("a.pdf", pdf("a"), content)

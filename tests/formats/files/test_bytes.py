"""Any other output is exact, and is told by its lines if it is text."""

import random

import pytest

from tests.support.comparing import compared, found, told

FREEDOMS = {"ordered": False, "mask": ["."], "numbers": True, "epsilon": 9}


def test_text_is_told_by_its_lines():
    assert told("a.sql", "a\nb\n", "a\nb\r\n") == [("text changed", "b", "b\r")]
    assert compared("a.sql", "a", "b", {"hard": True}).differences[0].hard


@pytest.mark.parametrize("rewrite", [b"\xff", b"a\0"])
def test_anything_else_is_told_by_its_digest(rewrite):
    assert found("a.sql", "a", rewrite) == [("(whole output)", "changed")]


def test_no_rule_frees_a_byte():
    draw, pieces = random.Random(1), ["1", "2", "\n", "\r", " ", "\ufeff"]
    for _ in range(500):
        a, b = ("".join(draw.choices(pieces, k=draw.randrange(4))) for _ in "ab")
        assert compared("a.sql", a, b, FREEDOMS).equal == (a == b)

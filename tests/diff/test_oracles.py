"""Seeded comparisons with two libraries that know nothing of ours."""

import random
import re
from decimal import Decimal

import jiwer
import pytest
from deepdiff import DeepDiff

import harness
from tests.support.comparing import compared

LEAVES = [
    None,
    True,
    False,
    0,
    1,
    1.0,
    0.1,
    -1,
    2**53,
    2**53 + 1,
    "",
    "1",
    "a",
    "é",
    Decimal("0.5"),
]


def some_value(chance, depth=3):
    kind = chance.choice(["leaf", "list", "dict"] if depth else ["leaf"])
    if kind == "leaf":
        return chance.choice(LEAVES)
    items = [some_value(chance, depth - 1) for _ in range(chance.randrange(4))]
    return items if kind == "list" else dict(zip(chance.sample("abcd", 4), items, strict=False))


def nearby(value, chance):
    if chance.random() < 0.08:
        return some_value(chance, 1)
    if isinstance(value, dict):
        return {key: nearby(value[key], chance) for key in chance.sample(list(value), len(value))}
    return [nearby(item, chance) for item in value] if isinstance(value, list) else value


def test_with_no_rule_whatever_deepdiff_finds_is_found():
    chance, verdicts = random.Random(7), []
    for _ in range(1000):
        a = {"value": some_value(chance)}
        b = {"value": nearby(a["value"], chance)}
        verdicts.append(harness.compare(a, b).equal)
        assert verdicts[-1] == (not DeepDiff(a, b, zip_ordered_iterables=True)), (a, b)
    assert 200 < sum(verdicts) < 900


@pytest.mark.parametrize(("option", "split"), [("max_cer", list), ("max_wer", str.split)])
def test_an_error_rate_passes_up_to_the_one_that_jiwer_gives(option, split):
    def units(texts):
        return [split(text) for text in texts]

    chance = random.Random(7)
    for _ in range(200):
        a, b = ("a" + "".join(chance.choices("ab é", k=chance.randrange(12))) for _ in range(2))
        rate = jiwer.wer([a], [b], units, units)
        assert compared("a.txt", a, b, {option: rate + 1e-9}).equal
        assert not rate or not compared("a.txt", a, b, {option: rate - 1e-9}).equal


@pytest.mark.parametrize(
    ("option", "rewrite", "explanation"),
    [
        (
            "max_wer",
            "the dog sat",
            '1 substitution, 1 deletion, 0 insertions, such as "cat" -> "dog", "down" -> ""',
        ),
        (
            "max_cer",
            "the cat sat down ",
            '0 substitutions, 0 deletions, 1 insertion, such as "" -> " "',
        ),
    ],
)
def test_a_failed_rate_is_explained(option, rewrite, explanation):
    [found] = compared("a.txt", "the cat sat down", rewrite, {option: 0.01}).differences
    assert re.fullmatch(f"[CW]ER is [0-9.]+, above 0.01: {explanation}", found.detail)

"""Spellings and ids, as the gate sees a change to them."""

import pytest

from tests.gate.test_looser_rules import at, looser

SAME, IDS = {"same": [["a", "b"]]}, {"ids": ["u[0-9]"]}
AS_ID, AT = at("a", compare="id"), at("a", compare="timestamp")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ([], [SAME], "`same`"),
        ([SAME], [{"same": [["a", "b", "c"]]}], "`same`"),
        ([AS_ID, SAME], [AS_ID], "`same`"),
        ([], [{"null_is_absent": True}], "`null_is_absent`"),
        ([], [{"ignore_case": True}], "`ignore_case`"),
        ([{"trim": True}, at("a", compare="exact")], [{"trim": True}], "`trim`"),
        ([], [{"renamed": {"a": "b"}}], "`renamed`"),
        ([], [AT], '`compare` none -> "timestamp"'),
        ([AT | {"epsilon": 1}], [AT | {"epsilon": 2}], "`epsilon` 1 -> 2"),
        ([AT], [AT | {"timezone": "UTC"}], "`timezone`"),
        ([], [AS_ID], '`compare` none -> "id"'),
        ([AS_ID], [AS_ID | {"namespace": "n"}], "in the namespace n"),
        ([], [IDS], "matches of `u[0-9]` are ids"),
        ([IDS], [IDS | {"namespace": "n"}], "are ids in `n`"),
        ([IDS | {"path": ["a", "b"]}], [IDS | {"path": "a"}], "no longer bind"),
        ([IDS], [IDS, at("a", compare="exact")], "no longer bind"),
    ],
)
def test_it_is_a_loosening(old, new, words):
    assert any(words in each.words for each in looser(old, new))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ([SAME, {"trim": True}, {"ignore_case": True}, {"null_is_absent": True}], []),
        ([AT | {"epsilon": 2}], [AT | {"epsilon": 1}]),
        ([IDS, AS_ID], [AS_ID, IDS]),
    ],
)
def test_it_is_none(old, new):
    assert not looser(old, new)

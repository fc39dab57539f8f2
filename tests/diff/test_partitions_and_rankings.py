"""Values that are compared as a partition or as a ranking."""

from harness.diff import rankings
from tests.support.comparing import found, told

RANKING = {"path": "$", "compare": "ranking"}
PARTITION = {"path": "$", "compare": "partition", "members": "docs"}


def test_an_exact_score_in_a_ranking():
    rules = RANKING, {"path": "a", "compare": "exact"}
    assert found("r.json", {"a": 9, "b": 5}, {"a": 9, "b": 4}, *rules) == []
    assert found("r.json", {"a": 9, "b": 5}, {"a": 6, "b": 4}, *rules) == [("$.a", "changed")]


def test_an_exact_field_of_a_cluster_follows_its_members():
    def clusters(*rows):
        return [{"id": n, "docs": list(docs), "total": t} for n, (docs, t) in enumerate(rows)]

    rules = PARTITION, {"path": "total", "compare": "exact"}
    legacy = clusters(("ab", 1), ("c", 2))
    assert found("r.json", legacy, clusters(("c", 2), ("ba", 1)), *rules) == []
    assert found("r.json", legacy, clusters(("c", 9), ("ba", 1)), *rules) == [
        ("$[1].total", "changed")
    ]


def test_splits_and_merges_are_named():
    a, b = [["a", "b"], ["c"], ["d"], ["e"]], [["a"], ["b"], ["c", "d"], ["e"]]
    assert told("a.json", a, b, {"compare": "partition"}) == [
        ("cluster split", [["a", "b"]], [["a"], ["b"]]),
        ("clusters merged", [["c"], ["d"]], [["c", "d"]]),
    ]


def test_what_stands_for_unlisted_inversions_changes_with_them(monkeypatch):
    rule = {"compare": "ranking"}
    assert told("a.json", list("abc"), list("acb"), rule) == [("ranks inverted", "b > c", "c > b")]
    monkeypatch.setattr(rankings, "LISTED_PAIRS", 1)
    first, second = (told("a.json", list("abcdef"), list(b), rule) for b in ("badcef", "bacdfe"))
    assert first[0] == second[0]
    assert first[1] != second[1]

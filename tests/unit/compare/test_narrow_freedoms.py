"""Each freedom stops where it should."""

import pytest

from tests.unit.compare.helpers import compared, found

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


@pytest.mark.parametrize(
    ("legacy", "rewrite", "equal"),
    [
        ("12,05 EUR", "12,5 EUR", False),
        ("1,005", "1,5", False),
        ("5,000,000", "6,000,000", False),
        ("-1,500", "-2,500", False),
        ("1,234.5", "2,234.5", False),
        ("1,234.5", "1,234.6", True),
        ("0,0,7", "1e-17,0.0,7", True),
        ("0.25,0.5", "0.26,0.51", True),
        ("12.5,300", "12.5,299.9", True),
        ("100, 200", "101, 201", True),
    ],
)
def test_digits_joined_by_a_comma(legacy, rewrite, equal):
    assert compared("r.txt", legacy, rewrite, {"numbers": True, "epsilon": 1}).equal == equal


@pytest.mark.parametrize(
    ("row", "equal"),
    [
        ("<tr class=a>\n <td>1<td>23</tr>", True),
        ("<tr class=a><td>12<td>3</tr>", False),
        ("<tr class=b><td>1<td>23</tr>", False),
    ],
)
def test_a_row_after_another_element_of_a_fragment(row, equal):
    legacy = "<h2>T</h2><tr class=a><td>1<td>23</tr><p>end"
    assert compared("r.html", legacy, f"<h2>T</h2>{row}<p>end").equal == equal
    assert not compared("r.html", legacy, f"<h2>U</h2>{row}<p>end").equal
    assert not compared("r.html", legacy, f"<h2>T</h2>{row}<p>END").equal


def test_a_table_that_is_all_skipped_is_not_compared():
    assert compared("r.csv", "k\n1\n", "k\n2\n", {"skip_rows": 2}).compared == 0
    assert compared("r.csv", "", "", {"skip_rows": 2}).equal


@pytest.mark.parametrize("edit", [("id=a", "id=b"), ("class=x", "class=y")])
def test_a_fragment_with_a_table_and_a_bare_row(edit):
    legacy = "<table id=a><tr><td>1</table><tr class=x><td>2</tr>"
    assert compared("r.html", legacy, legacy + "\n").equal
    assert not compared("r.html", legacy, legacy.replace(*edit)).equal

"""Insertions, moves and duplicates in lists and sets."""

from tests.support.comparing import found


def test_insertions_are_found_among_numbers_that_all_moved():
    legacy = [n / 10 for n in range(200)]
    rewrite = [n + 1e-9 for n in legacy]
    rewrite[50:50], rewrite[150:150] = [-1], [-2]
    assert found("a.json", legacy, rewrite, {"epsilon": 1e-6}) == [
        ("$[50]", "added"),
        ("$[150]", "added"),
    ]


def test_a_moved_item_is_one_difference_of_order():
    assert found("a.json", list("abcdef"), list("bcdeaf")) == [("$[0]", "order")]
    sections = [f'<section id="{name}">{name}</section>' for name in "abc"]
    moved = [*sections[1:], sections[0].replace(">a<", ">z<")]
    assert found("a.html", "".join(sections), "".join(moved)) == [
        ("section#a", "changed"),
        ("section#a", "order"),
    ]


def test_inner_sets_with_other_counts_are_not_duplicates():
    rules = (
        {"path": "$", "compare": "set", "duplicates": "ignore"},
        {"path": "$[*]", "compare": "set"},
    )
    assert found("a.json", [[1, 1, 2]], [[1, 1, 2], [1, 2, 2]], *rules, {"epsilon": 0.1})

"""One converter serves function sides and the Python API."""

from decimal import Decimal

import pytest

import harness


def test_a_decimal_is_a_number_with_every_digit_in_a_side_and_in_the_api(project):
    digits = "0.1000000000000000000000000000000000001"
    returning = "from decimal import Decimal; return {{'x': [x, Decimal('{}')]}}"
    project.functions(returning.format("0.1"), returning.format(digits), cases=[1])
    [case] = harness.run(project.root, jobs=1).cases
    in_api = harness.compare({"x": [1, Decimal("0.1")]}, {"x": [1, Decimal(digits)]})
    for [found] in (case.differences, in_api.differences):
        assert (found.path, found.legacy_json, found.rewrite_json) == ("$.x[1]", "0.1", digits)


def test_keys_with_one_text_are_both_kept():
    assert not harness.compare({1: "a", "1": "b"}, {1: "c", "1": "b"}).equal


def test_data_that_holds_itself_is_refused():
    endless = []
    endless.append(endless)
    with pytest.raises(harness.UnreadableError, match="nests past the limit"):
        harness.compare(endless, [])

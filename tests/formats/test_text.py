"""Text outputs: the numbers in them, and error rates."""

import pytest

from tests.support.comparing import compared, found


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
    ("legacy", "rewrite", "equal"),
    [
        ("x=1.0, y=-2e3", "x=1.05, y=-2000", True),
        ("doc007", "doc7", False),
        ("1_000", "1_0", False),
        ("version 1.10.0", "version 1.1.0", False),
        ("version 2.0.10", "version 2.0.1", False),
        ("٣", "3", False),
    ],
)
def test_what_counts_as_a_number_in_text(legacy, rewrite, equal):
    assert compared("a.txt", legacy, rewrite, {"numbers": True, "epsilon": 0.1}).equal == equal


def test_error_rates():
    [allowance] = compared("a.txt", "abcdefghij", "abcdefghiX", {"max_cer": 0.1}).allowances
    assert (allowance.option, allowance.largest, allowance.share) == ("max_cer", 0.1, 1)
    assert found("a.txt", "a b", "a  b", {"max_cer": 0.1})
    assert found("a.txt", "", " ", {"max_wer": 5})

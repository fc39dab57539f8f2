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


MOMENTS = [
    *("2024-03-01", "2024-3-1", "2024/03/01", "01/03/2024", "1/3/24", "01-03-2024", "1.3.2024"),
    *("2024-03", "03/2024", "03/11", "2023/24", "2024-W09-5", "Q1 2024", "2024 Q1", "2024年3月1日"),
    *("1 March 2024", "March 1, 2024", "Mar. 1st 2024", "01-Mar-24", "1st of May", "May 2024"),
    *("12:30", "9:05:07", "12:30:45.123", "12:30:45,123", "3 pm", "3:15PM", "12h30", "1. 3. 2024"),
    *("2024-03-01T12:30:45.5+02:00", "2024-03-01 12:30:45 -0500", "20240301T123045Z"),
    *("Fri Mar  1 12:30:45 UTC 2024", "01/Mar/2024:12:30:45 +0100", "2024-Mar-01"),
    *("Fri, 01 Mar 2024 12:30:45 GMT", "2024-03-01-12:30", "2024-03-01/2024-03-05"),
    *("10:00-11:00:30", "12:30:45:123", "March 10-12, 2024", "20240301", "20240301123045"),
    *("1 mars 2024", "1. März 2024", "1 de enero de 2024"),
]
LOOSE = {"numbers": True, "epsilon": 5000}


@pytest.mark.parametrize("moment", MOMENTS)
def test_no_digit_of_a_date_or_time_is_within_a_tolerance(moment):
    line = "5.0 at {}, total {}".format
    assert compared("a.txt", line(moment, 1.5), line(moment, 2), LOOSE).equal
    for at in (n for n, character in enumerate(moment) if character.isdigit()):
        other = moment[:at] + ("2" if moment[at] == "1" else "1") + moment[at + 1 :]
        assert not compared("a.txt", line(moment, 1), line(other, 1), LOOSE).equal, other


@pytest.mark.parametrize(
    "line",
    ["x:{}", "1:{}", "3/{}", "1-{}", "12:30 {}", "12:30:45 -{}", "2024-03-01,{}", "May {}"],
)
def test_a_number_near_a_date_or_a_colon_is_still_one(line):
    assert compared("a.txt", line.format(0.25), line.format(0.5), LOOSE).equal

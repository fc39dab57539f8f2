"""Fixed-width records."""

import pytest

from harness.errors import ConfigError
from tests.support.comparing import compared, failed, found

FIXED = {"format": "fixed", "widths": {"id": 3, "name": 4, "amount": 6}}
CENT = {"column": "amount", "epsilon": 0.01}
LEGACY = "001Zoë  10.00\n002Al    5.50\n"


@pytest.mark.parametrize(
    ("rewrite", "rules", "paths"),
    [
        ("\ufeff002Al    5.50\r\n\r\n001Zoë  10.00", [], []),
        ("001Zoë 10.01 \n002Al     5.5\n", [CENT], []),
        ("001Zoë 10.00 \n002Al    5.50\n", [], ['$[id="001"].amount']),
        ("001Zoë  10.02\n002Al    5.50\n", [CENT], ['$[id="001"].amount']),
        ("001Zoë       \n002Al    5.50\n", [CENT], ['$[id="001"].amount']),
        ("001 Zoë 10.00\n002Al    5.50\n", [CENT], ['$[id="001"].name']),
        ("001Zoë  10.00CR\n002Al    5.50\n", [CENT], ['$[id="001"]["(rest)"]']),
        ("001Zoë  10.00\n002Al  \n", [CENT], ['$[id="002"].amount']),
        (LEGACY + "002Al    5.50\n", [], ['$[id="002"]']),
        (
            "  1Zoë  10.00\n002Al    5.50\n",
            [{"key": "id", "epsilon": 1}],
            ['$[id="001"]', '$[id="  1"]'],
        ),
    ],
)
def test_records_are_rows(rewrite, rules, paths):
    assert [path for path, _ in found("o.dat", LEGACY, rewrite, FIXED, *rules)] == paths


def test_the_options_for_reading_a_csv_hold():
    reading = {"encoding": {"legacy": "cp037"}, "skip_rows": 1, "decimal": ","}
    legacy, rewrite = "MON\n001Al   10,00\n".encode("cp037"), "TUE\n001Al  10,01 \n"
    assert compared("o.dat", legacy, rewrite, FIXED, CENT, reading).equal


def test_a_check_reads_a_padded_number():
    check = {"column": "amount", "min": 6}
    assert failed("o.dat", LEGACY, check, rules=[FIXED]) == [("$[1].amount", "must be at least 6")]


@pytest.mark.parametrize(
    "rule", [{"column": ["id", "name", "amount"], "compare": "ignore"}, {"skip_rows": 2}]
)
def test_rules_that_leave_nothing_give_no_pass(rule):
    assert not compared("o.dat", LEGACY, LEGACY, FIXED, rule).compared


@pytest.mark.parametrize("widths", [{}, {"widths": {}}, {"widths": {"id": 0}}, {"widths": [3]}])
def test_it_needs_sound_widths(widths):
    with pytest.raises(ConfigError, match=r"^rule:1: .*widths"):
        compared("o.dat", LEGACY, LEGACY, {"format": "fixed"} | widths)

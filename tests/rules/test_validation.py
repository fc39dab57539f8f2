"""Reading tolerances.toml, and refusing rules and checks that make no sense."""

from decimal import Decimal

import pytest

from harness.config.tolerances import load_tolerances, make_check, make_rule
from harness.errors import ConfigError

WHY = {"why": "test"}


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ({"path": "v"}, "sets no option"),
        ({"path": [], "compare": "exact"}, "`path` is empty"),
        ({"path": "a..b", "compare": "exact"}, "is not a path"),
        ({"path": "a[x]", "compare": "exact"}, "is not a path"),
        ({"select": "a[[", "compare": "exact"}, "not a CSS selector"),
        ({"select": "svg|a", "compare": "exact"}, "local names"),
        ({"path": "a", "column": "a", "hard": True}, "cannot share"),
        ({"epsilon": Decimal("nan")} | WHY, "`epsilon` is NaN"),
        ({"mask": "("} | WHY, "not a regular expression"),
        ({"encoding": {"legacy": "klingon"}}, "not a known encoding"),
        ({"encoding": "hex"}, "not a known encoding"),
        ({"format": "jsn"}, "did you mean `json`"),
        ({"delimiter": "\\t"}, "one character"),
        ({"path": "a", "identical": True}, "for a whole output"),
        ({"select": "a", "compare": "facts"} | WHY, "does nothing"),
        ({"compare": "exact", "epsilon": 1} | WHY, "makes no sense"),
        ({"class": "constraint", "epsilon": 1} | WHY, "exact and hard"),
        ({"members": "docs"} | WHY, 'needs `compare = "partition"`'),
        ({"compare": "facts", "priority": {"field": "p", "order": "up"}} | WHY, "priority.order"),
        ({"path": "rows", "key": "id"}, "`key` needs a reason"),
        ({"ordered": False, "why": " "}, "`ordered` needs a reason"),
        ({"skip_rows": 1}, "`skip_rows` needs a reason"),
    ],
)
def test_a_senseless_rule_is_refused(table, said):
    with pytest.raises(ConfigError, match=r"^t\.toml:3: ") as error:
        make_rule(table, "t.toml:3")
    assert said in str(error.value)


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ({"path": "v", "hard": True}, "asserts nothing"),
        ({"min": 2, "max": 1}, "nothing can pass"),
        ({"min": 1, "epsilon": 1}, "only to `equals`"),
        ({"path": "v", "rejected": True}, "whole case"),
        ({"path": "v", "greater_than": "a..b"}, "is not a path"),
    ],
)
def test_a_senseless_check_is_refused(table, said):
    with pytest.raises(ConfigError, match=said):
        make_check(table, "t.toml:3")


def test_a_file_saved_on_windows_reads_like_a_clean_one(tmp_path):
    text = 'version = 1\n\n[[rule]]\npath = "é"\nepsilon = 0.1\nwhy = "évêque"\n'
    (tmp_path / "t.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    [rule] = load_tolerances(tmp_path / "t.toml", "t.toml").rules
    assert (rule.origin, rule.path, rule.epsilon) == ("t.toml:3", ("é",), Decimal("0.1"))

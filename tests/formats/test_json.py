"""JSON outputs."""

import pytest

from harness.errors import UnreadableError
from tests.support.comparing import compared, found


def test_keys_that_are_data_make_one_cause():
    def output(n):
        return {"confusion": {"e": {"c": n}, "ſ": {"f": n}}, "docs": {"doc007": {"f1": n}}}

    patterns = {d.pattern for d in compared("a.json", output(1), output(2)).differences}
    assert patterns == {"$.confusion.*.*", "$.docs.*.f1"}


@pytest.mark.parametrize("filler", ["", "x:" * 10_000, "\\u003a" + "x" * 20_000])
def test_a_repeated_key_is_kept_in_a_file_of_any_size(filler):
    assert found("a.json", f'{{"f":"{filler}","a":1,"a":2}}', f'{{"f":"{filler}","a":2}}') == [
        ("$.a", "type")
    ]


def test_json_in_a_string_is_not_the_value_itself():
    assert found("a.json", {"b": "[1]"}, {"b": [1]}, {"path": "b", "compare": "json"})
    with pytest.raises(UnreadableError, match=r"\$\.b"):
        compared("a.json", {"b": "["}, {"b": "["}, {"path": "b", "compare": "json"})


@pytest.mark.parametrize(
    ("name", "opening", "closing"),
    [
        ("a.json", '{"a":[1,', "]}"),
        ("a.html", "<b>x<i>y", "</i></b>"),
        ("a.xml", "<a><b>y", "</b></a>"),
    ],
)
def test_the_depth_limit_is_exact(name, opening, closing):
    a, b = (opening * 250 + leaf + closing * 250 for leaf in "12")
    assert len(found(name, a, b)) == 1
    assert len(found(name, a, b, {"path": "a", "compare": "set"}, {"epsilon": 0.1})) >= 1
    deeper = f"[{a}]" if name == "a.json" else f"<p>{a}</p>"
    with pytest.raises(UnreadableError, match="500 levels"):
        compared(name, deeper, deeper)

"""What an exception stores of a difference, and finds again in a later run."""

import json

from harness.diff.lookup import UNKNOWN
from harness.formats.pinning import same_within, value_at
from harness.model import Difference, Kind
from harness.model.output import Output
from harness.waivers import Pin
from harness.waivers.every_case import claim_in_any_case
from tests.support.comparing import book, compared


def test_a_pin_leaves_out_what_the_rules_hide():
    rules = {"path": "at", "compare": "ignore"}, {"mask": r"\d+ms"}
    [difference] = compared("a.json", [], [{"at": 1, "t": "5ms", "v": 1.50}], *rules).differences
    assert difference.rewrite_json == '{"t":"▒","v":1.5}'


def test_a_pin_holds_within_the_tolerance_of_its_place():
    [number] = compared("a.json", [1], [2], {"epsilon": 0.1}).differences
    assert [same_within("2", now, number) for now in ("2.1", "2.11", '"2"', None)] == [
        *(True, False, False, False)
    ]
    rules = {"epsilon": 5}, {"path": "id", "compare": "exact"}
    [record] = compared("a.json", [], [{"id": 1}], *rules).differences
    assert not same_within('{"id":1}', '{"id":2}', record)
    [text] = compared("a.json", ["a 1"], ["b 1"], {"epsilon": 5}).differences
    assert not same_within('"b 1"', '"b 2"', text)


def test_the_value_at_a_reported_path():
    rules = book({"path": "rows", "key": "id"})
    data = json.dumps({"rows": [{"id": "d7", "v": 1.0}]}).encode()
    paths = ('$.rows[id="d7"].v', '$.rows[id="d8"].v', "$.rows[0]")
    assert [value_at(Output(data), "a.json", p, rules, "rewrite") for p in paths] == [
        "1.0",
        None,
        UNKNOWN,
    ]
    assert value_at(Output(b"k,v\na,1\n"), "a.csv", '$[k="a"].v', rules, "rewrite") == '"1"'
    assert value_at(Output(b'<a href="x">'), "a.html", "a[href]", rules, "rewrite") == '"x"'


def test_a_pin_for_every_case_takes_no_difference_that_was_only_counted():
    pin = Pin("s", "*", "r.csv", "$[*].v", Kind.ORDER, None, None, every_case=True)
    listed = Difference(output="r.csv", path="$[1].v", pattern="$[*].v", kind=Kind.ORDER)
    counted = Difference(
        output="r.csv", path="$[*].v", pattern="$[*].v", kind=Kind.ORDER, unlisted=9
    )
    assert claim_in_any_case([pin], "1", [listed, counted]) == {0: pin}

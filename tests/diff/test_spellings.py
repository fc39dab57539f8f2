"""Values that are the same but spelt otherwise, in each kind of output and place."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.support.comparing import compared, found, told

YES = {"same": [["Y", "true", "1"], ["N", "false", "0"], ["", "NULL", "null"]]}
AT = {"compare": "timestamp"}
NOON, ALSO_NOON, ONE = "2024-03-01T12:00:00Z", "2024-03-01 13:00:00.000+01:00", "2024-03-01T13:00Z"
SET, KEYED = {"path": "$", "compare": "set"}, {"path": "$", "key": ["k"]}

# Each: a rule, its name in reports, a text, one that equals it, and one that does not.
OPTIONS = [
    (YES, "same", "Y", "true", "N"),
    ({"ignore_case": True}, "ignore_case", "ÉCOLE", "école", "ecole"),
    ({"trim": True}, "trim", "a b  ", " a b", "a  b"),
    (AT, "timestamp", NOON, ALSO_NOON, ONE),
    (AT | {"epsilon": 2}, "timestamp", NOON, "2024-03-01T12:00:02Z", "2024-03-01T12:00:02.001Z"),
]
# Each: an output, how it holds a text, whether the rewrite's order is reversed, and more rules.
HOLDERS = {
    "json": ("o.json", lambda v, step: json.dumps({"a": {"b": [v]}}), []),
    "set": ("o.json", lambda v, step: json.dumps([{"v": v}, {"v": "z"}][::step]), [SET]),
    "yaml": ("o.yaml", lambda v, step: f'a: "{v}"\n', []),
    "toml": ("o.toml", lambda v, step: f'a = "{v}"\n', []),
    "rows": ("t.csv", lambda v, step: "v,n\n" + "".join([f'"{v}",5\n', "z,6\n"][::step]), []),
    "lines": ("o.txt", lambda v, step: "".join([f"{v}\n", "z\n"][::step]), [{"ordered": False}]),
    "xml": (
        *("o.xml", lambda v, step: "<r>" + "".join([f"<e>{v}</e>", "<e>z</e>"][::step]) + "</r>"),
        [{"select": "r", "compare": "set"}, {"whitespace": "exact"}],
    ),
    "script": (
        *("o.html", lambda v, step: f'<script type="application/json">["{v}"]</script>'),
        [],
    ),
}


def passes(*arguments):
    return compared(*arguments).equal


def allowed(comparison):
    return {(each.option, each.pattern, each.count) for each in comparison.allowances}


def database(script):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(script)
        return connection.serialize()


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize(("rule", "option", "text", "alike", "other"), OPTIONS)
def test_each_option_holds_in_each_kind_of_output(holder, rule, option, text, alike, other):
    name, write, more = HOLDERS[holder]
    legacy, rule = write(text, 1), rule | {"output": name}

    freed = compared(name, legacy, write(alike, -1), rule, *more)

    assert freed.equal
    assert [a.count for a in freed.allowances if (a.rule, a.option) == ("rule:1", option)] == [1]
    assert not passes(name, legacy, write(other, -1), rule, *more)
    assert not passes(name, legacy, write(alike, -1), *more)


@pytest.mark.parametrize(("rule", "option", "text", "alike", "other"), OPTIONS[:4])
def test_a_key_is_respelt_too(rule, option, text, alike, other):
    legacy = [{"k": text, "v": 5}, {"k": other, "v": 6}]
    rewrite = [{"k": other, "v": 6}, {"k": alike, "v": 7}]

    assert told("o.json", legacy, rewrite, rule | {"path": "k"}, KEYED) == [
        ("number changed", 5, 7)
    ]


@pytest.mark.parametrize("strict", [{"compare": "exact"}, {"class": "constraint"}])
@pytest.mark.parametrize(
    ("rule", "legacy", "rewrite"),
    [
        *((rule, {"a": text}, {"a": alike}) for rule, _, text, alike, _ in OPTIONS),
        ({"null_is_absent": True}, {"a": None}, {}),
        ({"renamed": {"a": "b"}}, {"a": 1}, {"b": 1}),
        ({"compare": "id"}, {"a": "x"}, {"a": "y"}),
        ({"ids": ["[xy]"]}, {"a": "x"}, {"a": "y"}),
    ],
)
def test_an_exact_place_has_none_of_them(strict, rule, legacy, rewrite):
    both = ({"free": side, "kept": side} for side in (legacy, rewrite))

    paths = [path for path, _ in found("o.json", *both, rule, strict | {"path": "kept"})]

    assert paths
    assert all(path.startswith("$.kept") for path in paths)


def test_a_difference_shows_the_values_as_they_were_written():
    rules = YES, {"ignore_case": True}, {"path": "at"} | AT
    legacy, rewrite = {"a": True, "b": "AB", "at": ALSO_NOON}, {"a": "N", "b": "AC", "at": ONE}

    assert told("o.json", legacy, rewrite, *rules) == [
        ("boolean became string", True, "N"),
        ("text changed", "AB", "AC"),
        ("text changed", ALSO_NOON, ONE),
    ]


def test_a_number_in_a_group_keeps_its_tolerance():
    rules = YES, {"epsilon": 0.01}, SET

    assert passes("o.json", [1, "N", 5], [5, 0, 1.001], *rules)
    assert not passes("o.json", ["Y"], [1.001], *rules)


def test_a_padded_number_keeps_its_tolerance():
    rules = {"trim": True}, {"column": "v", "epsilon": 0.1}

    assert passes("t.csv", "k,v\na,  1.50\n", "k,v\na,1.51\n", *rules)
    assert not passes("t.csv", "k,v\na,  1.50\n", "k,v\na,1.71\n", *rules)


def test_a_rule_that_names_an_item_still_finds_it_once_it_is_respelt():
    rules = {"ignore_case": True, "epsilon": 5}, {"path": '$[k="Tax"].v', "epsilon": 0}

    assert not passes("o.json", [{"k": "Tax", "v": 1}], [{"k": "Tax", "v": 2}], *rules)


def test_an_empty_element_is_an_empty_text():
    assert passes("o.xml", "<r><a/></r>", "<r><a>NULL</a></r>", YES)
    assert not passes("o.xml", "<r><a/></r>", "<r><a>N</a></r>", YES)
    assert not passes("o.xml", "<r><a/></r>", "<r></r>", YES)


def test_trim_keeps_the_space_between_two_words():
    assert not passes("o.html", "<p>a <b>b</b></p>", "<p>a<b>b</b></p>", {"trim": True})


def test_a_date_of_the_format_can_equal_a_text():
    assert passes("o.toml", f"a = {NOON}", f'a = "{ALSO_NOON}"', AT)
    assert not passes("o.toml", f"a = {NOON}", f'a = "{ONE}"', AT)
    assert not passes("o.json", {"date": NOON}, json.dumps(NOON), AT)


def test_an_attribute_keeps_its_case_and_is_no_id_as_a_whole():
    soon = AT | {"epsilon": 1}
    assert passes("o.xml", f'<r a="Y" t="{NOON}"/>', f'<r a="1" t="{ALSO_NOON}"/>', YES, AT)
    assert passes("o.xml", f'<r t="{NOON}"/>', '<r t="2024-03-01T12:00:01Z"/>', soon)
    assert not passes("o.xml", f'<r t="{NOON}"/>', f'<r t="{ONE}"/>', soon)
    assert not passes("o.xml", '<r href="/A">x</r>', '<r href="/a">x</r>', {"ignore_case": True})
    assert not passes("o.xml", '<r kind="a">x</r>', '<r kind="b">y</r>', {"compare": "id"})


def test_typed_cells_are_in_a_group_by_their_spelling():
    legacy = database("create table t (k int, v text); insert into t values (5, 'Y'), (6, '')")
    rewrite = "create table t (k int, v int); insert into t values (5, %d), (6, null)"

    assert passes("o.sqlite", legacy, database(rewrite % 1), YES)
    assert not passes("o.sqlite", legacy, database(rewrite % 0), YES)


@pytest.mark.parametrize(
    ("legacy", "rewrite", "more", "equal"),
    [
        ([{"a": None, "b": 1}, {"b": 2}], [{"a": None, "b": 2}, {"b": 1}], SET, True),
        ([{"k": None, "b": 1}, {"k": 1}], [{"k": 1}, {"b": 1}], KEYED, True),
        ({"a": "NULL"}, {}, YES, True),
        ({"a": None}, {"a": 1}, {"allow": ["added"]}, False),
        ({"a": ""}, {}, {"trim": True}, False),
        ({"a": {"b": None}}, {}, {"trim": True}, False),
        ([1, None], [1], SET, False),
    ],
)
def test_null_is_absent(legacy, rewrite, more, equal):
    comparison = compared("o.json", legacy, rewrite, {"null_is_absent": True}, more)

    assert comparison.equal == equal
    assert not equal or "null_is_absent" in {each.option for each in comparison.allowances}


@pytest.mark.parametrize(
    ("legacy", "rewrite", "detail"),
    [
        ("Friday, 01-Mar-24 12:00:00 GMT", "20240301T120000Z", None),
        ("1 Mar 2024 07:00:00 -0500", NOON, None),
        ("Fri Mar  1 13:00:00 2024", NOON, None),
        ("2024-03-01T12:00:00.0000000001Z", NOON, "they are 0.0000000001 s apart"),
        ("Sat, 01 Mar 2024 12:00:00 GMT", NOON, ""),
        ("2024-03-01", "2024-03-01T00:00:00", ""),
        ("2024-02-30T12:00:00Z", NOON, ""),
        (f"at {NOON}", f"at {ALSO_NOON}", ""),
        ("2024-10-27T02:30:00", "2024-10-27T00:30:00Z", "skip or repeat"),
    ],
)
def test_what_names_one_instant(legacy, rewrite, detail):
    rule = AT | {"timezone": "Europe/Paris"}

    differences = compared("o.json", [legacy], [rewrite], rule).differences

    assert [detail in each.detail for each in differences] == ([] if detail is None else [True])


def test_the_seconds_of_a_timestamp_are_no_tolerance_for_numbers():
    assert not passes("o.json", [1709294400], [1709294401], AT | {"epsilon": 5})


@pytest.mark.parametrize(
    ("name", "legacy", "rewrite", "place"),
    [
        ("o.json", '[{"old": %s, "n": 1}]', '[{"n": 1, "new": %s}]', "path"),
        ("o.yaml", "- old: %s\n", "- new: %s\n", "path"),
        ("t.csv", "old,n\n%s,1\n", "new,n\n%s,1\n", "column"),
    ],
)
def test_other_rules_use_the_old_name(name, legacy, rewrite, place):
    rules = {"renamed": {"old": "new"}}, {place: "old", "epsilon": 1}

    assert ("renamed", "$[*].old", 1) in allowed(compared(name, legacy % 5, rewrite % 6, *rules))
    assert passes(name, legacy % 5, rewrite % 6, *rules)
    assert not passes(name, legacy % 5, rewrite % 7, *rules)
    assert not passes(name, rewrite % 5, legacy % 5, *rules)


def test_a_renamed_key_names_rows():
    rule = {"renamed": {"k": "K"}, "key": ["k"]}

    assert found("t.csv", "k,v\na,1\nb,2\n", "K,v\nb,3\na,1\n", rule) == [('$[k="b"].v', "changed")]


def test_neither_name_hides_the_other():
    rule = {"renamed": {"old": "new"}}

    assert not passes("o.json", {"old": 1}, {"old": 2, "new": 1}, rule)
    assert not passes("o.json", {"old": 1}, {"old": 1, "new": 2}, rule)
    assert not passes("t.csv", "old\n1\n", "new,old\n1,2\n", rule)


@pytest.mark.parametrize(
    ("name", "legacy", "swapped"),
    [("o.json", {"a": 1, "b": 2}, {"b": 1, "a": 2}), ("t.csv", "a,b\n1,2\n", "b,a\n1,2\n")],
)
def test_two_names_can_change_places(name, legacy, swapped):
    rules = {"renamed": {"a": "b", "b": "a"}}, {"ordered_columns": False}

    assert passes(name, legacy, swapped, *rules)
    assert not passes(name, legacy, legacy, *rules)


@pytest.mark.parametrize(
    ("zone", "legacy", "same", "other"),
    [
        ("America/Lima", "9999-12-31 23:59:59", "9999-12-31T23:59:59-05:00", "9999-12-31T23:59:58"),
        ("Asia/Tokyo", "0001-01-01 00:00:00", "0001-01-01T00:00:00.000", "0001-01-01T00:00:01"),
    ],
)
def test_the_ends_of_the_calendar_are_timestamps_in_any_zone(zone, legacy, same, other):
    rule = AT | {"timezone": zone}

    assert passes("o.json", [legacy], [same], rule)
    assert not passes("o.json", [legacy], [other], rule)

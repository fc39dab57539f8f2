"""Ids under one renaming: what binds it, and how a conflict is told."""

import pytest

from harness.diff import with_inputs
from harness.formats import canonical_forms, compare_outputs
from harness.model import Output
from tests.diff.test_spellings import allowed, database, passes
from tests.support.comparing import book, compared, content, found

IDS = {"ids": ["u[0-9]+"]}
SHOP = """
    create table users (id {kind} primary key, name text);
    create table orders (id integer primary key, owner {kind}, item text);
    insert into users values ({0}, 'Ada'), ({1}, 'Bo');
    insert into orders values (1, {0}, 'pen'), (2, {2}, 'ink');
"""
SVG = """<svg xmlns="http://www.w3.org/2000/svg"><style>#{0} {{ fill: red }}</style>
    <clipPath id="{0}"><rect x="1.0"/></clipPath><clipPath id="{1}"><rect x="2"/></clipPath>
    <path d="M 0 0" clip-path="url(#{2})"/></svg>"""


def outputs(files):
    return {name: Output(content(value)) for name, value in files.items()}


def across(legacy, rewrite, *rules):
    return compare_outputs(outputs(legacy), outputs(rewrite), book(*rules))


def test_a_wrong_reference_is_one_difference_that_says_what_the_labels_mean():
    def side(ada, bo, owner):
        return {"users.csv": f"id,name\n{ada},Ada\n{bo},Bo\n", "order.json": {"owner": owner}}

    right = across(side("u1", "u2", "u1"), side("u8", "u9", "u8"), IDS)
    [wrong] = across(side("u1", "u2", "u1"), side("u8", "u9", "u9"), IDS).differences

    assert right.equal
    assert allowed(right) == {("ids", "$.owner", 1), ("ids", "$[*].id", 2)}
    assert (wrong.output, wrong.path) == ("order.json", "$.owner")
    assert f'{wrong.legacy} is "u1" in legacy and "u8" in the rewrite' in wrong.detail


@pytest.mark.parametrize(
    ("name", "same"),
    [
        ("a.json", ["u1"]),
        ("a.csv", "id\nu1\n"),
        ("a.txt", "u1\n"),
        ("a.xml", "<r><![CDATA[u1]]></r>"),
        ("a.html", "<script>f('u1')</script>"),
        ("a.html", '<script type="application/json">["u1"]</script>'),
    ],
)
def test_an_output_that_is_the_same_on_both_sides_still_binds(name, same):
    legacy = {name: same, "b.json": ["u1", "u2"]}

    assert across(legacy, {name: same, "b.json": ["u1", "u3"]}, IDS).equal
    assert not across(legacy, {name: same, "b.json": ["u2", "u1"]}, IDS).equal


def test_tables_that_both_count_from_one_need_a_namespace():
    users = {"table": "users", "column": "id"}, {"table": "orders", "column": "owner"}
    rules = [rule | {"compare": "id", "namespace": "users"} for rule in users]
    rules += [{"table": "orders", "column": "id", "compare": "id"}]
    shared = [{key: v for key, v in rule.items() if key != "namespace"} for rule in rules]
    legacy = database(SHOP.format(1, 2, 2, kind="integer"))
    right, wrong = (database(SHOP.format("'x'", "'y'", o, kind="text")) for o in ("'y'", "'x'"))

    assert passes("shop.sqlite", legacy, right, *rules)
    assert not passes("shop.sqlite", legacy, right, *shared)
    assert [kind for _, kind in found("shop.sqlite", legacy, wrong, *rules)] == ["changed"]


def test_ids_in_attributes_and_styles():
    legacy = SVG.format("u1", "u2", "u2")

    assert passes("o.svg", legacy, SVG.format("u7", "u5", "u5").replace("1.0", "1"), IDS)
    assert found("o.svg", legacy, SVG.format("u7", "u5", "u7"), IDS) == [
        ("svg > path[clip-path]", "changed")
    ]


def test_the_keys_of_an_object_can_be_ids():
    legacy = {"users": {"u1": "Ada", "u2": "Bo"}, "best": "u1"}

    assert passes("o.json", legacy, {"users": {"u4": "Bo", "u5": "Ada"}, "best": "u5"}, IDS)
    assert not passes("o.json", legacy, {"users": {"u4": "Bo", "u5": "Ada"}, "best": "u4"}, IDS)


@pytest.mark.parametrize(
    ("compare", "legacy", "alike", "other"),
    [
        ("partition", [0, 0, 1], [5, 4, 4], [4, 4, 4]),
        ("ranking", [0.9, 0.5, 0.7], [5, 4, 9], [5, 5, 9]),
    ],
)
def test_ids_in_a_grouping_are_paired_by_their_groups(compare, legacy, alike, other):
    a, b, c = ({f"u{n}": v for n, v in enumerate(side)} for side in (legacy, alike, other))
    rules = IDS, {"path": "$", "compare": compare}

    assert passes("o.json", a, b, *rules)
    assert not passes("o.json", a, c, *rules)


@pytest.mark.parametrize("other", ["", " ", None, True, [], {}])
def test_what_is_never_an_id(other):
    assert not passes("o.json", ["a"], [other], {"compare": "id"})


@pytest.mark.parametrize("rule", [{"max_cer": 0.9}, {"numbers": True, "epsilon": 9}])
def test_no_tolerance_lets_an_id_point_elsewhere(rule):
    legacy = ["Ada is u1", "Bo is u2", "it is for u1"]

    assert passes("o.json", legacy, ["Ada is u3", "Bo is u4", "it is for u3"], IDS, rule)
    assert not passes("o.json", legacy, ["Ada is u3", "Bo is u4", "it is for u4"], IDS, rule)


def test_no_text_can_pass_for_a_label():
    assert not passes("o.json", ["u1"], ["‹id1›"], IDS)


def test_what_the_rewrite_may_add_does_not_bind():
    rules = IDS, {"allow": ["added"]}, {"path": "$", "compare": "set"}
    legacy = [{"id": "u1", "n": 1}, {"id": "u2", "n": 2}]

    assert passes("o.json", legacy, [{"id": "u4", "n": 2, "x": "u3"}, {"id": "u3", "n": 1}], *rules)


@pytest.mark.parametrize("given", [b'{"user": "u1"}', b"INSERT INTO t VALUES ('U1')"])
def test_an_id_that_the_case_was_given_stays_itself(given):
    with with_inputs(lambda: [given]):
        [changed] = compared("o.json", ["u1", "u2"], ["u3", "u4"], IDS).differences
        assert passes("o.json", ["u1", "u2"], ["u1", "u4"], IDS)
        assert not passes("o.json", ["u2"], ["u1"], IDS)

    assert changed.path == "$[0]"
    assert "must stay itself" in changed.detail


def test_one_fault_among_many_rows_is_told_once():
    def table(first, moved):
        owners = [n % 20 + (n == moved) for n in range(300)]
        rows = [f"u{first + n},u{first + owner},row {n}\n" for n, owner in enumerate(owners)]
        return "id,owner,name\n" + "".join(sorted(rows, key=lambda row: row[::-1]))

    rule = IDS | {"column": ["id", "owner"]}

    assert found("t.csv", table(1000, -1), table(5007, 150), rule) == [
        ('$[name="row 150"].owner', "changed")
    ]


def rings(*sizes, first=0):
    """Every id in them looks like every other, until one is paired."""
    rows = []
    for size in sizes:
        rows += [f"u{first + n},u{first + (n + 1) % size}\n" for n in range(size)]
        first += size
    return "id,next\n" + "".join(rows)


def test_rings_of_other_sizes_are_told_apart():
    assert passes("t.csv", rings(3, 6, 3), rings(6, 3, 3, first=5), IDS)
    assert not passes("t.csv", rings(3, 6, 3), rings(6, 6, first=5), IDS)


def test_a_search_that_runs_out_says_so(monkeypatch):
    monkeypatch.setattr("harness.diff.ids.search._SPARE_STEPS", -10_000)
    legacy, rewrite = (
        rings(6) + "".join(f"u{n},u{(n + step) % 6}\n" for n in range(6)) for step in (2, 3)
    )

    differences = compared("t.csv", legacy, rewrite, IDS).differences

    assert "too symmetric" in differences[0].detail


def test_the_canonical_form_keeps_references_and_forgets_names():
    def form(*ids):
        return canonical_forms(outputs({"o.json": ids}), book(IDS), "rewrite")

    assert form("u1", "u2", "u1") == form("u9", "u3", "u9") != form("u9", "u3", "u3")


@pytest.mark.parametrize(
    ("shared", "exact"),
    [
        ({"u1.txt": "Ada", "u2.txt": "Bo"}, None),
        ({"scores.csv": "u1,u2\n7,9\n"}, None),
        ({"users.csv": "id,name\nu1,Ada\nu2,Bo\n"}, {"column": "id"}),
        ({"users.csv": "id,name\nu1,Ada\nu2,Bo\n"}, {"output": "users.csv"}),
        ({"users.json": {"u1": "Ada", "u2": "Bo"}}, {"output": "users.json"}),
        ({"users.txt": "u1 Ada\nu2 Bo\n"}, {"output": "users.txt"}),
        ({"users.xml": '<r><e id="u1"/><e id="u2"/></r>'}, {"select": "e"}),
    ],
)
def test_an_id_that_also_stands_where_nothing_is_renamed_stays_itself(shared, exact):
    rules = [IDS, exact | {"compare": "exact"}] if exact else [IDS]

    def side(owner, order):
        return shared | {"order.json": {"owner": owner, "order": order}}

    [wrong] = across(side("u1", "u7"), side("u2", "u8"), *rules).differences

    assert across(side("u1", "u7"), side("u1", "u8"), *rules).equal
    assert (wrong.path, wrong.legacy, wrong.rewrite) == ("$.owner", "‹given u1›", "‹given u2›")


@pytest.mark.parametrize(
    ("name", "form", "lost"),
    [
        ("o.json", '{{"id": {}}}', "NaN"),
        ("o.json", '{{"id": "{}"}}', "undefined"),
        ("o.json", '{{"id": "{}"}}', "00000000-0000-0000-0000-000000000000"),
        ("o.csv", "id\n{}\n", "NULL"),
        ("o.csv", "id\n{}\n", r"\N"),
        ("o.csv", "id\n{}\n", "NA"),
        ("o.csv", "id\n{}\n", "<NA>"),
        ("o.txt", "{}\n", "<nil>"),
        ("o.txt", "{}\n", "None"),
    ],
)
@pytest.mark.parametrize("rule", [{"compare": "id"}, {"ids": [r"\S+"]}])
def test_an_id_that_was_never_set_is_no_fresh_id(name, form, lost, rule):
    rule = rule | ({"path": "id"} if name == "o.json" else {})

    assert not passes(name, form.format(7), form.format(lost), rule)
    assert passes(name, form.format(lost), form.format(lost), rule)


def test_a_reference_that_became_a_float_is_still_bound():
    rule = {"column": ["id", "boss"], "compare": "id"}
    legacy = "id,name,boss\n1,Ada,\n2,Bo,1.0\n"

    assert passes("t.csv", legacy, "id,name,boss\n5,Ada,\n6,Bo,5\n", rule)
    assert not passes("t.csv", legacy, "id,name,boss\n1,Ada,\n2,Bo,2.0\n", rule)

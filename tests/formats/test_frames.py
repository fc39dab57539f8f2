"""Frames that functions return, alone and inside other data."""

import pandas as pd
import polars as pl
import pytest

import harness
from harness.values import convert

ROWS = pl.DataFrame({"id": [1, 2], "amount": [1.5, 2.5]})
TURNED = ROWS.reverse()
MOVED = ROWS.with_columns(pl.col("amount") + 0.25)
IGNORE = {"compare": "ignore"}


def compared(legacy, rewrite, *rules):
    return harness.compare(legacy, rewrite, tolerances=[{"why": "x", **rule} for rule in rules])


def paths(legacy, rewrite, *rules):
    comparison = compared(legacy, rewrite, *rules)
    assert comparison.equal != bool(comparison.differences)
    return [found.path for found in comparison.differences]


def test_frames_and_the_data_around_them_are_both_compared():
    ours, theirs = {"n": 1, "a": [ROWS]}, {"n": 2, "a": [MOVED]}
    found = compared(ours, theirs).differences
    assert [each.path for each in found] == ["$.n", "$.a[0][id=1].amount", "$.a[0][id=2].amount"]
    assert found[1].pattern == "$.a[*][*].amount"
    assert paths(ours, theirs, {"column": "amount", "epsilon": 0.3}) == ["$.n"]
    assert not paths(ours, theirs, {"epsilon": 1})


def test_a_path_narrows_a_rule_to_one_frame():
    both = {"a": ROWS, "b": ROWS}
    assert not paths(both, {"a": TURNED, "b": TURNED})
    in_order = paths(both, {"a": TURNED, "b": TURNED}, {"path": "b", "ordered": True})
    assert {path[:3] for path in in_order} == {"$.b"}
    for path in ("a", "$.a[*].amount"):
        moved = paths(both, {"a": MOVED, "b": MOVED}, {"path": path, "epsilon": 1})
        assert {path[:3] for path in moved} == {"$.b"}
    assert not paths(both, {"a": MOVED, "b": ROWS}, {"path": "a", **IGNORE})


def test_the_order_of_a_whole_frame_takes_no_path():
    assert paths(ROWS, TURNED, {"ordered": True})
    with pytest.raises(harness.ConfigError, match="is for a whole output"):
        compared(ROWS, TURNED, {"path": "$", "ordered": True})


def test_a_path_reaches_into_nested_cells():
    ours, theirs = ({"a": pl.DataFrame({"id": 1, "s": [{"x": x, "y": x}]})} for x in (1.0, 1.5))
    (path,) = paths(ours, theirs, {"path": "$.a[*].s.x", "epsilon": 1})
    assert path.endswith(".s.y")


def test_a_key_is_for_the_frames_that_have_its_columns():
    other = pl.DataFrame({"x": [1]})
    assert paths([ROWS, other], [MOVED[:1], other], {"key": ["id"]}) == [
        "$[0][id=1].amount",
        "$[0][id=2]",
    ]
    with pytest.raises(harness.UnreadableError, match=r"the frame at \$\[0\].*no key column `di`"):
        compared([ROWS], [ROWS], {"key": ["di"]})


@pytest.mark.parametrize("rule", [{"compare": "set"}, {"key": ["name"]}])
def test_in_a_set_each_frame_stays_with_its_item(rule):
    def items(*pairs):
        return [{"name": name, "rows": rows} for name, rows in pairs]

    ours, rules = items(("a", ROWS), ("b", MOVED)), [{"path": "$", **rule}, {"mask": ["\\w{9,}"]}]
    assert not paths(ours, items(("b", MOVED), ("a", TURNED)), *rules)
    assert paths(ours, items(("b", ROWS), ("a", MOVED)), *rules)


def test_a_frame_on_one_side_is_a_difference_that_holds_its_content():
    first, second = (compared({"a": ROWS, "b": lost}, {"a": ROWS}) for lost in (ROWS, MOVED))
    assert [found.path for found in first.differences] == ["$.b"]
    assert first.differences[0].legacy_json != second.differences[0].legacy_json
    assert paths({"a": ROWS}, {"a": ROWS.to_dicts()})
    only_amounts = [IGNORE, {"column": "amount", "compare": "exact"}]
    assert paths({"a": ROWS, "b": ROWS}, {"a": ROWS}, *only_amounts) == ["$.b"]


def test_an_unpaired_frame_is_spoken_of_as_a_table():
    def said(*given):
        return [(found.path, found.message) for found in compared(*given).differences]

    assert said({"a": ROWS}, {"a": []}) == [("$.a", "table became array")]
    in_set = [{"n": 1, "m": 1, "a": rows} for rows in (ROWS, MOVED)]
    as_set = {"path": "$", "compare": "set"}
    changed = [("$[0].a", "table removed"), ("$[0].a", "table added")]
    assert said(in_set[:1], in_set[1:], as_set) == changed
    assert said(in_set[:1], in_set[1:], as_set, {"path": "*tab*", **IGNORE}) == changed


def test_a_path_to_the_rows_holds_and_one_to_some_rows_is_refused():
    sides = {"a": ROWS}, {"a": MOVED}, {"epsilon": 1}
    assert paths(*sides, {"path": "$.a[*]", "compare": "exact"})
    with pytest.raises(harness.ConfigError, match=r"only some rows of the frame at \$.a"):
        compared(*sides, {"path": "$.a[id=1].amount", "compare": "exact"})


def test_renamed_keys_and_ids_hold_across_frames():
    assert not paths({"x": ROWS}, {"y": MOVED}, {"renamed": {"x": "y"}}, {"epsilon": 1})

    def shop(people, buyers):
        return [pl.DataFrame({"who": ["a", "b"], "id": people}), pl.DataFrame({"id": buyers})]

    ids = {"column": "id", "compare": "id"}
    assert not paths(shop([1, 2], [1]), shop([8, 7], [8]), ids)
    assert paths(shop([1, 2], [1]), shop([2, 1], [1]), ids)


def test_a_contract_sees_a_frame_as_an_array_of_objects(project):
    project.function("new", "return {'rows': pl.DataFrame({'n': [1]})}", "import polars as pl")
    contract = {"owner": "a", "sourceClass": "DERIVED", "input": 0}
    project.lines(*({"id": str(n), "expected": {"rows": [{"n": n}]}, **contract} for n in (1, 2)))
    project.configure("""
        corpus = "cases.jsonl"
        baseline = "expected"
        rewrite.function = "new:f"
        args = ["{json}"]
    """)
    assert project.run().causes == {"1": None, "2": "logic_fidelity_gap"}


def test_checks_see_into_frames(tmp_path):
    (rules := tmp_path / "rules.toml").write_text(
        'version = 1\n[[check]]\npath = "$.a[*].amount"\nmax = 2\n'
        '[[rule]]\npath = "$.b[*].id"\nhard = true'
    )
    found = harness.compare({"a": ROWS, "b": ROWS}, {"a": ROWS, "b": ROWS[:1]}, tolerances=rules)
    seen = [(each.path, each.message, each.hard) for each in found.differences]
    assert seen == [
        ("$.b[id=2]", "row removed", True),
        ("$.a[1].amount", "must be at most 2", False),
    ]


def test_ignoring_all_that_is_in_the_frames_compares_nothing():
    for rule in ({"column": "*", **IGNORE}, {"path": "a", **IGNORE}):
        assert compared({"a": ROWS}, {"a": MOVED}, rule).compared == 0
        assert compared({"a": ROWS, "n": 1}, {"a": MOVED, "n": 1}, rule).equal


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (b'"version": 1', b'"version": 2', "version is 2 .* upgrade"),
        (b"[2,2.5]\n", b"", "cut short"),
        (b"[2,2.5]", b"[2]", "row of a frame is damaged"),
        (b"[2,2.5]", b"[2,", "row of a frame is damaged"),
        (b'{"(frame)": 0}', b"0", "no place in the result"),
        (b'"float"', b'"real"', "does not hold stored frames"),
        (b'{"version"', b"version", "first line is not JSON"),
    ],
)
def test_a_damaged_snapshot_is_refused(old, new, words):
    whole = convert(ROWS, stored=True).with_frames()
    assert harness.compare(whole, whole.replace(b"\n", b"\r\n"), name="result.frame").equal
    with pytest.raises(harness.UnreadableError, match=words):
        harness.compare(whole, whole.replace(old, new), name="result.frame")


def test_version_1_of_the_stored_form_still_opens():
    stored = (
        b'{"version": 1, "result": {"n": 1, "a": {"(frame)": 0}}}\n'
        b'{"columns": [["day", "timestamp"], ["n", {"list": {"item": "integer"}}]], '
        b'"rows": 1, "by_position": false}\n'
        b'["2024-03-01T00:00:00",[1,2]]\n'
    )
    frame = pd.DataFrame({"day": [pd.Timestamp("2024-03-01")], "n": [[1, 2]]})
    today = convert({"n": 1, "a": frame}, stored=True).with_frames()
    assert harness.compare(stored, today, name="result.frames").equal


WITHOUT_ARROW = "import sys; sys.modules['pyarrow'] = None\n"
COLUMNS = '{"id": [1, 2], "amount": [x + 0.5, %s]}'


def test_a_returned_frame_goes_through_every_command(project):
    holder, root = '{"n": 2, "rows": %s}', "$.rows"

    def rewrite(amount):
        body = "return " + holder % f"pl.DataFrame({COLUMNS % amount})"
        project.function("new", body, WITHOUT_ARROW + "import polars as pl")

    rules = """
        [[rule]]
        key = ["id"]
        [[rule]]
        column = "amount"
        epsilon = 0.01
        why = "rounding"
        [[check]]
        column = "amount"
        min = 0
    """
    project.functions("", "", 'baseline = "snapshot"', cases=(1,), rules=rules)
    legacy = "return " + holder % f"pd.DataFrame({COLUMNS % 7.0})"
    project.function("old", legacy, WITHOUT_ARROW + "import pandas as pd")
    rewrite(7.001)
    assert project.harness("freeze").code == 0
    project.write("old.py", "")
    assert project.run().code == 0
    assert f"{root}[*].amount" in project.harness("drift").stdout
    audit = project.harness("audit")
    assert audit.code == 0, audit.text

    rewrite(-1.0)
    (case,) = project.run().report["cases"]
    found = {(each["path"], each["kind"]) for each in case["differences"]}
    assert found == {(f"{root}[id=2].amount", kind) for kind in ("changed", "check")}
    accepted = project.harness("except", "--all", "--issue", "7", "--reason", "a refund")
    assert accepted.code == 0, accepted.text
    assert project.run().code == 0
    rewrite(-2.0)
    assert project.run().code == 1

"""What a difference says, and what an exception can pin with it."""

import json
from decimal import Decimal

import pytest

import harness
from harness.compare import UNKNOWN, compare_paths, groupings, same_within, value_at
from harness.compare.formats.records import read_rows
from harness.errors import UnreadableError
from tests.unit.compare.helpers import book, compared, found


def told(name, legacy, rewrite, *rules):
    differences = compared(name, legacy, rewrite, *rules).differences
    return [(d.message, d.legacy, d.rewrite) for d in differences]


def test_insertions_are_found_among_numbers_that_all_moved():
    legacy = [n / 10 for n in range(200)]
    rewrite = [n + 1e-9 for n in legacy]
    rewrite[50:50], rewrite[150:150] = [-1], [-2]
    assert found("a.json", legacy, rewrite, {"epsilon": 1e-6}) == [
        ("$[50]", "added"),
        ("$[150]", "added"),
    ]


def test_a_moved_item_is_one_difference_of_order():
    assert found("a.json", list("abcdef"), list("bcdeaf")) == [("$[0]", "order")]
    sections = [f'<section id="{name}">{name}</section>' for name in "abc"]
    moved = [*sections[1:], sections[0].replace(">a<", ">z<")]
    assert found("a.html", "".join(sections), "".join(moved)) == [
        ("section#a", "changed"),
        ("section#a", "order"),
    ]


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


def test_splits_and_merges_are_named():
    a, b = [["a", "b"], ["c"], ["d"], ["e"]], [["a"], ["b"], ["c", "d"], ["e"]]
    assert told("a.json", a, b, {"compare": "partition"}) == [
        ("cluster split", [["a", "b"]], [["a"], ["b"]]),
        ("clusters merged", [["c"], ["d"]], [["c", "d"]]),
    ]


def test_what_stands_for_unlisted_inversions_changes_with_them(monkeypatch):
    rule = {"compare": "ranking"}
    assert told("a.json", list("abc"), list("acb"), rule) == [("ranks inverted", "b > c", "c > b")]
    monkeypatch.setattr(groupings, "LISTED_PAIRS", 1)
    first, second = (told("a.json", list("abcdef"), list(b), rule) for b in ("badcef", "bacdfe"))
    assert first[0] == second[0]
    assert first[1] != second[1]


def test_csv_rows_are_named_by_their_cells():
    legacy = "doc,engine,cer\nd1,a,1\nd1,b,2\nd2,a,3\n"
    rewrite = "doc,engine,cer\nd3,c,9\nd1,b,5\nd1,a,1\n"
    assert found("a.csv", legacy, rewrite) == [
        ('$[doc="d1",engine="b"].cer', "changed"),
        ('$[doc="d2",engine="a"]', "removed"),
        ('$[doc="d3",engine="c"]', "added"),
    ]


def test_a_resaved_csv_names_the_cause():
    clean = "a,b\n1,é\n"
    assert [message for message, *_ in told("a.csv", clean, clean + ",\n")] == [
        "row of blank cells added"
    ]
    assert "skip_rows" in compared("a.csv", clean, "Report,\n" + clean).differences[0].detail
    respelt = compared("a.csv", "id,total\n1,2\n", "id, Total\n1,2\n").differences
    assert [difference.detail for difference in respelt] == [
        "the other side has ` Total`: only letter case or spaces differ",
        "the other side has `total`: only letter case or spaces differ",
    ]


def test_csv_cells_are_read_as_written():
    data = 'a,b\r\n"x\r\ny","say ""é"", then"\r\n\r\n,\r\n'.encode()
    assert list(read_rows(data, ",")) == [["a", "b"], ["x\r\ny", 'say "é", then'], ["", ""]]


def test_an_allowed_column_may_be_added_but_does_not_hide_a_changed_cell():
    rule = {"column": "new", "allow": "added"}
    assert compared("a.csv", "a,b\n1,2\n", "a,new,b\n1,x,2\n", rule).equal
    assert found("a.csv", "a,b\n1,2\n", "a,new,b\n1,x,3\n", rule) == [('$[a="1"].b', "changed")]
    assert found("a.csv", "a,b\n1,2\n", "a,new,b\n1,x,2,extra\n", rule)
    assert found("a.csv", "a,b\n1\n", "a,b\n1,2\n", {"allow": "added"})


def test_inner_sets_with_other_counts_are_not_duplicates():
    rules = (
        {"path": "$", "compare": "set", "duplicates": "ignore"},
        {"path": "$[*]", "compare": "set"},
    )
    assert found("a.json", [[1, 1, 2]], [[1, 1, 2], [1, 2, 2]], *rules, {"epsilon": 0.1})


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


@pytest.mark.parametrize(
    ("legacy", "rewrite", "rules", "equal"),
    [
        ("<col><p>a</p>", "<col><p>b</p>", [], False),
        ("<!DOCTYPE html><p>a", '<!DOCTYPE html PUBLIC "x"><p>a', [], False),
        ("<div>a <p>b</p></div>", "<div>a<p>b</p></div>", [], True),
        (
            "<p>a <time>1</time> b</p>",
            "<p>a b</p>",
            [{"select": "time", "compare": "ignore"}],
            True,
        ),
        ('<p @x="1">a</p>', '<p @x="1">b</p>', [{"select": r"[\@x]", "compare": "ignore"}], True),
        ('<p width="1">a</p>', '<p width="1.0">a</p>', [{"epsilon": 1}], False),
        ('<svg width="1px"/>', '<svg width="1em"/>', [{"epsilon": 1}], False),
        ('<svg x="1"/>', '<svg x="3"/>', [{"epsilon": 1, "attributes": "id"}], False),
        ('<svg d="A1 1 0 011 1"/>', '<svg d="A 1,1 0 0,1 1,1"/>', [], True),
        ('<svg d="A1 1 0 011 1"/>', '<svg d="A1 1 0 111 1"/>', [{"epsilon": 2}], False),
        ("<p>a</p>", '<p lang="fr">a</p>', [{"allow": "added"}], True),
        ("<p>a</p>", "<p>a<br></p>", [{"allow": "added"}], False),
    ],
)
def test_html(legacy, rewrite, rules, equal):
    assert (not found("a.html", legacy, rewrite, *rules)) == equal


def test_a_declared_encoding_is_used():
    xml = '<?xml version="1.0" encoding="ISO-8859-1"?><a>é</a>'
    assert compared("a.xml", xml.encode("latin-1"), "<a>é</a>".encode("utf-16")).equal
    html = '<meta charset="cp1252"><p>é</p>'
    assert compared("a.html", html.encode("cp1252"), html.encode("utf-8-sig")).equal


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
    assert [value_at(data, "a.json", p, rules, "rewrite") for p in paths] == ["1.0", None, UNKNOWN]
    assert value_at(b"k,v\na,1\n", "a.csv", '$[k="a"].v', rules, "rewrite") == '"1"'
    assert value_at(b'<a href="x">', "a.html", "a[href]", rules, "rewrite") == '"x"'


def test_what_each_rule_let_through_is_counted_once():
    rules = {"path": "v", "epsilon": Decimal("0.5")}, {"path": "at", "compare": "ignore"}
    legacy = [{"id": n, "v": n, "at": n} for n in range(4)]
    rewrite = [{"id": 9}, *({"id": n, "v": n + n / 10, "at": n % 3} for n in range(4))]
    result = compared("a.json", legacy, rewrite, *rules)
    allowed = {(a.option, a.pattern, a.count, round(a.share, 6)) for a in result.allowances}
    assert allowed == {("epsilon", "$[*].v", 3, 0.6), ("ignore", "$[*].at", 1, 0)}
    [movement] = result.movements
    assert (movement.largest, movement.sample) == (Decimal("0.3"), (0.1, 0.2, 0.3))


def test_folders_are_compared_through_links(project):
    project.write("a/sub/x.json", [1])
    project.write("elsewhere/x.json", [2])
    project.write("b/.extra", "")
    (project.root / "b/sub").symlink_to(project.root / "elsewhere")
    differences = compare_paths(project.root / "a", project.root / "b", book()).differences
    assert [(d.output, d.kind) for d in differences] == [
        (".extra", "added"),
        ("sub/x.json", "changed"),
    ]


def test_the_python_functions():
    rules = [{"path": "bleu", "epsilon": 1e-9, "why": "sums"}]
    harness.assert_equivalent(
        {"bleu": 0.3, "s": {2, 1}}, {"bleu": 0.1 + 0.2, "s": [1, 2]}, tolerances=rules
    )
    with pytest.raises(AssertionError, match=r"\$\.cer"):
        harness.assert_equivalent({"cer": 0.3}, {"cer": 0.1 + 0.2}, tolerances=rules)
    assert not harness.compare("1", 1).equal
    assert not harness.compare({1: "a", "1": "b"}, {"1": "b"}).equal
    assert harness.compare("a,b\n1,2\n3,4\n", "a,b\n3,4\n1,2\n", format="csv").equal

    a, b = '<a href="/a" class="x y">t</a>', '<a class="y x" href="/b">\n t\n</a>'
    harness.assert_html_semantically_equal(a, b)
    with pytest.raises(AssertionError, match="href"):
        harness.assert_html_semantically_equal(a, b, attributes=["href"])

"""The ways in which programs write a CSV, and which of them are the same table."""

import random

import pytest

from harness.diff.set_matching import cancelling
from harness.errors import ConfigError, UnreadableError
from harness.formats.registry import format_named
from harness.formats.table import csv_records as records
from tests.support.comparing import compared, failed, found, told

NO_HEADER, NO_QUOTING = {"header": False}, {"quoting": False}


@pytest.fixture(params=["small", "large"])
def either_reader(request, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr(records, "LARGE_BYTES", 0)


@pytest.mark.parametrize(
    "wider",
    [
        {"epsilon": 1},
        {"relative": 0.1},
        {"class": "derived"},
        {"epsilon": 1, "numbers": True},
        {"max_cer": 0.9},
        {"column": "*", "epsilon": 1},
    ],
)
@pytest.mark.parametrize("order", [{}, {"ordered": True}])
@pytest.mark.parametrize("keys", [("01234", "1234"), ("1.10", "1.1"), ("1e3", "1000"), (100, 101)])
def test_no_wider_tolerance_reaches_a_key(wider, order, keys):
    sides = (f"zip,v\n{key},1.0\n" for key in keys)
    assert found("a.csv", *sides, {"key": "zip"} | order, wider)


def test_keys_that_are_one_number_are_two_rows():
    legacy, rules = "zip,v\n01234,1.0\n1234,2.0\n", ({"key": "zip"}, {"epsilon": 0.1})
    assert compared("a.csv", legacy, "zip,v\n1234,2.01\n01234,1.01\n", *rules).equal
    assert found("a.csv", legacy, "zip,v\n1234,1.0\n01234,2.0\n", *rules) == [
        ('$[zip="01234"].v', "changed"),
        ('$[zip="1234"].v', "changed"),
    ]


def test_a_rule_that_names_a_key_column_makes_numbers_of_it():
    rules = {"key": "at"}, {"column": "at", "epsilon": 0}
    assert compared("a.csv", "at,v\n0.50,a\n", "at,v\n0.5,a\n", *rules).equal


@pytest.mark.parametrize("others", [0, 2000])
@pytest.mark.parametrize("keys", [("01234", "1234"), (100, 101), (100, "100")])
def test_no_tolerance_pairs_two_keys_of_json_records(keys, others):
    rest = [{"id": type(keys[0])(-n), "v": 1} for n in range(others)]
    sides = ([{"id": key, "v": 1}, *rest] for key in keys)
    assert found("a.json", *sides, {"key": "id"}, {"epsilon": 5, "numbers": True})


@pytest.mark.usefixtures("either_reader")
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_an_empty_line_in_one_column_is_a_row(end):
    def lost(legacy, rewrite, *rules):
        return told("a.csv", legacy.replace("/", end), rewrite.replace("/", end), *rules)

    row = [("empty row removed", {"e": ""}, None)]
    assert lost("e/a//b/", "e/a/b/") == row
    assert lost("e//a/", "e/a/") == row
    assert lost('e/"x\n\ny"///b/', 'e/"x\n\ny"//b/') == row
    assert lost("e/a//b/", 'e/b/""/a/') == []
    assert lost("//e/a/b///", "e/a/b") == []
    assert lost("e,f/a,1//b,2/", "e,f/a,1/b,2/") == []
    assert lost("/a/", "a/", NO_HEADER) == [("empty row removed", {"1": ""}, None)]


def test_a_lost_empty_line_names_its_cause():
    [difference] = compared("a.csv", "e\na\n\nb\n", "e\na\nb\n").differences
    assert difference.detail.startswith("legacy row 2: in a table of one column, an empty line")
    assert failed("a.csv", "e\na\n\nb\n", {"column": "e", "empty": False})


@pytest.mark.usefixtures("either_reader")
def test_a_tsv_cell_may_start_with_a_quotation():
    bare = 'id\tt\n1\t"Go" she said\n2\t"a\tb\n""c"" d"\n3\t5" disk\n'
    quoted = 'id\tt\n"3"\t"5"" disk"\n2\t"a\tb\n""c"" d"\n1\t"""Go"" she said"\n'
    assert compared("a.tsv", bare, quoted).equal
    assert told("a.tsv", bare, bare.replace('"Go"', "Go")) == [
        ("text changed", '"Go" she said', "Go she said")
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", 'k\tt\n1\t"Go\n'),
        ("a.tsv", 'k\tt\n1\t"Go\n2\t"No" he\n'),
        ("a.csv", 'k\n"Go" x\n'),
    ],
)
def test_a_quote_that_could_mean_two_things_needs_the_option(name, text):
    with pytest.raises(UnreadableError, match=r"line 2.*quoting = false"):
        compared(name, text, text)
    assert compared(name, text, text + "\n", NO_QUOTING).equal


@pytest.mark.usefixtures("either_reader")
def test_without_quoting_every_quote_is_text():
    assert told("a.csv", 'k;v\n"a;b"\n', "k;v\na;b\n", NO_QUOTING, {"ordered": True}) == [
        ("text changed", '"a', "a"),
        ("text changed", 'b"', "b"),
    ]


@pytest.mark.usefixtures("either_reader")
@pytest.mark.parametrize("line", ["sep=;\n", "\ufeffsep=;\r\n", '"sep=;"\n', "SEP=;\n"])
def test_a_sep_line_gives_the_delimiter(line):
    table = "a, b, c;v\nx;%s\n"
    assert found("a.csv", line + table % 1, line + table % 2) == [('$["a, b, c"="x"].v', "changed")]


def test_a_sep_line_is_compared_unless_it_is_skipped():
    table = "k;v\na;1\n"
    assert told("a.csv", "sep=;\n" + table, table) == [("Excel's sep= line removed", "sep=;", None)]
    assert told("a.csv", "sep=;\n" + table, "sep=,\nk,v\na,1\n") == [
        ("delimiter changed", ";", ",")
    ]
    assert found("a.csv", "sep=;\n" + table, "sep=,\n" + table, {"delimiter": ";"})
    assert compared("a.csv", "sep=;\n" + table, "Title\n" + table, {"skip_rows": 1}).equal
    titled = (f"sep=;\nTitle {n}\nk;v\na;{n}\n" for n in (1, 2))
    assert found("a.csv", *titled, {"skip_rows": 2}) == [('$[k="a"].v', "changed")]
    with pytest.raises(UnreadableError, match="line 3"):
        compared("a.csv", 'sep=;\nk;v\n"a\n', table)


@pytest.mark.usefixtures("either_reader")
def test_without_a_header_the_first_line_is_a_row():
    legacy, rules = "a,1.0\nb,2.0,x\n", (NO_HEADER | {"key": "1"}, {"column": "2", "epsilon": 0.1})
    assert compared("a.csv", legacy, "b,2.0,x\na,1.01\n", *rules).equal
    assert found("a.csv", legacy, "a,1.5\nb,2.0,x\n", *rules) == [('$[1="a"].2', "changed")]
    assert found("a.csv", legacy, "b,2.0,x\n", *rules) == [('$[1="a"]', "removed")]
    assert found("a.csv", legacy, "", *rules)
    assert found("a.csv", "", legacy, *rules, {"allow": "added"})
    assert compared("a.csv", "", "", *rules).equal
    with pytest.raises(UnreadableError, match='its columns are "1" to "3"'):
        compared("a.csv", legacy, legacy, NO_HEADER | {"key": "id"})


@pytest.mark.parametrize("option", ["header", "quoting"])
def test_the_options_are_validated(option):
    for rule in ({option: "no"}, {option: False, "column": "a"}):
        with pytest.raises(ConfigError, match=option):
            compared("a.csv", "", "", rule)


def test_the_quick_reader_agrees_in_every_dialect(monkeypatch):
    def outcome(name, a, b, rule):
        try:
            return told(name, a, b, rule)
        except UnreadableError as error:
            return str(error)

    rng, cases = random.Random(8), []
    pieces = ["1", "a", "\t", "\n", "\n", "\r\n", "\r", '"', '"a"', '"a\n\nb"', '""']
    for _ in range(500):
        lines = ["".join(rng.choices(pieces, k=rng.randrange(4))) for _ in range(4)]
        head = rng.choice(["k", "\r\n\nk", "k\tv", "sep=\t\nk"])
        sides = ("\n".join([head, *rows]) for rows in (lines, rng.choices(lines, k=4)))
        cases.append(("a.tsv", *sides, rng.choice([NO_HEADER, NO_QUOTING, {"header": True}])))
    plain = [outcome(*case) for case in cases]
    monkeypatch.setattr(records, "LARGE_BYTES", 0)
    monkeypatch.setattr(cancelling, "LARGE_ROWS", 1)
    for case, expected in zip(cases, plain, strict=True):
        quick = outcome(*case)
        assert (type(quick), bool(quick)) == (type(expected), bool(expected)), case


@pytest.mark.parametrize(
    ("text", "least"),
    [
        ("sep=;\nk;v\na;1\nbad;2\n", "sep=;\nk;v\nbad;2\n"),
        ("a,1\nbad,2\n", "bad,2\n"),
        ('k\tv\na\t5" disk\nbad\t3" disk\n', 'k\tv\nbad\t3" disk\n'),
    ],
)
def test_shrinking_keeps_what_stands_above_the_rows(text, least):
    assert format_named("csv").shrink(text, lambda smaller: "bad" in smaller) == least


@pytest.mark.parametrize(
    ("text", "option"),
    [
        ("sep=;\nk;v\na;1\nb;2\n", "header = true"),
        ("a,1\nb,2\n", "header = false"),
        ('k,v\n"a,1\nb",2\n', "quoting = false"),
        ("e\na\n\nb\n", "quoting = false"),
    ],
)
def test_each_dialect_can_be_frozen_and_audited(project, text, option):
    suite, rules = 'result = "r.csv"\nbaseline = "snapshot"', f"[[rule]]\n{option}"
    project.functions(f"return {text!r}", f"return {text!r}  # new", suite, cases=[1], rules=rules)
    assert project.harness("freeze", "--reason", "first").code == 0
    assert project.run().code == 0
    audit = project.harness("audit", "--min-caught", "100%")
    assert audit.code == 0, audit.text

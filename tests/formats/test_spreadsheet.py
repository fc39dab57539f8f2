"""What counts between two workbooks."""

from datetime import date

import pytest
from openpyxl.styles import Font
from openpyxl.workbook.defined_name import DefinedName

from tests.support.comparing import compared, failed, found
from tests.support.table_files import parts_of, workbook, zipped

ROWS = [["k", "v"], ["a", 1], ["b", 2]]


def messages(legacy, rewrite, *rules):
    books = (side if isinstance(side, bytes) else workbook(side) for side in (legacy, rewrite))
    return [(d.path, d.message) for d in compared("a.xlsx", *books, *rules).differences]


def test_styles_widths_and_metadata_do_not_count():
    def dress(book):
        book.properties.creator = "another"
        book["s"]["B2"].font = book["s"]["H9"].font = Font(bold=True)
        book["s"].column_dimensions["A"].width = 40
        book["s"].print_area = "A1:B2"

    assert compared("a.xlsx", workbook(ROWS), workbook(ROWS, dress)).equal


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (1, "1", "number became string"),
        (1, True, "number became boolean"),
        (0, None, "number became null"),
        (date(2024, 3, 1), "2024-03-01", "date became string"),
        (date(2024, 3, 1), 45352, "date became number"),
        (date(2024, 3, 1), date(2024, 3, 2), "date changed"),
        ("#N/A", None, "error became null"),
        ("#N/A", "#REF!", "error changed"),
        ("=1+1", "=1-1", "formula changed"),
        ("=1+1", None, "formula became null"),
    ],
)
def test_a_cell_counts_by_value_and_type(old, new, message):
    books = (workbook([["Sales"], [], [cell, "x"]]) for cell in (old, new))
    (difference,) = compared("a.xlsx", *books, {"epsilon": 9}).differences
    assert (difference.message, difference.detail) == (message, "legacy cell A3")


@pytest.mark.parametrize(
    ("legacy", "rewrite", "path"),
    [
        (ROWS, [[], *ROWS], "$.s.(header row)"),
        (ROWS, [[None, *row] for row in ROWS], '$.s[*]["(A)"]'),
        (ROWS, [*ROWS[:2], [], ROWS[2]], "$.s[1]"),
        (ROWS, [*ROWS[:2], ["b", 2, "stray"]], '$.s[*]["(C)"]'),
        ([[2024]], [["2024"]], "$.s.(header cells)"),
        ([["(A)", "v"]], [[None, "v"]], "$.s.(header cells)"),
        ([["v", "v"], [1, 2]], [["v", "v"], [1, 3]], '$.s[0]["v (2)"]'),
        ({"s": ROWS, "t": []}, {"t": [], "s": ROWS}, "(order)"),
        ({"s": ROWS, "a.b c": []}, {"s": ROWS}, '$["a.b c"]'),
    ],
)
def test_places_and_sheets_count(legacy, rewrite, path):
    assert [at for at, _ in messages(legacy, rewrite)] == [path]


def test_a_hidden_sheet_is_compared_and_hiding_counts():
    def hide(book):
        book["t"].sheet_state = "hidden"

    shown, hidden = {"s": ROWS, "t": [["x"], [1]]}, {"s": ROWS, "t": [["x"], [2]]}
    assert messages(shown, workbook(hidden, hide)) == [
        ("$.t[0].x", "number changed"),
        ("$.t.(visibility)", "visibility changed"),
    ]


def test_a_name_counts_once_a_formula_uses_it():
    def named(cell, meaning):
        return workbook(
            [["v"], [cell]], lambda b: b.defined_names.add(DefinedName("Rate", attr_text=meaning))
        )

    assert not messages(named("=2", "0.1"), named("=2", "0.2"))
    changed = messages(named("=2*rate", "0.1"), named("=2*rate", "0.2"))
    assert changed == [("(defined names)", "defined names changed")]


def test_macros_count():
    parts, links = parts_of(workbook(ROWS)), "xl/_rels/workbook.xml.rels"
    link = b'<Relationship Id="m" Type="r/vbaProject" Target="vbaProject.bin"/></Relationships>'
    parts[links] = parts[links].replace(b"</Relationships>", link)
    books = (zipped(parts | {"xl/vbaProject.bin": code}) for code in ("a", "b"))
    assert found("a.xlsm", *books) == [("(macros)", "changed")]


@pytest.mark.parametrize("rule", [{"key": "k"}, {"ordered": False}])
def test_the_order_of_rows_counts_until_a_rule_frees_it(rule):
    swapped = [ROWS[0], ROWS[2], ROWS[1]]
    assert messages(ROWS, swapped)
    assert not messages(ROWS, swapped, rule)


def test_rules_that_say_where_the_table_is():
    titled = ([[title], *ROWS] for title in ("Monday", "Tuesday"))
    assert not messages(*titled, {"skip_rows": 1, "key": "k"})
    assert not messages([[1.0, 2]], [[1.05, 2]], {"header": False}, {"column": "1", "epsilon": 0.1})
    assert not compared("a.xlsx", workbook(ROWS), workbook([["x"]]), {"skip_rows": 9}).equal


def computed(formula, result):
    parts, sheet = parts_of(workbook([["v"], [formula]])), "xl/worksheets/sheet1.xml"
    stored = parts[sheet].replace(b"<v></v>", b"<v/>").replace(b"<v/>", b"<v>%s</v>" % result)
    return zipped(parts | {sheet: stored})


def test_the_rule_formulas_chooses_the_part_that_counts():
    text, results = {"formulas": "text"}, {"formulas": "results"}
    two = computed("=1+1", b"2")
    assert messages(two, computed("=1+1", b"")) == [("$.s[0].v.result", "number became null")]
    assert not messages(two, computed("=1+1", b"2.01"), {"column": "v", "epsilon": 0.1})
    assert not messages(two, computed("=1+1", b""), text)
    assert messages(two, computed("=2", b"2"), text)
    assert not messages(two, [["v"], [2]], results)
    assert messages([["v"], ["=1"]], [["v"], ["=2"]], results)


def test_a_check_sees_what_a_cell_shows():
    check = {"column": "v", "min": 2}
    assert not failed("a.xlsx", computed("=1+1", b"2"), check)
    assert failed("a.xlsx", computed("=1+1", b""), check) == [("$.s[0].v", "must be a number")]
    dated = workbook([["d"], [date(2024, 3, 1)]])
    assert not failed("a.xlsx", dated, {"column": "d", "equals": "2024-03-01"})


@pytest.mark.parametrize("rule", [{"key": ["k"]}, {"ordered": False}])
def test_a_formula_that_moves_counts_by_the_cells_that_it_means(rule):
    share = '=B{0}/SUM(B2:B3)+SUM($A{0}:B{0})+$B$2+rates!B2&"B2"'.format
    legacy = [["k", "v", "f"], ["a", 1, share(2)], ["b", 2, share(3)]]
    assert not messages(legacy, [legacy[0], ["b", 2, share(2)], ["a", 1, share(3)]], rule)
    assert messages(legacy, [legacy[0], ["b", 2, share(3)], ["a", 1, share(2)]], rule)


def test_a_formula_follows_its_column_where_columns_may_move():
    legacy, rule = [["a", "b", "f"], [1, 2, "=A2"]], {"ordered_columns": False}
    assert not messages(legacy, [["b", "a", "f"], [2, 1, "=B2"]], rule)
    assert messages(legacy, [["b", "a", "f"], [2, 1, "=A2"]], rule) == [
        ("$.s[0].f.formula", "formula changed")
    ]


def test_a_range_in_a_formula_s_own_row_counts_by_every_column_in_it():
    legacy, rule = [["a", "b", "c", "f"], [1, 2, 3, "=SUM(A2:C2)"]], {"ordered_columns": False}
    assert not messages(legacy, [["f", "a", "b", "c"], ["=SUM(B2:D2)", 1, 2, 3]], rule)
    assert messages(legacy, [["b", "a", "c", "f"], [2, 1, 3, "=SUM(B2:C2)"]], rule) == [
        ("$.s[0].f.formula", "formula changed")
    ]


def test_a_formula_follows_a_column_that_is_renamed():
    legacy, rule = [["k", "v", "f"], [1, 2, "=B2"]], {"key": ["k"], "renamed": {"v": "w"}}
    assert not messages(legacy, [["k", "w", "f"], [1, 2, "=B2"]], rule)
    assert messages(legacy, [["k", "w", "f"], [1, 2, "=A2"]], rule)

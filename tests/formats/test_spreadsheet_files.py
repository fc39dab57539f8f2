"""What is read from .xlsx, .xls and .ods files. `data/made_up.xls` was written with xlwt."""

import random
import struct
from datetime import date, datetime, time, timedelta
from pathlib import Path

import pytest
from openpyxl.formula.translate import Translator
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from harness.errors import UnreadableError
from harness.formats.spreadsheet.opening import read_workbook
from harness.model import Output
from tests.support.comparing import compared, found
from tests.support.table_files import ods, parts_of, workbook, zipped

XLS = (Path(__file__).parent / "data/made_up.xls").read_bytes()
PLAIN = workbook([["v"], [1]])


def rows_of(content):
    return read_workbook(Output(content)).sheets[0].rows


def with_rows(xml):
    sheet = f"<worksheet><sheetData>{xml}</sheetData></worksheet>"
    return zipped(parts_of(PLAIN) | {"xl/worksheets/sheet1.xml": sheet})


def ods_sheet(rows, attributes=""):
    return ods(f'<table:table table:name="s" {attributes}>{rows}</table:table>')


@pytest.mark.parametrize(
    "edit",
    [
        lambda book: None,
        lambda book: setattr(book, "epoch", CALENDAR_MAC_1904),
        lambda book: setattr(book, "iso_dates", True),
    ],
)
def test_each_cell_has_its_type(edit):
    moments = [date(2024, 3, 1), datetime(1999, 1, 1, 1), time(6, 30), timedelta(hours=30)]
    assert rows_of(workbook([[1.0, 0.1, "1", True, None, "#N/A", "=A1"], moments], edit)) == [
        [b"1", b"0.1", "1", True, None, {"error": "#N/A"}, {"formula": "=A1", "result": None}],
        [
            {"date": "2024-03-01"},
            {"date": "1999-01-01 01:00:00"},
            {"time": "06:30:00"},
            {"duration": "1 day, 6:00:00"},
        ],
    ]


def test_every_second_survives_and_so_does_a_microsecond():
    chance, start = random.Random(1), datetime(1950, 1, 1)
    moments = [
        start + timedelta(chance.randrange(40_000), 1 + chance.randrange(86_399))
        for _ in range(300)
    ]
    moments.append(datetime(2024, 3, 1, 12, 0, 0, 1))
    assert rows_of(workbook([moments])) == [[{"date": str(moment)} for moment in moments]]


def test_a_day_that_is_on_no_calendar_stays_its_count():
    def as_dates(book):
        for cell in book["s"][1]:
            cell.number_format = '[Red]"on" yyyy'
        book["s"]["F1"].number_format = '0 "days"'

    days = [cell["date"] for cell in rows_of(workbook([[59, 60, 61, -1, 1e9, 5]], as_dates))[0][:5]]
    assert days == ["1900-02-28", "60", "1900-03-01", "-1", "1000000000"]


def test_the_ways_in_which_a_file_can_store_a_cell():
    runs = "<r><t>a_x000D_</t></r><r><t>b</t></r><rPh><t>hint</t></rPh>"
    stored = [
        "<c><v>9007199254740993</v></c><c><v>0.10000000000000001</v></c><c><v>1E+2</v></c>",
        f'<c t="inlineStr"><is>{runs}</is></c><c t="inlineStr"><is><t/></is></c><c s="0"/>',
        '<c t="str"><f>"a"</f><v>a</v></c><c><f t="array" ref="B3:B4">A1:A2</f><v>1</v></c>',
    ]
    assert rows_of(with_rows("".join(f"<row>{row}</row>" for row in stored))) == [
        [b"9007199254740993", b"0.1", b"100"],
        ["a\rb", ""],
        [{"formula": '="a"', "result": "a"}, {"formula": "{=A1:A2} over B3:B4", "result": b"1"}],
    ]


@pytest.mark.parametrize(
    "formula",
    ["A1+$A1+A$1+$A$1", 'LOG10(Z9)&"A1"', "SUM(A:B,1:$2)*1E5", "'Q1 2024'!A1+T[A1]+Tax_A1"],
)
def test_a_formula_that_was_filled_down_is_what_each_cell_shows(formula):
    first = f'<c r="C3"><f t="shared" si="0">{formula.replace("&", "&amp;")}</f></c>'
    rows = rows_of(with_rows(f'<row>{first}</row><row><c r="E4"><f t="shared" si="0"/></c></row>'))
    assert rows[3][4]["formula"] == Translator(f"={formula}", "C3").translate_formula("E4")


def test_an_ods_file():
    cells = """
        <table:table-cell office:value-type="float" office:value="1.0"
            table:number-columns-repeated="2"/>
        <table:table-cell><office:annotation><text:p>note</text:p></office:annotation></table:table-cell>
        <table:table-cell
            ><text:p>a<text:s text:c="2"/>b</text:p><text:p>c</text:p></table:table-cell>
        <table:table-cell office:value-type="date" office:date-value="2024-03-01T00:00:00"/>
        <table:table-cell office:value-type="time" office:time-value="PT06H30M00S"/>
        <table:table-cell office:value-type="boolean" office:boolean-value="false"/>
        <table:table-cell table:formula="of:=[.A1]"/>
        <table:table-cell table:number-columns-repeated="16000"/>"""
    row = '<table:table-row table:number-rows-repeated="{}">{}</table:table-row>'.format
    content = ods_sheet(row(1, "") + row(2, cells) + row(10**6, ""), 'table:style-name="off"')
    (sheet,) = read_workbook(Output(content)).sheets
    wanted = [b"1", b"1", None, "a  b\nc", {"date": "2024-03-01"}, {"time": "06:30:00"}, False]
    wanted.append({"formula": "=[.A1]", "result": None})
    assert (sheet.visibility, sheet.rows) == ("hidden", [[], wanted, wanted])


def test_an_xls_file():
    sheets = read_workbook(Output(XLS)).sheets
    assert [(s.name, s.visibility) for s in sheets[1:]] == [("Jan", "visible"), ("Feb", "hidden")]
    assert sheets[0].rows[1:4] == [
        ["a", b"1"],
        ["1", True],
        [{"date": "2024-03-01"}, {"error": "#DIV/0!"}],
    ]


@pytest.mark.parametrize(
    ("old", "new", "path"),
    [
        ("1e010003", "1e010004", "$.s[3].v.formula"),  # Jan!A1+1 becomes Jan!A1-1,
        ("000001000100fc", "000002000200fc", "(defined names)"),  # and Feb!A1+1.
    ],
)
def test_a_formula_in_an_xls_file_counts(old, new, path):
    changed = XLS.replace(bytes.fromhex(old), bytes.fromhex(new))
    assert found("a.xls", XLS, changed) == [(path, "changed")]


def claiming_a_gigabyte(content):
    size = content.index(b"PK\x01\x02") + 24
    return content[:size] + struct.pack("<I", 1 << 30) + content[size + 4 :]


REPEATED = """<table:table-row table:number-rows-repeated="1000000">
    <table:table-cell table:number-columns-repeated="999"><text:p>x</text:p></table:table-cell>
    </table:table-row>"""
REFUSED = {
    "empty": (b"", "it is empty"),
    "csv": (b"k,v\n1,2\n", 'it is not a workbook.*format = "csv"'),
    "cut xlsx": (PLAIN[:-30], "cut short"),
    "cut xls": (XLS[:1500], "cut short"),
    "cut xml": (with_rows("<row>"), "damaged"),
    "another zip": (zipped({"a.txt": "a"}), "not a workbook"),
    "encrypted xlsx": (XLS[:512] + "EncryptedPackage".encode("utf-16-le"), "it is encrypted"),
    "encrypted ods": (ods("", "<encryption-data/>"), "it is encrypted"),
    "bomb": (claiming_a_gigabyte(PLAIN), "once unpacked, past the limit of 512 MiB"),
    "far cell": (with_rows('<row><c r="XFD99999"><v>1</v></c></row>'), "XFD99999.*10,000,000"),
    "repeats": (ods_sheet(REPEATED), "10,000,000 cells"),
    "one place twice": (with_rows('<row><c r="A1"><v>1</v></c></row>' * 2), "two cells at A1"),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_what_cannot_be_read_is_refused_with_its_cause(kind):
    content, words = REFUSED[kind]
    with pytest.raises(UnreadableError, match=f"^rewrite a.xlsx: .*{words}"):
        compared("a.xlsx", PLAIN, content)

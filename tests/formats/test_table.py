"""CSV outputs."""

from harness.formats.table.csv_records import Dialect, read_rows
from tests.support.comparing import compared, found, told


def test_a_table_that_is_all_skipped_is_not_compared():
    assert compared("r.csv", "k\n1\n", "k\n2\n", {"skip_rows": 2}).compared == 0
    assert compared("r.csv", "", "", {"skip_rows": 2}).equal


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
    assert list(read_rows(data, Dialect(","))) == [
        ["a", "b"],
        ["x\r\ny", 'say "é", then'],
        ["", ""],
    ]


def test_an_allowed_column_may_be_added_but_does_not_hide_a_changed_cell():
    rule = {"column": "new", "allow": "added"}
    assert compared("a.csv", "a,b\n1,2\n", "a,new,b\n1,x,2\n", rule).equal
    assert found("a.csv", "a,b\n1,2\n", "a,new,b\n1,x,3\n", rule) == [('$[a="1"].b', "changed")]
    assert found("a.csv", "a,b\n1,2\n", "a,new,b\n1,x,2,extra\n", rule)
    assert found("a.csv", "a,b\n1\n", "a,b\n1,2\n", {"allow": "added"})

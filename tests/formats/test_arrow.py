"""Parquet and Arrow files, folders of parts, and CSV against them. All data is made up."""

import datetime as dt
from decimal import Decimal

import pandas
import polars
import pyarrow as pa
import pyarrow.parquet
import pytest

from harness.errors import UnreadableError
from harness.formats import compare_paths
from tests.support.comparing import book, compared, failed, found, told
from tests.support.tables import feather, parquet, written

P, NAN = "t.parquet", float("nan")
ROWS = {"k": ["a", "b"], "v": [1, 2]}
KEY, FREE_COLUMNS = {"key": ["k"]}, {"ordered_columns": False}


def one(value, type=None):
    return {"v": pa.array([value, None], type)}


NANOS, PARIS = pa.timestamp("ns"), pa.timestamp("ns", "Europe/Paris")
MAP = pa.map_(pa.string(), NANOS)
SAME = {
    "order": (ROWS, {"k": ["b", "a"], "v": [2, 1]}),
    "integer width": (one(1, pa.uint8()), one(1)),
    "float width": (one(1.5, pa.float16()), one(1.5)),
    "categories": ({"v": pa.array(["a", None]).dictionary_encode()}, one("a", pa.string_view())),
    "time unit": (one(1, pa.timestamp("s")), one(10**9, NANOS)),
    "zone": (one(1, PARIS), one(1, pa.timestamp("ns", "UTC"))),
    "duration unit": (one(2, pa.duration("s")), one(2000, pa.duration("ms"))),
    "clock unit": (one(2, pa.time32("s")), one(2 * 10**6, pa.time64("us"))),
    "date unit": (one(1, pa.date32()), one(86_400_000, pa.date64())),
    "scale": (one(Decimal("1.10")), one(Decimal("1.1"))),
    "nan": (one(NAN), one(-NAN)),
    "list width": (one([1], pa.large_list(pa.int8())), one([1])),
    "map order": (one([("a", 1), ("b", 2)], MAP), one([("b", 2), ("a", 1)], MAP)),
    "only nulls": (one(None), one(None, pa.int8())),
}
DIFFERENT = {
    "repeats": ({"v": [1, 1, 2]}, {"v": [1, 2, 2]}, 2),
    "kind": (ROWS, ROWS | {"v": [1.0, 2.0]}, 1),
    "null and nan": ({"v": [1.0, None]}, {"v": [1.0, NAN]}, 2),
    "null and empty": ({"v": ["a", None]}, {"v": ["a", ""]}, 2),
    "zero's sign": (one(0.0), one(-0.0), 2),
    "2**53": (one(2**53), one(2**53 + 1), 2),
    "50 digits": (one(Decimal("1" * 50)), one(Decimal("1" * 49 + "2")), 2),
    "nanosecond": (one(1000, PARIS), one(1001, PARIS), 2),
    "nested nanosecond": (one([("a", 1)], MAP), one([("a", 2)], MAP), 2),
    "repeated map key": (one([("a", 1), ("a", 1)], MAP), one([("a", 1)], MAP), 2),
    "zone lost": (one(1, PARIS), one(1, NANOS), 1),
    "duration": (one(1, pa.duration("ns")), one(1), 1),
    "binary": (one(b"a"), one("0x61"), 1),
    "list order": (one({"x": [1, 2]}), one({"x": [2, 1]}), 2),
    "column order": (ROWS, {"v": [1, 2], "k": ["a", "b"]}, 1),
    "names by case": ({"a": [1], "A": [2], "": [3]}, {"a": [2], "A": [2], "": [3]}, 1),
}


@pytest.mark.parametrize(("name", "write"), [(P, parquet), ("t.feather", feather)])
def test_kinds_and_values_count_and_widths_do_not(name, write):
    for label, (legacy, rewrite) in SAME.items():
        assert compared(name, write(legacy), write(rewrite)).equal, label
    for label, (legacy, rewrite, count) in DIFFERENT.items():
        assert len(found(name, write(legacy), write(rewrite))) == count, label


@pytest.mark.parametrize(
    ("legacy", "rewrite", "rule", "paths"),
    [
        (ROWS, {"k": ["b", "a"], "v": [3, 1]}, KEY, ['$[k="b"].v']),
        (ROWS, ROWS | {"v": [1.0, 2.0]}, {"column": "v", "epsilon": 0}, []),
        (ROWS, {"v": [1, 2], "k": ["a", "b"]}, FREE_COLUMNS, []),
        ({"v": [1.0, 1.1]}, {"v": [1.19, 1.09]}, {"epsilon": 0.1}, []),
        ({"v": [2**53]}, {"v": [2**53 + 1]}, {"epsilon": 0.5, "ordered": True}, ["$[0].v"]),
        (one({"x": [1, 2]}), one({"x": [2, 1]}), {"path": "$[*].v.x", "compare": "set"}, []),
        (one({"x": 1.0, "y": 1.0}), one({"x": 1.1, "y": 1.0}), {"path": "x", "epsilon": 0.2}, []),
    ],
)
def test_rules(legacy, rewrite, rule, paths):
    rewrite = parquet(rewrite, compression="zstd", row_group_size=1)
    assert [path for path, _ in found(P, parquet(legacy), rewrite, rule)] == paths


def test_checks_see_typed_cells():
    assert not failed(P, parquet(ROWS), {"column": "v", "min": 1})
    assert len(failed(P, parquet(ROWS), {"column": "v", "min": 2})) == 1


def test_a_pandas_index_leads_unless_it_only_numbers_the_rows():
    def saved(index):
        return written(pandas.DataFrame({"v": [1, 2]}, index=index).to_parquet)

    levels = pandas.MultiIndex.from_tuples([("a", 7), ("b", 8)], names=["k", None])
    for index, columns in [
        ([5, 3], {}),
        (pandas.Index(["a", "b"], name="k"), {"k": ["a", "b"]}),
        (pandas.RangeIndex(4, 8, 2, name="n"), {"n": [4, 6]}),
        (["a", "b"], {"index": ["a", "b"]}),
        (levels, {"k": ["a", "b"], "level_1": [7, 8]}),
    ]:
        assert compared(P, saved(index), parquet(columns | {"v": [1, 2]})).equal, index
    assert found(P, saved(["a", "b"]), saved(["a", "c"]))


def test_the_summary_counts_rows_and_cells():
    legacy = {"k": ["a", "b", "c"], "v": [1.0, 2.0, 3.0], "l": [[1, 2], [3], []]}
    rewrite = {"k": ["a", "b", "d", "e"], "v": [1.5, 0.0, 0.0, 0.0], "l": [[3, 4], [3], [], []]}
    [table] = compared(P, parquet(legacy), parquet(rewrite), KEY).tables
    assert (table.legacy_rows, table.rewrite_rows) == (3, 4)
    assert (table.only_legacy, table.only_rewrite) == (1, 2)
    assert [(c.name, c.cells, c.largest) for c in table.columns] == [("v", 2, 2), ("l", 1, 2)]
    assert table.columns[0].examples[0].rewrite_json == "1.5"


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        (P, parquet(ROWS)[:-9], "cut short"),
        (P, b"PARE" + parquet(ROWS)[4:-4] + b"PARE", "encrypted"),
        (P, b"k,v\na,1\n", "not Parquet: it starts with b'k,v"),
        (P, b"", "it is empty"),
        (P, feather(ROWS), 'format = "arrow"'),
        (P, parquet(ROWS)[:-200] + bytes(192) + parquet(ROWS)[-8:], "cannot be read as Parquet"),
        (P, b"PAR1" + b"\xff" * 60 + parquet(ROWS)[64:], "cannot be read as Parquet"),
        ("t.arrow", feather(ROWS)[:-3], "cut short"),
        ("t.arrow", b"FEA1....FEA1", "version 1"),
        ("t.arrow", feather(one((1, 2, 3), pa.month_day_nano_interval())), "`v` has the type"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(name, content, words, capfd):
    legacy = parquet(ROWS) if name == P else feather(ROWS)
    with pytest.raises(UnreadableError, match=f"^rewrite {name}: .*{words}"):
        told(name, legacy, content)
    assert capfd.readouterr().err == ""


def test_files_of_two_formats(project):
    def differences(legacy, rewrite, *rules):
        paths = [project.write(*file) for file in (legacy, rewrite)]
        return compare_paths(*paths, book(*rules)).difference_count

    days = [dt.date(2024, 3, 1), dt.date(2024, 3, 2)]
    typed = "new.parquet", parquet({"k": ["a", "b"], "v": [1.5, None], "d": days})
    text = "k,v,d\na,1.50,2024-03-01\nb,,2024-03-02\n"
    assert differences(("old.csv", text), typed) == 0
    assert differences(typed, ("old.tsv", text.replace(",", "\t"))) == 0
    assert differences(("old.csv", text.replace(",,", ",n/a,")), typed, KEY) == 1
    assert differences(("a.csv", "v\n00742\n"), ("b.arrow", feather({"v": [742]})))
    stream = written(polars.DataFrame(ROWS).write_ipc_stream)
    assert differences(("a.parquet", parquet(ROWS)), ("b.arrow", stream)) == 0
    with pytest.raises(UnreadableError, match="not Parquet"):
        differences(("old.csv", text), ("new.parquet", text))


def test_a_folder_of_parts_is_one_table(project):
    rows = {"year": [2023, 2024, 2024, None], "city": ["a/b", "c", "d", "c"], "v": [1, 2, 3, 4]}
    whole = project.write("whole.parquet", parquet(rows))
    spark, rust = project.root / "spark.parquet", project.root / "rust.parquet"
    pyarrow.parquet.write_to_dataset(pa.table(rows), spark, partition_cols=["year", "city"])
    polars.DataFrame(rows).write_parquet(rust, partition_by="year")
    for marker in ("_SUCCESS", ".part-0.parquet.crc"):
        project.write(f"spark.parquet/{marker}", b"")
    text = project.write("t.csv", "year,city,v\n2023,a/b,1\n2024,c,2\n2024,d,3\n,c,4\n")
    for pair in ((whole, spark), (spark, whole), (spark, rust), (text, rust)):
        assert compare_paths(*pair, book()).equal, pair
    (spark / "year=2023").rename(spark / "year=2022")
    [moved] = compare_paths(whole, spark, book({"key": ["v"]})).differences
    assert (moved.output, moved.path, moved.rewrite) == ("whole.parquet", "$[v=1].year", 2022)
    project.write("rust.parquet/extra.parquet", parquet(rows | {"v": list("wxyz")}))
    with pytest.raises(UnreadableError, match="`v` is integer in its part"):
        compare_paths(whole, rust, book())


WRITE_PARTS = """
import arro3.core as ac, arro3.io
(out / "out.parquet").mkdir()
for n, v in enumerate({}):
    columns = dict(k=ac.Array([n], ac.DataType.int8()), v=ac.Array([v], ac.DataType.float64()))
    arro3.io.write_parquet(ac.Table.from_pydict(columns), out / "out.parquet" / f"{{n}}.parquet")
"""


def test_a_suite_pairs_a_csv_with_a_folder_of_parts(project):
    project.commands(
        "(out / 'out.csv').write_text('k,v\\n0,1.50\\n1,2\\n')",
        WRITE_PARTS.format([1.5, 2.25]),
        'pairs = { "out.csv" = "out.parquet" }',
        cases=[1],
        rules='[[rule]]\noutput = "out.csv"\nkey = ["k"]',
    )
    [case] = project.run().report["cases"]
    assert [(d["output"], d["path"]) for d in case["differences"]] == [("out.csv", "$[k=1].v")]
    assert case["tables"][0]["columns"][0]["largest"] == 0.25
    assert project.harness("except", "--issue", 1, "--reason", "a repair").code == 0
    assert project.run().code == 0
    project.edit("harness.toml", "pairs", 'baseline = "snapshot"\npairs')
    assert project.harness("freeze", "--from-rewrite", "--reason", "it has shipped").code == 0
    assert len(list(project.root.glob("frozen/snapshots/**/out.parquet/*.parquet"))) == 2
    project.script("new", WRITE_PARTS.format([1.75, 2.25]))
    [case] = project.run().report["cases"]
    assert [d["path"] for d in case["differences"]] == ["$[k=0].v"]
    audit = project.harness("audit")
    assert audit.code == 0, audit.text
    project.edit("harness.toml", '= "out.parquet"', '= "*.parquet"')
    assert "`pairs` cannot have `*.parquet`" in project.harness("run").text


def test_shrink_cuts_the_rows_of_a_parquet_input(project):
    body = "import arro3.io\nv = arro3.io.read_parquet(x).read_all()['v'].to_pylist()\nreturn "
    project.function("old", body + "sum(v)")
    project.function("new", body + "sum(n for n in v if n != 7)")
    project.write("cases/a.parquet", parquet({"v": list(range(12))}))
    project.configure(
        'corpus = "cases"\nlegacy.function = "old:f"\nrewrite.function = "new:f"\n'
        'args = ["{input}"]\nisolation = "worker"'
    )
    done = project.harness("shrink", "s/a", "--to", "small.parquet")
    assert done.code == 0, done.text
    assert pyarrow.parquet.read_table(project.root / "small.parquet").to_pydict() == {"v": [7]}

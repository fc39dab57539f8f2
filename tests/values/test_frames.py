"""pandas, Polars and Arrow objects, through `harness.compare`."""

import datetime as dt
import enum
import json
import uuid
from decimal import Decimal
from random import Random

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import harness
from harness.values import convert, state_of

WIDE = Decimal("1234567890123456789012345678.0123456789")
NANOS = 1_700_000_000_123_456_789
MOMENT = "2023-11-14T22:13:20.123456789"


def stored(frame):
    """Each column's name and kind, and the lines of the rows."""
    _, heading, *rows = convert(frame, stored=True).with_frames().decode().splitlines()
    return json.loads(heading)["columns"], rows


def found(legacy, rewrite, *rules):
    comparison = harness.compare(legacy, rewrite, tolerances=[{"why": "x", **r} for r in rules])
    assert comparison.equal != bool(comparison.differences)
    return [(each.path, each.message) for each in comparison.differences]


STRUCT = pa.struct({"n": pa.int8(), "at": pa.timestamp("ns")})
COLUMNS = [
    (pa.int64(), 2**53 + 1, "integer", "9007199254740993"),
    (pa.uint64(), 2**64 - 1, "integer", "18446744073709551615"),
    (pa.float64(), 1e16, "float", "10000000000000000.0"),
    (pa.float64(), -0.0, "float", "-0.0"),
    (pa.float64(), float("-inf"), "float", "-Infinity"),
    (pa.float32(), 0.1, "float", "0.10000000149011612"),
    (pa.decimal128(38, 10), WIDE, "decimal", str(WIDE)),
    (pa.decimal128(9, 4), Decimal("100.5000"), "decimal", "100.5"),
    (pa.string(), 'é\n"', "text", '"é\\n\\""'),
    (pa.large_string(), "", "text", '""'),
    (pa.dictionary(pa.int8(), pa.string()), "a", "text", '"a"'),
    (pa.bool_(), False, "boolean", "false"),
    (pa.binary(), b"\0\xff", "binary", '"0x00ff"'),
    (pa.date32(), dt.date(1969, 12, 31), "date", '"1969-12-31"'),
    (pa.time64("us"), dt.time(1, 2, 3, 400), "time", '"01:02:03.0004"'),
    (pa.timestamp("ns"), NANOS, "timestamp", f'"{MOMENT}"'),
    (pa.timestamp("ms"), -1, "timestamp", '"1969-12-31T23:59:59.999"'),
    (pa.timestamp("ns", "Asia/Tokyo"), NANOS, "timestamp with zone", f'"{MOMENT}Z"'),
    (pa.duration("ns"), -1_000_000_001, "duration", '"-PT1.000000001S"'),
    (pa.list_(pa.string()), ["a", None], {"list": {"item": "text"}}, '["a",null]'),
    (pa.list_(pa.int32(), 2), [1, 2], {"list": {"item": "integer"}}, "[1,2]"),
    (
        *(STRUCT, {"n": 1, "at": pd.Timestamp(NANOS)}),
        *({"struct": {"n": "integer", "at": "timestamp"}}, f'{{"n":1,"at":"{MOMENT}"}}'),
    ),
    (
        *(pa.map_(pa.int32(), pa.string()), [(1, "a")]),
        *({"map": {"key": "integer", "value": "text"}}, '{"1":"a"}'),
    ),
]


@pytest.mark.parametrize(("type", "value", "kind", "cell"), COLUMNS, ids=str)
def test_each_library_stores_a_value_in_the_same_exact_way(type, value, kind, cell):
    table = pa.table({"c": pa.array([value, None, value], type)}).slice(1)
    for frame in (table, pl.from_arrow(table), table.to_pandas(types_mapper=pd.ArrowDtype)):
        assert stored(frame) == ([["c", kind]], ["[null]", f"[{cell}]"])
        assert stored(frame[:0]) == ([["c", kind]], [])


class Colour(enum.Enum):
    RED = "red"


PARIS = pd.Timestamp(NANOS, tz="Europe/Paris")
IN_PANDAS = [
    (pd.array([None, 2**53 + 1], "Int64"), "integer", "9007199254740993"),
    (pd.array([None, True], "boolean"), "boolean", "true"),
    (pd.array([None, 0.5], "Float32"), "float", "0.5"),
    (pd.array([None, "nan"], "string[python]"), "text", '"nan"'),
    (pd.arrays.SparseArray([np.nan, 1.5]), "float", "1.5"),
    (pd.Categorical([None, 7], categories=[9, 7]), "integer", "7"),
    (pd.cut([np.nan, 1], [0, 2]), "text", '"(0, 2]"'),
    (pd.PeriodIndex([None, "2024-03"], freq="M"), "text", '"2024-03"'),
    (pd.DatetimeIndex([None, MOMENT]), "timestamp", f'"{MOMENT}"'),
    (pd.DatetimeIndex([None, PARIS]), "timestamp with zone", f'"{MOMENT}Z"'),
    (pd.TimedeltaIndex([None, "1ns"]), "duration", '"PT0.000000001S"'),
]
AS_OBJECTS = [
    (PARIS, "timestamp with zone", f'"{MOMENT}Z"'),
    (np.datetime64(NANOS, "ns"), "timestamp", f'"{MOMENT}"'),
    (dt.datetime(1, 1, 1), "timestamp", '"0001-01-01T00:00:00"'),
    (pd.Timedelta(-1), "duration", '"-PT0.000000001S"'),
    (dt.date(2024, 2, 29), "date", '"2024-02-29"'),
    (dt.time(23, 59), "time", '"23:59:00"'),
    (WIDE, "decimal", str(WIDE)),
    (10**30, "integer", str(10**30)),
    (np.int8(3), "integer", "3"),
    (Colour.RED, "text", '"red"'),
    (uuid.UUID(int=1), "text", '"00000000-0000-0000-0000-000000000001"'),
    (np.array([1.0, np.nan]), {"list": {"item": "float"}}, "[1.0,null]"),
    ({"b", "a"}, {"list": {"item": "text"}}, '["a","b"]'),
    ({"a": []}, {"struct": {"a": {"list": {"item": "null"}}}}, '{"a":[]}'),
    ({1: b"a"}, {"map": {"key": "integer", "value": "binary"}}, '{"1":"0x61"}'),
]


def test_the_columns_that_only_pandas_has():
    objects = [(pd.Series([np.nan, value], dtype=object), *rest) for value, *rest in AS_OBJECTS]
    for values, kind, cell in [*IN_PANDAS, *objects]:
        assert stored(pd.DataFrame({"c": values})) == ([["c", kind]], ["[null]", f"[{cell}]"])


def test_a_frame_equals_the_files_that_hold_it(tmp_path):
    table = pa.table({str(n): pa.array([c[1], None], c[0]) for n, c in enumerate(COLUMNS)})
    pq.write_table(table, path := tmp_path / "a.parquet")
    assert not found(path, table)
    assert found(table[:1], path)
    indexed = pd.DataFrame({"n": [1, 2], "x": [0.5, np.nan]}, ["a", "b"])
    indexed.to_parquet(path)
    assert not found(indexed, path)
    indexed.to_csv(path := tmp_path / "a.csv", index_label="index")
    assert not found(path, indexed)
    assert found(path, indexed.fillna(0))


def test_a_column_of_unlike_objects_keeps_each_type():
    day = dt.date(2024, 1, 1)
    values = [1, 1.0, True, "1", day, "2024-01-01", [day, 1], {"a": day}, pd.NA]
    columns, rows = stored(pd.Series(values))
    dated = '{"date":"2024-01-01"}'
    cells = ["1", "1.0", "true", '"1"', dated, '"2024-01-01"', f"[{dated},1]", f'{{"a":{dated}}}']
    assert (columns, rows) == ([["value", "mixed"]], [f"[{cell}]" for cell in [*cells, "null"]])


def test_empty_lists_nulls_and_absent_keys_stay_apart():
    lists = [[], None, [None], [1]]
    for series in (pd.Series(lists), pl.Series(lists), pa.array(lists)):
        assert stored(series)[1] == ["[[]]", "[null]", "[[null]]", "[[1]]"]
    assert found(pd.Series([{"a": 1}, {}]), pd.Series([{"a": 1}, {"a": None}]))


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (pd.Series([object()]), r"at \$.a, which has a builtins.object in a column"),
        (pd.Series([dt.time(tzinfo=dt.UTC)]), "a time of day with a zone"),
        (pd.Series(np.array([1], np.longdouble)), "numpy.float128"),
        (pa.array([(1, 1, 1)], pa.month_day_nano_interval()), "an Arrow month_day_nano"),
        (pl.LazyFrame({"a": [1]}), "is not yet collected"),
        (pd.DataFrame({"a": [1]}).groupby("a"), "DataFrameGroupBy"),
    ],
)
def test_what_no_table_can_hold_is_refused(value, words):
    with pytest.raises(harness.ConfigError, match=words):
        harness.compare({"a": value}, {"a": value})


def test_a_change_to_a_frame_that_is_an_argument_shows_in_its_column():
    frame = pd.DataFrame({"a": [1, 2], "b": [3, 4]})
    before = json.loads(state_of(frame))
    frame.loc[1, "b"] = 5
    after = json.loads(state_of(frame))
    assert [name for name in after if after[name] != before[name]] == ["b"]


def test_nan_is_null_only_in_pandas():
    nan = float("nan")
    assert not found(pd.DataFrame({"x": [nan, 1]}), pl.DataFrame({"x": [None, 1.0]}))
    assert found(pd.DataFrame({"x": [nan, 1]}), pl.DataFrame({"x": [nan, 1.0]}))
    assert found(pa.table({"x": [nan, 1]}), pl.DataFrame({"x": [None, 1.0]}))


def test_a_kind_counts_and_a_width_does_not():
    wide, floats = pd.DataFrame({"n": [1, 2]}), pl.DataFrame({"n": [1.0, 2.0]})
    assert not found(wide, pl.DataFrame({"n": [2, 1]}, {"n": pl.UInt8}))
    assert found(wide, floats) == [("$[*].n", "integer column became float")]
    assert not found(wide, floats, {"column": "n", "epsilon": 0})
    assert found(pd.Series([2**53 + 1]), pl.Series([2.0**53]), {"epsilon": 0})


@pytest.mark.parametrize("as_given", [lambda frame: frame, pa.Table.from_pandas])
def test_an_index_leads_unless_it_only_numbers_the_rows(as_given):
    def names(index):
        return [name for name, _ in stored(as_given(pd.DataFrame({"v": [1, 2]}, index)))[0]]

    assert names(None) == names([7, 3]) == ["v"]
    assert names(pd.Index([7, 3], name="id")) == names(pd.RangeIndex(2, name="id")) == ["id", "v"]
    assert names(["a", "b"]) == ["index", "v"]
    two = pd.MultiIndex.from_tuples([("a", 0), ("a", 1)], names=["g", None])
    assert names(two) == ["g", "level_1", "v"]


def test_a_series_counts_by_position_unless_it_has_an_index():
    assert not found(pd.Series([0, 1], [5, 4]), pl.Series([0, 1]))
    assert not found(pd.Index([0, 1]), pa.chunked_array([[0], [1]]))
    assert found(pd.Series([0, 1]), pl.Series([1, 0]))
    assert not found(pd.Series([0, 1]), pl.Series([1, 0]), {"ordered": False})
    assert not found(pd.Series({"a": 0, "b": 1}), pd.Series({"b": 1, "a": 0}))
    assert found(pd.Series({"a": 0, "b": 1}), pd.Series({"a": 1, "b": 0}))


def test_odd_frames_are_still_compared():
    twice = pd.DataFrame([[1, 2]], columns=["a", "a"])
    assert found(twice, pd.DataFrame([[1, 3]], columns=["a", "a"]))
    assert found(pd.DataFrame(index=range(2)), pd.DataFrame(index=range(3)))
    assert found(twice, twice[:0])
    assert found(twice, [{"a": 1}])
    assert found(*(pd.Series([text], dtype=object) for text in ("\ud800", "\\ud800")))


MAKERS = {
    "int64": lambda random: random.choice([0, 1, -1, 2**53, 2**53 + 1]),
    "Int64": lambda random: random.choice([None, 0, 2**62, 2**62 + 1]),
    "float64": lambda random: random.choice([np.nan, 0.1, 0.1 + 2**-56, np.inf, 1e300]),
    "bool": lambda random: random.random() < 0.5,
    "string": lambda random: random.choice([None, "", "null", "a", "a ", "],["]),
    "datetime64[ns]": lambda random: random.choice([None, NANOS, NANOS + 1, 0]),
    "timedelta64[ns]": lambda random: random.choice([None, -1, 0, 1]),
}


def same_to_pandas(ours, theirs):
    try:
        pd.testing.assert_frame_equal(ours, theirs, check_exact=True)
    except AssertionError:
        return False
    return True


def test_pandas_agrees_on_whether_two_frames_are_equal():
    random, verdicts = Random(14), []
    for _ in range(120):
        types = random.sample(list(MAKERS), 3)
        ours = [[MAKERS[name](random) for name in types] for _ in range(random.randint(1, 5))]
        theirs = [list(row) for row in ours]
        column = random.randrange(3)
        random.choice(theirs)[column] = MAKERS[types[column]](random)
        if random.random() < 0.2:
            random.shuffle(theirs)
        a, b = (
            pd.DataFrame({t: pd.Series([r[n] for r in rows], dtype=t) for n, t in enumerate(types)})
            for rows in (ours, theirs)
        )
        other = random.choice([pd.DataFrame, pl.from_pandas, pa.Table.from_pandas])(b)
        verdicts.append(same_to_pandas(a, b))
        assert verdicts[-1] == (not found(a, other, {"ordered": True})), (a, b)
        in_order = (frame.sort_values(types, ignore_index=True) for frame in (a, b))
        assert same_to_pandas(*in_order) == (not found({"t": [a]}, {"t": [other]})), (a, b)
    assert 20 < sum(verdicts) < 100


def test_differences_go_to_pandas_with_every_digit():
    ours = pl.DataFrame({"id": [1, 2], "n": [2**53 + 1, 0], "d": [WIDE, WIDE], "f": [0.5, 0.5]})
    theirs = ours[:1].with_columns(n=2**53, d=None, f=0.25)
    frame = harness.compare(ours, theirs, tolerances=[{"key": ["id"]}]).to_frame()
    rows = frame.set_index("path")[["kind", "legacy", "rewrite"]].T.to_dict("list")
    assert rows == {
        "$[id=1].n": ["changed", 2**53 + 1, 2**53],
        "$[id=1].d": ["type", WIDE, None],
        "$[id=1].f": ["changed", 0.5, 0.25],
        "$[id=2]": ["removed", {"id": 2, "n": 0, "d": WIDE, "f": 0.5}, None],
    }
    assert frame["count"].tolist() == [1] * 4
    assert list(harness.compare(ours, ours).to_frame()) == list(frame)


def test_assert_equivalent_names_the_cause():
    aware = pd.DataFrame({"at": [PARIS]})
    with pytest.raises(AssertionError, match="timestamp with zone column became timestamp"):
        harness.assert_equivalent(aware, pl.DataFrame({"at": [dt.datetime(2023, 1, 1)]}))

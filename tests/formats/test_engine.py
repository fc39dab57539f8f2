"""The engine against the plain walker, on small made-up tables that are taken for large ones."""

import csv
import datetime as dt
import io
from collections import Counter
from decimal import Decimal
from random import Random

import pyarrow as pa
import pytest

from harness.errors import UnreadableError
from harness.formats import compare_outputs
from harness.formats.table import limits
from harness.model import Output
from harness.system.progress import watching
from tests.support.comparing import book, compared
from tests.support.tables import feather, parquet

NAN, INF = float("nan"), float("inf")
FLOATS = [0.0, -0.0, NAN, -NAN, INF, -INF, 1.0, 1.05, 1.1, 1.2, 0.1 + 0.2, 0.3, 2.0**53, 1e300]
TYPED = {
    "n": (pa.int64(), [0, 1, 2, -1, 2**53, 2**53 + 1, -(2**63)]),
    "x": (pa.float64(), FLOATS),
    "y": (pa.float64(), [*FLOATS, -5e-324]),
    "s": (pa.string(), ["", "a", "A", "a ", "é", "e\u0301", "1", "null", "a\0", '"']),
    "b": (pa.bool_(), [True, False]),
    "t": (pa.timestamp("ns", "UTC"), [0, 1, 1000, 2**63 - 1]),
    "day": (pa.date32(), [dt.date(2024, 2, 29), dt.date.max]),
    "m": (pa.decimal256(50, 2), [Decimal(n) for n in ("0", "10", "1.10", "1.2", "1" * 48)]),
    "u": (pa.uint64(), [0, 2**64 - 1, 2**64 - 2]),
    "l": (pa.list_(pa.float64()), [[], [None], [1.0, 2.0], [2.0, 1.0], [1.05, 2.0], [-0.0], [0.0]]),
}
WORDS = ["", " ", "a", "A", 'say "a"', "a,b", "a\nb", "a\r\nb", "#", "\\", "é", "\ufeff", "NULL"]
DIGITS = "1 1.0 1.00 01 +1 1. 1.e0 1e0 1.1 1.2 0.9 1,1 -0 0 nan NaN inf 1e999 1_0 0x1".split()  # noqa: SIM905
TEXT = {"s": WORDS, "w": WORDS, "x": DIGITS, "y": [*DIGITS, "", " 1", str(2**53), str(2**53 + 1)]}
RULES = [
    {"epsilon": 0.1},
    {"epsilon": 0},
    {"column": "x", "relative": 0.1},
    {"column": "id", "epsilon": 0.5},
    {"column": "s", "compare": "ignore"},
    {"column": "s", "ignore_case": True},
    {"ordered": True},
    {"duplicates": "ignore"},
]


def take_for_large(monkeypatch, **more):
    for name, value in ({"SCANNED_CELLS": 0, "HELD_CELLS": 0} | more).items():
        monkeypatch.setattr(limits, name, value)


def made_up_rows(random, pools):
    """Columns, and the rows of both sides."""
    names = ["id", *random.sample(sorted(pools), random.randint(1, 3))][random.random() < 0.2 :]
    ids = range(random.choice([3, 1000]))
    values = [ids if name == "id" else pools[name] for name in names]
    legacy = [list(map(random.choice, values)) for _ in range(random.randint(1, 12))]
    legacy += random.choices(legacy, k=random.choice([0, 0, 3]))
    rewrite = [list(row) for row in legacy]
    for _ in range(random.choice([0, 1, 1, 2, 6])):
        column = random.randrange(len(names))
        random.choice(rewrite)[column] = random.choice(values[column])
    for _ in range(random.choice([0, 0, 0, 1])):
        random.choice([legacy, rewrite]).append(list(map(random.choice, values)))
    if random.random() < 0.7:
        random.shuffle(rewrite)
    return names, legacy, rewrite


def typed_pair(random):
    pools = {name: [*values, None] for name, (_, values) in TYPED.items()}
    names, *sides = made_up_rows(random, pools)
    name, write = random.choice([("t.parquet", parquet), ("t.arrow", feather)])
    id_types = [pa.int64(), random.choice([pa.int64(), pa.int16(), pa.float64()])]

    def file(rows, id_type):
        types = [id_type if name == "id" else TYPED[name][0] for name in names]
        return write(dict(zip(names, map(pa.array, zip(*rows, strict=True), types), strict=True)))

    return name, names, *map(file, sides, id_types)


def text_pair(random):
    names, *sides = made_up_rows(random, TEXT)

    def file(rows):
        if random.random() < 0.2:
            rows[-1] = random.choice([[*rows[-1], ""], [*rows[-1], "more"], rows[-1][:-1] or ["a"]])
        quoting = random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        text = io.StringIO()
        end = random.choice(["\n", "\r\n"])
        csv.writer(text, lineterminator=end, quoting=quoting).writerows([names, *rows])
        return text.getvalue().encode(random.choice(["utf-8", "utf-8-sig"]))

    return "t.csv", names, *map(file, sides)


def made_up_case(seed):
    random = Random(seed)
    name, columns, legacy, rewrite = (typed_pair if seed % 2 else text_pair)(random)
    rules = random.sample(RULES[:2], random.randint(0, 1)) + random.sample(RULES[2:], seed % 3)
    if name == "t.csv" and random.random() < 0.1:
        rules.append({"decimal": ",", "delimiter": ","})
    if random.random() < 0.5:
        rules.append({"key": columns[: random.randint(1, 2)]})
    return {name: Output(legacy)}, {name: Output(rewrite)}, rules


def figures(comparison):
    [table] = comparison.tables
    return table.only_legacy, table.only_rewrite, [(c.name, c.cells) for c in table.columns]


def check_agreement(seed, monkeypatch):
    legacy, rewrite, rules = made_up_case(seed)
    plain = compare_outputs(legacy, rewrite, book(*rules))
    with monkeypatch.context() as patch:
        take_for_large(patch, HELD_CSV_BYTES=seed // 2 % 2 * 10**6)
        engine = compare_outputs(legacy, rewrite, book(*rules))
        assert (engine.equal, engine.difference_count) == (plain.equal, plain.difference_count)
        assert figures(engine) == figures(plain)
        # In chunks, and with all but the first few differences only counted.
        take_for_large(patch, LISTED=0, FIRST_ROWS=1, CHUNK_CELLS=8, ALIGNED_CELLS=0)
        assert compare_outputs(legacy, rewrite, book(*rules)).equal == plain.equal
    return plain.equal


def test_the_engine_and_the_plain_walker_agree_on_verdict_and_count(monkeypatch):
    verdicts = Counter(check_agreement(seed, monkeypatch) for seed in range(32))
    assert min(verdicts[True], verdicts[False]) >= 6


@pytest.mark.parametrize("name", ["t.parquet", "t.csv"])
def test_many_differences_are_counted_and_not_listed(name, monkeypatch):
    def side(keys, shift, nulls):
        columns = {
            "k": list(keys),
            "near": [k + shift / 1000 for k in keys],
            "far": [None if k in nulls else k + shift * k / 8 for k in keys],
        }
        if name == "t.parquet":
            return {name: Output(parquet(columns))}
        rows = [columns, *zip(*columns.values(), strict=True)]
        return {name: Output("".join(",".join(map(str, row)) + "\n" for row in rows).encode())}

    sides = side(range(1, 300), 0, ()), side(range(20, 330), 1, range(50, 90))
    rules = book({"key": ["k"]}, {"epsilon": 0.01}, {"column": "far", "hard": True})
    plain, steps = compare_outputs(*sides, rules), []
    take_for_large(monkeypatch, LISTED=100, FIRST_ROWS=5)
    with watching(steps.append):
        engine = compare_outputs(*sides, rules)

    def causes(comparison):
        counts = Counter()
        for found in comparison.differences:
            counts[found.pattern, found.kind, found.message, found.hard] += found.count
        return counts

    def moves(comparison):
        return sorted(
            (m.pattern, m.count, m.largest, round(m.total, 6)) for m in comparison.movements
        )

    assert len(engine.differences) < 25
    assert causes(engine) == causes(plain)
    assert engine.tables == plain.tables
    assert moves(engine) == moves(plain)
    assert [(a.count, a.largest) for a in engine.allowances] == [
        (a.count, a.largest) for a in plain.allowances
    ]
    assert steps[0].label == "reading the legacy table"
    assert steps[-1] is None


ODD_FILES = [
    b"a,b\n1,2,\n",
    b"a,b\n1\n",
    b'a,b\n1, "2"\n',
    b'a,b\n1,2"\n',
    b"a,b\n1,2\0\n",
    b"a,b\r1,2\r",
    b"a,b\n1,2\r\n",
    b"\n\na,b\n\n1,2\n\n",
    b"a,b\n1,2",
    b"a,b\n1,2 \n",
    b"\xef\xbb\xbf\xef\xbb\xbfa,b\n1,2\n",
    b"sep=,\na,b\n1,2\n",
]


@pytest.mark.parametrize("held", [0, 1000])
def test_duckdb_never_reads_a_csv_in_its_own_way(held, monkeypatch):
    def counts():
        return [compared("t.csv", "a,b\n1,2\n", odd).difference_count for odd in ODD_FILES]

    plain = counts()
    take_for_large(monkeypatch, HELD_CSV_BYTES=held)
    assert counts() == plain
    with pytest.raises(UnreadableError, match="is not utf-8"):
        compared("t.csv", "a,b\n1,2\n", b"a,b\n1,\xe9\n")


def test_a_nan_is_seen_though_a_files_statistics_leave_it_out(monkeypatch):
    take_for_large(monkeypatch)
    for usual, odd in ((1.0, NAN), (0.0, -0.0)):
        legacy, rewrite = (parquet({"k": [1, 2], "v": [usual, last]}) for last in (usual, odd))
        assert compared("t.parquet", legacy, rewrite, {"key": ["k"]}).difference_count == 1


def test_a_query_that_runs_out_of_memory_is_given_more(monkeypatch):
    take_for_large(monkeypatch, engine_megabytes=lambda threads, columns: 2)
    legacy, rewrite = ({f"c{n}": [1, last + n] for n in range(40)} for last in (2, 3))
    assert compared("t.parquet", parquet(legacy), parquet(rewrite)).difference_count == 2


def test_a_cancelled_row_may_be_the_only_partner_for_another(monkeypatch):
    take_for_large(monkeypatch, CHUNK_CELLS=4)
    legacy = parquet({"v": [1.0, 1.1, 5.0, 5.0, 9.0]})
    for last, equal in ((9.05, True), (9.2, False)):
        rewrite = parquet({"v": [1.1, 1.2, 5.0, 5.0, last]})
        assert compared("t.parquet", legacy, rewrite, {"epsilon": 0.11}).equal is equal


def test_a_column_of_a_large_table_has_a_digest_that_ignores_only_the_order(monkeypatch):
    monkeypatch.setattr(limits, "HELD_CELLS", 1)
    monkeypatch.setattr(limits, "SCANNED_CELLS", 100)

    def digest(keys, values):
        legacy, rewrite = parquet({"k": keys, "v": values}), parquet({"k": keys})
        return compared("t.parquet", legacy, rewrite).differences[0].legacy["digest"]

    assert digest([1, 2], [3, 4]) == digest([2, 1], [4, 3]) != digest([1, 2], [4, 3])


def test_no_exception_accepts_what_was_only_counted(project):
    script = "(out / 't.csv').write_text('k,v\\n' + ''.join(f'{{n}},{}\\n' for n in range(110000)))"
    rules = '[[rule]]\nkey = ["k"]'
    project.commands(script.format(1), script.format(2), cases=[1], rules=rules)
    report = project.run("--repeats", 1).report
    assert report["cases"][0]["difference_count"] == report["groups"][0]["differences"] == 110000
    refusal = project.harness("except", "--issue", 1, "--reason", "a repair")
    assert (refusal.code, "too many to list" in refusal.text) == (2, True)

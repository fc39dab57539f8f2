"""`harness compare` on large tables: beside diffly and datacompy, and at two sizes."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.comparing import RUNS, SEED, ours, peer
from benchmarks.table_workloads import Tables

MILLION = 1_000_000
GIGABYTE = 1000
_PEERS = ("diffly", "datacompy")


def beside_peers(tables: Tables, times: float, megabytes: float, folder: Path) -> bool:
    pair, runs = tables.save(folder, SEED), RUNS if tables.rows <= MILLION else 1
    mine = ours(pair, tables.changes, runs)
    print(f"  harness    {mine}, {tables.changes} differences")
    theirs = {name: peer(name, pair, runs) for name in _PEERS}
    for name, run in theirs.items():
        print(f"  {name:<10} {run}, {run.stdout.strip()} differences")
    ratio = theirs["diffly"].seconds / mine.seconds
    print(f"  {ratio:.1f} times as fast as diffly; target {times}{_under(megabytes)}")
    return ratio >= times and mine.megabytes < megabytes


def growing(tables: Tables, folder: Path, *, megabytes: float = math.inf) -> bool:
    """From a tenth of the rows."""
    runs = []
    for each in (replace(tables, rows=tables.rows // 10), tables):
        pair = each.save(folder, SEED)
        runs.append(ours(pair, each.changes, 1))
        print(f"  {each.rows:>10,} rows, {pair.legacy.stat().st_size / 1e6:>5,.0f} MB  {runs[-1]}")
    time = runs[1].seconds / runs[0].seconds
    print(f"  {time:.1f} times the time; target 13{_under(megabytes)}")
    return time <= 13 and runs[1].megabytes < megabytes


def _under(megabytes: float) -> str:
    return f", under {megabytes:,} MB" if math.isfinite(megabytes) else ""


BENCHMARKS: dict[str, Callable[[Path], bool]] = {
    "csv": partial(beside_peers, Tables("csv", MILLION), 1.1, math.inf),
    "parquet": partial(beside_peers, Tables("parquet", MILLION), 1.5, math.inf),
    "parquet-10m": partial(beside_peers, Tables("parquet", 10 * MILLION), 1, GIGABYTE),
    "table-no-key": partial(growing, Tables("parquet", 2 * MILLION, keyed=False)),
    "table-moved": partial(growing, Tables("parquet", 2 * MILLION, moved=True)),
    "table-all-differ": partial(growing, Tables("parquet", 2 * MILLION, all_differ=True)),
    "table-wide": partial(growing, Tables("parquet", 200_000, columns=200)),
    "csv-2gb": partial(growing, Tables("csv", 26 * MILLION), megabytes=GIGABYTE),
}

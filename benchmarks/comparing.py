"""`harness compare` beside each format's own diff tool, and at two sizes."""

import json
import random
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks import workloads
from benchmarks.measure import Measurement, measure

Workload = Callable[[Path, int, int, random.Random], workloads.Pair]
PLANTED = 100
SEED = 42
RUNS = 3
PEERS = Path(__file__).with_name("peers.py")


def ours(pair: workloads.Pair, expected: int, runs: int = RUNS) -> Measurement:
    report = pair.legacy.with_name("report.json")
    command = [sys.executable, "-m", "harness", "compare", str(pair.legacy), str(pair.rewrite)]
    run = measure([*command, "--tolerances", pair.tolerances, "--json", report], runs=runs)
    said = run.stdout + run.stderr
    found = json.loads(report.read_bytes())["difference_count"] if run.exit_code < 2 else said
    if found != expected:
        raise SystemExit(f"expected {expected} differences, found {found}")
    return run


def peer(name: str, pair: workloads.Pair, runs: int) -> Measurement:
    run = measure([sys.executable, PEERS, name, pair.legacy, pair.rewrite], runs=runs)
    if run.exit_code:
        raise SystemExit(f"{name} failed; is benchmarks/requirements.txt installed?\n{run.stderr}")
    return run


def beside_peer(workload: Workload, size: int, name: str, times: float, folder: Path) -> bool:
    pair = workload(folder, size, PLANTED, random.Random(SEED))
    mine, theirs = ours(pair, PLANTED), peer(name, pair, 1)
    print(f"  harness    {mine}, {PLANTED} differences")
    print(f"  {name:<10} {theirs}, {theirs.stdout.strip()} differences")
    ratio = theirs.seconds / mine.seconds
    print(f"  {ratio:.1f} times as fast; target {times}")
    return ratio >= times


def beside_parsing(changes: int, folder: Path) -> bool:
    start_up = ours(workloads.set_pair(folder, 1, 0, random.Random(SEED)), 0)
    pair = workloads.set_pair(folder, 100_000, changes, random.Random(SEED))
    mine, parsing = ours(pair, changes), peer("parsing", pair, RUNS)
    print(f"  harness    {mine}, {changes} differences\n  start-up   {start_up}")
    print(f"  parsing    {parsing}")
    ratio = (mine.seconds - start_up.seconds) / parsing.seconds
    print(f"  {ratio:.1f} times the parsing, plus start-up; target under 5")
    return ratio < 5


def scaling(workload: Workload, size: int, every_row: bool, folder: Path) -> bool:
    runs = []
    for rows in (size, size * 10):
        changes = rows if every_row else PLANTED
        runs.append(ours(workload(folder, rows, changes, random.Random(SEED)), changes, 2))
        print(f"  {rows:>9,} rows  {runs[-1]}")
    time, memory = runs[1].seconds / runs[0].seconds, runs[1].megabytes / runs[0].megabytes
    print(f"  {time:.1f} times the time and {memory:.1f} times the memory; targets 13 and 11")
    return time <= 13 and memory <= 11


BENCHMARKS: dict[str, Callable[[Path], bool]] = {
    "json": partial(beside_peer, workloads.json_pair, 30_000, "deepdiff", 20),
    "html": partial(beside_peer, workloads.html_pair, 10_000, "xmldiff", 12),
    "set": partial(beside_parsing, 0),
    "set-changed": partial(beside_parsing, PLANTED),
    "csv-scaling": partial(scaling, workloads.csv_pair, 100_000, False),
    "json-scaling": partial(scaling, workloads.json_pair, 10_000, False),
    "html-scaling": partial(scaling, workloads.html_pair, 5_000, False),
    "set-scaling": partial(scaling, workloads.set_pair, 20_000, False),
    "csv-all-differ": partial(scaling, workloads.csv_pair, 10_000, True),
    "json-all-differ": partial(scaling, workloads.json_pair, 3_000, True),
    "html-all-differ": partial(scaling, workloads.html_pair, 2_000, True),
    "set-all-differ": partial(scaling, workloads.set_pair, 5_000, True),
}

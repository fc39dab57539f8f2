"""`harness run` beside the obvious way to do the same work. The cases are made up."""

import json
import random
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.measure import Measurement, measure

HARNESS = Path(sys.executable).with_name("harness")
CASES = 1000
SAMPLE = 20
RUNS = 3

WILCOXON = """
import json, sys
from scipy.stats import wilcoxon

def f(x, y):
    return {{"p_value": float(wilcoxon({arguments}).pvalue)}}

if __name__ == "__main__":
    with open(sys.argv[1]) as file:
        print(json.dumps(f(**json.load(file))))
"""
SNAPSHOT_TEST = """
import json, pytest, new

with open("cases.jsonl") as file:
    CASES = [json.loads(line) for line in file]

@pytest.mark.parametrize("case", CASES)
def test_case(case, snapshot):
    assert new.f(**case) == snapshot
"""
FUNCTIONS = """
corpus = "cases.jsonl"
legacy.function = "old:f"
rewrite.function = "new:f"
args = ["{json.x}", "{json.y}"]
"""


def configure(folder: Path, suite: str) -> None:
    (folder / "harness.toml").write_text(f"version = 1\n[suite.bench]\n{suite}\n")


def finished(command: list[str | Path], folder: Path, runs: int, code: int = 0) -> Measurement:
    run = measure(command, cwd=folder, runs=runs)
    if run.exit_code != code:
        raise SystemExit(f"{command} exited with {run.exit_code}\n{run.stdout}{run.stderr}")
    return run


def ours(
    folder: Path, cases: int, *more: str, runs: int = RUNS, passes: bool = True
) -> Measurement:
    run = finished([HARNESS, "run", "--jobs", "2", *more], folder, runs, 0 if passes else 1)
    if f"{cases if passes else 0:,} of {cases:,} cases match" not in run.stdout:
        raise SystemExit(f"not every case was judged as expected\n{run.stdout}")
    return run


def write_wilcoxon(folder: Path, more: str) -> list[str]:
    rng = random.Random(42)
    lines = [
        json.dumps({name: [rng.random() for _ in range(30)] for name in "xy"}) for _ in range(CASES)
    ]
    (folder / "cases.jsonl").write_text("\n".join(lines))
    (folder / "old.py").write_text(WILCOXON.format(arguments="x, y"))
    (folder / "new.py").write_text(WILCOXON.format(arguments="y, x"))
    configure(folder, FUNCTIONS + more)
    return lines


def beside_processes(isolation: str, times: int, folder: Path) -> bool:
    lines = write_wilcoxon(folder, f'isolation = "{isolation}"\nobserve = "all"')
    for index, line in enumerate(lines[:SAMPLE]):
        (folder / f"{index}.json").write_text(line)
    calls = [f"{side}.py {index}.json" for index in range(SAMPLE) for side in ("old", "new")]
    (folder / "calls").write_text("\n".join(calls))
    sample = finished(["sh", "-c", 'xargs -P2 -n2 "$0" < calls', sys.executable], folder, 1)
    scaled, mine = sample.seconds * CASES / SAMPLE, ours(folder, CASES)
    print(f"  harness    {mine}\n  xargs      {scaled:.0f} s, scaled from {SAMPLE} cases")
    print(f"  {scaled / mine.seconds:.0f} times as fast; target {times}")
    return scaled / mine.seconds >= times


def beside_syrupy(folder: Path) -> bool:
    write_wilcoxon(folder, 'isolation = "worker"\nbaseline = "snapshot"')
    (folder / "test_snapshots.py").write_text(SNAPSHOT_TEST)
    pytest: list[str | Path] = [sys.executable, "-m", "pytest", "--quiet"]
    finished([*pytest, "--snapshot-update"], folder, 1)
    finished([HARNESS, "freeze"], folder, 1)
    mine, theirs = ours(folder, CASES, "--repeats", "1"), finished(pytest, folder, RUNS)
    print(f"  harness    {mine}\n  syrupy     {theirs}")
    print(f"  {theirs.seconds / mine.seconds:.2f} times as fast; target 1")
    return mine.seconds <= theirs.seconds


def beside_launching(folder: Path) -> bool:
    (folder / "cases").mkdir()
    for index in range(CASES):
        (folder / f"cases/{index}.txt").write_text(f"case {index}\n")
    configure(
        folder,
        'corpus = "cases"\nlegacy.command = "cat {input}"\nrewrite.command = "cat -- {input}"',
    )
    (folder / "calls").write_text(
        "\n".join(f"cases/{index}.txt" for index in list(range(CASES)) * 3)
    )
    mine, theirs = (
        ours(folder, CASES),
        finished(["sh", "-c", "xargs -P2 -n1 cat < calls"], folder, RUNS),
    )
    extra = (mine.seconds - theirs.seconds) / (3 * CASES) * 1000
    print(f"  harness    {mine}\n  xargs      {theirs}")
    print(f"  {extra:.2f} ms more for each launch; target 5")
    return extra <= 5


def scaling(passes: bool, folder: Path) -> bool:
    (folder / "old.py").write_text("def f(x, y): return {'sum': x + y, 'name': f'case {x}'}")
    total = "y + x" if passes else "y + x + 1"
    (folder / "new.py").write_text(f"def f(x, y): return dict(name=f'case {{x}}', sum={total})")
    configure(folder, FUNCTIONS + 'isolation = "worker"')
    runs = []
    for cases in (10_000, 100_000):
        (folder / "cases.jsonl").write_text(
            "".join(f'{{"x": {x}, "y": 1}}\n' for x in range(cases))
        )
        runs.append(ours(folder, cases, "--json", "report.json", runs=2, passes=passes))
        print(f"  {cases:>7,} cases  {runs[-1]}")
    ratio = runs[1].seconds / runs[0].seconds
    print(f"  {ratio:.1f} times the time; targets 11, and 500 MB")
    return ratio <= 11 and runs[1].megabytes < 500


def with_a_page(folder: Path) -> bool:
    (folder / "old.py").write_text("def f(x, y): return {'sum': x + y, 'name': f'case {x}'}")
    (folder / "new.py").write_text("def f(x, y): return {'sum': x + 2, 'name': f'Case {x}'}")
    (folder / "cases.jsonl").write_text("".join(f'{{"x": {x}, "y": 1}}\n' for x in range(10_000)))
    configure(folder, FUNCTIONS + 'isolation = "worker"')
    plain = ours(folder, 10_000, passes=False)
    paged = ours(folder, 10_000, "--html", "report.html", passes=False)
    print(f"  without    {plain}\n  --html     {paged}")
    print(f"  {paged.seconds / plain.seconds:.2f} times the time; target 1.2")
    return paged.seconds <= 1.2 * plain.seconds


def beside_importing(folder: Path) -> bool:
    mine = finished([HARNESS, "--help"], folder, 10)
    theirs = finished([sys.executable, "-c", "import typer, rich.console"], folder, 10)
    print(f"  harness    {mine}\n  imports    {theirs}")
    print(f"  {mine.seconds / theirs.seconds:.1f} times the imports; target 2.5")
    return mine.seconds <= 2.5 * theirs.seconds


BENCHMARKS: dict[str, Callable[[Path], bool]] = {
    "isolated": partial(beside_processes, "case", 25),
    "worker": partial(beside_processes, "worker", 150),
    "snapshot": beside_syrupy,
    "launch": beside_launching,
    "cases-scaling": partial(scaling, True),
    "cases-all-fail": partial(scaling, False),
    "page": with_a_page,
    "help": beside_importing,
}

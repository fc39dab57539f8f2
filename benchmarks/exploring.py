"""`harness explore` beside CrossHair and Hypothesis, on ports that hide a fault.

Each tool has the same seconds and one core. Only `explore` is given the corpus; the other two
have the type hints. Run it as `python -m benchmarks.exploring`, with `crosshair-tool` installed.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from benchmarks.measure import machine, measure
from tests.support.ports import PORTS, Port

_EXPLORE = [sys.executable, "-m", "harness", "explore", "--jobs", "1", "--seed", "1"]
_WITH_HYPOTHESIS = """
import copy, typing, hypothesis, old, new
from hypothesis import strategies

hints = typing.get_type_hints(old.f)
hints.pop("return", None)

@hypothesis.settings(max_examples=10**9, deadline=None, database=None, derandomize=True,
                     suppress_health_check=list(hypothesis.HealthCheck), phases=["generate"])
@hypothesis.given(strategies.tuples(*map(strategies.from_type, hints.values())))
def same(arguments):
    try:
        expected = repr(old.f(*copy.deepcopy(arguments)))
    except Exception:
        return
    try:
        assert repr(new.f(*arguments)) == expected
    except Exception:
        print("differs", flush=True)
        raise

same()
"""


def with_explore(port: Port, folder: Path, seconds: int) -> bool:
    measure([*_EXPLORE, "--budget", str(seconds), "--to", "found.jsonl"], cwd=folder)
    lines = (folder / "found.jsonl").read_text("utf-8").split("\n")
    finds = [json.loads(line)["args"] for line in lines if line]
    return bool(finds) if port.witness is None else any(map(port.differs, finds))


def with_crosshair(_: Port, folder: Path, seconds: int) -> bool:
    """It counts only where legacy returns, as for the others."""
    limits = ["--per_condition_timeout", str(seconds), "--max_uninteresting_iterations", "999999"]
    command = ["-m", "crosshair", "diffbehavior", *limits, "old.f", "new.f"]
    return bool(re.search(r"old\.f : returns", _printed(command, folder, 2 * seconds)))


def with_hypothesis(_: Port, folder: Path, seconds: int) -> bool:
    return "differs" in _printed(["-c", _WITH_HYPOTHESIS], folder, seconds)


def _printed(arguments: list[str], folder: Path, seconds: int) -> str:
    with tempfile.TemporaryFile("w+") as printed:
        with suppress(subprocess.TimeoutExpired):
            command = [sys.executable, "-u", *arguments]
            subprocess.run(
                command, cwd=folder, stdout=printed, stderr=subprocess.DEVNULL, timeout=seconds
            )
        printed.seek(0)
        return printed.read()


TOOLS = {"explore": with_explore, "CrossHair": with_crosshair, "Hypothesis": with_hypothesis}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"default: all of {', '.join(PORTS)}")
    parser.add_argument("--seconds", type=int, default=20)
    options = parser.parse_args()
    for module in ("crosshair", "hypothesis"):
        subprocess.run([sys.executable, "-c", f"import {module}"], check=True)
    print(machine())
    reports: dict[str, list[str]] = {tool: [] for tool in TOOLS}
    names = options.names or list(PORTS)
    for name in names:
        for tool, finds in TOOLS.items():
            with tempfile.TemporaryDirectory() as folder:
                PORTS[name].write(Path(folder))
                if finds(PORTS[name], Path(folder), options.seconds):
                    reports[tool].append(name)
        print(name, *(tool for tool in TOOLS if name in reports[tool]), sep="  ", flush=True)
    faulty = {name for name in names if PORTS[name].witness is not None}
    for tool, reported in reports.items():
        found, alarms = len(faulty & {*reported}), len({*reported} - faulty)
        print(f"{tool}: {found} of {len(faulty)} faults, {alarms} false alarms")


if __name__ == "__main__":
    main()

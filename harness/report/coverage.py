"""What `harness coverage` found, as text, JSON, LCOV or a page."""

import json
import tokenize
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import BinaryIO

from harness.report.columns import Line, aligned
from harness.report.text import notice_lines
from harness.triage.coverage import Arc, Coverage, FileCoverage, SideCoverage, percent_of
from harness.wording import some_of, visible

_MOST_GAPS = 20


def coverage_lines(found: Coverage) -> Iterator[Line]:
    for side in found.sides:
        yield [(f"{side.suite}  {side.side}  ", "bold"), (visible(_figures(side)), "")]
        rows = [
            (["", file.name, f"{percent_of([file]):g}%", some_of(_gaps(file), _MOST_GAPS)], "")
            for file in side.files
        ]
        if rows:
            yield from aligned(["", "file", "reached", "missing"], rows, right={2})
        yield []
    yield from notice_lines(found.notices)


def _figures(side: SideCoverage) -> str:
    if side.not_measured:
        return f"not measured: {side.not_measured}"
    lines = sum(len(file.reached_lines) for file in side.files)
    branches = sum(len(file.reached_branches) for file in side.files)
    all_lines = lines + sum(len(file.missing_lines) for file in side.files)
    all_branches = branches + sum(len(file.missing_branches) for file in side.files)
    return (
        f"{side.percent:g}%: {lines:,} of {all_lines:,} lines, "
        f"{branches:,} of {all_branches:,} branches"
    )


def _gaps(file: FileCoverage) -> list[str]:
    """Runs of missing lines, and each missing branch that those do not imply."""
    missing = set(file.missing_lines)
    statements = sorted([*file.reached_lines, *missing])
    runs = (list(run) for is_gap, run in groupby(statements, missing.__contains__) if is_gap)
    gaps = [(run[0], f"{run[0]}-{run[-1]}" if run[1:] else str(run[0])) for run in runs]
    branches = (arc for arc in file.missing_branches if not missing.intersection(arc))
    gaps += [(arc[0], f"{arc[0]}->{_target(arc)}") for arc in branches]
    return [text for _, text in sorted(gaps)]


def _target(arc: Arc) -> str:
    return "exit" if arc[1] < 0 else str(arc[1])


def write_json(found: Coverage, stream: BinaryIO) -> None:
    report = {
        "version": 1,
        "exit_code": found.exit_code,
        "sides": [
            {
                "suite": side.suite,
                "side": side.side,
                "percent": side.percent if side.files else None,
                "not_measured": side.not_measured or None,
            }
            for side in found.sides
        ],
        "coverage": [
            {
                "suite": side.suite,
                "side": side.side,
                "file": file.name,
                "percent": percent_of([file]),
                "missing_lines": file.missing_lines,
                "missing_branches": file.missing_branches,
            }
            for side in found.sides
            for file in side.files
        ],
        "notices": [{"level": notice.level, "text": notice.text} for notice in found.notices],
    }
    stream.write(f"{json.dumps(report, indent=2)}\n".encode())


def write_lcov(found: Coverage, stream: BinaryIO) -> None:
    """One record for each file of each side. Readers add up the records of one file."""
    for side in found.sides:
        for file in side.files:
            text = "".join(f"{line}\n" for line in _lcov_record(side, file))
            stream.write(text.encode(errors="backslashreplace"))


def _lcov_record(side: SideCoverage, file: FileCoverage) -> Iterator[str]:
    lines = dict.fromkeys(file.reached_lines, 1) | dict.fromkeys(file.missing_lines, 0)
    branches = dict.fromkeys(file.reached_branches, 1) | dict.fromkeys(file.missing_branches, 0)
    yield f"TN:{side.suite}_{side.side}".replace("-", "_").replace(".", "_")
    yield f"SF:{visible(file.name)}"
    yield from (f"DA:{line},{hits}" for line, hits in sorted(lines.items()))
    yield from (f"LF:{len(lines)}", f"LH:{len(file.reached_lines)}")
    for line, arcs in groupby(sorted(branches), lambda arc: arc[0]):
        for number, arc in enumerate(arcs):
            yield f"BRDA:{line},0,{number},{branches[arc] if lines.get(line) else '-'}"
    yield from (f"BRF:{len(branches)}", f"BRH:{len(file.reached_branches)}", "end_of_record")


def write_html(found: Coverage, stream: BinaryIO) -> None:
    import jinja2

    source = (Path(__file__).with_name("html") / "coverage.html").read_text("utf-8")
    page = jinja2.Environment(autoescape=True, trim_blocks=True).from_string(source)
    helpers = {"figures": _figures, "percent_of": percent_of, "rows": _rows, "visible": visible}
    stream.write(page.render(found=found, **helpers).encode(errors="backslashreplace"))


def _rows(file: FileCoverage) -> Iterator[tuple[int, str, str, str]]:
    """For each line of the source: its number, its state, its text, and what no case did there."""
    states = dict.fromkeys(file.reached_lines, "reached") | dict.fromkeys(
        file.missing_lines, "missing"
    )
    remarks = dict.fromkeys(file.missing_lines, "never run")
    for line, arcs in groupby(sorted(file.missing_branches), lambda arc: arc[0]):
        if states.get(line) != "missing":
            states[line] = "partial"
            remarks[line] = f"never went to {' or '.join(map(_target, arcs))}"
    with tokenize.open(file.path) as source:
        for number, text in enumerate(source, 1):
            shown = visible(text.rstrip("\n").expandtabs())
            yield number, states.get(number, ""), shown, remarks.get(number, "")

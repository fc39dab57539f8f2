"""The JSON report: written a case at a time, and read back to merge shards or gate on them."""

import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
from msgspec import Raw, Struct

from harness.config import require_version
from harness.errors import ConfigError
from harness.model import (
    Allowance,
    CaseResult,
    Cause,
    Difference,
    Exchange,
    Execution,
    Former,
    Kind,
    Movement,
    Notice,
    Provenance,
    Scene,
    SideName,
    TableSummary,
    Verdict,
)
from harness.report.causes import what_changed
from harness.verdict import Group, Problem, Run

VERSION = 1
LISTED_DIFFERENCES = 1000

_encoder = msgspec.json.Encoder(decimal_format="number")
_MAYBE_NOT_STRICT = re.compile(r"NaN|Infinity|\\u[dD]")
_NULL = Raw(b"null")
_DIFFERENCE_LISTS = ("differences", "stable_differences")


class ReportedDifference(Struct, kw_only=True, omit_defaults=True, gc=False):
    output: str
    path: str
    kind: Kind
    legacy: Raw
    rewrite: Raw
    epsilon: Decimal
    rule: str | None
    issue: int | None
    pattern: str
    message: str = ""
    detail: str = ""
    relative: Decimal
    hard: bool = False
    unordered: bool = False
    byte_change: str = ""
    anchor: str = ""
    any_length: str = ""
    former: Former | None = None
    unlisted: int = 0
    absent: tuple[SideName, ...] = ()
    as_text: tuple[SideName, ...] = ()


class ReportedCase(Struct, kw_only=True, omit_defaults=True):
    suite: str
    case: str
    verdict: Verdict
    cause: Cause | None
    difference_count: int
    differences: tuple[ReportedDifference, ...]
    position: int
    stable_differences: tuple[ReportedDifference, ...] = ()
    problem: str = ""
    advice: str = ""
    hints: tuple[str, ...] = ()
    stale: tuple[int, ...] = ()
    uneven: tuple[str, ...] = ()
    stderr: dict[str, str] = {}
    executions: dict[str, Execution] = {}
    empty: bool = False
    refused: bool = False
    unobserved: dict[str, str] = {}
    input_bytes: int = 0
    legacy_seconds: float | None = None
    rewrite_seconds: float | None = None
    exchanges: tuple[Exchange, ...] = ()
    allowances: tuple[Allowance, ...] = ()
    movements: tuple[Movement, ...] = ()
    tables: tuple[TableSummary, ...] = ()
    scenes: tuple[Scene, ...] = ()


class _Report(Struct):
    version: int
    cases: list[Raw]
    provenance: Provenance
    notices: tuple[Notice, ...] = ()


class _Version(Struct):
    version: Any = None


def write(run: Run, stream: BinaryIO) -> None:
    """Shards and their merger are never cut: `harness except` needs every difference."""
    whole = bool(run.provenance and (run.provenance.shard or run.provenance.merged_shards))
    stream.write(b'{"version": %d, "exit_code": %d,\n"cases": [' % (VERSION, run.exit_code))
    for index, result in enumerate(run.cases):
        stream.write((b",\n" if index else b"\n") + _encoder.encode(_reported_case(result, whole)))
    rest = {
        "groups": list(map(_reported_group, run.summary.groups)),
        "causes": list(map(_reported_cause, run.summary.folded)),
        "problems": list(map(_reported_problem, run.summary.problems)),
        "allowances": [
            {"suite": suite, **msgspec.structs.asdict(allowance)}
            for suite in run.summary.verdicts
            for allowance in run.summary.allowances(suite)
        ],
        "notices": run.notices,
        "provenance": run.provenance,
    }
    stream.write(b"\n]," + msgspec.json.format(_encoder.encode(rest))[1:] + b"\n")


def write_comparison(run: Run, stream: BinaryIO) -> None:
    """For `harness compare`, whose run is one case."""
    (result,) = run.cases
    report = {
        "version": VERSION,
        "exit_code": run.exit_code,
        "difference_count": result.difference_count,
        "differences": list(map(_reported, result.differences[:LISTED_DIFFERENCES])),
        "allowances": result.allowances,
        "tables": result.tables,
        "problem": result.problem or None,
        "notices": run.notices,
    }
    stream.write(_encoder.encode(report) + b"\n")


def read(path: Path) -> Run:
    remedy = "Use a file that `harness run --json` or `harness merge --json` wrote."
    try:
        content = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
        require_version({"version": msgspec.json.decode(content, type=_Version).version}, str(path))
        report = msgspec.json.decode(content, type=_Report)
    except OSError as error:
        raise ConfigError(f"{path}: cannot be read ({error.strerror}). {remedy}") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise ConfigError(f"{path}: not the report of a run ({error}). {remedy}") from None
    return Run(_ReadCases(path, report.cases), report.provenance, report.notices)


class _ReadCases:
    def __init__(self, path: Path, cases: list[Raw]) -> None:
        self._path = path
        self._cases = cases

    def __iter__(self) -> Iterator[CaseResult]:
        decoder = msgspec.json.Decoder(ReportedCase)
        for index, raw in enumerate(self._cases):
            try:
                case = decoder.decode(raw)
            except msgspec.DecodeError as error:
                raise ConfigError(f"{self._path}: cases[{index}]: {error}. Run again.") from None
            fields = msgspec.structs.asdict(case)
            fields |= {name: tuple(map(_restored, fields[name])) for name in _DIFFERENCE_LISTS}
            yield CaseResult(**fields)


def _reported_case(result: CaseResult, whole: bool) -> ReportedCase:
    fields = msgspec.structs.asdict(result)
    most = None if whole else LISTED_DIFFERENCES
    fields |= {name: tuple(map(_reported, fields[name][:most])) for name in _DIFFERENCE_LISTS}
    if not whole:
        del fields["allowances"], fields["movements"], fields["scenes"]
    return ReportedCase(**fields)


def _reported(difference: Difference) -> ReportedDifference:
    fields = msgspec.structs.asdict(difference)
    texts = {side: fields.pop(f"{side}_json") for side in ("legacy", "rewrite")}
    as_text = tuple(side for side, text in texts.items() if text and not _is_strict(text))
    for side, text in texts.items():
        fields[side] = (
            _NULL if text is None else Raw(_encoder.encode(text) if side in as_text else text)
        )
    fields["absent"] = tuple(side for side, text in texts.items() if text is None)
    fields["as_text"] = as_text
    return ReportedDifference(**fields)


def _restored(reported: ReportedDifference) -> Difference:
    fields = msgspec.structs.asdict(reported)
    del fields["absent"], fields["as_text"]
    for side in ("legacy", "rewrite"):
        raw = bytes(fields.pop(side))
        text = msgspec.json.decode(raw) if side in reported.as_text else raw.decode()
        fields[f"{side}_json"] = None if side in reported.absent else text
    return Difference(**fields)


def _is_strict(text: str) -> bool:
    try:
        return not _MAYBE_NOT_STRICT.search(text) or bool(msgspec.json.decode(text, type=Raw))
    except msgspec.DecodeError:
        return False


def _reported_group(group: Group) -> dict[str, object]:
    return {
        "suite": group.suite,
        "output": group.output,
        "pattern": group.pattern,
        "kind": group.kind,
        "cases": group.cases,
        "differences": group.differences,
        "cause": group.cause,
        "issue": group.issue,
        "example": group.example_case,
        "harm": group.harm.label,
    }


def _reported_cause(group: Group) -> dict[str, object]:
    members = list(map(_reported_group, group.members))
    return _reported_group(group) | {"what": what_changed(group), "members": members}


def _reported_problem(problem: Problem) -> dict[str, object]:
    return {
        "suite": problem.suite,
        "cause": problem.cause,
        "problem": problem.text,
        "cases": problem.cases,
        "example": problem.example.case,
    }

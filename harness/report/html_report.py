"""A run as one page that needs no network, and stays small however large the run is."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from harness.model import CaseResult, Cause, Verdict
from harness.report import drift, phrases, tables
from harness.report.histogram import histogram
from harness.report.pictures import Gallery
from harness.report.side_by_side import shrink_command
from harness.report.text import caveats, next_steps
from harness.report.words import marked
from harness.triage.drift import find_drift, timings
from harness.verdict import Group, Problem, Run, TableTotal
from harness.wording import counted, number, shortened, visible

_FOLDER = Path(__file__).with_name("html")
_LONGEST_TEXT = 4000
_MOST_CAUSES = 100
_MOST_CASES = 500
_MOST_ROWS = 200
_MOST_PLOTS = 24
_MOST_TABLES = 12
_MOST_COLUMNS = 50
# With eight small parts these come to under 10 MB. Pictures count as part of their cases.
_CAUSE_BYTES = 1_000_000
_CASE_BYTES = 6_000_000
_SMALL_BYTES = 250_000
_TONES = {
    Verdict.CANONICAL_DIVERGENCE: "differs",
    Verdict.NON_DETERMINISTIC: "unstable",
    Verdict.INCONCLUSIVE_TOOLING: "inconclusive",
    Verdict.FIDELITY_OK: "matches",
}


class Section(NamedTuple):
    """As many items of a list as fit, rendered."""

    html: Markup
    shown: int
    left_out: int


def write(run: Run, stream: BinaryIO, compared: tuple[Path, Path] | None = None) -> None:
    """`compared` names the two files or folders of `harness compare`, for their pictures."""
    stream.write(_Page(run, Gallery(run.folder, compared)).render().encode())


class _Page:
    def __init__(self, run: Run, gallery: Gallery) -> None:
        self._run, self._summary, self._gallery = run, run.summary, gallery
        self._environment = _environment()
        self._environment.globals |= {"run": run, "summary": run.summary}
        self._macros: Any = self._environment.get_template("parts.html").module
        self._table_macros: Any = self._environment.get_template("tables.html").module
        causes: list[Group | Problem] = [*run.summary.problems, *run.summary.groups]
        self._causes = sorted(causes, key=lambda cause: (_is_accepted(cause), -cause.cases))
        self._numbers = {id(cause): n for n, cause in enumerate(self._causes[:_MOST_CAUSES])}
        self._listed: dict[tuple[str, str], int] = {}

    def render(self) -> str:
        run, macros, drifts = self._run, self._macros, find_drift(self._run)
        records = run.provenance.suites if run.provenance else {}
        style, script = (
            (_FOLDER / name).read_text("utf-8") for name in ("report.css", "report.js")
        )
        allowed = [(s, a) for s in self._summary.verdicts for a in self._summary.allowances(s)]
        allowed.sort(key=lambda each: -each[1].share)
        return self._environment.get_template("page.html").render(
            style=Markup(style),
            script=Markup(script),
            policy=_policy(script),
            verdicts=sum(self._summary.verdicts.values(), Counter[Verdict]()),
            tables=_rows(self._table_total, self._summary.tables.of(), _MOST_TABLES),
            cases=self._cases(),
            causes=_fit(
                map(self._cause, self._causes), len(self._causes), _CAUSE_BYTES, _MOST_CAUSES
            ),
            open_groups=sum(not _is_accepted(cause) for cause in self._causes),
            notices=_rows(macros.notice, [*run.notices, *caveats(run)]),
            suites=_rows(macros.suite, self._suites()),
            plots=_rows(macros.plot, [each for each in drifts if each.biased], _MOST_PLOTS),
            drifts=_rows(macros.moved, drifts),
            slow=[timing for timing in timings(run) if timing.slow][:10],
            allowances=_rows(macros.allowed, allowed),
            exceptions=self._exceptions(),
            origins=_rows(macros.origin, list(records.items())),
        )

    def _table_total(self, total: TableTotal) -> Markup:
        suite = total.suite if self._run.provenance else ""
        return Markup(self._table_macros.figures(tables.of_total(total, _MOST_COLUMNS), suite))

    def _suites(self) -> list[tuple[str, object, bool]]:
        """Each suite by phase, with that phase and whether it is the first in it."""
        records = self._run.provenance.suites if self._run.provenance else {}
        phases: dict[object, list[str]] = {}
        for name in self._summary.verdicts:
            phases.setdefault(records[name].phase if name in records else None, []).append(name)
        return [
            (name, phase, name == names[0]) for phase, names in phases.items() for name in names
        ]

    def _exceptions(self) -> Section:
        if self._run.folder is None:
            return _rows(self._macros.exception, [])
        from harness.waivers import read_ledger, utc_today

        entries = read_ledger(self._run.folder.parents[2]).values()
        open_first = sorted(entries, key=lambda entry: entry.status != "open")
        return _rows(partial(self._macros.exception, today=utc_today()), open_first)

    def _cause(self, cause: Group | Problem) -> Markup:
        macro = self._macros.group if isinstance(cause, Group) else self._macros.problem
        return Markup(macro(cause, self._numbers[id(cause)], self._listed.get(_example(cause))))

    def _cases(self) -> Section:
        """Each cause's example is listed, whatever else has to be left out."""
        total = sum(count for (_, cause), count in self._summary.causes.items() if cause)
        examples = set(map(_example, self._causes[:_MOST_CAUSES]))

        def chosen() -> Iterator[CaseResult]:
            yield from islice(self._results(examples, among=True), len(examples))
            yield from self._results(examples, among=False)

        rendered, room = {}, _CASE_BYTES
        for result in islice(chosen(), min(total, _MOST_CASES)):
            html = self._case(result, alone=total == 1)
            if (room := room - len(html.encode())) < 0:
                break
            rendered[result.position] = html
            self._listed[result.suite, result.case] = result.position
        html = Markup().join(rendered[position] for position in sorted(rendered))
        return Section(html, len(rendered), total - len(rendered))

    def _results(self, names: set[tuple[str, str]], *, among: bool) -> Iterator[CaseResult]:
        return (r for r in self._run.cases if r.cause and ((r.suite, r.case) in names) is among)

    def _case(self, result: CaseResult, *, alone: bool) -> Markup:
        found = sorted(result.differences, key=lambda difference: bool(difference.issue))
        rows = (self._macros.difference(difference, result.cause) for difference in found)
        room, most = (2_500_000, 1000) if alone else (50_000, 25)
        unlike = {(d.output, d.pattern, d.kind, d.message, d.issue): d for d in found}.values()
        causes = [self._summary.problem_of(result)]
        groups = [self._summary.group_of(result, difference) for difference in unlike]
        numbers = {self._numbers[id(c)] for c in (*causes, *groups) if id(c) in self._numbers}
        table = _fit(rows, result.difference_count, room, most)
        pictures = self._gallery.pictures(result)
        return Markup(self._macros.case(result, sorted(numbers), table, pictures, alone))


def _is_accepted(cause: Group | Problem) -> bool:
    return isinstance(cause, Group) and cause.issue is not None


def _example(cause: Group | Problem) -> tuple[str, str]:
    return cause.suite, cause.example_case if isinstance(cause, Group) else cause.example.case


def _rows(macro: Any, items: list[Any], most: int = _MOST_ROWS) -> Section:
    return _fit(map(macro, items), len(items), _SMALL_BYTES, most)


def _fit(rendered: Iterable[Markup], total: int, room: int, most: int) -> Section:
    kept = []
    for html in islice(rendered, most):
        if (room := room - len(html.encode())) < 0:
            break
        kept.append(html)
    return Section(Markup().join(kept), len(kept), total - len(kept))


def _policy(script: str) -> str:
    """Should escaping ever fail, the browser still runs no other script and fetches nothing."""
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )


def _as_text(value: object) -> object:
    """Whatever a template prints passes through here before it is escaped."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return visible(shortened(value, _LONGEST_TEXT), keep_lines=True)
    return value


def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_FOLDER),
        autoescape=True,
        finalize=_as_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    helpers = (counted, histogram, marked, next_steps, number, shortened, shrink_command)
    environment.globals |= {helper.__name__: helper for helper in helpers}
    environment.globals |= {"phrases": phrases, "drift": drift, "tones": _TONES, "Cause": Cause}
    environment.filters["digits"] = "{:,}".format
    return environment

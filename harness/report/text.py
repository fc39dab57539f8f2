"""A run, a case or a comparison as lines of styled text. Users' text is never markup here."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from harness.model import (
    Allowance,
    CaseResult,
    Cause,
    Comparison,
    Kind,
    Notice,
    SuiteRecord,
    Verdict,
)
from harness.report import phrases
from harness.report.columns import Line as Line
from harness.report.tables import table_lines
from harness.report.timing import time_lines
from harness.verdict import Group, Problem, Run, Summary
from harness.wording import counted, shortened, visible

_MOST_CAUSES = 20
_VALUE_WIDTH = 76
_COUNT_COLUMN = 72
_STDERR_LINES = 4
_COLOURS = {
    Verdict.FIDELITY_OK: "green",
    Verdict.CANONICAL_DIVERGENCE: "red",
    Verdict.NON_DETERMINISTIC: "magenta",
    Verdict.INCONCLUSIVE_TOOLING: "yellow",
}
_NOTICE_STYLES = {"failure": "red", "inconclusive": "yellow", "warning": "yellow", "note": "dim"}


def plain(lines: Iterable[Line]) -> str:
    return "\n".join("".join(text for text, _ in line).rstrip() for line in lines)


def explain_comparison(comparison: Comparison) -> str:
    return plain(comparison_lines(as_result(comparison, "")))


def explain_case(result: CaseResult) -> str:
    summary = Summary([result])
    lines = [_line(phrases.headline(summary, result.verdict, result.cause)), []]
    lines += _findings(summary, result.suite)
    return plain([*lines, [], _line(f"next: {result.advice}")] if result.advice else lines)


def as_result(comparison: Comparison, name: str) -> CaseResult:
    """A comparison of two files, as the one case of a run."""
    verdict, cause, problem = Verdict.FIDELITY_OK, None, ""
    if comparison.differences:
        verdict, cause = Verdict.CANONICAL_DIVERGENCE, Cause.LOGIC_FIDELITY_GAP
    elif not comparison.equal:
        verdict, cause = Verdict.INCONCLUSIVE_TOOLING, Cause.NOTHING_COMPARED
        problem = "nothing was compared: there is no file, or the rules ignore everything"
    return CaseResult(
        suite="compare",
        case=name,
        position=0,
        verdict=verdict,
        cause=cause,
        problem=problem,
        difference_count=comparison.difference_count,
        differences=comparison.differences,
        allowances=comparison.allowances,
        movements=comparison.movements,
        tables=comparison.tables,
    )


def comparison_lines(result: CaseResult) -> Iterator[Line]:
    summary = Summary([replace(result, case="", problem="")])
    body = list(_findings(summary, result.suite))
    yield from [*body, []] if body else []
    if result.problem:
        yield from (_line(text, "yellow") for text in result.problem.splitlines())
    elif result.passed:
        yield _line("equal", "bold green")
    else:
        causes = counted(len(summary.groups), "cause")
        yield _line(f"{counted(result.difference_count, 'difference')}, {causes}", "bold red")


def run_lines(run: Run) -> Iterator[Line]:
    summary = run.summary
    records = run.provenance.suites if run.provenance else {}
    width = max(map(len, summary.verdicts), default=0)
    body: list[Line] = []
    for suite in summary.verdicts:
        yield _suite_line(summary, suite, records.get(suite), width)
        body = [*_findings(summary, suite), *_origins(summary, suite, records.get(suite))]
        yield from [[], *body, []] if body else []
    yield from [] if body else [[]]
    yield from _verdicts(summary)
    yield from notice_lines([*caveats(run), *run.notices])
    yield from (_line(text, "dim") for text in time_lines(run))


def notice_lines(notices: Iterable[Notice]) -> Iterator[Line]:
    for notice in notices:
        first, *more = notice.text.splitlines()
        yield [(f"{notice.level}: ", _NOTICE_STYLES[notice.level]), *_line(first)]
        yield from (_line(f"  {text}") for text in more)


def refusal_lines(run: Run) -> Iterator[Line]:
    summary = run.summary
    for suite in summary.verdicts:
        yield from [_line(suite, "bold"), [], *_findings(summary, suite), []]
    for verdict, cause in summary.causes:
        yield _line(phrases.headline(summary, verdict, cause), f"bold {_COLOURS[verdict]}")
        steps = dict(next_steps(summary, cause))
        yield _line(f"  next: {steps['next']}")
    yield _line("Nothing was written.")


def caveats(run: Run) -> Iterator[Notice]:
    """What the run did not look at."""
    made = run.provenance
    if made is None:
        return
    if not made.determinism_checked:
        yield Notice("note", "determinism was not checked (--repeats 1)")
    if made.stopped_early:
        yield Notice("note", "stopped at the first failure (--fail-fast); other cases did not run")
    for name, suite in made.suites.items():
        if suite.requests_left_out:
            requests = counted(suite.requests_left_out, "request")
            yield Notice("note", f"{name}: left out {requests} to other hosts in its HAR files")
    if made.shard:
        yield Notice(
            "note",
            f"shard {made.shard.index} of {made.shard.count}; join them with `harness merge`",
        )


def problem_lines(problem: Problem) -> Iterator[Line]:
    first, *more = problem.text.splitlines()
    colour = _COLOURS[problem.verdict]
    head = [("! ", f"bold {colour}"), (f"{problem.cause}  ", colour), *_line(first)]
    yield _with_count(head, counted(problem.cases, "case"))
    yield from (_line(f"    {text}") for text in more[:20])
    example = problem.example
    crashed = problem.cause in (Cause.REPLAY_ERROR, Cause.PREREQUISITE_MISSING)  # Or its build did.
    shown = example.stderr if crashed else {}
    for side, printed in shown.items():
        yield _line(f"    {example.case}  {side} printed", "dim")
        tail = [text for text in printed.splitlines() if text.strip(" ^~")][-_STDERR_LINES:]
        yield from (_line(f"      {shortened(text, 160)}") for text in tail)
    if not shown and problem.verdict is not Verdict.NON_DETERMINISTIC:
        yield _line(f"    {'such as ' if problem.cases > 1 else ''}{example.case}", "dim")


def _line(text: str, style: str = "") -> Line:
    return [(visible(text), style)]


def _with_count(head: Line, count: str) -> Line:
    gap = max(2, _COUNT_COLUMN - sum(len(text) for text, _ in head))
    return [*head, (" " * gap + count, "bold")]


def _suite_line(summary: Summary, suite: str, record: SuiteRecord | None, width: int) -> Line:
    counts = summary.verdicts[suite]
    passed, total = counts[Verdict.FIDELITY_OK], counts.total()
    line = _line(f"{suite:{width}}  ", "bold")
    if record and record.phase is not None:
        line += _line(f"phase {record.phase}  ", "dim")
    match = "matches" if total == 1 else "match"
    line += _line(
        f"{passed:,} of {counted(total, 'case')} {match}", "green" if passed == total else "red"
    )
    if record and record.baseline != "live":
        line += _line(
            f"  against {'snapshots' if record.baseline == 'snapshot' else 'contracts'}", "dim"
        )
    if record and record.network:
        held = (
            "network blocked" if record.network == "blocked" else "proxy only, network not blocked"
        )
        line += _line(f"  {held}", "dim")
    return line


def _findings(summary: Summary, suite: str) -> Iterator[Line]:
    problems = [problem for problem in summary.problems if problem.suite == suite]
    groups = [group for group in summary.groups if group.suite == suite]
    yield from table_lines(summary.tables.of(suite))
    for problem in problems[:_MOST_CAUSES]:
        yield from problem_lines(problem)
    for group in groups[:_MOST_CAUSES]:
        yield from _group_lines(group)
    if left_out := len(problems[_MOST_CAUSES:]) + len(groups[_MOST_CAUSES:]):
        yield _line(f"… and {left_out:,} more; --json lists every cause", "dim")
    yield from _allowance_lines(summary.allowances(suite))
    for hint, cases in summary.hints[suite].most_common(3):
        yield _line(f"  hint: {hint} ({counted(cases, 'case')})", "cyan")


def _group_lines(group: Group) -> Iterator[Line]:
    found = group.example
    mark = ("✗ ", "bold red") if group.issue is None else ("✓ ", "bold green")
    what = phrases.what_happened(found) + (f", accepted by #{group.issue}" if group.issue else "")
    place = shortened(group.pattern, 100)
    head = [mark, *_line(f"{group.output}  ", "bold"), *_line(f"{place}  ", "cyan"), *_line(what)]
    count = (
        counted(group.cases, "case") if group.example_case else counted(group.differences, "time")
    )
    yield _with_count(head, count)
    case = f"{visible(shortened(group.example_case, 40))}  " if group.example_case else ""
    legacy, rewrite = phrases.both_values(found, _VALUE_WIDTH)
    first, second = phrases.side_labels(group.cause)
    rows = [
        ("at", shortened(found.path, 120) if found.path != group.pattern else "", "cyan"),
        (first, "" if found.kind is Kind.CHECK and found.legacy_json is None else legacy, "red"),
        (second, rewrite, "green"),
        ("note", shortened(found.detail, 300), ""),
        ("rule", phrases.rule_in_force(found), "dim"),
    ]
    for index, (label, text, style) in enumerate(row for row in rows if row[1]):
        lead = " " * len(case) if index else case
        yield [(f"    {lead}", ""), (f"{label:9}", "dim"), *_line(text, style)]


def _allowance_lines(allowances: list[Allowance]) -> Iterator[Line]:
    by_rule: dict[tuple[str, str], list[Allowance]] = defaultdict(list)
    for allowance in allowances:
        by_rule[allowance.rule, allowance.option].append(allowance)
    for first, *others in by_rule.values():
        whole = replace(
            first,
            count=first.count + sum(other.count for other in others),
            largest=max(allowance.largest for allowance in (first, *others)),
        )
        more = f" and {counted(len(others), 'other place')}" if others else ""
        place = f"{first.output}  {shortened(first.pattern, 60)}{more}"
        yield _line(f"~ {place}  {phrases.what_was_allowed(whole)} ({first.rule})", "dim")


def _origins(summary: Summary, suite: str, record: SuiteRecord | None) -> Iterator[Line]:
    if record is not None and summary.verdicts[suite][Verdict.CANONICAL_DIVERGENCE]:
        for name, side in (("legacy", record.legacy), ("rewrite", record.rewrite)):
            if side and side.loaded_from:
                yield _line(f"  {name} was loaded from {side.loaded_from}", "dim")


def _verdicts(summary: Summary) -> Iterator[Line]:
    outcomes = [outcome for outcome, _ in summary.causes.most_common()]
    failing = [(v, cause) for v, cause in outcomes if v is not Verdict.FIDELITY_OK]
    for verdict, cause in failing or outcomes:
        yield _line(phrases.headline(summary, verdict, cause), f"bold {_COLOURS[verdict]}")
        for label, step in next_steps(summary, cause) if failing else ():
            yield [(f"  {label + ':':9}", "dim"), *_line(step)]


def next_steps(summary: Summary, cause: Cause | None) -> Iterator[tuple[str, str]]:
    groups = phrases.groups_of(summary, cause)
    if groups:
        yield "look", phrases.show_command(groups[0].suite, groups[0].example_case)
    if cause is Cause.LOGIC_FIDELITY_GAP and not all(group.example.hard for group in groups):
        yield "accept", phrases.ACCEPT
    for problem in [problem for problem in summary.problems if problem.cause is cause][:1]:
        if cause is Cause.REPLAY_ERROR:
            yield "look", phrases.show_command(problem.suite, problem.example.case)
        yield "next", problem.example.advice

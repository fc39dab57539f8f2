"""A run, a case or a comparison as lines of styled text. Users' text is never markup here."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from harness.model import (
    Allowance,
    CaseResult,
    Cause,
    Comparison,
    Notice,
    SuiteRecord,
    Verdict,
)
from harness.report import phrases
from harness.report.cause_text import COLOURS, suite_causes
from harness.report.causes import verdict_notes, what_changed
from harness.report.columns import Line as Line
from harness.report.columns import line_of, shortened_path
from harness.report.tables import table_lines
from harness.report.timing import time_lines
from harness.verdict import Run, Summary, as_result
from harness.wording import counted

_NOTICE_STYLES = {"failure": "red", "inconclusive": "yellow", "warning": "yellow", "note": "dim"}


def plain(lines: Iterable[Line]) -> str:
    return "\n".join("".join(text for text, _ in line).rstrip() for line in lines)


def explain_comparison(comparison: Comparison) -> str:
    return plain(comparison_lines(as_result(comparison, "")))


def explain_case(result: CaseResult) -> str:
    summary = Summary([result])
    lines = [*_verdict_lines(summary, result.verdict, result.cause), []]
    lines += _findings(summary, result.suite)
    return plain([*lines, [], line_of(f"next: {result.advice}")] if result.advice else lines)


def comparison_lines(result: CaseResult) -> Iterator[Line]:
    summary = Summary([replace(result, case="", problem="")])
    body = list(_findings(summary, result.suite))
    yield from [*body, []] if body else []
    if result.problem:
        yield from (line_of(text, "yellow") for text in result.problem.splitlines())
    elif result.passed:
        yield line_of("equal", "bold green")
    else:
        causes = counted(len(summary.folded), "cause")
        yield line_of(f"{counted(result.difference_count, 'difference')}, {causes}", "bold red")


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
    yield from (line_of(text, "dim") for text in time_lines(run))


def notice_lines(notices: Iterable[Notice]) -> Iterator[Line]:
    for notice in notices:
        first, *more = notice.text.splitlines()
        yield [(f"{notice.level}: ", _NOTICE_STYLES[notice.level]), *line_of(first)]
        yield from (line_of(f"  {text}") for text in more)


def refusal_lines(run: Run) -> Iterator[Line]:
    summary = run.summary
    for suite in summary.verdicts:
        yield from [line_of(suite, "bold"), [], *_findings(summary, suite), []]
    for verdict, cause in summary.causes:
        yield from _verdict_lines(summary, verdict, cause)
        steps = dict(next_steps(summary, cause))
        yield _labelled("next", steps["next"])
    yield line_of("Nothing was written.")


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


def _suite_line(summary: Summary, suite: str, record: SuiteRecord | None, width: int) -> Line:
    counts = summary.verdicts[suite]
    passed, total = counts[Verdict.FIDELITY_OK], counts.total()
    line = line_of(f"{suite:{width}}  ", "bold")
    if record and record.phase is not None:
        line += line_of(f"phase {record.phase}  ", "dim")
    match = "matches" if total == 1 else "match"
    line += line_of(
        f"{passed:,} of {counted(total, 'case')} {match}", "green" if passed == total else "red"
    )
    if record and record.baseline != "live":
        line += line_of(
            f"  against {'snapshots' if record.baseline == 'snapshot' else 'contracts'}", "dim"
        )
    if record and record.network:
        held = (
            "network blocked" if record.network == "blocked" else "proxy only, network not blocked"
        )
        line += line_of(f"  {held}", "dim")
    return line


def _findings(summary: Summary, suite: str) -> Iterator[Line]:
    yield from table_lines(summary.tables.of(suite))
    yield from suite_causes(summary, suite)
    yield from _allowance_lines(summary.allowances(suite))
    for hint, cases in summary.hints[suite].most_common(3):
        yield line_of(f"  hint: {hint} ({counted(cases, 'case')})", "cyan")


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
        place = f"{first.output}  {shortened_path(first.pattern, 60)}{more}"
        yield line_of(f"~ {place}  {phrases.what_was_allowed(whole)} ({first.rule})", "dim")


def _origins(summary: Summary, suite: str, record: SuiteRecord | None) -> Iterator[Line]:
    if record is not None and summary.verdicts[suite][Verdict.CANONICAL_DIVERGENCE]:
        for name, side in (("legacy", record.legacy), ("rewrite", record.rewrite)):
            if side and side.loaded_from:
                yield line_of(f"  {name} was loaded from {side.loaded_from}", "dim")


def _verdicts(summary: Summary) -> Iterator[Line]:
    outcomes = [outcome for outcome, _ in summary.causes.most_common()]
    failing = [(v, cause) for v, cause in outcomes if v is not Verdict.FIDELITY_OK]
    for verdict, cause in failing or outcomes:
        yield from _verdict_lines(summary, verdict, cause)
        for label, step in next_steps(summary, cause) if failing else ():
            yield _labelled(label, step)


def _verdict_lines(summary: Summary, verdict: Verdict, cause: Cause | None) -> Iterator[Line]:
    yield line_of(phrases.headline(summary, verdict, cause), f"bold {COLOURS[verdict]}")
    yield from (_labelled(label, note) for label, note in verdict_notes(summary, verdict, cause))
    groups = phrases.groups_of(summary, cause) if verdict is not Verdict.FIDELITY_OK else []
    if len({group.suite for group in groups}) > 1:  # Each suite lists only its own in order.
        worst = groups[0]
        place = f"{worst.suite}  {worst.output}  {shortened_path(worst.pattern, 100)}"
        yield _labelled("worst", f"{place}  {what_changed(worst)}")


def _labelled(label: str, text: str) -> Line:
    return [(f"  {label + ':':9}", "dim"), *line_of(text)]


def next_steps(summary: Summary, cause: Cause | None) -> Iterator[tuple[str, str]]:
    groups = phrases.groups_of(summary, cause)
    if groups:
        yield "look", phrases.show_command(groups[0].suite, groups[0].example_case)
    if cause is Cause.LOGIC_FIDELITY_GAP and not all(group.example.hard for group in groups):
        yield "accept", phrases.ACCEPT
    for problem in [problem for problem in summary.problems if problem.cause is cause][:1]:
        if cause in (Cause.REPLAY_ERROR, Cause.NOTHING_COMPARED):
            yield "look", phrases.show_command(problem.suite, problem.example.case)
        yield "next", problem.example.advice

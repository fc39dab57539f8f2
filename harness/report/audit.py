"""What an audit found, as lines for a terminal."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from harness.report.cause_text import problem_lines
from harness.report.columns import aligned, line_of, shortened_path
from harness.report.text import Line
from harness.rules import Tolerances
from harness.triage.audit import Audit
from harness.verdict import Summary
from harness.wording import counted, shortened

_MOST = 20
_MOST_A_RULE = 5


def audit_lines(audit: Audit, tolerances: Tolerances, min_caught: float) -> Iterator[Line]:
    blocks = (_outputs(audit), _explained(audit, tolerances), _faults(audit), _unsound(audit))
    for block in map(list, blocks):
        yield from [*block, []] if block else []
    yield from _conclusion(audit, min_caught)


def _first(lines: list[Line], most: int, indent: str = "") -> list[Line]:
    left_out = len(lines[most:])
    return (
        [*lines[:most], line_of(f"{indent}… and {left_out:,} more", "dim")] if left_out else lines
    )


def _share(caught: int, planted: int) -> str:
    """Rounded down, so that 100% means every one."""
    return f"{caught * 100 // planted}%"


def _outputs(audit: Audit) -> list[Line]:
    counts: dict[tuple[str, str], Counter[bool]] = defaultdict(Counter)
    for suite, trials in audit.trials.items():
        for trial, count in trials.items():
            counts[suite, trial.output][trial.caught] += count
    rows = [
        ([suite, output, f"{n.total():,}", f"{n[True]:,}", _share(n[True], n.total())], "")
        for (suite, output), n in sorted(counts.items())
    ]
    header = ("suite", "output", "planted", "caught", "")
    return _first(list(aligned(header, rows, right=range(2, 5))), 2 * _MOST) if rows else []


def _explained(audit: Audit, tolerances: Tolerances) -> Iterator[Line]:
    reasons = tolerances.reasons
    by_rule: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for _, trial, count in audit.misses:
        place = f"{trial.output}  {shortened_path(trial.pattern, 80)}  {trial.kind}"
        by_rule[trial.rules][place] += count
    by_rule.pop((), None)
    ranked = sorted(by_rule.items(), key=lambda item: (-item[1].total(), item[0]))
    for rules, misses in ranked[: 2 * _MOST]:
        why = "; ".join(filter(None, map(reasons.get, rules)))
        head = f"~ {', '.join(rules)} let {counted(misses.total(), 'change')} through"
        yield [*line_of(head, "bold"), *line_of(f"  {shortened(why, 200)}", "dim")]
        places = sorted(misses, key=lambda place: (-misses[place], place))
        lines = [line_of(f"    {place}, {counted(misses[place], 'time')}") for place in places]
        yield from _first(lines, _MOST_A_RULE, "    ")
    if left_out := len(ranked[2 * _MOST :]):
        yield line_of(f"… and {counted(left_out, 'more rule')}", "dim")


def _faults(audit: Audit) -> Iterator[Line]:
    dead = [
        f"{target.rule}: {target.option} `{target.name}` matches nothing"
        + ("" if target.option == "suite" else " in any output")
        + (f"; did you mean `{nearest}`?" if nearest else ". Correct or remove it.")
        for target, nearest in audit.dead.items()
    ]
    blind = [
        f"{suite}  {output}: nothing in it is compared. Narrow the rule that ignores or masks it."
        for suite, output in audit.blind
    ]
    unexplained = [
        f"{suite}  {trial.output}  {trial.pattern}  {trial.kind}: missed, and no rule explains it. "
        "This is a fault of the harness; please report it."
        for suite, trial, _ in sorted(audit.misses)
        if not trial.rules
    ]
    for faults in (dead, blind, unexplained):
        yield from _first([[("✗ ", "bold red"), *line_of(fault)] for fault in faults], _MOST)


def _unsound(audit: Audit) -> Iterator[Line]:
    for problem in Summary(audit.unsound).problems[:_MOST]:
        yield from problem_lines(problem)
        yield line_of(f"    next: {problem.example.advice}")


def _conclusion(audit: Audit, min_caught: float) -> Iterator[Line]:
    style = {0: "bold green", 1: "bold red", 3: "bold yellow"}[audit.exit_code(min_caught)]
    if audit.planted:
        planted = counted(audit.planted, "planted change")
        short = f", which is under {min_caught * 100:g}%" if audit.falls_short(min_caught) else ""
        share = _share(audit.caught, audit.planted)
        yield line_of(f"Caught {audit.caught:,} of {planted} ({share}){short}.", style)
    else:
        yield line_of(
            "No change could be planted: the baseline has nothing that is compared.", style
        )
    unexplained = sum(count for _, trial, count in audit.misses if not trial.rules)
    yield line_of(
        f"Dead rules: {len({target.rule for target in audit.dead})}. "
        f"Uncompared outputs: {len(audit.blind):,}. Unexplained misses: {unexplained:,}.",
        style,
    )
    if audit.unjudged:
        rules = counted(audit.unjudged, "rule")
        yield line_of(f"note: {rules} matched nothing here, but may in outputs not seen", "dim")

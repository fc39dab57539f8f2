"""A suite's causes as lines of styled text, the worst first."""

from collections.abc import Iterable, Iterator

from harness.model import Kind, Verdict
from harness.report import phrases
from harness.report.causes import (
    extent,
    member_names,
    open_command,
    unlisted_outputs,
    what_changed,
    what_else,
)
from harness.report.columns import Line, line_of, shortened_path
from harness.report.printed import transcript_lines
from harness.verdict import Group, Problem, Summary
from harness.wording import counted, shortened, visible

COLOURS = {
    Verdict.FIDELITY_OK: "green",
    Verdict.CANONICAL_DIVERGENCE: "red",
    Verdict.NON_DETERMINISTIC: "magenta",
    Verdict.INCONCLUSIVE_TOOLING: "yellow",
}
_MOST_CAUSES = 20
_NAMED_MEMBERS = 5
_LISTED_MEMBERS = 20
_VALUE_WIDTH = 76
_MEMBER_WIDTH = 32
_COUNT_COLUMN = 72
_PRINTED_LINES = 4


def suite_causes(summary: Summary, suite: str) -> Iterator[Line]:
    """However many causes are left out, each output that differs has a line."""
    causes = [cause for cause in summary.ranked if cause.suite == suite]
    problems = [cause for cause in causes if isinstance(cause, Problem)]
    groups = [cause for cause in causes if isinstance(cause, Group)]
    listed, left_out = groups[:_MOST_CAUSES], groups[_MOST_CAUSES:]
    for problem in problems[:_MOST_CAUSES]:
        yield from problem_lines(problem)
    for group in listed:
        yield from _group_lines(group)
    others = unlisted_outputs(listed, left_out)
    for worst, *rest in others:
        yield [*_head_line(worst), *line_of(what_else(rest), "dim")]
    if more := len(problems[_MOST_CAUSES:]) + len(left_out) - len(others):
        yield line_of(f"… and {more:,} more; --json lists every cause", "dim")


def problem_lines(problem: Problem) -> Iterator[Line]:
    first, *more = problem.text.splitlines()
    colour = COLOURS[problem.verdict]
    head = [("! ", f"bold {colour}"), (f"{problem.cause}  ", colour), *line_of(first)]
    yield _with_count(head, counted(problem.cases, "case"))
    yield from (line_of(f"    {text}") for text in more[:20])
    if problem.verdict is not Verdict.NON_DETERMINISTIC:
        yield line_of(f"    {'such as ' if problem.cases > 1 else ''}{problem.example.case}", "dim")
    if problem.shows_transcript:
        for text, is_printed in transcript_lines(problem.example, _PRINTED_LINES):
            if is_printed:
                yield line_of(f"      {shortened(text.expandtabs(4), 160)}")
            else:
                yield line_of(f"    {shortened(text, 400)}", "dim")


def member_lines(members: Iterable[Group]) -> Iterator[Line]:
    """The places that a folded cause stands for, opened."""
    yield from ([], line_of("Each place, over all the cases:", "bold"))
    yield from map(_head_line, members)


def _head_line(group: Group) -> Line:
    """Where a cause is, what happened there, and how often."""
    mark = ("✗ ", "bold red") if group.issue is None else ("✓ ", "bold green")
    what = what_changed(group) + (f", accepted by #{group.issue}" if group.issue else "")
    head = [
        mark,
        *line_of(f"{group.output}  ", "bold"),
        *line_of(f"{shortened_path(group.pattern, 100)}  ", "cyan"),
        *line_of(what),
    ]
    return _with_count(head, extent(group))


def _with_count(head: Line, count: str) -> Line:
    gap = max(2, _COUNT_COLUMN - sum(len(text) for text, _ in head))
    return [*head, (" " * gap + count, "bold")]


def _group_lines(group: Group) -> Iterator[Line]:
    yield _head_line(group)
    if group.is_consequence:
        return
    if group.members and not group.example_case:
        yield from _compared_members(group)
        return
    case = f"{visible(shortened(group.example_case, 40))}  " if group.example_case else ""
    for index, (label, text, style) in enumerate(row for row in _rows(group) if row[1]):
        lead = " " * len(case) if index else case
        yield [(f"    {lead}", ""), (f"{label:9}", "dim"), *line_of(text, style)]


def _rows(group: Group) -> Iterator[tuple[str, str, str]]:
    """Each is a label, a text and a style."""
    found = group.example
    legacy, rewrite = phrases.both_values(found, _VALUE_WIDTH)
    first, second = phrases.side_labels(group.cause)
    yield "in", found.output if found.output != group.output else "", "bold"
    yield "at", shortened_path(found.path, 120) if found.path != group.pattern else "", "cyan"
    yield first, "" if found.kind is Kind.CHECK and found.legacy_json is None else legacy, "red"
    yield second, rewrite, "green"
    yield "note", shortened(found.detail, 300), ""
    yield "rule", phrases.rule_in_force(found), "dim"
    yield "unstable", group.problem, "magenta"
    if group.members:
        yield "places", member_names(group, _NAMED_MEMBERS), "cyan"
        yield "open", open_command(group), "dim"


def _compared_members(group: Group) -> Iterator[Line]:
    """A comparison of two files is not stored, so no later command could open its causes."""
    for member in group.members[:_LISTED_MEMBERS]:
        place = line_of(f"    {shortened_path(member.example.path, 100)}  ", "cyan")
        legacy, rewrite = phrases.both_values(member.example, _MEMBER_WIDTH)
        yield [*place, *line_of(f"{what_changed(member)}  {legacy} → {rewrite}")]
    if more := len(group.members[_LISTED_MEMBERS:]):
        yield line_of(f"    … and {counted(more, 'more place')}; --json lists them", "dim")

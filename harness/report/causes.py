"""The words for a cause, which may be several groups folded into one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from harness.model import CaseResult, Cause, Verdict
from harness.report import phrases
from harness.report.columns import shortened_path
from harness.report.retelling import retold
from harness.verdict import Group, Summary
from harness.wording import counted, shell_word, some_of

_NAME_WIDTH = 40


def verdict_notes(
    summary: Summary, verdict: Verdict, cause: Cause | None
) -> Iterator[tuple[str, str]]:
    """What follows a verdict's name in a report, as labels and texts."""
    yield "means", meaning_in(summary, verdict, cause)
    stable = sum(not group.decides for group in summary.folded)
    if stable and verdict is Verdict.NON_DETERMINISTIC:
        yield "also", f"what does not vary differs from the baseline, by {counted(stable, 'cause')}"


def meaning_in(summary: Summary, verdict: Verdict, cause: Cause | None) -> str:
    """A verdict in plain words, as narrowly as holds for all of a run's cases that have it."""
    examples = (problem.example for problem in summary.problems if problem.cause is cause)
    meanings = set(map(meaning_of, examples))
    return meanings.pop() if len(meanings) == 1 else verdict.meaning(cause)


def meaning_of(result: CaseResult) -> str:
    """A case's verdict in plain words, which name the side if just one failed."""
    failed = [(side, run) for side, run in result.executions.items() if run.failed]
    if result.cause is not Cause.REPLAY_ERROR or len(failed) != 1:
        return result.verdict.meaning(result.cause)
    ((side, run),) = failed
    who = "the rewrite" if side == "rewrite" else "legacy"
    what = "ran out of time" if run.ending == "timeout" else "crashed"
    return f"{result.verdict.meaning()}, because {who} {what}"


def what_changed(group: Group) -> str:
    """Such as `number changed`, `text cut short` or `12 keys added`."""
    what, *others = {retold(member.example).what for member in group.members} or {""}
    if what and not others:
        return f"{what}, at {len(group.members):,} places"
    return group.what or phrases.what_happened(group.example)


def extent(group: Group) -> str:
    """Such as `7 differences in 2 cases`. A comparison of two files has no cases."""
    differences = counted(group.differences, "difference")
    return f"{differences} in {counted(group.cases, 'case')}" if group.example_case else differences


def member_names(group: Group, most: int) -> str:
    """The first places that were folded into a cause, as seen from its own."""
    names = (
        member.pattern.removeprefix(group.pattern).removeprefix(" > ").removeprefix(".")
        for member in group.members
    )
    return some_of((shortened_path(name or group.pattern, _NAME_WIDTH) for name in names), most)


def open_command(group: Group) -> str:
    """The command that lists each place of a folded cause."""
    words = (f"{group.suite}/*", "--output", group.output, "--path", group.pattern)
    return f"harness show {' '.join(map(shell_word, words))}"


def unlisted_outputs(listed: Sequence[Group], left_out: Iterable[Group]) -> list[list[Group]]:
    """For each output whose differences no listed cause shows, its causes, the worst first."""
    shown = {(group.suite, group.output) for group in listed}
    by_output = defaultdict(list)
    for group in left_out:
        if (group.suite, group.output) not in shown:
            by_output[group.suite, group.output].append(group)
    return list(by_output.values())


def what_else(others: Sequence[Group]) -> str:
    """To follow the worst cause of an output, where that is all of it that is listed."""
    return f", and {counted(len(others), 'more cause')}" if others else ""

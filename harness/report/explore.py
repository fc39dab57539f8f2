"""A search for inputs that break the rewrite: its progress and its finds."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager

from harness.explore import Exploration, Find, SuiteResult
from harness.report.searches import place_line, search_progress, value_lines
from harness.report.text import Line
from harness.wording import counted, shortened, some_of, visible

_MOST_LINES = 12


def explore_progress() -> AbstractContextManager[Callable[[Exploration], None]]:
    return search_progress("running the corpus", _so_far)


def explore_lines(exploration: Exploration, written: list[str]) -> Iterator[Line]:
    for name, suite in exploration.suites.items():
        yield [(f"{visible(name)}  ", "bold"), (_reach(suite), "")]
        for find in suite.finds.values():
            yield from _find(find)
        yield from ([(f"  {visible(note)}", "yellow")] for note in _notes(suite))
        yield []
    for name, reason in exploration.left_out.items():
        yield [(f"{visible(name)} was left out: it {reason}.", "yellow")]
    ending = "Interrupted after " if exploration.interrupted else ""
    yield [(f"{ending}{_so_far(exploration)}, with --seed {exploration.seed}.", "bold")]
    yield from ([(visible(sentence), "")] for sentence in written)


def _so_far(exploration: Exploration) -> str:
    suites = exploration.suites.values()
    finds = sum(len(suite.finds) for suite in suites)
    tried = counted(sum(suite.tried for suite in suites), "input")
    return f"{tried} and {counted(finds, 'find') if finds else 'no find'}"


def _reach(suite: SuiteResult) -> str:
    tried = counted(suite.tried, "input")
    if not suite.branches:
        return tried
    reached, by_corpus = len(suite.reached), len(suite.reached_by_corpus)
    return f"{tried}, {reached:,} of {suite.branches:,} branches (the corpus reaches {by_corpus:,})"


def _find(find: Find) -> Iterator[Line]:
    found, case = find.difference, find.case
    yield place_line(found)
    lines = case.text.removesuffix("\n").split("\n")
    lines = [f"in {case.member}:", *lines] if case.member else lines
    shown = [*lines[:_MOST_LINES], "…"] if len(lines) > _MOST_LINES else lines
    for number, line in enumerate(shown):
        label = " " * 13 if number else "    input    "
        yield [(label, "dim"), (visible(shortened(line, 200)), "")]
    yield from value_lines(found)


def _notes(suite: SuiteResult) -> Iterator[str]:
    if suite.trouble:
        yield f"It could not be explored: {suite.trouble}"
    elif not suite.tried:
        yield "No new input was tried. Raise --budget, or give the corpus values that can change."
    elif not suite.answered:
        yield "Legacy answered none of the new inputs. Add cases of other kinds to the corpus."
    if suite.undecided and not suite.finds:
        yield "An input seemed to differ, and time ran out before its verdict. Raise --budget."
    if suite.failing:
        yield f"The corpus fails already, in {some_of(sorted(suite.failing))}. See `harness run`."
    if suite.known:
        yield f"{counted(suite.known, 'input')} differed only as the corpus or an exception does."
    if suite.unjudged:
        yield f"{counted(suite.unjudged, 'input')} got no verdict: {suite.why_unjudged}"
    if suite.doubtful:
        yield f"The sides may differ on {shortened(suite.doubtful.text, 200)}"
    if suite.network_open:
        yield "The network could not be blocked on this machine."

"""Making what was observed of two executions comparable, and telling of what was not."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from harness.errors import HarnessError
from harness.formats import Rulebook, compare_outputs
from harness.model import OBSERVED_OUTPUTS, CaseResult, Difference, Notice, Outcome, Output
from harness.wording import counted, shortened

_FILES = "(files)"
_EXAMPLE_WIDTH = 70


def with_shared_observations(a: Outcome, b: Outcome, rulebook: Rulebook) -> tuple[Outcome, Outcome]:
    """The two with the same observed outputs: those that apply to both and that either has."""
    looked_for = a.observed | b.observed
    present = {name for name in looked_for if name in a.outputs or name in b.outputs}
    if not present:
        return a, b
    names = present & comparable(a, b)
    ours, theirs = (
        each.own_outputs | {name: each.observed_output(name) for name in names} for each in (a, b)
    )
    if _FILES in names and ours[_FILES] != theirs[_FILES]:
        ours[_FILES], theirs[_FILES] = _of_shared_files(ours, theirs, rulebook)
    return replace(a, outputs=ours), replace(b, outputs=theirs)


def comparable(a: Outcome, b: Outcome) -> set[str]:
    """The observed outputs that mean the same on both sides."""
    names = set(a.observed & b.observed)
    if a.by != b.by:
        names = {name for name in names if not OBSERVED_OUTPUTS[name].needs_one_kind}
    # The stderr of a command that refuses is its message, which no other kind of side prints.
    refusing_command = a.status == "rejected" and "command" in (a.by, b.by)
    if refusing_command and (a.by != b.by or "(error)" in names):
        names.discard("(stderr)")
    return names


def _of_shared_files(
    a: dict[str, Output], b: dict[str, Output], rulebook: Rulebook
) -> tuple[Output, Output]:
    """A file that one side lacks is a difference already, and one that is ignored is none."""
    traits = json.loads(a[_FILES].read()), json.loads(b[_FILES].read())
    for name in traits[0].keys() | traits[1].keys():
        if (name in a) != (name in b) or rulebook.for_output(name).skipped:
            for listed in traits:
                listed.pop(name, None)
        elif name in a:
            ours, theirs = (listed.setdefault(name, {"line_ends": "LF"}) for listed in traits)
            # Where one side prints what the other writes, only the line ends can be compared.
            for key in ours.keys() ^ theirs.keys():
                ours.pop(key, None)
                theirs.pop(key, None)
    first, second = (Output(json.dumps(listed, sort_keys=True).encode()) for listed in traits)
    return first, second


def unobserved_differences(a: Outcome, b: Outcome, rulebook: Rulebook) -> dict[str, str]:
    """For a suite without `observe`: by each name that would find a difference, an example."""
    if a.unobserved == b.unobserved or a.status != b.status:
        return {}
    names = frozenset(OBSERVED_OUTPUTS.keys() - a.outputs.keys() - b.outputs.keys())
    a, b = (replace(o, outputs=o.unobserved | o.outputs, observed=names) for o in (a, b))
    a, b = with_shared_observations(a, b, rulebook)
    examples = {}
    for name in sorted(names & a.outputs.keys()):
        if a.outputs[name] != b.outputs[name] and (found := _first(name, a, b, rulebook)):
            values = (found.legacy_json, found.rewrite_json)
            old, new = (shortened(value or "nothing", _EXAMPLE_WIDTH) for value in values)
            examples[OBSERVED_OUTPUTS[name].name] = f"{found.path}: {old} -> {new}"
    return examples


def _first(name: str, a: Outcome, b: Outcome, rulebook: Rulebook) -> Difference | None:
    try:
        found = compare_outputs({name: a.outputs[name]}, {name: b.outputs[name]}, rulebook)
    except HarnessError:  # What is not compared must not change a verdict.
        return None
    return next(iter(found.differences), None)


class Unobserved:
    """Is told each result with `count`, and then says what differs out of sight."""

    def __init__(self) -> None:
        self._cases: Counter[str] = Counter()
        self._suites: dict[str, set[str]] = defaultdict(set)
        self._examples: dict[str, tuple[int, str]] = {}

    def count(self, result: CaseResult) -> None:
        for name, example in result.unobserved.items():
            self._cases[name] += 1
            self._suites[name].add(result.suite)
            own = result.position, f"{result.name}, {example}"
            self._examples[name] = min(own, self._examples.get(name, own))

    def notices(self, *, strict: bool) -> Iterator[Notice]:
        """There are some under `strict` only if it was asked of a run that was made without."""
        for name, cases in sorted(self._cases.items()):
            verbs = ("differs", "is") if name == "stderr" else ("differ", "are")
            suites = shortened(", ".join(sorted(self._suites[name])), 60)
            yield Notice(
                "inconclusive" if strict else "note",
                f"{name} {verbs[0]} in {counted(cases, 'case')} and {verbs[1]} not compared; "
                f'add observe = ["{name}"] to {suites}\nsuch as {self._examples[name][1]}',
            )

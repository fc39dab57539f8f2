"""Places that only an output can tell: a CSS selector, or a path to the records with some value.

A reported path says neither that its element has the class `price`, nor that its item is the one
with `status="void"`. So such a place is looked up in the outputs of each case.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache

from harness.formats import Reading, Rulebook, renaming_between, with_members
from harness.model import CaseResult, Difference, Kind, Outputs, SideName
from harness.rules import Item, PlaceKind, parse_path, selector_faults
from harness.waivers.selectors import is_at
from harness.waivers.steps import holders_of, split_last

BothSides = Mapping[SideName, Outputs]
PastOutputs = Iterator[tuple[CaseResult, BothSides | None]]
"""Cases of a run, each with the outputs that it had, or with `None` if they cannot be had."""
OutputSource = Callable[[list[CaseResult]], PastOutputs]


def needs_output(asked: str, found: Difference, rulebook: Rulebook) -> PlaceKind | None:
    """The kind of place that `asked` is, if it takes the output to say that `found` is there."""
    if is_at(found.path, asked) or is_at(found.pattern, asked):
        return None
    if found.path.startswith("$"):
        return "path" if _filters(asked) - _filters(found.path) else None
    in_markup = "select" in rulebook.for_output(found.output).places
    return "select" if in_markup and not found.path.startswith("(") and _is_css(asked) else None


def located(
    asked: Sequence[str], result: CaseResult, sides: BothSides, rulebook: Rulebook
) -> dict[int, set[str]] | None:
    """By the index of a difference, the places of `asked` that the outputs show it to be in.

    `None` if an output that would show it is missing.
    """
    questions: dict[tuple[SideName, str, PlaceKind, str], list[int]] = defaultdict(list)
    for index, found in enumerate(result.differences):
        for place in asked:
            if kind := needs_output(place, found, rulebook):
                questions[_side_with(found), found.output, kind, place].append(index)
    outputs = {side: with_members(each, rulebook) for side, each in sides.items()}
    within: dict[int, set[str]] = defaultdict(set)
    # A reported path names ids by their labels.
    with renaming_between(outputs["legacy"], outputs["rewrite"], rulebook).in_force():
        for (side, name, kind, place), indices in questions.items():
            if name not in outputs[side]:
                return None
            with Reading(rulebook.for_output(name), side) as reading:
                document = reading.read(outputs[side][name], side)
                paths = set((_elements if kind == "select" else _records)(reading, document, place))
            for index in indices:
                if _is_in(result.differences[index].path, kind, paths):
                    within[index].add(place)
    return within


def _side_with(found: Difference) -> SideName:
    """The side by which its path is spelt: only an element or item that is new is the rewrite's."""
    is_new_item = found.path.startswith("$") and found.pattern.endswith("[*]")
    is_new = found.kind is Kind.ADDED and (is_new_item or found.message == "element added")
    return "rewrite" if is_new or found.kind is Kind.CHECK else "legacy"


def _elements(reading: Reading, document: object, selector: str) -> Iterator[str]:
    """The paths of what a selector matches and of all below. An id hides what is above it."""
    matched = {found.lineage[-1] for found in reading.format.find(document, "select", selector)}
    for found in reading.format.find(document, "select", "*") if matched else ():
        if not matched.isdisjoint(found.lineage):
            yield found.path


def _records(reading: Reading, document: object, path: str) -> Iterator[str]:
    """The path for each record that it picks, whether or not the record has the rest of it."""
    records = next(
        start for start in (*holders_of(path), path) if _filters(start) == _filters(path)
    )
    for found in reading.format.find(document, "path", records):
        yield found.path + path.removeprefix(records)


def _is_in(path: str, kind: PlaceKind, paths: set[str]) -> bool:
    if kind == "select":
        element = split_last(path)[0] if path.endswith("]") else path
        return element in paths or path.partition(" $")[0] in paths
    return path in paths or any(is_at(path, each) for each in paths)


@lru_cache(maxsize=4096)
def _filters(path: str) -> frozenset[tuple[str, ...]]:
    """For each step that picks records, the fields by which it does."""
    try:
        steps = parse_path(path).steps
    except ValueError:
        return frozenset()
    picking = (step for step in steps if isinstance(step, Item) and step.fields)
    return frozenset(tuple(name for name, _ in step.fields) for step in picking)


@lru_cache(maxsize=256)
def _is_css(text: str) -> bool:
    return not any(selector_faults([text]))

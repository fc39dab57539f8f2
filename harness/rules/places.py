"""Places in JSON data. Each knows its pattern and the options in force there.

Rule paths are matched a step at a time on the way down, and places are cached, so the rules
are worked out once for each kind of place and not once for each value.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from functools import lru_cache
from itertools import combinations

from harness.model import SideName
from harness.rules.json_path import Item, JsonPath, Key, key_step, parse_path
from harness.rules.naming import is_data_key, is_map
from harness.rules.policy import (
    Policy,
    Purpose,
    below,
    is_hard,
    names_ids,
    rank,
    refine,
    respells,
    revives,
    settings,
)
from harness.rules.renames import Renames
from harness.rules.respelt import Respelt, shown
from harness.rules.rule import Rule
from harness.rules.tuple_fields import NO_FIELDS, TupleFields
from harness.values import (
    ABSENT,
    BY_VALUE,
    Encoded,
    Outline,
    Repeated,
    Tolerance,
    Value,
    canonical,
    indices_of,
    parse_json,
)

MeasuredNoise = Mapping[tuple[str, str], Decimal]
"""The spread of the numbers at each output and pattern."""

PathState = tuple[int, int]
"""Which path, and how many of its steps have matched."""
_REMEMBERED_KEYS = 2000


def noise_below(noise: MeasuredNoise, root: str) -> MeasuredNoise:
    """That of the table at the pattern `root`, as if the table were the whole output."""
    return {
        (output, "$" + pattern.removeprefix(root)): spread
        for (output, pattern), spread in noise.items()
        if pattern.startswith(f"{root}[*]")
    }


class PathRules:
    """The rules of one output, with their paths ready to be matched."""

    def __init__(
        self, name: str, rules: list[Rule], purpose: Purpose, side: SideName, noise: MeasuredNoise
    ) -> None:
        self.name = name
        self.rules = rules
        self.purpose = purpose
        self.side = side
        """The one side that both outputs are of, unless the purpose is the baseline."""
        self.noise = noise
        self.any_hard = any(map(is_hard, rules))
        self.any_allow = any(rule.allow for rule in rules)
        self.has_ids = any(map(names_ids, rules))
        """If so, nothing may be passed over for being the same on both sides."""
        self.respells = any(map(respells, rules))
        self.renames = Renames(rules)
        self.has_rows = False
        """Whether the output is a table, whose rows are a set without any rule."""
        self.paths = [(parse_path(text), rule) for rule in rules for text in rule.path]
        steps = (step for path, _ in self.paths for step in path.steps)
        self.key_names = {step.name for step in steps if isinstance(step, Key)}
        self.anchored = [(n, 0) for n, (path, _) in enumerate(self.paths) if path.anchored]
        self.anywhere = [(n, 0) for n, (path, _) in enumerate(self.paths) if not path.anchored]
        self.preparing = {n for n, (_, rule) in enumerate(self.paths) if _prepares(rule)}
        for (first, a), (second, b) in combinations(enumerate(self.paths), 2):
            if _may_clash(*a, *b):
                self.preparing |= {first, second}
        self.hardening = {n for n, (_, rule) in enumerate(self.paths) if is_hard(rule)}
        self.reviving = {n for n, (_, rule) in enumerate(self.paths) if revives(rule)}
        self.naming_ids = {n for n, (_, rule) in enumerate(self.paths) if names_ids(rule)}
        self._roots: dict[Policy, Place] = {}

    def writer(self, side: SideName) -> SideName:
        """The side that wrote what stands as `side`. Between two runs, one side wrote both."""
        return side if self.purpose is Purpose.BASELINE else self.side

    def refine(self, policy: Policy, rules: list[Rule], place: str) -> Policy:
        return refine(policy, rules, self.purpose, f"{place} in {self.name}")

    def tolerance(self, policy: Policy, pattern: str) -> Tolerance | None:
        """The declared tolerance, widened to the measured noise where a rule asks for that."""
        if not policy.noise:
            return policy.tolerance
        declared = policy.tolerance or BY_VALUE
        spread = self.noise.get((self.name, pattern), declared.epsilon)
        return Tolerance.of(max(declared.epsilon, spread), declared.relative)

    def root_under(self, policy: Policy) -> "Place":
        """The place `$` of data that stands under `policy`."""
        if policy not in self._roots:
            self._roots[policy] = self.place("$", policy, self.anchored)
        return self._roots[policy]

    def place(
        self,
        pattern: str,
        policy: Policy,
        states: Iterable[PathState],
        tuples: TupleFields = NO_FIELDS,
    ) -> "Place":
        arrived: dict[int, Rule] = {}
        under_way = list(self.anywhere)
        for number, done in states:
            path, rule = self.paths[number]
            if done == len(path.steps):
                arrived[id(rule)] = rule
            else:
                under_way.append((number, done))
        policy = self.refine(policy, list(arrived.values()), pattern)
        return Place(self, pattern, policy, under_way, tuples)


class Place:
    """A kind of place in JSON data: its pattern, and the options in force there."""

    def __init__(
        self,
        rules: PathRules,
        pattern: str,
        policy: Policy,
        states: list[PathState],
        tuples: TupleFields = NO_FIELDS,
    ) -> None:
        self.states = states
        """The rules' paths that are under way here."""
        self.tuples = tuples
        self.rules = rules
        self.pattern = pattern
        self.policy = policy
        self.tolerance = rules.tolerance(policy, pattern)
        self.next_steps = [((n, done + 1), rules.paths[n][0].steps[done]) for n, done in states]
        items = [step for _, step in self.next_steps if isinstance(step, Item)]
        self.by_index = any(step.index is not None for step in items) or tuples.set_items_apart(
            [step for _, step in self.next_steps], rules.key_names
        )
        self.selective = self.by_index or any(step.fields for step in items)
        """Whether a rule tells one item of an array here from another."""
        self.may_harden = any(number in rules.hardening for number, _ in states)
        self.may_revive = any(number in rules.reviving for number, _ in states)
        self.may_hold_ids = policy.has_ids or any(
            number in rules.naming_ids for number, _ in states
        )
        self.prepares = any(number in rules.preparing for number, _ in states) or bool(
            policy.masks
            or policy.priority
            or policy.key
            or policy.compare in ("ignore", "json")
            or (rules.respells and policy.respells)
        )
        self.fixed = False
        """Whether the keys here are known to be names, as a table's columns are."""
        self.keys: dict[str, Place] = {}
        self.any_item: Place | None = None
        self._children: dict[tuple[str, tuple[PathState, ...], TupleFields], Place] = {}

    def with_field_names(self, outline: Outline) -> "Place":
        """The same place, in a result that has these named tuples."""
        return _with_field_names(self, json.dumps(outline)) if outline else self

    def fields(self, record: dict[str, Value]) -> Callable[[str], "Place"]:
        """What gives the place of each key of this object."""
        field = self.entry if len(record) > 2 and not self.fixed and is_map(record) else self.field
        if not self.policy.ids:
            return field
        return lambda key: self.entry(key.written) if isinstance(key, Respelt) else field(key)

    def field(self, key: str) -> "Place":
        place = self.keys.get(key)
        if place is None:
            if len(self.keys) > _REMEMBERED_KEYS and not self.fixed:
                self.keys.clear()
                self._children.clear()
            step = ".*" if is_data_key(key, self.pattern) else key_step(key)
            place = self.keys[key] = self._child(step, self.after_key(key), self.tuples.of_key(key))
        return place

    def entry(self, key: str) -> "Place":
        return self._child(".*", self.after_key(key), self.tuples.of_key(key))

    def after_key(self, key: str) -> tuple[PathState, ...]:
        steps = self.next_steps
        return tuple([to for to, step in steps if isinstance(step, Key) and step.matches(key)])

    def item(self, index: int = -1, value: Value = ABSENT) -> "Place":
        if self.any_item:
            return self.any_item
        states = [to for to, step in self.next_steps if self.leads_to_item(step, index, value)]
        place = self._child("[*]", tuple(states), self.tuples.of_item(index))
        if not (self.selective or self.tuples.vary_by_item):
            self.any_item = place
        return place

    def leads_to_item(self, step: Key | Item, index: int, value: Value) -> bool:
        if isinstance(step, Item):
            return item_matches(step, index, value)
        return self.tuples.names_item(step, index)

    def _child(self, step: str, states: tuple[PathState, ...], tuples: TupleFields) -> "Place":
        if (step, states, tuples) not in self._children:
            child = self.rules.place(self.pattern + step, below(self.policy), states, tuples)
            self._children[step, states, tuples] = child
        return self._children[step, states, tuples]

    def within(self, value: Value) -> Iterator[tuple["Place", Value]]:
        """This place and every place below it, each with its value."""
        pending = [(self, value)]
        while pending:
            place, value = pending.pop()
            yield place, value
            if isinstance(value, dict):
                field = place.fields(value)
                pending += [(field(key), item) for key, item in value.items()]
            elif isinstance(value, list):
                numbered = zip(indices_of(value), value, strict=True)
                pending += [(place.item(index, item), item) for index, item in numbered]
            elif isinstance(value, Repeated):
                pending += [(place, item) for item in value.values]
            elif isinstance(value, Encoded):
                pending.append((place, value.value))

    def holds_hard(self, value: Value) -> bool:
        if self.policy.hard:
            return True
        return self.may_harden and any(place.policy.hard for place, _ in self.within(value))


@lru_cache(maxsize=64)
def _with_field_names(place: Place, outline: str) -> Place:
    tuples = TupleFields(json.loads(outline))
    return Place(place.rules, place.pattern, place.policy, place.states, tuples)


def item_matches(step: Item, index: int, value: Value) -> bool:
    if step.fields:
        return isinstance(value, dict) and all(
            name in value and _is_named(value[name], text) for name, text in step.fields
        )
    return step.index is None or step.index == index


def _is_named(value: Value, text: str) -> bool:
    """A rule names an id as it is written, and a reported path names it by its label."""
    forms = (value.written, shown(value)) if isinstance(value, Respelt) else (value,)
    return _in_canonical_form(text) in map(canonical, forms)


@lru_cache(maxsize=1024)
def _in_canonical_form(text: str) -> str:
    return canonical(parse_json(text))


def _prepares(rule: Rule) -> bool:
    """Whether the rule's places must be visited even where both sides are the same."""
    return bool(rule.mask or rule.priority or rule.compare in ("ignore", "json") or respells(rule))


def _may_clash(first: JsonPath, owner: Rule, second: JsonPath, rival: Rule) -> bool:
    if owner is rival or rank(owner) != rank(rival):
        return False
    if not all(map(_may_meet, reversed(first.steps), reversed(second.steps))):
        return False
    return bool(settings(owner).keys() & settings(rival).keys())


def _may_meet(first: Key | Item, second: Key | Item) -> bool:
    if isinstance(first, Key) and isinstance(second, Key):
        both_wild = first.wild and second.wild
        return both_wild or first.matches(second.name) or second.matches(first.name)
    return isinstance(first, Item) and isinstance(second, Item)

"""The rules for a frame inside a result, as if that frame were the whole output."""

import glob
from collections.abc import Iterable
from copy import copy
from functools import lru_cache

from msgspec.structs import replace

from harness.errors import ConfigError
from harness.rules import Item, OutputRules, Place, Policy, Rule, noise_below, without_options

_OF_ROWS = ("key", "duplicates")
"""Where no path goes with them, these are meant for the frames and not for what holds them."""


@lru_cache(maxsize=256)
def root_of_data(rules: OutputRules) -> Place:
    return rules.root_under(without_options(rules.policy, _OF_ROWS))


@lru_cache(maxsize=1024)
def frame_rules(
    rules: OutputRules, place: Place, columns: tuple[str, ...], takes_key: bool
) -> OutputRules:
    """`columns` are those that are not nested. `takes_key` is for the whole output's `key`."""
    _require_whole_columns(place)
    of_output = ["key"] if takes_key else []
    if place.policy.compare != "exact" or rules.policy.compare == "exact":
        of_output.append("duplicates")
    own = copy(rules)
    own.policy = _with(_with(place.item().policy, place.policy, _OF_ROWS), rules.policy, of_output)
    own.rules = [
        *rules.rules,
        *(rule for name in columns for rule in _as_column_rules(place, name)),
    ]
    own.root = Place(own, "$", own.policy, place.states)
    own.noise = noise_below(rules.noise, place.pattern)
    return own


def _require_whole_columns(place: Place) -> None:
    for (number, done), step in place.next_steps:
        path, rule = place.rules.paths[number]
        is_selective = isinstance(step, Item) and step != Item()
        if is_selective and (done > 1 or path.anchored):
            raise ConfigError(
                f"{rule.origin}: its `path` names only some rows of the frame at {place.pattern}, "
                "and a rule in a table holds for a whole column. Write `[*]` for the rows."
            )


def _with(policy: Policy, whole: Policy, options: Iterable[str]) -> Policy:
    """With those of these options that it leaves to a wider policy."""
    taken = [name for name in options if name in whole.owners and name not in policy.owners]
    owners = policy.owners | {name: whole.owners[name] for name in taken}
    return policy.with_options({name: whole.option(name) for name in taken}, owners=owners)


def _as_column_rules(place: Place, column: str) -> list[Rule]:
    """A path such as `$.orders[*].amount` is how a rule names a column of only one frame."""
    paths = place.rules.paths
    arrived = [
        paths[n] for n, done in place.item().after_key(column) if done == len(paths[n][0].steps)
    ]
    rules = {id(rule): rule for _, rule in arrived}.values()
    return [replace(rule, path=(), column=(glob.escape(column),)) for rule in rules]

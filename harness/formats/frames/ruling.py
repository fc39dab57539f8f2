"""The rules for a frame inside a result, as if that frame were the whole output."""

import glob
from copy import copy
from functools import lru_cache

from msgspec.structs import replace

from harness.rules import OutputRules, Place, Policy, Rule, without_options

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
    own = copy(rules)
    own.policy = _with_whole(place.policy, rules.policy, _OF_ROWS if takes_key else _OF_ROWS[1:])
    own.rules = [
        *rules.rules,
        *(rule for name in columns for rule in _as_column_rules(place, name)),
    ]
    own.root = Place(own, "$", own.policy, [(n, done - 1) for (n, done), _ in place.next_steps])
    own.noise = {
        (output, "$" + pattern.removeprefix(place.pattern)): spread
        for (output, pattern), spread in rules.noise.items()
        if pattern.startswith(f"{place.pattern}[*]")
    }
    return own


def _with_whole(policy: Policy, whole: Policy, options: tuple[str, ...]) -> Policy:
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

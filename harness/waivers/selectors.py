"""What `--suite`, `--case`, `--output`, `--path`, `--kind` and `--but` choose."""

from collections.abc import Collection
from functools import lru_cache

from msgspec import Struct

from harness.config import case_matches
from harness.model import Difference, Kind
from harness.rules import Key, Scope, contains, in_scope, parse_path
from harness.waivers.ledger import Pin
from harness.waivers.steps import holders_of


class Selector(Struct, frozen=True, kw_only=True):
    """The options that narrow a choice. One that is empty narrows nothing."""

    suites: tuple[str, ...] = ()
    cases: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    kinds: tuple[Kind, ...] = ()
    buts: tuple[str, ...] = ()

    def takes_case(self, suite: str, case: str) -> bool:
        named = (case_matches(suite, case, pattern) for pattern in self.cases or ("*",))
        return in_scope(suite, self.suites) and any(named)

    def takes(self, found: Difference | Pin, *patterns: str, within: Collection[str] = ()) -> bool:
        """Before `--but` is applied.

        `patterns` are the other names that reports give its place, and `within` are the places
        that its output shows it to be in.
        """
        places = (found.path, *patterns)
        return (
            in_scope(found.output, self.outputs)
            and (not self.kinds or found.kind in self.kinds)
            and (not self.paths or bool(_reaching(self.paths, places, within)))
        )

    def buts_at(
        self, found: Difference | Pin, *patterns: str, within: Collection[str] = ()
    ) -> set[str]:
        """The values of `--but` that leave it out."""
        return _reaching(self.buts, (found.path, *patterns), within)


def _reaching(asked: tuple[str, ...], places: tuple[str, ...], within: Collection[str]) -> set[str]:
    return {each for each in asked if each in within or any(is_at(p, each) for p in places)}


@lru_cache(maxsize=4096)
def is_at(place: str, asked: str) -> bool:
    """Whether a reported place is at or below one that is asked for, going by their texts.

    That is a reported place too, or a rule's `path`, `column` or `table`.
    """
    if asked == place or asked in map(str.rstrip, holders_of(place)):
        return True
    # JSON in markup may be named after the element that holds it.
    data = place if place.startswith("$") else "$" + place.partition(" $")[2]
    if not (place.startswith("$") or " $" in place):
        return False
    try:
        steps = parse_path(data).steps
        if any(isinstance(step, Key) and _names(asked, step) for step in steps):
            return True
        return contains(Scope(None, "path", asked), Scope(None, "path", data))
    except ValueError:
        return False


def _names(glob: str, key: Key) -> bool:
    """A column's name, such as `price.net`, need not be a path."""
    return not key.wild and not glob.startswith(("$.", "$[", "[")) and in_scope(key.name, (glob,))

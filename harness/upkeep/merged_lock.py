"""One lock from those of two branches, checked against the corpus as the merge left it."""

from collections import Counter, defaultdict
from typing import Any, NamedTuple

from harness.frozen import Lock, LockedSuite
from harness.upkeep.three_way import ThreeWay

_NOUNS = {"cases": "case", "fixtures": "fixture", "refs": "`ref` of", "seeds": "seed"}


class _Key(NamedTuple):
    suite: str
    part: str
    name: str

    def __str__(self) -> str:
        return f"{self.suite}: the {_NOUNS[self.part]} {self.name}"


def merged_lock(base: Lock | None, ours: Lock, theirs: Lock, now: Lock) -> tuple[Lock, list[str]]:
    """The lock, and how `now` departs from it. It takes only additions and moves from `now`."""
    merge = ThreeWay(_entries(base) if base else None, _entries(ours), _entries(theirs))
    present = _entries(now)
    locked = merge.choices()
    # A merge renumbers the lines of a corpus, and a rename moves a suite's entries.
    arrivals = Counter(
        digest
        for key, digest in present.items()
        if key not in merge.base and digest not in locked.get(key, ())
    )
    merged, departures = dict(present), []
    for key, choices in sorted(locked.items()):
        digests = [digest for digest in choices if digest and digest != present.get(key)]
        if key not in merge.base or key.suite not in now.suites:
            moved = Counter(digests) & arrivals
            arrivals.subtract(moved)
            digests = [digest for digest in digests if digest not in moved]
        if not digests:
            continue
        if present.get(key) in choices:
            departures.append(f"{key} differs between the branches, and one version is gone")
        else:
            merged[key] = digests[0]
            departures.append(f"{key} {'has changed' if key in present else 'is gone'}")
    return _lock_of(merged), departures


def _entries(lock: Lock) -> dict[_Key, str]:
    return {
        _Key(suite, part, name): digest
        for suite, locked in lock.suites.items()
        for part in LockedSuite.__struct_fields__
        for name, digest in getattr(locked, part).items()
    }


def _lock_of(entries: dict[_Key, str]) -> Lock:
    suites: dict[str, dict[str, Any]] = defaultdict(lambda: {"cases": {}})
    for key, digest in sorted(entries.items()):
        suites[key.suite].setdefault(key.part, {})[key.name] = digest
    return Lock(1, {name: LockedSuite(**parts) for name, parts in suites.items()})

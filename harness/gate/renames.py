"""Which suite of an earlier commit is one of today's under another name."""

from collections.abc import Mapping

from msgspec.structs import replace

from harness.config import Side, Suite
from harness.frozen import Lock
from harness.waivers import Ledger


def new_names(
    old: Mapping[str, Suite], old_lock: Lock | None, new: Mapping[str, Suite], new_lock: Lock | None
) -> dict[str, str]:
    """Pairs each name that is gone with the new suite most like it, if any is like it at all."""
    pairs = [
        (
            _likeness(old[gone], new[come], _cases(old_lock, gone), _cases(new_lock, come)),
            gone,
            come,
        )
        for gone in sorted(old.keys() - new.keys())
        for come in sorted(new.keys() - old.keys())
    ]
    names: dict[str, str] = {}
    for likeness, gone, come in sorted(pairs, key=lambda pair: -pair[0]):
        if likeness and gone not in names and come not in names.values():
            names[gone] = come
    return names


def under_new_names(ledger: Ledger, names: Mapping[str, str]) -> Ledger:
    if not names:
        return ledger
    return {
        issue: replace(
            entry, pins=tuple(replace(p, suite=names.get(p.suite, p.suite)) for p in entry.pins)
        )
        for issue, entry in ledger.items()
    }


def _cases(lock: Lock | None, suite: str) -> set[str]:
    return set(lock.suites[suite].cases.values()) if lock and suite in lock.suites else set()


def _likeness(old: Suite, new: Suite, old_cases: set[str], new_cases: set[str]) -> float:
    """Suites that share one program and one corpus are told apart by their other settings."""
    signs = [
        old.legacy is not None and _start(old.legacy) == _start(new.legacy),
        _start(old.rewrite) == _start(new.rewrite),
        bool(old.corpus) and old.corpus == new.corpus,
    ]
    shared = len(old_cases & new_cases) / len(old_cases) if old.corpus and old_cases else 0
    if not shared and not any(signs):
        return 0
    settings = [getattr(old, key) == getattr(new, key) for key in Suite.__struct_fields__]
    return signs.count(True) + shared + settings.count(True) / len(settings)


def _start(side: Side | None) -> object:
    return side and (side.command, side.function, side.service, side.plugin)

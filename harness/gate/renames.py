"""Which suite of an earlier commit is one of today's under another name."""

from collections.abc import Mapping

from msgspec.structs import replace

from harness.config import Side, Suite
from harness.frozen import Lock, Noise, renamed_pattern
from harness.waivers import Ledger, Pin


def new_names(
    old: Mapping[str, Suite], old_lock: Lock | None, new: Mapping[str, Suite], new_lock: Lock | None
) -> dict[str, str]:
    """Pairs each suite that left its name with the new suite most like it, if any is like it."""

    def paired(reused: set[str]) -> dict[str, str]:
        pairs = [
            (_likeness(old[a], new[b], _cases(old_lock, a), _cases(new_lock, b)), a, b)
            for a in sorted(old.keys() - new.keys() | reused)
            for b in sorted(new.keys() - old.keys() | reused)
        ]
        names: dict[str, str] = {}
        for likeness, gone, come in sorted(pairs, key=lambda pair: -pair[0]):
            if likeness and gone not in names and come not in names.values():
                names[gone] = come
        return {gone: come for gone, come in names.items() if gone != come}

    names = paired(_reused(old, new))
    # Two former suites under one name would leave one of them compared with nothing.
    is_one_to_one = len({names.get(name, name) for name in old}) == len(old)
    return names if is_one_to_one else paired(set())


def under_new_names(ledger: Ledger, names: Mapping[str, str]) -> Ledger:
    """Pins that an earlier suite left under one of the new names were never this suite's."""
    if not names:
        return ledger
    left_over = {*names.values()} - names.keys()

    def renamed(pins: tuple[Pin, ...]) -> tuple[Pin, ...]:
        kept = (pin for pin in pins if pin.suite not in left_over)
        return tuple(replace(pin, suite=names.get(pin.suite, pin.suite)) for pin in kept)

    return {issue: replace(entry, pins=renamed(entry.pins)) for issue, entry in ledger.items()}


def under_both_names(noise: Noise | None, old: str, new: str) -> Noise | None:
    """A pattern with a `/` may name the suite, or be a part of a case's id."""
    if noise is None or old == new:
        return noise
    renamed = (renamed_pattern(pattern, old, new) for pattern in noise.cases)
    return replace(noise, cases=tuple(dict.fromkeys((*noise.cases, *renamed))))


def _reused(old: Mapping[str, Suite], new: Mapping[str, Suite]) -> set[str]:
    """Names that now stand for other work, while the work that they stood for has another."""
    before, now = ({name: _work(each[name]) for name in each} for each in (old, new))
    arrived = [work for name, work in now.items() if work != before.get(name)]
    left = [work for name, work in before.items() if work != now.get(name)]
    changed = (name for name in old.keys() & new.keys() if not _goes_on(old[name], new[name]))
    return {name for name in changed if before[name] in arrived or now[name] in left}


def _goes_on(old: Suite, new: Suite) -> bool:
    """With the same work, though perhaps on a larger corpus."""
    return {*old.corpus} <= {*new.corpus} and _work(old) == _work(replace(new, corpus=old.corpus))


def _work(suite: Suite) -> object:
    rewrite = suite.rewrite
    return suite.corpus, suite.cases, _start(rewrite), rewrite.args, rewrite.kwargs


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

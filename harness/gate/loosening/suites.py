"""Whether a suite's settings or its evidence let more pass than before."""

from collections.abc import Container, Iterator, Mapping
from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from harness.config import Side, Suite, in_sight
from harness.frozen import LockedSuite, Manifest
from harness.gate.loosening.options import spelt
from harness.gate.loosening.state import Level, Loosening, SuiteEvidence
from harness.model import DATABASE_OUTPUT, OBSERVABLES
from harness.sides import names_in
from harness.values import ONE_FRAME, WITH_FRAMES
from harness.wording import shortened

_MAY_SHRINK = ("ok_codes", "rejects", "no_doubt")
_MAY_GROW = ("outputs", "parity", "sources", "observe")
_STRICTEST_FIRST = {
    "residue": ("fail", "allow"),
    "isolation": ("case", "worker"),
    "serial": (True, False),
    "network": ("blocked", "auto", "proxy"),
}
# Cases are compared by id, and `args`, `kwargs` and `database` as a part of the side.
_HARMLESS = (
    "name",
    "phase",
    "requires",
    "corpus",
    "cases",
    "args",
    "kwargs",
    "legacy",
    "rewrite",
    "database",
)


def looser_settings(old: Suite, new: Suite, hard_keys: Container[str]) -> Iterator[Loosening]:
    """`hard_keys` are the settings on which something hard depends."""
    for key, before, now in _settings(old, new):
        level = Level.HARD if key in hard_keys else Level.MAINTENANCE
        yield from looser_setting(("setting", new.name, key), before, now, level)


def looser_setting(
    subject: tuple[str, str, str], before: Any, now: Any, level: Level = Level.MAINTENANCE
) -> Iterator[Loosening]:
    """`subject` holds a family, a suite and a key."""
    _, suite, key = subject
    if not _is_as_strict(key.rpartition(".")[2], now, before):
        values = " -> ".join(shortened(spelt(value), 100) for value in (before, now))
        told = "changed" if key.endswith((".env", ".database")) else values  # It may hold a secret.
        yield Loosening(subject, f"`{key}` {told}", level, suite=suite)


def possible_outputs(suite: Suite, snapshots: Manifest | None) -> tuple[str, ...] | None:
    """Every name that an output can have, if the sides are given no folder to write in."""
    sides = [side for side in (suite.legacy, suite.rewrite) if side is not None]
    templates = [[getattr(side, key) for key in Side.__struct_fields__] for side in sides]
    if suite.in_place or suite.has_service or "output" in names_in([templates, suite.templates]):
        return None
    frozen = snapshots.cases.values() if snapshots else ()
    observed = (OBSERVABLES[name].output for name in in_sight(suite))
    dumped = [DATABASE_OUTPUT] if suite.databases else []
    frames = [ONE_FRAME, WITH_FRAMES] if any(side.function for side in sides) else []
    stored = (snapshot.outputs for snapshot in frozen)
    return tuple(suite.result_names.union(observed, dumped, frames, *stored))


def _settings(old: Suite, new: Suite) -> Iterator[tuple[str, Any, Any]]:
    for key in Suite.__struct_fields__:
        if key == "observe":
            yield key, _observed(old, new), in_sight(new)
        elif key not in _HARMLESS and (key != "timeout" or "timeout" in new.rejects):
            yield key, getattr(old, key), getattr(new, key)
    if new.rewrite.ref is not None:  # What is judged is then not the pull request's code.
        yield "rewrite.ref", old.rewrite.ref, new.rewrite.ref
    if new.rewrite.service and new.rewrite.service.url:  # Nor is it then.
        before = old.rewrite.service and old.rewrite.service.url
        yield "rewrite.service.url", before, new.rewrite.service.url
    if not new.rewrite.build:  # What runs may then be older than its source.
        yield "rewrite.build", old.rewrite.build, None
    if old.rewrite.database:  # A seed could do the work that the rewrite is meant to.
        yield "rewrite.database", old.rewrite.database, new.rewrite.database
    yield "rewrite.probes", _required_probes(old, old.rewrite), _required_probes(old, new.rewrite)
    if old.baseline == new.baseline == "live" and old.legacy and new.legacy:
        yield "legacy.probes", _required_probes(old, old.legacy), _required_probes(old, new.legacy)
        for key in (key for key in Side.__struct_fields__ if key != "probes"):
            yield f"legacy.{key}", getattr(old.legacy, key), getattr(new.legacy, key)


def _observed(old: Suite, new: Suite) -> tuple[str, ...]:
    """Where nothing may be refused any more, no message goes unseen."""
    return tuple(name for name in in_sight(old) if name != "errors" or new.rejects)


def _required_probes(suite: Suite, side: Side) -> dict[str, object]:
    return {name: probe for name, probe in side.probes.items() if f"probes.{name}" in suite.parity}


def _is_as_strict(key: str, now: Any, before: Any) -> bool:
    if key in _MAY_SHRINK:
        return set(map(str, now)) <= set(map(str, before))
    if key in _MAY_GROW:
        return set(now) >= set(before)
    if key in _STRICTEST_FIRST:
        return _STRICTEST_FIRST[key].index(now) <= _STRICTEST_FIRST[key].index(before)
    if key == "min_coverage":
        return bool(now >= before)
    if key == "max_slowdown":
        return before is None or (now is not None and now <= before)
    if key == "fixtures":
        return set(now) == set(before)
    # Python takes `true` for 1, and a function may not.
    return bool(now == before) and (key not in ("args", "kwargs") or _typed(now) == _typed(before))


def _typed(value: object) -> str:
    return spelt(sorted(value.items()) if isinstance(value, dict) else value)


def looser_evidence(
    old_suite: Suite, suite: Suite, old: SuiteEvidence, new: SuiteEvidence
) -> Iterator[Loosening]:
    def found(family: str, item: str, words: str, level: Level = Level.MAINTENANCE) -> Loosening:
        return Loosening((family, suite.name, item), words, level, suite=suite.name, item=item)

    live = old_suite.baseline == suite.baseline == "live"
    if old.locked and new.locked and old.locked is not new.locked:
        for case, fate in _lost_or_changed(old.locked.cases, new.locked.cases):
            if old.contracts_unread:
                lost = found("case", case, f"a contract that may be hard was {fate}", Level.HARD)
                yield replace(lost, detail=old.contracts_unread)
            elif case in old.hard_cases:
                yield found("case", case, f"a hard contract was {fate}", Level.HARD)
            else:
                yield found("case", case, f"a case was {fate}")
        for name, fate in _fixtures(old.locked, new.locked):
            yield found("fixture", name, f"a fixture was {fate}")
        seeds = _lost_or_changed(old.locked.seeds, new.locked.seeds)
        yield from (found("seed file", name, f"a seed was {fate}") for name, fate in seeds)
        before, now = (locked.refs.get("legacy") for locked in (old.locked, new.locked))
        if live and before and now and before != now:
            yield found("ref", "", f"the legacy side's `ref` moved: {before[:7]} -> {now[:7]}")
    if live:
        for name in sorted({name for name, _ in old.legacy_code.items() ^ new.legacy_code.items()}):
            yield found("code", name, "the legacy side's code was changed")
    yield from (found("noise", *told) for told in _noise(old, new))


def _lost_or_changed(old: Mapping[str, str], new: Mapping[str, str]) -> list[tuple[str, str]]:
    return [
        (name, "changed" if name in new else "dropped")
        for name, digest in old.items()
        if new.get(name) != digest
    ]


def _fixtures(old: LockedSuite, new: LockedSuite) -> list[tuple[str, str]]:
    """A fixture that comes with no new case can only be there for an old one."""
    added = sorted(new.fixtures.keys() - old.fixtures.keys())
    unexplained = added if added and new.cases.keys() <= old.cases.keys() else []
    return _lost_or_changed(old.fixtures, new.fixtures) + [(name, "added") for name in unexplained]


def _noise(old: SuiteEvidence, new: SuiteEvidence) -> Iterator[tuple[str, str]]:
    if new.noise is None or new.noise is old.noise:
        return
    before = {(s.output, s.path): s.spread for s in (old.noise.spreads if old.noise else ())}
    for spread in new.noise.spreads:
        was = before.get((spread.output, spread.path), Decimal(0))
        if spread.spread > was:
            place = f"{spread.path} in {spread.output}"
            yield place, "measured noise grew"
    narrow = set(old.noise.cases) if old.noise else set()
    if narrow and not (new.noise.cases and set(new.noise.cases) <= narrow):
        yield "", "measured noise applies to more cases"

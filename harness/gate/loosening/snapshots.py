"""What changed in a suite's snapshots, judged by the rules that held before."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from harness.config import Suite
from harness.errors import ConfigError, UnreadableError
from harness.formats import Rulebook, with_ids
from harness.frozen import Manifest, Snapshot, UnusableError
from harness.gate.loosening.state import Level, Loosening, SuiteEvidence
from harness.model import Difference, Outcome
from harness.rules import Encodings, Rule, Tolerances, in_scope, is_hard
from harness.verdict import compare_outcomes
from harness.wording import counted, shortened

HARD_VALUE = "hard value"
"""The family of a baseline that moved at a hard place."""

_VALUE_WIDTH = 60


def moved_hard_value(suite: str, case: str, differences: Sequence[Difference]) -> Loosening:
    words = "the baseline moved at a hard place"
    detail = f"{case}: {_in_words(differences)}"
    return Loosening((HARD_VALUE, suite, case), words, Level.HARD, None, suite, case, detail)


def unseen_hard_value(suite: str, case: str, problem: str) -> Loosening:
    words = "the baseline may have moved at a hard place"
    return Loosening((HARD_VALUE, suite, case), words, Level.HARD, None, suite, case, problem)


class SnapshotChanges:
    """One suite's snapshots in two states. `rules` are those of the earlier."""

    def __init__(
        self, suite: Suite, rules: Sequence[Rule], old: SuiteEvidence, new: SuiteEvidence
    ) -> None:
        self._suite = suite
        self._rules = [rule for rule in rules if not rule.issue]
        self._old, self._new = old, new
        self._before = old.snapshots or Manifest(1, {}, {})
        self._now = new.snapshots or Manifest(1, {}, {})

    def loosenings(self, *, explain: bool) -> Iterator[Loosening]:
        """Without `explain`, files are read only where a level depends on them."""
        for case, now in self._now.cases.items() if self._now is not self._before else ():
            before = self._before.cases.get(case)
            if before is None:
                if self._old.locked and case in self._old.locked.cases:
                    yield self._found(case, "an old case got its first snapshot")
                elif now.source == "rewrite" and self._was_frozen_from_legacy:
                    yield self._found(case, "a new case was frozen from the rewrite, not legacy")
            elif before.content == now.content:
                if parts := self._other_changes(before, now):
                    words = "a snapshot was refreshed with equal outputs"
                    yield self._found(case, words, f"what changed is {' and '.join(parts)}")
            elif explain or self._may_be_hard(before, now):
                yield from self._compared(case, before, now)
            else:
                yield self._found(case, "a snapshot was changed")

    @cached_property
    def _was_frozen_from_legacy(self) -> bool:
        """Once legacy is gone, the rewrite is the only source that a new case can have."""
        sources = {snapshot.source for snapshot in self._before.cases.values()}
        return "legacy" in sources and self._suite.legacy is not None

    def _found(self, case: str, words: str, detail: str = "") -> Loosening:
        name, detail = self._suite.name, detail and f"{case}: {detail}"
        return Loosening(("snapshot", name, case), words, suite=name, item=case, detail=detail)

    def _other_changes(self, before: Snapshot, now: Snapshot) -> list[str]:
        was = self._before.environments.get(before.environment, {})
        environment = self._now.environments.get(now.environment, {})
        changed = {
            "the kind of side": before.by != now.by,
            "the cloud exchanges": before.exchanges != now.exchanges,
            "the fields of its named tuples": before.field_names != now.field_names,
            "the promoted issues that it holds": before.folded != now.folded,
            "that the rewrite took the place of a legacy side in doubt": bool(before.doubts)
            and (before.source, now.source) == ("legacy", "rewrite"),
            **{f"`{name}`": was.get(name) != environment.get(name) for name in self._suite.parity},
        }
        return [part for part, differs in changed.items() if differs]

    def _may_be_hard(self, before: Snapshot, now: Snapshot) -> bool:
        """Another input has other values, and its change is a loosening of its own."""
        if before.conditions.input != now.conditions.input:
            return False
        names = _changed_outputs(before, now)
        return any(is_hard(r) and in_scope(name, r.output) for r in self._rules for name in names)

    def _compared(self, case: str, before: Snapshot, now: Snapshot) -> Iterator[Loosening]:
        source = "; it was taken from the rewrite" if now.source == "rewrite" else ""
        try:
            differences = self._differences(case, before, now)
        except (UnusableError, UnreadableError, ConfigError) as error:
            yield self._found(case, "a snapshot was changed", f"cannot say how: {error}")
            if self._may_be_hard(before, now):
                yield unseen_hard_value(self._suite.name, case, str(error))
            return
        if not differences:
            words = "a snapshot was refreshed with outputs that the rules take as equal"
            names = ", ".join(sorted(_changed_outputs(before, now)))
            yield self._found(case, words, f"the bytes of {names} changed{source}")
            return
        yield self._found(case, "a snapshot was changed", _in_words(differences) + source)
        if self._may_be_hard(before, now) and (hard := [d for d in differences if d.hard]):
            yield moved_hard_value(self._suite.name, case, hard)

    def _differences(self, case: str, before: Snapshot, now: Snapshot) -> Sequence[Difference]:
        # An output that did not change still binds the renaming of ids.
        names = {*_changed_outputs(before, now), *with_ids(before.outputs, self._rulebook)}
        old, new = _outcome(self._old, case, before, names), _outcome(self._new, case, now, names)
        return compare_outcomes(old, new, self._rulebook).differences

    @cached_property
    def _rulebook(self) -> Rulebook:
        spreads = self._old.noise.spreads if self._old.noise else ()
        noise = {(spread.output, spread.path): spread.spread for spread in spreads}
        rules = tuple(map(_for_two_baselines, self._rules))
        return Rulebook(Tolerances(rules), suite=self._suite.name, noise=noise)


def _for_two_baselines(rule: Rule) -> Rule:
    """Both are read as legacy's, and the suite may have had another name."""
    options = dict(rule.options)
    if isinstance(encodings := options.get("encoding"), Encodings):
        options["encoding"] = replace(encodings, rewrite=encodings.legacy)
    return replace(rule, options=options, suite=("*",) if rule.suite else ())


def _changed_outputs(before: Snapshot, now: Snapshot) -> set[str]:
    return {name for name, _ in before.outputs.items() ^ now.outputs.items()}


def _outcome(evidence: SuiteEvidence, case: str, snapshot: Snapshot, names: set[str]) -> Outcome:
    files, outputs = evidence.snapshot_files, {}
    for name in names & snapshot.outputs.keys():
        output = files.output(case, name) if files else None
        if output is None or output.digest != snapshot.outputs[name]:
            raise UnusableError(f"{name} is missing, or is not the file that was frozen")
        outputs[name] = output.with_field_names(snapshot.field_names.get(name))
    return Outcome(
        status=snapshot.status,
        ending=snapshot.ending,
        by=snapshot.by,
        outputs=outputs,
        observed=snapshot.conditions.observed_outputs,
    )


def _in_words(differences: Sequence[Difference]) -> str:
    first, more = differences[0], len(differences) - 1
    values = (
        shortened(v or "nothing", _VALUE_WIDTH) for v in (first.legacy_json, first.rewrite_json)
    )
    told = f"{first.path} in {first.output}: {' -> '.join(values)}"
    return f"{told}, and {counted(more, 'more difference')}" if more else told

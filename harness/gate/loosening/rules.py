"""Whether new rules could pass something that the old ones failed.

At any value, one setting owns each option. The new rules are as strict as the old when no
setting that could own an option now is looser than one that could have owned it there before.
"""

from collections.abc import Iterator, Sequence

from harness.gate.loosening.options import (
    Setting,
    change_in_words,
    is_as_strict,
    options_of,
    row_of,
    settings_of,
)
from harness.gate.loosening.state import Level, Loosening, Reach
from harness.rules import (
    Rule,
    Scope,
    contains,
    covers,
    globs_may_meet,
    is_deeper,
    is_exact,
    is_hard,
    may_coincide,
    may_overlap,
    same_place,
)
from harness.values import WITH_FRAMES

_COMPANIONS = {
    "tolerance": "attributes",
    "max_cer": "max_wer",
    "max_wer": "max_cer",
    "same": "read_as",
}
"""Beside the second, the first is also a demand: both rates must hold, geometry under an ε
is compared even where `attributes` leaves it out, and what is in a group is no id."""


def looser_rules(
    suite: str, old: Sequence[Rule], new: Sequence[Rule], outputs: Sequence[str] | None = None
) -> list[Loosening]:
    """`outputs` holds every name that the suite's outputs can have, where that is known."""
    changes = [_RuleChange(suite, old, new, outputs)]
    if any(rule.issue for rule in (*old, *new)):
        # What a temporary rule overrules today comes into force when that rule ends.
        lasting = ([rule for rule in rules if not rule.issue] for rules in (old, new))
        changes.append(_RuleChange(suite, next(lasting), next(lasting), outputs))
    found: dict[tuple[str, ...], Loosening] = {}
    for option in sorted({option for rule in (*old, *new) for option in options_of(rule)}):
        for loosening in (each for change in changes for each in change.loosenings(option)):
            known = found.setdefault(loosening.subject, loosening)
            if loosening.level is Level.HARD and known.level is not Level.HARD:
                found[loosening.subject] = loosening
    return list(found.values())


class _RuleChange:
    def __init__(
        self, suite: str, old: Sequence[Rule], new: Sequence[Rule], outputs: Sequence[str] | None
    ) -> None:
        self._suite = suite
        self._rules = old, new
        self._outputs = outputs
        self._json_in_cells = any(r.column and r.compare == "json" for r in (*old, *new))
        self._known: dict[str, tuple[list[Setting], list[Setting]]] = {}

    def loosenings(self, option: str) -> Iterator[Loosening]:
        old, new = self._settings(option)
        lost = [before for before in old if not any(map(before.is_twin_of, new))]
        for now in new:
            twin = next(filter(now.is_twin_of, old), None)
            # Two settings that both states have keep their order, so neither takes over.
            rivals = [twin, *lost] if twin else sorted(old, key=now.has_scope_of, reverse=True)
            for before in rivals if twin else [*rivals, None]:
                if self._loosens(option, now, before):
                    yield self._told(option, now, before, removed=twin not in (None, before))
        for before in lost:
            if self._loosens(option, None, before):
                yield self._told(option, None, before, removed=True)

    def _settings(self, option: str) -> tuple[list[Setting], list[Setting]]:
        if option not in self._known:
            old, new = (
                [s for rule in rules for s in settings_of(rule, option) if self._applies(s)]
                for rules in self._rules
            )
            # The end of a temporary rule only brings back rules that were already agreed.
            old = [s for s in old if not s.rule.issue or any(_same_issue(s, n) for n in new)]
            self._known[option] = old, new
        return self._known[option]

    def _applies(self, setting: Setting) -> bool:
        glob = setting.scope.output
        return self._outputs is None or any(globs_may_meet(name, glob) for name in self._outputs)

    def _loosens(self, option: str, now: Setting | None, before: Setting | None) -> bool:
        """`None` stands for no setting, where the default holds."""
        values = (now and now.value, before and before.value)
        if is_as_strict(option, *values) and not self._drops_a_demand(option, now, before):
            return False
        if now and before and not self._overlap(option, now.scope, before.scope):
            return False
        old, new = self._settings(option)
        if _is_overruled(option, before, old, now) or _is_overruled(option, now, new, before):
            return False
        return option in ("ignore", "hard") or not (now and self._was_ignored(now))

    def _drops_a_demand(self, option: str, now: Setting | None, before: Setting | None) -> bool:
        if option not in _COMPANIONS or before is None or before.value is None:
            return False
        if option == "tolerance" and before.scope.kind in ("path", "column"):
            return False
        return (now is None or now.value is None) and any(
            other.value is not None and self._overlap(option, other.scope, before.scope)
            for other in self._settings(_COMPANIONS[option])[1]
        )

    def _was_ignored(self, now: Setting) -> bool:
        """Any rule is stricter than the `ignore` that it replaces, if it reaches nothing else."""
        old, new = self._settings("ignore")
        revived = [s for s in old if not s.value] + self._settings("hard")[0]
        return any(s.value and s.has_scope_of(now) for s in old) and all(
            is_exact(s.rule) and any(is_exact(n.rule) and n.has_scope_of(s) for n in new)
            for s in revived
            if self._overlap("ignore", s.scope, now.scope) and not is_deeper(now.scope, s.scope)
        )

    def _overlap(self, option: str, a: Scope, b: Scope) -> bool:
        below = row_of(option).inherited
        # In a result with frames, a path can name a column.
        in_cells = self._json_in_cells or all(globs_may_meet(WITH_FRAMES, s.output) for s in (a, b))
        return may_overlap(a, b, reaches_below=below, json_in_cells=in_cells)

    def _told(
        self, option: str, now: Setting | None, before: Setting | None, *, removed: bool
    ) -> Loosening:
        about = before if removed or now is None else now
        assert about is not None
        was = before and before.value
        if now and not removed and not (before and same_place(before.scope, now.scope)):
            was = None if self._loosens(option, now, None) else was
        words = f"{about.scope}: {change_in_words(option, was, now and now.value)}"
        if removed and now and now.value is not None:
            words += f", as its own rule is gone and that for {now.scope} may reach it"
        elif (
            now
            and before
            and was is not None
            and not removed
            and not contains(before.scope, now.scope)
        ):
            words += f", should it be found within {before.scope}"
        issue = None if removed else about.rule.issue
        level = Level.EXCEPTION if issue else Level.MAINTENANCE
        if not issue and (option == "hard" or self._touches_hard(option, about, removed)):
            level = Level.HARD
        subject = ("rule", self._suite, str(about.scope), option, str(issue or ""))
        words += f" for exception #{issue}" if issue else ""
        reaches = tuple(self._reaches(option, about.scope)) if level is Level.MAINTENANCE else ()
        return Loosening(subject, words, level, issue, self._suite, reaches=reaches)

    def _reaches(self, option: str, scope: Scope) -> Iterator[Reach]:
        """The hard places that the data could bring together with a change."""
        for hard in (s.scope for s in self._settings("hard")[0] if s.value):
            if scope.kind != "whole" and may_overlap(
                hard, scope, reaches_below=True, json_in_cells=True
            ):
                # A hard rule brings its place back from a wider `ignore`.
                descends = row_of(option).inherited and option != "ignore"
                yield Reach(scope, hard, descends and not self._is_shielded(option, hard))

    def _is_shielded(self, option: str, hard: Scope) -> bool:
        """Whether a hard place has a setting of its own, which no wider one overrules."""
        return any(
            same_place(s.scope, hard) and covers(s.scope, hard, reaches_below=True)
            for s in self._settings(option)[1]
        )

    def _touches_hard(self, option: str, changed: Setting, removed: bool) -> bool:
        """Whether the change is at, within or around a place that was hard."""
        scope = changed.scope
        for hard in (s.scope for s in self._settings("hard")[0] if s.value):
            if not globs_may_meet(hard.output, scope.output):
                continue
            if not globs_may_meet(hard.table, scope.table):
                continue
            if contains(hard, scope) or may_coincide(hard, scope):
                return True
            if contains(scope, hard) and not self._is_shielded(option, hard):
                return True
        return removed and is_hard(changed.rule)


def _same_issue(a: Setting, b: Setting) -> bool:
    return a.rule.issue == b.rule.issue and a.is_twin_of(b)


def _is_overruled(
    option: str, setting: Setting | None, peers: list[Setting], within: Setting | None
) -> bool:
    """Whether one of its peers owns the option everywhere that `within` applies."""
    return within is not None and any(
        covers(peer.scope, within.scope, reaches_below=row_of(option).inherited)
        and (setting is None or peer.always_beats(setting))
        for peer in peers
    )

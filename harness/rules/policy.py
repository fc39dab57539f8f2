"""The options in force at one place, and which rule owns each."""

import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from enum import Enum
from itertools import groupby
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from harness.errors import ConfigError
from harness.rules.options import OPTIONS, READINGS, SETTINGS, Option, Priority
from harness.rules.rule import CLASS_EPSILON, BuiltInRule, Check, Rule
from harness.values import BY_VALUE, ZERO, Tolerance


class Purpose(Enum):
    """What two outputs are compared for, which decides the rules that hold."""

    BASELINE = "baseline"
    """The rewrite against the baseline: every rule holds."""
    REPEAT_EXACT = "repeat_exact"
    """Two runs of one side: only ignores, masks, spellings and order freedoms hold."""
    REPEAT_DECLARED = "repeat_declared"
    """Two runs of one side, with the declared numeric tolerances as well."""


class IdPattern(NamedTuple):
    """One of the regular expressions of `ids`."""

    regex: re.Pattern[str]
    namespace: str
    origin: str


class Policy(Struct, frozen=True, kw_only=True, eq=False):
    """The options at one place. Those that the walker reads are fields, as that is quicker."""

    tolerance: Tolerance | None = None
    noise: str | None = None
    compare: str | None = None
    key: tuple[str, ...] | None = None
    duplicates: str | None = None
    priority: Priority | None = None
    members: str | None = None
    noise_label: str | int | None = None
    allow: tuple[str, ...] | None = None
    masks: tuple[tuple[re.Pattern[str], str], ...] = ()
    """Each with the origin of its rule."""
    numbers: bool | None = None
    max_cer: Decimal | None = None
    max_wer: Decimal | None = None
    same: tuple[tuple[str, ...], ...] | None = None
    null_is_absent: bool | None = None
    ignore_case: bool | None = None
    trim: bool | None = None
    read_as: str | None = None
    """A `compare` of `timestamp` or `id`, here or above."""
    seconds: Decimal | None = None
    """The `epsilon` of a timestamp rule, which is no tolerance for numbers."""
    timezone: str | None = None
    renamed: dict[str, str] | None = None
    ids: tuple[IdPattern, ...] = ()
    hard: bool | None = None
    others: dict[str, Any] = {}
    in_fact: bool = False
    owners: dict[str, Rule] = {}
    lasting: "Policy | None" = None
    """What would hold without temporary rules, which is what holds at a `hard` place."""

    @property
    def ignored(self) -> bool:
        return self.compare == "ignore"

    @property
    def decimal_sign(self) -> str:
        """What parts a number from its fraction in a cell that is text."""
        return self.option("decimal") or "."

    @property
    def rates_text(self) -> bool:
        return self.max_cer is not None or self.max_wer is not None

    @property
    def has_ids(self) -> bool:
        """If so, even values that are the same on both sides bind the renaming of ids."""
        return self.read_as == "id" or bool(self.ids)

    @property
    def respells(self) -> bool:
        """Whether a value here may equal one that is written in another way."""
        return bool(self.same or self.ignore_case or self.trim or self.read_as or self.ids)

    def option(self, name: str) -> Any:
        """The value in force, or `None`."""
        return getattr(self, name) if name in _FIELDS else self.others.get(OPTIONS[name].name)

    def with_options(self, values: Mapping[str, Any], **more: Any) -> "Policy":
        fields = {name: value for name, value in values.items() if name in _FIELDS}
        others = {name: value for name, value in values.items() if name not in _FIELDS}
        return replace(self, **fields, others=self.others | others, **more)

    def origin(self, *options: str) -> str | None:
        """The rule that owns the first of these options that has an owner."""
        return next((self.owners[name].origin for name in options if name in self.owners), None)


_FIELDS = frozenset(Policy.__struct_fields__)
_FOLDED = ("epsilon", "relative", "class", "mask", "ids", "namespace", "issue")
"""Options that are in a policy under another name, or not at all."""


def option_behind(setting: str) -> Option:
    """The row for one of the names that `settings` gives."""
    return SETTINGS.get(setting) or OPTIONS[setting]


def below(policy: Policy) -> Policy:
    """What a place hands down to those directly in it."""
    ended = {name for name in policy.owners if not option_behind(name).inherited} - {"compare"}
    if policy.compare not in (None, "exact", "ignore"):
        ended.add("compare")
    if not ended and not policy.lasting:
        return policy
    if policy.compare == "facts":
        policy = replace(policy, in_fact=True)
        ended |= {name for name in policy.owners if option_behind(name).numeric}
    return replace(without_options(policy, ended), lasting=policy.lasting and below(policy.lasting))


def refine(policy: Policy, rules: Sequence[Rule], purpose: Purpose, where: str) -> Policy:
    """`policy` under the rules that are on one place, which `where` names for an error."""
    if not rules:
        return policy
    lasting = policy.lasting
    if lasting or any(rule.issue for rule in rules):
        lasting = refine(lasting or policy, [r for r in rules if not r.issue], purpose, where)
    for _, peers in groupby(sorted(rules, key=rank), rank):
        policy = _apply(policy, list(peers), purpose, where)
    return lasting if lasting and lasting.hard else replace(policy, lasting=lasting)


def rank(rule: Rule) -> tuple[bool, ...]:
    """Among rules for one place, the higher rank wins."""
    is_built_in = isinstance(rule, BuiltInRule)
    return is_built_in, bool(rule.issue), bool(rule.suite), bool(rule.table), bool(rule.output)


def tolerance_of(scoped: Rule | Check) -> Tolerance | None:
    if isinstance(scoped, Rule) and scoped.compare == "timestamp":
        return None
    epsilon = CLASS_EPSILON.get(scoped.class_ or "") if scoped.epsilon is None else scoped.epsilon
    if epsilon is None and scoped.relative is None:
        return None
    return Tolerance.of(epsilon or ZERO, scoped.relative or ZERO)


def is_exact(rule: Rule) -> bool:
    return bool(rule.compare == "exact" or rule.class_ == "constraint")


def is_hard(scoped: Rule | Check) -> bool:
    """Whether no exception can accept a difference under it."""
    return bool(scoped.hard) or scoped.class_ == "constraint"


def names_ids(rule: Rule) -> bool:
    return bool(rule.compare == "id" or rule.ids)


def respells(rule: Rule) -> bool:
    """Whether a rule makes `Policy.respells` true."""
    return bool(rule.same or rule.ignore_case or rule.trim or rule.ids or rule.compare in READINGS)


def revives(rule: Rule) -> bool:
    """Whether a rule can bring a place back that a wider rule ignores."""
    return rule.compare not in (None, "ignore") or is_hard(rule)


def settings(rule: Rule) -> dict[str, Any]:
    """The options that a rule sets, by their names in a `Policy`. Masks and `ids` add up."""
    found = {name: value for name, value in rule.options.items() if name not in _FOLDED}
    if (tolerance := tolerance_of(rule)) or is_exact(rule):
        found["tolerance"] = tolerance
    if rule.class_ == "constraint":
        found["hard"] = True
    if rule.compare in READINGS:
        found["read_as"] = rule.compare
    if rule.compare == "timestamp" and rule.epsilon is not None:
        found["seconds"] = rule.epsilon
    return found


def _apply(policy: Policy, peers: list[Rule], purpose: Purpose, where: str) -> Policy:
    if any(map(is_exact, peers)):
        ended = [n for n in policy.owners if option_behind(n).ends_at_exact(policy.option(n))]
        policy = replace(without_options(policy, ended), masks=(), ids=(), compare="exact")
    values: dict[str, Any] = {}
    owners: dict[str, Rule] = {}
    for rule in peers:
        for name, value in settings(rule).items():
            if name in owners:
                raise _two_owners(owners[name], rule, name, where)
            values[name], owners[name] = value, rule
    for name in [name for name in values if not _is_in_force(option_behind(name), policy, purpose)]:
        del values[name], owners[name]
    if purpose is Purpose.REPEAT_EXACT and values.get("tolerance"):
        values["tolerance"] = BY_VALUE
    masks = [(re.compile(mask), rule.origin) for rule in peers for mask in rule.mask or ()]
    ids = [
        IdPattern(re.compile(regex), rule.namespace or "", rule.origin)
        for rule in peers
        for regex in rule.ids or ()
    ]
    return policy.with_options(
        values,
        masks=(*policy.masks, *masks),
        ids=(*policy.ids, *ids),
        owners=policy.owners | owners,
    )


def _is_in_force(option: Option, policy: Policy, purpose: Purpose) -> bool:
    if policy.in_fact and option.numeric:
        return False
    return option.between_runs or purpose is Purpose.BASELINE


def without_options(policy: Policy, options: Iterable[str]) -> Policy:
    """The policy as if no rule had set these options."""
    cleared = dict.fromkeys(options)
    owners = {name: rule for name, rule in policy.owners.items() if name not in cleared}
    return policy.with_options(cleared, owners=owners)


def _two_owners(first: Rule, second: Rule, option: str, where: str) -> ConfigError:
    what = "the tolerance" if option == "tolerance" else f"`{option}`"
    return ConfigError(
        f"{first.origin} and {second.origin} both set {what} for {where}. "
        "Remove one, or narrow one with `output`, `suite` or a more exact place."
    )

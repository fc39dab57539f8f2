"""Keeping a project's general rules away from the outputs that release 0.1 compared as bytes.

Such a rule was written when it could not reach them, so an upgrade would loosen the project unseen.
"""

from collections.abc import Iterable, Iterator, Sequence
from glob import escape

from msgspec.structs import asdict, replace

from harness.formats.built_in import BUILT_IN, archives_around, folders_around, row_by_suffix
from harness.rules import Encodings, Option, Rule, Tolerances, in_scope


class ConfinedRule(Rule, frozen=True, kw_only=True):
    """A rule of a project without `strict`. It frees such an output only if it names it."""


def confined(tolerances: Tolerances) -> Tolerances:
    rules = tuple(ConfinedRule(**asdict(rule)) for rule in tolerances.rules)
    return replace(tolerances, rules=rules)


def reaching(rules: Iterable[Rule], name: str, *, ignored: bool) -> Iterator[Rule]:
    """What is in force of these rules in one output that was bytes.

    If it is `ignored`, only a rule that names it can bring a place in it back.
    """
    member = bool(archives_around(name))
    for rule in rules:
        globs = [glob for glob in rule.output if in_scope(name, (glob,))]
        if (kept := _in_force(rule, globs, member)) is rule or not (ignored and rule.places):
            yield kept


def reaching_any(rules: Iterable[Rule], *, members: bool) -> list[Rule]:
    """As `reaching`, for all such outputs, or else for all members of archives."""
    return [
        _in_force(replace(rule, output=globs), globs, members)
        for rule in rules
        for globs in [rule.output[n : n + 1] for n in range(len(rule.output) or 1)]
    ]


def former_bytes(names: Sequence[str] | None, rules: Iterable[Rule]) -> list[str]:
    """Those of these outputs that were bytes. For `None`, globs for any that a rule could meet."""
    if names is None:
        suffixes = [suffix for row in BUILT_IN.values() for suffix in row.suffixes]
        spelt = [glob for rule in rules for glob in rule.output]
        names = [*(f"*{suffix}" for suffix in suffixes), *spelt]
        names += [archive for glob in spelt for archive in archives_around(glob)]
    return [name for name in names if row_by_suffix(name).was_bytes]


def leads_into(glob: str, archive: str) -> bool:
    """Whether a glob is for members of this archive, as `*.zip/a.json` is and `*.json` is not."""
    return any(_names(part, False) and in_scope(archive, (part,)) for part in folders_around(glob))


def handed_down(rule: Rule, archive: str) -> Rule:
    """What a rule that covers an archive says of its members."""
    rule = rule.keeping(lambda option: option.name != "format")
    if any(_names(glob, False) and in_scope(archive, (glob,)) for glob in rule.output):
        return replace(rule, output=(f"{escape(archive)}/*",))
    return rule


def _in_force(rule: Rule, globs: Sequence[str], member: bool) -> Rule:
    if not isinstance(rule, ConfinedRule) or rule.table or any(_names(g, member) for g in globs):
        return rule
    return rule.keeping(lambda option: _held_for_bytes(rule, option, member))


def _names(glob: str, member: bool) -> bool:
    """`*` names nothing, and `*.json` was not written for what an archive holds."""
    return bool(archives_around(glob) if member else glob.strip("*?/."))


def _held_for_bytes(rule: Rule, option: Option, member: bool) -> bool:
    """Whether an option frees nothing that it did not free in release 0.1."""
    value = rule.options[option.name]
    if (option.name, value) == ("compare", "ignore"):
        return not rule.places and not member
    if isinstance(value, Encodings):
        return False
    return (option.name, value) == ("class", "constraint") or not option.ends_at_exact(value)

"""Whether freedoms start to reach the outputs that release 0.1 compared as bytes.

They do when `strict` is turned on, and when a rule that was for every output comes to name one.
"""

from collections.abc import Iterator, Sequence

from msgspec.structs import asdict, replace

from harness.formats import former_bytes, reaching_any, row_by_suffix
from harness.gate.loosening.rules import looser_rules
from harness.gate.loosening.state import Loosening
from harness.rules import Rule, globs_may_meet


def all_looser_rules(
    suite: str, old: Sequence[Rule], new: Sequence[Rule], outputs: Sequence[str] | None
) -> list[Loosening]:
    """As `looser_rules`, with what is looser only in those outputs."""
    found = {each.subject: each for each in looser_rules(suite, old, new, outputs)}
    for each in _in_former_bytes(suite, old, new, outputs):
        found.setdefault(each.subject, each)
    return list(found.values())


def _in_former_bytes(
    suite: str, old: Sequence[Rule], new: Sequence[Rule], outputs: Sequence[str] | None
) -> Iterator[Loosening]:
    files = former_bytes(outputs, [*old, *new])
    asked = [glob for r in (*old, *new) if r.format == "archive" for glob in r.output or ("*",)]
    inside = [f"{name}/*" for name in files if row_by_suffix(name).has_members]
    inside += [f"{glob}/*" for glob in asked]
    for names, members, what in (
        (files, False, "outputs such as YAML, Parquet and images"),
        (inside, True, "the members of archives"),
    ):
        sides = [_into_archives(rules, asked) if members else rules for rules in (old, new)]
        before, now = (reaching_any(rules, members=members) for rules in sides)
        for each in looser_rules(suite, before, now, names) if names else ():
            why = "which a rule reaches only under `strict` or by naming them"
            yield replace(each, words=f"{each.words}, now also in {what}, {why}")


def _into_archives(rules: Sequence[Rule], asked: list[str]) -> list[Rule]:
    """A rule for an archive is for its members. `asked` names archives of any other suffix."""

    def inner(glob: str) -> str:
        is_archive = row_by_suffix(glob).has_members or any(globs_may_meet(glob, a) for a in asked)
        return f"{glob}/*" if is_archive and not glob.endswith("*") else glob

    moved = [replace(rule, output=tuple(map(inner, rule.output))) for rule in rules]
    # A project that asks for archives has opted in, so none of its rules is taken to be confined.
    return [Rule(**asdict(rule)) for rule in moved] if asked else moved

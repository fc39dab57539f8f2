"""Adding and removing an exception's rules in `tolerances.toml`, leaving the rest as it is."""

import glob
import re
from collections.abc import Collection
from decimal import Decimal

import tomlkit
from msgspec.structs import replace

from harness.config import TOLERANCES, Project, parse_tolerances
from harness.errors import ConfigError
from harness.formats import Rulebook, format_named, same_within
from harness.model import Difference, Kind
from harness.rules import Rule
from harness.verdict import OUTCOME
from harness.waivers.locating import needs_output
from harness.waivers.selectors import Selector

_NEW_FILE = "version = 1\n"
_BY_HAND = f"{TOLERANCES} is laid out in a way that cannot be edited safely. Use [[rule]] tables."


def tolerances_text(project: Project) -> str:
    """With its own line ends and byte-order mark."""
    path = project.root / TOLERANCES
    return path.read_bytes().decode() if path.exists() else _NEW_FILE


def is_within(found: Difference, epsilon: Decimal) -> bool:
    both = found.legacy_json is not None and found.rewrite_json is not None
    relaxed = replace(found, epsilon=epsilon or Decimal("1e-300"))
    movable = both and found.kind in (Kind.CHANGED, Kind.TYPE) and found.output != OUTCOME
    return movable and same_within(found.legacy_json, found.rewrite_json, relaxed)


def scopes_for(
    project: Project, found: list[tuple[str, Difference]], selector: Selector
) -> list[dict[str, object]]:
    """A rule for each suite and place, written as the output's format names its places."""
    books = {suite: Rulebook(project.tolerances, suite=suite) for suite in project.suites}
    places = {
        (suite, *_place(books[suite].for_output(each.output).format, each, path))
        for suite, each in found
        for path in selector.paths
        if len(selector.paths) == 1
        or Selector(paths=(path,)).takes(each, each.pattern)
        or needs_output(path, each, books[suite])
    }
    names = list(selector.outputs)
    if not names and any(books[suite].was_bytes(each.output) for suite, each in found):
        names = sorted({glob.escape(each.output) for _, each in found})  # Or it may not reach them.
    outputs = {"output": names} if names else {}
    return [
        {"suite": suite, **outputs, **({"table": table} if table else {}), kind: place}
        for suite, table, kind, place in sorted(places)
    ]


def reach_in_words(scopes: list[dict[str, object]]) -> str:
    """Where the rules for these scopes hold, which is more than the differences that were seen."""
    wording = {"path": "at `{}`", "column": "in every row of `{}`", "select": "within `{}`"}
    places = {
        wording[kind].format(s[kind]) + (f" of the table `{s['table']}`" if "table" in s else "")
        for s in scopes
        for kind in wording
        if kind in s
    }
    return " and ".join(sorted(places))


def _place(format: str, found: Difference, asked: str) -> tuple[str, str, str]:
    """The glob of its table, or nothing; the kind of place; and the place."""
    if place := format_named(format).place_of(found, asked):
        return glob.escape(format_named(format).table_of(found) or ""), *place
    raise ConfigError(
        f"a rule cannot name `{found.path}` in {found.output}. Leave out --epsilon to pin it."
    )


def with_rule(text: str, table: dict[str, object]) -> str:
    end = "\r\n" if "\r\n" in text else "\n"
    lines = [f"{key} = {_as_toml(value)}" for key, value in table.items()]
    added = end.join(["", "[[rule]]", *lines, ""])
    edited = text + ("" if text.endswith("\n") else end) + added
    if len(rules_in(edited)) != len(rules_in(text)) + 1:
        raise ConfigError(_BY_HAND)
    return edited


def without_rules(text: str, doomed: Collection[Rule]) -> str:
    """A comment below a rule's last key stays: it is more likely about the next one."""
    lines, left = text.split("\n"), len(rules_in(text)) - len(doomed)
    if not all(re.search(r":[0-9]+$", rule.origin) for rule in doomed):
        raise ConfigError(_BY_HAND)
    for start in sorted((int(rule.origin.rpartition(":")[2]) - 1 for rule in doomed), reverse=True):
        stop = _end_of_table(lines, start)
        del lines[start - (not lines[start - 1].strip()) : stop]
    edited = "\n".join(lines)
    if len(rules_in(edited)) != left:
        raise ConfigError(_BY_HAND)
    return edited


def rules_in(text: str) -> tuple[Rule, ...]:
    return parse_tolerances(text.removeprefix("\ufeff"), TOLERANCES).rules


def _end_of_table(lines: list[str], start: int) -> int:
    header = re.compile(r"""\s*\[\[\s*["']?(rule|check)["']?\s*]]""")
    stop = next((n for n in range(start + 1, len(lines)) if header.match(lines[n])), len(lines))
    while not lines[stop - 1].strip() or lines[stop - 1].lstrip().startswith("#"):
        stop -= 1
    return stop


def _as_toml(value: object) -> str:
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    return str(value).lower() if isinstance(value, Decimal) else tomlkit.item(value).as_string()

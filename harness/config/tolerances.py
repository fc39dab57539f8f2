"""Reading `tolerances.toml`."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from msgspec import Struct

from harness.config.schema import parse_toml, read_text, require_version, take_extra, validate
from harness.errors import ConfigError
from harness.formats import format_faults, load_options, with_own_outputs
from harness.rules import OPTIONS, Check, Rule, Tolerances, check_faults, rule_faults


class TolerancesFile(Struct):
    """The top of `tolerances.toml`, before its entries are read."""

    version: int
    rule: tuple[Any, ...] = ()
    check: tuple[Any, ...] = ()


def load_tolerances(path: Path, label: str | None = None) -> Tolerances:
    label = label or str(path)
    return parse_tolerances(read_text(path, label), label)


def parse_tolerances(text: str, label: str) -> Tolerances:
    data = parse_toml(text, label)
    require_version(data, label)
    file = validate(data, TolerancesFile, label)
    return Tolerances(
        tuple(map(make_rule, file.rule, _origins(text, "rule", len(file.rule), label))),
        tuple(map(make_check, file.check, _origins(text, "check", len(file.check), label))),
    )


def make_rule(table: object, origin: str) -> Rule:
    """A validated rule. `origin` is where it was written, such as `tolerances.toml:9`."""
    if isinstance(table, Mapping):
        load_options(table.keys() - {*Rule.__struct_fields__})
    scope, options = take_extra(table, {name: o.type for name, o in OPTIONS.items()}, origin)
    rule = validate(scope, Rule, origin, known=OPTIONS, origin=origin, options=options)
    _refuse(chain(_empty_scopes(table), rule_faults(rule), format_faults(rule)), origin)
    return with_own_outputs(rule)


def make_check(table: object, origin: str) -> Check:
    check = validate(table, Check, origin, origin=origin)
    _refuse(chain(_empty_scopes(table), check_faults(check)), origin)
    return check


def _refuse(faults: Iterator[str], origin: str) -> None:
    if fault := next(faults, None):
        raise ConfigError(f"{origin}: {fault}")


def _empty_scopes(table: Any) -> Iterator[str]:
    """`path = []` would otherwise mean everywhere, the opposite of what it says."""
    for name in ("suite", "output", "table", "case", "path", "column", "select"):
        if table.get(name) == [] or (table.get(name) == "" and name != "column"):
            yield f"`{name}` is empty. Name something, or remove it to mean everywhere."


def _origins(text: str, name: str, count: int, label: str) -> list[str]:
    header = re.compile(rf"""\s*\[\[\s*["']?{name}["']?\s*]]""")
    lines = [number for number, line in enumerate(text.split("\n"), 1) if header.match(line)]
    if len(lines) != count:
        return [f"{label}: {name} {index + 1}" for index in range(count)]
    return [f"{label}:{line}" for line in lines]

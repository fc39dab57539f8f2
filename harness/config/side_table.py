"""Reading a side's table in `harness.toml`, over the file's defaults for that side."""

import re
import shlex
from collections.abc import Collection, Mapping
from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from harness.config.calls import FUNCTION, JSON_PLACEHOLDER, check_calls
from harness.config.schema import take_extra, validate
from harness.config.service_sides import service_side
from harness.config.settings import Side, Suite
from harness.errors import ConfigError
from harness.model import SideName
from harness.system.plugins import DRIVER_PLUGINS, plugin_names

_OF_ONE_EXECUTION = re.compile(
    r"(?<!\$)\{(input|text|output|case|seed|tmp|port|database|\*?json(\.[^{}]+)?)\}"
)


def read_side(
    name: SideName, defaults: dict[str, Any], own: dict[str, Any], suite: Suite, where: str
) -> Side:
    """The side as it runs: of one kind, with its commands split and its arguments filled in."""
    where = f"{where}: `{name}`"
    table = _with_defaults(own, defaults)
    side = as_side(table, where)
    if len(side.kinds) != 1:
        raise ConfigError(
            f"{where} needs exactly one of `{name}.command`, `{name}.function` "
            f"and `{name}.service`."
        )
    probes = {key: _words(probe, f"{where}: probe `{key}`") for key, probe in side.probes.items()}
    side = replace(side, probes=probes, **split_steps(side, ("build", "setup", "teardown"), where))
    _check_build(side, where)
    if side.plugin:
        return side
    if side.service is not None:
        side = service_side(side, own, where)
        return side if side.command is None else replace(side, command=_words(side.command, where))
    if side.command is not None:
        if own.keys() & {"args", "kwargs"}:
            raise ConfigError(f"{where}: `args` and `kwargs` are for functions. Use `command`.")
        return replace(side, command=_words(side.command, where), args=None, kwargs=None)
    if not FUNCTION.fullmatch(side.function or ""):
        raise ConfigError(f'{where}: write `function` as "module:name" or "module:Class().method".')
    if "stdin" in own:
        raise ConfigError(f"{where}: `stdin` is for commands. Give a function its input in `args`.")
    return _with_arguments(side, suite, where)


def _check_build(side: Side, where: str) -> None:
    if found := _OF_ONE_EXECUTION.search(" ".join(side.build or ())):
        raise ConfigError(
            f"{where}: `build` runs once for all cases, so it has no {found[0]}. "
            "Use `setup` for what each case needs."
        )


def as_side(table: object, where: str) -> Side:
    """Checks only the keys and their types, so a table of defaults need not be a whole side."""
    plugins = kind_keys(table if isinstance(table, Mapping) else ()) - {*Side.__struct_fields__}
    rest, plugin = take_extra(table, dict.fromkeys(plugins, Any), where)
    return validate(rest, Side, where, plugin=plugin)


def kind_keys(keys: Collection[str]) -> set[str]:
    """Those of a side's keys that say what kind of side it is."""
    unusual = {*keys} - {*Side.__struct_fields__}
    plugins = plugin_names(DRIVER_PLUGINS) if unusual else ()
    return {*keys} & {"command", "function", "service", *plugins}


def _with_defaults(own: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    if kind_keys(own):
        defaults = {key: defaults[key] for key in defaults.keys() - kind_keys(defaults)}
    tables = {key: defaults.get(key, {}) | own.get(key, {}) for key in ("env", "probes")}
    return defaults | own | tables


def _with_arguments(side: Side, suite: Suite, where: str) -> Side:
    args = suite.args if side.args is None else side.args
    kwargs = suite.kwargs if side.kwargs is None else side.kwargs
    for key, template in (("args", args), ("kwargs", kwargs)):
        is_own = getattr(side, key) is not None
        check_calls(template, key, where if is_own else where.rpartition(": ")[0])
    if isinstance(kwargs, str):
        if not JSON_PLACEHOLDER.fullmatch(kwargs):
            raise ConfigError(
                f'{where}: write `kwargs` as a table, "{{json}}" or "{{json.field}}".'
            )
        return replace(side, args=tuple(_floats(list(args or ()))), kwargs=kwargs, stdin=None)
    if args is None:
        takes_input = suite.corpus and "{input}" not in (kwargs or {}).values()
        args = ("{input}",) if takes_input else ()
    return replace(side, args=tuple(_floats(list(args))), kwargs=_floats(kwargs or {}), stdin=None)


def _floats(value: Any) -> Any:
    """TOML's numbers are read as decimals, but a function expects Python's floats."""
    if isinstance(value, list):
        return [_floats(item) for item in value]
    if isinstance(value, dict):
        return {key: _floats(item) for key, item in value.items()}
    return float(value) if isinstance(value, Decimal) else value


def split_steps(owner: Side | Suite, keys: tuple[str, ...], where: str) -> dict[str, Any]:
    """Each of these commands as its words. An empty list takes back a side's default."""
    commands = {key: getattr(owner, key) for key in keys}
    return {
        key: None if command in (None, ()) else _words(command, f"{where}: `{key}`")
        for key, command in commands.items()
    }


def _words(command: tuple[str, ...] | str, where: str) -> tuple[str, ...]:
    try:
        words = tuple(shlex.split(command)) if isinstance(command, str) else command
    except ValueError as error:
        raise ConfigError(f"{where}: cannot split the command ({error}). Write a list.") from None
    if not words:
        raise ConfigError(f"{where}: the command is empty. Name a program.")
    if isinstance(command, str) and {"|", "&&", "||", ">", ">>", "<"} & set(command.split()) & {
        *words
    }:
        raise ConfigError(
            f"{where}: a command is not given to a shell, so pipes and redirections do nothing. "
            'Write ["sh", "-c", "…"], or a list if they are meant as plain arguments.'
        )
    return words

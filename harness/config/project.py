"""Finding and reading `harness.toml`."""

import os
import re
import shlex
from collections.abc import Collection, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from harness.config.calls import FUNCTION, JSON_PLACEHOLDER, check_calls
from harness.config.database_sides import with_databases
from harness.config.lines import with_line
from harness.config.observing import check_observe, made_strict
from harness.config.schema import parse_toml, read_text, require_version, take_extra, validate
from harness.config.service_sides import service_side, with_services
from harness.config.settings import Project, Seed, Side, Suite
from harness.config.slowdown import check_slowdown
from harness.config.tolerances import load_tolerances
from harness.errors import ConfigError, did_you_mean
from harness.formats import confined
from harness.model import Doubt, SideName
from harness.rules import Tolerances
from harness.system.plugins import DRIVER_PLUGINS, plugin_names

CONFIG = "harness.toml"
TOLERANCES = "tolerances.toml"

SUITE_NAME = re.compile(r"\w[\w.-]*")
_OF_ONE_EXECUTION = re.compile(
    r"(?<!\$)\{(input|text|output|case|seed|tmp|port|database|\*?json(\.[^{}]+)?)\}"
)
_DIMENSION = re.compile(r"python|platform|(packages|probes)\..+")


class ProjectFile(Struct):
    """The top of `harness.toml`, before its tables are read."""

    version: int
    seed: Seed = 42
    strict: bool = False
    legacy: dict[str, Any] = {}
    rewrite: dict[str, Any] = {}
    suite: dict[str, Any] = {}


def find_config(start: Path) -> Path | None:
    candidates = (folder / CONFIG for folder in (start, *start.parents))
    return next((path for path in candidates if path.is_file()), None)


def load_project(config: str | os.PathLike[str] | None = None) -> Project:
    """`config` is a `harness.toml` or its folder; by default, the nearest one here or above."""
    path = _config_path(config)
    text = read_text(path, path.name)
    data = parse_toml(text, path.name)
    require_version(data, path.name)
    file = validate(data, ProjectFile, path.name)
    _as_side(file.legacy, f"{path.name}: [legacy]")
    _as_side(file.rewrite, f"{path.name}: [rewrite]")
    suites = {name: _checked_suite(name, file, path.name, text) for name in file.suite}
    rules = path.with_name(TOLERANCES)
    tolerances = load_tolerances(rules, TOLERANCES) if os.path.lexists(rules) else Tolerances()
    if not file.strict:
        tolerances = confined(tolerances)
    project = Project(config=path, seed=file.seed, suites=suites, tolerances=tolerances)
    return made_strict(project) if file.strict else project


def _config_path(config: str | os.PathLike[str] | None) -> Path:
    if config is None:
        found = find_config(Path.cwd())
        if found is None:
            raise ConfigError(
                f"no {CONFIG} in {Path.cwd()} or above. "
                "Start one with `harness init`, or name one with --config."
            )
        return found
    path = Path(config, CONFIG) if Path(config).is_dir() else Path(config)
    if not path.is_file():
        raise ConfigError(f"{path}: no such file. Check the path given for the configuration.")
    return path.parent.resolve() / path.name


def _checked_suite(name: str, file: ProjectFile, label: str, text: str) -> Suite:
    where = f"{label}: [suite.{name}]"
    try:
        suite = with_databases(_suite(name, file.suite[name], file, where), where)
        check_observe(suite, where)
        _check_pairs(suite.pairs, where)
        check_slowdown(suite, where)
    except ConfigError as error:
        raise ConfigError(with_line(str(error), label, text, name)) from None
    return suite


def _check_pairs(pairs: dict[str, str], where: str) -> None:
    names = [*pairs, *pairs.values()]
    for name in names:
        if not name or names.count(name) > 1 or "*" in name:
            raise ConfigError(
                f"{where}: `pairs` cannot have `{name}`. Give each output's whole name, and only "
                'once, as in `pairs = { "out.csv" = "out.parquet" }`.'
            )


def _suite(name: str, table: object, file: ProjectFile, where: str) -> Suite:
    if not SUITE_NAME.fullmatch(name):
        raise ConfigError(f"{where}: use only letters, digits, `_`, `-` and `.` in a suite's name.")
    if not isinstance(table, Mapping):
        raise ConfigError(f"{where}: expected a table. Put the suite's keys under this header.")
    for key in table.keys() & {"strict", "seed"}:
        raise ConfigError(f"{where}: `{key}` is for the whole project. Move it above every table.")
    if "build" in table:
        raise ConfigError(f"{where}: `build` belongs to one side. Write `rewrite.build`.")
    for side in ("legacy", "rewrite"):
        _as_side(table.get(side, {}), f"{where}: `{side}`")
    suite = validate({**table, "legacy": {}, "rewrite": {}}, Suite, where, name=name)
    suite = replace(suite, **_steps(suite, ("setup", "teardown"), where))
    _check_suite(suite, where)
    _check_baseline(suite, where)
    _check_answers(suite, where)
    rewrite = _side("rewrite", file.rewrite, table.get("rewrite", {}), suite, where)
    if suite.baseline == "expected":
        if "legacy" in table:
            raise ConfigError(
                f'{where}: baseline = "expected" has no legacy side. Remove `legacy`.'
            )
        return with_services(replace(suite, legacy=None, rewrite=rewrite), where)
    own = table.get("legacy", {})
    retired = suite.baseline == "snapshot" and not _kind_keys([*own, *file.legacy])
    legacy = None if retired else _side("legacy", file.legacy, own, suite, where)
    return with_services(replace(suite, legacy=legacy, rewrite=rewrite), where)


def _check_suite(suite: Suite, where: str) -> None:
    if not suite.timeout.is_finite() or suite.timeout <= 0:
        raise ConfigError(f"{where}: `timeout` must be a number of seconds above 0.")
    if not suite.ok_codes:
        raise ConfigError(f"{where}: `ok_codes` is empty. List at least one exit code.")
    for code in suite.ok_codes:
        if str(code) in map(str, suite.rejects):
            raise ConfigError(f"{where}: {code} is in both `ok_codes` and `rejects`. Choose one.")
    if isinstance(suite.result, str) and {"", ".", ".."} & set(suite.result.split("/")):
        raise ConfigError(f'{where}: `result` must be a file name, such as "result.html".')
    if suite.cases is not None and not suite.corpus:
        raise ConfigError(f"{where}: `cases` needs a `corpus` folder to look in. Add one.")
    if suite.in_place and not suite.corpus:
        raise ConfigError(f"{where}: `in_place` needs a `corpus` to copy from. Add one.")


def _check_answers(suite: Suite, where: str) -> None:
    for name, reason in suite.no_doubt.items():
        if name not in set(Doubt):
            hint = did_you_mean(name, map(str, Doubt), f". Use one of {', '.join(Doubt)}.")
            raise ConfigError(f"{where}: `no_doubt`: unknown doubt `{name}`{hint}")
        if not reason.strip():
            raise ConfigError(f"{where}: `no_doubt`: `{name}` has no reason. Say why it is meant.")


def _check_baseline(suite: Suite, where: str) -> None:
    for dimension in suite.parity:
        if not _DIMENSION.fullmatch(dimension):
            known = ["python", "platform", "packages.NAME", "probes.NAME"]
            hint = did_you_mean(dimension, known, f". Use one of {', '.join(known)}.")
            raise ConfigError(f"{where}: `parity`: unknown dimension `{dimension}`{hint}")
    if suite.baseline == "expected" and (suite.parity or suite.result is False or not suite.corpus):
        raise ConfigError(
            f'{where}: baseline = "expected" needs a .jsonl `corpus` and a `result`, '
            "and has no second side for `parity`. Correct those keys."
        )


def _side(
    name: SideName, defaults: dict[str, Any], own: dict[str, Any], suite: Suite, where: str
) -> Side:
    where = f"{where}: `{name}`"
    table = _with_defaults(own, defaults)
    side = _as_side(table, where)
    if len(side.kinds) != 1:
        raise ConfigError(
            f"{where} needs exactly one of `{name}.command`, `{name}.function` "
            f"and `{name}.service`."
        )
    probes = {key: _words(probe, f"{where}: probe `{key}`") for key, probe in side.probes.items()}
    side = replace(side, probes=probes, **_steps(side, ("build", "setup", "teardown"), where))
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


def _as_side(table: object, where: str) -> Side:
    plugins = _kind_keys(table if isinstance(table, Mapping) else ()) - {*Side.__struct_fields__}
    rest, plugin = take_extra(table, dict.fromkeys(plugins, Any), where)
    return validate(rest, Side, where, plugin=plugin)


def _kind_keys(keys: Collection[str]) -> set[str]:
    """Those of a side's keys that say what kind of side it is."""
    unusual = {*keys} - {*Side.__struct_fields__}
    plugins = plugin_names(DRIVER_PLUGINS) if unusual else ()
    return {*keys} & {"command", "function", "service", *plugins}


def _with_defaults(own: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    if _kind_keys(own):
        defaults = {key: defaults[key] for key in defaults.keys() - _kind_keys(defaults)}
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


def _steps(owner: Side | Suite, keys: tuple[str, ...], where: str) -> dict[str, Any]:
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

"""Every format, built in or installed. Each is loaded when it is first needed."""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from typing import Any, get_args

from msgspec.structs import replace

from harness.errors import ConfigError, did_you_mean
from harness.formats.base import ComparatorFormat, Format
from harness.formats.built_in import BUILT_IN, name_by_suffix
from harness.rules import OPTIONS, Option, PlaceKind, Policy, Rule
from harness.system.plugins import FORMAT_PLUGINS, load_plugin, plugin_names

_PLUGIN = " (plugin)"
_loaded: dict[str, Format[Any]] = {}


def format_named(name: str) -> Format[Any]:
    if name in BUILT_IN and name not in _loaded:
        module, attribute = BUILT_IN[name].source.split(":")
        add_format(name, getattr(import_module(f"harness.formats.{module}"), attribute))
    plugin = name.removesuffix(_PLUGIN)
    return _loaded.get(name) or add_format(name, load_plugin(FORMAT_PLUGINS, plugin))


def format_of(file_name: str) -> Format[Any]:
    """Only a built-in one, so that installing a plugin changes no verdict."""
    return format_named(name_by_suffix(file_name))


def format_for(output: str, asked: str | None, policy: Policy) -> Format[Any]:
    format = format_named(_plugin_first(asked)) if asked else format_of(output)
    return format_named("json") if (format.name, policy.compare) == ("text", "json") else format


def add_format(name: str, factory: Any) -> Format[Any]:
    """Makes a class of `Format` or `Comparator` known under a name, once it is found sound."""
    try:
        made = factory()
        if not all(callable(getattr(made, method, None)) for method in ("read", "compare")):
            raise TypeError("it needs the methods `read` and `compare`")
        format = made if isinstance(made, Format) else ComparatorFormat(made)
        _require_sound(format)
    except Exception as error:
        raise ConfigError(f"the format `{name}` cannot be used: {error}. Correct it.") from error
    format.name = name
    OPTIONS.update({option.name: option for option in format.options})
    return _loaded.setdefault(name, format)


def load_options(names: Iterable[str]) -> None:
    """Loads the formats that own these options. Those of plugins can only be found by trying."""
    if not (unknown := set(names) - OPTIONS.keys()):
        return
    for name, row in BUILT_IN.items():
        if not (unknown - OPTIONS.keys()).isdisjoint(row.options):
            format_named(name)
    if unknown - OPTIONS.keys():  # A misspelt option is corrected from among all of them.
        with_options = (name for name, row in BUILT_IN.items() if row.options)
        for name in [*plugin_names(FORMAT_PLUGINS), *with_options]:
            if unknown - OPTIONS.keys():
                format_named(_plugin_first(name))


def every_format(*, with_plugins: bool) -> dict[str, Format[Any]]:
    """Each loaded, by the name that a rule gives it."""
    if not with_plugins:
        return {name: format_named(name) for name in BUILT_IN}
    return {name: format_named(_plugin_first(name)) for name in _all_names()}


def format_fault(name: str) -> str | None:
    if name in BUILT_IN or name in _loaded or name in (known := _all_names()):
        return None
    return (
        f"unknown format `{name}`{did_you_mean(name, known)} "
        f"Use one of {', '.join(known)}, or install the package that provides it."
    )


def format_faults(rule: Rule) -> Iterator[str]:
    """What is wrong with a rule, of the things that depend on a format."""
    if rule.format is not None and (fault := format_fault(rule.format)):
        yield fault
    elif rule.key and not rule.why.strip():
        names = [rule.format] if rule.format else list(map(name_by_suffix, rule.output))
        if rule.path or {"json", "jsonl"} & {*names}:
            yield '`key` needs a reason. Add `why = "…"` to this rule.'


def with_own_outputs(rule: Rule) -> Rule:
    """A rule that asks for a plugin and names no output is for the plugin's suffixes."""
    if rule.output or rule.format is None or (name := _plugin_first(rule.format)) in BUILT_IN:
        return rule
    return replace(rule, output=tuple(f"*{end}" for end in format_named(name).suffixes))


def _require_sound(format: Format[Any]) -> None:
    if not set(format.places) <= set(get_args(PlaceKind)):
        raise TypeError("`places` must be a tuple of path, column or select")
    if isinstance(format.suffixes, str) or not all(s[:1] in ("", ".") for s in format.suffixes):
        raise TypeError('`suffixes` must be a tuple such as (".ini",)')
    for option in format.options:
        if not isinstance(option, Option):
            raise TypeError("`options` must be a tuple of `Option`")
        taken = {*Rule.__struct_fields__, *Policy.__struct_fields__}
        if option.name in taken or OPTIONS.get(option.name, option) != option:
            raise TypeError(f"the name of its option `{option.name}` is taken")


@cache
def _plugin_first(name: str) -> str:
    """A project that asks for its own `yaml` plugin keeps it, though one is built in by now."""
    hidden = name in BUILT_IN and BUILT_IN[name].was_bytes and name in plugin_names(FORMAT_PLUGINS)
    return name + _PLUGIN if hidden else name


def _all_names() -> list[str]:
    return [*BUILT_IN, *plugin_names(FORMAT_PLUGINS)]

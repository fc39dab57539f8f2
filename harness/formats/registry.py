"""Every format, built in or installed. Each is loaded when it is first needed."""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from pathlib import PurePosixPath
from typing import Any, get_args

from msgspec.structs import replace

from harness.errors import ConfigError, did_you_mean
from harness.formats.base import ComparatorFormat, Format
from harness.model import OBSERVED_OUTPUTS
from harness.rules import OPTIONS, Option, PlaceKind, Policy, Rule
from harness.system.plugins import FORMAT_PLUGINS, load_plugin, plugin_names

BUILT_IN = {
    "json": "json_data:JsonFormat",
    "jsonl": "json_data:JsonLines",
    "csv": "table.csv_format:Csv",
    "html": "markup.format:Html",
    "svg": "markup.format:Svg",
    "xml": "markup.format:Xml",
    "text": "text:Text",
    "bytes": "binary:Bytes",
}
_loaded: dict[str, Format[Any]] = {}


def format_named(name: str) -> Format[Any]:
    if name in BUILT_IN and name not in _loaded:
        module, attribute = BUILT_IN[name].split(":")
        add_format(name, getattr(import_module(f"harness.formats.{module}"), attribute))
    return _loaded.get(name) or add_format(name, load_plugin(FORMAT_PLUGINS, name))


def format_of(file_name: str) -> Format[Any]:
    """Only a built-in one, so that installing a plugin changes no verdict."""
    if observable := OBSERVED_OUTPUTS.get(file_name):
        return format_named("json" if observable.is_json else "text")
    return _with_suffix(PurePosixPath(file_name).suffix.lower())


def format_for(output: str, asked: str | None, policy: Policy) -> Format[Any]:
    format = format_named(asked) if asked else format_of(output)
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
    """Loads formats until each of these options is known, or no format is left."""
    if unknown := set(names) - OPTIONS.keys():
        for name in _all_names():
            if unknown - OPTIONS.keys():
                format_named(name)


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
        names = [rule.format] if rule.format else [format_of(name).name for name in rule.output]
        if rule.path or {"json", "jsonl"} & {*names}:
            yield '`key` needs a reason. Add `why = "…"` to this rule.'


def with_own_outputs(rule: Rule) -> Rule:
    """A rule that asks for a plugin and names no output is for the plugin's suffixes."""
    if rule.output or rule.format in (None, *BUILT_IN):
        return rule
    return replace(rule, output=tuple(f"*{end}" for end in format_named(rule.format).suffixes))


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
def _with_suffix(suffix: str) -> Format[Any]:
    owners = (format for format in map(format_named, BUILT_IN) if suffix in format.suffixes)
    return next(owners, None) or format_named("bytes")


def _all_names() -> list[str]:
    return [*BUILT_IN, *plugin_names(FORMAT_PLUGINS)]

"""The comparator for each format. Each is loaded when an output first needs it."""

from functools import cache
from importlib import import_module
from typing import Any

from harness.errors import ConfigError
from harness.formats.base import Comparator
from harness.rules import COMPARATOR_GROUP

_BUILT_IN = {
    "json": "json_data:Json",
    "jsonl": "json_data:JsonLines",
    "csv": "table.format:Csv",
    "html": "markup.format:Html",
    "svg": "markup.format:Xml",
    "xml": "markup.format:Xml",
    "text": "text:Text",
    "bytes": "binary:Bytes",
}


@cache
def comparator_for(format: str) -> Comparator:
    factory: Any
    if format in _BUILT_IN:
        module, name = _BUILT_IN[format].split(":")
        factory = getattr(import_module(f"harness.formats.{module}"), name)
    else:
        factory = _installed(format)
    comparator: Comparator = factory()
    return comparator


def _installed(format: str) -> Any:
    from importlib.metadata import entry_points

    targets = {entry.value: entry for entry in entry_points(group=COMPARATOR_GROUP, name=format)}
    if len(targets) != 1:
        raise ConfigError(
            f"the format `{format}` needs exactly one comparator, and these are installed: "
            f"{', '.join(sorted(targets)) or 'none'}. Install one, and only one."
        )
    [(target, entry)] = targets.items()
    try:
        return entry.load()
    except Exception as error:
        raise ConfigError(
            f"the comparator for `{format}` ({target}) cannot be loaded: {error!r}. Reinstall it."
        ) from error

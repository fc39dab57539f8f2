"""Classes that other packages offer through entry points."""

from typing import Any

from harness.errors import ConfigError

FORMAT_PLUGINS = "harness.comparators"
DRIVER_PLUGINS = "harness.drivers"


def plugin_names(group: str) -> list[str]:
    from importlib.metadata import entry_points

    return sorted(entry_points(group=group).names)


def load_plugin(group: str, name: str) -> Any:
    from importlib.metadata import entry_points

    targets = {entry.value: entry for entry in entry_points(group=group, name=name)}
    if len(targets) != 1:
        raise ConfigError(
            f"`{name}` needs exactly one plugin, and these are installed: "
            f"{', '.join(sorted(targets)) or 'none'}. Install one, and only one."
        )
    [(target, entry)] = targets.items()
    try:
        return entry.load()
    except Exception as error:
        raise ConfigError(
            f"the plugin for `{name}` ({target}) cannot be loaded: {error!r}. Reinstall it."
        ) from error

"""What a `service` means for the other settings of its side and its suite."""

from collections.abc import Collection

from msgspec.structs import replace

from harness.config.service import check_service
from harness.config.settings import Side, Suite
from harness.errors import ConfigError


def service_side(side: Side, own_keys: Collection[str], where: str) -> Side:
    """The side with its service's `command` as its own. `own_keys` are not from the defaults."""
    service = side.service
    assert service is not None
    check_service(service, where)
    for key in sorted({"args", "kwargs", "stdin"} & {*own_keys}):
        raise ConfigError(f"{where}: a service gets its case as requests. Remove `{key}`.")
    if service.url is not None:
        if "ref" in own_keys:
            raise ConfigError(f"{where}: a `url` runs no code of a `ref`. Remove one of them.")
        side = replace(side, ref=None)
    elif "{port}" not in f"{service.command} {side.env}":
        raise ConfigError(
            f"{where}: nothing tells the server its port. "
            'Put {port} in its `command`, or add `env.PORT = "{port}"`.'
        )
    side = replace(side, args=None, kwargs=None, stdin=None)
    return replace(side, command=service.command, service=replace(service, command=None))


def with_services(suite: Suite, where: str) -> Suite:
    """The suite as it runs, once its sides are known."""
    if not suite.has_service:
        return suite
    unfit = {
        "`rejects`": suite.rejects,
        "`in_place`": suite.in_place,
        'baseline = "expected"': suite.baseline == "expected",
        'network = "blocked"': suite.network == "blocked",
    }
    for setting in (setting for setting, is_set in unfit.items() if is_set):
        raise ConfigError(f"{where}: {setting} does not work with a `service`. Remove it.")
    if not suite.corpus:
        raise ConfigError(f"{where}: a service needs a `corpus` of .http or .har files. Add one.")
    # All jobs share a server at a `url`, and one's reset would fall into another's conversation.
    if any(side.service and side.service.writes for side in suite.sides.values()):
        suite = replace(suite, serial=True)
    # For a service the list holds statuses, and a conversation that was held ends as 0.
    return replace(suite, ok_codes=tuple(dict.fromkeys((0, *suite.ok_codes))))

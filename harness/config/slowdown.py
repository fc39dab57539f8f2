"""Where `max_slowdown` can be measured."""

from harness.config.settings import Suite
from harness.errors import ConfigError


def check_slowdown(suite: Suite, where: str) -> None:
    """Refuses a limit that no run could hold the rewrite to."""
    if suite.max_slowdown is None:
        return
    if not suite.max_slowdown.is_finite() or suite.max_slowdown <= 0:
        raise ConfigError(
            f"{where}: `max_slowdown` must be a number above 0. Write 2 for twice legacy's time."
        )
    if suite.baseline != "live":
        raise ConfigError(
            f'{where}: `max_slowdown` needs baseline = "live", because both sides must be timed '
            "in one run. Remove it, or set it on a live suite."
        )
    for name, side in suite.sides.items():
        if side.service is not None and side.service.url is not None:
            raise ConfigError(
                f"{where}: `max_slowdown` cannot measure the processor time of a server at a "
                f"`url`. Give `{name}.service` a `command`, or remove `max_slowdown`."
            )

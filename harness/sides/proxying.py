"""A service behind a loopback proxy that keeps each request, for `harness capture`."""

from collections.abc import Callable

from harness.errors import ToolingError
from harness.model import Case
from harness.sides.runner import Runner
from harness.sides.service.exchange import CapturedExchange


def proxied(
    runner: Runner, case: Case, client: Callable[[str], None]
) -> tuple[list[CapturedExchange], list[str]]:
    """Calls `client` with the proxy's URL, as one execution, with its steps and its database.

    Returns the exchanges, and for each request that had no answer why not.
    """
    from harness.sides.service.proxy import ProxyDriver

    driver = runner.driver = ProxyDriver(runner.driver.launcher, client)
    outcome = runner.run(case)
    if outcome.status == "error" and not driver.exchanges:
        raise ToolingError(f"legacy {outcome.problem}\n{outcome.stderr}".rstrip())
    return driver.exchanges, driver.unanswered

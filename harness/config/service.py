"""The `service` of a side: a server to start, or one that is running."""

import re

from msgspec import Struct

from harness.errors import ConfigError

READING_METHODS = ("GET", "HEAD", "OPTIONS")
_URL = re.compile(r"(?i)(https?)://([\w.-]+|\[[\da-f:]+])(?::(\d{1,5}))?/?", re.ASCII)
_RESET = re.compile(r"[A-Z]+ /[!-~]*")
_READY = re.compile(r"/[!-~]*")
_USUAL_PORTS = {"http": "80", "https": "443"}


class Service(Struct, frozen=True, kw_only=True, omit_defaults=True):
    command: tuple[str, ...] | str | None = None
    """Once the project is loaded, it is the side's `command`, where all that reads one finds it."""
    ready: str | None = None
    reset: str | None = None
    url: str | None = None
    writes: bool = False

    @property
    def address(self) -> str | None:
        """The same for two spellings of one `url`."""
        found = _URL.fullmatch((self.url or "").lower())
        if found is None:
            return None
        host = "localhost" if found[2] in ("127.0.0.1", "[::1]", "0.0.0.0") else found[2]
        return f"{host}:{int(found[3] or _USUAL_PORTS[found[1]])}"


def check_service(service: Service, where: str) -> None:
    if (service.command is None) == (service.url is None):
        raise ConfigError(f"{where}: `service` needs exactly one of `command` and `url`.")
    if service.ready is not None and not _READY.fullmatch(service.ready):
        raise ConfigError(f'{where}: write `service.ready` as a path, such as "/health".')
    if service.reset is not None and not _RESET.fullmatch(service.reset):
        raise ConfigError(f'{where}: write `service.reset` as "POST /test/reset".')
    if service.url is None:
        if service.writes:
            raise ConfigError(f"{where}: `service.writes` is for a `url`. Remove it.")
        return
    found = _URL.fullmatch(service.url)
    if found is None or int(found[3] or 0) >= 2**16:
        raise ConfigError(  # It is not quoted, as it may hold a password.
            f'{where}: write `service.url` as "http://host:port", without a path or a password. '
            "Those go in the requests."
        )
    if service.reset and not service.writes:
        raise ConfigError(f"{where}: `service.reset` changes the server. Add `writes = true`.")

"""The cookies of one conversation.

A browser's jar would drop those that are `Secure` or name the production `Domain`, as the side is
on plain loopback. Both sides would then answer that nobody is logged in, and agree.
"""

import re
import time
from email.utils import mktime_tz, parsedate_tz

from harness.sides.service.client import Response


class CookieJar:
    def __init__(self) -> None:
        self._values: dict[tuple[bytes, bytes], bytes | None] = {}
        """By path and name. One that the side has deleted is `None`."""

    def take_from(self, response: Response) -> None:
        for header in response.values("set-cookie"):
            (name, value), *listed = _pairs(header) or [(b"", b"")]
            attributes = {key.lower(): text for key, text in listed}
            path = attributes.get(b"path", b"")
            if not path.startswith(b"/"):
                path = _path(response.target).rpartition(b"/")[0]
            if name:
                self._values[path.rstrip(b"/"), name] = None if _expired(attributes) else value

    def header(self, target: bytes, written: bytes) -> bytes:
        """The side's own cookies take the place of those that the case has under their names."""
        if not self._values:
            return written
        cookies = dict[bytes, bytes | None](_pairs(written))
        for path, name in sorted(self._values, key=lambda key: len(key[0])):
            if (_path(target) + b"/").startswith(path + b"/"):
                cookies[name] = self._values[path, name]
        return b"; ".join(b"%s=%s" % pair for pair in cookies.items() if pair[1] is not None)


def _pairs(header: bytes) -> list[tuple[bytes, bytes]]:
    parts = (part.partition(b"=") for part in header.split(b";") if part.strip())
    return [(name.strip(), value.strip()) for name, _, value in parts]


def _path(target: bytes) -> bytes:
    return target.partition(b"?")[0]


def _expired(attributes: dict[bytes, bytes]) -> bool:
    if re.fullmatch(rb"-?\d{1,18}", age := attributes.get(b"max-age", b"")):
        return int(age) <= 0
    date = parsedate_tz(attributes.get(b"expires", b"").decode("latin-1"))
    return date is not None and date[0] < 10_000 and mktime_tz(date) <= time.time()

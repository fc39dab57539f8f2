"""The options of `harness record` that change how an exchange is written."""

import re
from dataclasses import dataclass

from harness.cloud.facts import Ignored
from harness.cloud.format import HTTP_TOKEN
from harness.errors import ConfigError


@dataclass(frozen=True)
class Wishes:
    """What the user adds to the usual way of writing an exchange. Names are in lower case."""

    match_headers: frozenset[str] = frozenset()
    keep_headers: frozenset[str] = frozenset()
    ignore: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        try:
            Ignored.parse(self.ignore)
        except ValueError as error:
            raise ConfigError(f"{error}. Correct what follows --ignore.") from None
        for name in sorted(self.match_headers | self.keep_headers):
            if not re.match(HTTP_TOKEN, name):
                raise ConfigError(f"{name!r} is not a header's name. Give the name alone.")

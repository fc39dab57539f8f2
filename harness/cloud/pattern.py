"""Which requests one exchange of a fixture answers."""

from collections.abc import Hashable, Mapping
from fnmatch import fnmatchcase

from harness.cloud.credentials import may_be_credential
from harness.cloud.facts import Address, Facts, Ignored, reading_of, written_facts
from harness.cloud.format import WrittenRequest
from harness.cloud.messages import Request
from harness.cloud.request_headers import plain_value, selecting_headers


class Pattern:
    """The requests that one exchange answers."""

    def __init__(self, written: WrittenRequest) -> None:
        self.ignored = Ignored.parse(written.ignored)
        self.address = Address.of(written.method, written.url)
        self.reading = reading_of(written)
        self.facts = written_facts(written, self.ignored)
        self.key = lookup_key(self.address, self.ignored, self.facts)
        self.named_headers = frozenset(name.lower() for name in written.headers or ())
        self.headers = None if written.headers is None else self._counted(written.headers)
        headers: Hashable = None
        if self.headers is not None:
            headers = self.named_headers, tuple(self.headers.items())
        self.identity: Hashable = (self.address, self.ignored, self.reading, self.key, headers)

    def sent_headers(self, request: Request) -> dict[str, str]:
        """Those of the request's headers that count here."""
        return self._counted(selecting_headers(request, self.named_headers))

    def fits_headers(self, request: Request) -> bool:
        return self.headers is None or self.headers == self.sent_headers(request)

    def _counted(self, headers: Mapping[str, str | int | None]) -> dict[str, str]:
        given = {name.lower(): str(value) for name, value in headers.items() if value is not None}
        plain = {name: plain_value(name, value) for name, value in sorted(given.items())}
        return {
            name: value
            for name, value in plain.items()
            # To accept anything is the same as to say nothing.
            if not self.ignored.covers_header(name) and (name, value) != ("accept", "*/*")
        }

    def counted_query(self, address: Address) -> list[tuple[str, str]]:
        """A key or signature counts only where the fixture spells it out."""
        spelt_out = dict(self.address.query)
        return [
            (name, value)
            for name, value in address.query
            if not self.ignored.covers_parameter(name)
            and (name in spelt_out or not may_be_credential(name))
        ]

    def fits_host(self, host: str) -> bool:
        return fnmatchcase(host, self.address.host)

    def fits_address(self, address: Address) -> bool:
        same_query = self.counted_query(address) == self.counted_query(self.address)
        return same_query and self.fits_host(address.host)


def lookup_key(address: Address, ignored: Ignored, facts: Facts) -> Hashable:
    """What a request shares with every pattern that can match it."""
    query = tuple(
        (name, value)
        for name, value in address.query
        if not may_be_credential(name) and not ignored.covers_parameter(name)
    )
    body = frozenset(facts.items())
    return address.method, address.scheme, address.port, address.path, query, body

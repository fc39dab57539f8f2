"""The exchanges that may answer a case, and finding the one for a request."""

import os
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

from harness.cloud.credentials import may_be_credential
from harness.cloud.facts import Address, Facts, Ignored, reading_of, sent_facts, written_facts
from harness.cloud.format import REMEDY, WrittenExchange, WrittenRequest, read_fixture
from harness.cloud.messages import Request
from harness.cloud.request_headers import plain_value, selecting_headers, selects
from harness.config import Suite, files_at, fixture_places
from harness.errors import ConfigError
from harness.model import Traffic


class Pattern:
    """The requests that one exchange answers."""

    def __init__(self, written: WrittenRequest) -> None:
        self.ignored = Ignored.parse(written.ignored)
        self.address = Address.of(written.method, written.url)
        self.reading = reading_of(written)
        self.facts = written_facts(written, self.ignored)
        self.key = _key(self.address, self.ignored, self.facts)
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


def _key(address: Address, ignored: Ignored, facts: Facts) -> Hashable:
    query = tuple(
        (name, value)
        for name, value in address.query
        if not may_be_credential(name) and not ignored.covers_parameter(name)
    )
    body = frozenset(facts.items())
    return address.method, address.scheme, address.port, address.path, query, body


@dataclass(eq=False)
class Exchange:
    pattern: Pattern
    written: WrittenExchange
    origin: str
    copies: list[tuple[Path, int]]
    """Each file and index that holds it."""

    @property
    def line(self) -> str:
        return f"{self.pattern.address.method} {self.written.request.url.partition('?')[0]}"

    @property
    def name(self) -> str:
        return f"{self.line} ({self.origin})"

    def name_for(self, request: Request) -> str:
        """Two sides that send other headers to one that takes any have not used the same."""
        sent = self.pattern.sent_headers(request) if self.pattern.headers is None else {}
        return Traffic.name(self.name, sent)


@dataclass
class FixtureCache:
    """The exchanges of one `fixtures` entry, indexed so that a large folder is no slower."""

    label: str
    exchanges: dict[Hashable, Exchange] = field(default_factory=dict)
    servers: set[tuple[str, int]] = field(default_factory=set)
    named_headers: dict[tuple[str, str], set[str]] = field(default_factory=dict)
    """For each method and path, the request headers that count only because they are named."""
    index: dict[tuple[str | None, Ignored], dict[Hashable, list[Exchange]]] = field(
        default_factory=dict
    )

    def add(self, exchange: Exchange) -> None:
        pattern = exchange.pattern
        first = self.exchanges.setdefault(pattern.identity, exchange)
        if first is exchange:
            self.servers.add((pattern.address.host, pattern.address.port))
            route = pattern.address.method, pattern.address.path
            unusual = (name for name in pattern.named_headers if not selects(name, route[0]))
            self.named_headers.setdefault(route, set()).update(unusual)
            by_key = self.index.setdefault((pattern.reading, pattern.ignored), {})
            by_key.setdefault(pattern.key, []).append(exchange)
        elif same_responses(first.written, exchange.written):
            first.copies += exchange.copies
        else:
            raise ConfigError(
                f"{exchange.origin}: `request` is the same as in {first.origin}, with other "
                "responses. To serve them in turn, list them in one exchange's `responses`; to "
                "give each case its own, put {case} in the suite's `fixtures`."
            )

    def matches(self, request: Request, address: Address) -> Iterator[Exchange]:
        for (reading, ignored), by_key in self.index.items():
            facts = sent_facts(request, reading, ignored)
            if facts is not None:
                for found in by_key.get(_key(address, ignored, facts), ()):
                    if found.pattern.fits_address(address) and found.pattern.fits_headers(request):
                        yield found


def same_responses(first: WrittenExchange, second: WrittenExchange) -> bool:
    return [r.served() for r in first.responses] == [r.served() for r in second.responses]


@dataclass(frozen=True)
class Library:
    shelves: tuple[FixtureCache, ...] = ()

    def __iter__(self) -> Iterator[Exchange]:
        for cache in self.shelves:
            yield from cache.exchanges.values()

    @property
    def servers(self) -> set[tuple[str, int]]:
        return {server for cache in self.shelves for server in cache.servers}

    def named_headers(self, request: Request) -> set[str]:
        """The unusual ones that a fixture names for this method and path. They go on counting."""
        address = Address.of(request.method, request.url)
        route = address.method, address.path
        return {name for cache in self.shelves for name in cache.named_headers.get(route, ())}

    def find(self, request: Request) -> Exchange | None:
        """From the first entry that has a match, the one that leaves the least open."""
        address = Address.of(request.method, request.url)
        for cache in self.shelves:
            if matches := list(cache.matches(request, address)):
                return max(matches, key=lambda found: _exactness(found.pattern, address))
        return None


def _exactness(pattern: Pattern, address: Address) -> tuple[int, ...]:
    query = pattern.counted_query(address)
    headers = -1 if pattern.headers is None else len(pattern.named_headers)
    return len(pattern.facts), len(query), headers, pattern.address.host == address.host


class Fixtures:
    """A suite's fixtures. Those that cases share are read once."""

    def __init__(self, root: Path, suite: Suite) -> None:
        self._root = root
        self._suite = suite
        self._cache = lru_cache(maxsize=2 * len(suite.fixtures))(self._read_shelf)

    def library(self, case_id: str) -> Library:
        return Library(tuple(map(self._cache, fixture_places(self._root, self._suite, case_id))))

    def _read_shelf(self, place: Path) -> FixtureCache:
        cache = FixtureCache(os.path.relpath(place, self._root))
        for file in files_at(place):
            label = os.path.relpath(file, self._root)
            for index, written in enumerate(read_fixture(file, label).exchanges):
                try:
                    pattern = Pattern(written.request)
                except (ValueError, RecursionError) as error:
                    field = f"`$.exchanges[{index}].request`"
                    raise ConfigError(f"{label}: {field}: {error}. {REMEDY}") from None
                origin = f"{label}, exchanges[{index}]"
                cache.add(Exchange(pattern, written, origin, [(file, index)]))
        return cache


def validate_fixtures(root: Path, suite: Suite, case_ids: Iterable[str]) -> None:
    fixtures = Fixtures(root, suite)
    for case_id in case_ids:
        fixtures.library(case_id)

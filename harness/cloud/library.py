"""The exchanges that may answer a case, and finding the one for a request."""

import os
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from harness.cloud.facts import Address, Ignored, sent_facts
from harness.cloud.format import REMEDY, WrittenExchange, read_fixture
from harness.cloud.messages import Request
from harness.cloud.pattern import Pattern, lookup_key
from harness.cloud.request_headers import selects
from harness.config import Suite, files_at, fixture_places
from harness.errors import ConfigError
from harness.model import Traffic


@dataclass(eq=False)
class FixtureExchange:
    """A request of a fixture with its responses, ready to be matched."""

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
class FixtureSet:
    """The exchanges of one `fixtures` entry, indexed so that a large folder is no slower."""

    label: str
    exchanges: dict[Hashable, FixtureExchange] = field(default_factory=dict)
    servers: set[tuple[str, int]] = field(default_factory=set)
    named_headers: dict[tuple[str, str], set[str]] = field(default_factory=dict)
    """For each method and path, the request headers that count only because they are named."""
    index: dict[tuple[str | None, Ignored], dict[Hashable, list[FixtureExchange]]] = field(
        default_factory=dict
    )

    def add(self, exchange: FixtureExchange) -> None:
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

    def matches(self, request: Request, address: Address) -> Iterator[FixtureExchange]:
        for (reading, ignored), by_key in self.index.items():
            facts = sent_facts(request, reading, ignored)
            if facts is not None:
                for found in by_key.get(lookup_key(address, ignored, facts), ()):
                    if found.pattern.fits_address(address) and found.pattern.fits_headers(request):
                        yield found


def same_responses(first: WrittenExchange, second: WrittenExchange) -> bool:
    return [r.served() for r in first.responses] == [r.served() for r in second.responses]


@dataclass(frozen=True)
class Library:
    """All the exchanges that may answer one case, with a set for each `fixtures` entry."""

    sets: tuple[FixtureSet, ...] = ()

    def __iter__(self) -> Iterator[FixtureExchange]:
        for fixtures in self.sets:
            yield from fixtures.exchanges.values()

    @property
    def servers(self) -> set[tuple[str, int]]:
        return {server for fixtures in self.sets for server in fixtures.servers}

    def named_headers(self, request: Request) -> set[str]:
        """The unusual ones that a fixture names for this method and path. They go on counting."""
        address = Address.of(request.method, request.url)
        route = address.method, address.path
        return {name for fixtures in self.sets for name in fixtures.named_headers.get(route, ())}

    def find(self, request: Request) -> FixtureExchange | None:
        """From the first entry that has a match, the one that leaves the least open."""
        address = Address.of(request.method, request.url)
        for fixtures in self.sets:
            if matches := list(fixtures.matches(request, address)):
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
        self._set_at = lru_cache(maxsize=2 * len(suite.fixtures))(self._read_set)

    def library(self, case_id: str) -> Library:
        return Library(tuple(map(self._set_at, fixture_places(self._root, self._suite, case_id))))

    def _read_set(self, place: Path) -> FixtureSet:
        fixtures = FixtureSet(os.path.relpath(place, self._root))
        for file in files_at(place):
            label = os.path.relpath(file, self._root)
            for index, written in enumerate(read_fixture(file, label).exchanges):
                try:
                    pattern = Pattern(written.request)
                except (ValueError, RecursionError) as error:
                    field = f"`$.exchanges[{index}].request`"
                    raise ConfigError(f"{label}: {field}: {error}. {REMEDY}") from None
                origin = f"{label}, exchanges[{index}]"
                fixtures.add(FixtureExchange(pattern, written, origin, [(file, index)]))
        return fixtures


def validate_fixtures(root: Path, suite: Suite, case_ids: Iterable[str]) -> None:
    fixtures = Fixtures(root, suite)
    for case_id in case_ids:
        fixtures.library(case_id)

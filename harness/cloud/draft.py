"""The fixture files as a recording would leave them."""

import datetime
import os
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from harness.cloud.bodies import unpacked
from harness.cloud.credentials import Secrets
from harness.cloud.explain import request_line
from harness.cloud.format import (
    VERSION,
    Fixture,
    WrittenExchange,
    WrittenRequest,
    WrittenResponse,
    read_fixture,
    render_fixture,
)
from harness.cloud.library import FixtureExchange, Library, same_responses
from harness.cloud.messages import Request, Response
from harness.cloud.pattern import Pattern
from harness.cloud.request_headers import varying_headers
from harness.cloud.response_headers import added_headers, changed_headers
from harness.cloud.transcribe import client_of, with_headers, written_request, written_response
from harness.cloud.wishes import Wishes
from harness.config import Suite, fixture_places
from harness.errors import ConfigError, HarnessError

Calls = list[tuple[Request, Response]]


class RefusedError(HarnessError):
    """What was recorded must not be written."""

    exit_code = 1


@dataclass(frozen=True)
class Destination:
    """Where a case's new exchanges go."""

    place: Path
    file: Path
    shared: bool

    @classmethod
    def of(cls, root: Path, suite: Suite, case_id: str) -> "Destination":
        own = [index for index, entry in enumerate(suite.fixtures) if "{case}" in entry]
        index = own[0] if own else 0
        place = fixture_places(root, suite, case_id)[index]
        if place.is_file() or (
            suite.fixtures[index].lower().endswith(".json") and not place.is_dir()
        ):
            return cls(place, place, shared=not own)
        if not own and {"", ".", ".."} & set(case_id.split("/")):
            raise ConfigError(
                f"suite {suite.name}: the case id {case_id!r} cannot name a fixture file. "
                "Give the case an id that is a plain name."
            )
        return cls(place, place / ("recorded.json" if own else f"{case_id}.json"), shared=not own)


@dataclass
class _Heard:
    """One request of one case, with its responses in order."""

    request: WrittenRequest
    files: list[Path]
    line: str
    responses: list[WrittenResponse] = field(default_factory=list)

    def exchange(self) -> WrittenExchange:
        responses = self.responses.copy()
        while len(responses) > 1 and responses[-1].served() == responses[-2].served():
            responses.pop()
        return WrittenExchange(request=self.request, responses=tuple(responses))


@dataclass
class FileDraft:
    """One fixture file: what it held `before`, and the exchanges that it is to hold."""

    path: Path
    label: str
    before: Fixture | None
    exchanges: dict[Hashable, WrittenExchange]
    heard: dict[Hashable, WrittenExchange] = field(default_factory=dict)
    clients: set[str] = field(default_factory=set)

    @property
    def changed(self) -> bool:
        old = _by_identity(self.before)
        return old.keys() != self.exchanges.keys() or not all(
            same_responses(old[identity], new) for identity, new in self.exchanges.items()
        )

    def rendered(self, reason: str | None) -> bytes:
        recorded: dict[str, Any] = {"date": datetime.datetime.now(datetime.UTC).date().isoformat()}
        if self.clients:
            recorded["client"] = ", ".join(sorted(self.clients))
        if reason:
            recorded["reason"] = reason
        exchanges = tuple(self.exchanges.values())
        return render_fixture(Fixture(version=VERSION, recorded=recorded, exchanges=exchanges))


def _contents(exchanges: Iterable[WrittenExchange]) -> Iterator[bytes]:
    """Bodies come decoded too, because base64 or gzip would hide a secret from a search."""
    for exchange in exchanges:
        yield msgspec.json.encode(exchange)
        request = exchange.request
        for written in (request, *(request.multipart or ()), *exchange.responses):
            yield from {written.content(), unpacked(written.content())}


def _by_identity(fixture: Fixture | None) -> dict[Hashable, WrittenExchange]:
    exchanges = fixture.exchanges if fixture else ()
    return {Pattern(exchange.request).identity: exchange for exchange in exchanges}


@dataclass(frozen=True)
class Take:
    """One case's calls, written down but not yet part of any file."""

    destination: Destination
    heard: dict[tuple[Path, Hashable], _Heard]
    clients: set[str]
    dropped_headers: list[str]
    """The names of the response headers that are not kept as they came."""

    def exchanges(self) -> list[WrittenExchange]:
        return list({key[1]: one.exchange() for key, one in self.heard.items()}.values())


class Draft:
    """All the fixture files of one recording, kept in memory until it is known to be sound."""

    def __init__(self, root: Path, secrets: Secrets, wishes: Wishes) -> None:
        self._root = root
        self._secrets = secrets
        self._wishes = wishes
        self._first_heard: dict[Hashable, tuple[str, WrittenExchange]] = {}
        self.files: dict[Path, FileDraft] = {}

    def write_down(self, destination: Destination, library: Library, calls: Calls) -> Take:
        """A request that a fixture already matches keeps that fixture's globs and `ignore`."""
        heard: dict[tuple[Path, Hashable], _Heard] = {}
        dropped: set[str] = set()
        for request, response in calls:
            named = self._wishes.match_headers | varying_headers(response)
            named |= library.named_headers(request)
            written = written_request(request, self._secrets, named, self._wishes.ignore)
            scope, files, kept = destination.place, [destination.file], self._wishes.keep_headers
            if known := library.find(request):
                written, files = self._narrowed(known, request, named), [f for f, _ in known.copies]
                scope, kept = files[0], kept | added_headers(request, known.written.responses)
            new = _Heard(written, files, request_line(request, self._secrets))
            one = heard.setdefault((scope, Pattern(written).identity), new)
            one.responses.append(written_response(request, response, self._secrets, kept))
            dropped |= changed_headers(response, one.responses[-1].served())
        clients = {client for request, _ in calls if (client := client_of(request))}
        return Take(destination, heard, clients, sorted(dropped))

    def _narrowed(
        self, known: FixtureExchange, request: Request, named: frozenset[str]
    ) -> WrittenRequest:
        """An exchange from before headers counted must not go on answering for all of them."""
        before = known.written.request
        narrowed = with_headers(before, request, self._secrets, named | known.pattern.named_headers)
        is_news = set(narrowed.headers or ()) - known.pattern.named_headers
        return narrowed if is_news else before

    def secret_in(self, exchanges: Iterable[WrittenExchange]) -> str | None:
        """Where a secret was met that these still hold."""
        return next(filter(None, map(self._secrets.origin_of_any_in, _contents(exchanges))), None)

    def add(self, case: str, take: Take) -> None:
        """Takes all of a case's calls or none."""
        destination, heard = take.destination, take.heard
        for key, one in heard.items():
            self._require_agreement(key, one)
        for key, one in heard.items():
            exchange = one.exchange()
            if self._first_heard.setdefault(key, (case, exchange))[1] is exchange:
                for file in map(self._file, one.files):
                    file.exchanges[key[1]] = file.heard[key[1]] = exchange
                    file.clients |= take.clients
        # What a case no longer asks for is dropped, unless other cases may still need it.
        if not destination.shared and destination.file.exists():
            file = self._file(destination.file)
            file.exchanges = dict(file.heard)

    def _require_agreement(self, key: Hashable, heard: _Heard) -> None:
        if key in self._first_heard:
            case, first = self._first_heard[key]
            if not same_responses(first, heard.exchange()):
                raise RefusedError(
                    f"{case} got other responses to {heard.line}, and the two share their "
                    "fixtures. Put {case} in the suite's `fixtures`, so that each has its own."
                )

    def _file(self, path: Path) -> FileDraft:
        if path not in self.files:
            label = os.path.relpath(path, self._root)
            before = read_fixture(path, label) if path.exists() else None
            self.files[path] = FileDraft(path, label, before, _by_identity(before))
        return self.files[path]

    def to_write(self, reason: str | None) -> dict[Path, bytes]:
        """The content of each new or changed file, once all are known to hold no secret."""
        contents = {}
        for file in filter(lambda file: file.changed, self.files.values()):
            contents[file.path] = file.rendered(reason)
            origin = self._secrets.origin_of_any_in(contents[file.path])
            if origin := origin or self.secret_in(file.exchanges.values()):
                raise RefusedError(
                    f"{file.label} would hold the secret from {origin}, so nothing was written. "
                    "Name the field that repeats it with `--redact FIELD`. If the body is binary, "
                    "write that exchange by hand."
                )
        return contents

"""A tap that serves what was just recorded, before any of it is written."""

from collections.abc import Iterable

import msgspec

from harness.cloud.credentials import Secrets
from harness.cloud.explain import explain_miss
from harness.cloud.format import VERSION, Fixture, WrittenExchange, render_fixture
from harness.cloud.library import FixtureExchange, FixtureSet, Library
from harness.cloud.messages import Request
from harness.cloud.pattern import Pattern
from harness.cloud.session import Playback, Session
from harness.cloud.tap import Replay, Tap

_ORIGIN = "the recording"


class _Rehearsal(Playback):
    def _explain(self, request: Request) -> str:
        return explain_miss(request, self.library, self.secrets)

    def unfinished(self) -> list[str]:
        return [
            exchange.line
            for exchange in self.library
            if self._cursors[exchange] < len(exchange.written.responses)
        ]


class RehearsalTap(Tap):
    """The tap of the legacy side while `harness record` checks that a recording replays."""

    def __init__(self, replay: Replay, secrets: Secrets) -> None:
        super().__init__(replay, "legacy")
        self._secrets = secrets
        self._rehearsal = _Rehearsal(Library(), replay.suite.name, "")

    def load(self, exchanges: Iterable[WrittenExchange]) -> None:
        """The next execution gets these, as they would be read back from a file."""
        file = render_fixture(Fixture(version=VERSION, exchanges=tuple(exchanges)))
        fixtures = FixtureSet(_ORIGIN)
        for written in msgspec.json.decode(file, type=Fixture).exchanges:
            fixtures.add(FixtureExchange(Pattern(written.request), written, _ORIGIN, []))
        self._rehearsal = _Rehearsal(Library((fixtures,)), self._replay.suite.name, "")
        self._rehearsal.secrets = self._secrets

    def unfinished(self) -> list[str]:
        """The requests with a response that the last execution never got."""
        return self._rehearsal.unfinished()

    def _session_for(self, case_id: str, library: Library) -> Session:
        return self._rehearsal

"""A tap that passes requests on to the real servers, and keeps what was said."""

from collections.abc import Callable

from harness.cloud.credentials import Secrets
from harness.cloud.library import Library
from harness.cloud.messages import Request, Response
from harness.cloud.session import Session
from harness.cloud.tap import Replay, Tap
from harness.cloud.upstream import forward


class Recording(Session):
    """A session that answers from the real servers, and keeps each call."""

    def __init__(
        self, library: Library, secrets: Secrets, ask: Callable[[Request], Response]
    ) -> None:
        super().__init__(library, secrets)
        self._ask = ask
        self.calls: list[tuple[Request, Response]] = []

    def respond(self, request: Request) -> Response:
        # What could not be written down is refused before it is paid for.
        request.content()
        response = self._ask(request)
        self.calls.append((request, response))
        return response


class RecordingTap(Tap):
    """The tap of the legacy side while `harness record` runs it live."""

    def __init__(self, replay: Replay, secrets: Secrets) -> None:
        super().__init__(replay, "legacy")
        self._secrets = secrets
        self._users_env: dict[str, str] = {}
        self._recording: Recording | None = None

    def wire(self, argv: list[str], env: dict[str, str]) -> tuple[list[str], dict[str, str]]:
        self._users_env = dict(env)
        return super().wire(argv, env)

    def take_calls(self) -> list[tuple[Request, Response]]:
        """Those of the execution that has just ended."""
        recording, self._recording = self._recording, None
        return recording.calls if recording else []

    def _session_for(self, case_id: str, library: Library) -> Session:
        self._recording = Recording(library, self._secrets, self._ask)
        return self._recording

    def _ask(self, request: Request) -> Response:
        return forward(request, self._users_env, float(self._replay.suite.timeout))

    def _serves_loopback(self) -> bool:
        """A replay may have no way to a local server, unless the suite keeps the network open."""
        return self._replay.suite.network != "proxy" or super()._serves_loopback()

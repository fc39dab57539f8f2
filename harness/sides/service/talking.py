"""Holding one conversation with one side."""

import time
from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec.structs import replace

from harness.conversations import Conversation, Request
from harness.model import SentRequest
from harness.sides.service.client import Client, Outgoing
from harness.sides.service.errors import ServiceError, UnfilledError
from harness.sides.service.filling import USUAL_HEADERS, Filler
from harness.sides.service.responses import outputs_of
from harness.sides.service.stand_ins import SHORTEST_SECRET, StandIns, secrets_in_environment
from harness.wording import excerpt


class Hiding:
    """The stand-ins of one side: for responses, for what it stores, and for what is only shown."""

    def __init__(self, secret_names: Iterable[str]) -> None:
        secrets = secrets_in_environment(secret_names, for_outputs=True)
        self.compared = StandIns(secrets)
        # A value such as `1` would be found in the very structure of a file or a table.
        self.stored = StandIns(
            {v: name for v, name in secrets.items() if len(v) >= SHORTEST_SECRET}
        )
        self.shown = StandIns(secrets_in_environment(secret_names, for_outputs=False))
        self.all = [self.compared, self.stored, self.shown]

    def text(self, content: bytes) -> str:
        return self.shown.put_in(content).decode(errors="replace")


class Talk:
    """Sends a conversation's requests in order. What was sent and received outlasts a fault."""

    def __init__(
        self, conversation: Conversation, files: Mapping[str, Path], hiding: Hiding
    ) -> None:
        self.sent: list[SentRequest] = []
        self.outputs: dict[str, bytes] = {}
        self.seconds = 0.0
        """Spent waiting for the side, whether or not it answered."""
        self._conversation = conversation
        self._files = files
        self._hiding = hiding

    def hold(self, client: Client) -> None:
        """Raises `ServiceError`. A request that cannot be filled is the last."""
        filler = Filler(client.origin, self._files, self._hiding.all)
        for request in self._conversation.requests:
            try:
                self._ask(client, request, filler)
            except UnfilledError as error:
                unsent = SentRequest(name=request.name, route=request.route, unfilled=str(error))
                self.sent.append(unsent)
                return
            except ServiceError as error:
                raise ServiceError(f"{error}, at `{request.route}`") from None

    def _ask(self, client: Client, request: Request, filler: Filler) -> None:
        outgoing = filler.outgoing(request)
        sent = SentRequest(name=request.name, route=request.route, text=self._text(outgoing))
        self.sent.append(sent)
        started = time.perf_counter()
        try:
            response = client.send(outgoing)
        finally:
            waited = time.perf_counter() - started
            self.seconds += waited
        self.sent[-1] = replace(sent, seconds=waited)
        filler.remember(request, response)
        self.outputs |= outputs_of(request.name, response, self._hiding.compared)

    def _text(self, outgoing: Outgoing) -> str:
        lines = [b"%s %s" % (outgoing.method.encode(), outgoing.target)]
        usual = USUAL_HEADERS.items()
        lines += [b"%s: %s" % each for each in outgoing.headers if each not in usual]
        head, body = (self._hiding.shown.put_in(x) for x in (b"\n".join(lines), outgoing.body))
        return f"{excerpt(head)}\n\n{excerpt(body)}".rstrip()

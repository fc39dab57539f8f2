"""The requests that were sent to a service, and what came back."""

from msgspec import Struct

from harness.model.case import SideName

HEAD_SUFFIX = ".head.json"
"""After a request's name, the name of the output that holds its status and headers."""
NEVER_SENT = "the conversation ended before the rewrite was sent this request"
"""The `detail` of a response that is missing only because an earlier one differs."""


class SentRequest(Struct, frozen=True, kw_only=True):
    """One request of one execution. Its response is among the outputs."""

    name: str
    route: str
    text: str = ""
    """As it was sent, cut short and without secrets."""
    seconds: float | None = None
    """`None` if no whole response came."""
    unfilled: str = ""
    """Why it could not be sent, which ended the conversation."""


class Exchange(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One request of a case, on both sides. Only one that went wrong has its texts."""

    name: str
    route: str
    seconds: dict[SideName, float] = {}
    requests: dict[SideName, str] = {}
    responses: dict[SideName, str] = {}

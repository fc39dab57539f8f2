"""Which of a live response's headers a fixture keeps."""

import re
from collections.abc import Container, Iterable

from harness.cloud.credentials import Secrets
from harness.cloud.fields import REDACTED
from harness.cloud.format import WrittenResponse
from harness.cloud.messages import FRAMING_HEADERS, Request, Response

_ACTED_ON = re.compile(
    r"content-(type|disposition|range|encoding|language|location)|(operation-)?location|link|etag"
    r"|azure-asyncoperation|last-modified|accept-ranges|allow|www-authenticate|preference-applied"
    r"|x-should-retry|grpc-(status|message|status-details-bin)"
    r"|x-(total|next|prev|page|per-page|pagination)(-[a-z-]+)?|x-(amzn?|ms|goog)-.+"
    r"|(.+-)?(error|cursor|continuation|has-more|truncated)(-?(code|type|message|token))?"
)
# With one of these, no recording would be like the one before.
_NEW_EACH_TIME = re.compile(
    r"(?!x-[a-z]+-meta-)(.+-)?(request-?id|id-2|trace|correlation|activity|ratelimit|latency"
    r"|duration|charge|diagnostics|cf|apigw|remapped|ests|gateway|served|session)(-.+)?"
    r"|x-[a-z]+-(date|region)"
)
_CHECKSUM = re.compile(r"(?!x-[a-z]+-meta-).*-(checksum|crc(32|64)c?|md5|hash)(-.+)?")
_WAITS = ("retry-after", "retry-after-ms", "x-ms-retry-after-ms", "x-amz-retry-after")


def kept_headers(
    request: Request, response: Response, secrets: Secrets, named: Container[str]
) -> dict[str, str]:
    """Those that clients act on. One that is `named` is kept as it came, less its secrets."""
    kept: dict[str, str] = {}
    for name, value in response.headers:
        if name not in named and _NEW_EACH_TIME.fullmatch(name):
            continue
        if secrets.claims_header(name, value):
            kept[name] = REDACTED
        elif name in _WAITS and name not in named:
            kept = _shortest_wait(name, request, response) | kept
        elif name in named or _is_acted_on(name, request.method):
            safe = _blank_cookie(value, secrets) if name == "set-cookie" else value
            safe = secrets.redact_text(safe)
            kept[name] = f"{kept[name]}, {safe}" if name in kept else safe
    return kept


def added_headers(request: Request, responses: Iterable[WrittenResponse]) -> set[str]:
    """Those that a fixture has because its user asked for them, and so keeps."""
    headers = [
        (name.lower(), str(value)) for each in responses for name, value in each.headers.items()
    ]
    return {
        name
        for name, value in headers
        if name not in FRAMING_HEADERS and not _is_acted_on(name, request.method)
        if name not in _WAITS or value not in ("0", "1")
    }


def changed_headers(live: Response, served: Response) -> set[str]:
    """The names of those that a replay does not send as they came."""
    return {name for name, _ in set(live.headers) - set(served.headers)} - set(FRAMING_HEADERS)


def without_checksums(headers: dict[str, str]) -> dict[str, str]:
    """For a body that was redacted, which a client would otherwise take to be corrupt."""
    return {name: value for name, value in headers.items() if not _CHECKSUM.fullmatch(name)}


def _blank_cookie(header: str, secrets: Secrets) -> str:
    cookie, mark, attributes = header.partition(";")
    name, _, value = cookie.partition("=")
    secrets.add(value, f"the `{name}` cookie")
    return f"{name}={REDACTED}{mark}{attributes}" if value else header


def _is_acted_on(name: str, method: str) -> bool:
    if name == "content-length":
        return method == "HEAD"
    return bool(_ACTED_ON.fullmatch(name)) and not _NEW_EACH_TIME.fullmatch(name)


def _shortest_wait(name: str, request: Request, response: Response) -> dict[str, str]:
    # Azure's poller takes `Retry-After: 0` to mean its default wait, and reads either name.
    azure_polls = response.status < 400 and "azsdk-" in request.header("user-agent")
    if name != "retry-after":
        return {"retry-after-ms": "1", name: "1"}
    return {"retry-after-ms": "1"} if azure_polls else {"retry-after-ms": "1", name: "0"}

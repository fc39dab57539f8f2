"""Which of a request's headers select what is asked, and so count when it is matched."""

import re
from collections.abc import Container

from harness.cloud.credentials import Secrets, is_credential_header, is_url
from harness.cloud.messages import Request, Response

_SELECTING = re.compile(
    r"range|if-[a-z-]+|accept(-language|-profile|-datetime)?|content-(range|profile)|prefer"
    r"|soapaction|depth|destination|overwrite|last-event-id|x-(http-)?method(-override)?"
    r"|x-(amzn?|ms|goog|oss|cos|acs|tc|upload)-.+"
    r"|(.+-)?(version|beta|action|operation|target|tenant|account|workspace|namespace|database"
    r"|schema|region|locale|page|cursor|offset|limit|continuation|fields)(-?(id|name|size|token))?"
)
# Elsewhere these describe the message. On an upload they are stored with the object.
_STORED_WITH_AN_UPLOAD = re.compile(r"content-(type|disposition|language)|cache-control|expires")
_USERS_METADATA = re.compile(r"x-[a-z]+-meta-.+")
# They change with the moment, the client library or the login, or only repeat the body.
_INCIDENTAL = re.compile(
    r"(?!x-amz-(invocation-type|client-context)$)"
    r"(.+-)?(client|sdk|stainless|lib|library|app|runtime|user-?agent|trace|correlation|activity"
    r"|request-?id|invocation|idempotency|repeatability|nonce|signature|timestamp|telemetry"
    r"|checksum|crc(32|64)c?|md5|sha256|hash|proposed|auth|session|otp|jwt)(-.+)?"
    r"|x-[a-z]+-(date|te|trailer|decoded-content-length|query-mode|region-set"
    r"|request-params|user-project|allowed-locations)"
    r"|accept-encoding|cookie|origin|referer|host|connection|content-length"
    r"|x-forwarded-.+|x-origin|x-requested-with|access-control-.+|sec-.+"
)
# What clients send when their user has chosen nothing.
_DEFAULTS = {
    "accept": re.compile(
        r"(\*/\*|application/json|text/event-stream|text/html,image/gif)([,;].*)?"
    ),
    "accept-language": re.compile(r"\*"),
    "content-type": re.compile(r"application/(octet-stream|x-www-form-urlencoded)|multipart/.*"),
}
_LISTS = ("accept", "accept-language", "range", "if-match", "if-none-match", "prefer")


def selecting_headers(request: Request, named: Container[str] = ()) -> dict[str, str]:
    """Those that count, in their plain form. One that is `named` counts whatever it is."""
    sent: dict[str, str] = {}
    for name, value in request.headers:
        sent[name] = f"{sent[name]}, {value}" if name in sent else value
    values = {name: plain_value(name, value) for name, value in sorted(sent.items())}
    return {
        name: value
        for name, value in values.items()
        if name in named or (selects(name, request.method) and not _is_default(name, value))
    }


def varying_headers(response: Response) -> set[str]:
    """Those on which the server says that its response depends."""
    listed = ",".join(value for name, value in response.headers if name == "vary")
    return set(filter(_may_select, re.findall(r"[\w-]+", listed.lower())))


def _may_select(name: str) -> bool:
    """Whether two runs that ask the same can be expected to send the same value."""
    if is_credential_header(name):
        return False
    return bool(_USERS_METADATA.fullmatch(name)) or not _INCIDENTAL.fullmatch(name)


def plain_value(name: str, value: str) -> str:
    """Without what clients spell as they like, and without a URL's signature."""
    value = value.strip()
    if name in _LISTS:
        return re.sub(r"\s*([,;])\s*", r"\1", value)
    if name == "content-type":
        return value.partition(";")[0].strip().lower()
    return Secrets().strip_url(value) if is_url(value) else value


def selects(name: str, method: str) -> bool:
    """Whether the header counts without being named."""
    uploaded = method in ("PUT", "PATCH") and _STORED_WITH_AN_UPLOAD.fullmatch(name)
    return bool(uploaded or _SELECTING.fullmatch(name)) and _may_select(name)


def _is_default(name: str, value: str) -> bool:
    return name in _DEFAULTS and _DEFAULTS[name].fullmatch(value) is not None

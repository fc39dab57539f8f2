"""Recognising keys, tokens and signatures, so that no fixture or message holds one."""

import base64
import contextlib
import json
import re
from collections.abc import Iterable
from urllib.parse import quote, unquote, unquote_plus

from harness.cloud.messages import Request

REDACTED = "REDACTED"
# Shorter values are placeholders such as `test`, which ordinary text holds too.
SHORTEST_SECRET = 8

_HEADER = re.compile(r"authorization|(^|-)(api-?key|subscription-key|token|secret)$")
_FIELD = re.compile(
    r"(x?api|private|secret(access)?|subscription)key|(access|auth|id|refresh|session)token"
    r"|(api|client)secret|clientassertion|authorization|password"
)
_SIGNATURE = re.compile(r"sig|signature|x(amz|goog)(credential|securitytoken|signature)")
_OPAQUE = re.compile(r"(?=.*\d)\S{16,}")
_URL = re.compile(r"https?://[^\s\"'<>]+")
_JSON_TEXT = re.compile(r'(?P<lead>"(?P<name>[\w-]+)"\s*:\s*)?(?P<value>"(?:[^"\\\n]++|\\.)*+")')
_FORM_FIELD = re.compile(r"(?P<lead>^|[?&]|&amp;)(?P<name>[\w-]+)=(?P<value>[^\s&\"'<>\\)]+)")
_USERINFO = re.compile(r"(?<=://)[^/?#]*@")


def _plain(name: str) -> str:
    return re.sub("[-_]", "", name.lower())


def _is_credential(parameter: str) -> bool:
    return any(kind.fullmatch(_plain(parameter)) for kind in (_FIELD, _SIGNATURE))


def may_be_credential(parameter: str) -> bool:
    return _is_credential(parameter) or _plain(parameter) in ("key", "token")


def is_url(text: str) -> bool:
    return _URL.fullmatch(text) is not None


class Secrets:
    """The secret values met so far, each with where it was met."""

    def __init__(self, more_names: Iterable[str] = ()) -> None:
        self._more_names = frozenset(map(_plain, more_names))
        self._seen: dict[str, str] = {}

    def learn(self, request: Request) -> None:
        for name, value in request.headers:
            if _HEADER.search(name) or _plain(name) in self._more_names:
                for secret in _header_secrets(value):
                    self.add(secret, f"the `{name}` header")
        self.strip_url(request.url)

    def add(self, secret: str, origin: str) -> None:
        if len(secret) >= SHORTEST_SECRET and secret != REDACTED:
            escaped = json.dumps(secret)[1:-1]
            quoted = quote(secret, safe="", errors="replace")
            for spelling in (secret, quoted, escaped, escaped.replace("/", "\\/")):
                self._seen.setdefault(spelling, origin)

    def claims_field(self, name: str, value: object) -> bool:
        """Whether this field of a body holds a credential, which is then remembered."""
        if not isinstance(value, str) or not value:
            return False
        # Language models call each piece of their text a `token`.
        opaque = _plain(name) in ("token", "secret", "assertion") and _OPAQUE.fullmatch(value)
        if not (opaque or _FIELD.fullmatch(_plain(name)) or _plain(name) in self._more_names):
            return False
        self.add(value, f"the `{name}` field")
        return True

    def strip_url(self, url: str) -> str:
        """The URL without its password, keys and signatures, which are remembered."""
        for userinfo in _USERINFO.findall(url)[:1]:
            self.add(unquote(userinfo[:-1].rpartition(":")[2]), "a URL's password")
        address, mark, query = _USERINFO.sub("", url, count=1).partition("?")
        kept = [pair for pair in query.split("&") if not self._claims_parameter(pair)]
        return address + mark + "&".join(kept) if kept else address

    def redact_text(self, text: str) -> str:
        """Without token fields or signatures, in JSON, events or a form. All else is untouched."""
        text = _JSON_TEXT.sub(self._redact_json_text, text)
        return _FORM_FIELD.sub(self._redact_form_field, text)

    def _redact_json_text(self, found: re.Match[str]) -> str:
        lead, name, literal = found["lead"] or "", found["name"] or "", found["value"]
        try:
            value = json.loads(literal)
        except ValueError:
            return found[0]
        if self.claims_field(name, value):
            return f'{lead}"{REDACTED}"'
        stripped = self.strip_url(value) if is_url(value) else value
        return found[0] if stripped == value else lead + json.dumps(stripped)

    def _redact_form_field(self, found: re.Match[str]) -> str:
        name, value = found["name"], unquote_plus(found["value"])
        signs = found["lead"] and self._claims_parameter(f"{name}={found['value']}")
        return (
            f"{found['lead']}{name}={REDACTED}"
            if signs or self.claims_field(name, value)
            else found[0]
        )

    def _claims_parameter(self, pair: str) -> bool:
        name, _, value = pair.partition("=")
        name = unquote_plus(name).removeprefix("amp;")
        certain = _is_credential(name) or _plain(name) in self._more_names
        if not (certain or (may_be_credential(name) and len(value) >= SHORTEST_SECRET)):
            return False
        self.add(unquote_plus(value), f"the `{name}` parameter")
        return True

    def hide(self, text: str) -> str:
        for secret in sorted(self._seen, key=len, reverse=True):
            text = text.replace(secret, REDACTED)
        return text

    def origin_of_any_in(self, content: bytes) -> str | None:
        for secret, origin in self._seen.items():
            if secret.encode(errors="replace") in content:
                return origin
        return None


def _header_secrets(value: str) -> list[str]:
    scheme, _, credential = value.strip().partition(" ")
    secrets = [credential.strip() or scheme]
    if scheme.lower() == "basic":
        with contextlib.suppress(ValueError):
            user, _, password = base64.b64decode(credential).decode().partition(":")
            secrets.append(password or user)
    return secrets

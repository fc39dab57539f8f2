"""Recognising keys, tokens and signatures, so that no fixture or message holds one."""

import base64
import contextlib
import html
import json
import re
from collections.abc import Callable, Iterable
from urllib.parse import quote, unquote, unquote_plus

from harness.cloud.fields import REDACTED, redact_json, redact_markup, redact_plain
from harness.cloud.messages import Request

# Shorter values are placeholders such as `test`, which ordinary text holds too.
SHORTEST_SECRET = 8

_HEADER = re.compile(
    r"authorization|(^|[-_])(token|secret|password|credential"
    r"|(api|access|auth|subscription|customer|encryption)-?key)$"
)
_PAGING_HEADER = re.compile(r"(page|next|continuation|sync)-token$")
_FIELD = re.compile(
    r"(x?api|private|secret(access)?|subscription)key|(access|auth|id|refresh|session)token"
    r"|(api|client)secret|clientassertion|authorization|password"
)
# Such as `aws_secret_access_key`. With a phrase or a short value, it is only about a credential.
_FIELD_ENDING = re.compile(
    r".*((api|private|secret(access)?)key|(api|client|accesskey|app|token)secret"
    r"|passw(or)?d"
    r"|(access|auth(orization)?|refresh|session|security|bearer|identity)token|secretbinary)"
)
# In the JSON that a store of secrets hands out, all but these is secret.
_BESIDE_A_SECRET = re.compile(r"host|port|engine|db.*(name|identifier)|user(name)?|url|region|")
_SIGNATURE = re.compile(r"sig|signature|x(amz|goog)(credential|securitytoken|signature)")
_OPAQUE = re.compile(r"(?=.*\d)\S{16,}")
_URL = re.compile(r"https?://[^\s\"'<>]+")
_FORM_FIELD = re.compile(r"(?P<lead>^|[?&]|&amp;)(?P<name>[\w-]+)=(?P<value>[^\s&\"'<>\\)]+)")
_USERINFO = re.compile(r"(?<=://)[^/?#]*@")
_SPELLINGS: tuple[Callable[[str], str], ...] = (
    str,
    lambda text: quote(text, safe="", errors="replace"),
    lambda text: json.dumps(text)[1:-1],
    lambda text: json.dumps(text, ensure_ascii=False)[1:-1],
    lambda text: json.dumps(text)[1:-1].replace("/", "\\/"),
    lambda text: html.escape(text, quote=False),
)


def _plain(name: str) -> str:
    return re.sub("[-_. ]", "", name.lower())


def _is_credential(parameter: str) -> bool:
    return any(kind.fullmatch(_plain(parameter)) for kind in (_FIELD, _SIGNATURE))


def may_be_credential(parameter: str) -> bool:
    return _is_credential(parameter) or _plain(parameter) in ("key", "token")


def is_credential_header(name: str) -> bool:
    return bool(_HEADER.search(name)) and not _PAGING_HEADER.search(name)


def is_url(text: str) -> bool:
    return _URL.fullmatch(text) is not None


class Secrets:
    """The secret values met so far, each with where it was met."""

    def __init__(self, more_names: Iterable[str] = ()) -> None:
        self._more_names = frozenset(map(_plain, more_names))
        self._seen: dict[str, str] = {}
        self._stand_ins: dict[str, str] = {}

    def learn(self, request: Request) -> None:
        for name, value in request.headers:
            if not self.claims_header(name, value) and is_url(value):
                self.strip_url(value)
        self.strip_url(request.url)

    def add(self, secret: str, origin: str) -> None:
        if secret and secret != REDACTED:
            for spell in _SPELLINGS:
                self._stand_ins[spell(secret)] = REDACTED
                if len(secret) >= SHORTEST_SECRET:
                    self._seen.setdefault(spell(secret), origin)

    def claims_header(self, name: str, value: str) -> bool:
        """Whether this header holds a credential, which is then remembered."""
        if not (is_credential_header(name) or _plain(name) in self._more_names):
            return False
        for secret in _header_secrets(value):
            self.add(secret, f"the `{name}` header")
        return True

    def claims_field(self, name: str, value: object) -> bool:
        """Whether this field of a body holds a credential, which is then remembered."""
        if not isinstance(value, str) or not value:
            return False
        if not (_holds_credential(_plain(name), value) or _plain(name) in self._more_names):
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
        """Without secret fields or signatures, in whatever form. All else is untouched."""
        text = redact_json(text, self.claims_field, self._redact_within)
        text = redact_markup(text, self.claims_field, self._redact_within)
        text = _FORM_FIELD.sub(self._redact_form_field, text)
        return redact_plain(text, self.claims_field)

    def _redact_within(self, name: str, value: str) -> str:
        """A field may hold a URL, or a whole document of its own."""
        if is_url(value):
            stripped = self.strip_url(value)
            if stripped != value:
                self._stand_ins |= {spell(value): spell(stripped) for spell in _SPELLINGS}
            return stripped
        if name == "SecretString":
            return redact_json(value, self._claims_stored, self._redact_within)
        is_document = value.lstrip().startswith(("{", "[", "<"))
        return self.redact_text(value) if is_document else value

    def _claims_stored(self, name: str, value: str) -> bool:
        if not value or _BESIDE_A_SECRET.fullmatch(_plain(name)):
            return False
        self.add(value, f"the `{name}` field")
        return True

    def _redact_form_field(self, found: re.Match[str]) -> str:
        name, value = found["name"], found["value"]
        signs = found["lead"] and self._claims_parameter(f"{name}={value}")
        claimed = [self.claims_field(name, spelt) for spelt in (unquote_plus(value), value)]
        return f"{found['lead']}{name}={REDACTED}" if signs or any(claimed) else found[0]

    def _claims_parameter(self, pair: str) -> bool:
        name, _, value = pair.partition("=")
        name = unquote_plus(name).removeprefix("amp;")
        certain = _is_credential(name) or _plain(name) in self._more_names
        if not (certain or (may_be_credential(name) and len(value) >= SHORTEST_SECRET)):
            return False
        for secret in (unquote_plus(value), value):
            self.add(secret, f"the `{name}` parameter")
        return True

    def hide(self, text: str) -> str:
        for secret in sorted(self._seen, key=len, reverse=True):
            text = text.replace(secret, REDACTED)
        return text

    def as_recorded(self, text: str, shortest: int = 1) -> str:
        """As it would be had it come from a fixture: with what stands there for each secret."""
        stand_ins = {REDACTED: REDACTED} | self._stand_ins
        found = [secret for secret in stand_ins if len(secret) >= shortest and secret in text]
        if not found:
            return text
        longest_first = sorted(found, key=len, reverse=True)
        return re.sub("|".join(map(re.escape, longest_first)), lambda m: stand_ins[m[0]], text)

    def origin_of_any_in(self, content: bytes) -> str | None:
        # Without its zero bytes, a key in UTF-16 is the same as in UTF-8.
        narrow = content.replace(b"\0", b"")
        for secret, origin in self._seen.items():
            if secret.encode(errors="replace") in narrow:
                return origin
        return None


def _holds_credential(field: str, value: str) -> bool:
    if field in ("token", "secret", "assertion"):
        # Language models call each piece of their text a `token`.
        return _OPAQUE.fullmatch(value) is not None
    if field == "secretstring":
        return not value.lstrip().startswith("{")
    one_word = len(value) >= SHORTEST_SECRET and " " not in value
    return bool(_FIELD.fullmatch(field) or (one_word and _FIELD_ENDING.fullmatch(field)))


def _header_secrets(value: str) -> list[str]:
    scheme, _, credential = value.strip().partition(" ")
    secrets = [credential.strip() or scheme]
    if scheme.lower() == "basic":
        with contextlib.suppress(ValueError):
            user, _, password = base64.b64decode(credential).decode().partition(":")
            secrets.append(password or user)
    return secrets

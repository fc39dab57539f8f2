"""Fixed tokens in place of the environment's secrets, and of the side's own origin.

No two things get one token, so whatever differed before they were put in still differs.
"""

import base64
import os
import re
from collections.abc import Iterable
from urllib.parse import quote, unquote_to_bytes, urlsplit

from harness.sides.service.spellings import spellings
from harness.sides.tokens import Tokens

SHORTEST_SECRET = 6
_MARK = b"@harness-"
_SECRET_NAME = re.compile(r"(?i).*(token|secret|passw(or)?d|_pass|_pwd|key|credentials?)")
_URL_PASSWORD = re.compile(rb"[\w+.:-]+://(?:[^/:@]*:([^/]+)@.*|.*[?&;]password=([^&;]+).*)")
_SHORTEST_GUESS_IN_OUTPUTS = 12
_LOOPBACK = ("127.0.0.1", "localhost", "[::1]", "0.0.0.0")
_END_OF_HOST = rb"(?![\w-]|[.:]\w)"
_STAND_IN = re.compile(rb"(@harness-(?:[\w-]+@)?)")
_JSON_TOKEN = re.compile(rb'"(?:[^"\\]++|\\.)*+"|[^\s,:\[\]{}"]+')


def secrets_in_environment(sent: Iterable[str], *, for_outputs: bool) -> dict[bytes, str]:
    """Each value with its variable: those that cases send, and those that look like secrets.

    A server inherits the latter. A password such as `postgres` is a plain word too, though, and
    to hide that in outputs would make snapshots depend on the machine.
    """
    shortest = _SHORTEST_GUESS_IN_OUTPUTS if for_outputs else SHORTEST_SECRET
    found: dict[bytes, str] = {}
    for name in sorted(os.environ, reverse=True):
        value = os.fsencode(os.environ[name]).strip()
        if in_url := _URL_PASSWORD.fullmatch(value):
            written = in_url[1] or in_url[2]
            guesses = {unquote_to_bytes(written): f"{name}-decoded", written: name}
        else:
            guesses = {value: name} if _SECRET_NAME.fullmatch(name) else {}
        found |= {guess: label for guess, label in guesses.items() if len(guess) >= shortest}
    for name in sent:
        if value := os.fsencode(os.environ.get(name, "")).strip():
            found[value] = name
    return found


def without_secrets(text: str) -> str:
    """For a report of what any side printed, since each inherits the environment.

    The tokens that the text already has stay as they are.
    """
    if not text:
        return text
    stand_ins = StandIns(secrets_in_environment((), for_outputs=False))
    parts = _STAND_IN.split(text.encode(errors="backslashreplace"))
    parts[::2] = map(stand_ins.put_in, parts[::2])
    return b"".join(parts).decode(errors="replace")


class StandIns:
    """Replaces each spelling of a secret, or of the side's own address, with a fixed token."""

    def __init__(self, secrets: dict[bytes, str]) -> None:
        self._secrets = {
            spelt: (f"env-{name}", way)
            for value, name in secrets.items()
            for spelt, way in spellings(value).items()
        }
        self._secrets |= {value: (f"env-{name}", "") for value, name in secrets.items()}
        self._origins: dict[bytes, tuple[str, str]] = {}
        self._database: dict[bytes, tuple[str, str]] = {}
        self._gather()

    def set_origin(self, origin: str) -> None:
        url = urlsplit(origin)
        port = f":{url.port}" if url.port else ""
        host = url.netloc.removesuffix(port)
        self._origins = {}
        for name in _LOOPBACK if host in _LOOPBACK else (host,):
            whole = spellings(f"{url.scheme}://{name}{port}".encode())
            self._origins |= {spelt: ("service", way) for spelt, way in whole.items()}
            if port:
                self._origins[f"{name}{port}".encode()] = ("service-host", "")
        self._gather()

    def set_database(self, address: str) -> None:
        """With only its password replaced, it would keep the host and the port of one machine."""
        self._database = {os.fsencode(address): ("database", "")}
        self._gather()

    def add_basic(self, credentials: bytes) -> None:
        """For `user:password`, which is about to be sent in base64."""
        encoded = base64.b64encode(credentials)
        if encoded not in self._secrets and (shown := self.put_in(credentials)) != credentials:
            self._secrets[encoded] = (f"base64({quote(shown, safe=':@')})", "")
            self._gather()

    @property
    def needles(self) -> list[bytes]:
        return list(self._known)

    def put_in(self, content: bytes) -> bytes:
        return self._pattern.sub(self._token, content) if self._may_be_in(content) else content

    def put_in_json(self, content: bytes) -> bytes:
        """It stays JSON, and how a string is escaped still makes no difference."""
        return _JSON_TOKEN.sub(self._json_value, content) if self._may_be_in(content) else content

    def _json_value(self, found: re.Match[bytes]) -> bytes:
        value = self._pattern.sub(lambda each: self._token(each, in_json=True), found[0])
        if value == found[0] or found[0].startswith(b'"'):
            return value
        return b'"%sbare@%s"' % (_MARK, value)  # The secret was a number.

    def _may_be_in(self, content: bytes) -> bool:
        return any(needle in content for needle in self._known)

    def _token(self, found: re.Match[bytes], *, in_json: bool = False) -> bytes:
        name, way = self._known[found[0]]
        return _MARK + os.fsencode(f"{name}{'' if in_json and way[:5] == '-json' else way}@")

    def _gather(self) -> None:
        # A response that holds a token of ours must not pass for one that holds what it stands for.
        self._known = {_MARK: ("literal", ""), **self._secrets, **self._origins, **self._database}
        self._compiled: re.Pattern[bytes] | None = None

    @property
    def _pattern(self) -> re.Pattern[bytes]:
        """Each new server has another origin, and most never name it."""
        if self._compiled is None:
            needles = sorted(self._known, key=len, reverse=True)
            ends = dict.fromkeys(self._origins, _END_OF_HOST)
            self._compiled = re.compile(b"|".join(re.escape(n) + ends.get(n, b"") for n in needles))
        return self._compiled


class StandInTokens(Tokens):
    """The same stand-ins for the text that a server leaves in its files and its database."""

    def __init__(self, scratch: str, stand_ins: StandIns) -> None:
        super().__init__(scratch, stand_ins.needles)
        self._stand_ins = stand_ins

    def apply(self, content: bytes) -> bytes:
        return content if b"\0" in content else self._stand_ins.put_in(content)

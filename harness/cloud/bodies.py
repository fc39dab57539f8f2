"""Taking the secrets out of a body that may be compressed, in any encoding, or binary."""

import codecs
import contextlib
import gzip
import re
import zlib

from harness.cloud.credentials import Secrets
from harness.cloud.messages import GZIP_MAGIC, UnservableError, decompressed, is_compressed

_WIDE = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_CONTROL = re.compile(rb"[\0-\x08]")
_READABLE = re.compile(rb"[ -~\t\r\n]{12,}")
# Formats such as CBOR, MessagePack and BSON put a few bytes of length between name and value.
_BINARY_FIELD = re.compile(
    rb"(?i)((?:secret|private|api|access|session|refresh|security|id|auth|client)[_-]?"
    rb"(?:access[_-]?)?(?:key|token|secret)|password)"
    rb"(?:[h-w\xa8-\xbf]|[x\xd9].|[y\xda]..|\0.{4}|\x12.{1,2}?)([!-~]{8,})",
    re.DOTALL,
)


def as_text(content: bytes) -> str | None:
    """`None` for what a fixture must hold in base64."""
    try:
        return None if _CONTROL.search(content) else content.decode()
    except UnicodeDecodeError:
        return None


def unpacked(content: bytes) -> bytes:
    """What a compressed body holds, and any other body as it is."""
    if is_compressed(content):
        with contextlib.suppress(UnservableError):
            return decompressed(content, "gzip")
    return content


def redact_body(content: bytes, secrets: Secrets) -> bytes:
    """A body with no secret stays byte for byte.

    So does a binary one, which a change could break. Its secrets are only remembered, and then
    stop the recording.
    """
    plain = unpacked(content)
    safe = _redact_unpacked(plain, secrets)
    if safe == plain:
        return content
    if plain == content:
        return safe
    return gzip.compress(safe, mtime=0) if content.startswith(GZIP_MAGIC) else zlib.compress(safe)


def _redact_unpacked(content: bytes, secrets: Secrets) -> bytes:
    if encoding := _encoding_of(content):
        with contextlib.suppress(UnicodeError):
            return secrets.redact_text(content.decode(encoding)).encode(encoding)
    for run in _READABLE.findall(content):
        secrets.redact_text(run.decode())
    for name, value in _BINARY_FIELD.findall(content):
        secrets.add(value.decode(), f"the `{name.decode()}` field of a binary body")
    return content


def _encoding_of(content: bytes) -> str | None:
    if as_text(content) is not None:
        return "utf-8"
    if content[:2] in _WIDE:
        return _WIDE[content[:2]]
    # A CBOR or MessagePack map starts with a high byte, and may hold no control byte.
    return "latin-1" if content[:1].isascii() and not _CONTROL.search(content) else None

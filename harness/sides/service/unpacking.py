"""Undoing a response's `Content-Encoding`.

httpx would stop at the end of the first gzip member, and take half a stream for a whole one.
"""

import gzip
import io
import zlib

from harness.sides.service.errors import ServiceError


def unpacked(body: bytes, encodings: str, limit: int) -> bytes:
    """`encodings` is the header. A result of more than `limit` bytes is cut off after that."""
    for encoding in reversed(encodings.lower().replace(" ", "").split(",")):
        if not body or len(body) > limit or encoding in ("identity", ""):
            continue
        if encoding not in ("gzip", "deflate"):
            raise ServiceError(f"sent a body in `{encoding}`, which was not asked for")
        try:
            body = _gunzip(body, limit) if encoding == "gzip" else _inflate(body, limit)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise ServiceError(f"sent a body that is not whole `{encoding}` ({error})") from None
    return body


def _gunzip(body: bytes, limit: int) -> bytes:
    with gzip.GzipFile(fileobj=io.BytesIO(body)) as file:
        return file.read(limit + 1)


def _inflate(body: bytes, limit: int) -> bytes:
    """Some servers leave out zlib's header, and clients accept that."""
    has_header = body[0] & 0x0F == zlib.DEFLATED and int.from_bytes(body[:2]) % 31 == 0
    stream = zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
    content = stream.decompress(body, limit + 1)
    if len(content) <= limit and (not stream.eof or stream.unused_data):
        raise zlib.error("the stream does not end where the body does")
    return content

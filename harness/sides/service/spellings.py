"""The ways in which a text may be written in a request, a response or a log."""

import base64
import html
import json
import os
import re
from urllib.parse import quote, quote_plus


def in_url(content: bytes) -> bytes:
    """With what a URL cannot hold percent-encoded, and all else as it is."""
    return quote(content, safe="%/:?@!$&'()*+,;=[]").encode()


def spellings(value: bytes) -> dict[bytes, str]:
    """Each spelling with its name. The plain one has none, and those of JSON start with `-json`."""
    text = os.fsdecode(value)
    escaped, unescaped = (json.dumps(text, ensure_ascii=only)[1:-1] for only in (True, False))
    named = {
        "": text,
        "-json": escaped,
        "-json-unicode": unescaped,
        "-json-slashes": escaped.replace("/", "\\/"),
        "-json-markup": re.sub("[<>&]", lambda sign: f"\\u{ord(sign[0]):04x}", unescaped),
        "-percent": quote(value, safe=""),
        "-path": quote(value),
        "-url": in_url(value).decode(),
        "-form": quote_plus(value),
        "-html": html.escape(text),
        "-html-text": html.escape(text, quote=False),
        "-html-numbers": html.escape(text).replace("&#x27;", "&#39;").replace("&quot;", "&#34;"),
        "-bytes": repr(value)[2:-1],
        "-base64": base64.b64encode(value).decode().rstrip("="),
    }
    return {os.fsencode(spelt): name for name, spelt in reversed(named.items())}

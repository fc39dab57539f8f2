"""Finding the named values in text, whatever its form, and blanking the secret ones."""

import contextlib
import csv
import html
import io
import json
import re
from collections.abc import Callable

REDACTED = "REDACTED"
Claims = Callable[[str, str], bool]
"""Whether the value of a field with this name is a secret."""

_JSON_TEXT = re.compile(
    r'(?P<lead>"(?P<name>[\w. -]+)"\s*:\s*(?:\[\s*)?)?(?P<value>"(?:[^"\\\n]++|\\.)*+")'
)
_ELEMENT = re.compile(
    r"(?P<lead><(?:[\w.-]++:)?(?P<name>[\w.-]++)(?P<attributes>\s[^<>]*+)?>)"
    r"(?P<value>\s*+<!\[CDATA\[(?P<literal>(?:[^\]<]++|\](?!\]>)|<(?!!\[))*+)\]\]>\s*+|[^<]++)(?=</)"
)
_TAG = re.compile(r"<[\w.:-]++\s[^<>]*+>")
_ATTRIBUTE = re.compile(
    r"""(?P<lead>\s(?:[\w.-]++:)?(?P<name>[\w.-]++)\s*=\s*(?P<quote>\\?["']))"""
    r"(?P<value>[^<>]*?)(?=(?P=quote))"
)
# YAML, TOML, INI, a shell's variables or a script's object. A call or a phrase is no secret.
_ASSIGNMENT = re.compile(
    r"(?P<lead>(?:^|;|(?P<inline>[{,]))[ \t-]*+(?:export )?'?(?P<name>[\w.-]++)'?"
    r"""[ \t]*[:=][ \t]*(?(inline)["']|["']?))"""
    r"""(?P<value>[^\s"'()<>{}&\\,;]{8,}+)(?=["']|[ \t]*(?:[\r;#]|$))""",
    re.MULTILINE,
)
_CELL = re.compile(r'"(?P<quoted>(?:[^"]++|"")*+)"|[^,;\t\r\n]++')
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----[\w\s+/=:,\\]++-----END [A-Z ]*PRIVATE KEY-----"
)


def redact_json(text: str, claims: Claims, within: Callable[[str, str], str]) -> str:
    """`within` gives the safe form of a named string that is not itself a secret."""

    def redact(found: re.Match[str]) -> str:
        lead, name = found["lead"] or "", found["name"] or ""
        try:
            value = json.loads(found["value"])
        except ValueError:
            return found[0]
        safe = REDACTED if claims(name, value) else within(name, value)
        return found[0] if safe == value else lead + json.dumps(safe)

    return _JSON_TEXT.sub(redact, text)


def redact_markup(text: str, claims: Claims, within: Callable[[str, str], str]) -> str:
    """Elements and attributes of XML or HTML, also where `name="password"` says what they hold."""

    def element(found: re.Match[str]) -> str:
        value = (found["literal"] or html.unescape(found["value"])).strip()
        if claims(found["name"], value) or claims(_label(found["attributes"] or ""), value):
            return found["lead"] + REDACTED
        if "&" in found["value"] and (safe := within(found["name"], value)) != value:
            return found["lead"] + html.escape(safe, quote=False)
        return found[0]

    def attribute(found: re.Match[str], label: str) -> str:
        name = label if found["name"].lower() in ("value", "content") else found["name"]
        return found["lead"] + REDACTED if claims(name, html.unescape(found["value"])) else found[0]

    def tag(found: re.Match[str]) -> str:
        label = _label(found[0])
        return _ATTRIBUTE.sub(lambda each: attribute(each, label), found[0])

    return _TAG.sub(tag, _ELEMENT.sub(element, text))


def _label(tag: str) -> str:
    named = (each for each in _ATTRIBUTE.finditer(tag) if each["name"].lower() in ("name", "key"))
    return next((each["value"] for each in named), "")


def redact_plain(text: str, claims: Claims) -> str:
    """Lines such as `name: value`, the columns of a table, and keys in PEM."""
    text = _PRIVATE_KEY.sub(lambda key: REDACTED if claims("private key", key[0]) else key[0], text)
    secret_cells = _secret_cells(text, claims)

    def cell(found: re.Match[str]) -> str:
        value = found[0] if found["quoted"] is None else found["quoted"].replace('""', '"')
        return REDACTED if value in secret_cells else found[0]

    def assignment(found: re.Match[str]) -> str:
        return found["lead"] + REDACTED if claims(found["name"], found["value"]) else found[0]

    return _ASSIGNMENT.sub(assignment, _CELL.sub(cell, text) if secret_cells else text)


def _secret_cells(text: str, claims: Claims) -> set[str]:
    heading = text.partition("\n")[0].lstrip("\ufeff")
    delimiter = max(",;\t", key=heading.count)
    cells: set[str] = set()
    if delimiter in heading and re.fullmatch(r'[\w ,;\t"\r.-]+', heading):
        with contextlib.suppress(csv.Error):
            names, *rows = csv.reader(io.StringIO(text.lstrip("\ufeff")), delimiter=delimiter)
            whole = (row for row in rows if len(row) == len(names))
            cells = {v for row in whole for n, v in zip(names, row, strict=True) if claims(n, v)}
    return cells

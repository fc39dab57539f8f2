"""Small phrases that every message and report shares."""

import re
from collections.abc import Iterable
from decimal import Decimal

_INVISIBLE = re.compile(
    "[\x00-\x1f\x7f-\xa0\xad\u061c\u2000-\u200f\u2028-\u202f\u205f-\u206f\u3000"
    "\ud800-\udfff\ufeff\ufffe\uffff]"
)
# CI services obey log lines that start with `::` or hold `##[`.
_CI_COMMAND = re.compile(r"^\s*:(?=:)|#(?=#(?:vso)?\[)")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def some_of(names: Iterable[str], most: int = 3) -> str:
    """The first few distinct names, and how many more there are."""
    distinct = list(dict.fromkeys(names))
    more = len(distinct) - most
    return ", ".join(distinct[:most]) + (f" and {more:,} more" if more > 0 else "")


def visible(text: str, *, keep_lines: bool = False) -> str:
    """Users' text with control and invisible characters spelt out, so none of them can act."""
    if keep_lines:
        return "\n".join(visible(line) for line in text.replace("\r\n", "\n").split("\n"))
    text = _INVISIBLE.sub(lambda found: ascii(found[0])[1:-1], text)
    return _CI_COMMAND.sub(lambda found: f"{found[0][:-1]}\\x{ord(found[0][-1]):02x}", text)


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def excerpt(content: bytes, limit: int = 2000) -> str:
    """The start of a message's content, for a report."""
    text = content[: 4 * limit + 4].decode(errors="replace")
    return "(not text)" if "\0" in text else shortened(text, limit)


def number(value: Decimal | float) -> str:
    """A tolerance as people write it: `0.001`, `1e-9`."""
    return re.sub(r"e([+-])0", r"e\1", f"{float(value):.6g}")

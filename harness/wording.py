"""Small phrases that every message and report shares."""

import re
import shlex
from collections.abc import Iterable
from decimal import Decimal

_HIDDEN = (
    "[\x00-\x1f\x7f-\xa0\xad\u061c\u2000-\u200f\u2028-\u202f\u205f-\u206f\u3000"
    "\ud800-\udfff\ufeff\ufffe\uffff]"
)
# Between letters of Persian or an Indic script, or between emoji, a joiner is part of the spelling.
_JOINS = "[\u0600-\u1cff\u2600-\u2bff\ufe0f\U0001f000-\U0001faff]"
_ANY_HIDDEN = re.compile(_HIDDEN)
_STRAY_HIDDEN = re.compile(f"{_HIDDEN}(?!(?<={_JOINS}[\u200c\u200d]){_JOINS})")
# CI services obey log lines that start with `::` or hold `##[`.
CI_COMMAND = re.compile(r"^\s*:(?=:)|#(?=#(?:vso)?\[)", re.MULTILINE)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def some_of(names: Iterable[str], most: int = 3) -> str:
    """The first few distinct names, and how many more there are."""
    distinct = list(dict.fromkeys(names))
    more = len(distinct) - most
    return ", ".join(distinct[:most]) + (f" and {more:,} more" if more > 0 else "")


def visible(text: str, *, keep_lines: bool = False) -> str:
    """Users' text with control and invisible characters spelt out, so none of them can act."""
    lines = text.replace("\r\n", "\n").split("\n") if keep_lines else [text]
    return "\n".join(CI_COMMAND.sub(_defused, legible(line)) for line in lines)


def legible(text: str) -> str:
    """As `visible`, for a part of a line. Whoever prints the line must keep CI from obeying it."""
    return _STRAY_HIDDEN.sub(_escaped, text)


def spelt_out(text: str) -> str:
    """As `legible`, for text that differs, where even a joiner inside a word must be seen."""
    return _ANY_HIDDEN.sub(_escaped, text)


def storable(text: str) -> str:
    """With escapes for lone surrogates, which UTF-8 cannot hold."""
    return text.encode(errors="backslashreplace").decode()


def _escaped(found: re.Match[str]) -> str:
    return ascii(found[0])[1:-1]


def _defused(found: re.Match[str]) -> str:
    return f"{found[0][:-1]}\\x{ord(found[0][-1]):02x}"


def shell_word(text: str) -> str:
    """One argument of a command, which still works when it is copied from a report."""
    if visible(text) == text:
        return shlex.quote(text)
    return "$'" + re.sub(r"[^\w ./-]", _as_octal, text) + "'"


def _as_octal(found: re.Match[str]) -> str:
    return "".join(f"\\{byte:03o}" for byte in found[0].encode(errors="surrogatepass"))


def uncoloured(printed: str) -> str:
    """Without the codes that colour it on a terminal."""
    return re.sub(r"\x1b\[[\d;:]*[mK]", "", printed)


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def excerpt(content: bytes, limit: int = 2000) -> str:
    """The start of a message's content, for a report."""
    text = content[: 4 * limit + 4].decode(errors="replace")
    return "(not text)" if "\0" in text else shortened(text, limit)


def number(value: Decimal | float) -> str:
    """A tolerance as people write it: `0.001`, `1e-9`."""
    return re.sub(r"e([+-])0", r"e\1", f"{float(value):.6g}")


def percent(share: float) -> str:
    """A share of a bound. It reads `100%` only where it is at the bound."""
    for places in (0, 1, 2):
        text = f"{share:.{places}%}"
        # The share is a quotient of floats, which can be a hair off where the decimals are equal.
        if float(text[:-1]) != 100 or abs(share - 1) < 1e-12:
            return text
    return "99.99%" if share < 1 else "100.01%"

"""TOML, as data. A date or time is an object such as `{"!date": "2024-03-01"}`, so never text."""

import json
import re
import tomllib
from datetime import date, datetime, time
from typing import Any

from harness.formats.context import Context
from harness.formats.json_data import PathFormat
from harness.values import AS_TEXT, Unreadable, Value, canonical, require_depth

_FRACTION = re.compile(r"(?<=:[0-9]{2}\.)[0-9]+")
_MOMENTS = ("!date", "!time", "!datetime")
_NOT_FINITE = {"inf": b"Infinity", "-inf": b"-Infinity", "nan": b"NaN", "-nan": b"NaN"}


class Toml(PathFormat):
    max_bytes = 32 << 20

    def parse(self, text: str, context: Context) -> Value:
        data = _load(text)
        # The parser keeps six digits of a second. A twin document has, in place of each fraction,
        # its number in a list of them all.
        numbers: dict[str, int] = {}
        twin = _FRACTION.sub(lambda f: f"{numbers.setdefault(f[0], len(numbers) + 1):06}", text)
        if len(numbers) > 999_999:
            raise Unreadable("it has a million different times. Write it as several files.")
        return _value(data, _load(twin) if numbers else data, ["", *numbers], 0)

    def write(self, value: Value) -> str:
        return "".join(f"{line}\n" for line in _members(value))


def _load(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text, parse_float=_number)
    except ValueError as error:
        raise Unreadable(f"not TOML: {error}. Correct what wrote it, or {AS_TEXT}") from None


def _number(text: str) -> bytes:
    text = text.replace("_", "").removeprefix("+")
    return _NOT_FINITE.get(text) or text.encode()


def _value(data: Any, twin: Any, fractions: list[str], depth: int) -> Value:
    require_depth(depth)
    if isinstance(data, dict):
        return {
            "!" + key if key.startswith("!") else key: _value(item, other, fractions, depth + 1)
            for (key, item), other in zip(data.items(), twin.values(), strict=True)
        }
    if isinstance(data, list):
        return [_value(*pair, fractions, depth + 1) for pair in zip(data, twin, strict=True)]
    if isinstance(data, datetime | time):
        fraction = f".{fractions[twin.microsecond]}".rstrip("0").rstrip(".")
        text = data.replace(microsecond=1).isoformat().replace(".000001", fraction)
        return {f"!{type(data).__name__}": text}
    if isinstance(data, date):
        return {"!date": data.isoformat()}
    return b"%d" % data if type(data) is int else data


def _members(table: dict[str, Value]) -> list[str]:
    return [f"{_text(key.removeprefix('!'))} = {_text(item)}" for key, item in table.items()]


def _text(value: Value) -> str:
    if isinstance(value, dict):
        moments = [value[key] for key in _MOMENTS if key in value]
        return moments[0] if moments else "{" + ", ".join(_members(value)) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_text, value)) + "]"
    if isinstance(value, bytes):
        return canonical(value).replace("Infinity", "inf").lower()
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")

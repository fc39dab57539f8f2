"""Finding the line of `harness.toml` that an error in a suite is about."""

import re

_HEADER = re.compile(r"""\s*\[\s*suite\s*\.\s*("[^"]*"|'[^']*'|[\w-]+)""")
_KEY = re.compile(r"\s*([\w.-]+)\s*=")


def with_line(message: str, label: str, text: str, suite: str) -> str:
    """`message` with the line of the key that it names, if the suite's table has that key."""
    lines = _lines_of_keys(text, suite)
    quoted = re.findall(r"`([\w.-]+)`", message)
    # A side's key is told as `legacy`: `build`.
    keys = [".".join(quoted[:2]), *quoted[:1]]
    line = next((lines[key] for key in keys if key in lines), None)
    return message if line is None else message.replace(label, f"{label}:{line}", 1)


def _lines_of_keys(text: str, suite: str) -> dict[str, int]:
    lines: dict[str, int] = {}
    prefix = None
    for number, line in enumerate(text.split("\n"), 1):
        if header := _HEADER.match(line):
            side = line[header.end() :].partition("]")[0].strip(". ")
            prefix = (side and f"{side}.") if header[1].strip("\"'") == suite else None
        elif prefix is not None and (key := _KEY.match(line)):
            lines.setdefault(prefix + key[1], number)
    return lines

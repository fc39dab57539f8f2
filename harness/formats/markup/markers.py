"""The markers of `embedded_json`: the texts after which a script has JSON."""

import re

from harness.values import Unreadable, parse_json_at

_ASSIGNMENT = re.compile(
    r"(?<![\w$.])(?P<marker>(?:(?:const|let|var) )?(?:[\w$]+\.)*(?P<name>[\w$]+) ?=) ?(?=[{\[])"
)


def marker_pattern(marker: str) -> re.Pattern[str]:
    """Matches one of the texts of `embedded_json`, up to the value."""
    return re.compile(r"\s+".join(map(re.escape, marker.split())) + r"\s*")


def json_markers(legacy: str, rewrite: str) -> dict[str, str]:
    """A value for `embedded_json`, if two scripts differ only in JSON that they assign."""
    markers: dict[str, str] = {}
    for name, marker in dict.fromkeys(
        m.group("name", "marker") for m in _ASSIGNMENT.finditer(legacy)
    ):
        ours, theirs = _taken_apart(legacy, marker), _taken_apart(rewrite, marker)
        if ours and theirs and ours[1] != theirs[1] and name not in markers:
            markers[name], legacy, rewrite = marker, ours[0], theirs[0]
    return markers if legacy == rewrite else {}


def _taken_apart(script: str, marker: str) -> tuple[str, list[str]] | None:
    """The script without the JSON after the marker, and that JSON, if JSON always follows it."""
    code, values, position = [], [], 0
    while found := marker_pattern(marker).search(script, position):
        code.append(script[position : found.end()])
        try:
            position = parse_json_at(script, found.end())[1]
        except Unreadable:
            return None
        values.append(script[found.end() : position])
    return "".join(code) + script[position:], values

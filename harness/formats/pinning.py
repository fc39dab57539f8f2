"""What an exception needs in order to hold a difference to the value that was accepted."""

from collections.abc import Iterable
from contextlib import suppress

from msgspec.structs import replace

from harness.diff import UNKNOWN, WHOLE, Found, Unknown, split_numbers
from harness.errors import UnreadableError
from harness.formats.binary import report_bytes
from harness.formats.canonical_form import whole_value
from harness.formats.context import Context
from harness.formats.reading import Reading
from harness.formats.rulebook import Rulebook
from harness.model import Difference, Kind, Output, SideName
from harness.rules import parse_path
from harness.values import ABSENT, Tolerance, Unreadable, Value, canonical, parse_json


def same_within(pinned_json: str | None, found_json: str | None, difference: Difference) -> bool:
    """Whether two values for a difference's place are equal within the tolerance there."""
    if pinned_json == found_json:
        return True
    if pinned_json is None or found_json is None or not (difference.epsilon or difference.relative):
        return False
    tolerance = Tolerance.of(difference.epsilon, difference.relative)
    try:
        pinned, found = parse_json(pinned_json), parse_json(found_json)
        texts = [side for side in (difference.legacy_json, difference.rewrite_json) if side]
        if difference.kind is not Kind.CHECK and all(side[0] == '"' for side in texts):
            return _same_text(pinned, found, tolerance)
        return _same_data(pinned, found, tolerance)
    except (Unreadable, ArithmeticError):
        return False


def _same_text(a: Value, b: Value, tolerance: Tolerance) -> bool:
    """A difference between texts carries a tolerance only where it reaches the numbers in them."""
    if not (isinstance(a, str) and isinstance(b, str)):
        return False
    (words, ours), (other_words, theirs) = split_numbers(a), split_numbers(b)
    return words == other_words and all(map(tolerance.holds, ours, theirs))


def _same_data(a: Value, b: Value, tolerance: Tolerance) -> bool:
    if isinstance(a, bytes) and isinstance(b, bytes):
        return tolerance.holds(a, b)
    if isinstance(a, list) and isinstance(b, list) and len(a) == len(b):
        return all(_same_data(x, y, tolerance) for x, y in zip(a, b, strict=True))
    if isinstance(a, dict) and isinstance(b, dict) and a.keys() == b.keys():
        return all(_same_data(a[key], b[key], tolerance) for key in a)
    return bool(a == b)


def other_bytes(legacy: Output, rewrite: Output, output: str, rulebook: Rulebook) -> Difference:
    """For an `identical` output whose values are accepted, and whose bytes are not."""
    context = Context(rulebook.for_output(output))
    report_bytes(legacy, rewrite, "not the bytes that were accepted", context)
    return replace(context.collector.differences[0], detail="")


def values_at(
    content: Output, output: str, patterns: Iterable[str], rulebook: Rulebook
) -> dict[str, list[Found]]:
    """For each reported pattern in data, the values that the baseline has there."""
    found: dict[str, list[Found]] = {pattern: [] for pattern in patterns}
    rules = rulebook.for_output(output)
    if rules.skipped:
        return found
    with suppress(UnreadableError), Reading(rules, "legacy") as reading:
        document = reading.read(content, "legacy")
        for pattern in filter(_is_path, found):
            matches = reading.format.find(document, "path", pattern)
            found[pattern] += [each for each in matches if each.pattern == pattern]
    return found


def _is_path(text: str) -> bool:
    try:
        return parse_path(text).anchored
    except ValueError:
        return False


def value_at(
    content: Output, output: str, path: str, rulebook: Rulebook, side: SideName
) -> str | Unknown | None:
    """The canonical JSON at a reported path, `None` if nothing is there, or `UNKNOWN`."""
    rules = rulebook.for_output(output)
    if path == WHOLE and not (rules.format == "text" and rules.policy.rates_text):
        return canonical(whole_value(content, rules, side))
    with Reading(rules, side) as reading:
        value = reading.format.value_at(reading.read(content, side), path)
        return UNKNOWN if value is UNKNOWN else None if value is ABSENT else canonical(value)

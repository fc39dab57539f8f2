"""Changes to text and to bytes."""

from collections.abc import Iterator
from random import Random

from harness.diff import WHOLE
from harness.formats.changes import Change, Edits, in_list, in_string, some, with_item
from harness.formats.text import LINES, Lines


def in_text(document: Lines, random: Random) -> Edits[str]:
    lines = document.raw.removesuffix("\n").split("\n") if document.raw else []
    policy = document.rules.policy
    tolerance = document.rules.tolerance(policy, LINES) if policy.numbers else None

    def changes() -> Iterator[Change[list[str]]]:
        yield from in_list(lines, LINES, "line", random)
        for index in some(len(lines), random):
            for change in in_string(lines[index], LINES, random, tolerance):
                yield change.then(with_item(lines, index))

    def write(changed: list[str]) -> str:
        return "".join(f"{line}\n" for line in changed)

    return write(lines), (change.then(write) for change in changes())


def in_bytes(content: bytes, random: Random) -> Iterator[Change[bytes]]:
    if content:
        at = random.randrange(len(content))
        before, other, after = content[:at], bytes([content[at] ^ 1]), content[at + 1 :]
        yield Change("byte changed", WHOLE, lambda: before + other + after)
        yield Change("byte dropped", WHOLE, lambda: before + after)

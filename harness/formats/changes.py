"""What a planted change is, and the edits that several formats share."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Context, Decimal
from random import Random
from typing import Generic, TypeVar

from msgspec import Struct

from harness.values import Tolerance

T = TypeVar("T")
U = TypeVar("U")

PAST_EPSILON = "number moved just past its ε"
_MOST_ITEMS = 20
_MOST_DIGITS = 400
_EXACT = Context(prec=5 * _MOST_DIGITS)
_NUMBER = re.compile(
    rf"-?[0-9]{{1,{_MOST_DIGITS}}}(\.[0-9]{{1,{_MOST_DIGITS}}})?([eE][-+]?[0-9]{{1,2}})?"
)
_IN_TEXT = re.compile(r"(?<![\w.,+-])-?[0-9]+(?:\.[0-9]+)?(?![\w-]|[.,][0-9])")


class Change(Struct, Generic[T], frozen=True):
    """One edit that `audit` can plant, such as `key dropped` at `$.rows[*].id`."""

    kind: str
    pattern: str
    make: Callable[[], T]
    """Gives the changed value. It is called only for the few changes that are chosen."""

    def then(self, wrap: Callable[[T], U]) -> "Change[U]":
        return Change(self.kind, self.pattern, lambda: wrap(self.make()))


Edits = tuple[T, Iterable[Change[T]]]
"""Something unchanged, and the changes to it."""


def some(count: int, random: Random) -> list[int]:
    """The indices to look at, so that a long list costs no more than a short one."""
    return random.sample(range(count), min(count, _MOST_ITEMS))


def with_item(items: Sequence[T], index: int) -> Callable[[T], list[T]]:
    return lambda item: [*items[:index], item, *items[index + 1 :]]


def to(kind: str, pattern: str, value: T) -> Change[T]:
    return Change(kind, pattern, lambda: value)


def in_number(number: str, pattern: str, tolerance: Tolerance | None) -> Iterator[Change[str]]:
    if not _NUMBER.fullmatch(number):
        return
    value = Decimal(number)
    last_digit = Decimal(1).scaleb(int(value.as_tuple().exponent))
    bound = tolerance.bound(number.encode()) if tolerance else Decimal(0)
    step = _EXACT.multiply(bound, Decimal("1.01")) or last_digit
    yield to(PAST_EPSILON, pattern, f"{_EXACT.add(value, step):f}")
    if value:
        yield to("number moved by 10%", pattern, f"{_EXACT.multiply(value, Decimal('1.1')):f}")


def in_string(
    text: str, pattern: str, random: Random, tolerance: Tolerance | None = None
) -> Iterator[Change[str]]:
    """With a tolerance, a number in the text is moved as well."""
    letters = [found.start() for found in re.finditer(r"[^\W\d]", text[:2000])]
    at = random.choice(letters) if letters else len(text)
    other = "y" if text[at : at + 1] in ("x", "X") else "x"
    yield Change("string changed", pattern, lambda: text[:at] + other + text[at + 1 :])
    if tolerance and (found := _IN_TEXT.search(text)):
        yield from in_match(found, pattern, tolerance)


def in_match(found: re.Match[str], pattern: str, bound: Tolerance | None) -> Iterator[Change[str]]:
    before, after = found.string[: found.start()], found.string[found.end() :]
    for change in in_number(found[0], pattern, bound):
        yield change.then(lambda number: before + number + after)


def in_list(
    items: Sequence[T], pattern: str, noun: str, random: Random, *, ordered: bool = True
) -> Iterator[Change[list[T]]]:
    if not items:
        return
    n = random.randrange(len(items))
    yield Change(f"{noun} dropped", pattern, lambda: [*items[:n], *items[n + 1 :]])
    yield Change(f"{noun} doubled", pattern, lambda: [*items[: n + 1], *items[n:]])
    unlike = [m for m in some(len(items), random) if ordered and items[m] != items[n]]
    if unlike:
        yield Change(f"two {noun}s swapped", pattern, lambda: swapped(items, n, unlike[0]))


def swapped(items: Sequence[T], first: int, second: int) -> list[T]:
    changed = list(items)
    changed[first], changed[second] = items[second], items[first]
    return changed

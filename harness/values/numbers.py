"""Numbers, held as the ASCII bytes that were written so that no digit is ever lost."""

import re
from decimal import MAX_EMAX, MIN_EMIN, ROUND_UP, Context, Decimal
from functools import lru_cache

from msgspec import Struct

ZERO = Decimal(0)
NOT_FINITE = frozenset((b"NaN", b"Infinity", b"-Infinity"))
NUMBER = r"[-+]?(?:[0-9]++(?:\.[0-9]++)?+|\.[0-9]++)(?:[eE][-+]?[0-9]{1,15}+)?+"
ROUNDING = 1e-15
"""Above the relative error of reading two decimals as floats and subtracting them."""
UNDERFLOW = 1e-305

_WHOLE_CELL = re.compile(rf"{NUMBER}|[-+]?[0-9]+\.").fullmatch
_SPELLINGS = {
    **dict.fromkeys(("nan", "+nan", "-nan"), b"NaN"),
    **dict.fromkeys(("inf", "+inf", "infinity", "+infinity"), b"Infinity"),
    **dict.fromkeys(("-inf", "-infinity"), b"-Infinity"),
}


class Tolerance(Struct, frozen=True, cache_hash=True):
    """An absolute and a relative bound. The `rough` fields hold the same as floats."""

    epsilon: Decimal
    relative: Decimal
    rough_epsilon: float
    rough_relative: float

    @classmethod
    def of(cls, epsilon: Decimal = ZERO, relative: Decimal = ZERO) -> "Tolerance":
        return cls(epsilon, relative, float(epsilon), float(relative))

    def holds(self, legacy: bytes, rewrite: bytes) -> bool:
        """Floats settle the clear cases; decimals settle those near the bound."""
        a, b = float(legacy), float(rewrite)
        bound = max(self.rough_epsilon, self.rough_relative * abs(a))
        margin = abs(a - b) - bound
        if abs(margin) > (abs(a) + abs(b) + bound) * ROUNDING + UNDERFLOW:
            return margin < 0
        return self.holds_exactly(legacy, rewrite)

    def holds_exactly(self, legacy: bytes, rewrite: bytes) -> bool:
        if legacy in NOT_FINITE or rewrite in NOT_FINITE:
            return legacy == rewrite
        bound = self.bound(legacy)
        # Rounded away from zero to as many digits as the bound has, the gap stays on its side.
        arithmetic = _arithmetic(len(bound.as_tuple().digits))
        return arithmetic.subtract(exact(rewrite), exact(legacy)).copy_abs() <= bound

    def bound(self, legacy: bytes) -> Decimal:
        if not self.relative:
            return self.epsilon
        arithmetic = _arithmetic(len(legacy) + len(self.relative.as_tuple().digits))
        return max(self.epsilon, arithmetic.multiply(self.relative, exact(legacy).copy_abs()))


BY_VALUE = Tolerance.of()


@lru_cache(maxsize=256)
def _arithmetic(digits: int) -> Context:
    return Context(prec=digits, rounding=ROUND_UP, Emax=MAX_EMAX, Emin=MIN_EMIN)


def exact(number: bytes) -> Decimal:
    return Decimal(number.decode())


def delta(legacy: bytes, rewrite: bytes) -> Decimal:
    """Rewrite minus legacy."""
    return _arithmetic(40).subtract(exact(rewrite), exact(legacy))


def is_integer(number: bytes) -> bool:
    return number.lstrip(b"+-").isdigit()


def same_number(legacy: bytes, rewrite: bytes, tolerance: Tolerance | None) -> bool:
    if tolerance is None:
        return canonical_number(legacy) == canonical_number(rewrite)
    return tolerance.holds(legacy, rewrite)


def canonical_number(number: bytes) -> str:
    """One JSON spelling for each number, which keeps 1 apart from 1.0 and 0.0 from -0.0."""
    text = number.decode()
    if is_integer(number):
        return ("-" if text[0] == "-" else "") + (text.lstrip("+-0") or "0")
    if number in NOT_FINITE:
        return text
    shortest = repr(float(text))
    if shortest == text or Decimal(shortest) == Decimal(text):
        return shortest
    spelt = str(by_value(number)).lower()
    return spelt if "." in spelt or "e" in spelt else f"{spelt}.0"


def by_value(number: bytes) -> Decimal:
    """The same, digit for digit, for all spellings of one value."""
    return _arithmetic(len(number)).normalize(exact(number)) or ZERO


def read_number(text: str, decimal: str = ".") -> bytes | None:
    """The number that a whole cell or text spells, if it spells one."""
    if decimal == ",":
        if "." in text:
            return None
        text = text.replace(",", ".")
    return text.encode() if _WHOLE_CELL(text) else _SPELLINGS.get(text.lower())

"""What SQL can tell for sure about two cells of a column."""

from enum import IntEnum
from typing import NamedTuple

from harness.formats.table import kinds
from harness.formats.table.forms import Form
from harness.formats.table.kinds import ColumnKind
from harness.rules import Place
from harness.values import ROUNDING, UNDERFLOW, Tolerance

LARGEST = 1e150
"""Numbers below this size cannot overflow. In DuckDB, NaN is above every number."""
_WITH_FRACTION = r"-?[0-9]+(\.[0-9]+)?"


class CellState(IntEnum):
    """How legacy's cell stands to the rewrite's."""

    SAME = 0
    WITHIN = 1
    """Two numbers that are clearly within their tolerance."""
    CHANGED = 2
    RETYPED = 3
    """Only one is null, or only one is a number."""
    UNSURE = 4
    """The walker must decide."""


class SqlColumn(NamedTuple):
    """One compared column, which writes the SQL that tests its cells."""

    index: int  # type: ignore[assignment]
    name: str
    form: Form
    place: Place
    kind: ColumnKind | None
    is_firm: bool
    """Whether two of its cells are equal only if they are the same."""
    is_key: bool

    @property
    def tolerance(self) -> Tolerance | None:
        """Its tolerance, if it has one and no other freedom."""
        policy = self.place.policy
        more = self.place.prepares or policy.numbers or policy.rates_text
        nested = self.kind is not None and self.kind.is_nested
        return None if self.is_firm or more or nested else self.place.tolerance

    def number(self, value: str) -> str:
        return self.form.number.format(value) or "NULL::DOUBLE"

    def identity(self, table: str) -> list[str]:
        """Values that are the same for any two of its cells that could be one key."""
        cell = f"{table}.c{self.index}"
        if self.is_firm:
            return [cell]
        if not self.tolerance:
            return []
        return [self.number(cell), f"CASE WHEN {self.number(cell)} IS NULL THEN {cell} END"]

    def state(self) -> str:
        """From the cells `a0` and `b0`, and under a tolerance their numbers `x0` and `y0`."""
        a, b = f"a{self.index}", f"b{self.index}"
        holds_more = self.kind is not None and (self.kind.is_nested or self.kind == kinds.MIXED)
        unlike = CellState.UNSURE if holds_more else CellState.CHANGED
        cases = {f"{a} IS NOT DISTINCT FROM {b}": CellState.SAME}
        if self.is_key or not (self.is_firm or self.tolerance):
            unlike = CellState.UNSURE
        else:
            cases[f"{a} IS NULL OR {b} IS NULL"] = CellState.RETYPED
            if self.tolerance:
                cases |= self._numeric_cases(self.tolerance, unlike)
                unlike = CellState.UNSURE
        whens = "".join(f"WHEN {test} THEN {state:d} " for test, state in cases.items())
        return f"(CASE {whens}ELSE {unlike:d} END)::TINYINT"

    def _numeric_cases(self, tolerance: Tolerance, no_numbers: CellState) -> dict[str, CellState]:
        """As `Tolerance.holds`: doubles settle only what is clear of the bound."""
        x, y = f"x{self.index}", f"y{self.index}"
        limit = bound(tolerance, x)
        margin = f"abs({x} - {y}) - {limit}"
        doubt = f"((abs({x}) + abs({y}) + {limit}) * {ROUNDING} + {UNDERFLOW})"
        cases = {
            f"{x} IS NULL AND {y} IS NULL": no_numbers,
            f"abs({x}) >= {LARGEST} OR abs({y}) >= {LARGEST}": CellState.UNSURE,
            f"{x} IS NULL OR {y} IS NULL": CellState.RETYPED,
            f"{margin} < -{doubt}": CellState.WITHIN,
            f"{margin} > {doubt}": CellState.CHANGED,
        }
        if self.form.is_digits:
            a, b = (_without_last_zeros(f"{side}{self.index}") for side in "ab")
            cases[f"{a} = {b}"] = CellState.SAME
        return cases


def bound(tolerance: Tolerance, legacy: str) -> str:
    epsilon, relative = (
        f"'{n}'::DOUBLE" for n in (tolerance.rough_epsilon, tolerance.rough_relative)
    )
    return f"greatest({epsilon}, {relative} * abs({legacy}))" if tolerance.relative else epsilon


def _without_last_zeros(digits: str) -> str:
    """So that 1, 1.0 and 1.00 do not all go to the walker under `epsilon = 0`."""
    trimmed = f"if(contains({digits}, '.'), rtrim(rtrim({digits}, '0'), '.'), {digits})"
    return f"CASE WHEN regexp_full_match({digits}, '{_WITH_FRACTION}') THEN {trimmed} END"

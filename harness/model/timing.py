"""The processor time of a suite's two sides, for `max_slowdown`."""

from decimal import Decimal

from msgspec import Struct


class ProcessorTime(Struct, frozen=True):
    """Each side's seconds in all, over one execution of each of `cases` cases."""

    cases: int = 0
    legacy: float = 0.0
    rewrite: float = 0.0
    unmeasured: int = 0
    """Further cases that ran on both sides, but for which a side could not tell its time."""

    def __add__(self, other: "ProcessorTime") -> "ProcessorTime":
        return ProcessorTime(
            self.cases + other.cases,
            round(self.legacy + other.legacy, 6),
            round(self.rewrite + other.rewrite, 6),
            self.unmeasured + other.unmeasured,
        )


class Slowdown(Struct, frozen=True):
    """A suite's `max_slowdown`, with what was measured against it."""

    limit: Decimal
    first: ProcessorTime = ProcessorTime()
    second: ProcessorTime | None = None
    """Taken only where the first was over the limit."""

    @property
    def latest(self) -> ProcessorTime:
        return self.second or self.first

    def joined(self, other: "Slowdown") -> "Slowdown":
        """Of two shards together."""
        second = self.latest + other.latest if self.second or other.second else None
        return Slowdown(self.limit, self.first + other.first, second)

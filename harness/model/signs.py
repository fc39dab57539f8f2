"""What a suite showed, from which doubts are raised once all its results are in."""

from msgspec import Struct

from harness.model.verdict import Doubt


class Suspicion(Struct, frozen=True, order=True, omit_defaults=True):
    """Grounds for a doubt."""

    doubt: Doubt
    evidence: str
    unless: str = ""
    """A fact that clears it. Any case may show that, so it waits until all have been compared."""
    suites: tuple[str, ...] = ()
    """Those that it may be about, if not just the one that showed it."""


class Signs(Struct, frozen=True, omit_defaults=True):
    """Those of two jobs, or of two shards, join to what one would have seen."""

    suspicions: tuple[Suspicion, ...] = ()
    facts: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()
    """Digests of a few of the inputs that the baseline accepted."""
    outputs: tuple[str, ...] = ()
    """Digests of a few of its different answers."""
    incomplete: bool = False
    """Some case was not compared."""

    def joined(self, other: "Signs") -> "Signs":
        return Signs(
            tuple(sorted({*self.suspicions, *other.suspicions})),
            tuple(sorted({*self.facts, *other.facts})),
            tuple(sorted({*self.inputs, *other.inputs})),
            tuple(sorted({*self.outputs, *other.outputs})),
            self.incomplete or other.incomplete,
        )

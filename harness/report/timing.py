"""How long each side of a run took, in words."""

from collections.abc import Iterator

from harness.verdict import Run


def time_lines(run: Run) -> Iterator[str]:
    """Suites in which legacy did not run are told apart, so that the two sums can be compared."""
    both: list[tuple[float, float]] = []
    alone: list[float] = []
    for suite in run.provenance.suites.values() if run.provenance else ():
        legacy, rewrite = (side and side.seconds for side in (suite.legacy, suite.rewrite))
        if legacy and rewrite:
            both.append((legacy, rewrite))
        elif rewrite:
            alone.append(rewrite)
    parts = []
    if both:
        legacy, rewrite = map(sum, zip(*both, strict=True))
        parts.append(f"legacy {_duration(legacy)}, rewrite {_duration(rewrite)}")
    if alone:
        parts.append(f"rewrite {_duration(sum(alone))}{' where it ran alone' if both else ''}")
    if parts:
        yield f"time: {'; '.join(parts)}"


def _duration(seconds: float) -> str:
    return f"{seconds:,.2f} s" if seconds >= 0.1 else f"{seconds * 1000:.2f} ms"

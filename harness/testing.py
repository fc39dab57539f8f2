"""A test kit for the author of a format."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from random import Random
from typing import Any

from harness.config import make_rule
from harness.errors import UnreadableError
from harness.formats import Change, Reading, Rulebook, add_format, compare_outputs
from harness.model import Output
from harness.rules import Tolerances

Samples = tuple[str | bytes, str | bytes]
_MOST_CHANGES = 200


def check_format(
    format: type,
    *,
    different: Sequence[Samples],
    equal: Iterable[Samples] = (),
    malformed: Iterable[str | bytes] = (),
    options: Mapping[str, object] | None = None,
) -> None:
    """Raises `AssertionError` unless a `Format` or `Comparator` class judges these samples rightly.

    Unlike pairs are tried both ways round, and each sample against itself. Every change that the
    format offers to `audit` must be noticed. `options` are set for the whole output.
    """
    assert different, "give at least one pair that differs"
    name = f"{format.__module__}.{format.__qualname__}"
    add_format(name, format)
    rule = make_rule({"format": name, "output": "*", "why": "test", **(options or {})}, "options")
    book = Rulebook(Tolerances((rule,)))
    for a, b in different:
        for one, other in ((a, b), (b, a)):
            assert not _is_equal(one, other, book), f"{other!r} passes for {one!r}"
            _check_alone(one, book)
    for a, b in equal:
        assert _is_equal(a, b, book), f"{a!r} does not pass for {b!r}"
    for sample in malformed:
        with suppress(UnreadableError):
            _is_equal(sample, sample, book)
            raise AssertionError(f"{sample!r} is read without complaint")


def _check_alone(sample: str | bytes, book: Rulebook) -> None:
    assert _is_equal(sample, sample, book), f"{sample!r} does not pass for itself"
    with Reading(book.for_output("sample")) as reading:
        edits = reading.format.changes(reading.read(_output(sample), "legacy"), Random(0))
    if edits is not None:
        assert _is_equal(sample, edits[0], book), f"{sample!r} is written back as {edits[0]!r}"
        changes: Iterable[Change[Any]] = edits[1]
        for changed in (change.make() for change in islice(changes, _MOST_CHANGES)):
            with suppress(UnreadableError):
                assert not _is_equal(sample, changed, book), f"{sample!r} passes for {changed!r}"


def _is_equal(a: str | bytes, b: str | bytes, book: Rulebook) -> bool:
    return compare_outputs({"sample": _output(a)}, {"sample": _output(b)}, book).equal


def _output(sample: str | bytes) -> Output:
    return Output(sample.encode() if isinstance(sample, str) else sample)

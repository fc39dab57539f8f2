"""Finding the one renaming of ids that holds across all the outputs of a case."""

from collections.abc import Iterable
from contextlib import suppress

from harness.diff import Renaming
from harness.errors import UnreadableError
from harness.formats.reading import Reading
from harness.formats.rulebook import Rulebook
from harness.model import Outputs
from harness.rules import names_ids


def with_ids(names: Iterable[str], rulebook: Rulebook) -> list[str]:
    """Those of these outputs in which a rule may find ids."""
    if not any(map(names_ids, rulebook.rules)):
        return []
    ruled = map(rulebook.for_output, sorted(names))
    return [rules.name for rules in ruled if rules.has_ids and not rules.skipped]


def renaming_between(legacy: Outputs, rewrite: Outputs, rulebook: Rulebook) -> Renaming:
    """One that makes the two sides equal if any does, and otherwise the nearest that is found."""
    renaming, names = Renaming(), legacy.keys() & rewrite.keys()
    with renaming.in_force():
        for name in with_ids(names, rulebook):
            # What cannot be read is reported when it is compared.
            with suppress(UnreadableError), Reading(rulebook.for_output(name)) as reading:
                ours = reading.read(legacy[name], "legacy")
                reading.compare(ours, reading.read(rewrite[name], "rewrite"))
    renaming.settle(names)
    return renaming

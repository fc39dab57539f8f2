"""Comparing every output of two sides."""

from msgspec.structs import replace

from harness.diff import WHOLE, Renaming, one_sided
from harness.errors import UnreadableError
from harness.formats.binary import byte_change, report_bytes
from harness.formats.canonical_form import whole_value
from harness.formats.case_ids import renaming_between
from harness.formats.context import Context
from harness.formats.members import sides_with_members
from harness.formats.reading import Reading
from harness.formats.released import FormerBytes
from harness.formats.rulebook import Rulebook
from harness.model import (
    Allowance,
    Comparison,
    Difference,
    Kind,
    Movement,
    Output,
    Outputs,
    SideName,
    TableSummary,
)


def compare_outputs(legacy: Outputs, rewrite: Outputs, rulebook: Rulebook) -> Comparison:
    """Raises `UnreadableError`, or `ConfigError` where two rules own one option."""
    legacy, rewrite = sides_with_members([legacy, rewrite], rulebook)
    renaming = renaming_between(legacy, rewrite, rulebook)
    with renaming.in_force():
        return _compare_all(legacy, rewrite, rulebook, renaming)


def _compare_all(
    legacy: Outputs, rewrite: Outputs, rulebook: Rulebook, renaming: Renaming
) -> Comparison:
    differences: list[Difference] = []
    allowances: list[Allowance] = []
    movements: list[Movement] = []
    tables: list[TableSummary] = []
    former = FormerBytes(legacy, rewrite, rulebook)
    names, passed_over = sorted({*legacy, *rewrite}), set()
    for name in names:
        with former.passing_if_identical(name), Reading(rulebook.for_output(name)) as reading:
            if not _compare(name, legacy, rewrite, reading):
                passed_over.add(name)
            if rulebook.reach is not None:
                rulebook.reach.look(reading.context.rules, reading.documents)
            collector = reading.context.collector
            found = collector.differences
            differences += (
                map(renaming.explained, found) if reading.context.rules.has_ids else found
            )
            tables += collector.tables
            if collector.log:
                allowed, moved = collector.summary()
                allowances += allowed
                movements += moved
    comparison = Comparison(
        differences=tuple(differences),
        allowances=tuple(allowances),
        movements=tuple(movements),
        tables=tuple(tables),
        compared=len(names) - len(passed_over),
        passed_over=frozenset(passed_over),
    )
    return former.told_in(comparison)


def _compare(name: str, legacy: Outputs, rewrite: Outputs, reading: Reading) -> bool:
    """Whether the output had anything to compare."""
    context = reading.context
    if context.rules.skipped:
        context.collector.used(context.rules.policy, "compare", WHOLE)
        return False
    if name not in rewrite:
        return _compare_lone(legacy[name], "legacy", reading)
    if name not in legacy:
        return _compare_lone(rewrite[name], "rewrite", reading)
    return _compare_pair(legacy[name], rewrite[name], reading)


def _compare_pair(legacy: Output, rewrite: Output, reading: Reading) -> bool:
    format, context = reading.format, reading.context
    rules, same_bytes = context.rules, legacy == rewrite
    reading.require_size(rewrite, "rewrite")  # Before any time goes into legacy's.
    ours = theirs = reading.read(legacy, "legacy")
    read_alike = rules.encoding("legacy") == rules.encoding("rewrite")
    read_alike &= format.reader_of(legacy) is format.reader_of(rewrite)
    if not (same_bytes and read_alike) or rules.has_ids or rules.renames:
        theirs = reading.read(rewrite, "rewrite")
    reading.compare(ours, theirs)
    if rules.policy.option("identical") and not same_bytes:
        _demand_same_bytes(legacy, rewrite, context)
    if context.collector.differences or rules.policy.option("identical"):
        return True
    # What only the rewrite has was allowed, and not compared.
    known = format.has_content(ours)
    return context.has_content if known is None else known


def _demand_same_bytes(legacy: Output, rewrite: Output, context: Context) -> None:
    """Beside other differences the bytes are no news, but an exception must hold them too."""
    found = context.collector.differences
    if not found:
        report_bytes(legacy, rewrite, "equal, but not the same bytes", context)
    else:
        change = byte_change(legacy, rewrite)
        found[:] = [replace(each, byte_change=change) for each in found]


def _compare_lone(content: Output, side: SideName, reading: Reading) -> bool:
    format, rules = reading.format, reading.context.rules
    hard = rules.any_hard
    if hard or rules.policy.ignored:
        try:
            with Reading(rules) as attempt:
                document = attempt.read(content, side)
        except UnreadableError:
            pass  # It is a difference whatever it holds, and is taken to hold a hard place.
        else:
            if rules.policy.ignored and format.has_content(document) is False:
                return False
            hard = hard and format.holds_hard(document)
    kind = Kind.REMOVED if side == "legacy" else Kind.ADDED
    a, b = one_sided(kind, whole_value(content, rules, side))
    reading.context.collector.add(
        WHOLE, WHOLE, kind, a, b, f"output {kind}", rules.policy, hard=hard
    )
    return True

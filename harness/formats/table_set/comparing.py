"""Comparing two sets of tables: which there are, in what order, and then each pair."""

from functools import partial

from harness.diff import Collector, one_sided
from harness.formats.context import Context
from harness.formats.table.format import TableFormat
from harness.formats.table.layout import AnyTable
from harness.formats.table_set.document import TableSet, Traits, naming
from harness.formats.table_set.paths import in_table
from harness.formats.table_set.wording import reworded
from harness.model import Kind, Output
from harness.rules import Policy
from harness.values import Value, canonical

ORDER = "(order)"


class _OneTable(TableFormat):
    """What every table format does, for a table that is not a file of its own."""

    def read(self, output: Output, context: Context) -> AnyTable:
        raise TypeError("such a table is read as a part of its set")


ONE_TABLE = _OneTable()


class SetComparer:
    """Compares two sets of tables. `noun` is what reports call one table, such as `sheet`."""

    def __init__(
        self, legacy: TableSet, rewrite: TableSet, collector: Collector, noun: str
    ) -> None:
        self._legacy, self._rewrite = legacy, rewrite
        self._collector = collector
        self._noun = noun

    def compare(self) -> None:
        legacy, rewrite = self._legacy, self._rewrite
        ours, theirs = {*legacy.names}, {*rewrite.names}
        compared = {*legacy.compared, *rewrite.compared}
        for name in dict.fromkeys([*legacy.names, *rewrite.names]):
            if name not in compared:
                self._collector.used(legacy.rules_of(name).policy, "compare", in_table(name))
            elif name not in theirs:
                self._compare_lone(legacy, name, Kind.REMOVED)
            elif name not in ours:
                self._compare_lone(rewrite, name, Kind.ADDED)
            else:
                self._compare_pair(name)
        policy = legacy.rules.policy
        if not policy.ignored:
            _compare_traits(legacy.traits, rewrite.traits, self._collector, policy)
        before, after = (
            [n for n in side.compared if n in ours and n in theirs] for side in (legacy, rewrite)
        )
        if legacy.ordered and before != after:
            message = f"{self._noun}s reordered"
            self._collector.add(ORDER, ORDER, Kind.ORDER, before, after, message, policy)

    def _compare_pair(self, name: str) -> None:
        ours, theirs = self._legacy.table(name), self._rewrite.table(name)
        inner = Context(ours.rules)
        with naming(name):
            ONE_TABLE.compare(ours, theirs, inner)
        if not ours.rules.policy.ignored:
            shared = {*ours.compared} & {*theirs.compared}
            a, b = (side.traits_of(name, shared) for side in (self._legacy, self._rewrite))
            _compare_traits(a, b, inner.collector, ours.rules.policy)
        inner.collector.differences[:] = map(reworded, inner.collector.differences)
        self._collector.absorb(inner.collector, partial(in_table, name))

    def _compare_lone(self, holder: TableSet, name: str, kind: Kind) -> None:
        table, path = holder.table(name), in_table(name)
        policy = table.rules.policy
        if kind is Kind.ADDED and policy.allow:
            self._collector.used(policy, "allow", path)
            return
        value = summary(holder, name)
        a, b = one_sided(kind, value)
        hard = ONE_TABLE.holds_hard(table)
        self._collector.add(path, path, kind, a, b, f"{self._noun} {kind}", policy, hard=hard)
        if kind is Kind.ADDED and holder.ordered:
            self._collector.amend(anchor=f"{self._noun} {holder.compared.index(name) + 1}")


def _compare_traits(ours: Traits, theirs: Traits, collector: Collector, policy: Policy) -> None:
    for trait in (trait for trait in ours if trait in theirs and ours[trait] != theirs[trait]):
        path = f"({trait})"
        collector.add(
            path, path, Kind.CHANGED, ours[trait], theirs[trait], f"{trait} changed", policy
        )


def table_form(holder: TableSet, name: str) -> str:
    """The canonical form of one table, with its traits."""
    table = holder.table(name)
    traits = {} if table.rules.policy.ignored else holder.traits_of(name)
    return canonical([table.compared, traits]) + ONE_TABLE.canonical_form(table)


def summary(holder: TableSet, name: str) -> Value:
    """What stands for a whole table, so that an exception can pin it."""
    digest = Output(table_form(holder, name).encode(errors="surrogatepass")).digest
    return {"rows": b"%d" % holder.table(name).size, "sha256": digest}

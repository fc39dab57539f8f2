"""Comparing the rows of two large tables: SQL settles what is sure, and the walker the rest."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby, islice
from operator import itemgetter
from typing import Any

from harness.diff import Collector, are_scattered
from harness.formats.table import limits
from harness.formats.table.database import DuckDatabase, ScanError, open_database
from harness.formats.table.engine.columns import CellState, SqlColumn
from harness.formats.table.engine.counting import BOTH, LONE_ROWS, Counting, Unlisted
from harness.formats.table.engine.fetching import Chunk, of_crowd, of_pairs
from harness.formats.table.engine.loading import load
from harness.formats.table.engine.matching import Identity, Matching
from harness.formats.table.rows import RowWalker
from harness.formats.table.tally import MOST_EXAMPLES, TableTally
from harness.model import Difference
from harness.system.progress import Step, tell

_SAMPLE_ROWS = 20_000
_OPEN = f"worst >= {CellState.CHANGED:d}"


def compare_in_engine(walker: RowWalker) -> bool:
    """False, with nothing reported, if the walker would explain the tables better by itself."""
    try:
        with suppress(ScanError):
            return _compare(walker, quickly=True)
        return _compare(walker, quickly=False)
    finally:
        tell(None)


def _compare(walker: RowWalker, *, quickly: bool) -> bool:
    whole, are_unique = walker.collector, walker.are_unique
    walker.collector = Collector(whole.output)
    walker.tally = TableTally()
    try:
        with open_database(len(walker.legacy.header)) as database:
            if done := _Engine(database, walker, quickly).compare():
                whole.absorb(walker.collector, str)
            return done
    finally:
        walker.collector, walker.are_unique = whole, are_unique


class _Engine:
    def __init__(self, database: DuckDatabase, walker: RowWalker, quickly: bool) -> None:
        self._database, self._walker = database, walker
        legacy, rewrite = walker.tables
        self._ignored = [
            n for n in legacy.columns if n not in legacy.compared and n in rewrite.columns
        ]
        forms = load(database, walker.tables, walker.columns + self._ignored, quickly=quickly)
        places, firm = walker.place.item().keys, set(walker.firm)
        key = walker.place.policy.key or ()
        self._columns = [
            SqlColumn(
                n, name, forms[n], places[name], legacy.kinds.get(name), name in firm, name in key
            )
            for n, name in enumerate(walker.columns)
        ]
        self._matching = Matching(database, self._columns, (legacy.size, rewrite.size))
        self._unlisted = Unlisted(walker.collector.output)
        self._chunk_rows = max(2, limits.CHUNK_CELLS // (len(self._columns) + 1))
        self._causes: set[object] = set()

    def compare(self) -> bool:
        walker, ordered = self._walker, self._walker.legacy.ordered
        self._matching.match(self._identity(), is_unique=ordered)
        if ordered and self._may_have_shifted():
            return False
        walker.are_unique = lambda names: self._are_unique(
            column for column in self._columns if column.name in names
        )
        self._count_ignored()
        rivals = self._crowd() if self._matching.crowded else iter(())
        walked = self._rows_to_walk()
        Counting(self._database, walker, f"NOT ({walked})").count(self._columns, self._unlisted)
        self._walk(self._pairs(walked), rivals)
        walker.collector.differences += self._unlisted.differences(walker.collector.differences)
        return True

    def _identity(self) -> Identity:
        if self._walker.legacy.ordered:
            return lambda table: [f"{table}.pos"]
        firm = [column for column in self._columns if column.is_firm]
        chosen = [column for column in self._columns if column.is_key]
        if not chosen:
            # Columns that seem to name a row tell which of its cells changed.
            sample = f"(FROM legacy LIMIT {_SAMPLE_ROWS})"
            starts = (firm[:count] for count in range(1, min(len(firm), 4)))
            chosen = next((start for start in starts if self._are_unique(start, sample)), firm)
        return lambda table: [value for column in chosen for value in column.identity(table)]

    def _are_unique(self, columns: Iterable[SqlColumn], among: str = "legacy") -> bool:
        cells = ", ".join(f"c{column.index}" for column in columns)
        repeats = f"SELECT 1 FROM {among} GROUP BY {cells} HAVING count(*) > 1 LIMIT 1"
        return not self._database.run(repeats)

    def _may_have_shifted(self) -> bool:
        """Rows that are compared by position all differ after one that was added or removed."""
        if sum(table.cell_count for table in self._walker.tables) > limits.ALIGNED_CELLS:
            return False
        query = f"SELECT id // 2, {BOTH} FROM pairs WHERE {_OPEN} ORDER BY id"
        unlike = self._database.run(query)
        return not (all(both for _, both in unlike) and are_scattered([n for n, _ in unlike]))

    def _count_ignored(self) -> None:
        """What each ignored column hid, for the report of what the rules let through."""
        tables = self._walker.tables
        counts: dict[str, int] = {}
        for table in tables:
            counts |= dict.fromkeys(table.columns.keys() - table.compared, table.size)
        for n, name in enumerate(self._ignored, len(self._columns)):
            both = f"SELECT c{n} AS c, 1 AS n FROM legacy UNION ALL SELECT c{n}, -1 FROM rewrite"
            [counts[name]] = self._database.one(
                "SELECT greatest(sum(greatest(n, 0)), sum(greatest(-n, 0)))::BIGINT "
                f"FROM (SELECT sum(n) AS n FROM ({both}) GROUP BY c)"
            )
        for name, place in (tables[1].places | tables[0].places).items():
            if name in counts:
                self._walker.collector.used(place.policy, "compare", place.pattern, counts[name])

    def _crowd(self) -> Iterator[Chunk]:
        """Gives the groups of rows that the walker must pair, each of them whole."""
        walker, matching = self._walker, self._matching
        counts_repeats = walker.policy.duplicates != "ignore"
        matching.cancel()
        if counts_repeats and not walker.lenient:
            matching.keep_surplus_as_lone_rows()
            return iter(())
        if matching.crowded > self._chunk_rows:
            matching.cut_at_gaps()
        self._database.run("CREATE TABLE doubtful AS SELECT DISTINCT h FROM surplus")
        for first, last, chunk in self._groups("surplus") if counts_repeats else ():
            # If this fails, a row that was cancelled may be the only partner for another.
            if self._in_part(chunk, on_trial=True):
                self._database.run(f"DELETE FROM doubtful WHERE h BETWEEN {first} AND {last}")
        return (chunk for _, _, chunk in self._groups("crowd SEMI JOIN doubtful USING (h)"))

    def _groups(self, source: str) -> Iterator[tuple[int, int, Chunk]]:
        """Chunks of whole groups, each with the first and the last of their hashes."""
        cells = ", ".join(self._matching.cells)
        found = self._database.stream(f"SELECT h, side, pos, {cells} FROM {source} ORDER BY h")
        rows: list[Any] = []
        for _, group in groupby(found, itemgetter(0)):
            rows += group
            if len(rows) >= self._chunk_rows:
                yield rows[0][0], rows[-1][0], of_crowd(rows, self._columns)
                rows = []
        if rows:
            yield rows[0][0], rows[-1][0], of_crowd(rows, self._columns)

    def _rows_to_walk(self) -> str:
        """As SQL: all that may differ or, of too many, the unsure and the first of each cause."""
        sure = f"{_OPEN} AND worst < {CellState.UNSURE:d}"
        unlike = "".join(f" + (s{c.index} >= {CellState.CHANGED:d})::INT" for c in self._columns)
        [count] = self._database.one(
            f"SELECT sum(if({BOTH}, 0{unlike}, 1)) FROM pairs WHERE {sure}"
        )
        if (count or 0) <= limits.LISTED:
            return _OPEN
        states = (CellState.CHANGED, CellState.RETYPED)
        cells = (f"{BOTH} AND s{c.index} = {state:d}" for c in self._columns for state in states)
        firsts = [
            f"min(id, {MOST_EXAMPLES}) FILTER ({test})" for test in (*LONE_ROWS.values(), *cells)
        ]
        lists = ", ".join([f"min(id, {limits.FIRST_ROWS})", *firsts])
        found = self._database.one(f"SELECT {lists} FROM pairs WHERE {sure}")
        ids = ", ".join(str(n) for each in found for n in each or ())
        return f"worst = {CellState.UNSURE:d} OR id IN (SELECT unnest([{ids}]))"

    def _pairs(self, among: str) -> Iterator[Chunk]:
        cells = ", ".join([*self._matching.paired_cells("a"), *self._matching.paired_cells("b")])
        [total] = self._database.one(f"SELECT count(*) FROM pairs WHERE {among}")
        found = self._database.stream(f"SELECT i, j, {cells} FROM pairs WHERE {among} ORDER BY id")
        for done in range(0, total, size := self._chunk_rows // 2):
            tell(Step("comparing the rows that differ", done, total))
            yield of_pairs(list(islice(found, size)), self._columns)

    def _walk(self, *sources: Iterator[Chunk]) -> None:
        """Small chunks go together, so that a changed row is still set beside its likeness."""
        waiting = Chunk({}, {})
        for chunk in (chunk for source in sources for chunk in source):
            if waiting.size and waiting.size + chunk.size > self._chunk_rows:
                self._in_part(waiting)
                waiting = Chunk({}, {})
            waiting = Chunk(waiting.ours | chunk.ours, waiting.theirs | chunk.theirs)
        if waiting.size:
            self._in_part(waiting)

    def _in_part(self, chunk: Chunk, *, on_trial: bool = False) -> bool:
        """Walks a chunk, and keeps only the sums of its moves. True if it has no difference."""
        walker, sides = self._walker, [dict(sorted(side.items())) for side in chunk]
        whole, part = walker.collector, Collector(walker.collector.output)
        walker.collector = part
        try:
            if on_trial and not part.attempt(walker.compare_joined, *sides):
                return False
            if not on_trial:
                walker.compare_joined(*sides)
        finally:
            walker.collector = whole
        self._cut(part, limits.LISTED - len(whole.differences))
        whole.absorb(part, str)
        return not part.differences

    def _cut(self, part: Collector, room: int) -> None:
        """Past the limit, only the first difference of each cause is listed."""
        listed: list[Difference] = []
        for found in part.differences:
            if len(listed) < room or (found.pattern, found.kind) not in self._causes:
                self._causes.add((found.pattern, found.kind))
                listed.append(found)
            else:
                self._unlisted.add(found.pattern, found.kind, found.hard)
        part.differences = listed

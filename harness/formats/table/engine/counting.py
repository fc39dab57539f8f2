"""Reporting, as figures, the rows of `pairs` that the walker never sees."""

from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from harness.diff import SAMPLE_SIZE, MovedAt, Moves
from harness.formats.table.database import DuckDatabase
from harness.formats.table.engine.columns import LARGEST, CellState, SqlColumn, bound
from harness.formats.table.layout import ROW
from harness.formats.table.rows import RowWalker
from harness.model import Difference, Kind
from harness.values import ZERO, delta

_NEAR_TIES = 100
_KINDS = {CellState.CHANGED: Kind.CHANGED, CellState.RETYPED: Kind.TYPE}
LONE_ROWS = {Kind.REMOVED: "j IS NULL", Kind.ADDED: "i IS NULL"}
BOTH = "i IS NOT NULL AND j IS NOT NULL"


class Unlisted:
    """Differences that are only counted, by their cause."""

    def __init__(self, output: str) -> None:
        self._output = output
        self._counts: Counter[tuple[str, Kind, bool]] = Counter()

    def add(self, pattern: str, kind: Kind, hard: bool, count: int = 1) -> None:
        self._counts[pattern, kind, hard] += count

    def differences(self, listed: Iterable[Difference]) -> list[Difference]:
        """One for each cause, in the words of a listed one."""
        examples = {(found.pattern, found.kind): found for found in listed}
        made = []
        for (pattern, kind, hard), count in (+self._counts).items():
            found = Difference(output=self._output, path=pattern, pattern=pattern, kind=kind)
            like = examples.get((pattern, kind)) or replace(found, message=str(kind))
            detail = f"{count:,} more are counted and not listed"
            told = {
                name: getattr(like, name) for name in ("message", "epsilon", "relative", "rule")
            }
            made.append(replace(found, **told, hard=hard, detail=detail, unlisted=count))
        return made


class Counting:
    """Counts the differences in the rows of `pairs` that the SQL condition `among` selects."""

    def __init__(self, database: DuckDatabase, walker: RowWalker, among: str) -> None:
        self._database, self._walker, self._among = database, walker, among

    def count(self, columns: list[SqlColumn], unlisted: Unlisted) -> None:
        states = (CellState.WITHIN, *_KINDS)
        cells = [(column, state) for column in columns for state in states]
        tests = [*LONE_ROWS.values(), *(f"{BOTH} AND s{c.index} = {s:d}" for c, s in cells)]
        counts = ", ".join(f"count(CASE WHEN {test} THEN 1 END)" for test in tests)
        removed, added, *found = self._database.one(
            f"SELECT {counts} FROM pairs WHERE {self._among}"
        )
        any_hard = any(c.place.policy.hard or c.place.may_harden for c in columns)
        for kind, count in zip(LONE_ROWS, (removed, added), strict=True):
            self._walker.tally.rows[kind] += count
            unlisted.add(ROW, kind, any_hard or bool(self._walker.policy.hard), count)
        for (column, state), count in zip(cells, found, strict=True):
            if count and state in _KINDS:
                self._walker.tally.add_unlisted(column.name, count)
                hard = bool(column.place.policy.hard or column.place.may_harden)
                unlisted.add(column.place.pattern, _KINDS[state], hard, count)
            if count and state is not CellState.RETYPED and column.form.number:
                self._add_moves(column, state)

    def _add_moves(self, column: SqlColumn, state: CellState) -> None:
        a, b, place = f"a{column.index}", f"b{column.index}", column.place
        moved = (
            f"(FROM (SELECT i, {a}, {b}, {column.number(a)} AS x, {column.number(b)} AS y "
            f"FROM pairs WHERE {self._among} AND {BOTH} AND s{column.index} = {state:d}) "
            f"WHERE abs(x) < {LARGEST} AND abs(y) < {LARGEST} AND x <> y)"
        )
        limit = bound(column.tolerance, "x") if column.tolerance else "0"
        size, total, share, tightest, widest = self._database.one(
            f"SELECT count(*), sum(y - x), max(abs(y - x) / {limit}), min({limit}), "
            f"max_by(({a}, {b}), abs(y - x), {_NEAR_TIES}) FROM {moved}"
        )
        if not size:
            return
        pairs = [tuple(map(self._walker.as_number, column.form.cells(pair))) for pair in widest]
        largest = max((delta(*pair).copy_abs() for pair in pairs), default=ZERO)
        if state is CellState.CHANGED:
            for pair in pairs:
                self._walker.tally.add_delta(column.name, *pair)
        sample = self._database.run(
            f"FROM (SELECT y - x, i FROM {moved} ORDER BY hash(i) LIMIT {SAMPLE_SIZE}) ORDER BY i"
        )
        share = min(share, LARGEST) if tightest else None
        moves = Moves(size, total, largest, share, [gap for gap, _ in sample])
        moved_at = MovedAt(place.pattern, place.policy, column.tolerance, state is CellState.WITHIN)
        self._walker.collector.log.append((moved_at, moves))

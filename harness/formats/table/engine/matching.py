"""Finding each row's partner. Rows can be equal only if they have the same identity.

The identity is the key, the position, or some exact columns. Where no other row of its side has
it, a row is joined to its partner, and the table `pairs` keeps those that are not the same. The
others are in the table `crowd`. A hash only decides where a row goes, never that two are equal.
"""

from collections.abc import Callable

from harness.formats.table.database import DuckDatabase
from harness.formats.table.engine.columns import LARGEST, CellState, SqlColumn, bound
from harness.formats.table.engine.loading import SIDES
from harness.system.progress import Step, tell
from harness.values import ROUNDING, UNDERFLOW

Identity = Callable[[str], list[str]]
"""The SQL for its values in a table of this name."""
_MOST_CUTS = 3
_WIDEST_RELATIVE = 0.25


class Matching:
    """Makes the tables `pairs` and `crowd` from the views `legacy` and `rewrite`."""

    def __init__(
        self, database: DuckDatabase, columns: list[SqlColumn], sizes: tuple[int, int]
    ) -> None:
        self._database, self._columns, self._sizes = database, columns, sizes
        self.cells = [*(f"c{column.index}" for column in columns), "ragged"]
        self.crowded = 0
        """The number of rows in `crowd`."""

    def match(self, identity: Identity, *, is_unique: bool = False) -> None:
        """Makes `pairs`, and `crowd` if there is one."""
        tell(Step("matching rows"))
        if is_unique or not self._find_repeats(identity, SIDES[:1]):
            self._join(identity, "true")
            lone = self._database.one("SELECT count(*) - count(j), count(*) - count(i) FROM pairs")
            # No row of the rewrite has two partners, so this shows that none of legacy's has.
            if self._sizes[0] - lone[0] == self._sizes[1] - lone[1]:
                return
        self._find_repeats(identity, SIDES)
        repeats = f"{_hash(identity, 't')} IN (FROM repeated)"
        self._join(identity, f"NOT {repeats}")
        sides = (
            f"SELECT {n} AS side, {_hash(identity, 't')} AS h, * FROM {side} t WHERE {repeats}"
            for n, side in enumerate(SIDES)
        )
        [self.crowded] = self._database.one(f"CREATE TABLE crowd AS {' UNION ALL '.join(sides)}")

    def _find_repeats(self, identity: Identity, sides: tuple[str, ...]) -> bool:
        found = " UNION ".join(
            f"SELECT {_hash(identity, 't')} AS h FROM {side} t GROUP BY h HAVING count(*) > 1"
            for side in sides
        )
        return bool(self._database.one(f"CREATE OR REPLACE TABLE repeated AS {found}")[0])

    def _join(self, identity: Identity, among: str) -> None:
        same = zip(identity("a"), identity("b"), strict=True)
        meet = " AND ".join(f"{a} IS NOT DISTINCT FROM {b}" for a, b in same) or "true"
        unlike = " OR ".join(f"a.{cell} IS DISTINCT FROM b.{cell}" for cell in self.cells)
        values = ", ".join(
            f"{side}.{cell} AS {_in_pairs(cell, side)}" for side in "ab" for cell in self.cells
        )
        joined = (
            f"SELECT a.pos AS i, b.pos AS j, {values} FROM (FROM legacy t WHERE {among}) a "
            f"FULL JOIN (FROM rewrite t WHERE {among}) b ON {meet} "
            f"WHERE a.pos IS NULL OR b.pos IS NULL OR {unlike}"
        )
        self._database.run(f"CREATE OR REPLACE TABLE pairs AS {self._with_states(joined)}")

    def _with_states(self, joined: str) -> str:
        """Adds the state `s0` of each column's cells, the `worst` of them, and an `id`."""
        numbers = {
            f"{number}{column.index}": column.number(f"{cell}{column.index}")
            for column in self._columns
            if column.tolerance
            for cell, number in ("ax", "by")
        }
        measured = "".join(f", {value} AS {name}" for name, value in numbers.items())
        states = "".join(f", {column.state()} AS s{column.index}" for column in self._columns)
        worst = (
            f"CASE WHEN i IS NULL OR j IS NULL THEN {CellState.CHANGED:d} "
            f"WHEN aragged IS NOT NULL OR bragged IS NOT NULL THEN {CellState.UNSURE:d} "
            f"ELSE greatest(0{''.join(f', s{column.index}' for column in self._columns)}) END"
        )
        kept = f"* EXCLUDE ({', '.join(numbers)})" if numbers else "*"
        return (
            f"SELECT {kept}, {worst} AS worst, coalesce(2 * i, 2 * j + 1) AS id "
            f"FROM (SELECT *{states} FROM (SELECT *{measured} FROM ({joined})))"
        )

    def cancel(self) -> None:
        """Makes `surplus`: the rows of `crowd` that are left once the same ones are paired off."""
        tell(Step("matching repeated rows"))
        cells = ", ".join(self.cells)
        same = " AND ".join(f"c.{cell} IS NOT DISTINCT FROM u.{cell}" for cell in self.cells)
        self._database.run(
            f"CREATE TABLE uneven AS SELECT {cells}, min(2 * pos + side) AS id, "
            f"least(sum(side), sum(1 - side)) AS common FROM crowd GROUP BY {cells} "
            "HAVING sum(side) <> sum(1 - side)"
        )
        self._database.run(
            f"CREATE TABLE spare AS SELECT side, pos FROM crowd c JOIN uneven u ON {same} "
            "QUALIFY row_number() OVER (PARTITION BY id, side ORDER BY pos) > common"
        )
        self._database.run("CREATE VIEW surplus AS FROM crowd SEMI JOIN spare USING (side, pos)")

    def keep_surplus_as_lone_rows(self) -> None:
        """Where no column is loose, a surplus row can have no partner."""
        for side, (cell_prefix, position) in enumerate([("a", "i"), ("b", "j")]):
            values = ", ".join(f"{cell} AS {_in_pairs(cell, cell_prefix)}" for cell in self.cells)
            self._database.run(
                f"INSERT INTO pairs BY NAME SELECT pos AS {position}, {values}, "
                f"2 * pos + side AS id, {CellState.CHANGED:d} AS worst "
                f"FROM surplus WHERE side = {side}"
            )

    def cut_at_gaps(self) -> None:
        """Splits the crowd's groups wherever a column's sorted numbers leap past its tolerance."""
        measured = [
            (column, tolerance)
            for column in self._columns
            if (tolerance := column.tolerance) and tolerance.rough_relative <= _WIDEST_RELATIVE
        ]
        self._database.run("DELETE FROM crowd WHERE h NOT IN (SELECT h FROM surplus)")
        for column, tolerance in measured[:_MOST_CUTS]:
            number = f"greatest(least({column.number(f'c{column.index}')}, {LARGEST}), -{LARGEST})"
            size = "greatest(abs(x), abs(lag(x) OVER sorted))"
            reach = f"2 * {bound(tolerance, size)} + 4 * {size} * {ROUNDING} + {UNDERFLOW}"
            window = "WINDOW sorted AS (PARTITION BY h ORDER BY x)"
            self._database.run(
                "CREATE OR REPLACE TABLE crowd AS SELECT * EXCLUDE (x, leaps) "
                f"REPLACE (hash(h, count(leaps) OVER sorted) AS h) FROM (SELECT *, CASE WHEN "
                f"x - lag(x) OVER sorted > {reach} THEN true END AS leaps "
                f"FROM (SELECT *, {number} AS x FROM crowd) {window}) {window}"
            )

    def paired_cells(self, side: str) -> list[str]:
        return [_in_pairs(cell, side) for cell in self.cells]


def _hash(identity: Identity, table: str) -> str:
    return f"hash({', '.join(identity(table)) or 0})"


def _in_pairs(cell: str, side: str) -> str:
    """`c3` is `a3` for legacy and `b3` for the rewrite."""
    return side + cell.removeprefix("c")

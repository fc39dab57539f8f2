"""Large made-up tables, which Polars writes in seconds."""

import itertools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.workloads import ENGINES, WORDS, Pair

PLANTED = 100
EPSILON = 1e-6
_SCORES = ["cer", "wer", "mer", "wil"]


@dataclass(frozen=True)
class Tables:
    """Shuffled rows of the shape that `workloads.csv_pair` has, some with one changed cell."""

    suffix: str
    rows: int
    columns: int = 8
    keyed: bool = True
    moved: bool = False
    """Every float has moved, within a tolerance."""
    all_differ: bool = False

    @property
    def changes(self) -> int:
        return self.rows if self.all_differ else PLANTED

    def save(self, folder: Path, seed: int) -> Pair:
        random = np.random.default_rng(seed)
        names = (f"legacy.{self.suffix}", f"rewrite.{self.suffix}", "rules.toml")
        pair = Pair(*(folder / name for name in names))
        table = self._legacy(random)
        self._write(table, pair.legacy)
        self._write(self._rewritten(table, random), pair.rewrite)
        key = '[[rule]]\nkey = ["doc"]\n' if self.keyed else ""
        bound = f'[[rule]]\ncolumn = {_SCORES}\nepsilon = {EPSILON}\nwhy = "float noise"\n'
        pair.tolerances.write_text(f"version = 1\n{key}{bound if self.moved else ''}", "utf-8")
        return pair

    def _legacy(self, random: np.random.Generator) -> Any:
        import polars as pl

        def any_of(values: list[str]) -> Any:
            return pl.Series(values).gather(random.integers(len(values), size=self.rows))

        scores = [*_SCORES, *(f"score{n}" for n in range(self.columns - 8))]
        return pl.select(
            doc="doc" + pl.int_range(self.rows).cast(str).str.zfill(8),
            engine=any_of(ENGINES),
            **{name: pl.Series(random.random(self.rows).round(6)) for name in scores},
            chars=pl.Series(random.integers(5000, size=self.rows)),
            note=any_of([", ".join(two) for two in itertools.permutations(WORDS, 2)]),
        )

    def _rewritten(self, table: Any, random: np.random.Generator) -> Any:
        import polars as pl

        for name in _SCORES if self.moved else ():
            noise = random.uniform(-0.9 * EPSILON, 0.9 * EPSILON, self.rows)
            table = table.with_columns(pl.col(name) + noise)
        is_changed = pl.Series(random.permutation(self.rows) < self.changes)
        changed = pl.when(is_changed).then((pl.col("cer") + 0.01).round(6)).otherwise("cer")
        return table.with_columns(cer=changed)[random.permutation(self.rows)]

    def _write(self, table: Any, path: Path) -> None:
        if self.suffix == "csv":
            table.write_csv(path, float_precision=None if self.moved else 6)
        else:
            table.write_parquet(path)

"""The sizes at which a comparison of tables changes its method. None of them changes a verdict."""

SCANNED_CELLS = 400_000
"""From so many cells on both sides, the engine saves more time than it takes to start."""
HELD_CELLS = 4_000_000
"""From so many, it is worth its cost even where every cell must pass through Python."""
ALIGNED_CELLS = 20_000_000
"""Up to so many, rows whose order counts are aligned after one that was added or removed."""
RELEASED_CSV_CELLS = 512 << 20
"""No CSV file that release 0.1 could read had more."""
CHUNK_CELLS = 2_000_000
"""About so many go to the walker at a time."""
LISTED = 100_000
"""Past so many differences in a table, most are only counted."""
FIRST_ROWS = 1000
"""The differences of so many rows are still listed then."""
HELD_CSV_BYTES = 128 << 20
"""A larger CSV file stays on the disk."""


def engine_megabytes(threads: int, columns: int) -> int:
    """Past this DuckDB spills to the disk. It needs some room for each thread and column."""
    return 280 + 130 * threads + 5 * columns

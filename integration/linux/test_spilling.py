"""A disk that fills while a large table is compared."""

import subprocess
import sys

import polars as pl

from tests.support.scratch import clean_environment, require

WITH_LITTLE_MEMORY = """
from harness.cli import main
from harness.formats.table import limits
limits.engine_megabytes = lambda threads, columns: 40
main()
"""


def test_a_full_disk_is_named_and_nothing_passes(project, tmp_path):
    """The disk is a small one in a private mount namespace."""
    rows = pl.select(n=pl.int_range(150_000), note=pl.lit("made up " * 50))
    rows.write_ipc(project.root / "a.arrow", compression="zstd")
    rows.reverse().write_ipc(project.root / "b.arrow", compression="zstd")
    (disk := tmp_path / "disk").mkdir()
    script = 'mount -t tmpfs -o size=1m none "$TMPDIR" && exec "$@"'
    on_it = [require("unshare"), "--map-root-user", "--mount", "sh", "-c", script, "sh"]
    done = subprocess.run(
        [*on_it, sys.executable, "-c", WITH_LITTLE_MEMORY, "compare", "a.arrow", "b.arrow"],
        cwd=project.root,
        env=clean_environment() | {"TMPDIR": str(disk)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 3, done.stdout + done.stderr
    assert f"the disk that holds {disk} filled up" in done.stdout + done.stderr

"""Measures the branch coverage of `harness/` in each Python that has this folder on its path.

coverage.py's own start-up hook would also load it into every side that a test runs. Those are
thousands of processes, and most of them run no code of ours.
"""

import os
import sys


def is_side():
    return "HARNESS_SEED" in os.environ


def is_worker_to_measure():
    return "MEASURE_WORKERS" in os.environ and any("/child/" in word for word in sys.orig_argv)


def measure():
    import atexit
    from pathlib import Path

    try:
        import coverage
    except ImportError:  # This is pip, which is about to install it.
        return
    repository = Path(__file__).resolve().parents[3]
    measured = coverage.Coverage(
        # The example migration runs in this checkout, and doubts a new file of any other name.
        data_file=repository / ".coverage-data/.coverage",
        data_suffix=True,
        branch=True,
        include=f"{repository}/harness/*",
        config_file=False,
    )
    measured.set_option("run:patch", ["_exit"])
    measured.set_option("run:disable_warnings", ["no-data-collected"])
    measured.start()
    os.register_at_fork(before=measured.save)  # Or each fork would write what its parent ran.
    if not is_side():  # A worker is killed as it exits, which would leave half a file.
        atexit.register(measured.save)


if not is_side() or is_worker_to_measure():
    measure()

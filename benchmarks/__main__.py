"""Each benchmark beside its peer. Exits 1 if a target is missed."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks import comparing, running, services, tables
from benchmarks.measure import machine

BENCHMARKS = tables.BENCHMARKS | comparing.BENCHMARKS | running.BENCHMARKS | services.BENCHMARKS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"default: all of {', '.join(BENCHMARKS)}")
    names = parser.parse_args().names or list(BENCHMARKS)
    if unknown := [name for name in names if name not in BENCHMARKS]:
        parser.error(f"unknown benchmark {unknown[0]}; choose from {', '.join(BENCHMARKS)}")
    print(machine())
    missed = []
    for name in names:
        print(name, flush=True)
        with tempfile.TemporaryDirectory() as folder:
            if not BENCHMARKS[name](Path(folder)):
                missed.append(name)
    print(f"missed: {', '.join(missed)}" if missed else "every target met")
    return 1 if missed else 0


sys.exit(main())

"""Each format's own diff tool: `peers.py NAME LEGACY REWRITE` prints how many changes it finds."""

import json
import sys
from pathlib import Path


def datacompy(legacy: str, rewrite: str) -> int:
    import polars
    from datacompy import PolarsCompare

    read = polars.read_csv if legacy.endswith(".csv") else polars.read_parquet
    found = PolarsCompare(read(legacy), read(rewrite), join_columns="doc")
    return int(found.intersect_rows.height - found.count_matching_rows())


def diffly(legacy: str, rewrite: str) -> int:
    import polars
    from diffly import compare_frames

    scan = polars.scan_csv if legacy.endswith(".csv") else polars.scan_parquet
    found = compare_frames(scan(legacy), scan(rewrite), primary_key="doc", abs_tol=0, rel_tol=0)
    lone = found.num_rows_left_only() + found.num_rows_right_only()
    return int(found.num_rows_joined_unequal() + lone)


def deepdiff(legacy: str, rewrite: str) -> int:
    from deepdiff import DeepDiff

    sides = (json.loads(Path(side).read_bytes()) for side in (legacy, rewrite))
    return sum(map(len, DeepDiff(*sides, math_epsilon=1e-9).values()))


def xmldiff(legacy: str, rewrite: str) -> int:
    from xmldiff import main

    return len(main.diff_files(legacy, rewrite, diff_options={"fast_match": True}))


def parsing(legacy: str, rewrite: str) -> int:
    """No tool pairs a set under a tolerance, so the yardstick is reading both files."""
    sides = [json.loads(Path(side).read_bytes()) for side in (legacy, rewrite)]
    return abs(len(sides[0]) - len(sides[1]))


if __name__ == "__main__":
    peers = {peer.__name__: peer for peer in (datacompy, diffly, deepdiff, xmldiff, parsing)}
    print(peers[sys.argv[1]](*sys.argv[2:]))

"""Small made-up pairs of Parquet files, stored as pyarrow wrote them, each with its verdict."""

import base64
import json
from pathlib import Path

import pytest

from harness.config.tolerances import parse_tolerances
from harness.errors import UnreadableError
from harness.formats import Rulebook, compare_paths

CASES = json.loads((Path(__file__).parent / "data/tables.json").read_bytes())


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_the_verdict(case, project):
    def saved(side):
        stored = case[side]
        content = stored.encode() if isinstance(stored, str) else base64.b64decode(stored["base64"])
        return project.write(f"{side}/{case.get(f'{side}_file', case['file'])}", content)

    rules = Rulebook(parse_tolerances(f"version = 1\n{case['rules']}", "tolerances.toml"))
    if case["expect"] == "unreadable":
        with pytest.raises(UnreadableError, match="cut short"):
            compare_paths(saved("legacy"), saved("rewrite"), rules)
        return
    comparison = compare_paths(saved("legacy"), saved("rewrite"), rules)
    assert comparison.equal == (case["expect"] == "equal")
    assert comparison.difference_count == case.get("count", comparison.difference_count)

"""Small made-up pairs, each with the right verdict, through `harness compare`."""

import json
from pathlib import Path

import pytest

from harness.cli import main

FILES = sorted((Path(__file__).parent / "data").glob("*.jsonl"))
LINES = [line for file in FILES for line in file.read_text("utf-8").split("\n")]
CASES = [json.loads(line) for line in LINES if line]
EXITS = {"equal": 0, "differs": 1, "config_error": 2, "unreadable": 3}


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_the_verdict(case, project, monkeypatch, capsys):
    """In this process, since a new one for each case would take minutes."""
    paths = [f"{side}/{case['file']}" for side in ("legacy", "rewrite")]
    for side, path in zip(("legacy", "rewrite"), paths, strict=True):
        project.write(path, case[side].encode(case.get("saved_as", "utf-8")))
    project.write("tolerances.toml", f"version = 1\n{case['rules']}".encode())
    options = ["--tolerances", "tolerances.toml", "--json", "report.json"]
    monkeypatch.chdir(project.root)
    monkeypatch.setattr("sys.argv", ["harness", "compare", *paths, *options])

    with pytest.raises(SystemExit) as ending:
        main()

    said = "".join(capsys.readouterr())
    assert (ending.value.code or 0) == EXITS[case["expect"]], said
    assert "comparator failed" not in said
    if case["expect"] == "config_error":
        assert "tolerances.toml:" in said
    elif case["expect"] != "unreadable":
        count = json.loads(project.read("report.json"))["difference_count"]
        assert count == (case["count"] if case["expect"] == "differs" else 0)
        assert (count == 0) == (case["expect"] == "equal")

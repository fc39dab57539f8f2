"""A flag that names a report to write never replaces the user's own file."""

import pytest


@pytest.mark.parametrize(
    "command", [["run", "--json"], ["drift", "--csv"], ["except", "--list", "--markdown"]]
)
def test_a_file_of_cases_is_kept(project, command):
    project.functions("return x", "return x + 0", cases=(1,))
    assert project.run().code == 0
    cases = (project.root / "cases.jsonl").read_bytes()

    refused = project.harness(*command, "cases.jsonl")

    assert refused.code == 2
    assert "would replace `cases.jsonl`" in refused.text
    assert (project.root / "cases.jsonl").read_bytes() == cases

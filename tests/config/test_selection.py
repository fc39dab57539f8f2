"""Choosing cases by phase, suite, name and shard."""

import pytest


@pytest.mark.parametrize(
    ("selectors", "words"),
    [
        (["--phase", "9"], "no suite is in phase 9"),
        (["--phase", "1", "--phase", "9"], "no suite is in phase 9"),
        (["--suite", "ss"], "did you mean `s`"),
        (["--suite", "z"], "no suite matches `z`. `harness list` names them."),
        (["--case", "1", "--case", "77"], "no case matches `77`"),
        (["--shard", "4/4"], "do not fill 4 shards"),
    ],
)
def test_no_case_selected(project, selectors, words):
    project.functions("return x", "return x + 0", "phase = 1")
    done = project.run(*selectors)
    assert done.code == 2
    assert "no case selected" in done.stderr
    assert words in done.stderr

"""A full disk is named as such, and is neither a side's fault nor a pass."""

import pytest

from tests.support.faults import assert_blames_the_disk

FULL = "raise OSError(28, os.strerror(28))"


@pytest.mark.parametrize("settings", ["", 'rejects = ["OSError"]'])
def test_a_side_that_reports_it(project, settings):
    body = f"if x == 2: {FULL}\nreturn x"
    project.functions(body, body + " + 0", settings)
    done = project.harness("run")
    assert_blames_the_disk(done.code, done.text)


def test_a_side_that_only_prints_the_words_passes(project):
    project.functions("return x", "print(os.strerror(28))\nreturn x", cases=[1])
    assert project.run().code == 0

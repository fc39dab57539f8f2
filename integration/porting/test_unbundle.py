"""The example that ports a Perl tool to C, with the faults that such a port tends to have."""

import pytest

from tests.support.scratch import require

SOURCE = "rewrite/unbundle.c"


@pytest.fixture
def port(project):
    require("perl")
    require("cc")
    project.copy("examples/unbundle")
    return project


def failing(done):
    return {case: cause for case, cause in done.causes.items() if cause}


def test_the_port_passes_with_no_doubt(port):
    done = port.run()
    assert (done.code, len(done.causes), done.report["notices"]) == (0, 5, [])


@pytest.mark.parametrize(
    ("old", "new", "case", "output", "words"),
    [
        ("else fprintf(stderr", "else if (0) fprintf(stderr", "sloppy", "(stderr)", "unknown flag"),
        ("bad name", "wrong name", "bad-name", "(error)", "wrong name"),
        ("executable = 1", "executable = 0", "script", "(files)", "not executable"),
        (r'"\r\n"', r'"\n"', "windows", "(files)", "CRLF"),
    ],
    ids=["lost warning", "changed message", "lost executable bit", "CRLF to LF"],
)
def test_a_fault_is_red_and_without_observe_a_note(port, old, new, case, output, words):
    port.edit(SOURCE, old, new)
    done = port.run()
    assert (done.code, failing(done)) == (1, {case: "logic_fidelity_gap"})
    assert [group["output"] for group in done.report["groups"]] == [output]
    assert words in done.stdout
    port.edit("harness.toml", 'observe = "all"', "")
    port.edit("harness.toml", "strict = true", "")
    done = port.run()
    assert done.code == 0
    assert "not compared; add observe" in done.stdout


def test_an_edit_that_was_not_rebuilt_cannot_pass_on_the_old_program(port):
    assert port.run().code == 0
    port.edit(SOURCE, "count++", "count += 2")
    done = port.run()
    assert done.code == 1
    assert [group["output"] for group in done.report["groups"]] == ["result.txt"]


def test_an_edit_that_does_not_compile_cannot_pass_on_the_old_program(port):
    assert port.run().code == 0
    port.edit(SOURCE, "count++", "tally++")
    done = port.run()
    assert (done.code, done.cause) == (3, "prerequisite_missing")
    assert "failed in its `build`" in done.stdout
    assert "tally" in done.stdout

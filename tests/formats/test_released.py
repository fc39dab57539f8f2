"""Outputs that release 0.1 compared as bytes: reading them loosens no project unseen."""

import subprocess
import sys

import pytest

from harness.config import parse_tolerances
from harness.errors import UnreadableError
from harness.formats import Rulebook, compare_outputs, confined, format_named
from harness.formats.built_in import BUILT_IN
from harness.gate.loosening.former_bytes import all_looser_rules
from harness.model import Output
from tests.support.comparing import compared, found
from tests.support.files import zipped

NAMED = 'output = "*.yaml"\n'


def rules(*bodies, strict=False):
    text = "".join(f'[[rule]]\n{body}\nwhy = "test"\n' for body in bodies)
    tolerances = parse_tolerances(f"version = 1\n{text}", "tolerances.toml")
    return tolerances if strict else confined(tolerances)


def judged(tolerances, rewrite=b"x: 1.5"):
    sides = {"a.yaml": Output(b"x: 1")}, {"a.yaml": Output(rewrite)}
    return compare_outputs(*sides, Rulebook(tolerances))


def copying(project, legacy, rewrite, **more):
    """A suite whose sides write these texts to `a.yaml`, and the case to `case.json`."""
    echo = "(out / 'case.json').write_text(str(x)); (out / 'a.yaml').write_text"
    project.commands(f"{echo}({legacy!r})", f"{echo}({rewrite!r}) #", cases=(1,), **more)


@pytest.mark.parametrize(
    "freedom", ["epsilon = 1", 'output = "*"\nepsilon = 1', 'path = "x"\ncompare = "ignore"']
)
def test_a_general_freedom_needs_strict(freedom):
    assert judged(rules(freedom)).differences
    assert not judged(rules(freedom, strict=True)).differences


def test_a_freedom_that_names_the_output_holds_and_so_does_any_demand():
    assert judged(rules(NAMED + "epsilon = 1")).other_bytes == ("a.yaml",)
    [hard] = judged(rules(NAMED + "epsilon = 1", 'path = "x"\nclass = "constraint"')).differences
    assert hard.hard


def test_what_was_ignored_stays_so_and_nothing_else_is():
    ignore = 'compare = "ignore"'
    assert judged(rules(ignore, 'path = "x"\nhard = true')).passed_over == {"a.yaml"}
    sides = {"a.yaml": Output(b"1")}, {"a.yaml": Output(b"2")}
    book = Rulebook(rules(ignore, 'suite = "s"\ncompare = "set"'), suite="s")
    assert compare_outputs(*sides, book).differences


@pytest.mark.parametrize("rule", [{"format": "bytes"}, {"identical": True}])
@pytest.mark.parametrize("rewrite", [b"a:  1", b"\xff["])
def test_the_old_verdict_on_request(rule, rewrite):
    assert found("a.yaml", "a: 1", rewrite, rule)
    assert compared("a.yaml", rewrite, rewrite, rule).unread == ()


def test_the_run_notes_what_passes_with_other_bytes(project):
    copying(project, "a: 1", "a:   1")
    finished = project.run()
    [notice] = finished.report["notices"]
    assert finished.code == 0
    assert "equal in s, though the bytes differ: a.yaml\n" in notice["text"]


def test_identical_and_unreadable_is_a_doubt(project):
    copying(project, "a: [", "a: [")
    finished = project.run()
    assert finished.code == 0
    assert "identical_but_unreadable in s: a.yaml: not YAML at line 1" in finished.stdout
    assert project.run("--strict").code == 3


def test_an_exception_for_two_digests_covers_those_bytes_alone(project):
    copying(project, "a: [\0", "a: 1", rules='[[rule]]\noutput = "*.yaml"\nformat = "bytes"')
    project.run()
    assert project.harness("except", "--issue", 7, "--reason", "test").code == 0
    project.write("tolerances.toml", "version = 1\n")
    assert project.run().cause == "intentional_regression"
    project.edit("new.py", "a: 1", "a:  1")
    assert project.run().cause == "logic_fidelity_gap"


@pytest.mark.parametrize(
    ("old", "new", "outputs", "looser"),
    [
        (rules("epsilon = 1"), rules("epsilon = 1", strict=True), None, True),
        (rules("epsilon = 1"), rules("epsilon = 1", strict=True), ["result.yaml"], True),
        (rules("epsilon = 1"), rules("epsilon = 1", strict=True), ["result.json"], False),
        (rules("epsilon = 1"), rules(NAMED + "epsilon = 1"), None, True),
        (rules("epsilon = 1"), rules('output = "A.YML"\nepsilon = 1'), None, True),
        (rules("epsilon = 1"), rules('output = "*.json"\nepsilon = 1'), None, False),
        (
            rules(NAMED + "epsilon = 1"),
            rules(NAMED + "epsilon = 1", strict=True),
            ["a.yaml"],
            False,
        ),
        (rules("hard = true"), rules("hard = true", strict=True), None, False),
    ],
)
def test_the_gate_sees_a_freedom_start_to_reach_them(old, new, outputs, looser):
    assert bool(all_looser_rules("s", old.rules, new.rules, outputs)) == looser


def test_suffixes_and_options_are_found_without_heavy_libraries():
    code = """
import sys
from harness.formats import format_of, load_options
from harness.formats.built_in import BUILT_IN
format_of("a.unknown"), load_options(name for row in BUILT_IN.values() for name in row.options)
print(*{"numpy", "PIL", "pypdfium2", "duckdb", "ruamel", "lxml", "pandas"} & {*sys.modules})
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "\n"


def test_every_option_of_a_built_in_format_is_in_a_row():
    listed = {name for row in BUILT_IN.values() for name in row.options}
    assert {option.name for name in BUILT_IN for option in format_named(name).options} <= listed


def test_a_temporary_tolerance_names_the_output(project):
    copying(project, "a: 1.0", "a: 1.5")
    project.run()
    project.harness("except", "--issue", 7, "--reason", "test", "--path", "a", "--epsilon", 1)
    assert project.run().cause == "intentional_regression"


WERE_BYTES = [suffix for row in BUILT_IN.values() if row.was_bytes for suffix in row.suffixes]


@pytest.mark.parametrize("suffix", WERE_BYTES)
def test_every_such_suffix_keeps_its_old_verdicts_on_what_cannot_be_read(suffix):
    name, junk = f"a{suffix}", b"\xff[ junk"
    same = compared(name, junk, junk)
    assert same.equal
    assert len(same.unread) == 1
    with pytest.raises(UnreadableError, match=f"legacy {name}: (?!.*comparator failed)"):
        compared(name, junk, junk + b"!")
    for rule in ({"format": "bytes"}, {"identical": True}):
        assert found(name, junk, junk + b"!", rule) == [("(whole output)", "changed")]
    assert Rulebook(rules("epsilon = 1")).for_output(name).policy.tolerance is None


@pytest.mark.parametrize(
    ("output", "frees"), [("*.json", False), ("*", False), ("*.zip", True), ("r.zip/*.json", True)]
)
def test_a_member_is_named_through_its_archive(output, frees):
    book = Rulebook(rules(f'output = "{output}"\nepsilon = 1'))
    sides = ({"r.zip": Output(zipped({"a.json": number}))} for number in "12")
    assert compare_outputs(*sides, book).other_bytes == (("r.zip",) if frees else ())

"""The gate sees a loosening behind a rename, a snapshot or a temporary rule."""

from tests.support.pull_request import (
    INTENTIONAL,
    append,
    branch_off,
    failure,
    gate,
    lock,
    only_a_hard_change_will_do,
)

CATS = 'result = "r.json"\nlegacy.command = "cat old"\nrewrite.command = "cat new"'
CONTRACTS = (
    'corpus = "cases.jsonl"\nbaseline = "expected"\nrewrite.function = "new:f"\nargs = ["{json}"]'
)


def cats(project, old, new, rules=None):
    project.write("old", old)
    project.write("new", new)
    project.configure(CATS, rules=rules)


def test_ignoring_an_output_that_only_the_snapshot_still_has(project, github):
    body = "print(x); (out / 'r.csv').write_text('a')"
    project.commands(body, body, 'baseline = "snapshot"')
    project.harness("freeze")
    project.edit("harness.toml", "legacy.command", "# legacy.command")
    branch_off(project)
    project.configure(
        'corpus = "cases.jsonl"\nbaseline = "snapshot"\nrewrite.command = "cat {input}"',
        rules='[[rule]]\noutput = "r.csv"\ncompare = "ignore"\nwhy = "gone"',
    )
    project.commit("Drop the report")
    assert "r.csv: is ignored" in failure(gate(project, github))


def test_a_lasting_rule_behind_a_temporary_one(project, github):
    cats(project, {"v": 0}, {"v": 0.05})
    project.run()
    project.harness(
        "except", "--issue", INTENTIONAL, "--reason", "r", "--path", "v", "--epsilon", 0.1
    )
    branch_off(project)
    append(project, "tolerances.toml", '[[rule]]\npath = "v"\nrelative = 0.9\nwhy = "later"')
    project.commit("Plant a rule")
    assert "relative 0.9" in failure(gate(project, github))


def test_renaming_the_configuration(project, github):
    cats(project, {"v": 0}, {"v": 0})
    branch_off(project)
    project.git("mv", "harness.toml", "first.toml")
    project.commit("Rename")
    project.git("branch", "--force", "main")
    project.git("mv", "first.toml", "second.toml")
    project.write("tolerances.toml", 'version = 1\n[[rule]]\nepsilon = 9\nwhy = "lax"')
    project.commit("Rename again")
    assert "ε none -> 9" in failure(gate(project, github, "--config", "second.toml"))


def test_renaming_the_result_under_a_hard_rule(project, github):
    cats(project, {"v": 0}, {"v": 0}, '[[rule]]\noutput = "*.json"\npath = "v"\nhard = true')
    branch_off(project)
    project.edit("harness.toml", "r.json", "r.txt")
    only_a_hard_change_will_do(project, github)


def test_changing_a_constraint_while_renaming_its_suite(project, github):
    project.function("new", "return x")
    project.lines(
        {"id": "a", "owner": "core", "sourceClass": "CONSTRAINT", "input": 2, "expected": 2}
    )
    project.configure(CONTRACTS)
    branch_off(project)
    project.edit("harness.toml", "suite.s", "suite.t")
    project.edit("cases.jsonl", "2", "7")
    lock(project)
    only_a_hard_change_will_do(project, github)

"""A change of `pairs` decides which file is compared, so the gate sees it."""

from tests.support.pull_request import branch_off, failure, gate, only_a_hard_change_will_do

WRITE = "for name in %r: (out / name).write_text(f'v\\n{x}\\n')"
HARD_RULE = '[[rule]]\noutput = "a.csv"\ncolumn = "v"\nhard = true'
SPARE = '[[rule]]\noutput = ["b.csv", "c.csv"]\ncompare = "ignore"\nwhy = "spare copies"\n'


def pair_another_file(project, rules):
    sides = WRITE % ["a.csv"], WRITE % ["b.csv", "c.csv"]
    project.commands(*sides, 'pairs = { "a.csv" = "b.csv" }', cases=(1,), rules=SPARE + rules)
    branch_off(project)
    project.edit("harness.toml", "b.csv", "c.csv")


def test_pairing_another_file_is_a_loosening(project, github):
    pair_another_file(project, "")
    project.commit("Quietly")
    assert "s: `pairs`" in failure(gate(project, github))
    project.git("commit", "--amend", "--message", "Pair another file, for #124")
    assert gate(project, github).code == 0


def test_under_a_hard_rule_it_is_a_hard_change(project, github):
    pair_another_file(project, HARD_RULE)
    assert "`pairs`" in only_a_hard_change_will_do(project, github)

"""New cases under an issue that is promoted: what `except` takes, and what the gate lets by."""

import json

import pytest

from tests.support.pull_request import INTENTIONAL, branch_off, failure, fake_github, gate, lock
from tests.waivers.test_except import accept, differing, excepted, refused, returns, values

ISSUE = f"--issue={INTENTIONAL}"
PINS = f"frozen/exceptions/{INTENTIONAL}.jsonl"
LEGACY = '{"rows": [{"tax": n} for n in range(x["id"])], "other": 0}'
REWRITE = '{"rows": [{"tax": n * %s} for n in range(x["id"])], "other": %s}'


def cases(project, *ids):
    project.lines(*({"id": n} for n in ids))


def promote(project, rewrite=REWRITE % (2, 0), *how):
    """Case 1 has no difference, and case 2 has one."""
    differing(project, LEGACY, rewrite, cases=({"id": 1}, {"id": 2}))
    accept(project, *how, issue=INTENTIONAL)
    project.run()
    excepted(project, "--promote", issue=INTENTIONAL)


def test_a_new_case_is_taken_at_the_covered_places_alone(project):
    promote(project)
    cases(project, 1, 2, 3)
    returns(project, REWRITE % (2, 'int(x["id"] == 3)'))
    project.run()
    said = project.harness("except", ISSUE).stdout
    assert "takes 2 differences in 1 new case" in said
    assert "this leaves 1 difference open" in said
    assert values(project.run()) == [("$.other", 0, 1, None)]
    assert "Use a new issue" in refused(project, ISSUE)
    returns(project, REWRITE % ('(3 if x["id"] == 3 else 2)', 0))
    assert values(project.run())[0] == ("$.rows[1].tax", 2, 3, None)
    assert "Use a new issue" in refused(project, ISSUE)
    excepted(project, "--revoke", "--case=3", issue=INTENTIONAL)
    assert not list(project.root.glob("frozen/exceptions/*-*"))


def test_an_old_case_that_starts_to_differ_there_is_not_taken(project):
    promote(project)
    returns(project, REWRITE % ('2 + (x["id"] == 1)', 0))
    assert values(project.run()) == [("$.rows[0].tax", 0, 1, None)]
    assert "Use a new issue" in refused(project, ISSUE)


def test_a_new_case_may_have_another_value_than_every_other_case(project):
    promote(project, REWRITE % (1, '9 if x["id"] == 3 else 5'), "--every-case")
    cases(project, 1, 2, 3)
    assert values(project.run()) == [("$.other", 5, 9, None)]
    excepted(project, issue=INTENTIONAL)
    assert project.run().code == 0
    returns(project, REWRITE % (1, 5))
    assert values(project.run()) == [("$.other", 9, 5, None)]


def test_two_branches_that_add_a_case_merge_and_pass_under_the_one_issue(project):
    promote(project)
    branch_off(project)
    for branch, ids in (("a", (3, 1, 2)), ("b", (1, 2, 4))):
        project.git("switch", "--create", branch, "main")
        cases(project, *ids)
        (project.root / "frozen/lock.json").unlink()
        project.run()
        excepted(project, issue=INTENTIONAL)
        project.commit(f"Add a case, for #{INTENTIONAL}")
    project.git("merge", "--no-edit", "a")
    lock(project)
    project.commit("Lock the cases")
    with fake_github() as github:
        passed = gate(project, github)
    assert (passed.code, set(passed.causes.values())) == (0, {None}), passed.text


@pytest.mark.parametrize(
    "change",
    [{"case": "1"}, {"case": "3", "path": "$.other"}, {"case": "*", "every_case": True}],
    ids=["an old case", "another place", "every case"],
)
def test_the_gate_wants_a_new_issue_for_anything_else(project, change):
    promote(project)
    branch_off(project)
    pin = json.loads(project.read(PINS)) | change
    project.write(PINS, project.read(PINS) + json.dumps(pin) + "\n")
    project.commit(f"Widen it, for #{INTENTIONAL}")
    with fake_github() as github:
        said = failure(gate(project, github))
    assert "was already promoted, and gained 1 pin" in said
    assert "names no other issue" in said


def test_going_from_single_cases_to_every_case_is_a_loosening(project):
    differing(project, "{}", '{"a": 1}')
    accept(project, issue=INTENTIONAL)
    branch_off(project)
    project.run()
    excepted(project, "--every-case", issue=INTENTIONAL)
    project.commit("Tidy the ledger")
    with fake_github() as github:
        assert "accepts 1 more difference, in every case" in failure(gate(project, github))


def test_an_old_input_under_another_name_is_no_new_case(project):
    project.functions("return [x]", "return [x * x]", cases=(2, 1))
    project.run()
    accept(project, issue=INTENTIONAL)
    excepted(project, "--promote", issue=INTENTIONAL)
    branch_off(project)
    project.lines(2, 1, 1)
    lock(project)
    pin = json.loads(project.read(PINS)) | {"case": "3", "legacy": "1", "rewrite": "5"}
    project.write(PINS, project.read(PINS) + json.dumps(pin) + "\n")
    project.commit(f"Add a case, for #{INTENTIONAL}")
    with fake_github() as github:
        assert "was already promoted, and gained 1 pin" in failure(gate(project, github))


def test_two_causes_at_one_place_are_not_taken_together_unasked(project):
    texts = ["new words that go on and on", "old words", "other words that go on and on"]
    differing(project, '{"t": "old words that go on and on and on"}', f'{{"t": {texts}[x - 1]}}')
    accept(project)
    excepted(project, "--promote")
    project.lines(1, 2, 3)
    project.run()
    assert "text cut short" in refused(project, "--issue=7")
    assert "takes 2 differences" in excepted(project, "--all").stdout

"""A loosening is a hard change when the outputs show that it touches a hard place."""

import pytest

from tests.support.pull_request import (
    MAINTENANCE,
    append,
    branch_off,
    failure,
    gate,
    notices,
    only_a_hard_change_will_do,
)

HARD_TOTAL = '[[rule]]\npath = "total"\nhard = true'


def both_sides(project, total=1, n=1):
    for side in ("old", "new"):
        project.function(side, f'return {{"total": {total}, "n": {n}}}')


@pytest.fixture
def live(project):
    project.functions("", "", cases=(1,), rules=HARD_TOTAL)
    both_sides(project)
    branch_off(project)
    return project


def test_editing_both_sides_at_a_hard_place(live, github):
    both_sides(live, total=2)
    assert "1: $.total in result.json: 1 -> 2" in only_a_hard_change_will_do(live, github)


def test_a_report_and_several_jobs_show_the_same(project, github, tmp_path):
    body = 'return {"total": {"a": x}}'
    project.functions(body, body, cases=(1, 2), rules=HARD_TOTAL)
    branch_off(project)
    for side in ("old", "new"):
        project.function(side, body.replace("x", "-x"))
    append(project, "tolerances.toml", '[[rule]]\npath = "a"\nepsilon = 0.1\nwhy = "w"')
    project.commit(f"Reshape, for #{MAINTENANCE}")
    project.harness("run", "--json", tmp_path / "run.json")
    finished = gate(project, github, "--from", tmp_path / "run.json", "-j2")
    assert finished.code == 1
    assert "s: the baseline moved at a hard place (1, 2)" in finished.stdout
    assert "it reaches a hard place: $.total.a in result.json" in finished.stdout


def test_editing_both_sides_elsewhere(live, github):
    both_sides(live, n=2)
    live.commit(f"Count again, for #{MAINTENANCE}")
    finished = gate(live, github)
    assert (finished.code, notices(finished, "warning")) == (0, [])


def test_freezing_a_live_suite_from_a_rewrite_that_differs_at_a_hard_place(live, github):
    live.function("new", 'return {"total": 2, "n": 1}')
    append(live, "harness.toml", 'baseline = "snapshot"')
    live.harness("freeze", "--from-rewrite", "--reason", "r")
    assert "moved at a hard place" in only_a_hard_change_will_do(live, github)


def test_a_legacy_side_that_does_not_run_at_the_base_is_told(live, github):
    live.function("old", "raise OSError")
    live.git("branch", "--force", "main", live.commit("Break it"))
    both_sides(live, total=2)
    live.commit(f"Mend it, for #{MAINTENANCE}")
    (warning,) = notices(gate(live, github), "warning")
    assert warning.startswith("s: the gate could not see whether a value at a hard place moved")
    live.edit("harness.toml", "version = 1", "version = 1\nstrict = true")
    assert "the baseline may have moved at a hard place" in failure(gate(live, github))


DATA = '{"totals": {"amount": 1}, "meta": {"id": 1}, "rate": 1}'
CELL = 'a,b\n"{""v"": 1}",2\n'
PAGE = '<div id="sum"><b>1</b></div><i>1</i>'


def freed(project, result, content, hard, freedom, rewrite=None):
    project.write("old", content)
    project.write("new", content)
    sides = f'result = "{result}"\nlegacy.command = "cat old"\nrewrite.command = "cat new"'
    project.configure(sides, rules=f"[[rule]]\n{hard}\nhard = true\nwhy = 'w'")
    branch_off(project)
    project.write("new", rewrite or content)
    append(project, "tolerances.toml", f'[[rule]]\n{freedom}\nwhy = "w"')


@pytest.mark.parametrize(
    ("change", "place"),
    [
        (("r.json", DATA, 'path = "$.totals"', 'path = "amount"\nepsilon = 1'), "$.totals.amount"),
        (("r.json", DATA, 'path = "id"', 'path = "meta"\nepsilon = 1'), "$.meta.id"),
        (
            (
                *("r.json", DATA, 'path = "totals"', 'path = "amount"\ncompare = "ignore"'),
                DATA.replace('"amount": 1', ""),
            ),
            "$.totals.amount",
        ),
        (("r.html", PAGE, 'select = "#sum"', 'select = "b"\ncompare = "ignore"'), "div#sum"),
        (("r.csv", CELL, 'column = "a"\ncompare = "json"', 'path = "v"\nepsilon = 1'), "$[0].a.v"),
    ],
)
def test_a_freedom_that_turns_up_at_a_hard_place(project, github, change, place):
    freed(project, *change)
    assert f"it reaches a hard place: {place}" in only_a_hard_change_will_do(project, github)


@pytest.mark.parametrize(
    ("hard", "freedom"),
    [
        ('path = "totals"', 'path = "rate"\nepsilon = 1'),
        ('path = "id"\ncompare = "exact"', 'path = "meta"\nepsilon = 1'),
    ],
)
def test_a_freedom_that_stays_clear_of_it(project, github, hard, freedom):
    freed(project, "r.json", DATA, hard, freedom)
    project.commit(f"Relax, for #{MAINTENANCE}")
    finished = gate(project, github)
    assert (finished.code, notices(finished, "warning")) == (0, [])

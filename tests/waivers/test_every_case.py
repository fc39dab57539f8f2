"""`harness except --every-case`: one change, accepted in the cases of today and of tomorrow."""

import json

import pytest

from tests.support.pull_request import notices
from tests.waivers.test_except import (
    ENTRY,
    PINS,
    accept,
    differing,
    excepted,
    refused,
    returns,
    values,
)

ITEMS = '{"items": [{"n": n} for n in range(x)]}'
PRICED = '{"items": [{"n": n, "currency": %s} for n in range(x)]}'
OK, OPEN = "intentional_regression", "logic_fidelity_gap"


def pins(project):
    return [json.loads(line) for line in project.read(PINS).splitlines()]


def in_every_case(project, legacy, rewrite, suite="", cases=(1, 2), **more):
    differing(project, legacy, rewrite, suite, cases, **more)
    return accept(project, "--every-case", "--all")


def promoted(project, *arguments, **more):
    in_every_case(project, *arguments, **more)
    assert project.run().code == 0
    excepted(project, "--promote")


def test_one_line_accepts_the_change_in_new_cases_and_no_other_value(project):
    said = in_every_case(project, ITEMS, PRICED % '"EUR"').stdout
    assert '$.items[*].currency  nothing -> "EUR"' in said
    assert [pin["path"] for pin in pins(project)] == ["$.items[*].currency"]
    assert "version = 2" in project.read(ENTRY)
    assert "nothing is open" in refused(project, "--issue=8", "--reason=r")
    assert "in every case" in project.harness("except", "--list").stdout
    project.lines(1, 2, 5, 0, 6)
    returns(project, PRICED % '"USD" if n == 5 else "EUR"')
    assert project.run().causes == {"1": OK, "2": OK, "3": OK, "4": None, "5": OPEN}


LONG = '"x" * 300 + "%s" + "x" * 300'
LINES = r'"".join(f"{n}\n" for n in range(x))'
PAGE = '"<main>" + "<p>a</p>" * x + "</main>"'
NEAR_MISSES = {
    "another type": ("r.json", "{}", '{"a": 1}', '{"a": "1"}'),
    "another legacy value": ("r.json", '{"a": x == 3}', '{"a": None}', '{"a": None}'),
    "a long value": ("r.json", "{}", f'{{"a": {LONG % "a"}}}', f'{{"a": {LONG % "b"}}}'),
    "another key": ("r.json", "{}", '{"line_1": 0}', '{"line_2": 0}'),
    "another index": ("r.json", "[0, 0]", "[1, 0]", "[0, 1]"),
    "an item twice": ("r.json", "[0] * x", '[0] * x + ["z"]', '[0] * x + ["z", "z"]'),
    "a line twice": ("r.txt", LINES, LINES + r' + "end\n"', LINES + r' + "end\nend\n"'),
    "an element twice": ("r.html", PAGE, PAGE + ' + "<hr>"', PAGE + ' + "<hr><hr>"'),
    "an element elsewhere": ("r.html", PAGE, PAGE + ' + "<hr>"', '"<hr>" + ' + PAGE),
    "another cell": ("r.csv", r'"k\na\nb\n"', r'"k,c\na,E\nb,E\n"', r'"k,c\na,E\nb,F\n"'),
    "other cells": ("r.csv", r'"k\na\nb\n"', r'"k,c\na,E\nb,E\n"', r'"k,c\na,F\nb,F\n"'),
    "a column elsewhere": ("r.csv", r'"k\na\n"', r'"k,c\na,E\n"', r'"c,k\nE,a\n"'),
}


@pytest.mark.parametrize("miss", NEAR_MISSES)
def test_a_near_miss_in_a_new_case_fails(project, miss):
    result, legacy, rewrite, other = NEAR_MISSES[miss]
    both = f"({other}) if x == 3 else ({rewrite})"
    in_every_case(project, legacy, both, f'result = "{result}"')
    project.lines(1, 2, 3, 4)
    assert project.run().causes == {"1": OK, "2": OK, "3": OPEN, "4": OK}


def test_it_reaches_no_other_output_or_suite(project):
    script = '(out / "a.json").write_text(%r); (out / "b.json").write_text(%r)'
    project.commands(script % ("1", "1"), script % ("2", "2"), cases=(1,))
    settings = project.read("harness.toml")
    project.write("harness.toml", settings + "[suite.t]" + settings.partition("[suite.s]")[2])
    project.run()
    accept(project, "--every-case", "--suite=s", "--output=a.json")
    cases = project.run().report["cases"]
    accepted = [(c["suite"], d["output"]) for c in cases for d in c["differences"] if d["issue"]]
    assert accepted == [("s", "a.json")]


def test_outputs_that_are_named_after_their_cases_are_one_place(project):
    script = '(out / f"{x}.json").write_text(%r)'
    project.commands(script % "1", script % "2", cases=(1, 2))
    project.run()
    accept(project, "--every-case", "--all")
    project.lines(1, 2, 3, 9)
    assert project.run().causes == {"1": OK, "2": OK, "3": OK, "4": OPEN}


@pytest.mark.parametrize(
    ("legacy", "rewrite", "rules", "complaint"),
    [
        ("{}", '{"a": x}', "", "nothing -> 1 in case 1, but nothing -> 2 in case 2"),
        ("[0, 0]", "[5, 0] if x == 1 else [0, 6]", "", "the values are not the same"),
        ('[{"a": 1}, {"a": 2}]', '[{"a": 3}, {"a": 4}]', "", "the values are not the same"),
        ('{"a": 1}', '{"a": 2}', '[[rule]]\npath = "a"\nhard = true', "hard"),
        ('{"a": 9}', '{"a": 9}', '[[check]]\npath = "a"\nmax = 1', "one case at a time"),
    ],
)
def test_what_is_not_one_change_is_refused(project, legacy, rewrite, rules, complaint):
    differing(project, legacy, rewrite, cases=(1, 2), rules=rules)
    said = refused(project, "--issue=7", "--reason=r", "--all", "--every-case")
    assert complaint in said


def test_a_place_that_is_made_hard_later_is_not_accepted(project):
    promoted(project, '{"a": 1}', '{"a": 2}')
    project.write("tolerances.toml", 'version = 1\n[[rule]]\npath = "a"\nhard = true\n')
    assert project.run().causes == {"1": OPEN, "2": OPEN}


def test_under_identical_it_holds_the_bytes_too(project):
    rewrite = """'{"a": 2, "b":%s0}' % (" " * (1 + (x == 3)))"""
    rules = "[[rule]]\nidentical = true"
    script = '(out / "r.json").write_text(%s)'
    project.commands(script % repr('{"a": 1, "b": 0}'), script % rewrite, cases=(1, 2), rules=rules)
    project.run()
    accept(project, "--every-case")
    project.lines(1, 2, 3, 4)
    assert project.run().causes == {"1": OK, "2": OK, "3": OPEN, "4": OK}


def test_a_cut_report_is_refused_and_a_value_behind_the_cut_is_seen(project):
    differing(project, ITEMS, PRICED % '"USD" if n == 1100 else "EUR"', cases=(1200,))
    report = project.root.parent / "project-report.json"
    arguments = ("--issue=7", "--reason=r", "--every-case")
    assert "only 1,000 of the 1,200" in refused(project, *arguments, "--from", report)
    assert '"USD"' in refused(project, *arguments)


def test_it_is_suggested_and_takes_the_place_of_single_pins(project):
    differing(project, '{"n": x}', '{"n": -x, "currency": "EUR"}', cases=(1, 2))
    command = accept(project, "--all").stdout.partition("in new cases too: harness except ")[2]
    assert command.startswith("--issue 7 --every-case --suite s --output result.json --path '$.c")
    excepted(project, "--every-case", "--path=$.currency")
    assert [(pin["case"], pin["path"]) for pin in pins(project)] == [
        ("*", "$.currency"),
        ("1", "$.n"),
        ("2", "$.n"),
    ]
    finished = project.run()
    assert (finished.code, finished.report["notices"]) == (0, [])


def test_a_second_call_widens_the_position_that_the_first_cases_shared(project):
    said = in_every_case(project, LINES, LINES + r' + "a\nb\n"', cases=(2, 2)).stdout
    assert "only at 3" in said
    project.lines(2, 2, 5, 6)
    assert project.run().causes == {"1": OK, "2": OK, "3": OPEN, "4": OPEN}
    excepted(project, "--every-case")
    assert len(pins(project)) == 2
    project.lines(2, 9)
    assert project.run().code == 0


def test_it_is_stale_only_when_no_case_of_a_whole_run_has_the_change(project):
    in_every_case(project, "{}", '{"a": 1, "b": 1}')
    returns(project, '{"a": 1} if x == 1 else {}')
    assert project.run("--case", "2").report["notices"] == []
    assert notices(project.run(), "warning") == [
        "exception #7 is stale: no case of s has the change that it accepts at $.b"
    ]
    assert "is stale" in refused(project, "--issue=7", "--promote")
    excepted(project, "--prune")
    assert [pin["path"] for pin in pins(project)] == ["$.a"]
    project.write(ENTRY, project.read(ENTRY).replace("expires = ", "expires = 2020-01-01 # "))
    assert project.run().causes == {"1": OPEN, "2": None}


def test_shards_are_judged_and_promoted_once_they_are_merged(project):
    in_every_case(project, "{}", '{"a": 1} if x == 1 else {}')
    for n in (1, 2):
        shard = project.harness("run", "--shard", f"{n}/2", "--json", f"../{n}.json")
        assert (shard.code, "stale" in shard.text) == (0, False)
    assert "harness run" in refused(project, "--issue=7", "--promote", "--from=../1.json")
    assert project.harness("merge", "../1.json", "../2.json", "--json", "../all.json").code == 0
    excepted(project, "--promote", "--from=../all.json")
    assert project.run().causes == {"1": None, "2": None}


TABLE = r'"k%s\n" + "".join(f"{n}%s\n" for n in range(x))'


@pytest.mark.parametrize(
    ("result", "legacy", "rewrite"),
    [
        ("r.json", ITEMS, PRICED % '"EUR"'),
        ("r.json", PRICED % '"EUR"', ITEMS),
        ("r.json", PRICED % '"DEM"', PRICED % '"EUR"'),
        ("r.csv", TABLE % ("", ""), TABLE % (",currency", ",EUR")),
        ("r.csv", TABLE % (",currency", ",DEM"), TABLE % (",currency", ",EUR")),
    ],
)
def test_once_promoted_it_is_required_of_new_cases(project, result, legacy, rewrite):
    promoted(project, legacy, rewrite, f'result = "{result}"')
    assert [pin["required"] for pin in pins(project)] == [True]
    project.lines(1, 2, 3, 4, 0)
    returns(project, f"({legacy}) if x == 3 else ({rewrite})")
    finished = project.run()
    assert finished.causes == {"1": None, "2": None, "3": OPEN, "4": None, "5": None}
    assert "back to the value before #7" in finished.stdout


def test_a_promoted_change_is_missed_in_one_item_and_can_be_changed_again(project):
    promoted(project, ITEMS, PRICED % '"EUR"')
    returns(project, '{"items": [{"n": 0, "currency": "EUR"}, {"n": 1}][:x]}')
    assert values(project.run()) == [("$.items[1].currency", "EUR", None, None)]
    returns(project, PRICED % '"USD"')
    assert values(project.run())[0] == ("$.items[0].currency", "EUR", "USD", None)
    assert "Use a new issue" in refused(project, "--issue=7", "--every-case")
    accept(project, "--every-case", issue=8)
    excepted(project, "--promote", issue=8)
    project.lines(1, 2, 3, 0)
    assert project.run().code == 0
    returns(project, PRICED % '"EUR"')
    assert project.run().code == 1


@pytest.mark.parametrize(
    ("legacy", "rewrite"),
    [(LINES, LINES + r' + "end\n"'), ('{"x": x, "a": 0}', '{"x": x, "a": x % 2}')],
    ids=["in text", "in some cases"],
)
def test_a_change_that_the_baseline_does_not_foretell_is_held_in_todays_cases(
    project, legacy, rewrite
):
    promoted(project, legacy, rewrite)
    project.lines(1, 2, 3, 4)
    assert set(project.run().causes.values()) == {None}
    returns(project, legacy)
    assert project.run().causes["1"] == OPEN


def test_snapshots_of_legacy_are_changed_by_it_and_those_of_the_rewrite_hold_it(project):
    project.functions("return [x]", 'return [x, "z"]', 'baseline = "snapshot"', cases=(1, 2))
    project.harness("freeze")
    project.run()
    accept(project, "--every-case")
    excepted(project, "--promote")
    assert project.run().causes == {"1": None, "2": None}
    project.lines(1, 2, 3)
    assert project.harness("freeze", "--from-rewrite", "--reason", "retired").code == 0
    returns(project, '[x, "z", "z"] if x == 3 else [x, "z"]')
    assert project.run().causes == {"1": None, "2": None, "3": OPEN}


@pytest.mark.parametrize("choice", ["--but=$.items[1]", "--path=$.items[n=0]"])
def test_a_pattern_may_not_take_what_was_left_out(project, choice):
    differing(project, ITEMS, PRICED % '"EUR"', cases=(1, 2))
    said = refused(project, "--issue=7", "--reason=r", "--every-case", choice)
    assert "in s/2, which was left out" in said


def test_what_the_issue_pins_is_no_second_cause(project):
    differing(project, ITEMS, PRICED % '"EUR"')
    accept(project)
    project.lines(1, 2)
    project.run()
    accept(project, "--every-case")
    assert [pin["case"] for pin in pins(project)] == ["*"]


def test_a_promoted_column_may_not_go_from_a_table_without_rows(project):
    table = r'(out / "t.csv").write_text("k,v%s\n" + "a,b%s\n" * x)'
    project.commands(table % ("", ""), table % (",c", ",E"), cases=(0, 1))
    project.run()
    accept(project, "--every-case")
    project.run()
    excepted(project, "--promote")
    assert project.run().code == 0
    project.script("new", f"{table % (',c', ',E')} if x else {table % ('', '')}")
    assert project.run().causes == {"1": OPEN, "2": None}

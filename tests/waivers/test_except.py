"""`harness except`: what it pins, what it refuses, and how an exception ends."""

import json
import os
import pty
import subprocess
import tomllib
from datetime import timedelta

import pytest

from harness.waivers.ledger import utc_today
from tests.support.pull_request import RULES, fake_github, notices
from tests.support.scratch import HARNESS, clean_environment

ENTRY, PINS = "frozen/exceptions/7.toml", "frozen/exceptions/7.jsonl"


def returns(project, value, module="new"):
    project.function(module, f"return {value}  # {module}")


def differing(project, legacy, rewrite, suite="", cases=(1,), **more):
    project.functions(f"return {legacy}", f"return {rewrite}  # new", suite, cases=cases, **more)
    assert project.run().code == 1


def excepted(project, *arguments, issue=7):
    done = project.harness("except", "--issue", issue, *arguments)
    assert done.code == 0, done.text
    return done


def accept(project, *arguments, issue=7):
    return excepted(project, "--reason", "a fix", *arguments, issue=issue)


def refused(project, *arguments):
    before = {path: path.read_bytes() for path in project.root.glob("frozen/exceptions/*")}
    done = project.harness("except", *arguments)
    assert done.code == 2, done.text
    assert before == {path: path.read_bytes() for path in project.root.glob("frozen/exceptions/*")}
    return done.stderr


def values(finished):
    found = (each for case in finished.report["cases"] for each in case["differences"])
    return [(each["path"], each["legacy"], each["rewrite"], each["issue"]) for each in found]


def test_the_ledger_says_what_was_accepted_and_until_when(project):
    differing(project, '{"a": 1, "t": "x" * 300}', '{"a": 2, "t": "y" * 300}', "phase = 4")
    printed = accept(project, "--all").stdout
    assert "git commit -m 'Accept intentional regression #7: a fix'" in printed
    assert tomllib.loads(project.read(ENTRY)) == {
        "version": 1,
        "issue": 7,
        "date": utc_today(),
        "phase": 4,
        "suites": ["s"],
        "reason": "a fix",
        "expires": utc_today() + timedelta(90),
        "status": "open",
    }
    short, long = map(json.loads, project.read(PINS).splitlines())
    assert list(short.values()) == ["s", "1", "result.json", "$.a", "changed", "1", "2"]
    assert long["rewrite"].startswith('"sha256:')
    assert project.run().causes == {"1": "intentional_regression"}
    table = project.harness("except", "--list", "--markdown", "-").stdout.splitlines()
    assert table[2].startswith(f"| {utc_today()} | #7 | 4 | s | a fix | open until")


def test_a_pin_holds_within_the_tolerance_of_its_place_and_no_further(project):
    differing(project, '{"bleu": 0.5}', '{"bleu": 0.75}', rules=RULES)
    accept(project)
    returns(project, '{"bleu": 0.7500000009}')
    assert project.run().code == 0
    returns(project, '{"bleu": 0.7500000011}')
    assert values(project.run()) == [("$.bleu", 0.5, 0.7500000011, None)]


def test_one_pin_accepts_one_difference(project):
    rules = '[[rule]]\nordered = false\nwhy = "any order"'
    differing(project, r'"a\n"', r'"a\nb\n"', rules=rules)
    accept(project)
    returns(project, r'"a\nb\nb\n"')
    assert [issue for *_, issue in values(project.run())] == [None, 7]
    excepted(project)
    assert project.run().code == 0


def test_all_of_five_thousand_differences_are_pinned(project):
    differing(
        project, "{f'k{n}': n for n in range(5000)}", "{f'k{n}': -n - 1 for n in range(5000)}"
    )
    project.run()
    report = project.root.parent / "project-report.json"
    assert "only 1,000 of the 5,000" in refused(project, "--issue=7", "--all", "--from", report)
    accept(project, "--all")
    assert len(project.read(PINS).splitlines()) == 5000
    assert project.run().code == 0
    returns(project, "{f'k{n}': -n - 1 - (n == 4999) for n in range(5000)}")
    assert values(project.run())[0] == ("$.k4999", 4999, -5001, None)


def test_several_causes_need_a_choice_and_a_second_call_adds(project):
    differing(project, '{"a": 1, "b": 1}', '{"a": 2, "b": 2, "c": 2}')
    assert "3 causes" in refused(project, "--issue=7", "--reason=r")
    assert "needs a reason" in refused(project, "--issue=7", "--all")
    assert "no open difference matches" in refused(project, "--issue=7", "--path=z")
    assert "did you mean `added`" in refused(project, "--issue=7", "--kind=add")
    accept(project, "--kind", "added")
    excepted(project, "--path", "a")
    assert [(path, issue) for path, *_, issue in values(project.run())] == [
        ("$.b", None),
        ("$.a", 7),
        ("$.c", 7),
    ]
    accept(project, issue=8)
    assert "nothing is open" in refused(project, "--issue=9", "--reason=r")


def test_a_terminal_is_asked_which_cause_and_why(project):
    differing(project, '{"a": 1, "b": 1}', '{"a": 2, "b": 2}')
    ours, theirs = pty.openpty()
    os.write(ours, b"2\nb was wrong\n")
    command = [*HARNESS, "except", "--issue", "7"]
    environment = clean_environment()
    subprocess.run(
        command, cwd=project.root, env=environment, stdin=theirs, stdout=theirs, timeout=60
    )
    os.close(ours)
    os.close(theirs)
    assert json.loads(project.read(PINS))["path"] == "$.b"
    assert 'reason = "b was wrong"' in project.read(ENTRY)


def test_without_a_reason_the_title_of_the_issue_serves(project):
    differing(project, 1, 2)
    with fake_github() as github:
        assert "is a pull request" in project.harness("except", "--issue=456", env=github.env).text
        assert project.harness("except", "--issue=123", env=github.env).code == 0
    assert 'reason = "The title"' in project.read("frozen/exceptions/123.toml")


def test_nothing_is_accepted_from_a_run_under_other_rules(project):
    differing(project, 1, 2)
    project.write("tolerances.toml", "version = 1\n" + RULES)
    assert "the rules have changed" in refused(project, "--issue=7", "--reason=r")


def test_only_a_difference_in_logic_can_be_accepted(project):
    differing(project, 1, "__import__('os').urandom(8).hex()")
    assert "real_instability" in refused(project, "--issue=7", "--reason=r", "--all")


def test_no_pin_and_no_temporary_rule_reaches_a_hard_place(project):
    differing(project, '{"a": 1}', '{"a": 2}')
    accept(project)
    hard = 'version = 1\n[[rule]]\npath = "$"\nhard = true\n'
    project.write("tolerances.toml", hard + '[[rule]]\npath="a"\nepsilon=5\nissue=7\nwhy="w"\n')
    assert values(project.run()) == [("$.a", 1, 2, None)]
    assert "hard" in refused(project, "--issue=8", "--reason=r")
    project.edit(ENTRY, '"open"', '"promoted"')
    assert values(project.run()) == [("$.a", 1, 2, None)]


def test_an_expired_exception_accepts_nothing_until_it_is_renewed(project):
    differing(project, 1, 2)
    accept(project, "--expires", utc_today())
    project.edit(ENTRY, f"expires = {utc_today()}", "expires = 2020-01-01  # kept")
    expired = project.run()
    assert expired.code == 1
    assert notices(expired, "warning") == [
        "exception #7 expired on 2020-01-01, and accepts nothing"
    ]
    assert "has passed" in refused(project, "--issue=7", "--expires=2021-01-01")
    excepted(project, "--expires", "2999-01-01")
    assert "expires = 2999-01-01  # kept" in project.read(ENTRY)
    assert project.run().code == 0


def test_staleness_is_judged_on_the_cases_that_ran_and_can_be_pruned(project):
    differing(project, "x", "-x", cases=(1, 2))
    accept(project)
    returns(project, "-1 if x == 1 else x")
    assert project.run("--case", "1").report["notices"] == []
    stale = project.run()
    assert stale.code == 0
    assert "has gone from 1 case (s/2)" in notices(stale, "warning")[0]
    assert "is stale" in refused(project, "--issue=7", "--promote")
    excepted(project, "--prune")
    assert json.loads(project.read(PINS))["case"] == "1"


COMMENTED = b'\xef\xbb\xbfversion = 1\r\n\r\n# Ours.\r\n[[rule]]  # bleu\r\npath  = "bleu"\r\nepsilon = 1e-9\r\nwhy = "w"\r\n'  # noqa: E501


def test_a_temporary_rule_comes_and_goes_without_a_trace(project):
    project.write("tolerances.toml", COMMENTED)
    differing(project, '{"bleu": 0.5}', '{"bleu": 0.5005}')
    assert "lets none" in refused(
        project, "--issue=7", "--reason=r", "--path=bleu", "--epsilon=1e-6"
    )
    accept(project, "--path", "bleu", "--epsilon", "1e-3")
    assert (project.root / "tolerances.toml").read_bytes().startswith(COMMENTED)
    returns(project, '{"bleu": 0.5009}')
    assert project.run().causes == {"1": "intentional_regression"}
    returns(project, '{"bleu": 0.505}')
    assert project.run().code == 1
    assert "#7 already" in refused(project, "--issue=8", "--reason=r", "--path=bleu", "--epsilon=1")
    excepted(project, "--path", "bleu", "--epsilon", "1e-2")
    returns(project, '{"bleu": 0.5000000001}')
    assert "lets nothing through" in notices(project.run(), "warning")[0]
    excepted(project, "--revoke")
    assert (project.root / "tolerances.toml").read_bytes() == COMMENTED
    assert 'status = "revoked"' in project.read(ENTRY)


def test_promoting_a_temporary_rule_pins_what_it_let_through(project):
    table = r'f"id,cer\na,{%s}\n"'
    differing(project, table % 0.5, table % 0.51, 'result = "r.csv"')
    accept(project, "--path", "cer", "--epsilon", "0.1")
    assert 'column = "cer"' in project.read("tolerances.toml")
    assert "harness run" in refused(project, "--issue=7", "--promote")
    assert project.run().code == 0
    excepted(project, "--promote")
    assert project.read("tolerances.toml") == "version = 1\n"
    assert project.run().causes == {"1": None}
    for other in (0.5, 0.52):
        returns(project, table % other)
        assert project.run().code == 1


@pytest.mark.parametrize("order", [(7, 8), (8, 7)])
def test_two_exceptions_on_one_case_are_promoted_in_either_order(project, order):
    differing(project, '{"a": 1, "b": 1}', '{"a": 2, "b": 3}')
    accept(project, "--path", "a", issue=7)
    accept(project, "--path", "b", issue=8)
    for issue, cause in zip(order, ("intentional_regression", None), strict=True):
        excepted(project, "--promote", issue=issue)
        assert project.run().causes == {"1": cause}
    returns(project, '{"a": 2, "b": 1}')
    assert values(project.run()) == [("$.b", 3, 1, None)]


@pytest.mark.parametrize("later", [3, 1], ids=["to a third value", "back to the first"])
def test_a_promoted_place_can_be_changed_again_under_a_new_issue(project, later):
    differing(project, '{"a": 1}', '{"a": 2}')
    accept(project, issue=9)
    excepted(project, "--promote", issue=9)
    returns(project, f'{{"a": {later}}}')
    assert values(project.run()) == [("$.a", 2, later, None)]
    assert "Use a new issue" in refused(project, "--issue=9", "--reason=r")
    accept(project, issue=7)
    excepted(project, "--promote", issue=7)
    assert project.run().causes == {"1": None}
    returns(project, '{"a": 2}')
    assert values(project.run()) == [("$.a", later, 2, None)]


def test_a_baseline_may_catch_up_with_a_promoted_value_or_move_on(project):
    differing(project, '{"a": x}', '{"a": x + 1}')
    accept(project)
    excepted(project, "--promote")
    returns(project, '{"a": x + 1}', "old")
    assert project.run().causes == {"1": None}
    project.lines(10)
    assert "--issue 7 --revoke --case" in project.run().stdout
    excepted(project, "--revoke", "--case", "1")
    assert project.run().code == 0


def test_a_line_added_beside_its_double_stays_required(project):
    differing(project, r'"a\nx\nb\n"', r'"a\nx\nx\nb\n"')
    accept(project)
    excepted(project, "--promote")
    returns(project, r'"a\nx\nb\n"')
    assert project.run().code == 1


def test_a_refusal_can_be_promoted(project):
    differing(project, 1, "int('no')", 'rejects = ["ValueError"]')
    accept(project)
    excepted(project, "--promote")
    assert project.run().causes == {"1": None}
    returns(project, 1)
    assert project.run().code == 1


def test_freezing_the_rewrite_folds_promoted_values_into_the_snapshot(project):
    project.functions("return [1]", "return [1, 2]", 'baseline = "snapshot"', cases=(1,))
    project.harness("freeze")
    project.run()
    accept(project)
    excepted(project, "--promote")
    assert project.harness("freeze", "--from-rewrite", "--reason", "retired").code == 0
    assert project.run().causes == {"1": None}
    returns(project, "[1]")
    assert values(project.run()) == [("$[1]", 2, None, None)]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ((), "name the issue"),
        (("--issue=7", "--promote", "--revoke"), "--revoke does not go with --promote"),
        (("--issue=7", "--epsilon=1"), "Add --path"),
        (("--issue=7", "--epsilon=nan", "--path=a"), "write a number"),
        (("--issue=7", "--expires=25/12/2999"), "YYYY-MM-DD"),
        (("--issue=7", "--promote"), "there is no exception #7"),
        (("--issue=7", "--reason=r"), "no run has finished"),
    ],
)
def test_a_wrong_call_is_named(project, arguments, complaint):
    project.functions("return 1", "return 2")
    assert complaint in refused(project, *arguments)


@pytest.mark.parametrize(
    ("result", "rule", "wrap"),
    [
        ("r.json", 'path = "$"', "json.dumps({})"),
        ("r.html", 'select = "ul"', "'<ul>' + ''.join(f'<li>{{i}}</li>' for i in {})"),
    ],
)
def test_an_item_that_a_set_gained_is_pinned_at_any_position(project, result, rule, wrap):
    old, new = (f"return {wrap.format(items)}" for items in ("['a', 'b']", "['a', 'b', 'c']"))
    rules = f'[[rule]]\n{rule}\ncompare = "set"\nwhy = "any order"'
    project.functions(old, new, f'result = "{result}"', cases=(1,), rules=rules)
    project.run()
    assert project.harness("except", "--issue", 7, "--reason", "c is new").code == 0
    project.edit("new.py", "'a', 'b', 'c'", "'c', 'b', 'a'")
    finished = project.run()
    assert (finished.cause, finished.report["notices"]) == ("intentional_regression", [])
    project.edit("new.py", "'c', 'b', 'a'", "'c', 'b', 'a', 'c'")
    assert project.run().cause == "logic_fidelity_gap"


def test_an_item_that_a_list_gained_is_pinned_where_it_is(project):
    project.functions("return ['a', 'b']", "return ['a', 'b', 'c']", cases=(1,))
    project.run()
    project.harness("except", "--issue", 7, "--reason", "c is new")
    project.edit("new.py", "'a', 'b', 'c'", "'c', 'a', 'b'")
    assert project.run().cause == "logic_fidelity_gap"


@pytest.mark.parametrize(
    ("result", "text"),
    [
        ("r.json", '{{"at": "T{now}", "tags": ["{a}", "{b}"]}}'),
        ("r.csv", "at,tag\nT{now},{a}\nT{now},{b}\n"),
        ("r.txt", "T{now} {a}\nT{now} {b}\n"),
        ("r.html", "<p>T{now}</p><p>{first}</p>"),
    ],
)
def test_an_accepted_input_is_pinned_by_what_is_compared_of_it(project, result, text):
    rules = """
        [[rule]]
        mask = 'T[0-9]+'
        why = "a time"
        [[rule]]
        output = "r.txt"
        ordered = false
        why = "any order"
        [[rule]]
        path = "tags"
        compare = "set"
        why = "any order"
    """
    new = f"a, b = 'p', 'q'\nreturn {text!r}.format(now=time.time_ns(), a=a, b=b, first=min(a, b))"
    suite = f'result = "{result}"\nrejects = ["ValueError"]'
    project.functions("raise ValueError('no tags')", new, suite, cases=(1,), rules=rules)
    assert "ValueError: no tags" in project.run().stdout
    project.harness("except", "--issue", 7, "--reason", "now accepted")
    project.edit("new.py", "'p', 'q'", "'q', 'p'")
    assert project.run().cause == "intentional_regression"
    project.edit("new.py", "'q', 'p'", "'q', 'z'")
    assert project.run().cause == "logic_fidelity_gap"


IDENTICAL = "[[rule]]\nidentical = true"


def writes(project, text, module="new"):
    project.script(module, f"(out / 'r.json').write_text({text!r})  # {module}")


def accepted_under_identical(project):
    project.commands("", "", cases=[1], rules=IDENTICAL)
    writes(project, '{"v": 1, "a": 1, "b": 1}', "old")
    writes(project, '{"v": 1, "a": 2, "b": 1}')
    report = project.root.parent / "red.json"
    assert project.harness("run", "--json", report).code == 1
    accept(project, "--from", report)
    assert values(project.run()) == [("$.a", 1, 2, 7)]


def messages(finished):
    (case,) = finished.report["cases"]
    return [each["message"] for each in case["differences"] if each["issue"] is None]


@pytest.mark.parametrize("promoted", [False, True])
@pytest.mark.parametrize("text", ['{"v":1, "a": 2, "b": 1}', '{"v": 1, "b": 1, "a": 2}'])
def test_an_exception_keeps_the_rest_of_an_output_identical(project, promoted, text):
    accepted_under_identical(project)
    if promoted:
        excepted(project, "--promote")
        assert project.run().code == 0
    writes(project, text)
    red = project.run()
    assert (red.code, messages(red)) == (1, ["not the bytes that were accepted"])
    accept(project, issue=8)
    green = project.run()
    assert (green.code, green.report["notices"]) == (0, [])
    excepted(project, "--promote", issue=8)
    assert project.run().code == 0
    writes(project, text + "\n")
    assert project.run().code == 1


def test_bytes_that_change_on_both_sides_alike_need_no_new_exception(project):
    accepted_under_identical(project)
    writes(project, '{"v": 22, "a": 1, "b": 33}', "old")
    writes(project, '{"v": 22, "a": 2, "b": 33}')
    assert project.run().cause == "intentional_regression"


def test_a_second_exception_in_an_identical_output_is_one_cause(project):
    accepted_under_identical(project)
    writes(project, '{"v": 1, "a": 2, "b": 5}')
    assert messages(project.run()) == ["number changed"]
    accept(project, issue=8)
    assert sorted(values(project.run())) == [("$.a", 1, 2, 7), ("$.b", 1, 5, 8)]


@pytest.mark.parametrize(
    ("rule", "same_rows_pass"), [("", True), ('key = "name"', True), ("ordered = true", False)]
)
def test_an_accepted_column_is_pinned_row_by_row(project, rule, same_rows_pass):
    def table(text, module="new"):
        returns(project, repr(text.replace(" ", "\n")), module)

    project.functions("", "", 'result = "r.csv"', cases=[1], rules=rule and f"[[rule]]\n{rule}")
    table("name ann bob", "old")
    table("name,paid ann,yes bob,no")
    project.run()
    accept(project)
    table("name,paid bob,no ann,yes")
    assert (project.run().code == 0) == same_rows_pass
    table("name,paid ann,no bob,yes")
    assert messages(project.run()) == ["column added"]


@pytest.mark.parametrize(("score", "code"), [(1.5, 0), (1, 1), (2, 1), (3, 1)])
def test_an_accepted_name_is_pinned_at_its_rank(project, score, code):
    rules = '[[rule]]\npath = "$"\ncompare = "ranking"\nwhy = "only the order"'
    differing(project, {"a": 2, "b": 1}, {"a": 2, "b": 1, "x": 1.1}, rules=rules)
    accept(project)
    returns(project, {"a": 2, "b": 1, "x": score})
    assert project.run().code == code


def test_an_accepted_column_outlives_noise_in_another(project):
    rules = '[[rule]]\nepsilon = 1e-6\nwhy = "sums"'
    table = "'name,x,unit\\nann,%s,%s\\nbob,0.7,%s'"
    legacy = "'name,x\\nann,0.3\\nbob,0.7'"
    differing(project, legacy, table % (0.3, "m", "cm"), 'result = "r.csv"', rules=rules)
    accept(project)
    returns(project, table % (0.1 + 0.2, "m", "cm"))
    assert project.run().code == 0
    returns(project, table % (0.3, "cm", "m"))
    assert project.run().code == 1


def test_a_renamed_output_is_said_to_go_uncompared(project):
    project.commands("(out / 'a.txt').write_text(str(x))", "(out / 'b.txt').write_text('wrong')")
    advice = 'pairs = { "a.txt" = "b.txt" }'
    assert advice in project.run().stdout
    assert advice in project.harness("except", "--issue", "7", "--reason", "r", "--all").stdout
    project.harness("except", "--issue", "7", "--promote")
    done = project.run()
    assert (done.code, advice in done.stdout) == (0, True)
    project.harness("except", "--issue", "7", "--revoke")
    project.edit("harness.toml", "[suite.s]", f"[suite.s]\n{advice}")
    done = project.run()
    assert (done.code, "wrong" in done.stdout, advice in done.stdout) == (1, True, False)

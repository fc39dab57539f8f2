"""`--path` and `--but`: which differences `harness except` takes, and what it says of them."""

import json

import pytest

from tests.waivers.test_except import PINS, accept, differing, excepted, refused, returns

PAGE = repr(
    '<main><h1>V</h1><div class="card"><p id="sum">V</p><a href="V">V</a>NEW</div>'
    '<span class="price">V</span></main>'
)
OLD_PAGE = PAGE.replace("V", "1").replace("NEW", "")
NEW_PAGE = PAGE.replace("V", "2").replace("NEW", '<hr class="new">')
MAIN = "main > "
CARD = {"p#sum", MAIN + "div > a", MAIN + "div > a[href]", MAIN + "div > hr"}
REPORT = "../project-report.json"


def pinned(project):
    return {json.loads(line)["path"] for line in project.read(PINS).splitlines()}


def pages(project):
    differing(project, OLD_PAGE, NEW_PAGE, 'result = "r.html"')


@pytest.mark.parametrize(
    ("choice", "paths"),
    [
        (f"--path={MAIN}div", CARD),
        ("--path=.card", CARD),
        ("--path=div + .price, hr.new", {MAIN + "span", MAIN + "div > hr"}),
        (f"--path={MAIN}div > a[href]", {MAIN + "div > a[href]"}),
        ("--but=.card", {MAIN + "h1", MAIN + "span"}),
    ],
)
def test_a_selector_reaches_its_elements_and_all_below_them(project, choice, paths):
    pages(project)
    accept(project, "--all", choice)
    assert pinned(project) == paths


def test_a_case_whose_outputs_were_not_kept_is_run_again(project):
    pages(project)
    returns(project, OLD_PAGE)
    arguments = ("--issue=7", "--reason=r", "--all", "--from", REPORT)
    assert "no longer give" in refused(project, *arguments, "--but=.card")
    accept(project, "--from", REPORT, f"--path={MAIN}h1")
    returns(project, NEW_PAGE)
    assert "Running 1 case again" in accept(project, *arguments[2:], "--path=.card").stderr
    assert pinned(project) == {MAIN + "h1", *CARD}


def test_a_path_picks_records_by_any_field(project):
    rows = '{"rows": [{"s": "ok", "v": %s}, {"s": "void", "v": %s%s}]}'
    differing(project, rows % (1, 1, ""), rows % (2, 2, ', "new": 0'))
    accept(project, "--all", '--path=rows[s="void"]', '--but=$.rows[s="void"].new')
    assert pinned(project) == {"$.rows[1].v"}


def test_a_column_is_named_as_a_rule_names_it(project):
    table = r'"k,price.net,price.tax,n\na,%s,%s,%s\n"'
    keyed = '[[rule]]\nkey = "k"'
    differing(project, table % (1, 1, 1), table % (2, 2, 2), 'result = "r.csv"', rules=keyed)
    accept(project, "--all", "--path=price.*", "--but=price.tax")
    assert [path.partition("]")[2] for path in pinned(project)] == ['["price.net"]']


def test_but_leaves_places_out_and_must_match(project):
    differing(project, '{"a": 1, "b": {"c": 1}, "d": 1}', '{"a": 2, "b": {"c": 2}, "d": 2}')
    arguments = ("--issue=7", "--reason=r", "--all", "--but=b")
    assert "--but $.e: no difference" in refused(project, *arguments, "--but=$.e")
    assert "no open difference" in refused(project, *arguments, "--but=a", "--but=d")
    assert "does not go with" in refused(project, *arguments, "--path=a", "--epsilon=1")
    accept(project, "--all", "--but=b")
    assert pinned(project) == {"$.a", "$.d"}
    assert "--but z: no pin" in refused(project, "--issue=7", "--revoke", "--but=z")
    excepted(project, "--revoke", "--but=d")
    assert pinned(project) == {"$.d"}


def test_every_cause_that_was_accepted_is_printed_and_the_worst_first(project):
    keys = [first + second + "_key" for first in "abcdefg" for second in "abcdefg"]
    legacy, rewrite = dict.fromkeys([*keys, "zz_lost"], 1), dict.fromkeys(keys, 2)
    differing(project, legacy, rewrite)
    said = accept(project, "--all").stdout
    assert all(f"$.{key} " in said for key in keys)
    assert "$.zz_lost" in said.splitlines()[0]


def test_keys_that_read_as_one_cause_need_no_choice(project):
    differing(project, '{"meta": {"a": 0}}', '{"meta": {"a": 0, "b": 1, "c": 2}}')
    accept(project)
    assert pinned(project) == {"$.meta.b", "$.meta.c"}


def test_causes_are_counted_as_the_terminal_shows_them(project):
    legacy = '{"meta": {}, "note": "a long sentence that goes on for quite a while"}'
    note = '"a long sentence" if x == 1 else "another sentence that goes on for quite a while"'
    rewrite = '{"meta": {"a": 1, "b": 2, "c": 3}, "note": %s}'
    differing(project, legacy, rewrite % note, cases=(1, 2))
    assert "3 causes" in project.run().stdout
    said = refused(project, "--issue=7", "--reason=r")
    assert "have 3 causes" in said
    assert "$.meta  3 keys added" in said
    said = refused(project, "--issue=7", "--reason=r", "--path=note")
    assert "have 2 causes" in said
    assert "text cut short" in said

"""`harness audit`: the tolerances are tested on the baseline alone."""

import re

import pytest

SCORES = 'return {"cer": x / 8, "name": "doc", "tags": ["a", "b"]}'
NEVER_RUN = "raise SystemExit('the rewrite ran')"
OUTPUTS = {
    "a.json": '{"rows": [{"id": 1, "v": 0.5}, {"id": 2, "v": true}], "note": null}',
    "a.jsonl": '{"id": 1}\n{"id": 2}\n',
    "a.csv": "name;score\nann;1.5\nbo;2\n",
    "a.html": '<!doctype html><h1 id="t">Title</h1><ul><li>one<li>two</ul>',
    "a.svg": '<svg xmlns="http://www.w3.org/2000/svg"><circle cx="1.5"/><text>x</text></svg>',
    "a.xml": '<a k="v"><b>one</b><c>two</c></a>',
    "a.txt": "one 1\ntwo 2\n",
    "a.bin": "bytes",
}


def audit(project, rules, *arguments):
    project.functions(SCORES, NEVER_RUN, rules=rules)
    return project.harness("audit", *arguments)


def test_with_no_rule_every_change_in_every_format_is_caught(project):
    writes = f"for name, text in {OUTPUTS!r}.items(): (out / name).write_text(text)"
    project.commands(writes, NEVER_RUN, "result = false", cases=(1,))
    done = project.harness("audit", "--min-caught", "100%")
    assert done.code == 0
    for name in OUTPUTS:
        assert re.search(rf"{name} +(\d+) +\1 +100%", done.stdout)


def test_a_miss_names_the_rule_that_let_it_through(project):
    rules = '[[rule]]\npath = "tags"\ncompare = "set"\nwhy = "tags have no order"'
    done = audit(project, rules)
    assert done.code == 0
    assert "tolerances.toml:2 let 3 changes through  tags have no order" in done.stdout
    assert "$.tags  two items swapped" in done.stdout
    assert audit(project, rules, "--min-caught", "1").code == 1


@pytest.mark.parametrize(
    ("scope", "told"),
    [
        ('path = "cer_raw"', "`cer_raw` matches nothing in any output; did you mean `cer`?"),
        ('path = ["cer", "nmae"]', "`nmae` matches nothing in any output; did you mean `name`?"),
        ('output = "results.json"', "did you mean `result.json`?"),
    ],
)
def test_a_rule_that_matches_nothing_fails(project, scope, told):
    done = audit(project, f'[[rule]]\n{scope}\nepsilon = 1e-9\nwhy = "sums"')
    assert done.code == 1
    assert told in done.stdout


@pytest.mark.parametrize("scope", ["", 'path = "*"', 'path = "$"'])
def test_a_rule_that_ignores_everything_fails(project, scope):
    done = audit(project, f'[[rule]]\n{scope}\ncompare = "ignore"\nwhy = "later"')
    assert done.code == 1
    assert "result.json: nothing in it is compared" in done.stdout


def test_a_baseline_that_crashes_is_no_pass(project):
    project.functions("raise KeyError", NEVER_RUN)
    done = project.harness("audit")
    assert done.code == 3
    assert "legacy raised KeyError" in done.stdout


def test_a_misspelt_suite_is_a_dead_rule(project):
    rules = '[[rule]]\nsuite = "ss"\nepsilon = 0.1\nwhy = "noise"'
    project.functions("return x", "return x", rules=rules)
    finished = project.harness("audit")
    assert finished.code == 1
    assert "suite `ss` matches nothing; did you mean `s`?" in finished.stdout

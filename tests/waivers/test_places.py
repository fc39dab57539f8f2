"""An exception reaches no further than the place that was accepted."""

import json

import pytest

from tests.waivers.test_except import PINS, accept, differing, excepted, refused, returns

KEYED = '[[rule]]\nkey = "zip"\nepsilon = 0.01\nwhy = "w"'
MOVES = {
    "element": ("r.html", "<h1>a</h1><p>b</p>", "<h1>a</h1><hr><p>b</p>", "<hr><h1>a</h1><p>b</p>"),
    "text": ("r.xml", "<r><a/><b/></r>", "<r>new<a/><b/></r>", "<r><a/>new<b/></r>"),
    "id": ("r.xml", "<r><a/></r>", '<r><a><n id="x"/></a></r>', '<r><n id="x"/><a/></r>'),
    "column": ("r.csv", "k,v\na,1\n", "k,v,n\na,1,x\n", "n,k,v\nx,a,1\n"),
    "row": ("r.csv", "k\na\nb\n", "k\na\nb\nc\n", "k\nc\na\nb\n"),
}


@pytest.mark.parametrize("moved", MOVES)
def test_what_was_accepted_as_added_may_not_move(project, moved):
    result, legacy, added, elsewhere = MOVES[moved]
    rules = '[[rule]]\noutput = "*.csv"\nkey = "k"\nordered = true'
    differing(project, repr(legacy), repr(added), f'result = "{result}"', rules=rules)
    accept(project)
    assert project.run().cause == "intentional_regression"
    returns(project, repr(elsewhere))
    assert project.run().cause == "logic_fidelity_gap"

    pin = json.loads(project.read(PINS))
    del pin["anchor"]
    project.write(PINS, pin)
    assert project.run().cause == "intentional_regression", "as release 0.1 stored it"


def test_a_promoted_element_that_moves_is_told_where_it_was(project):
    result, legacy, added, elsewhere = MOVES["element"]
    differing(project, repr(legacy), repr(added), f'result = "{result}"')
    accept(project)
    excepted(project, "--promote")
    assert project.run().code == 0
    returns(project, repr(elsewhere))
    [difference] = project.run().report["cases"][0]["differences"]
    assert difference["detail"].startswith("it was child 2 of ")


def test_an_accepted_row_holds_its_key_as_written_and_its_numbers_within_tolerance(project):
    table = r'"zip,v\n7,1\n%s"'
    differing(project, table % "", table % "1234,2.0", 'result = "r.csv"', rules=KEYED)
    accept(project)
    for row, code in (("1234,2.001", 0), ("01234,2.0", 1)):
        returns(project, table % row)
        assert project.run().code == code


@pytest.mark.parametrize(
    ("rewrite", "path", "kind", "values"),
    [
        ("01234,5.0", "$[zip=1234].v", "changed", ("1.0", "5.0")),
        ("", "$[zip=1234]", "removed", ('{"v":1.0,"zip":1234}', None)),
        (r"01234,1.0\n8,2.0", "$[zip=8]", "added", (None, '{"v":2.0,"zip":8}')),
    ],
)
def test_a_stored_pin_that_took_a_key_for_a_number_holds(project, rewrite, path, kind, values):
    table = r'"zip,v\n7,1\n%s"'
    differing(project, table % "01234,1.0", table % rewrite, 'result = "r.csv"', rules=KEYED)
    accept(project)
    place = {"suite": "s", "case": "1", "output": "r.csv", "path": path, "kind": kind}
    project.write(PINS, place | {"legacy": values[0], "rewrite": values[1]})
    finished = project.run()
    assert (finished.cause, finished.report["notices"]) == ("intentional_regression", [])
    excepted(project, "--promote")
    assert project.run().code == 0
    returns(project, table % "01234,1.0")
    assert project.run().code == 1


def test_a_tolerance_for_one_row_is_refused_and_one_for_a_column_says_so(project):
    table = r'"doc,cer\nd7,%s\nd8,0.1\n"'
    differing(project, table % 0.1, table % 0.4, 'result = "r.csv"')
    for path in ('$[doc="d7"].cer', '$[doc="d7"]'):
        said = refused(project, "--issue=7", "--reason=r", "--path", path, "--epsilon=0.5")
        assert "--path '$[*].cer'" in said
    assert not (project.root / "tolerances.toml").exists()
    assert "in every row of `cer`" in accept(project, "--path=$[*].cer", "--epsilon=0.5").stdout

"""Differences and failures read without decoding, in every report."""

import html
import json

import pytest

from tests.support.scratch import PRELUDE

REPORTS = {"--junit": "r.xml", "--markdown": "r.md", "--html": "r.html"}
SERVER = """
import uuid
from http.server import BaseHTTPRequestHandler, HTTPServer
class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({%r: %s, "path": len(self.path)}).encode())
HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"""


def in_every_report(project):
    done = project.run(*(word for pair in REPORTS.items() for word in pair))
    return done, [done.stdout, *(html.unescape(project.read(name)) for name in REPORTS.values())]


def stored(done):
    differences = done.report["cases"][0]["differences"]
    return [(d["output"], d["kind"], d.get("legacy"), d.get("rewrite")) for d in differences]


def test_a_type_a_move_and_a_changed_argument(project):
    legacy = "return {'tags': ('a',), 'order': ['ann', 'bob', 'cy']}"
    rewrite = "x.sort()\nreturn {'tags': ['a'], 'order': ['bob', 'cy', 'ann']}"
    project.functions(legacy, rewrite, 'observe = "all"', cases=[[2, 1]])
    done, reports = in_every_report(project)
    for words in (
        *("type changed", "(a list, or another plain JSON type)"),
        *('the item is "ann"', "at position "),
        *("changed in place by one side only", "(left as it was)"),
    ):
        assert all(words in report for report in reports), words
    assert "key removed" not in done.stdout
    assert ("(types)", "removed", "tuple", None) in stored(done)
    assert ("result.json", "order", 0, 2) in stored(done)


def test_several_types_are_not_counted_as_keys(project):
    body = "return {key: %s([1]) for key in 'abc'}"
    project.functions(body % "tuple", body % "list", 'observe = "all"', cases=[1])
    assert "type changed, at 3 places" in project.run().stdout


def test_a_key_in_an_item_of_an_argument_is_just_a_key(project):
    legacy, rewrite = "x.append({'a': 1})\nreturn 1", "x.append({'a': 1, 'b': 2})\nreturn 1"
    project.functions(legacy, rewrite, 'observe = "all"', cases=[[]])
    assert "$.json[*].b  key added" in project.run().stdout


def test_a_crash_of_the_rewrite_alone_is_called_that(project):
    project.functions("return x", "return undefined", cases=[1])
    done, reports = in_every_report(project)
    assert all("because the rewrite crashed" in report for report in reports)
    assert "the rewrite crashed where legacy did not" in done.stdout
    project.function("old", "return 1 / 0")
    assert "because a side crashed" in project.run().stdout


@pytest.mark.parametrize("value", ["uuid.uuid4().hex", "'k'"], ids=["random", "fixed"])
def test_a_renamed_id_comes_before_what_follows_from_it(project, value):
    sides = ""
    for side, key in (("legacy", "id"), ("rewrite", "ID")):
        project.write(f"{side}.py", PRELUDE + SERVER % (key, value))
        sides += f'{side}.service.command = "{{python}} -S {side}.py {{port}}"\n'
    project.write("requests/a.http", "# @name a\nGET /a\n\n###\nGET /{{a.response.body.$.id}}\n")
    rules = '[[rule]]\npath = "id"\ncompare = "id"\nwhy = "random"'
    project.configure(f'corpus = "requests"\n{sides}', rules=rules)
    done = project.run()
    first, *_, last = (line for line in done.stdout.splitlines() if line.startswith("✗"))
    assert done.code == 1
    assert "`id` removed, `ID` added" in first
    assert "its request was never sent" in last
    assert not any(words in done.stdout for words in ("sha256", "mask"))


@pytest.mark.parametrize(("key", "hinted"), [("7", True), ("8", False)])
def test_a_key_that_lost_its_zeros(project, key, hinted):
    project.write("a.csv", "meter,kwh\n007,1\n")
    project.write("b.csv", f"meter,kwh\n{key},1\n")
    project.write("tolerances.toml", 'version = 1\n[[rule]]\noutput = "*.csv"\nkey = ["meter"]')
    done = project.harness("compare", "a.csv", "b.csv", "--tolerances", "tolerances.toml")
    hint = f'`meter` is "007" in legacy and {json.dumps(key)} in the rewrite'
    assert (done.code, done.stdout.count(hint)) == (1, 2 if hinted else 0)

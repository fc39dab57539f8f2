"""`$call` gives a function an object that another call builds from the case."""

import pytest

from tests.support.pull_request import branch_off

REPORT = """
import json

class Report:
    def __init__(self, amounts, scale=1):
        self.amounts = [amount * scale for amount in amounts]

    @classmethod
    def load(cls, path):
        with open(path) as file:
            return cls(json.load(file)["amounts"])

    def total(self):
        return sum(self.amounts)
"""
SUITE = """
corpus = "cases.jsonl"
rejects = ["KeyError"]
legacy.function = "old:Report.total"
legacy.args = [{ "$call" = "old:Report.load", args = ["{input}"] }]
rewrite.function = "new:Report.total"
rewrite.args = [{ "$call" = "new:Report.load", args = ["{input}"] }]
"""


@pytest.fixture
def reports(project):
    project.write("old.py", REPORT)
    project.write("new.py", REPORT)
    project.lines({"amounts": [1, 2]}, {"amounts": [1, 1]}, {})
    project.configure(SUITE)
    return project


def test_each_side_builds_its_own_object_and_may_refuse_the_case_there(reports):
    reports.edit("new.py", 'json.load(file)["amounts"]', 'set(json.load(file)["amounts"])')
    cases = reports.run().report["cases"]
    assert [case["cause"] == "logic_fidelity_gap" for case in cases] == [False, True, False]
    assert cases[0]["verdict"] == cases[2]["verdict"] != cases[1]["verdict"]
    [found] = cases[1]["differences"]
    assert (found["legacy"], found["rewrite"]) == (2, 1)


def test_calls_nest_and_take_keywords_but_a_case_cannot_make_one(project):
    project.write("old.py", "def f(**keywords): return 0")
    project.write("new.py", "def f(**keywords): return keywords")
    project.lines({"text": "1.50", "more": {"$call": "os:getpid"}})
    project.configure("""
        corpus = "cases.jsonl"
        legacy.function = "old:f"
        rewrite.function = "new:f"
        args = []
        kwargs.a = [{ "$call" = "builtins:repr", args = [
            { "$call" = "decimal:Decimal", kwargs = { value = "{json.text}" } },
        ] }]
        kwargs.b = { "$call" = "builtins:dict", kwargs = "{json.more}" }
        kwargs.c = "{json.more}"
    """)
    [found] = project.run().report["cases"][0]["differences"]
    inert = {"$call": "os:getpid"}
    assert found["rewrite"] == {"a": ["Decimal('1.50')"], "b": inert, "c": inert}


def test_a_builder_that_cannot_be_imported_is_no_refusal(reports):
    reports.edit("harness.toml", "Report.load", "Report.lode")
    reports.edit("harness.toml", "KeyError", "AttributeError")
    done = reports.run()
    assert done.cause == "replay_error"
    assert "Report.lode" in done.text


def test_a_builder_under_another_name_is_the_same_code(reports):
    reports.write("new.py", "from old import Report")
    assert reports.run().cause == "same_code"


def test_one_function_of_objects_that_differ_is_not_the_same_code(reports):
    for side in ("old", "new"):
        reports.edit("harness.toml", f"{side}:Report.total", "builtins:vars")
    assert reports.run().code == 0


def test_the_gate_sees_the_rewrite_borrow_the_builder_of_legacy(reports):
    branch_off(reports)
    reports.edit("harness.toml", "new:Report.load", "old:Report.load")
    reports.commit("Load as legacy does")
    done = reports.harness("gate", "--base", "main")
    assert done.code == 1
    assert "now built by legacy's old:Report.load" in " ".join(done.stdout.split())


def test_the_module_of_a_builder_is_legacy_code(reports):
    reports.write("loading.py", "from old import Report\ndef load(p): return Report.load(p)\n")
    reports.edit("harness.toml", "old:Report.load", "loading:load")
    branch_off(reports)
    reports.edit("loading.py", "(p)\n", "(str(p))\n")
    reports.commit("Change how legacy loads")
    done = reports.harness("gate", "--base", "main")
    assert (done.code, "code was changed (loading.py)" in done.stdout) == (1, True)


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ('args = [{ "$call" = "load" }]', 'write it as "module:name"'),
        ('args = [{ "$call" = "a:b", arg = [] }]', "did you mean `args`?"),
        ('args = [{ "$call" = "a:b", args = "{json}" }]', "write its `args` as a list"),
        ('args = [{ "$call" = "a:b", kwargs = "{text}" }]', "write its `kwargs` as a table"),
        ('rewrite.kwargs = { "$call" = "a:b" }', "a call builds one argument"),
    ],
)
def test_a_call_that_is_miswritten_is_refused_with_its_line(project, written, message):
    project.functions("return x", "return +x")
    project.edit("harness.toml", 'args = ["{json}"]', written)
    line = project.read("harness.toml").split("\n").index(written) + 1
    done = project.run()
    assert done.code == 2
    assert f"harness.toml:{line}" in done.text
    assert message in " ".join(done.text.split())

"""Each kind of loosening fails the gate without its issue, and the rest passes."""

import json
import shutil

import pytest

from tests.support.pull_request import RULES, append, branch_off, fake_github, gate, lock, notices
from tests.support.scratch import Scratch

SUITES = """
    version = 1
    [suite.s]
    corpus = "cases.jsonl"
    legacy = { function = "old:f", sources = ["tables/*.csv"] }
    rewrite.function = "new:f"
    args = ["{json.x}"]
    outputs = ["result.json"]
    parity = ["python"]
    fixtures = "fixtures"
    network = "proxy"
    [suite.frozen]
    baseline = "snapshot"
    legacy.command = ["cat", "frozen.txt"]
    rewrite.command = ["echo", "same"]
    [suite.released]
    legacy = { command = ["cat", "released.txt"], ref = "release" }
    rewrite.command = ["echo", "same"]
    [suite.script]
    legacy.command = ["sh", "old.sh"]
    rewrite.command = ["echo", "same"]
    [suite.contracts]
    baseline = "expected"
    corpus = "contracts.jsonl"
    rewrite = { command = ["echo", '{"n": 1}'], stdin = "{text}" }
"""
CHECKS = """
[[check]]
suite = "s"
path = "n"
min = 0

[[check]]
suite = "s"
path = "bleu"
max = 1
hard = true
"""
FIXTURE = {
    "request": {"method": "GET", "url": "https://api.invalid/"},
    "responses": [{"status": 200, "text": "a"}],
}


def contract(name, source):
    return {"id": name, "owner": "o", "sourceClass": source, "expected": {"n": 1}}


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    project = Scratch(tmp_path_factory.mktemp("template"))
    project.write("harness.toml", SUITES)
    project.write("tolerances.toml", "version = 1\n" + RULES + CHECKS)
    project.function("old", 'return {"bleu": x / 8, "n": x}', before="import helper")
    project.function("new", 'return {"n": x, "bleu": x / 8}')
    for name in ("helper.py", "tables/a.csv", "frozen.txt", "released.txt"):
        project.write(name, "same\n" if name.endswith(".txt") else "# none\n")
    project.write("old.sh", "echo same\n")
    project.write("fixtures/a.json", {"version": 1, "exchanges": [FIXTURE]})
    project.lines({"id": "a", "x": 1}, {"id": "b", "x": 2}, {"id": "c", "x": 3})
    project.lines(
        contract("soft", "DERIVED"), contract("firm", "CONSTRAINT"), name="contracts.jsonl"
    )
    project.commit("Release")
    project.git("tag", "release")
    assert project.harness("freeze").code == 0
    branch_off(project)
    return project.root


@pytest.fixture
def project(template, tmp_path):
    return Scratch(shutil.copytree(template, tmp_path / "project"))


def replacing(name, old, new):
    return lambda project: project.edit(name, old, new)


def setting(old, new):
    return replacing("harness.toml", old, new)


def rule(text):
    return lambda project: append(project, "tolerances.toml", f'[[rule]]\n{text}\nwhy = "w"')


def freeze_another_value(project):
    project.write("frozen.txt", "other\n")
    project.harness("freeze", "--reason", "changed")


def measure_noise(project):
    spread = {"output": "result.json", "path": "$.n", "spread": "0.5"}
    noise = {"date": "", "commit": None, "runs": 2, "cases": [], "key": {"corpus": ""}}
    project.write("frozen/noise/s.json", {"version": 1, "spreads": [spread], **noise})


def drop_suite(project):
    sides = 'legacy.command = ["sh", "old.sh"]\nrewrite.command = ["echo", "same"]'
    project.edit("harness.toml", f"[suite.script]\n{sides}", "")


LOOSENINGS = {
    "bleu: ε 1e-9 -> 1e-3": replacing("tolerances.toml", "1e-9", "1e-3"),
    "date: is ignored": rule('path = "date"\ncompare = "ignore"'),
    "n: the check `min` was dropped": replacing("tolerances.toml", "min = 0", "max = 9"),
    "bleu: the hard check `max` was weakened": replacing("tolerances.toml", "max = 1", "max = 2"),
    "s: a case was dropped (b)": replacing("cases.jsonl", '{"id": "b", "x": 2}\n', ""),
    "s: a case was changed (c)": replacing("cases.jsonl", "3", "4"),
    "s: a fixture was changed (fixtures/a.json)": replacing("fixtures/a.json", '"a"', '"b"'),
    "frozen: a snapshot was changed (all)": freeze_another_value,
    "s: measured noise grew ($.n in result.json)": measure_noise,
    "s: the legacy side's code was changed (helper.py)": replacing("helper.py", "none", "some"),
    "s: the legacy side's code was changed (tables/a.csv)": lambda p: p.git("rm", "tables/a.csv"),
    "script: the legacy side's code was changed (old.sh)": replacing("old.sh", "\n", " \n"),
    "released: the legacy side's `ref` moved": lambda p: p.git("tag", "--force", "release"),
    "s: `legacy.env` changed": setting('"old:f",', '"old:f", env = { A = "1" },'),
    's: `rejects` [] -> ["KeyError"]': setting("[suite.s]", '[suite.s]\nrejects = "KeyError"'),
    "s: `ok_codes` [0] -> [0, 1]": setting("[suite.s]", "[suite.s]\nok_codes = [0, 1]"),
    's: `result` none -> "r.json"': setting("[suite.s]", '[suite.s]\nresult = "r.json"'),
    's: `outputs` ["result.json"] -> []': setting('outputs = ["result.json"]', ""),
    's: `parity` ["python"] -> []': setting('parity = ["python"]', ""),
    's: `residue` "fail" -> "allow"': setting("[suite.s]", '[suite.s]\nresidue = "allow"'),
    "contracts: a case was changed (soft)": replacing("contracts.jsonl", "DERIVED", "HEURISTIC"),
    "contracts: a hard contract was changed": replacing("contracts.jsonl", "CONSTRAINT", "DERIVED"),
    "`seed` 42 -> 7": setting("version = 1", "version = 1\nseed = 7"),
}
RESHAPINGS = {
    "the suite script was dropped": drop_suite,
    'frozen: `baseline` "snapshot" -> "live"': setting('baseline = "snapshot"', ""),
    'released: `rewrite.ref` none -> "main"': setting(
        '"release" }', '"release" }\nrewrite.ref = "main"'
    ),
}


def committed(project, changes, message):
    commits = {}
    for words, change in changes.items():
        change(project)
        lock(project)
        commits[words] = project.commit(message(words))[:7]
    return commits


def gated(project):
    with fake_github() as github:
        return gate(project, github)


@pytest.mark.parametrize("changes", [LOOSENINGS, RESHAPINGS], ids=["loosenings", "reshapings"])
def test_each_loosening_fails_in_the_commit_that_made_it(project, changes):
    commits = committed(project, changes, lambda words: "Quietly")
    finished = gated(project)
    failures = notices(finished)
    assert finished.code == 1
    for words, commit in commits.items():
        (told,) = [text for text in failures if text.startswith(words)]
        assert told.endswith(f"in {commit}, which names no issue")
    assert len(failures) == len(commits)


def test_only_a_hard_change_needs_more_than_a_maintenance_issue(project):
    committed(project, LOOSENINGS, lambda words: "For #124")
    finished = gated(project)
    assert [text.partition(", in ")[0] for text in notices(finished)] == [
        "bleu: the hard check `max` was weakened",
        "contracts: a hard contract was changed (firm)",
    ]
    approved = [text for text in notices(finished, "note") if text.endswith("approved by #124")]
    assert len(approved) == len(LOOSENINGS) - 2


def test_what_is_no_loosening_passes_without_an_issue(project):
    project.edit("tolerances.toml", RULES, "")
    append(project, "tolerances.toml", RULES.replace("1e-9", "1e-12").replace("sums", "terms"))
    append(project, "tolerances.toml", '[[check]]\nsuite = "s"\npath = "n"\nmax = 99')
    cases = [json.loads(line) for line in project.read("cases.jsonl").splitlines()]
    project.lines({"id": "d", "x": 4}, *reversed(cases))
    exchange = FIXTURE | {"request": {"method": "GET", "url": "https://api.invalid/d"}}
    project.write("fixtures/d.json", {"version": 1, "exchanges": [exchange]})
    suite = 'baseline = "snapshot"\nresult = "new.txt"\nlegacy.command = ["echo", "1"]'
    append(project, "harness.toml", f'[suite.new]\n{suite}\nrewrite.command = ["echo", "2"]')
    rule('suite = "new"\nnumbers = true')(project)
    rule('output = "new.txt"\nepsilon = 1')(project)
    project.edit("harness.toml", "[suite.s]", "[suite.s]\nphase = 2\ntimeout = 90")
    append(project, "new.py", "# the rewrite is free to change")
    project.write("released.txt", "so is code that a ref has frozen")
    lock(project)
    assert project.harness("freeze").code == 0
    project.write("frozen.txt", "or that a snapshot has")
    project.commit("Grow")
    finished = gated(project)
    named = [notice.get("name") for notice in finished.report["notices"]]
    # The sides of `s` send no request, with or without this change.
    assert (finished.code, named) == (0, ["unused_fixtures"]), finished.text


def test_a_wider_or_renewed_exception_needs_its_own_issue(project):
    def accept(*arguments):
        project.run("--suite", "s")
        assert project.harness("except", "--issue", "123", *arguments).code == 0

    project.function("new", 'return {"n": x + 1, "bleu": x / 8 + 0.001}')
    accept("--reason", "r", "--path", "n", "--case", "a")
    project.commit("Accept #123")
    project.git("branch", "--force", "main")
    accept("--path", "n")
    project.commit("More, for #124")
    accept("--path", "bleu", "--epsilon", "0.01")
    project.commit("Relax")
    assert [text.partition(", in ")[0] for text in notices(gated(project))] == [
        "exception #123 accepts 2 more differences",
        "bleu: ε 1e-9 -> 0.01 for exception #123",
    ]
    project.git("branch", "--force", "main")
    accept("--expires", "2999-01-01")
    assert "#123 was renewed" in notices(gated(project))[0]

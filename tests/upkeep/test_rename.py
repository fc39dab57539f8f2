"""`harness rename`."""

import json

import pytest

from harness.config.project import load_project
from harness.errors import ConfigError
from harness.upkeep import rename_suite
from harness.upkeep.renamed_evidence import EvidenceRename
from harness.upkeep.toml_names import in_settings, in_tolerances, with_new_name
from tests.support.pull_request import SCORES, append, branch_off, gate, lock, notices
from tests.support.scratch import FUNCTION_SUITE

RULES = """
[[rule]]
suite = ["s"]  # s is noisy
path = "bleu"
noise = "measured"
why = "s"
"""


def files(project):
    paths = (path for path in project.root.rglob("*") if path.is_file())
    names = {path.relative_to(project.root).as_posix(): path for path in paths}
    return {n: p.read_bytes() for n, p in names.items() if not n.startswith((".", "__"))}


def rename(project, old="s", new="t"):
    return rename_suite(load_project(project.root), old, new)


@pytest.fixture
def frozen(project):
    rewrite = SCORES.replace('"n": x', '"n": 9')
    project.functions(SCORES, rewrite, 'baseline = "snapshot"', cases=(1,), rules=RULES)
    lock(project)
    project.harness("freeze")
    project.harness("calibrate", "--runs", "2", "--case", "s/*")
    return project


def test_all_that_has_the_name_follows_and_the_gate_asks_for_nothing(frozen, github):
    frozen.run()
    frozen.harness("except", "--issue", "123", "--reason", "r")
    branch_off(frozen)
    before = files(frozen)
    done = frozen.harness("rename", "s", "v2.scores")
    assert "Commit harness.toml, tolerances.toml, frozen/" in done.stdout
    assert 'suites = ["v2.scores"]' in frozen.read("frozen/exceptions/123.toml")
    assert json.loads(frozen.read("frozen/noise/v2.scores.json"))["cases"] == ["v2.scores/*"]
    frozen.commit("Rename")
    gated = gate(frozen, github)
    assert (gated.code, gated.cause) == (0, "intentional_regression")
    assert notices(gated, "note") == [
        "the suite s is now v2.scores, and is compared with its former self"
    ]
    rename(frozen, "v2.scores", "s")
    frozen.edit("harness.toml", '"s"]', "s]")
    assert files(frozen) == before


def test_a_failure_half_way_changes_nothing_and_a_kill_is_finished_by_the_same_call(
    frozen, monkeypatch
):
    def fail(_):
        raise OSError("the disk is full")

    before = files(frozen)
    monkeypatch.setattr(EvidenceRename, "write", fail)
    with pytest.raises(OSError, match="full"):
        rename(frozen)
    monkeypatch.undo()
    assert files(frozen) == before
    frozen.edit("harness.toml", "suite.s", "suite.t")
    assert frozen.run().code == 3
    assert rename(frozen) == ["tolerances.toml", "frozen/"]
    assert frozen.run().cause == "logic_fidelity_gap"
    with pytest.raises(ConfigError, match="nothing is named s"):
        rename(frozen)


@pytest.mark.parametrize(
    ("scope", "old", "new", "words"),
    [
        ('"s"', "ss", "t", "no suite `ss`; did you mean `s`"),
        ('"*"', "*", "s", r"no suite `\*`"),
        ('"s"', "", "s", "no suite ``"),
        ('"s"', "left/", "s", "no suite `left/`"),
        ('"s"', "s", "../t", "cannot name a suite"),
        ('"s"', "s", "s", "there is a suite s already"),
        ('"s"', "s", "Other", "there is a suite other already"),
        ('"s"', "s", "left", "frozen/snapshots/left already holds evidence"),
        ('"s*"', "s", "t", r'tolerances.toml:3: `s\*` matches .* Write "s" in place of'),
        ('["s", "s*"]', "s", "t", 'Write "s" in place of'),
        ('"[so]*"', "s", "t", 'Write "s" beside'),
        ('"o*"', "s", "omega", "does not match the suite s, and would match omega"),
        ('["other", "t"]', "s", "t", "would match t"),
    ],
)
def test_a_refusal_writes_nothing(project, scope, old, new, words):
    project.functions(SCORES, SCORES, rules=RULES.replace('["s"]', scope))
    append(project, "harness.toml", "[suite.other]" + FUNCTION_SUITE)
    project.write("frozen/snapshots/left/1/result.json", "1")
    before = files(project)
    with pytest.raises(ConfigError, match=words):
        rename(project, old, new)
    assert files(project) == before


def test_a_pattern_that_matches_both_names_stays(project):
    project.functions(SCORES, SCORES, rules=RULES.replace('["s"]', '"s*"'))
    assert rename(project, "s", "scores") == ["harness.toml"]


@pytest.mark.parametrize("old", ["s", "suite", "rule", "1", "true"])
@pytest.mark.parametrize(
    ("holders", "text"),
    [
        (in_settings, "\ufeff# {old}\r\n[ suite . @ ]  # {old}\r\ncorpus = '{old}'\r\nn = 1\r\n"),
        (in_settings, "[suite.@.legacy]\n{old} = true\n[suite.x]\n{old} = nan\n[suite.'@'.env]"),
        (in_settings, "[suite]\n@.why = '''\n[suite.{old}]\n'''\n\"@\".b = 1\n{old}-x.c = 2"),
        (in_settings, "suite = {{ @ = {{ {old} = 1 }} }}"),
        (in_tolerances, "[[rule]]\nsuite = [\n  'x',\n  \"@\", # {old}\n]\npath = '{old}'"),
        (in_tolerances, "rule = [{{ suite = '@' }}]\n[[check]]\nsuite='@'\nequals.suite='{old}'"),
    ],
)
def test_only_the_name_changes_in_any_layout(holders, text, old):
    text = text.format(old=old)
    edited = with_new_name(text.replace("@", old), "f", holders, old, "new")
    assert edited == text.replace("@", "new")


def test_a_name_with_an_escape_is_refused():
    with pytest.raises(ConfigError, match="without escapes"):
        with_new_name('[[rule]]\nsuite = "\\u0073"', "f", in_tolerances, "s", "t")

import json
import shutil

import pytest

from tests.support.scratch import FUNCTION_SUITE

SNAPSHOT = 'baseline = "snapshot"\n'
FOLDER = "frozen/snapshots/s"


@pytest.fixture
def frozen(project):
    project.functions("return {'n': x}", "return dict(n=x)", SNAPSHOT)
    assert "3 new" in project.harness("freeze").stdout
    return project


def tree(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_snapshots_are_plain_files_and_outlive_the_legacy_code(frozen):
    assert frozen.read(f"{FOLDER}/2/result.json") == '{\n  "n": 2\n}\n'
    (frozen.root / "old.py").unlink()
    frozen.configure(FUNCTION_SUITE.replace('legacy.function = "old:f"', "") + SNAPSHOT)
    assert frozen.run().code == 0
    assert "no legacy side for --live" in frozen.harness("run", "--live").stderr


def test_a_run_never_writes_a_snapshot(frozen):
    before = tree(frozen.root / "frozen")
    frozen.function("new", "return {'n': -x}")
    frozen.lines(1, 2, 3, 4)
    assert frozen.run().causes["4"] == "canonical_absent"
    assert tree(frozen.root / "frozen") == before


def test_live_runs_legacy_instead(frozen):
    frozen.function("old", "return 0")
    assert frozen.run().code == 0
    assert frozen.run("--live").cause == "logic_fidelity_gap"


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda p: p.lines(9, 2, 3), "stale: the input changed"),
        (lambda p: p.configure(FUNCTION_SUITE + SNAPSHOT, top="seed = 1"), "the seed changed"),
        (lambda p: p.write(f"{FOLDER}/1/result.json", '{"n": 1}'), "was edited: result.json"),
        (lambda p: p.write(f"{FOLDER}/1/more.txt", "a"), "more.txt was added"),
        (lambda p: shutil.rmtree(p.root / FOLDER / "1"), "has lost result.json"),
        (lambda p: p.write(f"{FOLDER}/1/result.json", b'{\r\n  "n": 1\r\n}\r\n'), "line ends"),
    ],
)
def test_a_stale_or_edited_snapshot_is_no_baseline(frozen, spoil, words):
    spoil(frozen)
    done = frozen.run("--case", "1")
    assert (done.code, done.cause) == (3, "canonical_absent")
    assert words in done.stdout
    assert frozen.harness("freeze", "--reason", "on purpose").code == 0
    assert frozen.run().code == 0


def test_replacing_a_snapshot_needs_a_reason(frozen):
    before = tree(frozen.root / "frozen")
    assert "3 unchanged" in frozen.harness("freeze").stdout
    frozen.function("old", "return {'n': min(x, 2)}")
    refused = frozen.harness("freeze")
    assert refused.code == 2
    assert "1 snapshot would change, such as s/3" in refused.stderr
    assert tree(frozen.root / "frozen") == before
    assert "1 replaced" in frozen.harness("freeze", "--reason", "capped").stdout
    assert json.loads(frozen.read(f"{FOLDER}/manifest.json"))["cases"]["3"]["reason"] == "capped"
    assert frozen.run().causes == {"1": None, "2": None, "3": "logic_fidelity_gap"}


def test_what_the_rules_ignore_does_not_churn_the_files(project):
    rules = '[[rule]]\npath = "at"\ncompare = "ignore"\nwhy = "a time"'
    project.functions(
        "return {'n': x, 'at': time.time()}", "return {'n': x}", SNAPSHOT, rules=rules
    )
    project.harness("freeze")
    before = tree(project.root / "frozen")
    assert project.harness("freeze").code == 0
    assert tree(project.root / "frozen") == before


def test_freezing_from_the_rewrite(frozen):
    frozen.function("new", "return -x")
    assert frozen.harness("freeze", "--from-rewrite").code == 2
    assert frozen.harness("freeze", "--from-rewrite", "--reason", "legacy is retired").code == 0
    assert frozen.run().code == 0


def test_a_dropped_case_loses_its_snapshot_only_when_the_whole_suite_is_frozen(frozen):
    frozen.lines(1, 2)
    frozen.harness("freeze", "--case", "1")
    assert (frozen.root / FOLDER / "3").exists()
    assert "1 removed" in frozen.harness("freeze").stdout
    assert not (frozen.root / FOLDER / "3").exists()


@pytest.mark.parametrize(
    ("legacy", "code", "cause"),
    [
        ("return time.time_ns() if x == 2 else x", 1, "real_instability"),
        ("return 1 / (x - 2)", 3, "replay_error"),
        ("return b'\\xff'", 3, "output_unreadable"),
        ("return ''", 3, "nothing_compared"),
    ],
)
def test_an_unsound_legacy_side_is_not_frozen(project, legacy, code, cause):
    project.functions(legacy, "return x", SNAPSHOT)
    done = project.harness("freeze")
    assert done.code == code
    assert cause in done.stdout
    assert not (project.root / "frozen").exists()


def test_refusals_and_the_environment_are_frozen_too(project):
    body = "if x == 2: raise ValueError\nreturn x"
    probes = 'legacy.probes.v = "cat v"\nrewrite.probes.v = "cat v"\nparity = ["probes.v"]\n'
    project.functions(body, body, SNAPSHOT + probes + 'rejects = ["ValueError"]')
    project.write("v", "1")
    project.harness("freeze")
    project.function("new", "return x")
    assert project.run().causes == {"1": None, "2": "logic_fidelity_gap", "3": None}
    project.write("v", "2")
    assert project.run().cause == "env_parity_gap"


def test_a_live_suite_is_not_frozen_by_mistake(project):
    project.functions("return x", "return x + 0")
    done = project.harness("freeze")
    assert done.code == 2
    assert 'baseline = "snapshot"' in done.stderr


def test_no_id_or_output_name_leads_outside(project):
    outside = project.root.parent / "escaped"
    ids = ["../../../../escaped", str(outside), "..", ".", "a", "a/b", "a%2Fb", "manifest.json"]
    ids += [".git", "nul\0", "é" * 300]
    body = "print(x); (out / '.gitignore').write_text('*'); (out / '..\\\\up').write_text('a')"
    project.commands(body, body, SNAPSHOT, cases=[{"id": name} for name in ids])
    assert project.harness("freeze").code == 0
    assert project.run().code == 0
    project.script("new", "print(0)")
    assert project.run().cause == "logic_fidelity_gap"
    assert len(list((project.root / FOLDER).glob("*/result.txt"))) == len(ids)
    assert not list(project.root.parent.rglob("escaped"))
    assert not list((project.root / "frozen").rglob(".git*"))

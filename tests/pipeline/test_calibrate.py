import json

import pytest

from tests.support.scratch import FUNCTION_SUITE

MEASURED = '[[rule]]\npath = "score"\nnoise = "measured"\nepsilon = {}\nwhy = "threads"'
THREADED = "import helper\nreturn {'score': x + int(os.environ['OMP_NUM_THREADS']) / 4}"


@pytest.fixture
def calibrated(project):
    """The legacy score moves by 0.75 between one thread and four."""
    project.write("helper.py", "")
    project.functions(THREADED, "return {'score': x + 1.0}", rules=MEASURED.format(0.001))
    done = project.harness("calibrate")
    assert "$.score  spread 0.75" in done.stdout
    assert "[[rule]]" not in done.stdout
    return project


def test_the_measured_spread_is_the_tolerance(calibrated):
    done = calibrated.run()
    assert done.code == 0
    (bound,) = done.report["provenance"]["suites"]["s"]["epsilons"]
    assert (float(bound["declared"]), float(bound["measured"])) == (0.001, 0.75)
    calibrated.function("new", "return {'score': x + 1.01}")
    assert calibrated.run().cause == "logic_fidelity_gap"


def test_a_larger_declared_epsilon_wins(calibrated):
    calibrated.configure(FUNCTION_SUITE, rules=MEASURED.format(2))
    calibrated.function("new", "return {'score': x + 2.0}")
    assert calibrated.run().code == 0


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda p: p.lines(1, 2), "the corpus"),
        (lambda p: p.write("helper.py", "changed = True"), "the legacy side's code"),
        (
            lambda p: p.configure(FUNCTION_SUITE + "legacy.env.A = 'b'"),
            "the legacy side's settings",
        ),
    ],
)
def test_a_measurement_holds_only_for_what_was_measured(calibrated, change, words):
    change(calibrated)
    done = calibrated.run("--case", "1")
    assert done.cause == "epsilon_prod_unmeasured"
    assert words in done.stdout


def test_cases_that_were_left_out_are_unmeasured(calibrated):
    calibrated.harness("calibrate", "--case", "1", "--runs", "3")
    unmeasured = "epsilon_prod_unmeasured"
    assert calibrated.run().causes == {"1": None, "2": unmeasured, "3": unmeasured}


def test_under_snapshots_the_legacy_code_may_go(calibrated):
    calibrated.configure(FUNCTION_SUITE + 'baseline = "snapshot"')
    assert "harness freeze" in calibrated.harness("calibrate").stderr
    assert [calibrated.harness(step).code for step in ("freeze", "calibrate")] == [0, 0]
    (calibrated.root / "old.py").unlink()
    assert calibrated.run().code == 0
    calibrated.harness("freeze", "--from-rewrite", "--reason", "retired")
    assert calibrated.run().cause == "epsilon_prod_unmeasured"


def test_the_suggested_rules_work_when_pasted(project):
    body = """
        import datetime, uuid
        now = datetime.datetime.now().isoformat()
        tags = list(set("abcdefgh"))
        (out / "a.json").write_text(json.dumps({"id": f"job {uuid.uuid4()}", "tags": tags, "n": x}))
        (out / "tags.txt").write_text("".join(tag + "\\n" for tag in tags))
        print(f"done at {now}: {x}")
    """
    project.commands(body, body.replace("list(set(", "sorted(set("), cases=[1])
    printed = project.harness("calibrate").stdout
    assert not (project.root / "tolerances.toml").exists()
    assert json.loads(project.read("frozen/noise/s.json"))["runs"] == 5
    project.write("tolerances.toml", "version = 1\n" + printed[printed.index("# If") :])
    assert project.run().code == 0
    project.script("new", body.replace('"n": x', '"n": 0').replace(": {x}", ": 0"))
    assert {group["output"] for group in project.run().report["groups"]} == {"a.json", "result.txt"}


def test_a_failing_legacy_side_is_not_measured(project):
    project.functions("return 1 / (x - 2)", "return x")
    assert project.harness("calibrate").code == 3
    assert not (project.root / "frozen").exists()


@pytest.mark.parametrize("item", ["total", "{'id': name, 'total': total}"])
def test_a_varying_order_is_not_taken_for_noise(project, item):
    body = f"""
        jitter = int(os.environ["OMP_NUM_THREADS"]) / 1024
        totals = {{"ann": 10, "bob": %d, "cy": 9000, "di": 70}}
        pairs = [(name, totals[name] + jitter) for name in set(totals)]
        return [{item} for name, total in pairs]
    """
    project.functions(body % 500, body % 500, cases=[1])
    printed = project.harness("calibrate").stdout
    (spread,) = json.loads(project.read("frozen/noise/s.json"))["spreads"]
    assert float(spread["spread"]) == 3 / 1024
    project.write("tolerances.toml", "version = 1\n" + printed[printed.index("[[rule]]") :])
    assert project.run().code == 0
    project.function("new", body % 501)
    assert project.run().cause == "logic_fidelity_gap"


@pytest.mark.parametrize("start", ["old.py", "-m old"])
def test_a_measurement_ends_with_what_a_command_imports(project, start):
    project.write("old.py", "import helper; print('{\"score\": 1}')")
    project.write("helper.py", "")
    sides = f'legacy.command = "{{python}} {start}"\nrewrite.command = "cat new.json"'
    project.write("new.json", {"score": 1})
    project.configure(f'result = "r.json"\n{sides}', rules=MEASURED.format(0))
    assert (project.harness("calibrate").code, project.run().code) == (0, 0)
    project.write("helper.py", "changed = True")
    assert project.run().cause == "epsilon_prod_unmeasured"

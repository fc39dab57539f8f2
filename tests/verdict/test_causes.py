"""Each cause in the verdict table, reached with real processes, says what to do next."""

import sys

import pytest

from tests.support.scratch import FUNCTION_SUITE

EPSILON = '[[rule]]\nepsilon = 1e-3\nwhy = "noise"'
JITTER = "return x + random.SystemRandom().random() * 1e-6"


def expect(done, code, verdict, cause, *words):
    assert (done.code, done.cause) == (code, cause), done.text
    assert {case["verdict"] for case in done.report["cases"]} == {verdict}
    for phrase in (f"{verdict} ({cause})", *words):
        assert phrase in done.stdout


def inconclusive(done, cause, *words):
    expect(done, 3, "INCONCLUSIVE_TOOLING", cause, *words)


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ('requires = ["no-such-program"]', "requires `no-such-program`"),
        ('requires = ["models/big.bin"]', "requires `models/big.bin`"),
        ('legacy.interpreter = ".venv-old/bin/python"', "correct `interpreter`"),
        ('rewrite.pythonpath = ["scr"]', "there is no folder scr"),
        ('legacy.ref = "v9"', "git fetch"),
    ],
)
def test_prerequisite_missing(project, setting, words):
    project.functions("return x", "return x + 0", setting)
    inconclusive(project.run(), "prerequisite_missing", words)


def test_a_missing_program(project):
    project.configure('legacy.command = "no-such-program"\nrewrite.command = "echo a"')
    inconclusive(project.run(), "prerequisite_missing", "`no-such-program` was not found")


def test_corpus_changed(project):
    project.functions("return x", "return x + 0")
    project.harness("lock")
    project.lines(4, 5, 6)
    inconclusive(project.run(), "corpus_changed", "harness lock --suite s")


@pytest.mark.parametrize(
    "sides",
    [
        'legacy.command = "{python} old.py"\nrewrite.command = ["{python}", "./old.py"]',
        'legacy.function = "old:f"\nrewrite.function = "old:f"\nrewrite.sources = ["*.py"]',
        'legacy.function = "old:f"\nrewrite.function = "new:f"',
        'legacy.function = "old:f"\nrewrite = { function = "old:f", pythonpath = ["empty"] }',
    ],
)
def test_same_code(project, sides):
    project.write("old.py", "print(1)\ndef f(): return 1")
    project.write("new.py", "from old import f")
    (project.root / "empty").mkdir()
    project.configure(sides)
    inconclusive(project.run(), "same_code", "point each side at its own code")


@pytest.mark.parametrize("difference", ["rewrite.args = [2]", "rewrite.env.ENGINE = 'new'"])
def test_one_function_called_in_two_ways_is_not_same_code(project, difference):
    project.write("old.py", "import os\ndef f(x=1): os.getenv('ENGINE'); return 1")
    project.configure(f'legacy.function = "old:f"\nrewrite.function = "old:f"\n{difference}')
    assert project.run().code == 0


def test_replay_error(project):
    project.functions("return x", "raise KeyError(x)")
    inconclusive(project.run(), "replay_error", "rewrite raised KeyError", "harness show s/1")


def test_output_unreadable(project):
    project.functions("return b'a'", "return b'\\xff'")
    inconclusive(project.run(), "output_unreadable", "result.txt", "tolerances.toml")


def test_nothing_compared(project):
    project.functions("return ''", "return ' '")
    inconclusive(project.run(), "nothing_compared", "write it under {output}")


def test_numeric_residue(project):
    project.functions("return x", JITTER, rules=EPSILON)
    expect(project.run(), 1, "NON_DETERMINISTIC", "numeric_residue", 'residue = "allow"')


def test_allowed_residue_passes_only_if_each_run_is_near_the_baseline(project):
    project.functions("return x", JITTER, 'residue = "allow"', rules=EPSILON)
    assert project.run().code == 0
    creeping = "marks = Path('marks'); marks.open('a').write('.')\n"
    project.function("new", creeping + "return x + 0.0007 * len(marks.read_text())")
    assert project.run("--case", "1").cause == "logic_fidelity_gap"


def test_real_instability(project):
    project.functions("return x", JITTER)
    expect(
        project.run(), 1, "NON_DETERMINISTIC", "real_instability", "rewrite side", "HARNESS_SEED"
    )


def test_what_the_rules_free_is_not_instability(project):
    rules = '[[rule]]\npath = "at"\ncompare = "ignore"\nwhy = "a time"'
    body = "return {'n': x, 'at': time.time_ns()}"
    project.functions(body, body + " | {}", rules=rules)
    assert project.run().code == 0


def test_an_unstable_legacy_side_is_named(project):
    project.functions(JITTER, "return x")
    expect(project.run(), 1, "NON_DETERMINISTIC", "real_instability", "runs of the legacy side")


def test_one_repeat_says_that_determinism_was_not_checked(project):
    project.functions("return x", JITTER, rules=EPSILON)
    done = project.run("--repeats", "1")
    assert (done.code, done.report["provenance"]["determinism_checked"]) == (0, False)
    assert "determinism was not checked" in done.stdout


def test_canonical_absent(project):
    project.functions("return x", "return x + 0", 'baseline = "snapshot"')
    inconclusive(project.run(), "canonical_absent", "harness freeze --suite s")


def test_instability_is_told_before_a_missing_baseline(project):
    project.functions("return x", JITTER, 'baseline = "snapshot"')
    assert project.run().cause == "real_instability"


def test_epsilon_prod_unmeasured(project):
    project.functions("return x", "return x + 0", rules='[[rule]]\nnoise = "measured"\nwhy = "n"')
    inconclusive(project.run(), "epsilon_prod_unmeasured", "harness calibrate --suite s")


@pytest.mark.parametrize(
    "setting",
    [
        'parity = ["packages.no-such-package"]',
        'parity = ["probes.v"]\nlegacy.probes.v = "echo 1"\nrewrite.probes.v = "false"',
        'parity = ["probes.v"]\nlegacy.probes.v = "no-such-program"\nrewrite.probes.v = "echo 1"',
    ],
)
def test_env_parity_unverified(project, setting):
    project.functions("return x", "return -x", setting)
    inconclusive(project.run(), "env_parity_unverified", "is not known for the", "`probes`")


def test_a_command_does_not_borrow_the_harnesss_python(project):
    project.commands("print(x)", "print(x + 0)", 'parity = ["python"]')
    assert project.run().cause == "env_parity_unverified"


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ('rewrite.env.TZ = "Asia/Tokyo"', "pins.TZ UTC -> Asia/Tokyo"),
        (
            'parity = ["probes.ocr"]\nlegacy.probes.ocr = "echo 4"\nrewrite.probes.ocr = "echo 5"',
            "probes.ocr 4 -> 5",
        ),
    ],
)
def test_env_parity_gap_even_with_equal_outputs(project, setting, words):
    project.functions("return x", "return x + 0", setting)
    expect(project.run(), 1, "CANONICAL_DIVERGENCE", "env_parity_gap", words, "same environment")


def test_packages_come_from_the_child_and_are_a_hint_unless_required(project):
    project.write("a/My_Lib-1.0.dist-info/METADATA", "")
    project.write("b/my_lib-2.0.dist-info/METADATA", "")
    paths = 'legacy.pythonpath = ["a"]\nrewrite.pythonpath = ["b"]\n'
    project.functions("return x", "return -x", paths + 'parity = ["python", "platform"]')
    done = project.run()
    expect(done, 1, "CANONICAL_DIVERGENCE", "logic_fidelity_gap", "my-lib 1.0 -> 2.0")
    (environment,) = done.report["provenance"]["suites"]["s"]["rewrite"]["environments"]
    assert environment["python"] == sys.version.split()[0]
    project.configure(FUNCTION_SUITE + paths + 'parity = ["packages.My_Lib"]')
    assert project.run().cause == "env_parity_gap"


def test_logic_fidelity_gap(project):
    project.functions("return x", "return -x")
    steps = ("harness show s/1", "harness except --issue N")
    expect(project.run(), 1, "CANONICAL_DIVERGENCE", "logic_fidelity_gap", *steps)


def test_a_failed_check_is_a_gap_even_where_the_sides_agree(project):
    check = '[[check]]\npath = "n"\nmax = 2'
    project.functions("return {'n': x}", "return dict(n=x)", rules=check)
    assert project.run().causes == {"1": None, "2": None, "3": "logic_fidelity_gap"}


def test_a_divergence_outranks_an_inconclusive_case_in_the_exit_code(project):
    project.functions("return x", "return [1, 1 / (x - 2)]")
    done = project.run()
    assert (done.code, done.causes["2"]) == (1, "replay_error")


def test_an_extra_file(project):
    project.commands("print(x)", "print(x); (out / 'sub').mkdir(); (out / 'sub/.extra').touch()")
    done = project.run()
    assert (done.code, done.cause) == (1, "logic_fidelity_gap")
    assert [(group["output"], group["kind"]) for group in done.report["groups"]] == [
        ("sub/.extra", "added")
    ]


def test_a_rewrite_that_prints_the_time(project):
    project.commands("print('noon')", "print(time.time_ns())")
    done = project.run()
    assert (done.code, done.cause) == (1, "real_instability")
    assert "two runs of the rewrite side differ" in done.text


def test_a_malformed_output_on_both_sides(project):
    project.functions("return '{'", "return '{' + ''", 'result = "out.json"')
    done = project.run()
    assert (done.code, done.cause) == (3, "output_unreadable")
    assert "out.json" in done.text

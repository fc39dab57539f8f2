"""Exit codes, exceptions and signals that a suite counts as refusing its input."""

from tests.support.scratch import COMMAND_SUITE


def test_refusals_must_agree(project):
    legacy = "if x == 1: return 1\nraise {2: ValueError, 3: ValueError, 4: ValueError}[x]"
    rewrite = "if x in (1, 3): return 1\nraise {2: ValueError, 4: KeyError}[x]"
    project.functions(legacy, rewrite, 'rejects = ["ValueError", "KeyError"]', cases=[1, 2, 3, 4])
    done = project.run()
    gap = "logic_fidelity_gap"
    assert done.causes == {"1": None, "2": None, "3": gap, "4": gap}
    (found,) = done.report["cases"][2]["differences"]
    assert found["legacy"] == {"refused": "ValueError"}
    assert found["rewrite"] == {"accepted": {"result.json": "1"}}


def test_between_a_command_and_a_function_only_refusing_counts(project):
    project.script("old", "sys.exit(4) if x == 2 else print(x)")
    project.function("new", "if x == 2: raise ValueError\nreturn x")
    project.lines(1, 2)
    suite = COMMAND_SUITE.split("rewrite.command")[0] + 'rewrite.function = "new:f"\n'
    project.configure(suite + 'args = ["{json}"]\nresult = "n.json"\nrejects = [4, "ValueError"]')
    assert project.run().causes == {"1": None, "2": None}


def test_signals_and_time_outs_can_be_refusals(project):
    body = "if x == 2: os.kill(os.getpid(), signal.SIGUSR1)\nif x == 3: time.sleep(99)\nreturn x"
    project.functions(body, body + " + 0", 'rejects = ["SIGUSR1", "timeout"]\ntimeout = 0.5')
    assert project.run().code == 0


def test_an_ok_code_is_compared_too(project):
    project.commands("print(x)", "print(x); sys.exit(x == 2)", "ok_codes = [0, 1]")
    done = project.run()
    (found,) = done.report["cases"][1]["differences"]
    assert (found["path"], found["legacy"], found["rewrite"]) == ("exit code", 0, 1)

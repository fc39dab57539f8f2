"""harness.toml and the files beside it, as people write and save them."""

import pytest

SIDES = 'legacy.command = "echo a"\nrewrite.command = "printf a"\n'


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[suite.s]", "`version` is missing"),
        ("version = 2", "format version 2 is newer than this harness reads (1)"),
        ("version = 1\nseed = -1", "`seed`"),
        ("version = 1\n[suites.s]", "unknown key `suites`; did you mean `suite`?"),
        ("version = 1\n[legacy]\ninterpeter = 'x'", "[legacy]: unknown key `interpeter`"),
        ("version = 1\nseed = = 2", "line 2"),
        ("version = 1", "has no suite"),
        ("version = 1\n[suite.'../x']\n" + SIDES, "a suite's name"),
        ("version = 1\n[suite]\nphase = 1", "expected a table"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(project, text, words):
    project.write("harness.toml", text)
    done = project.harness("run")
    assert done.code == 2
    assert "harness.toml" in done.stderr
    assert words in done.stderr


@pytest.mark.parametrize(
    ("suite", "words"),
    [
        ('rewrite.command = "a"', "exactly one of `legacy.command`, `legacy.function` and"),
        (SIDES + 'rewrite.function = "a:b"', "exactly one of `rewrite.command`"),
        (SIDES + "rewrite.comand = 1", "unknown key `comand`; did you mean `command`?"),
        ('legacy.function = "a.b"\nrewrite.command = "a"', '"module:name"'),
        ('legacy.command = "a | b"\nrewrite.command = "a"', "not given to a shell"),
        ('legacy.command = "a \'b"\nrewrite.command = "a"', "cannot split"),
        ('legacy.command = []\nrewrite.command = "a"', "the command is empty"),
        (SIDES + "timeout = 0", "`timeout`"),
        (SIDES + "timeout = nan", "`timeout`"),
        (SIDES + 'baseline = "frozen"', "'live', 'snapshot'"),
        (SIDES + "rejects = [0]", "in both `ok_codes` and `rejects`"),
        (SIDES + 'result = "../x"', "`result` must be a file name"),
        (SIDES + 'parity = ["pyton"]', "did you mean `python`?"),
        (SIDES + 'corpus = "nowhere"', "the corpus `nowhere` does not exist"),
        (SIDES + 'corpus = "harness.toml"', "neither a folder nor a .jsonl file"),
    ],
)
def test_a_bad_suite_is_named_with_its_fault(project, suite, words):
    project.configure(suite)
    done = project.harness("run")
    assert done.code == 2
    assert "[suite.s]" in done.stderr
    assert words in done.stderr


def test_no_project(project):
    done = project.harness("run")
    assert done.code == 2
    assert "harness init" in done.stderr


def test_the_project_is_found_above_or_by_name(project):
    project.functions("return x", "return x + 0")
    (project.root / "deep/er").mkdir(parents=True)
    assert project.harness("run", cwd="deep/er").code == 0
    assert project.harness("run", "--config", "project/harness.toml", cwd="..").code == 0


def test_files_saved_on_windows_read_like_clean_ones(project):
    cases = [{"id": "é", "n": 1.0}, {"n": 2.0}]
    rules = '[[rule]]\nepsilon = 0.1\nwhy = "déjà vu"'
    project.functions("return x['n']", "return x['n'] + 0.05", cases=cases, rules=rules)
    for name in ("harness.toml", "tolerances.toml", "cases.jsonl"):
        saved = "\ufeff" + project.read(name).replace("\n", "\r\n") + "\r\n  \r\n"
        project.write(name, saved.encode())
    done = project.run()
    assert (done.code, done.causes) == (0, {"é": None, "2": None})


def test_side_defaults_and_phases(project):
    suites = "".join(
        f"[suite.{name}]\nphase = {phase}\nrewrite.env.B = 'b'\n"
        for name, phase in (("x", 4), ("y", '"4.A"'), ("z", 41))
    )
    defaults = """
        [legacy]
        command = "echo ab"
        [rewrite]
        command = ["sh", "-c", "echo $A$B"]
        env.A = "a"
    """
    project.write("harness.toml", f"version = 1\n{defaults}\n{suites}")
    done = project.run("--phase", "4")
    assert (done.code, [case["suite"] for case in done.report["cases"]]) == (0, ["x", "y"])
    listed = [line.split()[:3] for line in project.harness("list").stdout.splitlines()]
    assert listed[1:] == [["x", "4", "1"], ["y", "4.A", "1"], ["z", "41", "1"]]


def test_a_backslash_in_double_quotes_is_explained(project):
    project.functions("return x", "return x", rules='[[rule]]\nmask = "\\d+"\nwhy = "ids"')
    assert "in 'single quotes'" in project.run().stderr


def test_a_report_never_replaces_a_corpus(project):
    project.functions("return x", "return x")
    finished = project.harness("run", "--json", "cases.jsonl")
    assert (finished.code, project.read("cases.jsonl")) == (2, "1\n2\n3\n")


def test_numbers_in_text_under_a_tolerance_point_to_the_option(project):
    rules = '[[rule]]\nepsilon = 0.1\nwhy = "noise"'
    project.functions("return 'sum 1.00'", "return 'sum 1.01'", rules=rules)
    assert "the tolerance reaches them with `numbers = true`" in project.run().stdout


def test_a_misspelt_key(project):
    project.functions("return x", "return x + 0", "timout = 5")
    done = project.run()
    assert done.code == 2
    assert "harness.toml:9: [suite.s]: unknown key `timout`; did you mean `timeout`?" in done.stderr


def test_a_misnamed_tolerances_file(project):
    project.functions("return x", "return x")
    project.write("tolerance.toml", "version = 1\n[[check]]\nmax = 0\n")
    finished = project.run()
    assert finished.code == 2
    assert "tolerance.toml is never read. Rename it to tolerances.toml." in finished.stderr

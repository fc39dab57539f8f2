"""A run that compared nothing does not pass, and one that compared little says so."""

import pytest

BOTH_KINDS = pytest.mark.parametrize("kind", ["functions", "commands"])


@BOTH_KINDS
def test_no_output(project, kind):
    getattr(project, kind)("pass", "x")
    done = project.run()
    assert (done.code, done.cause) == (3, "nothing_compared")
    assert "only empty outputs" in done.text


def test_a_case_with_no_output_at_all_among_good_ones(project):
    write = "if x != 2: (out / 'a.txt').write_text('a')"
    project.commands(write, write + " ", "result = false")
    done = project.run()
    assert done.causes == {"1": None, "2": "nothing_compared", "3": None}


def test_every_case_refused(project):
    project.functions("raise ValueError", "raise ValueError('no')", 'rejects = ["ValueError"]')
    done = project.run()
    assert (done.code, done.cause) == (3, "nothing_compared")
    assert "every case of the suite was refused" in done.text


def test_every_output_ignored(project):
    project.functions("return 1", "return 2", rules='[[rule]]\ncompare = "ignore"\nwhy = "all"')
    done = project.run()
    assert (done.code, done.cause) == (3, "nothing_compared")


def test_a_promised_output_that_neither_side_writes(project):
    project.commands("print(x)", "print(x + 0)", 'outputs = ["*.csv"]')
    done = project.run()
    assert (done.code, done.cause) == (3, "nothing_compared")
    assert "no output like `*.csv`" in done.text


def test_a_green_that_compared_little_says_so(project):
    body = "print('done'); sys.exit(3 * (x == 1))"
    project.commands(body, body, "rejects = [3]")
    finished = project.run()
    assert finished.code == 0
    assert "both sides refused it, so only that was compared (1 case)" in finished.stdout
    assert "neither side wrote a file under {output}" in finished.stdout
    assert "not a placeholder" not in finished.stdout
    project.edit("harness.toml", "{output}", "{output_dir}")
    assert "{output_dir} is not a placeholder" in project.run().stdout


def test_an_empty_stdout_beside_ignored_files(project):
    rules = '[[rule]]\noutput = "*.json"\ncompare = "ignore"\nwhy = "too wide"'
    write = "(out / 'r.json').write_text('%d')"
    project.commands(write % 1, write % 2, rules=rules)
    assert project.run().cause == "nothing_compared"
    some = "\nif x == 1: print(x)"
    project.commands(write % 1 + some, write % 2 + some, rules=rules)
    assert project.run().code == 0

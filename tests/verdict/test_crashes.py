"""Crashes group by their error, and a case that was not judged shows how its sides ran."""

import json
from urllib.parse import quote

import pytest

from harness.model import CaseResult, Cause, Execution, Verdict
from harness.verdict import Summary
from tests.support.database_jobs import job

PYTHON = 'Traceback (most recent call last):\n  File "a.py", line {}, in f\n    g()\n    ^^^\n{}\n'
JAVA = 'Exception in thread "main" java.lang.IllegalStateException: no rate\n' + "".join(
    f"\tat shop.Rates.step{n}(Rates.java:{n})\n" for n in range(40)
)
NODE = (
    "/a.js:1\nthrow new TypeError('no')\n^\n\nTypeError: no\n    at f (/a.js:1:7)\n\nNode.js v20\n"
)


def crashed(stderr="", ending="1", stdout=""):
    return CaseResult(
        suite="s",
        case="c",
        position=0,
        verdict=Verdict.INCONCLUSIVE_TOOLING,
        cause=Cause.REPLAY_ERROR,
        problem=f"rewrite ended with {ending}",
        stderr={"rewrite": stderr},
        executions={"rewrite": Execution(command="new", ending=ending, failed=True, stdout=stdout)},
    )


def counts(*results):
    summary = Summary(results)
    assert {cause for each in results for cause in summary.causes_of(each)} == {*summary.ranked}
    return [problem.cases for problem in summary.problems]


@pytest.mark.parametrize(
    ("result", "error"),
    [
        (
            crashed(PYTHON.format(1, "KeyError: 1") + PYTHON.format(2, "Refused: no")),
            ": Refused: no",
        ),
        (crashed("starting\n" + JAVA), ": " + JAVA.partition("\n")[0]),
        (crashed(NODE), ": TypeError: no"),
        (crashed("warning: an error rate\n\x1b[31mfatal: no\x1b[0m\nbye"), ": fatal: no"),
        (crashed("reading\ncannot go on\n"), ": cannot go on"),
        (crashed(stdout="1,2\nERROR no header\n"), ": ERROR no header"),
        (crashed(stdout="1,2\n"), ""),
        (crashed("error: will retry\n", "timeout"), ""),
    ],
)
def test_the_error_is_found_in_what_was_printed(result, error):
    assert Summary([result]).problems[0].text == result.problem + error


def test_one_error_is_one_cause_whatever_its_exit_code_and_its_data():
    errors = ["error: no 'a' in /x/1.csv at 4", "error: no 'bc' in /y/b.csv at 17"]
    assert counts(crashed(errors[0], "1"), crashed(errors[1], "2"), crashed("error: full")) == [
        2,
        1,
    ]


def test_one_exception_from_two_places_is_two_causes():
    places = [(1, "KeyError: 'a'"), (1, "KeyError: 'b'"), (9, "KeyError: 'a'")]
    assert counts(*(crashed(PYTHON.format(*place)) for place in places)) == [2, 1]


def test_messages_that_keep_quoting_the_input_are_one_cause():
    names = [first + second for first in "abcde" for second in "fghij"]
    assert counts(*(crashed(PYTHON.format(1, f"ValueError: {n} is bad")) for n in names)) == [25]


def test_a_crash_shows_its_command_its_code_and_both_ends_of_both_streams(project):
    rewrite = f"""
        print("ERROR on stdout"); print("filler\\n" * 30000, end=""); print("last on stdout")
        sys.stderr.write({JAVA!r}); sys.exit(3)
    """
    project.commands("print(x)", rewrite, "result = false", cases=[1])
    done = project.run("--markdown=r.md", "--junit=r.xml")
    assert (done.code, done.cause) == (3, "replay_error")
    assert len(done.report["cases"][0]["executions"]["rewrite"]["stdout"]) < 9000
    shown = project.harness("show").stdout
    for report in (done.stdout, shown, project.read("r.md"), project.read("r.xml")):
        for words in ("new.py ", "harness-input", "ended with exit code 3", "ERROR on stdout"):
            assert words in report
        for words in ("last on stdout", "IllegalStateException: no rate", "step39", "left out"):
            assert words in report
        assert "old.py" not in report


@pytest.mark.parametrize("suite", ["rejects = [4]", 'ok_codes = [4]\noutputs = ["a.json"]'])
def test_nothing_compared_shows_how_each_side_ran(project, suite):
    usage = "print('usage: tool --in FILE'); sys.exit(4)"
    project.commands(usage, usage + " # new", suite, cases=[1])
    done = project.run()
    assert (done.code, done.cause) == (3, "nothing_compared")
    for words in ("old.py @harness-input@", "legacy ended with exit code 4", "usage: tool --in"):
        assert words in done.stdout


def test_a_password_stays_hidden_in_the_command_and_where_the_output_is_cut(project):
    """Legacy's database is never opened here, but the rewrite is given its password."""
    password = "made-up-'secret-7"
    tell = (
        f"print({password!r} * 9000, file=sys.stdout); print({password!r} * 9000, file=sys.stderr)"
    )
    job(project, "", "print(1)", 'legacy.database.url = "$SHOP"\nbaseline = "snapshot"')
    project.edit("harness.toml", '"new.py",', f'"new.py", "{password}",')
    project.write("new.py", f"import sys; {tell}; sys.exit(1)")
    done = project.run(env={"SHOP": f"postgresql://me:{quote(password)}@db.invalid/shop"})
    (case, *_) = done.report["cases"]
    assert "new.py @harness-password@" in case["executions"]["rewrite"]["command"]
    for text in (done.text, json.dumps([case["executions"], case["stderr"]])):
        assert ("made" in text, "secret" in text, "@harness-password@" in text) == (
            False,
            False,
            True,
        )


def test_no_report_has_a_secret_of_the_environment_that_a_side_printed(project):
    secret = "made-up-3f9a/x"
    printing = "for to in sys.stdout, sys.stderr: print('Error:', os.environ['API_TOKEN'], file=to)"
    project.commands("print(1)", f"{printing}\nprint(sys.argv[2])\nsys.exit(3)", cases=[1])
    reports = [f"--{kind}=report.{kind}" for kind in ("json", "junit", "markdown", "html")]
    done = project.harness("run", *reports, env={"API_TOKEN": secret, "OTHER_KEY": "output"})
    texts = [done.text, project.harness("show").text]
    for text in texts + [project.read(option.partition("=")[2]) for option in reports]:
        assert "made-up" not in text
        assert "harness-env-API" in text
    assert "  @harness-output@\n" in done.text


def test_the_note_on_a_refusal_has_no_secret_of_the_environment(project):
    refusing = "sys.exit('bad ' + os.environ['API_TOKEN'])"
    project.commands("print(1)", refusing, "rejects = [1]", cases=[1])
    done = project.run(env={"API_TOKEN": "made-up-3f9a/x"})
    assert "bad @harness-env-API_TOKEN@" in done.stdout
    assert "made-up" not in done.text + str(done.report)


def test_refusals_that_differ_only_in_a_secret_still_differ(project):
    refusing = "print(x) if x == 2 else sys.exit('bad ' + {})".format
    sides = refusing("os.environ['API_TOKEN']"), refusing("'@harness-env-API_TOKEN@'")
    project.commands(*sides, 'rejects = [1]\nobserve = ["errors"]', cases=[1, 2])
    done = project.run(env={"API_TOKEN": "made-up-3f9a/x"})
    assert done.causes == {"1": "logic_fidelity_gap", "2": None}

"""Spread arguments, keywords from the case, `{tmp}`, and names that only some suites have."""

import json

import pytest

ECHO = "import json, os, sys; print(json.dumps(sys.argv[1:]))"


def given(project, suite, *cases):
    """What the rewrite returned or printed for each case, beside a legacy side that gives 0."""
    project.write("old.py", "def f(*args, **kwargs): return 0")
    project.write("new.py", "def f(*args, **kwargs): return [args, kwargs]")
    project.write("echo.py", ECHO)
    project.lines(*cases)
    project.configure(
        f'corpus = "cases.jsonl"\nresult = "r.json"\nlegacy.function = "old:f"\n{suite}'
    )
    report = project.run("--repeats", "1").report
    return [
        case["differences"][0]["rewrite"] if case["differences"] else case["problem"]
        for case in report["cases"]
    ]


def test_a_list_is_spread_into_a_command(project):
    suite = 'rewrite.command = ["{python}", "echo.py", "{*json.args}", "end"]'
    cases = [{"args": ["a b", 2, None, "{case}"]}, {"args": []}, {"args": "ab"}]
    words, none, refused = given(project, suite, *cases)
    assert (words, none) == (["a b", "2", "null", "{case}", "end"], ["end"])
    assert "the case's field `args` is not a list" in refused


def test_a_function_takes_its_arguments_and_keywords_from_the_case(project):
    suite = 'rewrite.function = "new:f"\nargs = [0, "{*json.args}"]\nkwargs = "{json.kwargs}"'
    cases = [{"args": [1, [2]], "kwargs": {"k": 1.5}}, {"args": [], "kwargs": [1]}]
    called, refused = given(project, suite, *cases)
    assert called == [[0, 1, [2]], {"k": 1.5}]
    assert "the case's field `kwargs` is not an object" in refused


def test_with_keywords_from_the_case_there_are_no_other_arguments(project):
    suite = 'rewrite.function = "new:f"\nkwargs = "{json}"'
    assert given(project, suite, {"a": 1}) == [[[], {"a": 1}]]


def test_later_placeholders_are_not_filled_after_a_dollar_or_without_their_key(project):
    words = ["{tmp}/x", "${tmp}", "${*json}", "${case}", "{port}", "{database}"]
    suite = f"rewrite.command = {json.dumps(['{python}', 'echo.py', *words])}"
    expected = ["@harness-tmp@/x", "${tmp}", "${*json}", "$1", "{port}", "{database}"]
    assert given(project, suite, 1) == [expected]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('args = ["--x={*json.args}"]', "{*json.args} gives several arguments"),
        ('kwargs = { a = "{*json}" }', "{*json} gives several arguments"),
        ('kwargs = "{text}"', 'write `kwargs` as a table, "{json}" or "{json.field}"'),
        ('args = ["{tmp}", "{port}"]', "very same call, as {port} is not a placeholder"),
        ('args = ["{*jsno.args}"]', "very same call, as {*jsno.args} is not a placeholder"),
        ('args = ["{tmpdir}"]', "very same call, as {tmpdir} is not a placeholder"),
    ],
)
def test_a_placeholder_that_cannot_work_is_refused(project, keys, message):
    project.functions("return x", "return +x")
    project.edit("harness.toml", 'args = ["{json}"]', keys)
    done = project.run()
    assert done.code == 2
    assert message in " ".join(done.text.split())

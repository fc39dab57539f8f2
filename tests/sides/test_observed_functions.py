"""What a function does beside returning: it prints, warns, raises and changes its arguments."""

import json

import pytest

SIDE = """
import warnings
from scipy.stats import ttest_ind

def f(x):
    if x["does"] == "update":
        {update}
    if x["does"] == "refuse":
        raise ValueError({message!r})
    if x["does"] == "warn":
        {warn}
    if x["does"] == "test":
        result = ttest_ind([1, 2, 3], [2, 3, 5])
        vars(result)["df"] += {more}
        return result
    return 1
"""
LEGACY = {"update": "x['n'] = 1", "message": "too low", "warn": "warnings.warn('old')", "more": 0}
REWRITE = {"update": "pass", "message": "too high", "warn": "pass", "more": 1}


def places(report):
    return [
        [(found["output"], found["path"]) for found in case["differences"]]
        for case in report["cases"]
    ]


def test_faults_beside_the_result_are_notes_until_they_are_observed(project):
    cases = [{"does": does} for does in ("update", "refuse", "test", "warn", "nothing")]
    suite = 'rejects = ["ValueError"]\nisolation = "worker"'
    project.functions("", "", suite, cases=cases)
    project.write("old.py", SIDE.format(**LEGACY))
    project.write("new.py", SIDE.format(**REWRITE))
    unseen = project.run("--repeats", "1")
    assert unseen.code == 0
    notes = " ".join(notice["text"] for notice in unseen.report["notices"])
    for name in ("arguments", "errors", "types", "stderr"):
        assert f'add observe = ["{name}"]' in notes

    project.edit("harness.toml", "rejects", 'observe = "all"\nrejects')
    seen = project.run("--repeats", "1")
    assert seen.code == 1
    update, refuse, test, warn, nothing = places(seen.report)
    assert (update, nothing) == ([("(arguments)", "$.json")], [])
    assert test == [("(types)", '$["(attributes)"].df')]
    assert [output for output, _ in refuse + warn] == ["(error)", "(stderr)"]


@pytest.mark.parametrize("isolation", ["case", "worker"])
def test_each_case_has_all_that_it_printed_and_its_warnings_without_their_place(project, isolation):
    body = """
        print("out", x); os.write(2, b"raw\\n"); print("err", file=sys.stderr)
        warnings.warn("going", DeprecationWarning)
        return x
    """
    suite = f'observe = ["stderr"]\nisolation = "{isolation}"\nbaseline = "snapshot"'
    project.functions("", "", suite, cases=[1, 2])
    project.function("old", body, "import warnings; print('loading')")
    project.function("new", body, "import warnings\n\n\n")
    assert project.harness("freeze").code == 0
    stored = sorted(path.read_text() for path in project.root.glob("frozen/**/*stderr*"))
    assert stored == [f"out {x}\nraw\nerr\nDeprecationWarning: going\n" for x in (1, 2)]
    assert project.run().code == 0


def test_arguments_are_paired_by_their_place_in_the_case(project):
    project.write("old.py", "def f(x):\n x['items'].sort(); x['seen'].pop('a', 0)")
    project.write("new.py", "def f(seen, *, items):\n items.sort(); seen.clear()")
    project.lines(*({"items": [2, 1], "seen": seen} for seen in ({"a": 1}, {"a": 1, "b": 2})))
    project.configure("""
        corpus = "cases.jsonl"
        observe = ["arguments"]
        legacy = { function = "old:f", args = ["{json}"] }
        rewrite = { function = "new:f", args = ["{json.seen}"], kwargs.items = "{json.items}" }
    """)
    assert places(project.run().report) == [[], [("(arguments)", "$.json.seen.b")]]


def test_spread_and_repeated_arguments_keep_their_changes_apart(project):
    project.write("old.py", "def f(*args, **kwargs): return 1")
    project.write(
        "new.py",
        """
        def f(first, second, built, again, *, key):
            second[0] = 1.0; built.add(3); again.add(4); key.append(None)
            return 1
        """,
    )
    project.lines({"args": [[1], [1]], "kwargs": {"key": []}, "s": [1]})
    built = '{ "$call" = "builtins:set", args = ["{json.s}"] }'
    project.configure(f"""
        corpus = "cases.jsonl"
        observe = "all"
        legacy.function = "old:f"
        rewrite.function = "new:f"
        args = ["{{*json.args}}", {built}, {built}]
        kwargs = "{{json.kwargs}}"
    """)
    found = project.run().report["cases"][0]["differences"]
    assert [json.dumps(each["rewrite"], sort_keys=True) for each in found] == [
        '{"args": {"1": [1.0]}, "kwargs": {"key": [null]}, "s": [1, 3]}',
        "[1, 4]",
    ]


def test_what_is_written_to_a_buffer_or_cannot_be_pickled_is_a_change(project):
    project.functions("return 1", "x['a'].append(lambda: 0); return 1", 'observe = "all"')
    project.lines({"a": []})
    assert places(project.run().report) == [[("(arguments)", "$.json")]]
    project.function("new", "x.write('text'); return 1")
    project.edit("harness.toml", '"{json}"', '{ "$call" = "io:StringIO" }')
    [found] = project.run().report["cases"][0]["differences"]
    assert found["rewrite"] == "text"


def test_types_tell_what_json_loses_and_never_the_name_of_a_class(project):
    pairs = {
        "(1, 2)": "[1, 2]",
        "{1: 0}": "{'1': 0}",
        "[Decimal('0.5')]": "[0.5]",
        "date(2020, 1, 2)": "'2020-01-02'",
        "b'ab'": "'ab'",
        "type('D', (dict,), {'__init__': lambda self: setattr(self, 'n', 1)})()": "{}",
        "[{'a': (1,)}, {'a': (2,)}]": "[{'a': (1,)}, {'a': [2]}]",
        "namedtuple('A', 'a')(1)": "namedtuple('B', 'a')(1)",
        "make_dataclass('A', 'a')(1)": "SimpleNamespace(a=1)",
    }
    before = """
        from collections import namedtuple
        from dataclasses import make_dataclass
        from datetime import date
        from decimal import Decimal
        from types import SimpleNamespace
    """
    project.functions("", "", 'observe = "all"', cases=range(len(pairs)))
    for module, values in (("old", pairs), ("new", pairs.values())):
        project.function(module, f"return [{', '.join(values)}][x]", before)
    outputs = [{output for output, _ in case} for case in places(project.run().report)]
    assert outputs == [{"(types)"}] * 7 + [set()] * 2


@pytest.mark.parametrize("isolation", ["case", "worker"])
def test_a_variable_of_the_case_is_there_when_the_function_is_imported(project, isolation):
    both = "".join(f'{side}.env.RATE = "{{json}}"\n' for side in ("legacy", "rewrite"))
    project.functions("return str(x)", "", f'{both}isolation = "{isolation}"', cases=[1, 1, 2])
    project.function("new", "return RATE", "RATE = os.environ.get('RATE', 'unset')")
    assert project.run().code == 0

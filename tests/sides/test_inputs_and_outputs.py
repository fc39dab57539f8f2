"""What a side is given, and what is taken from it."""

import pytest

from tests.support.scratch import FUNCTION_SUITE


def seen_by_rewrite(project, *arguments):
    """The rewrite's JSON result for the first case, read from a difference with the legacy's 0."""
    done = project.run(*arguments)
    assert done.code == 1, done.text
    return done.report["cases"][0]["differences"][0]["rewrite"]


def test_placeholders_in_a_command(project):
    project.lines({"id": "c 1", "word": "{seed} $HOME", "deep": {"list": [7, [8]]}})
    project.write(
        "new.py", "import json, sys; print(json.dumps([*sys.argv[1:], sys.stdin.read()]))"
    )
    project.configure("""
        corpus = "cases.jsonl"
        result = "out.json"
        legacy.command = "echo 0"
        rewrite.command = "{python} new.py {case} -s={seed} {json.word} {json.deep.list.1} {other}"
        rewrite.stdin = "<{json.deep}>"
    """)
    assert seen_by_rewrite(project) == [
        *("c 1", "-s=42", "{seed} $HOME", "[8]", "{other}"),
        '<{"list": [7, [8]]}>',
    ]


def test_placeholders_keep_their_type_in_a_function(project):
    project.functions("return 0", "", cases=[{"n": 1.5, "none": None}])
    project.write("new.py", "class Maker:\n def f(self, *args, **kwargs): return [args, kwargs]")
    project.configure(
        FUNCTION_SUITE.replace("new:f", "new:Maker().f")
        + 'rewrite.args = ["{json.n}", "n={json.n}", ["{seed}"], 0.25]\n'
        + 'rewrite.kwargs = { missing = "{json.none}" }'
    )
    assert seen_by_rewrite(project) == [[1.5, "n=1.5", [42], 0.25], {"missing": None}]


def test_a_missing_field_names_the_nearest(project):
    project.functions("return x", "return x", cases=[{"reference": 1}])
    project.configure(FUNCTION_SUITE.replace("{json}", "{json.referense}"))
    done = project.run()
    assert done.cause == "replay_error"
    assert "did you mean `reference`?" in done.text


@pytest.mark.parametrize("isolation", ["case", "worker"])
def test_pins_and_seeds(project, isolation):
    names = ["PYTHONHASHSEED", "HARNESS_SEED", "TZ", "LC_ALL", "OMP_NUM_THREADS"]
    body = f"return [[os.environ[name] for name in {names}], random.random(), numpy.random.rand()]"
    project.functions("return 0", "", f'isolation = "{isolation}"', top="seed = 7", cases=[1, 2])
    project.function("new", body, "import numpy")
    done = project.run("--jobs", "1", env={"TZ": "Asia/Tokyo", "OMP_NUM_THREADS": "8"})
    pinned = [["7", "7", "UTC", "C.UTF-8", "1"], 0.32383276483316237, 0.07630828937395717]
    assert [case["differences"][0]["rewrite"] for case in done.report["cases"]] == [pinned] * 2


def test_return_values_are_understood(project):
    project.functions("return 0", "", cases=[1])
    before = """
        import dataclasses, numpy
        @dataclasses.dataclass
        class Point:
            x: object
        class Model:
            def model_dump(self): return {"m": (1, 2)}
    """
    value = "[Point({'b', 'a'}), Model(), numpy.eye(1), {numpy.int64(3): numpy.bool_(True)}]"
    project.function("new", f"return {value}", before)
    assert seen_by_rewrite(project) == [{"x": ["a", "b"]}, {"m": [1, 2]}, [[1.0]], {"3": True}]


def test_any_other_return_value_is_an_error(project):
    project.functions("return object()", "return [object()]")
    done = project.run()
    assert done.cause == "replay_error"
    assert "cannot be stored (it holds a builtins.object at $[0]" in done.text


def test_an_async_function_is_awaited(project):
    project.functions("return x", "")
    project.write("new.py", "async def f(x): return x")
    assert project.run().code == 0


def test_the_corpus_is_never_written_to(project):
    original = project.write("elsewhere.txt", "linked")
    project.write("in/case/a.txt", "a")
    (project.root / "in/case/link.txt").symlink_to(original)
    spoil = "r = sorted(p.read_text() for p in Path(x).iterdir())\n"
    spoil += "for p in Path(x).iterdir(): p.write_text('spoilt')\nreturn r"
    project.functions(spoil, spoil + " + []")
    project.configure(FUNCTION_SUITE.replace("cases.jsonl", "in").replace("{json}", "{input}"))
    assert project.run().code == 0
    assert (project.read("in/case/a.txt"), original.read_text()) == ("a", "linked")


def test_a_job_that_updates_its_data_in_place(project):
    project.write("in/case/ledger.txt", "a\n")
    project.write("in/case/old.txt", "to delete")
    project.write("new.sh", "echo c >> ledger.txt; rm old.txt")
    project.configure("""
        corpus = "in"
        in_place = true
        legacy = { command = ["sh", "-c", "echo b >> ledger.txt"], cwd = "{output}" }
        rewrite = { command = ["sh", "{root}/new.sh"], cwd = "{output}" }
    """)
    groups = project.run().report["groups"]
    assert {(g["output"], g["kind"]) for g in groups} == {
        ("ledger.txt", "changed"),
        ("old.txt", "removed"),
    }


def test_scratch_paths_and_cwd_do_not_count(project):
    body = "print(sys.argv[1], out / 'a', os.environ['TMPDIR'], os.getcwd() + '/b')"
    project.commands(body, body, 'legacy.cwd = "a"\nrewrite.cwd = "b"')
    for folder, name in (("a", "old.py"), ("b", "new.py")):
        project.write(f"{folder}/{name}", project.read(name))
    assert project.run().code == 0


def test_stderr_and_a_functions_prints_are_not_compared(project):
    noisy = "print('x' * 200_000); os.write(1, b'\\0' * 9); print(time.time(), file=sys.stderr)"
    project.functions("return x", f"{noisy}\nreturn x", 'isolation = "worker"')
    assert project.run().code == 0


def test_a_side_has_its_own_path(project):
    project.functions("", "")
    project.configure(
        FUNCTION_SUITE.replace("old:f", "app:f").replace("new:f", "app:f")
        + 'legacy.cwd = "v1"\nrewrite.pythonpath = ["v2"]'
    )
    project.function("v1/app", "return 0")
    project.function("v2/app", "return [os.path.basename(os.path.dirname(__file__))]")
    assert seen_by_rewrite(project) == ["v2"]
    assert "rewrite was loaded from v2/app.py" in project.harness("run").stdout


def test_the_fields_of_a_subclass_and_of_a_record_are_stored(project):
    before = """
        import numpy, pydantic
        class Line(pydantic.BaseModel): pass
        class Discounted(Line): discount: int
        class Order(pydantic.BaseModel): line: Line
    """
    project.functions("", "", cases=[1])
    for module, discount, name in (("old", 10, "debit"), ("new", 90, "credit")):
        record = f"numpy.array([(1,)], [('{name}', 'i4')])"
        body = f"return {{'o': Order(line=Discounted(discount={discount})), 'r': {record}}}"
        project.function(module, body, before)
    paths = {found["path"] for found in project.run().report["cases"][0]["differences"]}
    assert paths == {"$.o.line.discount", "$.r.debit", "$.r.credit"}


def test_a_numpy_time_is_not_stored_without_its_unit(project):
    body = "import numpy; return [numpy.timedelta64(5, '%s')]"
    project.functions(body % "ns", body % "M", cases=[1])
    done = project.run()
    [found] = done.report["cases"][0]["differences"]
    assert done.cause == "logic_fidelity_gap"
    assert (found["legacy"], found["rewrite"]) == (5e-9, "5 months")


def test_a_link_to_a_folder_among_the_outputs(project):
    link = "print(x); (out / 'data').symlink_to(os.environ['TMPDIR'])"
    project.commands(link, link + " ")
    assert project.run().cause == "output_unreadable"


@pytest.mark.parametrize(
    ("case", "update", "cause"),
    [
        ("a.txt", "echo b >> $0", "replay_error"),
        ("a/b/c.txt", "echo b >> $0/b/c.txt", "replay_error"),
        ("a/b/c.txt", "rm $0/b/c.txt", "replay_error"),
        ("a/b/c.txt", "touch $0/lock; rm $0/lock", None),
        ("a/b/c.txt", "grep -r b $0 || true", None),
    ],
)
def test_a_job_in_place_that_updates_the_other_copy(project, case, update, cause):
    project.write(f"in/{case}", "a\n")
    rewrite = f'rewrite.command = ["sh", "-c", "{update}", "{{input}}"]'
    project.configure(f'corpus = "in"\nin_place = true\nlegacy.command = "true"\n{rewrite}')
    done = project.run()
    assert (done.cause, "updated {input}" in done.text) == (cause, bool(cause))


@pytest.mark.parametrize("isolation", ["case", "worker"])
def test_a_file_that_a_function_leaves_open(project, isolation):
    body = "f.file = open(f'{x}/total.txt', 'w'); f.file.write('%d'); return 'done'"
    project.functions(body % 100, body % 999, f'isolation = "{isolation}"', cases=[1])
    project.edit("harness.toml", "{json}", "{output}")
    (found,) = project.run().report["cases"][0]["differences"]
    assert (found["legacy"], found["rewrite"]) == ("100", "999")

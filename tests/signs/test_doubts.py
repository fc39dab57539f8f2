"""Each doubt, on a set-up that earns it and on a sound one beside it."""

import subprocess
import sys
import venv

import pytest

from tests.support.scratch import clean_environment

STRICT = "strict = true"
FIVE = (1, 2, 3, 4, 5)
REFUSING = "if x > {}: raise ValueError\nreturn x"


def doubts(done):
    return {each["name"]: each["text"] for each in done.report["notices"] if "name" in each}


def only_doubt(project, name):
    """Its text, once a strict run is seen to raise it and no other."""
    done = project.run("--strict")
    assert (done.code, list(doubts(done))) == (3, [name]), done.text
    assert done.cause == "nothing_compared"
    return doubts(done)[name]


def is_sound(project):
    done = project.run("--strict")
    assert (done.code, doubts(done)) == (0, {}), done.text
    return True


def shell(project, script, suite="", **more):
    """Both sides run the script, with the case's file as $1 and the output folder as $2."""
    for side in ("old", "new"):
        project.write(f"{side}.sh", script)
    project.lines(1, 2, 3)
    calls = 'legacy.command = "sh {root}/old.sh {input} {output}"\n'
    calls += calls.replace("legacy", "rewrite").replace("old", "new")
    project.configure(f'corpus = "cases.jsonl"\n{calls}{suite}', **more)


def test_a_doubt_is_a_note_until_strict_and_can_be_answered(project):
    project.functions("return 0", "return 0")
    done = project.run()
    assert (done.code, done.report["notices"][0]["level"]) == (0, "note")
    assert done.stdout.count("constant_output in s: the baseline gave the same outputs") == 1
    project.functions("return 0", "return 0", top=STRICT)
    assert project.run().code == 3
    project.functions("return 0", "return x - 1", top=STRICT)
    done = project.run()
    assert (done.code, done.causes["1"]) == (1, "nothing_compared")
    project.functions("return 0", "return 0", 'no_doubt = { constant_output = "always 0" }')
    assert is_sound(project)


@pytest.mark.parametrize(
    ("answer", "complaint"),
    [('constant = "x"', "did you mean `constant_output`?"), ('unused_rule = " "', "has no reason")],
)
def test_an_answer_needs_a_real_doubt_and_a_reason(project, answer, complaint):
    project.functions("return x", "return x", f"no_doubt = {{ {answer} }}")
    done = project.run()
    assert (done.code, complaint in done.stderr) == (2, True)


def test_outputs_that_often_repeat_are_not_constant(project):
    project.functions("return x > 4", "return x > 4", cases=FIVE)
    assert is_sound(project)


def test_an_ignored_output_does_not_make_a_constant_one_vary(project):
    rules = '[[rule]]\noutput = "run.log"\ncompare = "ignore"\nwhy = "a log"'
    shell(project, "echo done; cat $1 > $2/run.log", rules=rules)
    assert "all 3 cases" in only_doubt(project, "constant_output")


def test_unchanged_input(project):
    in_place = "in_place = true\nresult = false"
    shell(project, "cp $2/case.json $2/t; mv $2/t $2/case.json", in_place)
    for number in (1, 2, 3):
        project.write(f"cases/{number}/case.json", str(number))
    project.edit("harness.toml", "cases.jsonl", "cases")
    assert "neither side changed" in only_doubt(project, "unchanged_input")
    for side in ("old", "new"):
        project.write(f"{side}.sh", "if grep -q 3 $2/case.json; then echo 4 > $2/case.json; fi")
    assert is_sound(project)


def test_unchanged_input_of_lines(project):
    shell(project, "cp $2/case.json $2/t; mv $2/t $2/case.json", "in_place = true")
    assert "neither side changed" in only_doubt(project, "unchanged_input")


@pytest.mark.parametrize(
    ("script", "evidence"),
    [
        ("cat $1; echo a > $1.out", "wrote case.json.out in the folder of {input}"),
        ("cat $1; echo a >> $1", "wrote case.json in the folder of {input}"),
        ("cat $1; echo a > $2.txt", "wrote output.txt beside the folder {output}"),
        ("cat $1; mkdir -p .cache; test -e .cache/a || echo a > .cache/a", ".cache/a changed"),
    ],
)
def test_wrote_elsewhere(project, script, evidence):
    shell(project, script)
    assert evidence in only_doubt(project, "wrote_elsewhere")


def test_the_harness_own_log_and_a_tools_cache_are_not_written_elsewhere(project):
    project.write("target/CACHEDIR.TAG", "Signature")
    shell(project, "cat $1; echo a > $TMPDIR/a; echo a > target/a; echo a >> run.log", top=STRICT)
    with (project.root / "run.log").open("a"):
        assert is_sound(project)


def test_a_side_that_loads_nothing_of_its_own(project):
    project.write("new/fast.py", "")
    project.functions("return x", "return x", 'rewrite.pythonpath = ["new"]')
    assert "rewrite loaded no file from its `pythonpath`" in only_doubt(project, "shared_code")
    project.functions("return x", "return x", 'rewrite.sources = ["new"]')
    assert "rewrite loaded no file from its `sources`" in only_doubt(project, "shared_code")
    project.function("new", "if x == 3: import fast\nreturn x")
    project.edit("harness.toml", "rewrite.sources", 'rewrite.pythonpath = "new"\nrewrite.sources')
    assert is_sound(project)


@pytest.mark.parametrize("kind", ["functions", "commands"])
def test_a_module_hidden_by_a_namesake(project, kind):
    body = "import prices, extra\n" + ("return x" if kind == "functions" else "print(x)")
    for name in ("prices.py", "lib/prices.py", "lib/extra.py"):
        project.write(name, "")
    getattr(project, kind)(body.replace(", extra", ""), body, 'rewrite.pythonpath = ["lib"]')
    text = only_doubt(project, "shared_code")
    assert "rewrite loaded prices.py, which hides lib/prices.py" in text
    (project.root / "lib/prices.py").unlink()
    assert is_sound(project)


def test_a_ref_that_is_the_work_trees_own_commit(project):
    project.functions("return x", "return x", 'legacy.ref = "main"')
    project.edit("harness.toml", "old:f", "new:f")
    project.write("README.md", "a")
    project.commit("Start")
    project.write("README.md", "b")
    assert "`main`, which is the work tree's own commit" in only_doubt(project, "shared_code")
    project.function("new", "return +x")
    assert is_sound(project)


def test_a_ref_at_origin_that_is_the_work_trees_own_commit(project):
    project.functions("return x", "return x", 'legacy.ref = "stable"')
    project.edit("harness.toml", "old:f", "new:f")
    project.commit("Start")
    project.git("update-ref", "refs/remotes/origin/stable", "HEAD")
    assert "`stable`, which is the work tree's own commit" in only_doubt(project, "shared_code")


@pytest.mark.parametrize(
    ("body", "code", "cause"),
    [
        ("return x", 3, "same_code"),
        ("os.environ.get('ENGINE'); return x", 0, None),
        ("import typer; return x", 3, "nothing_compared"),
    ],
)
def test_sides_that_differ_only_in_env(project, body, code, cause):
    project.functions(body, body, 'rewrite.env.ENGINE = "new"', top=STRICT)
    project.edit("harness.toml", "new:f", "old:f")
    done = project.run()
    assert (done.code, done.cause) == (code, cause), done.text


def test_mostly_refused(project):
    project.functions(*[REFUSING.format(2)] * 2, 'rejects = ["ValueError"]', cases=FIVE)
    assert "refused 3 of 5 cases" in only_doubt(project, "mostly_refused")
    selected = project.run("--strict", "--case", "5")
    assert (selected.code, "refused every case of s that was run here" in selected.stdout) == (
        0,
        True,
    )
    project.functions(*[REFUSING.format(3)] * 2, 'rejects = ["ValueError"]', cases=FIVE)
    assert is_sound(project)


def test_a_traceback_under_an_ok_code(project):
    project.commands(*["print(x); 1 / (x - 2)"] * 2, "ok_codes = [0, 1]")
    assert "printed a traceback with code 1" in only_doubt(project, "mostly_refused")


@pytest.mark.parametrize("word", ["{txet}", "{Input}", "{ case }", "{jsno.a}", "{out_dir}"])
def test_unknown_placeholder(project, word):
    shell(project, "cat $1")
    project.edit(
        "harness.toml",
        '"sh {root}/new.sh {input} {output}"',
        f'["sh", "new.sh", "{{input}}", "{word}"]',
    )
    assert f"{word} is not a placeholder" in only_doubt(project, "unknown_placeholder")


def test_other_braces_are_no_placeholders(project):
    shell(project, "cat $1")
    project.edit("harness.toml", "{output}", "{print} {next} ${txet} {name} {0} {}")
    assert is_sound(project)


@pytest.mark.parametrize(
    ("rule", "evidence"),
    [
        ('path = ["total", "totl"]', "path `totl` matches nothing"),
        ('output = "*.csv"', "output `*.csv` matches nothing"),
        ('column = "total"', "column `total` matches nothing"),
        ('output = "a.bin"', "`epsilon` applies to none of its outputs"),
        ('suite = "t"', "suite `t` matches nothing"),
    ],
)
def test_unused_rule(project, rule, evidence):
    script = """echo "{\\"total\\": $(cat $1)}" > $2/a.json; echo a > $2/a.bin"""
    shell(project, script, rules=f'[[rule]]\n{rule}\nepsilon = 1\nwhy = "noise"')
    assert f"tolerances.toml:2: {evidence}" in only_doubt(project, "unused_rule")
    assert project.run("--strict", "--case", "1").code == (3 if "suite" in rule else 0)


def test_a_rule_is_used_if_one_case_of_one_side_has_its_place(project):
    rules = '[[rule]]\npath = "took"\ncompare = "ignore"\nwhy = "time"\n'
    rules += '[[rule]]\npath = "extra"\nallow = "added"\nwhy = "may come"'
    project.functions(
        "return {'x': x}", "return {'x': x} | ({'took': 1} if x == 3 else {})", rules=rules
    )
    assert is_sound(project)


@pytest.mark.parametrize("missed", ["C.TXT", "more/c.txt"])
def test_skipped_files(project, missed):
    shell(project, "cat $1", 'cases = "*.txt"')
    project.edit("harness.toml", "cases.jsonl", "cases")
    for name in ("a.txt", "b.txt", "README.md", missed):
        project.write(f"cases/{name}", name)
    assert f"misses 1 file, such as cases/{missed}" in only_doubt(project, "skipped_files")
    other = project.read("harness.toml").partition("[suite.s]")[2].replace("*.txt", missed)
    project.write("harness.toml", f"{project.read('harness.toml')}[suite.t]{other}")
    assert is_sound(project)


def test_shards_leave_counting_to_merge_and_the_gate(project, tmp_path):
    rules = '[[rule]]\npath = "gone"\ncompare = "exact"'
    project.functions("return 0", "return 0", cases=FIVE, top=STRICT, rules=rules)
    project.harness("lock")
    base = project.commit("Start")
    shards = [tmp_path / f"{n}.json" for n in (1, 2)]
    for n, path in enumerate(shards, 1):
        assert project.harness("run", "--shard", f"{n}/2", "--json", path).code == 0
    whole = project.run()
    assert project.harness("merge", *shards, "--json", tmp_path / "all.json").code == 3
    gated = project.reported("gate", "--base", base, "--from", tmp_path / "all.json")
    assert (gated.code, doubts(gated)) == (3, doubts(whole))
    assert set(doubts(whole)) == {"constant_output", "unused_rule"}


def test_as_tests_has_one_test_more_under_strict(project):
    project.functions("return 0", "return 0", top=STRICT)
    project.write("test_s.py", "import harness\ntest_s = harness.as_tests()")
    command = [sys.executable, "-m", "pytest", "-q", "-k", "doubts or 1"]
    options = {"cwd": project.root, "env": clean_environment(), "encoding": "utf-8"}
    printed = subprocess.run(command, stdout=subprocess.PIPE, **options).stdout
    assert "constant_output in s" in printed
    assert "1 failed, 1 passed" in printed


@pytest.mark.parametrize(
    ("new", "words"),
    [
        ("[suite.s]", "`strict` was dropped"),
        (f'{STRICT}\n[suite.s]\nno_doubt.unused_rule = "x"', "`no_doubt`"),
    ],
)
def test_the_gate_calls_less_strictness_a_loosening(project, new, words):
    project.functions("return x", "return x", top=STRICT)
    project.harness("lock")
    base = project.commit("Start")
    project.edit("harness.toml", f"{STRICT}\n[suite.s]", new)
    project.commit("Relax")
    done = project.harness("gate", "--base", base)
    assert (done.code, words in done.stdout) == (1, True), done.text


def test_a_hidden_timestamp_does_not_make_a_constant_output_vary(project):
    rules = '[[rule]]\npath = "at"\ncompare = "ignore"\nwhy = "the clock"'
    project.functions(*["return {'total': 0, 'at': time.time()}"] * 2, rules=rules)
    assert "all 3 cases" in only_doubt(project, "constant_output")
    project.functions(*["return {'total': x, 'at': time.time()}"] * 2, rules=rules)
    assert is_sound(project)


@pytest.mark.parametrize(
    ("body", "suite", "doubt"),
    [
        ("Path('report.txt').write_text('a'); return x", "", "wrote_elsewhere"),
        ("return x", 'legacy.pythonpath = ["lib"]', "shared_code"),
        ("return 0", "", "constant_output"),
    ],
)
def test_freeze_raises_legacys_doubts(project, body, suite, doubt):
    project.write("lib/unused.py", "")
    project.functions(body, "return x", f'baseline = "snapshot"\n{suite}', top=STRICT)
    done = project.harness("freeze")
    assert (done.code, f"{doubt} in s" in done.stderr) == (3, True)
    assert not (project.root / "frozen/snapshots").exists()
    project.edit("harness.toml", STRICT, "")
    done = project.harness("freeze")
    assert (done.code, f"note: {doubt} in s" in done.stdout) == (0, True)


def frozen_in_doubt(project, suite=""):
    settings = f'baseline = "snapshot"\nobserve = "all"\n{suite}'
    project.functions("Path('report.txt').write_text('a'); return x", "return x", settings)
    assert project.harness("freeze").code == 0


def test_a_snapshot_keeps_its_doubt_until_it_is_frozen_without(project):
    frozen_in_doubt(project)
    assert "3 unchanged" in project.harness("freeze").stdout
    assert "when it was frozen, report.txt changed" in only_doubt(project, "wrote_elsewhere")
    project.function("old", "return x  # writes nothing")
    assert "1 refreshed" in project.harness("freeze", "--case", "1").stdout
    assert only_doubt(project, "wrote_elsewhere")
    assert "2 refreshed" in project.harness("freeze").stdout
    assert is_sound(project)


def test_a_snapshot_s_doubt_needs_its_answer_for_as_long_as_it_lasts(project):
    frozen_in_doubt(project, 'no_doubt = { wrote_elsewhere = "a log" }')
    assert is_sound(project)
    project.edit("harness.toml", "no_doubt", "# no_doubt")
    assert only_doubt(project, "wrote_elsewhere")


def test_the_gate_sees_a_doubt_dropped_by_freezing_the_rewrite(project):
    frozen_in_doubt(project)
    project.harness("lock")
    base = project.commit("Start")
    project.harness("freeze", "--from-rewrite", "--reason", "no more doubt")
    done = project.harness("gate", "--base", base)
    assert (done.code, "a legacy side in doubt" in done.stdout) == (1, True)


def test_a_snapshot_keeps_no_doubt_that_a_run_can_judge_afresh(project):
    project.write("lib/unused.py", "")
    suite = 'baseline = "snapshot"\nobserve = "all"\nrewrite.pythonpath = ["lib"]'
    project.functions("return x > 3", "return x > 3", suite)
    assert "constant_output" in project.harness("freeze").stdout
    assert "doubts" not in project.read("frozen/snapshots/s/manifest.json")


@pytest.mark.parametrize("baseline", ["live", "snapshot"])
def test_files_left_alone_in_place_do_not_make_a_constant_output_vary(project, baseline):
    suite = f'in_place = true\nobserve = "all"\nbaseline = "{baseline}"'
    shell(project, "echo started > $2/log.txt", suite)
    project.harness("freeze")
    assert only_doubt(project, "constant_output")


def test_nor_does_a_folder_s_path_or_a_file_named_after_the_case(project):
    shell(project, "echo processed $1; echo head > $2/report_$(basename $1).txt")
    project.edit("harness.toml", "cases.jsonl", "cases")
    for name in ("a", "b", "c"):
        project.write(f"cases/{name}/in.txt", name)
    assert only_doubt(project, "constant_output")


def test_a_rewrite_that_became_legacys_call_under_snapshots(project):
    project.functions("return x", "return -x", 'baseline = "snapshot"\nobserve = "all"')
    project.harness("freeze")
    project.edit("harness.toml", "new:f", "old:f")
    assert "the very same call as legacy" in only_doubt(project, "shared_code")
    project.edit("harness.toml", "version = 1", f"version = 1\n{STRICT}")
    assert project.harness("freeze", "--from-rewrite", "--reason", "cut over").code == 0
    assert is_sound(project)


def test_echoing_the_inputs_name_does_not_make_a_constant_output_vary(project):
    shell(project, "echo processed $1")
    project.edit("harness.toml", "cases.jsonl", "cases")
    for name in ("a", "b", "c"):
        project.write(f"cases/{name}.txt", name)
    assert "all 3 cases" in only_doubt(project, "constant_output")


def test_a_rewrite_that_is_a_stale_installed_copy(project):
    project.functions(
        "return x", "import fast; return x", 'rewrite.env.PYTHONPATH = "site-packages"'
    )
    project.write("site-packages/fast.py", "old = 1")
    project.write("src/fast.py", "new = 22")
    assert "differs from src/fast.py" in only_doubt(project, "shared_code")
    project.write("src/fast.py", "old = 1")
    assert is_sound(project)


def test_a_file_written_in_a_cwd_above_the_project(project):
    shell(project, "cat $1; echo a > report.txt", 'legacy.cwd = ".."\nrewrite.cwd = ".."')
    (project.root.parent / ".git").mkdir()
    assert "../report.txt changed" in only_doubt(project, "wrote_elsewhere")


def test_a_pipe_that_no_shell_acts_on(project):
    project.write("prepare.sh", "cat $1")
    project.lines(1, 2)
    side = '{}.command = ["sh", "prepare.sh", "{{input}}", "|", "{}"]\n'
    project.configure(
        'corpus = "cases.jsonl"\n' + side.format("legacy", "a") + side.format("rewrite", "b")
    )
    assert "no shell acts on `|`" in only_doubt(project, "shared_code")


def test_sources_that_are_run_as_a_program_raise_no_doubt(project):
    project.write("tool/cli.py", "import sys; print(sys.argv[1])")
    adapter = "import subprocess as s; return s.getoutput(f'{sys.executable} tool/cli.py {x}')"
    project.functions("return str(x)", adapter, 'rewrite.sources = ["tool"]')
    assert is_sound(project)


def test_a_default_path_that_legacy_does_not_need_raises_no_doubt(project):
    project.write("lib/unused.py", "")
    project.functions("return x", "return x", top='legacy.pythonpath = ["lib"]')
    assert is_sound(project)
    project.function("old", "import new; return new.f(x)")
    assert "legacy loaded no file from its `pythonpath`" in only_doubt(project, "shared_code")


def test_what_a_database_reader_leaves_beside_its_input_raises_no_doubt(project):
    shell(project, "cat $1; touch $1-shm $1-wal")
    assert is_sound(project)


def test_echoing_a_lines_id_does_not_make_a_constant_output_vary(project):
    cases = [{"id": name, "price": n} for n, name in enumerate("abc")]
    project.functions(*["return {'id': x['id'], 'total': 0}"] * 2, cases=cases)
    assert "all 3 cases" in only_doubt(project, "constant_output")


def test_an_ignored_log_is_no_change_in_place(project):
    rules = '[[rule]]\noutput = "*.log"\ncompare = "ignore"\nwhy = "a log"'
    shell(project, "echo none > $2/job.log", "in_place = true", rules=rules)
    assert "neither side changed" in only_doubt(project, "unchanged_input")


def test_a_crash_that_passes_for_a_refusal(project):
    suite = "rejects = [1]\nobserve = []"  # With its message in sight, the crash is a difference.
    project.commands("print(x); sys.exit(x == 1)", "print(x); x == 1 and sys.exti(1)", suite)
    assert "rewrite crashed with AttributeError" in only_doubt(project, "mostly_refused")


def test_a_rewrite_that_imports_legacys_module_for_its_own(project):
    for name in ("before/core.py", "after/core.py", "after/api.py"):
        project.write(name, "import subprocess")
    sources = 'legacy.sources = ["before"]\nrewrite.sources = ["after"]'
    project.functions(
        "import before.core; return x", "import after.api, before.core; return x", sources
    )
    assert "legacy's before/core.py, and never its own after/core.py" in only_doubt(
        project, "shared_code"
    )
    project.function("new", "import after.core; return x")
    assert is_sound(project)


def test_an_installed_release_that_the_work_tree_hides(project):
    environment = project.root / "env"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    project.functions("return x", "return x", 'legacy.interpreter = "env/bin/python"')
    project.edit("harness.toml", "old:f", "new:f")
    assert is_sound(project)
    (next(environment.glob("lib/*/site-packages")) / "new.py").touch()
    assert "legacy loaded new.py, which hides its installed one" in only_doubt(
        project, "shared_code"
    )


def test_two_environments_that_hold_the_same_release(project):
    for name in ("before", "after"):
        venv.create(project.root / name, symlinks=True)
    before, after = (
        next(project.root.glob(f"{name}/lib/*/site-packages")) for name in ("before", "after")
    )
    for packages in (before, after):
        (packages / "library.py").write_text("def f(x): return x")
    project.lines(1, 2, 3)
    project.configure("""
        corpus = "cases.jsonl"
        legacy = { function = "library:f", interpreter = "before/bin/python" }
        rewrite = { function = "library:f", interpreter = "after/bin/python" }
        args = ["{json}"]
    """)
    assert "both environments hold the same code" in only_doubt(project, "shared_code")
    (after / "library-2.0.dist-info").mkdir()
    assert is_sound(project)
    (after / "library-2.0.dist-info").rmdir()
    (after / "library.py").write_text("def f(y): return y")
    assert is_sound(project)


def test_fixtures_that_no_case_uses(project):
    request = {"method": "GET", "url": "http://api.invalid/"}
    exchange = {"request": request, "responses": [{"status": 200, "text": "a"}]}
    project.write("api.json", {"version": 1, "exchanges": [exchange]})
    body = "import urllib.request as web\nif x == {}: web.urlopen('http://api.invalid/')\nreturn x"
    project.functions(body.format(9), body.format(9), 'fixtures = "api.json"')
    assert only_doubt(project, "unused_fixtures")
    project.functions(body.format(2), body.format(2), 'fixtures = "api.json"')
    assert is_sound(project)

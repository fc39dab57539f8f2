"""Runs in which nothing sound was compared. None may pass, and each must say why."""

import os

import pytest

from tests.scratch import FUNCTION_SUITE

BOTH_KINDS = pytest.mark.parametrize("kind", ["functions", "commands"])


@BOTH_KINDS
def test_a_crash_on_both_sides(project, kind):
    getattr(project, kind)("1 / 0", "1 / 0  # the same crash")
    done = project.run()
    assert (done.code, done.cause) == (3, "replay_error")
    assert "ZeroDivisionError" in done.text
    assert "`rejects`" in done.text


@BOTH_KINDS
def test_a_hang(project, kind):
    getattr(project, kind)("time.sleep(99)", "time.sleep(98)", "timeout = 0.4", cases=[1])
    done = project.run()
    assert (done.code, done.cause) == (3, "replay_error")
    assert "legacy did not finish within 0.4 s" in done.text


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


@pytest.mark.parametrize(
    ("selectors", "words"),
    [
        (["--phase", "9"], "no suite is in phase 9"),
        (["--phase", "1", "--phase", "9"], "no suite is in phase 9"),
        (["--suite", "z"], "did you mean `s`"),
        (["--case", "1", "--case", "77"], "no case matches `77`"),
        (["--shard", "4/4"], "do not fill 4 shards"),
    ],
)
def test_no_case_selected(project, selectors, words):
    project.functions("return x", "return x + 0", "phase = 1")
    done = project.run(*selectors)
    assert done.code == 2
    assert "no case selected" in done.stderr
    assert words in done.stderr


def test_an_empty_corpus(project):
    project.functions("return x", "return x + 0", cases=[])
    done = project.run()
    assert done.code == 2
    assert "suite s has no cases" in done.stderr


def test_an_extra_file(project):
    project.commands("print(x)", "print(x); (out / 'sub').mkdir(); (out / 'sub/.extra').touch()")
    done = project.run()
    assert (done.code, done.cause) == (1, "logic_fidelity_gap")
    assert [(group["output"], group["kind"]) for group in done.report["groups"]] == [
        ("sub/.extra", "added")
    ]


def test_a_misspelt_key(project):
    project.functions("return x", "return x + 0", "timout = 5")
    done = project.run()
    assert done.code == 2
    assert "harness.toml: [suite.s]: unknown key `timout`; did you mean `timeout`?" in done.stderr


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


def test_a_promised_output_that_neither_side_writes(project):
    project.commands("print(x)", "print(x + 0)", 'outputs = ["*.csv"]')
    done = project.run()
    assert (done.code, done.cause) == (3, "nothing_compared")
    assert "no output like `*.csv`" in done.text


def test_a_failed_import_is_not_a_refusal(project):
    project.functions("return x", "return x", 'rejects = ["ImportError"]')
    project.write("new.py", "raise ImportError('broken')")
    done = project.run()
    assert (done.code, done.cause) == (3, "replay_error")
    assert "could not load new:f" in done.text


def test_a_link_to_a_folder_among_the_outputs(project):
    link = "print(x); (out / 'data').symlink_to(os.environ['TMPDIR'])"
    project.commands(link, link + " ")
    assert project.run().cause == "output_unreadable"


def test_an_edit_within_the_second_is_seen(project):
    project.functions("return 1", "return 1")
    source = project.root / "new.py"
    before = source.stat()
    assert project.run().code == 0
    project.function("new", "return 2")
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert project.run().code == 1


def test_a_function_that_caches_by_path_sees_each_case(project):
    cached = "import functools\nread = functools.cache(lambda path: Path(path).read_text())"
    project.lines(1, 2)
    project.function("old", "return read(x)", cached)
    project.function("new", "return read(x).replace('2', '3')", cached)
    project.configure(FUNCTION_SUITE.replace("{json}", "{input}") + 'isolation = "worker"')
    assert project.run("--jobs", "1").causes == {"1": None, "2": "logic_fidelity_gap"}


@pytest.mark.parametrize(
    ("demand", "told"),
    [
        (
            '[[check]]\nsuite = "ss"\nmax = 0',
            "tolerances.toml:2: no suite matches `ss`; did you mean `s`?",
        ),
        ('[[check]]\ncase = ["1", "22"]\nmax = 9', "no case matches `22`; did you mean `2`?"),
        ('[[rule]]\nsuite = "ss"\nidentical = true', "no suite matches `ss`"),
        ('[[rule]]\nsuite = "ss"\nhard = true', "no suite matches `ss`"),
    ],
)
def test_a_demand_that_a_slip_switches_off(project, demand, told):
    project.functions("return x", "return x", rules=demand)
    finished = project.run()
    assert finished.code == 2
    assert told in finished.stderr


def test_a_check_on_a_case_that_is_not_selected_is_no_slip(project):
    project.functions("return x", "return x", rules='[[check]]\ncase = "2"\nmax = 0')
    assert (project.run("--case", "1").code, project.run().code) == (0, 1)


def test_a_misnamed_tolerances_file(project):
    project.functions("return x", "return x")
    project.write("tolerance.toml", "version = 1\n[[check]]\nmax = 0\n")
    finished = project.run()
    assert finished.code == 2
    assert "tolerance.toml is never read. Rename it to tolerances.toml." in finished.stderr


@pytest.mark.parametrize("fault", ["script", "library"])
def test_a_program_that_never_started_is_not_a_refusal(project, fault):
    project.commands("sys.exit(x)", "import no_such_library", "rejects = [1, 2]", cases=(1, 2))
    if fault == "script":
        (project.root / "new.py").unlink()
    assert project.run().cause == "replay_error"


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


@pytest.mark.parametrize(("cwd", "cause"), [("new", "prerequisite_missing"), ("{output}", None)])
def test_a_program_in_the_root_does_not_stand_in_for_one_in_the_cwd(project, cwd, cause):
    project.write("report", "#!/bin/sh\necho same\n").chmod(0o755)
    project.write("new/report", "#!/bin/sh\necho not executable\n")
    rewrite = f'rewrite = {{ command = "./report", cwd = "{cwd}" }}'
    project.configure(f'legacy.command = "echo same"\n{rewrite}')
    done = project.run()
    assert (done.cause, "`{root}/report`" in done.text) == (cause, bool(cause))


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


def test_an_empty_stdout_beside_ignored_files(project):
    rules = '[[rule]]\noutput = "*.json"\ncompare = "ignore"\nwhy = "too wide"'
    write = "(out / 'r.json').write_text('%d')"
    project.commands(write % 1, write % 2, rules=rules)
    assert project.run().cause == "nothing_compared"
    some = "\nif x == 1: print(x)"
    project.commands(write % 1 + some, write % 2 + some, rules=rules)
    assert project.run().code == 0


@pytest.mark.parametrize(
    ("file", "flag", "cause"),
    [("app.py", "-u", "same_code"), ("app.py", "-P", None), ("old/app.py", "-u", None)],
)
def test_a_module_in_the_cwd_that_hides_the_rewrite(project, file, flag, cause):
    for name in (file, "old/app.py", "src/app.py"):
        project.write(name, "print('same')")
    project.configure(f"""
        legacy = {{ command = "{{python}} {flag} -m app", pythonpath = ["old"] }}
        rewrite = {{ command = "{{python}} {flag} -m app", pythonpath = ["src"] }}
    """)
    assert project.run().cause == cause


def test_last_failed_takes_up_what_fail_fast_left(project):
    project.functions("return x", "return 1")
    assert project.run("--fail-fast", "--jobs", 1).causes == {"1": None, "2": "logic_fidelity_gap"}
    project.function("new", "return min(x, 2)")
    assert project.run("--last-failed").causes == {"2": None, "3": "logic_fidelity_gap"}


def test_one_of_two_corpus_folders_in_which_nothing_matches(project):
    project.write("a/one.json", 1)
    project.write("b/two.JSON", 2)
    project.functions("return x", "return x + 0", 'cases = "*.json"')
    project.edit("harness.toml", '"cases.jsonl"', '["a", "b"]')
    done = project.run()
    assert done.code == 2
    assert "`*.json` matches nothing in the corpus `b`" in done.stderr

"""`observe`: all that a side does is compared, or the run says that it is not."""

import pytest

from tests.support.cloud import URL, exchange, fixture
from tests.support.pull_request import MAINTENANCE, branch_off, failure, gate

ALL = 'observe = "all"\n'
GAP = "logic_fidelity_gap"
# Each case is a pair of shell scripts, one for each side, that run in the output folder.
SHELLS = """
corpus = "cases.jsonl"
rejects = [2]
legacy = { command = ["sh", "-c", "{json.old}"], cwd = "{output}" }
rewrite = { command = ["sh", "-c", "{json.new}"], cwd = "{output}" }
"""
LOST_WARNING = ("echo 1; echo careful >&2", "echo 1")
UNSEEN = {
    "lost-warning": (*LOST_WARNING, "(stderr)"),
    "new-warning": ("echo 1", "echo 1; echo careful >&2", "(stderr)"),
    "other-message": ("echo no file >&2; exit 2", "echo no good >&2; exit 2", "(error)"),
    "other-stream": ("echo no >&2; exit 2", "echo no; exit 2", "(error)"),
    "lost-bit": ("echo 1 >a; chmod +x a", "echo 1 >a", "(files)"),
    "opened-up": ("echo 1 >a; chmod 600 a", "echo 1 >a", "(files)"),
    "lost-folder": ("echo 1; mkdir a", "echo 1", "(files)"),
    "copy-for-link": ("echo 1 >a; ln -s a b", "echo 1 >a; cp a b", "(files)"),
    "file-ends": (r"printf '1\r\n' >a.txt", "echo 1 >a.txt", "(files)"),
    "printed-ends": (r"printf '1\r\n'", "echo 1", "(files)"),
    "mixed-ends": (r"printf '1\r\n2\n'", r"printf '1\n2\r\n'", "(files)"),
}
ALIKE = {
    "own-paths": ("echo 1; pwd >&2", "echo 1; echo $PWD >&2"),
    "perl-places": ("echo 1; echo odd at a.pl line 3. >&2", "echo 1; echo odd at b.pl line 9. >&2"),
    "same-refusal": ("echo no >&2; exit 2", "echo 'no' >&2; exit 2"),
}


def shells(project, cases, suite=ALL, **more):
    project.lines(*({"id": name, "old": old, "new": new} for name, (old, new, *_) in cases.items()))
    project.configure(SHELLS + suite, **more)


def differing(done):
    cases = (case for case in done.report["cases"] if case["cause"])
    return {case["case"]: {found["output"] for found in case["differences"]} for case in cases}


def notes(done):
    return [notice["text"] for notice in done.report["notices"] if "not compared" in notice["text"]]


@pytest.mark.parametrize(("suite", "top"), [(ALL, ""), ("", "strict = true")])
def test_each_fault_is_red_in_its_own_output(project, suite, top):
    shells(project, UNSEEN | ALIKE, suite, top=top)
    done = project.run()
    assert done.code == 1
    assert differing(done) == {name: {output} for name, (*_, output) in UNSEEN.items()}
    assert "not executable" in done.stdout
    assert "careful" in project.harness("show", "s/lost-warning").stdout


def test_without_the_key_they_pass_with_a_note_for_each_name(project):
    shells(project, UNSEEN | ALIKE, "")
    done = project.run()
    assert done.code == 0
    assert [note.partition(";")[0] for note in notes(done)] == [
        "errors differ in 2 cases and are not compared",
        "files differ in 7 cases and are not compared",
        "stderr differs in 2 cases and is not compared",
    ]
    assert 'add observe = ["stderr"]' in done.stdout
    assert "careful" in done.stdout
    assert project.run("--strict").code == 1


def test_a_list_compares_what_it_names_and_notes_nothing(project):
    shells(project, UNSEEN, 'observe = ["errors"]', top="strict = true")
    done = project.run()
    assert (set(differing(done)), notes(done)) == ({"other-message", "other-stream"}, [])
    shells(project, UNSEEN, "observe = []")
    done = project.run()
    assert (done.code, notes(done)) == (0, [])


def test_only_a_link_within_the_folder_may_lead_to_no_file(project):
    link = "echo 1; mkdir a b; ln -s {} c".format
    shells(
        project,
        {"same": (link("a"), link("a")), "other": (link("a"), link("b"))}
        | {"out": (link(".."), link(".."))},
    )
    assert project.run().causes == {"same": None, "other": GAP, "out": "output_unreadable"}


def test_what_only_describes_files_is_not_a_comparison(project):
    cases = {"folder": ("mkdir a", "mkdir a"), "warning": ("echo a >&2", "echo a >&2")}
    shells(project, cases | {"silent": ("true", ":")}, ALL + "result = false")
    nothing = "nothing_compared"
    assert project.run().causes == {"folder": nothing, "warning": None, "silent": nothing}


def test_an_output_may_not_take_an_observed_name(project):
    shells(project, {"a": ("echo 1 >'(stderr)'",) * 2})
    assert project.run().cause == "output_unreadable"


def test_rules_and_checks_reach_them_by_name(project):
    rules = """
        [[rule]]
        output = "(stderr)"
        mask = ['[0-9]+ ms']
        why = "timings"
        [[rule]]
        output = "*.log"
        compare = "ignore"
        why = "logs"
        [[check]]
        case = "quiet-*"
        output = "(stderr)"
        empty = true
        [[check]]
        output = "(error)"
        empty = false
    """
    cases = {
        "timed": ("echo 1; echo 5 ms >&2", "echo 1; echo 70 ms >&2"),
        "log": ("echo 1; echo 1 >a.log; chmod 600 a.log", "echo 1; echo 2 >a.log"),
        "quiet-enough": ("echo 1", "echo 1"),
        "quiet-not": ("echo 1; echo a >&2",) * 2,
        "says-why": ("echo no >&2; exit 2",) * 2,
        "says-nothing": ("exit 2", "exit 2"),
    }
    shells(project, cases, rules=rules)
    assert differing(project.run()) == {"quiet-not": {"(stderr)"}, "says-nothing": {"(error)"}}


def test_an_exception_accepts_one_change_and_no_other(project):
    project.commands("print(x); sys.stderr.write('careful')", "print(x)", ALL, cases=(1,))
    assert project.run().code == 1
    assert project.harness("except", "--issue", "7", "--reason", "It was noise").code == 0
    assert project.run().code == 0
    project.script("new", "print(x); sys.stderr.write('other')")
    assert project.run().code == 1


def test_a_snapshot_holds_them_and_is_stale_without_them(project):
    cases, snapshot = UNSEEN | ALIKE, 'baseline = "snapshot"\n'
    shells(project, cases, snapshot)
    assert project.harness("freeze").code == 0
    assert project.run().code == 0
    shells(project, cases, snapshot + ALL, top="strict = true")
    assert project.run().cause == "canonical_absent"
    assert project.harness("freeze", "--reason", "Observe all").code == 0
    assert differing(project.run()) == {name: {output} for name, (*_, output) in UNSEEN.items()}
    shells(project, cases, snapshot + "observe = []")
    assert project.run().code == 0


def test_calibrate_and_audit_see_them(project):
    script = 'echo 1; echo "seed $PYTHONHASHSEED" >&2; echo 1 >a'
    shells(project, {"a": (script, script)})
    assert "(stderr)" in project.harness("calibrate", "--runs", "2").stdout
    audited = project.harness("audit")
    assert audited.code == 0, audited.text
    shells(project, {"a": (script, script)}, rules=IGNORE_STDERR)
    assert "(stderr)" in project.harness("audit").stdout


IGNORE_STDERR = '[[rule]]\noutput = "(stderr)"\ncompare = "ignore"\nwhy = "noise"'


def test_a_warning_that_varies_is_instability(project):
    shells(project, {"a": ("echo 1; echo 1 >&2", "echo 1; echo $$ >&2")})
    assert project.run().cause == "real_instability"


def test_the_gate_calls_a_narrower_sight_looser(project, github):
    shells(project, ALIKE, 'observe = ["files"]')
    branch_off(project)
    shells(project, ALIKE, "", top="strict = true")
    project.commit("See more")
    done = gate(project, github)
    assert done.code == 0, done.text
    project.git("branch", "--force", "main")
    shells(project, ALIKE, 'observe = ["files"]', top="strict = true")
    project.commit("See less")
    assert "`observe`" in failure(gate(project, github))
    project.git("commit", "--amend", "--message", f"See less, for #{MAINTENANCE}")
    done = gate(project, github)
    assert done.code == 0, done.text


SEND = f"""
import urllib.request
for method, path, body in x[Path(sys.argv[0]).stem]:
    data = body and json.dumps(body).encode()
    urllib.request.urlopen(urllib.request.Request("{URL}" + path, data, method=method))
print(len(x["id"]))
"""


def test_requests_are_counted_ordered_and_read(project):
    pay, ship = ["POST", "/pay", {"sum": 5}], ["POST", "/ship", {"to": "a"}]
    look = ["GET", "/look", None]
    cases = {
        "twice": ([pay], [pay, pay]),
        "reordered": ([pay, ship], [ship, pay]),
        "other-body": ([pay], [["POST", "/pay", {"sum": 50}]]),
        "read-later": ([look, pay], [pay, look]),
    }
    lines = [{"id": name, "old": old, "new": new} for name, (old, new) in cases.items()]
    suite = 'fixtures = "fx.json"\nnetwork = "proxy"\n'
    project.commands(SEND, SEND, suite + ALL, cases=lines)
    answers = (
        exchange("ok", method=method, url=URL + path) for method, path, _ in (pay, ship, look)
    )
    project.write("fx.json", fixture(*answers))
    done = project.run("--repeats", "1")
    assert differing(done) == {name: {"(requests)"} for name in cases if name != "read-later"}
    assert "sent 2 times" in done.stdout
    project.commands(SEND, SEND, suite, cases=lines[:1])
    done = project.run()
    assert done.code == 0
    assert notes(done)[0].startswith("requests differ in 1 case")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('observe = ["stder"]', "did you mean `stderr`"),
        ('observe = ["all", "files"]', "Write it alone"),
        ('observe = ["types"]', "needs a function on both sides"),
        ('observe = ["requests"]', "needs `fixtures`"),
        ("observe = true", "`observe`"),
        ('serial = "yes"', "`serial`"),
        ('build = "make"', "`rewrite.build`"),
        ('rewrite.build = "make {case}"', "it has no {case}"),
        ('rewrite.setup = "a | b"', "not given to a shell"),
        ("legacy.serial = true", "unknown key `serial`"),
    ],
)
def test_a_wrong_option_is_told_with_its_line(project, line, words):
    project.commands("print(x)", "print(x)", line)
    number = project.read("harness.toml").splitlines().index(line) + 1
    done = project.run()
    assert done.code == 2
    assert f"harness.toml:{number}: [suite.s]" in done.stderr
    assert words in done.stderr

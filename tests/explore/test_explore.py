"""`harness explore` through the command line. Each search has a seed and a generous budget."""

import csv
import io
import json
import os
import signal
import subprocess
import sys
import time

import pytest

from tests.support.ports import PORTS
from tests.support.scratch import HARNESS, clean_environment, hear_ctrl_c

FLAGS = [{"a": False, "b": False, "c": False}]
"""A corpus with few inputs to be made, so that a search without a find ends of itself."""
BY_FIELD = """
    corpus = "cases.jsonl"
    legacy.function = "old:f"
    rewrite.function = "new:f"
    args = [{ a = "{json.a}", b = "{json.b}", c = "{json.c}" }]
"""


def explore(project, *more, budget=200):
    return project.harness("explore", "--seed", 1, "--jobs", 1, "--budget", budget, *more)


def found(project, name="found.jsonl"):
    return [json.loads(line) for line in project.read(name).split("\n") if line]


def flags(project, legacy, rewrite, suite="", **more):
    project.functions(legacy, rewrite, cases=FLAGS)
    project.configure(BY_FIELD + suite, **more)


def test_a_find_is_shrunk_shown_and_fails_a_run(project):
    body = 'return 0 if x["country"] == "FR" and x["cents"] %s 7350 else 490'
    cases = [{"id": "one", "cents": 1200, "country": "DE"}]
    project.functions(body % ">=", body % ">", cases=cases)
    before = project.read("cases.jsonl")
    done = explore(project, "--to", "found.jsonl")
    assert done.code == 1
    (find,) = found(project)
    assert find == {"id": find["id"], "cents": 7350, "country": "FR"}
    assert find["id"].startswith("explored-")
    assert "4 of 4 branches (the corpus reaches 2)" in done.stdout
    assert "✗ result.json  $  number changed\n" in done.stdout
    assert "    legacy   0\n    rewrite  490\n" in done.stdout
    assert project.read("cases.jsonl") == before
    assert explore(project, "--to", "found.jsonl").stdout == done.stdout
    assert found(project) == [find]
    project.edit("harness.toml", "cases.jsonl", "found.jsonl")
    assert project.run().cause == "logic_fidelity_gap"


def test_a_job_that_is_asked_to_stop_as_it_exits_prints_nothing():
    program = (
        "import atexit, signal, sys; from harness.explore.job import serve; "
        "atexit.register(signal.raise_signal, signal.SIGTERM); sys.argv[1:] = ['0']; serve()"
    )
    done = subprocess.run([sys.executable, "-c", program], input=b"", capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_fault_in_a_module_of_the_standard_library(project):
    port = PORTS["fnmatch"]
    port.write(project.root)
    assert explore(project, "--to", "found.jsonl").code == 1
    assert found(project)
    assert all(port.differs(find["args"]) for find in found(project))


def test_each_way_to_fail_is_one_find_and_legacys_are_none(project):
    legacy = """
        if x["a"] and x["b"] and x["c"]: os._exit(9)
        if x["a"] and x["c"]: raise KeyError
        while x["b"] and x["c"]: pass
        return 1
    """
    rewrite = """
        if x["a"] and x["b"]: return len(bytearray(2**45))
        if x["a"]: os.kill(os.getpid(), signal.SIGKILL)
        if x["b"]: return 2
        while x["c"]: pass
        return 1
    """
    flags(project, legacy, rewrite, "timeout = 2")
    done = explore(project, "--to", "found.jsonl")
    assert done.code == 1
    inputs = {"".join(key for key in "abc" if find[key]) for find in found(project)}
    assert inputs == {"ab", "a", "b", "c"}
    assert "raised MemoryError" in done.stdout
    assert "killed by SIGKILL" in done.stdout


def test_state_gives_no_false_find_and_hides_no_true_one(project):
    counting = "f.calls = getattr(f, 'calls', 0) + 1\nreturn f.calls"
    flags(project, "return 1", counting, 'isolation = "worker"')
    done = explore(project)
    assert (done.code, "7 inputs and no find" in done.stdout) == (0, True)
    project.function("new", f"{counting} + (x['a'] and x['b'] and x['c'])")
    assert explore(project, "--to", "found.jsonl").code == 1
    assert [(find["a"], find["b"], find["c"]) for find in found(project)] == [(True, True, True)]


def test_the_rules_hold_and_keep_gets_what_reaches_more(project):
    body = "if x['a'] and x['b']: return 2.0 + %s\nreturn 1.0"
    rules = '[[rule]]\nepsilon = 0.1\nwhy = "rounding"'
    flags(project, body % 0, body % 0.01, rules=rules)
    done = explore(project, "--keep", "kept.jsonl", "--to", "found.jsonl", "--jobs", 2)
    assert (done.code, found(project)) == (0, [])
    assert "equivalent" not in done.text
    assert [(each["a"], each["b"]) for each in found(project, "kept.jsonl")] == [(True, True)]


def test_a_refusal_and_what_is_observed_count(project):
    legacy = "if x['a']: raise ValueError\nreturn 1"
    rewrite = "if x['b']: x.clear()\nreturn 1"
    flags(project, legacy, rewrite, 'rejects = ["ValueError"]\nobserve = ["arguments"]')
    done = explore(project)
    assert "refused by one side only" in done.stdout
    assert "✗ (arguments)" in done.stdout


def test_an_output_that_only_the_rewrite_spoils_is_a_find(project):
    legacy = "return '[' if x['b'] else '[]'"
    flags(project, legacy, "return '{' if x['a'] or x['b'] else '[]'", 'result = "list.json"')
    done = explore(project, "--to", "found.jsonl")
    assert (done.code, "got no verdict" in done.stdout) == (1, True)
    assert [(find["a"], find["b"]) for find in found(project)] == [(True, False)]


def test_a_rewrite_that_is_not_repeatable_on_a_new_input_does_not_pass(project):
    flags(project, "return 1", "return os.urandom(8).hex() if all(x.values()) else 1")
    done = explore(project)
    assert (done.code, "two runs of the rewrite side differ" in done.stdout) == (3, True)
    assert 'may differ on {"a": true, "b": true, "c": true}' in done.stdout


def test_an_output_that_both_sides_spoil_alike_is_no_doubt(project):
    body = "return '[' if x['b'] else '[]'"
    flags(project, body, body, 'result = "list.json"\nserial = true')
    assert explore(project).code == 0


def test_a_cause_that_the_corpus_shows_is_not_a_find(project):
    flags(project, "return {'v': 1, 'n': 0}", "return {'v': 2, 'n': 0}")
    done = explore(project)
    assert (done.code, "✗" in done.stdout) == (1, False)
    assert "The corpus fails already" in done.stdout
    project.run()
    accepted = project.harness("except", "--issue", 7, "--reason", "Version 2")
    assert accepted.code == 0, accepted.text
    done = explore(project)
    assert (done.code, "7 inputs differed only as" in done.stdout) == (0, True)
    project.function("new", "return {'v': 2, 'n': int(x['c'])}")
    done = explore(project)
    assert (done.code, done.stdout.count("✗"), "$.n" in done.stdout) == (1, 1, True)


def test_it_is_inconclusive_where_nothing_was_compared(project):
    flags(project, "assert not any(x.values())\nreturn 1", "return 1")
    done = explore(project)
    assert (done.code, "Legacy answered none" in done.stdout) == (3, True)
    project.edit("harness.toml", "new:f", "missing:f")
    done = explore(project)
    assert (done.code, "could not load missing:f" in done.stdout) == (3, True)


def test_a_table_in_a_folder_keeps_its_header(project):
    body = """
        import csv
        rows = csv.DictReader(open(Path(x, "lines.csv"), newline=""), delimiter=";")
        return sum(int(row["count"]) %s 144 for row in rows)
    """
    project.function("old", body % ">=")
    project.function("new", body % ">")
    project.write("in/day/lines.csv", b"item;day;count\r\npen;2024-01-31;3\r\nink;2024-02-01;9\r\n")
    project.write("in/day/logo.bin", b"\0\xff")
    project.configure('corpus = "in"\nlegacy.function = "old:f"\nrewrite.function = "new:f"')
    assert explore(project, "--to", "found").code == 1
    (case,) = (project.root / "found").iterdir()
    assert (case / "logo.bin").read_bytes() == b"\0\xff"
    text = (case / "lines.csv").read_bytes().decode()
    assert text.startswith("item;day;count\r\n")
    assert [row[2] for row in csv.reader(io.StringIO(text), delimiter=";")] == ["count", "144"]


def test_a_function_that_reads_a_text_file_is_guided_too(project):
    body = "return [line for line in open(x) if not line.startswith(%s)]"
    project.function("old", body % "('#', 'REM ')")
    project.function("new", body % "'#'")
    project.write("in/a.txt", "one\n# two\n")
    project.configure('corpus = "in"\nlegacy.function = "old:f"\nrewrite.function = "new:f"')
    done = explore(project, "--to", "found")
    assert (done.code, "branches" in done.stdout) == (1, True)
    assert "REM " in [file.read_text() for file in (project.root / "found").glob("*.txt")]


SERVER = """
    import json, sys
    from http.server import BaseHTTPRequestHandler, HTTPServer

    class Shop(BaseHTTPRequestHandler):
        orders = 0
        def do_POST(self):
            order = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            Shop.orders += 1
            body = json.dumps({"id": Shop.orders, "bulk": order.get("count", 0) %s 144}).encode()
            self.send_response(201)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(body)

    HTTPServer(("127.0.0.1", int(sys.argv[1])), Shop).serve_forever()
"""


def test_a_planted_fault_in_a_service(project):
    project.write("old.py", SERVER % ">=")
    project.write("new.py", SERVER % ">")
    project.write("in/order.http", 'POST /orders\nContent-Type: application/json\n\n{"count": 2}\n')
    project.configure("""
        corpus = "in"
        legacy.service.command = ["{python}", "old.py", "{port}"]
        rewrite.service.command = ["{python}", "new.py", "{port}"]
    """)
    done = explore(project, "--to", "found")
    assert (done.code, done.stdout.count("✗"), "$.bulk" in done.stdout) == (1, 1, True)
    project.edit("harness.toml", '"in"', '"found"')
    assert project.run().cause == "logic_fidelity_gap"


def test_ctrl_c_keeps_the_finds(project):
    legacy = "while x['a'] and x['b'] and x['c']: time.sleep(1)\nreturn 1"
    project.functions(legacy, "return 1 + x['a']", cases=FLAGS)
    # A second suite that never ends keeps the search going.
    project.write(
        "slow.py", "import time\ndef f(x):\n    open('begun', 'w')\n    time.sleep(600)\n"
    )
    slow = BY_FIELD.replace("old:f", "slow:f")
    project.configure(f"{BY_FIELD}\n[suite.t]\ntimeout = 600\n{slow}")
    with subprocess.Popen(
        [*HARNESS, "explore", "--jobs", "1", "--budget", "600", "--to", "found"],
        cwd=project.root,
        env=clean_environment(),
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=hear_ctrl_c,
    ) as process:
        while not (project.root / "begun").exists() and process.poll() is None:
            time.sleep(0.05)
        os.kill(process.pid, signal.SIGINT)
        printed = process.communicate()[0]
    assert (process.returncode, "Interrupted after" in printed) == (130, True)
    assert [find["a"] for find in found(project, "found/s.jsonl")] == [True]


def test_the_budget_ends_a_side_that_never_answers(project):
    flags(project, "time.sleep(600)", "return 1", "timeout = 600")
    done = explore(project, budget=2)
    assert (done.code, "No new input was tried" in done.stdout) == (3, True)


@pytest.mark.parametrize(
    ("suite", "arguments", "words"),
    [
        (BY_FIELD, ["--to", "cases.jsonl"], "is in the corpus"),
        (BY_FIELD, ["--keep", "old.py"], "is taken"),
        (BY_FIELD, ["--to", "a.jsonl", "--keep", "a.jsonl"], "name one place"),
        (BY_FIELD, ["--budget", "0"], "give seconds"),
        ('legacy.command = "true"\nrewrite.command = "false"', [], "has no corpus"),
        (
            'corpus = "in"\nlegacy.service.url = "http://old.invalid"\n'
            'rewrite.service.command = "serve {port}"',
            [],
            "has a `service.url`",
        ),
    ],
)
def test_what_is_refused(project, suite, arguments, words):
    project.functions("return 1", "return 1", cases=FLAGS)
    project.write("in/a.http", "GET /\n")
    project.configure(suite)
    done = project.harness("explore", *arguments)
    assert (done.code, words in done.stderr) == (2, True), done.text

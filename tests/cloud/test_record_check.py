"""`record` replays what it is about to write, and compares that with the live run."""

import json

import pytest

from tests.support.cloud import provider
from tests.support.recording import JSON, address, set_up

KEY = "planted-0123456789"


def rules(project, *lines):
    project.write(
        "tolerances.toml", "\n".join(["version = 1", "[[rule]]", *lines, 'why = "it varies"'])
    )


def flagged():
    return provider(lambda *_: (200, {"x-mode": "new"}, b"ok"))


def test_a_header_that_legacy_reads_must_be_kept(project):
    body = 'reply = call(f"/{x}"); return {"mode": reply.headers["x-mode"] if x == 1 else 0}'
    with flagged() as server:
        set_up(project, body, address(server))
        refused = project.harness("record")
        assert refused.code == 1
        assert "s/1 was not recorded: its replay differs from the live run" in refused.stderr
        assert 'result.json $.mode: live "new", replay null' in refused.stderr
        assert "x-mode. If legacy reads one, add --keep-header NAME" in refused.stderr
        assert [path.name for path in (project.root / "fx").iterdir()] == ["2.json"]
        assert project.harness("record", "--case", 1, "--keep-header", "X-Mode").code == 0
        assert project.harness("record").code == 0
    assert '"x-mode": "new"' in project.read("fx/1.json")


@pytest.mark.parametrize(
    ("branch", "words"),
    [
        ('if mode: call("/delete")', "did not ask for every response to GET"),
        ('if not mode: call("/delete")', "no fixture answers GET"),
        ("mode.upper()", "AttributeError"),
    ],
)
def test_another_branch_with_the_same_output_is_refused(project, branch, words):
    with flagged() as server:
        body = f'mode = call("/").headers["x-mode"]\n{branch}\nreturn x'
        set_up(project, body, address(server), cases=[1])
        done = project.harness("record")
    assert (done.code, words in done.stderr) == (1, True)
    assert not (project.root / "fx").exists()


def test_a_workers_memory_of_the_live_run_does_not_help_the_replay(project):
    body = 'return globals().setdefault("mode", call("/").headers["x-mode"])'
    with flagged() as server:
        set_up(project, body, address(server), cases=[1], more='isolation = "worker"')
        assert project.harness("record").code == 1


def test_the_replay_costs_no_request(project):
    asked = []
    with provider(lambda *call: asked.append(call) or (200, {}, b"ok")) as server:
        set_up(project, 'return ask("/")', address(server), cases=[1])
        assert project.harness("record").code == 0
    assert len(asked) == 1


@pytest.mark.parametrize("rule", ['compare = "ignore"', "epsilon = 1", 'noise = "measured"'])
def test_an_output_may_vary_as_far_as_the_rules_say(project, rule):
    body = 'return {"got": ask("/"), "took": random.SystemRandom().random()}'
    with flagged() as server:
        set_up(project, body, address(server), cases=[1])
        assert "mask or ignore that part in tolerances.toml" in project.harness("record").stderr
        rules(project, 'path = "$.took"', rule)
        done = project.harness("record")
    assert done.code == 0, done.text


@pytest.mark.parametrize("result", ["got", '" ".join(got.values())'])
def test_an_output_may_hold_what_was_redacted(project, result):
    reply = {"id_token": KEY, "password": "1", "url": f"https://f.invalid/?a=1&sig={KEY}%2f&b=2"}
    with provider(lambda *_: (200, JSON, json.dumps(reply).encode())) as server:
        set_up(project, f'got = json.loads(ask("/")); return {result}', address(server), cases=[1])
        done = project.harness("record")
    assert done.code == 0, done.text


def test_a_branch_on_what_was_redacted_is_refused_without_showing_it(project):
    body = """
        token = json.loads(ask("/"))["id_token"]
        return "word " * 10 + token if "-" in token else "anonymous"
    """
    with provider(lambda *_: (200, JSON, json.dumps({"id_token": KEY}).encode())) as server:
        set_up(project, body, address(server), cases=[1])
        done = project.harness("record")
    assert done.code == 1
    assert "planted" not in done.text


def test_a_request_that_is_new_each_time_needs_an_ignore(project):
    with flagged() as server:
        set_up(project, 'return ask("/", {"id": os.urandom(8).hex()})', address(server), cases=[1])
        refused = project.harness("record")
        assert (refused.code, "$.id: fixture" in refused.stderr) == (1, True)
        assert "add --ignore" in refused.stderr
        assert "Correct what follows --ignore" in project.harness("record", "--ignore", "a[").stderr
        assert project.harness("record", "--ignore", "$.id").code == 0
        assert "unchanged" in project.harness("record").stdout
    assert project.run("--repeats", 1).code == 0

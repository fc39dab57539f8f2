import json

import pytest

from tests.support.cloud import URL, exchange, fixture
from tests.support.imports import installed, loaded_by

ASK = f"""
import urllib.request
def ask(body):
    try:
        with urllib.request.urlopen("{URL}", json.dumps(body).encode()) as reply:
            return reply.read().decode()
    except OSError:
        return "swallowed"
"""


def set_up(project, legacy, rewrite, suite="", cases=(1,), fixtures="fx.json"):
    project.functions("pass", "pass", f'fixtures = "{fixtures}"\n{suite}', cases=cases)
    project.function("old", legacy, before=ASK)
    project.function("new", rewrite, before=ASK)
    project.write("fx.json", fixture(exchange("first", "second", json={"model": "a"})))


@pytest.mark.parametrize("network", ["auto", "proxy"])
def test_commands_get_their_responses_in_order_despite_an_inherited_no_proxy(project, network):
    script = ASK + 'assert [ask({}) for _ in "abc"] == ["1", "2", "2"]\nprint(x)'
    project.commands(script, script, f'fixtures = "fx"\nnetwork = "{network}"', cases=(1, 2))
    project.write("fx/any.json", fixture(exchange("1", "2")))
    assert project.run(env={"NO_PROXY": "*", "no_proxy": ".invalid"}).code == 0


def test_a_swallowed_miss_fails_and_shows_the_nearest_fixture(project):
    set_up(project, 'return ask({"model": "b"})', 'return ask({"model": "b"})')
    done = project.run()
    assert (done.code, done.cause) == (3, "fixture_mismatch")
    assert '$.model: fixture "a", request "b"' in done.stdout
    assert "harness record --suite s --case 1" in done.stdout


def test_a_side_that_skips_an_exchange_fails(project):
    set_up(project, 'return ask({"model": "a"})', 'return "first"')
    assert project.run().cause == "fixture_mismatch"


def test_a_case_that_uses_no_fixture_says_so_and_the_report_names_the_network(project):
    set_up(project, "return x", "return x + 0", 'network = "proxy"')
    done = project.run()
    assert done.code == 0
    assert "no fixture was used" in done.stdout
    assert "network not blocked" in done.stdout


def test_fifty_cases_each_get_their_own_responses(project):
    body = """
        got = [ask({}) for _ in range(3)]
        assert got == [f"{x}a", f"{x}b", f"{x}b"]
        return got
    """
    set_up(project, body, body, 'isolation = "worker"', range(1, 51), "fx/{case}.json")
    for case in range(1, 51):
        project.write(f"fx/{case}.json", fixture(exchange(f"{case}a", f"{case}b")))
    done = project.run("--jobs", 2, "--repeats", 1)
    assert (done.code, len(done.causes)) == (0, 50)


def test_a_changed_fixture_is_corpus_changed_under_the_lock(project):
    set_up(project, 'return ask({"model": "a"})', 'return ask({"model": "a"})')
    assert project.harness("lock").code == 0
    project.write("fx.json", project.read("fx.json").replace("first", "other"))
    assert project.run().cause == "corpus_changed"


def test_a_malformed_fixture_names_its_file_and_field(project):
    set_up(project, "return 1", "return 1")
    project.write("fx.json", fixture(exchange({"status": "200"})))
    done = project.run()
    assert done.code == 2
    assert "fx.json: `$.exchanges[0].responses[0].status`" in done.stderr


def test_no_key_of_the_authority_is_left(project, tmp_path):
    set_up(project, 'return ask({"model": "a"})', 'return ask({"model": "a"})')
    (tmp_path / "tmp").mkdir()
    assert project.run(env={"TMPDIR": str(tmp_path / "tmp")}).code == 0
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert not [path for path in files if b"PRIVATE KEY" in path.read_bytes()]


def test_a_suite_without_fixtures_imports_none_of_this(project):
    project.functions("return x", "return x + 0")
    imported = loaded_by(project, "run", "--jobs", "1")
    assert "harness.pipeline.sides" in imported
    assert not imported & installed("harness.cloud", "trustme", "h11", "h2", "cryptography")


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_request_after_the_last_case_is_never_a_pass(project, jobs):
    rewrite = """
        import threading
        def later():
            while not Path(f"returned{x}").exists():
                time.sleep(0.01)
            ask({"model": "a"})
            Path(f"asked{x}").touch()
        threading.Thread(target=later).start()
    """
    legacy = """
        Path(f"returned{x}").touch()
        while not Path(f"asked{x}").exists():
            time.sleep(0.01)
    """
    suite = 'isolation = "worker"\ntimeout = 20'
    set_up(project, legacy + "    return x", rewrite + "    return x", suite, (1, 2)[:jobs])
    done = project.run("--jobs", jobs, "--repeats", 1)
    assert done.code == 3
    assert "while no case was running" in done.text + json.dumps(done.report)

import base64
import itertools
import json

import pytest
import trustme

from tests.support.cloud import company_proxy, exchange, fixture, provider
from tests.support.recording import ASK, JSON, address, everything_written, set_up


def echo(_, body):
    return 200, JSON, b'{"got": %s, "price": 1.10}\n' % body


@pytest.mark.parametrize("fixtures", ["fx/{case}.json", "fx/{case}", "fx", "fx/all.json"])
def test_a_replay_with_the_server_stopped_gives_the_live_bytes(project, fixtures):
    body = """
        got = ask("/ask", {"n": x})
        assert got == '{"got": {"n": %d}, "price": 1.10}\\n' % x
        return got
    """
    with provider(echo) as server:
        set_up(project, body, address(server), fixtures)
        assert project.harness("record").code == 0
        again = project.harness("record")
        assert (again.code, "new" in again.stdout) == (0, False)
    assert project.run().code == 0


def test_polls_are_kept_in_order_and_without_their_wait(project):
    states = iter([b"queued", b"done", b"done"])

    def answer(*_):
        headers = {"retry-after": "5", "set-cookie": "a=b"}
        return 200, headers, next(states)

    with provider(answer) as server:
        set_up(project, 'return [ask("/job") for _ in range(3)]', address(server), cases=[1])
        assert project.harness("record").code == 0
    (written,) = json.loads(project.read("fx/1.json"))["exchanges"]
    assert written["responses"] == [
        {"status": 200, "headers": {"retry-after-ms": "1", "retry-after": "0"}, "text": text}
        for text in ("queued", "done")
    ]


def test_planted_keys_are_in_no_fixture_report_or_log(project):
    keys = {name: f"planted-{name}-0123456789" for name in ("HEAD", "QUERY", "BODY", "SIG", "FORM")}
    reply = {"access_token": keys["BODY"], "url": f"https://f.invalid/a?v=1&sig={keys['SIG']}"}
    body = """
        secret = ("client_secret=" + os.environ["FORM"]).encode()
        got = json.loads(ask("/login?key=" + os.environ["QUERY"], secret))
        headers = {"authorization": got["access_token"], "x-api-key": os.environ["HEAD"]}
        ask("/ask", {"document": got["url"]}, **headers)
        return x
    """
    with provider(lambda *_: (200, JSON, json.dumps(reply).encode())) as server:
        set_up(project, body, address(server), cases=[1])
        recorded = project.harness("record", env=keys)
    assert recorded.code == 0
    assert project.run(env=dict.fromkeys(keys, "x")).code == 0
    project.function("new", body.replace("/login", "/signin"), before=ASK)
    missed = project.run(env=keys)
    assert missed.cause == "fixture_mismatch"
    assert "planted" not in recorded.text + missed.text + json.dumps(missed.report)
    assert b"planted" not in everything_written(project)


@pytest.mark.parametrize("binary", [False, True])
def test_a_key_that_the_server_repeats_stops_the_recording(project, binary):
    def answer(handler, _):
        return 200, {}, b"\0" * binary + json.dumps({"you": handler.headers["api-key"]}).encode()

    key = {"KEY": "planted-0123456789"}
    with provider(answer) as server:
        set_up(project, 'ask("/ask", **{"api-key": os.environ["KEY"]})', address(server))
        refused = project.harness("record", env=key)
        assert refused.code == 1
        assert "fx/1.json would hold the secret from the `api-key` header" in refused.stderr
        assert "planted" not in refused.text
        assert not (project.root / "fx").exists()
        assert project.harness("record", "--redact", "you", env=key).code == binary
    assert b"planted" not in everything_written(project)


def test_replacing_needs_a_reason_and_keeps_what_was_ignored(project):
    with provider(echo) as server:
        url = address(server) + "/ask"
        set_up(project, 'return ask("/ask", {"n": x, "at": 5})', address(server), cases=[1])
        kept = exchange("old", url=url, json={"n": 1}, ignore=["at"])
        before = project.write("fx/1.json", fixture(kept, exchange("stale"))).read_text()
        refused = project.harness("record")
        assert (refused.code, project.read("fx/1.json")) == (2, before)
        assert "--reason" in refused.stderr
        assert project.harness("record", "--reason", "new model").code == 0
    after = json.loads(project.read("fx/1.json"))
    assert after["recorded"]["reason"] == "new model"
    assert [one["request"] for one in after["exchanges"]] == [kept["request"]]
    assert after["exchanges"][0]["responses"][0]["json"]["got"] == {"n": 1, "at": 5}


def test_cases_that_share_fixtures_must_get_the_same_responses(project):
    counter = itertools.count()
    with provider(lambda *_: (200, {}, b"%d" % next(counter))) as server:
        set_up(project, 'return ask("/next")', address(server), "fx")
        done = project.harness("record")
    assert done.code == 1
    assert "s/2 was not recorded: s/1 got other responses" in done.stderr


def test_a_failed_case_is_left_out_and_the_others_are_kept(project):
    with provider(echo) as server:
        set_up(project, 'ask("/ask", {}); return 1 / (x - 1)', address(server))
        done = project.harness("record")
    assert done.code == 3
    assert "ZeroDivisionError" in done.stderr
    assert [path.name for path in (project.root / "fx").iterdir()] == ["2.json"]


def test_a_response_that_breaks_off_is_not_recorded_even_if_swallowed(project):
    with provider(lambda *_: (200, {"content-length": 99}, b"half")) as server:
        set_up(project, 'try: ask("/ask")\nexcept OSError: return 1', address(server))
        done = project.harness("record")
    assert done.code == 3
    assert "broke off" in done.stderr
    assert not (project.root / "fx").exists()


def test_recording_nothing_is_an_error(project):
    set_up(project, "return x", "https://api.test.invalid")
    done = project.harness("record")
    assert done.code == 3
    assert "no request reached the proxy" in done.stderr


def test_the_users_proxy_and_trust_store_are_used(project):
    authority = trustme.CA()
    store = project.write("company.pem", authority.cert_pem.bytes())
    set_up(project, 'return ask("/ask", {"n": x})', "https://api.test.invalid", cases=[1])
    with (
        provider(echo, authority.issue_cert("api.test.invalid")) as server,
        company_proxy(server.server_port) as proxy,
    ):
        env = {"HTTPS_PROXY": f"http://me:p%40ss@127.0.0.1:{proxy.server_port}"}
        assert "certificate is not trusted" in project.harness("record", env=env).stderr
        assert project.harness("record", env=env | {"REQUESTS_CA_BUNDLE": str(store)}).code == 0
        assert project.run(env=env).code == 0
    login = "Basic " + base64.b64encode(b"me:p@ss").decode()
    assert proxy.asked == [("api.test.invalid:443", login)] * 2


def test_large_uploads_match_and_their_fixture_stays_small(project):
    body = """
        data = b"%d" % x + b"a" * 20_000_000
        part = b'--b\\r\\nContent-Disposition: form-data; name="f"; filename="a"\\r\\n\\r\\n'
        ask("/raw", data)
        ask("/json", {"image": data.decode()})
        ask("/form", part + data + b"\\r\\n--b--", **{"content-type": "multipart/a; boundary=b"})
        return x
    """
    with provider(lambda *_: (200, {}, b"ok")) as server:
        set_up(project, body, address(server), cases=[1])
        assert project.harness("record").code == 0
    assert len(project.read("fx/1.json")) < 2000
    assert project.run("--repeats", 1).code == 0
    project.function("new", body.replace("20_000_000", "20_000_001"), before=ASK)
    assert project.run("--repeats", 1).cause == "fixture_mismatch"


def test_paging_headers_are_kept(project):
    paging = {"x-total-count": "42", "x-next-page": "2"}
    with provider(lambda *_: (200, paging | {"x-request-id": "7"}, b"[]")) as server:
        set_up(project, 'return ask("/items")', address(server), cases=[1])
        assert project.harness("record").code == 0
    (written,) = json.loads(project.read("fx/1.json"))["exchanges"]
    assert written["responses"][0]["headers"] == paging

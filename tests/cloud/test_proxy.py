import http.client
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import pytest

from harness.cloud import namespace
from harness.cloud.tap import Replay
from harness.config.settings import Side, Suite
from harness.errors import PrerequisiteError, ToolingError
from tests.support.cloud import exchange, fixture

HOST = "api.test.invalid"


def suite(network="proxy"):
    return Suite(
        name="s", legacy=Side(), rewrite=Side(), fixtures=("{case}.json",), network=network
    )


@pytest.fixture
def replay(project, tmp_path):
    project.write("c.json", fixture(exchange("one", "two")))
    with closing(Replay(project.root, suite(), tmp_path)) as opened:
        yield opened


def proxy_of(tap):
    _, env = tap.wire([], {})
    return ("127.0.0.1", int(env["https_proxy"].rpartition(":")[2])), env["SSL_CERT_FILE"]


def connect(tap, trusting=True):
    address, authority = proxy_of(tap)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if trusting:
        context.load_verify_locations(authority)
    connection = http.client.HTTPSConnection(*address, context=context, timeout=60)
    connection.set_tunnel(HOST)
    return closing(connection)


def ask(connection):
    connection.request("POST", "/v1/ask")
    return connection.getresponse().read().decode()


def test_a_kept_connection_gets_fresh_cursors_in_each_execution(replay):
    tap = replay.tap("legacy")
    with connect(tap) as connection:
        for _ in range(2):
            with tap.serving("c") as log:
                assert [ask(connection) for _ in range(3)] == ["one", "two", "two"]
            assert log.traffic.used == {f"POST https://{HOST}/v1/ask (c.json, exchanges[0])"}


def test_fifty_cases_at_once_never_see_each_others_responses(project, replay):
    together = Barrier(50, timeout=60)

    def run(case):
        project.write(f"{case}.json", fixture(exchange(f"{case}a", f"{case}b")))
        tap, answers = replay.tap("legacy"), []
        with tap.serving(str(case)), connect(tap) as connection:
            for _ in range(3):
                together.wait()
                answers.append(ask(connection))
        return answers

    with ThreadPoolExecutor(50) as pool:
        assert list(pool.map(run, range(50))) == [[f"{n}a", f"{n}b", f"{n}b"] for n in range(50)]


@pytest.mark.parametrize(
    ("sent", "miss"),
    [
        (f"GET http://{HOST}/ HTTP/1.1\r\nHost: {HOST}\r\n\r\n", "no fixture answers GET"),
        ("PUT / HTTP/1.1\r\nHost: a.invalid\r\nContent-Length: 9\r\n\r\nhalf", "not a whole"),
        ("PUT / HTTP/1.1\r\nHost: a.invalid\r\nContent-Length: 999999999\r\n\r\n", "256 MiB"),
        (f"CONNECT {HOST}:443 HTTP/1.1\r\nHost: {HOST}\r\n\r\n", "hung up without a request"),
        ("\0\1 not HTTP", "not a whole HTTP request"),
    ],
)
def test_a_client_that_leaves_at_once_is_still_seen(replay, sent, miss):
    tap = replay.tap("legacy")
    for _ in range(10):
        with tap.serving("c") as log, socket.create_connection(proxy_of(tap)[0]) as sock:
            sock.sendall(sent.encode())
        assert [miss in found for found in log.traffic.misses] == [True]


def test_a_failed_handshake_is_a_miss(replay):
    tap = replay.tap("legacy")
    with tap.serving("c") as log, connect(tap, False) as connection, pytest.raises(ssl.SSLError):
        ask(connection)
    assert f"the TLS handshake for {HOST} failed" in log.traffic.misses[0]


def test_a_request_between_executions_is_refused_and_reported(replay):
    tap = replay.tap("legacy")
    with connect(tap) as connection:
        assert "fixture_mismatch" in ask(connection)
        with tap.serving("c") as log:
            assert ask(connection) == "one"
        assert "while no case was running" in log.traffic.misses[0]
        assert "fixture_mismatch" in ask(connection)
    with pytest.raises(ToolingError, match="after the last case"):
        replay.close()


def test_without_namespaces_auto_says_proxy_and_blocked_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(namespace, "obstacle", lambda: "forbidden")
    assert Replay(tmp_path, suite("auto"), tmp_path).network == "proxy"
    with pytest.raises(PrerequisiteError, match="forbidden"):
        Replay(tmp_path, suite("blocked"), tmp_path)

import json
import os
import socket
import subprocess
import sys
from contextlib import closing
from importlib.util import find_spec

import pytest

from harness.cloud.tap import Replay
from harness.config.settings import Side, Suite
from tests.support.cloud import URL, exchange, fixture
from tests.support.scratch import clean_environment, require

JAVA = """
import java.net.URI;
import java.net.http.*;

public class Ask {
    public static void main(String[] arguments) throws Exception {
        var uri = URI.create(arguments[0]);
        var request = HttpRequest.newBuilder(uri).build();
        var reply = HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
        System.out.print(reply.body().substring(0, 3));
        System.out.print(new String(uri.toURL().openStream().readAllBytes()).substring(3));
    }
}
"""
AIOHTTP = """
import asyncio
async def main():
    async with aiohttp.ClientSession() as session, session.get(url) as reply:
        return await reply.text()
text = asyncio.run(main())
"""
FETCH = "fetch(process.argv[1]).then(r => r.text()).then(console.log, () => {})"


def python(module, code):
    program = f"import sys, {module}\nurl = sys.argv[1]\ntext = ''\n{code}\nprint(text)"
    return [sys.executable, "-c", program]


BY_PROXY = {
    "urllib": python("urllib.request", "text = urllib.request.urlopen(url).read().decode()"),
    "requests": python("requests", "text = requests.get(url).text"),
    "httpx": python("httpx", "text = httpx.get(url).text"),
    "curl": ["curl", "--silent", "--show-error"],
    "java": ["java", "Ask.java"],
}
DIRECT = {
    "aiohttp": python("aiohttp", AIOHTTP),
    "urllib3": python("urllib3", "text = urllib3.request('GET', url).data.decode()"),
    "node": ["env", "-u", "NODE_USE_ENV_PROXY", "node", "-e", FETCH],
}


@pytest.fixture
def run(tmp_path):
    """Runs a command for a case whose one exchange answers `served` to GET `url`."""
    for module in ("aiohttp", "httpx", "requests", "urllib3"):
        assert find_spec(module), f"prerequisite missing: {module}"
    for program in ("curl", "java", "node"):
        require(program)
    (tmp_path / "Ask.java").write_text(JAVA)

    def run(command, network="blocked", url=URL, **options):
        served = fixture(exchange("served", method="GET", url=url))
        (tmp_path / "fx.json").write_text(json.dumps(served))
        suite = Suite(name="s", legacy=None, rewrite=Side(), fixtures=("fx.json",), network=network)
        with closing(Replay(tmp_path, suite, tmp_path / "with a space")) as replay:
            tap = replay.tap("rewrite")
            with tap.serving("c") as log:
                argv, env = tap.wire([require(command[0]), *command[1:]], clean_environment())
                done = subprocess.run(
                    argv, env=env, cwd=tmp_path, capture_output=True, text=True, **options
                )
        return done, log.traffic

    return run


@pytest.mark.parametrize("network", ["proxy", "blocked"])
@pytest.mark.parametrize("client", BY_PROXY)
def test_served_through_the_proxy(run, client, network):
    done, traffic = run([*BY_PROXY[client], URL], network)
    assert (done.stdout.strip(), traffic.misses) == ("served", ()), done.stderr


@pytest.mark.parametrize("url", [URL, "http://api.test.invalid/", "https://a.invalid:8443/"])
@pytest.mark.parametrize("client", DIRECT)
def test_served_through_the_namespace(run, client, url):
    done, traffic = run([*DIRECT[client], url], url=url)
    assert (done.stdout.strip(), traffic.misses) == ("served", ()), done.stderr


@pytest.mark.parametrize(
    ("url", "miss"),
    [
        ("https://other.invalid/", "no fixture answers GET https://other.invalid/"),
        ("http://other.invalid/", "no fixture answers GET http://other.invalid/"),
        ("https://other.invalid:9000/", "a connection to other.invalid:9000 was refused"),
    ],
)
def test_a_swallowed_direct_connection_is_a_miss(run, url, miss):
    done, traffic = run([*DIRECT["node"], url])
    assert done.returncode == 0
    assert [miss in found for found in traffic.misses] == [True]


def test_a_client_that_distrusts_the_authority_is_a_miss(run):
    _, traffic = run(["env", "-u", "NODE_EXTRA_CA_CERTS", *DIRECT["node"], URL])
    assert "the TLS handshake for api.test.invalid failed" in traffic.misses[0]


def test_a_server_outside_the_namespace_is_out_of_reach_and_that_is_said(run):
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"text = socket.socket().connect_ex({server.getsockname()})"
        done, traffic = run([*python("socket", code), URL])
    assert int(done.stdout) != 0
    assert 'set `network = "proxy"`' in traffic.misses[0]


def test_a_program_can_talk_to_its_own_server(run):
    code = (
        "own = socket.create_server(('127.0.0.1', 0)); socket.create_connection(own.getsockname())"
    )
    done, traffic = run([*python("socket", code), URL])
    assert (done.returncode, traffic.misses) == (0, ())


def test_the_launcher_leaves_the_process_as_it_would_have_been(run, tmp_path):
    script = (
        "cat; pwd -P; id -u; echo $PPID; ls /proc/self/fd; grep SigIgn /proc/self/status; exit 7"
    )
    with (tmp_path / "kept").open("w") as kept:
        options = {"input": "in\n", "pass_fds": [kept.fileno()]}
        plain, wrapped = (run(["sh", "-c", script], n, **options)[0] for n in ("proxy", "blocked"))
    assert (wrapped.returncode, wrapped.stdout, wrapped.stderr) == (7, plain.stdout, "")
    assert str(os.getpid()) in wrapped.stdout.split()

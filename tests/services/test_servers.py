"""Servers that fail, and what is left of a server afterwards."""

import signal
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest

from tests.support.scratch import HARNESS, clean_environment, hear_ctrl_c
from tests.support.shop import ORDER, by_case, shops, side


def servers_of(project):
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.cwd() == str(project.root) and "app.py" in " ".join(process.cmdline()):
                found.append(process)
    return found


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_trouble_in_a_case_is_inconclusive_and_spares_the_next_case(project):
    problems = {
        "die": "rewrite exited with code 7, at `GET /trouble`",
        "hang": "rewrite did not finish within 3 s, at `GET /trouble`",
        "stream": "rewrite did not finish within 3 s, at `GET /trouble`",
        "headers": "rewrite did not finish within 3 s, at `GET /trouble`",
        "cut": "rewrite gave no whole response",
        "hand-over": "rewrite lost its port to",
    }
    cases = {name: f"GET /trouble?fault={name}" for name in (*problems, "unharmed")}
    shops(project, cases, "timeout = 3", fault=" ".join(problems))
    done = project.run("--repeats", 1)
    assert done.code == 3
    assert done.causes == dict.fromkeys(problems, "replay_error") | {"unharmed": None}
    for name, problem in problems.items():
        assert by_case(done)[name]["problem"].startswith(problem)
    assert "out of pens" in done.stdout
    assert not servers_of(project)


@pytest.mark.parametrize(
    ("fault", "more", "told"),
    [
        ("exit", "", "no settings file"),
        ("idle", "", "rewrite did not listen on {port} within 3 s"),
        ("stranger", "", "rewrite lost its port to"),
        ("", ', ready = "/status/503"', "rewrite was not ready within 3 s: /status/503 answered"),
        ("", ', reset = "POST /typo"', "rewrite answered 404 to its reset"),
    ],
)
def test_a_server_that_is_never_fit_for_a_case(project, fault, more, told):
    shops(project, {"a": ORDER, "b": ORDER}, "timeout = 3", fault=fault)
    project.edit("harness.toml", side("rewrite", "new"), side("rewrite", "new", more))
    done = project.run()
    assert (done.code, done.cause) == (3, "replay_error")
    assert told in done.stdout
    assert not servers_of(project)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_no_server_outlives_a_run_that_is_stopped(project, stop):
    pid_file = project.root / "pid"
    suite = f'rewrite.env.PID_FILE = "{pid_file}"'
    shops(project, {"a": ORDER, "b": "GET /trouble?fault=hang"}, suite, fault="hang")
    with subprocess.Popen(
        [*HARNESS, "run", "--jobs", "1", "--repeats", "1"],
        cwd=project.root,
        env=clean_environment(),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=hear_ctrl_c,
    ) as run:
        eventually(pid_file.exists)
        running_then = servers_of(project)
        run.send_signal(stop)
    assert len(running_then) == 2
    eventually(lambda: not servers_of(project))


class Recorder(BaseHTTPRequestHandler):
    def answer(self):
        self.server.requests.append(f"{self.command} {self.path}")
        if self.path.endswith("/slow"):
            time.sleep(0.2)
        self.send_response(200)
        self.send_header("Link", f"<http://{self.headers['Host']}/next>")
        self.end_headers()
        self.wfile.write(b"hello")

    do_GET = do_POST = answer

    def log_message(self, *arguments):
        pass


@contextmanager
def running():
    with ThreadingHTTPServer(("127.0.0.1", 0), Recorder) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()


def at_urls(project, legacy, rewrite, more=""):
    urls = {"legacy": legacy, "rewrite": rewrite}
    sides = [f'{name}.service = {{ url = "{url}"{more} }}' for name, url in urls.items()]
    project.configure("\n".join(['corpus = "requests"', *sides]))


def test_a_running_server_is_only_read_unless_writes_are_allowed(project):
    project.write("requests/read.http", "GET /a")
    project.write("requests/write.http", "GET /b\n###\nPOST /c")
    with running() as old, running() as new:
        at_urls(project, old.url, new.url)
        done = project.run()
        assert done.causes == {"read": None, "write": "prerequisite_missing"}
        assert "`writes = true`" in done.stdout
        assert {*old.requests, *new.requests} == {"GET /a"}
        at_urls(project, old.url, new.url, ", writes = true")
        assert project.run().code == 0
        assert old.requests[-1] == "POST /c"
        at_urls(project, old.url, old.url.replace("127.0.0.1", "localhost") + "/")
        assert project.run("--case", "read").cause == "same_code"


def test_conversations_that_write_to_a_running_server_take_turns(project):
    for name in "abcd":
        project.write(f"requests/{name}.http", f"POST /{name}/slow\n###\nGET /{name}/next")
    with running() as old, running() as new:
        at_urls(project, old.url, new.url, ", writes = true")
        assert project.run("--jobs", 2).code == 0
    cases = [request.split("/")[1] for request in new.requests]
    assert len(cases) == 16
    assert cases[::2] == cases[1::2]


def test_the_log_of_a_kept_server_holds_only_what_it_printed_in_the_case(project):
    shops(project, {"a": ORDER, "b": "GET /price?fault=price"}, fault="price")
    logs = by_case(project.run())["b"]["stderr"]
    assert [line.split('"')[1] for line in logs["legacy"].splitlines()] == [
        "POST /reset HTTP/1.1",
        "GET /price?fault=price HTTP/1.1",
    ]
    assert logs["legacy"].startswith("127.0.0.1")


def test_no_request_goes_to_a_host_that_a_case_or_a_proxy_variable_names(project):
    with running() as other:
        host = other.url.removeprefix("http://")
        lines = [f"GET {other.url}/echo", f"{host}/echo", f"GET /echo\nHost: {host}"]
        lines += [f"GET http://me@{host}/echo", f"GET //{host}/echo", "GET /status/302"]
        shops(project, {"a": "\n###\n".join(lines)})
        done = project.run(env=dict.fromkeys(("http_proxy", "HTTP_PROXY", "ALL_PROXY"), other.url))
        assert (done.code, other.requests) == (0, [])
    assert len(done.report["cases"][0]["exchanges"]) == len(lines)


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ("rewrite.service = {}", "exactly one of `command` and `url`"),
        ('rewrite.service.command = "a"', "nothing tells the server its port"),
        ('rewrite.service = { command = "a", redy = "/" }', "did you mean `ready`"),
        ('rewrite.service = { command = "a", ready = "health" }', "as a path"),
        ('rewrite.service = { command = "a", reset = "/reset" }', '"POST /test/reset"'),
        ('rewrite.service = { command = "a", writes = true }', "is for a `url`"),
        ('rewrite.service.url = "http://me:made-up@a.invalid"', "without a path or a password"),
        ('rewrite.service = { url = "http://a.invalid", reset = "POST /r" }', "`writes = true`"),
        ('rewrite.service.url = "http://a.invalid"\nrewrite.ref = "v1"', "no code of a `ref`"),
        ('rewrite.service.command = "a {port}"\nrewrite.command = "b"', "exactly one of"),
        ('rewrite.service.command = "a {port}"\nrewrite.stdin = "{text}"', "Remove `stdin`"),
        ('rewrite.service.command = "a {port}"\nrejects = [404]', "`rejects` does not work"),
        ('rewrite.service.command = "a {port}"\nnetwork = "blocked"', '"blocked" does not work'),
    ],
)
def test_settings_that_cannot_work_are_refused(project, settings, told):
    project.write("requests/a.http", "GET /")
    project.configure(f'corpus = "requests"\nlegacy.service.command = "old {{port}}"\n{settings}')
    done = project.harness("list")
    assert done.code == 2
    assert told in done.stderr
    assert "made-up" not in done.stderr

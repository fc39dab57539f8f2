"""A small locked project on a branch of its own, and a stand-in for GitHub on loopback."""

import json
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness.config.project import load_project
from harness.frozen.lock import current_lock, write_lock
from tests.support.scratch import clean_environment

TOKEN = "made-up-token-3f9a"
INTENTIONAL, MAINTENANCE, HARD, UNLABELLED, PULL_REQUEST = 123, 124, 125, 126, 456
RULES = """
[[rule]]
path = "bleu"
epsilon = 1e-9
why = "sums may be reordered"
"""
SCORES = 'return {"bleu": x / 8, "n": x}'


def issue(*labels, **more):
    return 200, {}, {"title": "The title", "labels": [{"name": name} for name in labels], **more}


class FakeGitHub(ThreadingHTTPServer):
    """Each path has a list of answers, of which the last repeats."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.env = {"GITHUB_API_URL": self.url, "GITHUB_REPOSITORY": "o/r", "GITHUB_TOKEN": TOKEN}
        self.requests = []
        self.answers = {}
        self.answer(INTENTIONAL, issue("bug", "Regression-Intentional"))
        self.answer(MAINTENANCE, issue("regression-maintenance"))
        self.answer(HARD, issue("regression-hard-change"))
        self.answer(UNLABELLED, issue("bug"))
        self.answer(PULL_REQUEST, issue("regression-intentional", pull_request={"url": ""}))

    def answer(self, number, *answers):
        self.answers[f"/repos/o/r/issues/{number}"] = list(answers)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers["Authorization"]))
        answers = self.server.answers.get(self.path, [(404, {}, {"message": "Not Found"})])
        status, headers, body = answers.pop(0) if len(answers) > 1 else answers[0]
        content = json.dumps(body).encode()
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@contextmanager
def fake_github():
    with FakeGitHub() as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()


def lock(project, folder="."):
    loaded = load_project(project.root / folder)
    write_lock(loaded, current_lock(loaded))


def branch_off(project):
    lock(project)
    project.commit("Adopt the harness")
    project.git("switch", "--create", "work")


def start(project, suite="", rules=RULES):
    project.functions(SCORES, SCORES + "  # rewritten", suite, cases=(1, 2), rules=rules)
    branch_off(project)


def merge(project, branch):
    """Starts a merge, and gives the files that git could not merge."""
    command = ["git", "merge", "--no-ff", "--no-commit", branch]
    done = subprocess.run(command, cwd=project.root, env=clean_environment(), capture_output=True)
    conflicts = project.git("diff", "--name-only", "--diff-filter=U").splitlines()
    assert bool(done.returncode) == bool(conflicts), done.stderr
    return conflicts


def append(project, name, text):
    project.write(name, (project.read(name) + text + "\n").encode())


def gate(project, github, *arguments, base="main", env=None, **options):
    named = ("--base", base) if base else ()
    environment = github.env | (env or {})
    return project.reported("gate", "-j1", *named, *arguments, env=environment, **options)


def notices(finished, level="failure"):
    """The first line of each."""
    found = finished.report["notices"]
    return [notice["text"].partition("\n")[0] for notice in found if notice["level"] == level]


def failure(finished):
    assert finished.code == 1, finished.text
    return " ".join(notices(finished))


def only_a_hard_change_will_do(project, github):
    """Commits the work tree under each label, and gives what the gate said of the wrong one."""
    project.commit(f"Reshape, for #{MAINTENANCE}")
    refused = gate(project, github)
    assert "regression-hard-change" in failure(refused)
    project.git("commit", "--amend", "--message", f"Reshape, for #{HARD}")
    assert gate(project, github).code == 0
    return refused.stdout

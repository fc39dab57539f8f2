"""`harness capture` on a service, and running what it wrote."""

import sys

from harness.record.http_cases import Transcript
from harness.sides import CapturedExchange

SERVER = """
import hashlib, json, sys, uuid
from http.server import BaseHTTPRequestHandler, HTTPServer
orders = {}
class Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        status, said = 200, {"body": hashlib.md5(body).hexdigest()}
        if self.path == "/reset":
            orders.clear()
        elif self.path == "/orders":
            assert self.headers["Authorization"] == "Bearer made-up-token-1"
            orders[key := str(uuid.uuid4())] = json.loads(body)["item"]
            said = {"id": key}
        elif self.path.startswith("/orders/"):
            said = {"item": orders[self.path[8:]] + SUFFIX}
        print(self.path, body, file=open("seen.txt", "a"))
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(said).encode())
    do_GET = do_POST = answer
SUFFIX = ""
HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"""
CLIENT = """
import json, os, urllib.request
def ask(path, body=None, **headers):
    request = urllib.request.Request(os.environ["HARNESS_URL"] + path, body, headers)
    return json.load(urllib.request.urlopen(request))
ask("/health"), ask("/health")
kind = {"Content-Type": "application/json"}
order = b'{"item": "pen", "password": "made-up-pw"}'
made = ask("/orders", order, Authorization="Bearer made-up-token-1", **kind)
assert ask("/orders/" + made["id"]) == {"item": "pen"}
ask("/reset", b"")
ask("/upload", b"### \\xff\\r\\n")
"""
SUITE = """
corpus = "requests"
legacy.service = { command = ["{python}", "old.py", "{port}"], reset = "POST /reset" }
rewrite.service = { command = ["{python}", "new.py", "{port}"], reset = "POST /reset" }
"""
RULES = '[[rule]]\npath = "id"\ncompare = "ignore"\nwhy = "it is random"'


def test_captured_requests_hold_no_credential_and_find_a_fault(project):
    project.configure(SUITE, rules=RULES)
    project.write("old.py", SERVER)
    project.write("new.py", SERVER.replace('SUFFIX = ""', 'SUFFIX = "s"'))
    project.write("use.py", CLIENT)
    done = project.harness("capture", "--", sys.executable, "use.py")
    assert done.stdout.splitlines() == [
        "6 requests, 3 distinct cases, 3 new",
        "note: credentials were left out; for a run, set HARNESS_AUTHORIZATION, HARNESS_PASSWORD",
    ]
    files = [path for path in (project.root / "requests").rglob("*") if path.is_file()]
    assert not any(b"made-up" in file.read_bytes() for file in files)
    assert (
        "3 distinct cases, 0 new" in project.harness("capture", "--", sys.executable, "use.py").text
    )
    project.write("seen.txt", "")
    secrets = {"HARNESS_AUTHORIZATION": "made-up-token-1", "HARNESS_PASSWORD": "made-up-pw"}
    ran = project.run(env=secrets)
    assert sorted(ran.causes.values(), key=str) == [None, None, "logic_fidelity_gap"], ran.text
    assert "/upload b'### \\xff\\r\\n'" in project.read("seen.txt")


def test_a_server_that_does_not_start_is_told_with_its_log(project):
    project.configure(SUITE)
    project.write("old.py", "raise SystemExit('no settings')")
    done = project.harness("capture", "--", sys.executable, "-c", "print('ran')")
    assert (done.code, done.stdout, "no settings" in done.stderr) == (3, "", True)


def exchange(line, body=b"", answer=b"", sets="", **headers):
    sent = [(name.replace("_", "-"), value) for name, value in headers.items()]
    return CapturedExchange(
        *line.split(), sent, body, [("set-cookie", sets)] if sets else [], answer
    )


def test_a_login_is_followed_and_other_credentials_become_variables():
    login = exchange("POST /in", b"user=pw&password=x1", b'{"token": "abcd1234"}', "sid=77; Path=/")
    later = exchange("GET /a?api_key=k9", authorization="Bearer abcd1234", cookie="sid=77; own=z")
    (case,) = Transcript([login, later, exchange("GET /b")], None).cases
    assert case.text == (
        "# @name request1\nPOST /in\n\nuser=pw&password={{$processEnv HARNESS_PASSWORD}}\n\n###\n"
        "# @name request2\nGET /a?api_key={{$processEnv HARNESS_API_KEY}}\n"
        "Authorization: Bearer {{request1.response.body.$.token}}\n"
        "Cookie: own={{$processEnv HARNESS_COOKIE_OWN}}\n\n###\n"
        "# @name request3\n# @no-cookie-jar\nGET /b\n"
    )


def test_what_cannot_be_written_faithfully_is_skipped():
    form = b'--b\r\nContent-Disposition: form-data; name="password"\r\n\r\nx1\r\n--b--\r\n'
    exchanges = [
        exchange("POST /a", form),
        exchange("POST /b", b"\x1f\x8b", content_encoding="gzip"),
        exchange("GET /{{c}}"),
        exchange("BREW /d"),
    ]
    transcript = Transcript(exchanges, None)
    assert (transcript.cases, len(set(transcript.skipped))) == ([], 4)

"""`harness run` on two servers, beside a plain httpx loop. The shop and its orders are made up."""

import sys
from collections.abc import Callable
from pathlib import Path

from benchmarks.running import CASES, HARNESS, RUNS, configure, finished

# It does next to nothing for a request, so that it hides none of the harness's own time.
SERVER = """
import json, sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

orders = []

class Shop(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm, wbufsize = "HTTP/1.1", True, -1

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/reset":
            orders.clear()
            return self.send(200, {})
        orders.append({"id": len(orders), **json.loads(body)})
        self.send(201, orders[-1])

    def do_GET(self):
        self.send(200, orders if self.path == "/orders" else orders[int(self.path[8:])])

    def send(self, status, value):
        body = json.dumps(value).encode()
        self.send_response_only(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)

server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Shop)
print(server.server_port, flush=True)
server.serve_forever()
"""
CASE = """
# @name create
POST /orders
Content-Type: application/json

{"item": "pen", "count": COUNT}

###
GET /orders/{{create.response.body.$.id}}

###
GET /orders
"""
SUITE = """
corpus = "requests"
legacy.service = { command = ["{python}", "old.py", "{port}"], reset = "POST /reset" }
rewrite.service = { command = ["{python}", "new.py", "{port}"], reset = "POST /reset" }
"""
# The harness runs the rewrite twice, so the loop does too.
LOOP = """
import subprocess, sys, httpx

servers = [
    subprocess.Popen([sys.executable, script, "0"], stdout=subprocess.PIPE)
    for script in ("old.py", "new.py", "new.py")
]
try:
    urls = [f"http://127.0.0.1:{int(server.stdout.readline())}" for server in servers]
    clients = [httpx.Client(base_url=url, trust_env=False) for url in urls]
    for count in range(int(sys.argv[1])):
        for client in clients:
            client.post("/reset").raise_for_status()
            order = client.post("/orders", json={"item": "pen", "count": count}).json()
            client.get(f"/orders/{order['id']}").raise_for_status()
            client.get("/orders").raise_for_status()
finally:
    for server in servers:
        server.kill()
        server.wait()
"""


def write_shops(folder: Path) -> None:
    for name, text in (("old.py", SERVER), ("new.py", f"{SERVER}# new\n"), ("loop.py", LOOP)):
        (folder / name).write_text(text)
    (folder / "requests").mkdir()
    for count in range(CASES):
        (folder / f"requests/{count}.http").write_text(CASE.replace("COUNT", str(count)))
    configure(folder, SUITE)


def beside_httpx(folder: Path) -> bool:
    """With one job, as the loop has one process."""
    write_shops(folder)
    mine = finished([HARNESS, "run", "--jobs", "1"], folder, RUNS)
    if f"{CASES:,} of {CASES:,} cases match" not in mine.stdout:
        raise SystemExit(f"not every case was judged as expected\n{mine.stdout}")
    theirs = finished([sys.executable, "loop.py", str(CASES)], folder, RUNS)
    print(f"  harness    {mine}\n  httpx      {theirs}")
    print(f"  {mine.seconds / theirs.seconds:.2f} times the loop; target 2")
    return mine.seconds <= 2 * theirs.seconds


BENCHMARKS: dict[str, Callable[[Path], bool]] = {"services": beside_httpx}

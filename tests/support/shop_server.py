"""The shop of `shop.py`. A request with `?fault=NAME` has that fault where `FAULT` lists it."""

import gzip
import json
import os
import socket
import sys
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

FAULTS = os.environ.get("FAULT", "").split()
PORT = int(sys.argv[1])
orders = {}


def leave_a_stranger():
    """A process that is no longer this one's descendant, and goes on with what this one did."""
    if child := os.fork():
        os.waitpid(child, 0)
        return False
    if os.fork():
        os._exit(0)
    return True


class Shop(BaseHTTPRequestHandler):
    def answer(self):
        url = urlsplit(self.path)
        self.query = dict(parse_qsl(url.query))
        self.fault = self.query.get("fault") if self.query.get("fault") in FAULTS else None
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        _, name, *rest = url.path.split("/")
        getattr(self, f"at_{name}", self.missing)(*rest)

    do_GET = do_HEAD = do_POST = answer

    def send(self, status, body, headers=(), kind="application/json"):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in (("Content-Type", kind), ("Content-Length", len(content)), *headers):
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def missing(self, *_):
        self.send(404, {"error": "not found"})

    def at_reset(self):
        if "forgetful" not in FAULTS:
            orders.clear()
        self.send(200, {})

    def at_orders(self, key=None):
        if self.fault == "crash":
            return self.send(500, b"<h1>Oops</h1>", kind="text/html")
        if self.command == "GET":
            return self.send(200, orders[key]) if key in orders else self.missing()
        key = str(len(orders) + 1)
        order = {"key" if self.fault == "renamed" else "id": key, **json.loads(self.body)}
        orders[key] = order
        link = [("Location", f"http://{self.headers['Host']}/orders/{key}")]
        status = 200 if self.fault == "status" else 201
        return self.send(status, order, [] if self.fault == "header" else link)

    def at_echo(self, *_):
        said = {"path": self.path, "body": self.body.decode(), **self.headers}
        if self.fault == "swap":
            said["X-A"], said["X-B"] = said["X-B"], said["X-A"]
        print("inherited", os.environ.get("SHOP_PASSWORD"), said)
        self.send(200, said)

    def at_keep(self):
        import sqlite3  # Every other test would wait for it.

        kept = [self.body.decode(), self.headers["Host"]]
        with sqlite3.connect(os.environ["DATABASE"]) as database:
            database.execute("CREATE TABLE kept AS SELECT ? AS body, ? AS host", kept)
        with open(f"{os.environ['FOLDER']}/kept.txt", "wb") as file:
            file.write(self.body)
        self.send(200, {})

    def at_price(self):
        self.send(200, {"price": 2.5 + (1e-6 if self.fault else 0)})

    def at_rate(self):
        from urllib.request import urlopen  # Every other test would wait for it.

        self.send(200, urlopen("http://rates.invalid/eur").read())

    def at_status(self, code):
        self.send(int(code), {}, [("Location", "http://elsewhere.invalid/")])

    def at_login(self):
        cookie = "session=s1; Secure; Domain=shop.invalid; Path=/"
        self.send(200, {}, [("Set-Cookie", cookie), ("Set-Cookie", "theme=dark")])

    def at_page(self):
        """The same page, packed and spelt otherwise by the rewrite."""
        if FAULTS:
            packed = gzip.compress(b"<p  id='a'>Hi</p>")
            return self.send(200, packed, [("Content-Encoding", "gzip")], "Text/HTML;Charset=UTF-8")
        return self.send(200, b'<p id="a">Hi</p>', kind="text/html; charset=utf-8")

    def at_trouble(self):
        if self.fault == "die":
            print("out of \x1b[31mpens\x1b[0m")
            os._exit(7)
        if self.fault == "hang":
            pid_file = os.environ.get("PID_FILE")
            if pid_file:
                with open(pid_file, "w") as file:
                    file.write(f"{os.getpid()}\n")
            time.sleep(600)
        if self.fault in ("stream", "headers"):
            self.wfile.write(b"HTTP/1.0 200 OK\r\n" + (b"\r\n" if self.fault == "stream" else b""))
            while True:
                self.wfile.write(b"x: y\r\n")
                time.sleep(0.05)
        if self.fault == "cut":
            return self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 9\r\n\r\n{}")
        if self.fault == "hand-over":
            if leave_a_stranger():
                self.connection.close()
                server.serve_forever()
            server.socket.close()
            self.send(200, {})
            self.connection.shutdown(socket.SHUT_RDWR)
            time.sleep(600)
        return self.send(200, {})


if "exit" in FAULTS:
    sys.exit("no settings file")
if "idle" in FAULTS or ("stranger" in FAULTS and not leave_a_stranger()):
    time.sleep(600)
server = HTTPServer(("127.0.0.1", PORT), Shop)
server.serve_forever()

"""Loopback stand-ins for a provider and for a company's proxy, and short ways to write fixtures."""

import http.server
import select
import socket
import ssl
import threading
from contextlib import contextmanager, suppress

URL = "https://api.test.invalid/v1/ask"


def exchange(*responses, method="POST", url=URL, **request):
    replies = [r if isinstance(r, dict) else {"status": 200, "text": r} for r in responses]
    return {"request": {"method": method, "url": url, **request}, "responses": replies}


def fixture(*exchanges):
    return {"version": 1, "exchanges": list(exchanges)}


class _Handler(http.server.BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def _running(server):
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    with server:
        try:
            yield server
        finally:
            server.shutdown()


def provider(answer, certificate=None):
    """`answer(handler, body)` gives the status, headers and body."""

    class Handler(_Handler):
        def do_POST(self):
            sent = self.rfile.read(int(self.headers.get("content-length", 0)))
            status, headers, body = answer(self, sent)
            self.send_response(status)
            for name, value in {"content-length": len(body), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def do_GET(self):
            self.do_POST()

        def do_PUT(self):
            self.do_POST()

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    if certificate:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        certificate.configure_cert(context)
        server.socket = context.wrap_socket(server.socket, server_side=True)
    return _running(server)


def company_proxy(port):
    """Whatever host is asked for, the tunnel leads to this loopback port."""

    class Handler(_Handler):
        def do_CONNECT(self):
            self.server.asked.append((self.path, self.headers["proxy-authorization"]))
            with socket.create_connection(("127.0.0.1", port)) as far, suppress(OSError):
                self.send_response(200)
                self.end_headers()
                other = {far: self.connection, self.connection: far}
                while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.asked = []
    return _running(server)

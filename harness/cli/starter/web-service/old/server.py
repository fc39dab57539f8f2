"""A made-up service that keeps notes."""

import json
import sys
import uuid
from http.server import BaseHTTPRequestHandler, HTTPServer

notes = {}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/health":
            self.answer(200, {})
        elif self.path in notes:
            self.answer(200, notes[self.path])
        else:
            self.answer(404, {"error": "no such note"})

    def do_POST(self):
        text = json.loads(self.rfile.read(int(self.headers["Content-Length"]))).get("text")
        if not text:
            self.answer(400, {"error": "a note needs a text"})
            return
        note = {"id": uuid.uuid4().hex, "text": text}
        path = "/notes/" + note["id"]
        notes[path] = note
        self.answer(201, note, location=path)

    def answer(self, status, body, location=None):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        if location:
            self.send_header("Location", location)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()

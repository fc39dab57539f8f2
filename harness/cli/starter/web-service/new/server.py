"""The made-up service as a WSGI application."""

import json
import os
import secrets
from wsgiref.simple_server import make_server

texts = {}


def create(text):
    if not text:
        return "400 Bad Request", [], {"error": "a note needs a text"}
    key = secrets.token_hex(16)
    texts[key] = text
    return "201 Created", [("Location", f"/notes/{key}")], {"text": text, "id": key}


def read(key):
    if key not in texts:
        return "404 Not Found", [], {"error": "no such note"}
    return "200 OK", [], {"text": texts[key], "id": key}


def route(request):
    if request["REQUEST_METHOD"] == "POST":
        body = request["wsgi.input"].read(int(request["CONTENT_LENGTH"]))
        return create(json.loads(body).get("text"))
    if request["PATH_INFO"] == "/health":
        return "200 OK", [], {}
    return read(request["PATH_INFO"].removeprefix("/notes/"))


def application(request, start_response):
    status, headers, body = route(request)
    start_response(status, [("Content-Type", "application/json"), *headers])
    return [json.dumps(body).encode()]


make_server("127.0.0.1", int(os.environ["PORT"]), application).serve_forever()

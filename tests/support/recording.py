"""A scratch project whose sides call a loopback provider with a plain HTTP client."""

ASK = """
    import urllib.request, urllib.error
    def ask(path, body=None, **headers):
        data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
        request = urllib.request.Request(os.environ["BASE"] + path, data, headers)
        with urllib.request.urlopen(request) as reply:
            return reply.read().decode()
    def call(path, body=None, headers={}, method=None):
        request = urllib.request.Request(os.environ["BASE"] + path, body, headers, method=method)
        try:
            return urllib.request.urlopen(request)
        except urllib.error.HTTPError as error:
            return error
"""
JSON = {"content-type": "application/json"}


def set_up(project, body, base, fixtures="fx/{case}.json", cases=(1, 2), more=""):
    suite = f'fixtures = "{fixtures}"\n{more}\n'
    suite += "".join(f'{side}.env.BASE = "{base}"\n' for side in ("legacy", "rewrite"))
    project.functions("pass", "pass", suite, cases=cases)
    for module in ("old", "new"):
        project.function(module, body, before=ASK)


def address(server):
    return f"http://127.0.0.1:{server.server_port}"


def everything_written(project):
    files = [path for path in project.root.rglob("*") if path.is_file()]
    return b"".join(path.read_bytes() for path in files)

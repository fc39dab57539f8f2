"""What a `.http` or `.har` file sends, as a server that echoes each request tells it."""

import base64
import json
from itertools import combinations

import pytest

from harness.conversations import parse_conversation, with_only
from harness.errors import ConfigError
from tests.support.shop import ORDER, shops

EDITORS = """
@host = https://shop.invalid:8443
@who = Zoë & co

### Log in
// A comment.
# @name = login
GET {{host}}/login HTTP/1.1

### A target over several lines, and a cookie from the jar
# @name long
# @no-redirect
{{host}}/echo
    /a b
    ?who={{%who}}
    &page=2#top
Accept: text/plain
# X-Off: 1
Authorization: Basic ann made-up

###
# @name form
# @no-cookie-jar
POST /echo
Content-Type: application/x-www-form-urlencoded

item = red pen &
count = 2

###
# @name create
POST /orders

{"tags": [{"a b": 9007199254740993}]}

###
# @name followed
GET {{create.response.headers.Location}}

###
# @name linked
POST /echo
X-Tag: {{create.response.body.$.tags[0]['a b']}}

<@ ./note.txt

###
# @name upload
POST /echo
Content-Type: multipart/form-data; boundary=B

--B
Content-Disposition: form-data; name="note"

< ./note.txt
--B--
"""


def entry(method, url, second, *headers, **more):
    listed = [{"name": name, "value": value} for name, value in headers]
    request = {"method": method, "url": url, "headers": listed, **more}
    return {"startedDateTime": f"2020-01-01T00:00:0{second}.000Z", "request": request}


def har(*entries):
    return json.dumps({"log": {"version": "1.2", "entries": entries}})


FORM = {"mimeType": "application/x-www-form-urlencoded", "params": [{"name": "a", "value": "b c"}]}
BROWSER = har(
    entry("GET", "https://cdn.invalid/font", 2),
    entry("POST", "https://shop.invalid:443/echo", 3, ("origin", "https://shop.invalid:443"),
          postData=FORM),
    entry("GET", "https://shop.invalid/echo?q={{x}}", 1, (":path", "/"), ("If-None-Match", "1"),
          ("accept-encoding", "br"), ("Cookie", "a=1")),
    entry("GET", "data:text/plain,a", 4),
    entry("POST", "https://shop.invalid/echo", 5, postData={"mimeType": "a/b", "text": "é"}),
)  # fmt: skip


def saved_on_windows(text):
    return b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode() + b"\r\n\r\n"


def frozen(project, cases):
    """What the shop says it was sent, by case and request."""
    shops(project, cases, 'baseline = "snapshot"')
    done = project.harness("freeze")
    assert done.code == 0, done.text
    return {
        case.name: {
            body.name.removesuffix(".body.json"): json.loads(body.read_bytes())
            for body in case.glob("*.body.json")
        }
        for case in (project.root / "frozen/snapshots/s").iterdir()
        if case.is_dir()
    }


def test_an_http_file_sends_what_the_editors_would(project):
    cases = {"clean": EDITORS, "windows.HTTP": saved_on_windows(EDITORS), "note.txt": "{{who}}"}
    clean, windows = frozen(project, cases).values()
    assert clean == windows
    assert clean["long"] == {
        "path": "/echo/a%20b?who=Zo%C3%AB%20%26%20co&page=2",
        "body": "",
        "Host": "@harness-service-host@",
        "Accept": "text/plain",
        "Authorization": "Basic " + base64.b64encode(b"ann:made-up").decode(),
        "User-Agent": "harness",
        "Accept-Encoding": "gzip, deflate",
        "Cookie": "session=s1; theme=dark",
    }
    assert (clean["form"]["body"], clean["form"].get("Cookie")) == ("item=red%20pen&count=2", None)
    assert clean["followed"] == clean["create"]
    assert (clean["linked"]["X-Tag"], clean["linked"]["body"]) == (str(2**53 + 1), "Zoë & co")
    part = 'Content-Disposition: form-data; name="note"'
    assert clean["upload"]["body"] == f"--B\r\n{part}\r\n\r\n{{{{who}}}}\r\n--B--"


def test_a_har_file_sends_its_first_hosts_requests_in_the_order_of_time(project):
    clean, windows = frozen(
        project, {"a.har": BROWSER, "b.har": saved_on_windows(BROWSER)}
    ).values()
    assert clean == windows
    assert clean.keys() == {"1", "2", "3"}
    assert (clean["1"]["path"], clean["1"]["Cookie"]) == ("/echo?q=%7B%7Bx%7D%7D", "a=1")
    assert not {":path", "If-None-Match", "accept-encoding"} & clean["1"].keys()
    assert (clean["2"]["body"], clean["2"]["origin"]) == ("a=b+c", "@harness-service@")
    assert (clean["3"]["body"], clean["3"]["Content-Type"]) == ("é", "a/b")
    done = project.run()
    assert done.code == 0
    assert "left out 4 requests to other hosts" in done.stdout


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("GET /\n\n> {% client.test() %}", "a.http:3: scripts are not run"),
        ("GET /\n\n> check.js", "a.http:3: scripts are not run"),
        ("< {%\n  before()\n%}\nGET /", "a.http:1: scripts are not run"),
        ("GET /\n\n>> out.json", "a.http:3: responses are not saved"),
        ("# @prompt otp\nGET /", "a.http:1: `@prompt` is not supported"),
        ("GET /{{$guid}}", "a.http:1: {{$guid}} is not supported"),
        ("GET {{base}}/a", "a.http:1: {{base}} is not defined"),
        ("@a = {{a}}\nGET /{{a}}", "a.http:2: `@a` is defined by itself"),
        (ORDER.replace("{{create", "{{creat"), "did you mean `create`"),
        (ORDER.replace("$.id", "$..id"), "is not a plain path"),
        (ORDER.replace("$.id", "$.a[*]"), "is not a plain path"),
        (ORDER.replace("$.id", "//id"), "is not a plain path"),
        (ORDER.replace(".response.", ".request."), "is not supported"),
        (ORDER + "###\n" + ORDER, "two requests have the name `create`"),
        ("GET /a\n\nGET /b", "a.http:3: this looks like another request"),
        ("GET /a\nGET /b", "a.http:2: this is not a header"),
        ("GET /a\n# @name b\nGET /b", "a.http:2: a `@name` starts a new request"),
        ("# @name b\n###\nGET /b", "a.http:1: no request follows"),
        ("# @name ../b\nGET /b", "a.http:1: use 1 to 100 letters"),
        ("curl http://a.invalid", "a.http:1: this is not an HTTP request line"),
        ("WEBSOCKET ws://a.invalid", "a.http:1: this is not an HTTP request line"),
        ("GET /\nAuthorization: Digest ann made-up", "a.http:2: requests are not signed"),
        ("POST /\nX-Request-Type: GraphQL\n\n{a}", "a.http:2: GraphQL is not wrapped"),
        ("POST /\n\n<@latin1 a.txt", "a.http:3: `<@latin1` is not supported"),
        ("# nothing\n###\n", "a.http: there is no request in it"),
        ('{"log": {}}', "a.har: not a HAR file"),
        (har(), "a.har: there is no HTTP request in it"),
        (har(entry("GET", "wss://a.invalid", 1)), "a.har: log.entries[0]: WebSocket"),
        (har(entry("CONNECT", "http://a.invalid", 1)), "the method `CONNECT`"),
        (har(entry("GET", "http://a.invalid", 1, ("a b", ""))), "not the name of a header"),
        (har(entry("POST", "http://a.invalid", 1, bodySize=9)), "a body that was not saved"),
    ],
)
def test_what_is_not_run_is_refused_with_its_place(text, told):
    with pytest.raises(ConfigError) as raised:
        parse_conversation(text, "a.har" if text.startswith("{") else "a.http", str)
    assert told in str(raised.value)


@pytest.mark.parametrize(
    ("name", "content", "told"),
    [
        ("b.http", "POST /\n\n< gone.json", "requests/b.http:3: there is no file `gone.json`"),
        ("b.http", "POST /\n\n<@ gone.json", "requests/b.http:3: there is no file `gone.json`"),
        ("b.txt", "GET /", "requests/b.txt: the cases of a service are .http and .har files"),
    ],
)
def test_a_mistake_in_one_file_stops_the_run_before_it_starts(project, name, content, told):
    shops(project, {"a": ORDER, name: content})
    done = project.run()
    assert done.code == 2
    assert told in done.stderr


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.http", "@n = 1\nGET /{{n}}\n###\n# @name b\nPUT /b\n\n{}\n###\nGET /c{{n}}"),
     ("a.har", BROWSER)],
)  # fmt: skip
def test_a_file_cut_down_keeps_its_other_requests_as_they_were(name, text):
    whole = parse_conversation(text, name, str).requests
    for kept in (*combinations(range(3), 1), *combinations(range(3), 2)):
        left = parse_conversation(with_only(text, name, kept), name, str).requests
        assert left == tuple(whole[index] for index in kept)

import gzip
import json
import re

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.cloud.credentials import Secrets
from harness.cloud.format import WrittenExchange, WrittenResponse
from harness.cloud.library import FixtureExchange, Fixtures, FixtureSet, Library
from harness.cloud.messages import Request, Response
from harness.cloud.pattern import Pattern
from harness.cloud.session import Playback
from harness.cloud.transcribe import written_request, written_response
from harness.config.settings import Side, Suite
from harness.errors import ConfigError
from tests.support.cloud import URL, exchange, fixture
from tests.support.scratch import REPO

FORM = [("content-type", "application/x-www-form-urlencoded")]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=6,
)
BODIES = st.binary() | VALUES.map(lambda value: json.dumps(value).encode())


def library(root, *entries):
    suite = Suite(name="s", legacy=None, rewrite=Side(), fixtures=entries or ("fx.json",))
    return Fixtures(root, suite).library("c")


def playback(project, *exchanges):
    project.write("fx.json", fixture(*exchanges))
    return Playback(library(project.root), "s", "c")


def multipart(boundary, *parts):
    head = "--{}\r\nContent-Disposition: form-data; {}\r\n\r\n{}\r\n"
    body = "".join(head.format(boundary, *part) for part in parts) + f"--{boundary}--\r\n"
    return [("content-type", f"multipart/form-data; boundary={boundary}")], body.encode()


@pytest.mark.parametrize(
    ("written", "sent", "matches"),
    [
        ({}, "anything", True),
        ({"text": ""}, "anything", False),
        ({"json": None}, "1", False),
        ({"json": {"a": 1, "b": 0}}, '{"b": 0.0,\n"a": 1}', True),
        ({"json": {"a": 1}}, '{"a": true}', False),
        ({"json": {"a": 1}}, '{"a": "1"}', False),
        ({"json": {"a": 0.1}}, '{"a": 0.10000000000000000001}', False),
        ({"json": {"a": []}}, '{"a": {}}', False),
        ({"json": {}}, '{"a": null}', False),
        ({"json": [1, 2]}, "[2, 1]", False),
        ({"json": [1]}, '{"0": 1}', False),
        ({"json": {"a": 1}}, "[" * 5000, False),
        ({"json": {"m": [{}]}, "ignore": "id"}, '{"m": [{"id": 1}], "id": {"a": 2}}', True),
        ({"json": {"m": {}}, "ignore": ["$.id"]}, '{"m": {"id": 1}}', False),
        ({"json": {"m": [{}]}, "ignore": ["$.m[*].id"]}, '{"m": [{"id": 1}]}', True),
        ({"json": {}, "ignore": ['["a*"]']}, '{"ab": 1}', False),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bodies(project, written, sent, matches):
    session = playback(project, exchange("ok", **written))
    assert session.answer(Request("POST", URL, [], sent.encode())).status == (
        200 if matches else 400
    )
    assert bool(session.traffic.misses) != matches


@pytest.mark.parametrize(
    ("sent", "gap"),
    [
        ("https://EU.test.invalid:443/a%3Ab?y=2&x=1&key=anything", None),
        ("https://eu.test.invalid/a:b?x=1", '?y: fixture "2", request (absent)'),
        ("https://eu.test.invalid/a:b?x=1&y=2&y=2", '?y: fixture "2", request "2, 2"'),
        ("https://eu.other.invalid/a:b?x=1&y=2", 'host: fixture "*.test.invalid"'),
        ("http://eu.test.invalid/a:b?x=1&y=2", 'scheme: fixture "https", request "http"'),
        ("https://eu.test.invalid:8443/a:b?x=1&y=2", "port: fixture 443, request 8443"),
        ("https://eu.test.invalid/a:b/?x=1&y=2", 'path: fixture "/a:b", request "/a:b/"'),
    ],
)
def test_addresses(project, sent, gap):
    session = playback(project, exchange("ok", url="https://*.test.invalid/a:b?x=1&y=2"))
    session.answer(Request("POST", sent))
    assert [gap in miss for miss in session.traffic.misses] == [True] * bool(gap)


def test_a_key_parameter_that_the_fixture_spells_out_counts(project):
    session = playback(project, *(exchange(key, url=f"{URL}?key={key}") for key in "ab"))
    assert session.answer(Request("POST", f"{URL}?key=b")).body == b"b"
    assert session.answer(Request("POST", f"{URL}?key=c")).status == 400


def test_a_written_body_wins_over_any_body_and_may_arrive_compressed(project):
    session = playback(project, exchange("any"), exchange("this", json={"a": 1}))
    request = Request("POST", URL, [("content-encoding", "gzip")], gzip.compress(b'{"a": 1}'))
    assert session.answer(request).body == b"this"


def test_a_long_text_is_shown_where_it_differs_and_without_the_key(project):
    start = "word " * 100
    session = playback(project, exchange("ok", json={"p": start + "old"}))
    body = json.dumps({"p": start + "new planted-" + "9" * 90, "password": "hunter2"}).encode()
    session.answer(Request("POST", URL, [("x-api-key", "planted-" + "9" * 90)], body))
    (miss,) = session.traffic.misses
    assert 'word old", request "…word word word word new REDACTED"' in miss
    assert "hunter2" not in miss


def test_a_version_1_fixture_is_still_served():
    session = Playback(library(REPO, "tests/compatibility/v1/fixtures"), "s", "c")
    ask = Request(
        "POST",
        "https://eu.test.invalid/json?a=1&at=9&b=2",
        body=b'{"image": "abc", "model": "m", "user": 7}',
    )
    assert [session.answer(ask).body for _ in "abc"] == [b"wait", *[b'{"price": 1.10}\n'] * 2]
    parts = ('name="file"; filename="a.txt"', "abc"), ('name="purpose"', "ocr")
    url = "https://api.test.invalid"
    assert (
        session.answer(Request("POST", f"{url}/multipart", *multipart("x", *parts))).body
        == b"\0\xff"
    )
    assert (
        session.answer(Request("POST", f"{url}/multipart", *multipart("x", parts[0]))).status == 400
    )
    assert session.answer(Request("POST", f"{url}/form", FORM, b"a=1&a=2")).status == 204


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{\n"version": 1,\n}', "fx.json:3: JSON is malformed"),
        ("[]", "fx.json: Expected `object`, got `array`"),
        ({"version": 2, "more": 1}, "format version 2 is newer"),
        ({"version": 1, "exchange": []}, "did you mean `exchanges`?"),
        (fixture(exchange("a", jsn={})), "unknown field `jsn`; did you mean `json`?"),
        (fixture(exchange()), "`$.exchanges[0].responses`"),
        (fixture(exchange("a", url="/v1")), "`$.exchanges[0].request`: `url` is not"),
        (fixture(exchange("a", json={}, text="")), "`json` and `text` are both given"),
        (fixture(exchange("a", ignore=["a["])), "'a[' is not a path"),
        (fixture(exchange("a", form={"a": 1})), "a value in `form`"),
        (fixture(exchange({"status": 200, "base64": "é"})), "`base64` is not valid"),
        (fixture(exchange({"status": 200, "headers": {"a": "1\r\nb: 2"}})), "`headers` holds 'a'"),
        (fixture(exchange("a"), exchange("b")), "is the same as in fx.json, exchanges[0]"),
    ],
)
def test_a_malformed_fixture_is_named(project, content, message):
    project.write("fx.json", content)
    with pytest.raises(ConfigError, match=re.escape(message)):
        library(project.root)


@given(BODIES, st.sampled_from([[], FORM]))
def test_a_recorded_request_matches_itself(body, headers):
    request = Request("POST", URL, headers, body)
    written = WrittenExchange(
        request=written_request(request, Secrets()), responses=(WrittenResponse(status=200),)
    )
    stored = msgspec.json.decode(msgspec.json.encode(written), type=WrittenExchange)
    shelf = FixtureSet("fx")
    shelf.add(FixtureExchange(Pattern(stored.request), stored, "fx", []))
    assert Library((shelf,)).find(request).written is stored


@given(BODIES)
def test_a_recorded_response_is_served_byte_for_byte(body):
    written = written_response(Request("GET", URL), Response(200, [], body), Secrets())
    stored = msgspec.json.format(msgspec.json.encode(written), indent=2)
    assert msgspec.json.decode(stored, type=WrittenResponse).served().body == body


def test_a_models_tokens_are_not_taken_for_credentials():
    events = 'data: {"token": "Hello", "key": "Total", "id_token": "abc"}\n\n'
    assert Secrets().redact_text(events) == events.replace("abc", "REDACTED")

"""A response as two outputs, and the cookies that it leaves."""

import json

import pytest

from harness.sides.service.client import Response
from harness.sides.service.cookies import CookieJar
from harness.sides.service.responses import outputs_of
from harness.sides.service.stand_ins import StandIns


def outputs(body, *headers, secrets=None):
    stand_ins = StandIns(secrets or {})
    stand_ins.set_origin("http://127.0.0.1:800")
    listed = [(name, value.encode()) for name, value in headers]
    response = Response(b"/", 200, listed, body)
    (_, head), (name, content) = outputs_of("a", response, stand_ins).items()
    return json.loads(head)["headers"], name.removeprefix("a.body"), content


@pytest.mark.parametrize(
    ("sent", "body", "compared", "suffix", "content"),
    [
        ('Application/JSON;charset="UTF-8"', b"1", "application/json", ".json", b"1"),
        ("application/problem+json", b"1", "application/problem+json", ".json", b"1"),
        ("application/json", b"", "application/json", ".txt", b""),
        ("text/csv;charset=LATIN1", b"\xe9", "text/csv; charset=latin1", ".csv", "é".encode()),
        ("text/plain;charset=none", b"\xe9", "text/plain; charset=none", ".bin", b"\xe9"),
        ("text/plain;charset=utf-16", b"a", "text/plain; charset=utf-16", ".bin", b"a"),
        ('a/b; z=1; Y="X;x"', b"1", 'a/b; y="X;x"; z=1', ".bin", b"1"),
        ("text/html; a=1; a=2", b"1", "text/html; a=1; a=2", ".txt", b"1"),
    ],
)
def test_the_media_type_names_and_decodes_the_body(sent, body, compared, suffix, content):
    assert outputs(body, ("content-type", sent)) == ({"content-type": compared}, suffix, content)


def test_a_repeated_header_is_a_list_and_those_of_the_transport_are_left_out():
    headers = outputs(b"", ("date", "x"), ("vary", "b"), ("vary", "a"), ("server", "y"))[0]
    assert headers == {"vary": ["b", "a"]}


def test_only_the_sides_own_origin_is_replaced_and_no_text_passes_for_it():
    sent = b"http://localhost:800/a http://127.0.0.1:8000/a @harness-service@"
    compared = b"@harness-service@/a http://127.0.0.1:8000/a @harness-literal@service@"
    assert outputs(sent)[2] == compared


def test_a_secret_number_leaves_json_readable_and_unlike_the_same_text():
    body = outputs(b'[42, "42"]', ("content-type", "application/json"), secrets={b"42": "PIN"})[2]
    assert json.loads(body) == ["@harness-bare@@harness-env-PIN@", "@harness-env-PIN@"]


def test_cookies_keep_to_their_path_and_end_when_they_are_deleted():
    jar = CookieJar()
    set_ = [b"a=1; Path=/", b"b=2", b"c=; Max-Age=0; Path=/"]
    set_ += [b"d=4; Path=/; Expires=Thu, 01 Jan 1970 00:00:00 GMT"]
    jar.take_from(Response(b"/shop/login", 200, [("set-cookie", each) for each in set_], b""))
    assert jar.header(b"/shop/cart?x", b"a=0; c=3; e=5") == b"a=1; e=5; b=2"
    assert jar.header(b"/shopping", b"") == b"a=1"

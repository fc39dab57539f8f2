"""A response as two outputs, and the cookies that it leaves."""

import gzip
import json
import zlib

import pytest

from harness.sides.service.client import Response
from harness.sides.service.cookies import CookieJar
from harness.sides.service.errors import ServiceError
from harness.sides.service.responses import outputs_of
from harness.sides.service.stand_ins import StandIns, secrets_in_environment
from harness.sides.service.unpacking import unpacked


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


def test_the_order_of_cookies_counts_only_among_those_of_one_name():
    sent = [("set-cookie", cookie) for cookie in ("b=2", "a=9", "a=1")]
    assert outputs(b"", *sent)[0] == {"set-cookie": ["a=9", "a=1", "b=2"]}


@pytest.mark.parametrize(
    ("encodings", "body"),
    [
        ("GZIP", gzip.compress(b"a", mtime=0) + gzip.compress(b"b", mtime=0)),
        ("deflate", zlib.compress(b"ab")),
        ("deflate", zlib.compress(b"ab", wbits=-15)),
        ("deflate, gzip", gzip.compress(zlib.compress(b"ab"), mtime=0)),
    ],
)
def test_a_packed_body_is_read_to_its_end_and_must_be_whole(encodings, body):
    assert unpacked(body, encodings, 100) == b"ab"
    for broken in (body[:-1], body + b"more", b"plain"):
        with pytest.raises(ServiceError, match="not whole"):
            unpacked(broken, encodings, 100)


def test_a_body_is_unpacked_no_further_than_shows_that_it_is_too_long():
    for encoding, pack in (("gzip", gzip.compress), ("deflate", zlib.compress)):
        assert len(unpacked(pack(bytes(10_000)), encoding, 100)) == 101
    with pytest.raises(ServiceError, match="`br`, which was not asked for"):
        unpacked(b"a", "br", 100)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql+psycopg://ann:made-up%40word@db.invalid/shop",
        "jdbc:postgresql://db.invalid/shop?user=ann&password=made-up%40word&ssl=true",
    ],
)
def test_the_password_of_any_url_is_a_secret_as_written_and_as_meant(monkeypatch, url):
    monkeypatch.setenv("STORE", url)
    hidden = StandIns(secrets_in_environment([], for_outputs=True))
    told = hidden.put_in(b"made-up%40word made-up@word")
    assert told == b"@harness-env-STORE@ @harness-env-STORE-decoded@"

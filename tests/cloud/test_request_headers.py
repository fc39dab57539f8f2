import json

import pytest

from harness.cloud.credentials import Secrets
from harness.cloud.messages import Request
from harness.cloud.pattern import Pattern
from harness.cloud.transcribe import written_request
from tests.support.cloud import URL, exchange, fixture, provider
from tests.support.recording import ASK, address, everything_written, set_up

GET_ITEM = 'return ask("/", {"Key": 1}, **{"X-Amz-Target": "Store.GetItem"})'
DELETE_ITEM = GET_ITEM.replace("GetItem", "DeleteItem")


def matches(recorded, sent, method="POST"):
    first, second = (Request(method, URL, list(each.items())) for each in (recorded, sent))
    return Pattern(written_request(first, Secrets())).fits_headers(second)


def repeating(name, **headers):
    return provider(lambda handler, _: (200, headers, str(handler.headers[name]).encode()))


@pytest.mark.parametrize(
    "name",
    [
        *("x-amz-target", "range", "if-match", "if-none-match", "if-modified-since", "accept"),
        *("accept-language", "soapaction", "x-http-method-override", "prefer", "x-ms-range"),
        *("x-amz-copy-source", "x-amz-acl", "x-amz-meta-date", "x-amz-invocation-type"),
        *("x-goog-if-generation-match", "anthropic-beta", "x-github-api-version", "x-tenant-id"),
        *("x-goog-fieldmask", "x-page-token", "x-ms-continuation", "x-amz-client-context"),
    ],
)
def test_a_header_that_selects_counts(name):
    assert matches({name: "a"}, {name: "a"})
    assert not matches({name: "a"}, {name: "b"})
    assert not matches({name: "a"}, {})
    assert not matches({}, {name: "a"})


@pytest.mark.parametrize(
    "name",
    [
        *("authorization", "user-agent", "x-amz-date", "x-amz-content-sha256", "x-amzn-trace-id"),
        *("x-amz-security-token", "amz-sdk-invocation-id", "x-amz-checksum-crc32", "x-ms-date"),
        *("x-ms-client-request-id", "x-goog-api-key", "x-goog-api-client", "idempotency-key"),
        *("x-stainless-package-version", "x-amz-server-side-encryption-customer-key", "cookie"),
        *("accept-encoding", "content-type", "openai-organization", "x-amz-sso_bearer_token"),
    ],
)
def test_a_header_of_the_moment_the_client_or_the_login_does_not(name):
    assert written_request(Request("POST", URL, [(name, "a")]), Secrets()).headers == {}
    assert matches({name: "a"}, {name: "b"})


def test_what_clients_spell_as_they_like_is_the_same():
    assert matches({}, {"accept": "*/*"})
    assert matches({"accept": "*/*"}, {"accept": "application/json, text/plain, */*"})
    assert matches({"range": "bytes=0-1, 4-5"}, {"range": "bytes=0-1,4-5"})
    assert not matches({"accept": "*/*"}, {"accept": "text/csv, */*;q=0.1"})


def test_the_type_of_an_upload_counts():
    assert not matches({"content-type": "text/html"}, {"content-type": "text/plain"}, "PUT")
    assert matches({"content-type": "text/html"}, {"content-type": "text/html; a=b"}, "PUT")


def test_two_operations_at_one_address_are_two_exchanges(project):
    body = """
        got = [ask("/", {}, **{"X-Amz-Target": name}) for name in ("Get", "Put")]
        assert got == ["Get", "Put"]
        return got
    """
    with repeating("x-amz-target") as server:
        set_up(project, body, address(server), cases=[1])
        assert project.harness("record").code == 0
    assert project.run("--repeats", 1).code == 0
    project.function("new", body.replace("Put", "Delete"), before=ASK)
    done = project.run("--repeats", 1)
    assert done.cause == "fixture_mismatch"
    assert 'header x-amz-target: fixture "Get", request "Delete"' in done.stdout


@pytest.mark.parametrize("baseline", ["live", "snapshot"])
def test_a_fixture_without_headers_answers_both_sides_but_they_must_agree(project, baseline):
    set_up(project, GET_ITEM, "http://a.invalid", cases=[1], more=f'baseline = "{baseline}"')
    project.write("fx/1.json", fixture(exchange("{}", url="http://a.invalid/")))
    if baseline == "snapshot":
        assert project.harness("freeze").code == 0
    assert project.run("--repeats", 1).code == 0
    project.function("new", DELETE_ITEM, before=ASK)
    done = project.run("--repeats", 1)
    assert done.cause == "fixture_mismatch"
    assert "x-amz-target: Store.DeleteItem" in done.stdout


def test_a_snapshot_whose_names_tell_no_headers_still_holds(project):
    set_up(project, GET_ITEM, "http://a.invalid", cases=[1], more='baseline = "snapshot"')
    project.write("fx/1.json", fixture(exchange("{}", url="http://a.invalid/")))
    assert project.harness("freeze").code == 0
    told = " with the headers x-amz-target: Store.GetItem"
    project.edit("frozen/snapshots/s/manifest.json", told, "")
    assert project.run("--repeats", 1).code == 0


def test_a_part_and_the_whole_are_two_exchanges_and_stay_so(project):
    body = 'return [ask("/a"), ask("/a", Range="bytes=0-1")]'
    with repeating("range") as server:
        set_up(project, body, address(server), cases=[1])
        assert project.harness("record").code == 0
        assert "unchanged, 2 exchanges" in project.harness("record").stdout
    project.function("new", body.replace("0-1", "0-2"), before=ASK)
    assert project.run("--repeats", 1).cause == "fixture_mismatch"


def test_a_header_can_be_ignored(project):
    set_up(project, GET_ITEM, "http://a.invalid", cases=[1])
    project.function("new", DELETE_ITEM, before=ASK)
    free = exchange("{}", url="http://a.invalid/", headers={}, ignore=["header:X-Amz-*"])
    project.write("fx/1.json", fixture(free))
    assert project.run("--repeats", 1).code == 0


def test_recording_again_narrows_a_fixture_without_headers(project):
    with repeating("x-amz-target") as server:
        set_up(project, GET_ITEM, address(server), cases=[1])
        project.write("fx/1.json", fixture(exchange("old", url=address(server), ignore=["at"])))
        assert project.harness("record", "--reason", "headers").code == 0
    (written,) = json.loads(project.read("fx/1.json"))["exchanges"]
    assert written["request"]["headers"] == {"x-amz-target": "Store.GetItem"}
    assert written["request"]["ignore"] == ["at"]


@pytest.mark.parametrize(
    ("vary", "options"), [("Cookie, X-Shop", ()), ("*", ("--match-header", "X-Shop"))]
)
def test_the_server_or_the_user_names_one_more(project, vary, options):
    body = 'return [ask("/", **shop) for shop in ({}, {"x-shop": "a", "cookie": "planted"})]'
    with repeating("x-shop", vary=vary) as server:
        set_up(project, body, address(server), cases=[1])
        assert project.harness("record", *options).code == 0
        assert "unchanged" in project.harness("record").stdout
    written = json.loads(project.read("fx/1.json"))["exchanges"]
    assert [one["request"]["headers"] for one in written] == [{"x-shop": None}, {"x-shop": "a"}]


def test_a_secret_in_a_header_that_selects_is_not_stored(project):
    body = """
        source = "https://b.invalid/a?sig=" + os.environ["KEY"]
        return ask("/", **{"x-ms-copy-source": source, "x-amz-pass": os.environ["KEY"] + "2"})
    """
    with provider(lambda *_: (200, {}, b"ok")) as server:
        set_up(project, body, address(server), cases=[1])
        done = project.harness("record", "--redact", "x-amz-pass", env={"KEY": "planted-0123"})
    assert done.code == 0
    assert b"planted" not in everything_written(project)
    assert project.run("--repeats", 1, env={"KEY": "x"}).code == 0

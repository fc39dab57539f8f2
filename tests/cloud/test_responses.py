import gzip
import json
import zlib

import pytest

from harness.cloud.bodies import redact_body, unpacked
from harness.cloud.credentials import Secrets
from harness.cloud.format import WrittenResponse
from harness.cloud.messages import Request, Response
from harness.cloud.transcribe import written_request, written_response
from tests.support.cloud import URL, provider
from tests.support.recording import address, everything_written, set_up

KEY = "planted/0123456789+abc"
STS = f"""<AssumeRoleResponse xmlns="urn:a"><Credentials><AccessKeyId>ASIAMADEUP</AccessKeyId>
<SecretAccessKey>{KEY}</SecretAccessKey><SessionToken>{KEY}2</SessionToken>
</Credentials></AssumeRoleResponse>"""


def served(status=200, headers=None, body=b"", agent="any"):
    request = Request("GET", URL, [("user-agent", agent)])
    response = Response(status, list((headers or {}).items()), body)
    return written_response(request, response, Secrets()).served()


@pytest.mark.parametrize(
    "name",
    [
        *("x-amzn-errortype", "x-amzn-query-error", "x-amz-function-error", "x-ms-error-code"),
        *("x-amz-meta-request-id", "x-amz-version-id", "x-amz-delete-marker", "x-goog-generation"),
        *("x-amz-bucket-region", "x-ms-continuation", "www-authenticate", "accept-ranges"),
        *("x-next-page-token", "x-amz-checksum-crc32"),
    ],
)
def test_a_header_that_decides_a_branch_is_kept(name):
    assert served(headers={name: "a"}).headers == [(name, "a")]


def test_a_header_that_is_new_each_time_is_not():
    names = "date", "x-amzn-requestid", "x-amz-id-2", "x-ms-request-id", "set-cookie"
    names += "x-ms-session-token", "access-control-allow-credentials"
    assert served(headers=dict.fromkeys(names, "a")).headers == []


def test_a_wait_is_kept_but_takes_no_time():
    wait = {"retry-after": "30"}
    assert dict(served(202, wait).headers) == {"retry-after": "0", "retry-after-ms": "1"}
    assert served(202, wait, agent="azsdk-python-core/1").headers == [("retry-after-ms", "1")]


def test_a_stored_gzip_object_stays_as_it_is(project):
    stored = gzip.compress(b"a,b\n", mtime=7)
    body = f"""
        reply = call("/a.csv")
        assert (reply.headers["content-encoding"], reply.read()) == ("gzip", {stored!r})
        return x
    """
    with provider(lambda *_: (200, {"content-encoding": "gzip"}, stored)) as server:
        set_up(project, body, address(server), cases=[1])
        assert project.harness("record").code == 0
    assert project.run("--repeats", 1).code == 0


def test_a_part_of_a_gzip_object_keeps_its_encoding():
    part = served(206, {"content-encoding": "gzip"}, b"\0\xffmiddle")
    assert (part.headers, part.body) == ([("content-encoding", "gzip")], b"\0\xffmiddle")


@pytest.mark.parametrize("body", [{"text": "plain"}, {"base64": "AP8="}])
def test_a_written_body_that_is_not_compressed_is_not_served_as_if_it_were(body):
    written = WrittenResponse(status=200, headers={"Content-Encoding": "gzip"}, **body)
    assert "content-encoding" not in dict(written.served().headers)


@pytest.mark.parametrize(
    "form",
    [
        "<a><SessionToken>%s</SessionToken></a>",
        '<s:Password Type="text">%s</s:Password>',
        '<a access_token="%s"/>',
        "<input value='%s' name='password'>",
        '<entry key="client_secret">%s</entry>',
        '<a>{"password":"%s"}</a>',
        '{"aws_secret_access_key": "%s"}',
        '{"api_key": ["%s"]}',
        '{"body": "{\\"refresh_token\\": \\"%s\\"}"}',
        '{"body": "<a token=\\"%s\\"/>"}',
        '{"SecretString": "%s"}',
        '{"SecretString": "{\\"host\\": \\"db.invalid\\", \\"shop\\": \\"%s\\"}"}',
        "a=1&oauth_token_secret=%s",
        "[default]\naws_session_token = %s\n",
        "user:\n  - password: '%s'\r\n",
        "export API_KEY=%s\n",
        "done({access_token: '%s'})",
        "Access key ID,Secret access key\nAKIAMADEUP,%s\n",
    ],
)
def test_a_credential_is_redacted_in_any_text(form):
    assert Secrets().redact_text(form % KEY) == form % "REDACTED"


@pytest.mark.parametrize(
    "text",
    [
        f"<Password>\n  <![CDATA[<{KEY}>]]>\n</Password>",
        f"<a>{{&quot;password&quot;: &quot;{KEY}&quot;}}</a>",
        f"-----BEGIN RSA PRIVATE KEY-----\n{KEY}\n-----END RSA PRIVATE KEY-----\n",
    ],
)
def test_also_where_it_is_wrapped(text):
    assert "planted" not in Secrets().redact_text(text)


@pytest.mark.parametrize(
    "text",
    [
        "<Key>photos/2024/0123456789.jpg</Key><NextContinuationToken>1ueGcxLPRx1Tr0123</NextContinuationToken>",
        '{"reset_password": "Reset your password", "has_password": "yes"}',
        "password = read_password()\nPassword: must be long\n",
        "<Password>\n  <Hint>a pet</Hint>\n</Password>",
        "Client(url=url, api_key=settings.api_key, retries=2)",
        "name,token\na,Hello\n",
    ],
)
def test_plain_data_is_untouched(text):
    assert Secrets().redact_text(text) == text


@pytest.mark.parametrize(
    "pack",
    [
        lambda text: gzip.compress(text.encode(), mtime=0),
        lambda text: gzip.compress(text[:3].encode()) + gzip.compress(text[3:].encode()),
        lambda text: zlib.compress(text.encode()),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("latin-1"),
    ],
)
def test_a_credential_is_redacted_under_any_packing(pack):
    form = "<a>é<Password>%s</Password></a>"
    safe = unpacked(redact_body(pack(form % KEY), Secrets()))
    assert safe == unpacked(pack(form % "REDACTED"))
    assert b"REDACTED" in safe.replace(b"\0", b"")


@pytest.mark.parametrize(
    "body",
    [
        b"\xa1\x6cSessionToken\x76%s",
        b"\x81\xacaccess_token\xb6%s",
        b'\0\0\0\x40{"password": "%s"}\0',
    ],
    ids=["cbor", "messagepack", "framed"],
)
def test_a_credential_in_a_binary_body_is_noticed(body):
    secrets, content = Secrets(), body % KEY.encode()
    assert secrets.origin_of_any_in(redact_body(content, secrets))


def test_a_redacted_body_loses_its_checksum_and_a_token_header_its_value():
    headers = {"x-amz-crc32": "1", "x-subject-token": KEY, "content-type": "text/xml"}
    kept = dict(served(headers=headers, body=STS.encode()).headers)
    assert kept == {"x-subject-token": "REDACTED", "content-type": "text/xml"}


def test_a_cookie_that_is_kept_loses_its_value():
    response = Response(200, [("set-cookie", f"sid={KEY}; Path=/")], b"")
    written = written_response(Request("GET", URL), response, Secrets(), {"set-cookie"})
    assert written.headers == {"set-cookie": "sid=REDACTED; Path=/"}


def test_a_request_in_xml_that_holds_a_password_is_stored_as_a_digest():
    written = written_request(Request("POST", URL, [], STS.encode()), Secrets())
    assert written.body_key() == "sha256"


def test_the_keys_of_an_sts_reply_are_not_stored(project):
    with provider(lambda *_: (200, {"content-type": "text/xml"}, STS.encode())) as server:
        set_up(project, 'return ask("/")', address(server), cases=[1])
        done = project.harness("record")
    assert done.code == 0
    assert b"planted" not in everything_written(project) + done.text.encode()
    (written,) = json.loads(project.read("fx/1.json"))["exchanges"]
    expected = STS.replace(f"{KEY}2", "REDACTED").replace(KEY, "REDACTED")
    assert written["responses"][0]["text"] == expected


def test_a_key_that_comes_back_compressed_stops_the_recording(project):
    with provider(lambda *_: (200, {}, gzip.compress(f"you are {KEY}".encode()))) as server:
        body = 'return len(call("/", None, {"api-key": os.environ["KEY"]}).read())'
        set_up(project, body, address(server), cases=[1])
        done = project.harness("record", env={"KEY": KEY})
    assert done.code == 1
    assert "would hold the secret from the `api-key` header" in done.stderr
    assert not (project.root / "fx").exists()

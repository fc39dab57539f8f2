"""Real boto3 against a mock on loopback. Every key is made up."""

import base64
import gzip
import json
import os
import zlib
from importlib.util import find_spec

import pytest

from tests.support.cloud import provider
from tests.support.recording import address, everything_written, set_up

ENV = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
}
CLIENT = """
    import boto3, botocore.config, gzip
    def client(service, secret="made-up-secret", token=None):
        return boto3.client(
            service,
            endpoint_url=os.environ["BASE"],
            region_name="us-east-1",
            aws_access_key_id="AKIAMADEUP",
            aws_secret_access_key=secret,
            aws_session_token=token,
            config=botocore.config.Config(retries={"total_max_attempts": 1}),
        )
"""
STS = b"""<AssumeRoleResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><AssumeRoleResult>
<Credentials><AccessKeyId>ASIAMADEUP</AccessKeyId>
<SecretAccessKey>planted/secret+0123456789</SecretAccessKey>
<SessionToken>planted//token+0123456789==</SessionToken>
<Expiration>2099-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>"""


@pytest.fixture(autouse=True)
def _prerequisite():
    assert find_spec("boto3"), "prerequisite missing: boto3"


def record(project, answer, body):
    """Both sides are `body`. The mock is gone by the time that this returns."""
    with provider(answer) as server:
        set_up(project, "pass", address(server), cases=[1], more="timeout = 180")
        for module in ("old", "new"):
            project.function(module, body, before=CLIENT)
        done = project.harness("record", env=ENV)
    assert done.code == 0, done.text


def run(project, rewrite=None):
    if rewrite:
        project.function("new", rewrite, before=CLIENT)
    return project.run("--repeats", 1, env=ENV)


def test_delete_item_is_not_get_item(project):
    body = 'client("dynamodb").get_item(TableName="shop", Key={"id": {"S": "1"}}); return x'
    record(project, lambda *_: (200, {"x-amz-crc32": zlib.crc32(b"{}")}, b"{}"), body)
    assert run(project).code == 0
    done = run(project, body.replace("get_item", "delete_item"))
    assert done.cause == "fixture_mismatch"
    assert "DynamoDB_20120810.DeleteItem" in done.stdout


def test_another_range_is_another_request(project):
    body = 'client("s3").get_object(Bucket="shop", Key="a", Range="bytes=0-1"); return x'
    record(project, lambda *_: (206, {"content-range": "bytes 0-1/9"}, b"ab"), body)
    done = run(project, body.replace("0-1", "2-3"))
    assert 'header range: fixture "bytes=0-1", request "bytes=2-3"' in done.stdout


def test_an_upload_matches_itself_but_not_with_other_metadata(project):
    body = """
        client("s3").put_object(Bucket="shop", Key="a", Body=b"ab", Metadata={"by": "me"})
        return x
    """
    record(project, lambda *_: (200, {"etag": '"1"'}, b""), body)
    assert run(project).code == 0
    assert run(project, body.replace('"me"', '"you"')).cause == "fixture_mismatch"


def test_the_type_of_an_error_is_kept(project):
    body = """
        functions = client("lambda")
        try:
            functions.get_function(FunctionName="a")
        except functions.exceptions.ResourceNotFoundException:
            return "absent"
    """
    error = {"x-amzn-ErrorType": "ResourceNotFoundException", "x-amzn-RequestId": "7"}
    record(project, lambda *_: (404, error, b'{"Message": "no"}'), body)
    assert run(project).code == 0


def test_an_object_that_is_stored_compressed_stays_so(project):
    body = """
        got = client("s3").get_object(Bucket="shop", Key="a.csv")
        assert got["ContentEncoding"] == "gzip"
        return gzip.decompress(got["Body"].read()).decode()
    """
    stored = gzip.compress(b"a,b\n")
    checksum = base64.b64encode(zlib.crc32(stored).to_bytes(4)).decode()
    headers = {"content-encoding": "gzip", "x-amz-checksum-crc32": checksum}
    record(project, lambda *_: (200, headers, stored), body)
    assert run(project).code == 0


def test_an_assumed_roles_keys_are_used_but_not_stored(project):
    body = """
        role = {"RoleArn": "arn:aws:iam::000000000000:role/a", "RoleSessionName": "test"}
        keys = client("sts").assume_role(**role)["Credentials"]
        secrets = client("secretsmanager", keys["SecretAccessKey"], keys["SessionToken"])
        stored = json.loads(secrets.get_secret_value(SecretId="a")["SecretString"])
        return [keys["SessionToken"], stored["host"], stored["shop"]]
    """
    secret = {"SecretString": json.dumps({"host": "db.invalid", "shop": "planted-shop-key"})}

    def answer(_, sent):
        return 200, {}, STS if b"AssumeRole" in sent else json.dumps(secret).encode()

    record(project, answer, body)
    assert run(project).code == 0
    assert b"planted" not in everything_written(project)

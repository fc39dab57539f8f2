import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import pytest
import trustme

from harness.cloud.session import Session
from harness.cloud.tap import Replay
from harness.config.corpus import list_cases
from harness.config.project import load_project
from harness.model.output import Output
from harness.sides.runner import Runner
from tests.support.cloud import company_proxy
from tests.support.scratch import REPO

WAYS = [
    *("mistral", "openai", "openai_stream", "anthropic", "anthropic_stream"),
    *("google_grpc", "google_rest", "azure"),
]
TEXT = "Reçu de la veuve Martin\ntrois livres, douze sols"


@pytest.fixture(autouse=True)
def _example(project):
    for module in ("mistralai", "openai", "anthropic", "google", "azure"):
        assert find_spec(module), f"prerequisite missing: {module}"
    shutil.copytree(REPO / "fixtures/cloud", project.root / "fx")
    project.write("pages/ledger.png", (REPO / "corpora/cloud/ledger.png").read_bytes())
    for name in ("old.py", "new.py"):
        shutil.copy(Path(__file__).with_name("with_sdks.py"), project.root / name)


def configure(project, way, function="transcribe", network="auto"):
    project.configure(f"""
        corpus = "pages"
        fixtures = "fx/{way.partition("_")[0]}/{{case}}.json"
        network = "{network}"
        timeout = 180
        legacy.function = "old:{function}"
        rewrite.function = "new:{function}"
        args = ["{way}", "{{input}}"]
    """)


def run_legacy(project):
    loaded = load_project(project.root / "harness.toml")
    suite, scratch = loaded.suites["s"], project.root.parent
    with (
        closing(Replay(loaded.root, suite, scratch)) as replay,
        closing(Runner(loaded, suite, "legacy", scratch, replay.tap("legacy"))) as runner,
    ):
        return runner.run(*list_cases(loaded.root, suite))


@pytest.mark.parametrize("network", ["auto", "proxy"])
@pytest.mark.parametrize("way", WAYS)
def test_the_sdk_parses_the_shipped_fixture(project, way, network):
    configure(project, way, network=network)
    outcome = run_legacy(project)
    assert outcome.traffic.misses == ()
    assert outcome.outputs == {"result.txt": Output(TEXT.encode())}, outcome.stderr


@pytest.mark.parametrize("way", WAYS)
def test_on_a_miss_the_sdk_tries_once_and_the_case_fails(project, way, monkeypatch):
    requests, answer = [], Session.answer
    monkeypatch.setattr(Session, "answer", lambda *call: requests.append(call) or answer(*call))
    configure(project, way, "swallowing")
    project.write("pages/ledger.png", b"another page")
    assert run_legacy(project).outputs == {"result.txt": Output(b"swallowed")}
    assert len(requests) == 1
    assert project.run("--repeats", 1).cause == "fixture_mismatch"


def test_a_large_grpc_call_is_recorded_and_replayed(project):
    import grpc
    from google.cloud import vision

    def annotate(request, _):
        text = {"full_text_annotation": {"text": "x" * (len(request) // 10)}}
        reply = vision.BatchAnnotateImagesResponse(responses=[text])
        return vision.BatchAnnotateImagesResponse.serialize(reply)

    authority = trustme.CA()
    leaf = authority.issue_cert("vision.google.invalid")
    pair = leaf.private_key_pem.bytes(), leaf.cert_chain_pems[0].bytes()
    methods = {"BatchAnnotateImages": grpc.unary_unary_rpc_method_handler(annotate)}
    service = grpc.method_handlers_generic_handler("google.cloud.vision.v1.ImageAnnotator", methods)
    server = grpc.server(ThreadPoolExecutor(1), [service])
    port = server.add_secure_port("127.0.0.1:0", grpc.ssl_server_credentials([pair]))
    configure(project, "google_grpc")
    shutil.rmtree(project.root / "fx")
    project.write("pages/ledger.png", bytes(2_000_000))
    store = project.write("company.pem", authority.cert_pem.bytes())
    server.start()
    try:
        with company_proxy(port) as proxy:
            env = {"https_proxy": f"127.0.0.1:{proxy.server_port}", "SSL_CERT_FILE": str(store)}
            recorded = project.harness("record", env=env)
    finally:
        server.stop(0).wait()
    assert recorded.code == 0, recorded.text
    assert "made-up-key" not in project.read("fx/google/ledger.json")
    assert run_legacy(project).outputs["result.txt"].read().startswith(b"x" * 200_000)

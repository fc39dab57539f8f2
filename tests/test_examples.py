"""The shipped examples, copied as a user would copy them and run through the command line."""

import json
import shutil

import pytest


def failing(finished):
    return {case: cause for case, cause in finished.causes.items() if cause}


@pytest.fixture
def ocr(project):
    project.copy_example()
    return project


def test_the_html_snapshot_is_what_legacy_writes(ocr):
    frozen = ocr.root / "frozen/snapshots/report_html"
    before = {path: path.read_bytes() for path in frozen.glob("*/report.html")}
    assert len(before) == 2
    shutil.rmtree(frozen)
    assert ocr.harness("freeze", "--suite", "report_html").code == 0
    assert {path: path.read_bytes() for path in before} == before


def test_a_bug_in_the_rewrite_fails_against_the_snapshot_with_legacy_gone(ocr):
    shutil.rmtree(ocr.root / "examples/ocr/legacy")
    ocr.edit("examples/ocr/rewrite/facts.py", "reads best", "reads well")
    finished = ocr.run("--suite", "report_html")
    assert finished.code == 1
    assert finished.causes == {"small": "logic_fidelity_gap", "medium": "logic_fidelity_gap"}
    assert len(finished.report["groups"]) == 1
    assert "reads well" in finished.stdout


def test_structure_and_sidecar_agree_on_a_document_unlike_the_corpus(ocr):
    title = ["title", 0, 0, 9, 9]
    reading = {
        "model_version": "1",
        "tokens": [["two words", 0.5], ["", 1.0]],
        "entities": [],
        "regions": [title, title, ["stamp", 5, 5, 5, 5], ["body", 9, 0, 0, 9]],
        "note": "made up",
    }
    engines = {"odd": reading, "blank": reading | {"regions": []}}
    document = {"entities": [], "regions": [title, ["body", 0, 0, 9, 9]], "engines": engines}
    ocr.write("corpora/ocr/odd/one.json", json.dumps(document))
    assert ocr.harness("lock").code == 0
    finished = ocr.run("--suite", "structure", "--suite", "sidecar", "--case", "odd/*")
    assert [case["verdict"] for case in finished.report["cases"]] == ["FIDELITY_OK"] * 2


def test_output_made_from_a_cloud_response_must_be_the_same_bytes(ocr):
    source = ocr.read("examples/cloud/engines.py")
    other_line_ends = (
        "lambda *given, f=transcribe, **more: f(*given, **more).replace('\\n', '\\r\\n')"
    )
    ocr.write("examples/cloud/engines.py", f"{source}transcribe = {other_line_ends}\n")
    finished = ocr.run("--suite", "cloud_mistral")
    assert finished.code == 1
    assert "equal, but not the same bytes" in finished.stdout


def test_the_audit_finds_no_fault_in_the_contract(ocr):
    finished = ocr.harness("audit")
    assert finished.code == 0
    assert "Dead rules: 0. Uncompared outputs: 0. Unexplained misses: 0." in finished.stdout
    assert "matched nothing" not in finished.stdout


def test_the_markdown_libraries_differ_on_three_snippets(project):
    project.copy("examples/markdown")
    finished = project.run()
    assert finished.code == 1
    assert len(finished.causes) == 8
    assert failing(finished) == dict.fromkeys(
        ["list-from-three", "list-after-text", "heading-without-space"], "logic_fidelity_gap"
    )


def test_the_layout_generator_keeps_a_contract_of_each_class(project):
    project.copy("examples/layout")
    contracts = map(json.loads, project.read("contracts.jsonl").splitlines())
    assert len({contract["sourceClass"] for contract in contracts}) == 6
    finished = project.run()
    assert (finished.code, len(finished.causes)) == (0, 6)


@pytest.mark.parametrize(
    ("old", "new", "broken"),
    [
        ("bottom + gap", "bottom + gap + 0.001", {"exact-geometry"}),
        ("size[0] > width", "size[0] > width + 1", {"too-wide"}),
        ('"fill": fill', '"fill": fill - 0.03', {"well-filled"}),
        ('layouts[0]["score"]', "1.0", {"search-beats-given-order"}),
        ("Random(seed)", "Random(seed + 1)", {"same-seed-same-order"}),
        ("0.2 * balance", "0.2 * balance - 0.06", {"score-holds"}),
        ("0.2 * balance", "0.2 * balance - 0.04", set()),
    ],
)
def test_each_layout_contract_catches_its_own_fault(project, old, new, broken):
    project.copy("examples/layout")
    project.edit("generator.py", old, new)
    finished = project.run()
    assert failing(finished) == dict.fromkeys(broken, "logic_fidelity_gap")
    assert finished.code == (1 if broken else 0)

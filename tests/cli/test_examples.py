"""The shipped examples, copied as a user would copy them and run through the command line."""

import json
import shutil

import pytest

from tests.scratch import REPO

LEFTOVERS = shutil.ignore_patterns("__pycache__", ".harness")


def copy(project, folder, to="."):
    shutil.copytree(REPO / folder, project.root / to, ignore=LEFTOVERS, dirs_exist_ok=True)


def edit(project, name, old, new):
    source = project.read(name)
    assert old in source
    project.write(name, source.replace(old, new))


def failing(finished):
    return {case: cause for case, cause in finished.causes.items() if cause}


@pytest.fixture
def ocr(project):
    for folder in ("corpora", "examples", "frozen"):
        copy(project, folder, folder)
    for name in ("harness.toml", "tolerances.toml"):
        shutil.copy(REPO / name, project.root)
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
    edit(ocr, "examples/ocr/rewrite/facts.py", "reads best", "reads well")
    finished = ocr.run("--suite", "report_html")
    assert finished.code == 1
    assert finished.causes == {"small": "logic_fidelity_gap", "medium": "logic_fidelity_gap"}
    assert len(finished.report["groups"]) == 1
    assert "reads well" in finished.stdout


def test_the_markdown_libraries_differ_on_three_snippets(project):
    copy(project, "examples/markdown")
    finished = project.run()
    assert finished.code == 1
    assert len(finished.causes) == 8
    assert failing(finished) == dict.fromkeys(
        ["list-from-three", "list-after-text", "heading-without-space"], "logic_fidelity_gap"
    )


def test_the_layout_generator_keeps_a_contract_of_each_class(project):
    copy(project, "examples/layout")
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
    copy(project, "examples/layout")
    edit(project, "generator.py", old, new)
    finished = project.run()
    assert failing(finished) == dict.fromkeys(broken, "logic_fidelity_gap")
    assert finished.code == (1 if broken else 0)

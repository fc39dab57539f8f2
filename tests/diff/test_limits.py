"""Past each limit the answer is a refusal that names it, with little memory to spare."""

import random
import subprocess
import sys

import pytest

from tests.support.scratch import clean_environment

CAPPED = """
import resource, sys
if sys.platform == "linux":
    resource.setrlimit(resource.RLIMIT_DATA, (800 << 20, 800 << 20))
from harness.cli import main
main()
"""


def refusal(project, *arguments):
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, "compare", *arguments],
        cwd=project.root,
        env=clean_environment() | {"OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    assert done.returncode == 3, done.stdout + done.stderr
    return " ".join((done.stdout + done.stderr).split())


def test_a_file_past_a_gibibyte_is_not_read(project):
    project.write("a.txt", "x")
    with project.write("b.txt", "").open("wb") as sparse:
        sparse.truncate(2**30 + 1)
    assert "limit of 1 GiB" in refusal(project, "a.txt", "b.txt")


@pytest.mark.parametrize(
    ("name", "opening", "closing"),
    [("a.json", "[", "]"), ("a.html", "<div>", "</div>"), ("a.xml", "<a>", "</a>")],
)
def test_deep_nesting(project, name, opening, closing):
    project.write(name, opening * 1_000_000 + closing * 1_000_000)
    assert "limit of 500 levels" in refusal(project, name, name)


def test_a_set_with_too_many_candidate_pairs(project):
    rng = random.Random(1)
    for name, last in (("a.json", [0.5, 0.5]), ("b.json", [9, 9])):
        project.write(name, [*([rng.random(), rng.random()] for _ in range(20_000)), last])
    project.write("t.toml", 'version = 1\n[[rule]]\ncompare = "set"\nepsilon = 0.2\nwhy = "-"\n')
    said = refusal(project, "a.json", "b.json", "--tolerances", "t.toml")
    assert "10,000,000 candidate pairs" in said
    assert "`key`" in said


def test_xml_entities_are_not_blown_up(project):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    project.write("a.xml", f'<!DOCTYPE a [<!ENTITY e0 "text">{entities}]><a>&e12;</a>')
    assert "expansion is limited" in refusal(project, "a.xml", "a.xml")


@pytest.mark.parametrize(
    "doctype",
    ['[<!ENTITY e SYSTEM "{text}">]', 'SYSTEM "{dtd}"', '[<!ENTITY % p SYSTEM "{dtd}">%p;]'],
)
def test_xml_entities_are_not_fetched(project, doctype):
    text, dtd = project.write("e.txt", "outside"), project.write("e.dtd", '<!ENTITY e "outside">')
    project.write("a.xml", f"<!DOCTYPE a {doctype.format(text=text, dtd=dtd)}><a>&e;</a>")
    assert "never fetched" in refusal(project, "a.xml", "a.xml")

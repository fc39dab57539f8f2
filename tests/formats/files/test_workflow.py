"""Snapshots, exceptions, `audit`, the gate and the page, on every kind of file at once."""

import base64
import io
import json

import numpy as np
import pytest
from lxml import html
from PIL import Image

from harness.config import parse_tolerances
from harness.formats import confined
from harness.gate.loosening.former_bytes import all_looser_rules
from tests.support.files import npy, npz, pdf, picture, png, saved, tarred, zipped

COPY = (
    "import shutil; shutil.copytree({!r}, out, dirs_exist_ok=True); (out / 'x').write_text(str(x))"
)
RULES = """
[[rule]]
output = ["*.npy", "*.png"]
epsilon = 2
why = "rounding"

[[rule]]
output = "f.zip"
path = "n"
epsilon = 0.5
why = "rounding"
"""


def files(n):
    """They differ for each `n`, and by more than the rules allow."""
    return {
        "a.png": png({(n, 3): (0, 0, 0)}),
        "b.npy": npy([1.0, 10.0 * n]),
        "c.npz": npz(w=[n, 2]),
        "d.pdf": pdf(f"Total {n}"),
        "e.sql": f"select {n};\n".encode(),
        "f.zip": zipped({"a.json": json.dumps({"n": n}), "p.png": png({(n, 1): (9, 9, 9)})}),
    }


def put(project, side, n):
    for name, content in files(n).items():
        project.write(f"{side}/{name}", content)


def failing(finished):
    [case] = finished.report["cases"]
    found = (each for each in case["differences"] if not each.get("issue"))
    return {each["output"].partition("/")[0] for each in found}


@pytest.fixture
def migration(project):
    project.commands(
        COPY.format("a"), COPY.format("b"), cases=(1,), rules=RULES, top="strict = true"
    )
    put(project, "a", 1)
    put(project, "b", 2)
    return project


def test_an_exception_holds_each_file_to_what_was_accepted(migration):
    assert failing(migration.run()) == {*files(1)}
    assert migration.harness("except", "--issue", 7, "--reason", "test", "--all").code == 0
    assert migration.run().cause == "intentional_regression"
    assert migration.harness("except", "--issue", 7, "--promote").code == 0
    assert migration.run().code == 0
    for other in (3, 1):
        put(migration, "b", other)
        assert failing(migration.run()) == {*files(1)}
    put(migration, "a", 2)
    put(migration, "b", 2)
    assert migration.run().code == 0


def test_snapshots_hold_them_and_audit_catches_changes_in_each(migration):
    migration.edit("harness.toml", "[suite.s]", '[suite.s]\nbaseline = "snapshot"')
    assert migration.harness("freeze").code == 0
    assert failing(migration.run()) == {*files(1)}
    finished = migration.harness("audit")
    assert finished.code == 0, finished.text
    migration.write("tolerances.toml", 'version = 1\n[[rule]]\nmax_pixels = 999\nwhy = "test"')
    finished = migration.harness("audit")
    assert all(name in finished.stdout for name in ("a.png", "d.pdf", "f.zip/p.png", "mark drawn"))


def test_the_page_shows_both_pictures_and_where_they_differ(migration):
    migration.run("--html", "report.html")
    page = html.fromstring(migration.read("report.html"))
    marked = page.xpath("//img[starts-with(@alt, 'the changed pixels of')]")
    assert [each.get("alt").partition(" of ")[2] for each in marked] == [
        "a.png, frame 1", "d.pdf, page 1 picture", "f.zip/p.png, frame 1",
    ]  # fmt: skip
    assert len(page.xpath("//img")) == 9
    content = base64.b64decode(marked[0].get("src").partition(",")[2])
    pixels = np.asarray(Image.open(io.BytesIO(content)))
    assert np.argwhere(pixels[..., 0] > pixels[..., 1]).tolist() == [[3, 1], [3, 2]]


def rules(*bodies):
    text = "".join(f'[[rule]]\n{body}\nwhy = "test"\n' for body in bodies)
    return confined(parse_tolerances(f"version = 1\n{text}", "tolerances.toml")).rules


LOOSE, JAR = 'output = "r.zip"\nepsilon = 1', 'output = "r.jar"\nformat = "archive"'


@pytest.mark.parametrize(
    ("old", "new", "looser"),
    [
        (["max_pixels = 5"], ["max_pixels = 6"], True),
        (["max_pixels = 5"], ["max_pixels = 4"], False),
        ([], ['output = "r.zip/a.json"\nepsilon = 1'], True),
        ([LOOSE, 'output = "r.zip/a.json"\npath = "x"\ncompare = "exact"'], [LOOSE], True),
        ([LOOSE], [LOOSE, 'output = "r.zip/a.json"\npath = "x"\ncompare = "exact"'], False),
        ([JAR], [JAR, 'output = "r.jar/a.json"\nepsilon = 1'], True),
    ],
)
def test_the_gate_knows_their_options_and_members(old, new, looser):
    assert bool(all_looser_rules("s", rules(*old), rules(*new), ["r.zip", "r.jar"])) == looser


def test_two_files_may_be_packed_in_different_ways(project):
    project.write("a.png", png())
    project.write("b.bmp", saved(picture(), kind="BMP"))
    project.write("a.zip", zipped({"a.txt": "x"}))
    project.write("b.tgz", tarred(("a.txt", b"x"), mode="w:gz"))
    assert project.harness("compare", "a.png", "b.bmp").code == 0
    assert project.harness("compare", "a.zip", "b.tgz").code == 0

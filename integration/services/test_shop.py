"""The example in which Node replaces a Flask shop, with one fault planted at a time."""

import shutil
import subprocess

import pytest

from tests.support.scratch import REPO, require
from tests.support.shop import by_case, changes

# For each: the rewrite's text, what takes its place, the case that shows it, and what is found.
FAULTS = {
    "wrong status": ("[409,", "[400,", "refusals", ("too-many.head.json", "$.status", 409, 400)),
    "lost header": (
        ", { Location: `/orders/${id}` }",
        "",
        "order",
        ("create.head.json", "$.headers.location"),
    ),
    "another order's id": (
        "price - discount, follows]",
        'price - discount, follows && db.get("SELECT id FROM orders WHERE number = 1").id]',
        "follow-up",
        ("third.body.json", "$.follows"),
    ),
    "crash": (
        '  if (!item) return [422, { error: "no such item" }];\n',
        "",
        "refusals",
        ("unknown-item.head.json", "$.status", 422, 500),
    ),
    "NULL for zero": (
        "count, discount, price",
        "count, discount || null, price",
        "order",
        ("(database)", "$.orders[number=1].discount", 0, None),
    ),
}


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("npm")
    shutil.copy(REPO / "examples/shop/rewrite/package.json", folder)
    install = [require("npm"), "install", "--no-audit", "--no-fund", "--ignore-scripts"]
    subprocess.run(install, cwd=folder, check=True)
    return folder / "node_modules"


@pytest.fixture
def shop(project, packages):
    project.copy("examples/shop")
    shutil.copytree(packages, project.root / "rewrite/node_modules", dirs_exist_ok=True)
    return project


def test_the_rewrite_passes_strictly_with_no_doubt(shop):
    done = shop.run("--strict")
    assert done.causes == dict.fromkeys(("follow-up", "order", "refusals"))
    assert (done.code, done.report["notices"]) == (0, [])


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_red_and_named(shop, fault, jobs):
    sound, faulty, case, expected = FAULTS[fault]
    shop.edit("rewrite/server.js", sound, faulty)
    done = shop.run("--jobs", jobs)
    assert (done.code, done.causes[case]) == (1, "logic_fidelity_gap")
    assert expected in [found[: len(expected)] for found in changes(by_case(done)[case])]
    assert expected[0] in done.stdout

"""Archives count by their members, each in its own format."""

import gzip
import tarfile
import tempfile
import zipfile

import pytest

from harness.errors import UnreadableError
from harness.formats import compare_outputs, unpacking
from harness.model import Output
from tests.support.comparing import book, compared, failed
from tests.support.files import tarred, zipped

ONE, OTHER = zipped({"a.json": '{"x": 1}'}), zipped({"a.json": '{"x": 2}'})
FILE, FOLDER = ("d/a.txt", b"x"), ("d", b"", {"type": tarfile.DIRTYPE})


def link(target, kind=tarfile.SYMTYPE):
    return "b.txt", b"", {"type": kind, "linkname": target}


def places(name, legacy, rewrite, *rules, **options):
    differences = compared(name, legacy, rewrite, *rules, **options).differences
    return [f"{each.output} {each.path} {each.kind}" for each in differences]


PAIRS = {
    "order and times": (
        "o.zip",
        zipped({"a.json": '{"a":1,"b":2}', "b.txt": "x"}),
        zipped({"b.txt": "x", "a.json": '{"b":2,"a":1}'}, 2024, zipfile.ZIP_DEFLATED),
        None,
    ),
    "value": ("o.docx", ONE, OTHER, "o.docx/a.json $.x changed"),
    "lost member": ("o.zip", zipped({"b": ""}), zipped({}), "o.zip/b (whole output) removed"),
    "gzip": ("t.csv.gz", gzip.compress(b"k\n1\n2\n"), gzip.compress(b"k\n2\n1\n", mtime=2), None),
    "second stream": (
        "t.txt.gz",
        gzip.compress(b"a\n"),
        gzip.compress(b"a\n") + gzip.compress(b"b\n"),
        "t.txt.gz/t.txt line 2 added",
    ),
    "nested": (
        "o.tgz",
        *(tarred(("i.zip", inner), mode="w:gz") for inner in (ONE, OTHER)),
        "o.tgz/i.zip/a.json $.x changed",
    ),
    "listing": ("o.tar", tarred(FILE), tarred(FOLDER, ("./d/a.txt", b"x", {"uid": 7})), None),
    "empty folder": ("o.zip", zipped({"d/": ""}), zipped({}), "o.zip entry d/ removed"),
    "link": ("o.tar", tarred(link("a")), tarred(link("/b")), "o.tar entry b.txt changed"),
    "hard link": (
        "o.tar",
        tarred(FILE, link("d/a.txt", tarfile.LNKTYPE)),
        tarred(FILE, ("b.txt", b"x")),
        None,
    ),
    "program": (
        "o.tar",
        tarred((*FILE, {"mode": 0o755})),
        tarred(FILE),
        "o.tar entry d/a.txt removed",
    ),
    "way out": ("o.zip", *(zipped({"../a": x}) for x in "12"), "o.zip/../a line 1 changed"),
}


@pytest.mark.parametrize("case", PAIRS)
def test_what_counts(case):
    name, legacy, rewrite, place = PAIRS[case]
    assert places(name, legacy, rewrite) == ([place] if place else [])


@pytest.mark.parametrize("output", ["*.json", "o.zip", "*.zip/a.json"])
def test_rules_reach_members(output):
    assert compared("o.zip", ONE, OTHER, {"output": output, "path": "x", "epsilon": 1}).equal


@pytest.mark.parametrize("rewrite", [{"o.zip": Output(OTHER)}, {}])
@pytest.mark.parametrize("scope", [{"output": "o.zip"}, {"output": "o.zip/a.json", "path": "x"}])
def test_hard_holds_in_an_archive_and_for_its_loss(scope, rewrite):
    rules = book(scope | {"hard": True})
    [found] = compare_outputs({"o.zip": Output(ONE)}, rewrite, rules).differences
    assert found.hard


def test_ignoring_every_member_compares_nothing_and_a_demand_brings_one_back():
    assert compared("o.zip", ONE, OTHER, {"output": "*.json", "compare": "ignore"}).compared == 0
    ignore = {"output": "o.zip", "compare": "ignore"}
    assert not places("o.zip", ONE, OTHER, ignore)
    assert places(
        "o.zip", ONE, OTHER, ignore, {"output": "o.zip/*", "path": "x", "compare": "exact"}
    )


def test_any_suffix_can_be_asked_to_be_an_archive():
    asked = {"output": "*.jar", "format": "archive"}
    assert places("o.jar", ONE, OTHER, asked) == ["o.jar/a.json $.x changed"]
    assert places("o.jar", ONE, OTHER, format="archive") == ["o.jar/a.json $.x changed"]
    assert compared("o.jar", ONE, OTHER, asked | {"epsilon": 1}).equal


def test_checks_reach_the_members_that_they_name():
    for output in ("o.zip", "*.zip/*.json"):
        assert failed("o.zip", OTHER, {"output": output, "path": "x", "max": 1}) == [
            ("$.x", "must be at most 1")
        ]
    assert not failed("o.zip", zipped({"a.txt": ""}), {"output": "*", "empty": False})


def nested(levels, content=b"x"):
    return zipped({"i.zip": nested(levels - 1, content)}) if levels else content


BAD = {
    "cut zip": ("zip", ONE[:-9], "cut short"),
    "damaged": ("zip", ONE.replace(b": 1}", b": 7}"), "CRC"),
    "encrypted": ("zip", ONE.replace(b"\x14\x03\x14\0\0", b"\x14\x03\x14\0\1"), "is encrypted"),
    "wrong name": ("zip", tarred(FILE), "not a zip file"),
    "cut tar": ("tar", tarred(FILE, ("b", b"y"))[:1024], "does not end"),
    "two tars": ("tar", tarred(FILE) * 2, "does not end"),
    "cut tgz": ("tgz", tarred(FILE, mode="w:gz")[:-4], "cut short"),
    "bomb": ("gz", gzip.compress(bytes(1 << 20), 0)[:-4] + b"\1\0\0\x40", "limit of 1 GiB"),
    "empty gzip": ("gz", b"", "is empty"),
    "plain text": ("gz", b"text", "not a gzip file"),
    "name twice": ("tar", tarred(FILE, FILE), "holds `d/a.txt` twice"),
}


@pytest.mark.parametrize("case", BAD)
def test_what_is_refused(case):
    suffix, content, words = BAD[case]
    with pytest.raises(UnreadableError, match=f"legacy o.{suffix}: .*{words}"):
        compared(f"o.{suffix}", content, b"other")
    assert compared(f"o.{suffix}", content, content).unread


def test_limits_hold_across_levels_and_leave_no_file(monkeypatch, tmp_path):
    monkeypatch.setattr(unpacking, "MOST_BYTES", 5000)
    monkeypatch.setattr(unpacking, "_IN_MEMORY_BYTES", 10)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    halves = [
        zipped(dict.fromkeys(("a.gz", "b.gz"), gzip.compress(x * 3000))) for x in (b"x", b"y")
    ]
    assert places("o.gz", gzip.compress(b"x" * 3000), gzip.compress(b"y" * 3000))
    assert not list(tmp_path.iterdir())
    for name, sides in {"o.zip": halves, "o.gz": (gzip.compress(bytes(5001)), b"")}.items():
        with pytest.raises(UnreadableError, match="expands past the limit"):
            compared(name, *sides)


def test_archives_cannot_nest_for_ever():
    with pytest.raises(UnreadableError, match="limit of 8 archives"):
        compared("o.zip", nested(9, ONE), nested(9, OTHER))

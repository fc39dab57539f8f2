"""A file that only legacy writes, out of the way, must not be lost without a word."""

import shutil

import pytest


def evidence(done):
    assert (done.code, done.cause) == (3, "nothing_compared"), done.text
    (notice,) = done.report["notices"]
    assert notice["name"] == "wrote_elsewhere"
    return notice["text"]


def configure(project, legacy, folder="."):
    project.write(f"{folder}/cases.jsonl", "1\n2\n")
    project.write(
        f"{folder}/harness.toml",
        f"""
        version = 1
        strict = true
        [suite.s]
        corpus = "cases.jsonl"
        legacy = {{ {legacy} }}
        rewrite.command = "echo {{json}}"
        """,
    )


def test_a_file_in_an_export_is_doubted_until_the_export_is_deleted(project):
    project.write("old.sh", "echo $1; test -e cache || echo $1 >cache")
    configure(project, 'command = "sh old.sh {json}", ref = "HEAD"')
    project.commit("Start")
    for _ in ("writes it", "finds it there"):
        assert "/cache changed in the export" in evidence(project.run())
    shutil.rmtree(project.root / ".harness/exports")
    configure(project, 'command = "cat old.sh", ref = "HEAD"')
    project.edit("harness.toml", "cat old.sh", "printf '%s\\\\n' {json}")
    assert project.run().code == 0


@pytest.mark.parametrize(
    ("folder", "script", "file"),
    [
        ("migration", "mkdir -p ../data/new; echo $1 >../data/new/total", "../data/new/total"),
        (".", "echo $1 >../total", "../total"),
        (".", "echo $1 >$2/total", "../named/total"),
    ],
)
def test_a_file_above_the_root_is_doubted(project, folder, script, file):
    (project.root.parent / "named").mkdir()
    project.write(f"{folder}/old.sh", f"echo $1; {script}")
    configure(project, 'command = "sh old.sh {json} ../named"', folder)
    project.commit("Start")
    assert f"{file} changed" in evidence(project.run(cwd=folder))

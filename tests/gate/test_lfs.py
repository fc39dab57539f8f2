"""Contracts in Git LFS, with two small filters in place of git-lfs itself."""

import shutil
import sys

import pytest

from tests.support.pull_request import MAINTENANCE, branch_off, gate, lock, notices

FILTER = """
import hashlib, pathlib, sys
data, store = sys.stdin.buffer.read(), pathlib.Path(".git/server")
if sys.argv[1] == "clean":
    digest = hashlib.sha256(data).hexdigest()
    for folder in (store, pathlib.Path(".git/lfs/objects", digest[:2], digest[2:4])):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / digest).write_bytes(data)
    print(f"version https://git-lfs.github.com/spec/v1\\noid sha256:{digest}\\nsize {len(data)}")
else:
    sys.stdout.buffer.write((store / data.split()[3][7:].decode()).read_bytes())
"""
CONTRACTS = [
    {"id": name, "owner": "o", "sourceClass": source, "expected": {"n": 1}}
    for name, source in [("kept", "DERIVED"), ("soft", "DERIVED"), ("firm", "CONSTRAINT")]
]


@pytest.mark.parametrize(
    ("lost", "words"),
    [
        (["server"], "a hard contract was dropped (firm)"),
        (["lfs"], "a hard contract was dropped (firm)"),
        (["server", "lfs"], "a contract that may be hard was dropped (firm, soft)"),
    ],
)
def test_dropping_a_constraint_is_a_hard_change(project, github, lost, words):
    project.git("init", "--initial-branch=main")
    script = project.write(".git/filter.py", FILTER)
    for way in ("clean", "smudge"):
        project.git("config", f"filter.lfs.{way}", f"'{sys.executable}' -S '{script}' {way}")
    project.write(".gitattributes", "*.jsonl filter=lfs\n")
    project.write("answer", {"n": 1})
    project.lines(*CONTRACTS)
    project.configure(
        'baseline = "expected"\ncorpus = "cases.jsonl"\nrewrite.command = "cat answer"'
    )
    branch_off(project)
    project.lines(CONTRACTS[0])
    lock(project)
    project.commit(f"Fewer, for #{MAINTENANCE}")
    for folder in lost:
        shutil.rmtree(project.root / ".git" / folder)
    (told,) = notices(gate(project, github))
    assert told.startswith(f"s: {words}")
    assert told.endswith("lacks the label regression-hard-change")

"""Outputs that are too large to hold in memory."""

import hashlib
import random
import subprocess
import sys

from harness.formats import binary
from harness.model import output
from tests.support.scratch import HARNESS, clean_environment

PEAK = """
import resource, subprocess, sys
code = subprocess.run(sys.argv[1:]).returncode
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(code, peak if sys.platform == "darwin" else peak * 1024)
"""
GIGABYTE = "with open(out / 'big.bin', 'wb') as file: file.seek(10**9 - 1); file.write(%r)"
LARGE_TEXT = "(out / 'big.log.1').write_text(f'{x} in {out}\\n' + ('a' * 999 + '\\n') * 9000 + %r)"


def test_a_gigabyte_of_bytes_is_compared_in_little_memory(project):
    project.commands(GIGABYTE % b"a", GIGABYTE % b"b", cases=[1])
    done = subprocess.run(
        [sys.executable, "-c", PEAK, *HARNESS, "run"],
        cwd=project.root,
        env=clean_environment(),
        capture_output=True,
        encoding="utf-8",
    )
    code, peak = map(int, done.stdout.splitlines()[-1].split())
    assert "the first difference is at offset 999999999" in done.stdout
    assert code == 1
    assert peak < 300e6


def test_large_outputs_are_frozen_by_several_jobs_with_their_paths_replaced(project):
    same = LARGE_TEXT % "end"
    project.commands(same, same + " # new", 'baseline = "snapshot"', cases=[1, 2])
    assert project.harness("freeze", "--jobs", "2").code == 0
    assert project.read("frozen/snapshots/s/2/big.log.1").startswith("2 in @harness-output@\n")
    assert project.run().code == 0
    project.script("new", LARGE_TEXT % "End")
    assert project.run().cause == "logic_fidelity_gap"


def test_a_large_file_that_both_sides_link_to_is_read_as_each_left_it(project):
    linked = "Path('one').write_bytes(%r * 9_000_000)\n"
    linked += "os.symlink(os.path.abspath('one'), out / 'a.bin')"
    project.commands(linked % b"a", linked % b"b", cases=[1])
    assert project.run().cause == "logic_fidelity_gap"


def test_blocks_give_what_the_whole_would(tmp_path, monkeypatch):
    for module in (output, binary):
        monkeypatch.setattr(module, "BLOCK_BYTES", 3)
    chance = random.Random(1)
    for _ in range(300):
        a, b = (bytes(chance.choices(b"ab", k=chance.randrange(9))) for _ in range(2))
        (tmp_path / "a").write_bytes(a)
        on_disk, held = output.Output(path=tmp_path / "a"), output.Output(b)
        assert (on_disk == held) == (a == b)
        assert on_disk.digest == hashlib.sha256(a).hexdigest()
        assert binary.byte_change(on_disk, held) == plain_byte_change(a, b)


def plain_byte_change(a, b):
    for _ in ("from the start", "from the end"):
        while a and b and a[0] == b[0]:
            a, b = a[1:], b[1:]
        a, b = a[::-1], b[::-1]
    digests = (hashlib.sha256(side[::-1]).digest() for side in (a, b))
    return hashlib.sha256(b"".join(digests)).hexdigest()

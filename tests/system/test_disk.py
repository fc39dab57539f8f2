"""A full disk is named as such, and is neither a side's fault nor a pass."""

import shutil
import subprocess

import pytest

from tests.support.scratch import HARNESS, clean_environment

FULL = "raise OSError(28, os.strerror(28))"
CARELESS = """
try:
    (out / "big.txt").write_bytes(b"x" * 2**22)
except OSError:
    pass
"""


def assert_blames_the_disk(code, text):
    assert code == 3
    assert "the disk is full" in text
    assert "legacy" not in text
    assert "rewrite" not in text


@pytest.mark.parametrize("settings", ["", 'rejects = ["OSError"]'])
def test_a_side_that_reports_it(project, settings):
    body = f"if x == 2: {FULL}\nreturn x"
    project.functions(body, body + " + 0", settings)
    done = project.harness("run")
    assert_blames_the_disk(done.code, done.text)


def test_a_side_that_only_prints_the_words_passes(project):
    project.functions("return x", "print(os.strerror(28))\nreturn x", cases=[1])
    assert project.run().code == 0


def test_outputs_that_were_cut_short_alike_do_not_pass(project, tmp_path):
    """The disk is a small one in a private mount namespace."""
    (disk := tmp_path / "disk").mkdir()
    script = 'mount -t tmpfs -o size=1m none "$TMPDIR" && exec "$@"'
    on_it = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"]
    options = {"cwd": project.root, "env": clean_environment() | {"TMPDIR": str(disk)}}
    if not shutil.which("unshare") or subprocess.run([*on_it, "true"], **options).returncode:
        pytest.skip("no private mounts here")
    project.commands(CARELESS, CARELESS + "pass", cases=[1])
    done = subprocess.run([*on_it, *HARNESS, "run"], capture_output=True, text=True, **options)
    assert_blames_the_disk(done.returncode, done.stdout + done.stderr)
    assert str(disk) in done.stderr

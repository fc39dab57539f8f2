"""Each format's size limit, and running out of memory below it."""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from harness.errors import UnreadableError
from harness.formats import Rulebook, compare_paths
from harness.formats.outputs import compare_outputs
from harness.model.output import Output
from harness.rules import Tolerances
from tests.support.comparing import book, compared
from tests.support.scratch import clean_environment

SHORT_OF_MEMORY = """
import resource, sys
import harness.formats.markup.html_source, harness.formats.markup.xml_source
from harness.cli import build_app, main
build_app()
pages = int(open("/proc/self/statm").read().split()[0])
limit = pages * resource.getpagesize() + (int(sys.argv.pop()) << 20)
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
main()
"""


@pytest.mark.parametrize(
    ("name", "mebibytes"),
    [("a.json", 256), ("a.jsonl", 256), ("a.txt", 256), ("a.html", 256)],
)
def test_a_file_past_its_formats_limit_is_refused_before_either_is_read(project, name, mebibytes):
    large = project.write(name, "")
    with large.open("wb") as sparse:
        sparse.truncate((mebibytes << 20) + 1)
    with pytest.raises(UnreadableError, match=f"rewrite {name}: .* limit of {mebibytes} MiB"):
        compare_outputs({name: Output(b"\xff")}, {name: Output.of_file(large)}, book())


@pytest.mark.parametrize("name", ["a.html", "a.xml", "a.svg"])
def test_markup_is_limited_by_its_elements_and_attributes(name):
    page = b'<a b=""></a>' * 2_000_001
    with pytest.raises(UnreadableError, match="elements and attributes, past the limit of 4,000"):
        compared(name, page, page)
    assert compared(name, page, page, {"format": "bytes"}).equal


RUNS_OUT = [("a.html", 15), ("a.html", 50), ("a.xml", 15), ("a.xml", 50)]


@pytest.mark.parametrize(("name", "mebibytes"), RUNS_OUT if sys.platform == "linux" else [])
def test_running_out_of_memory_ends_in_a_refusal(project, name, mebibytes):
    page = "<table>" + "<tr><td>12</td><td>34</td></tr>" * 30_000 + "</table>"
    project.write(name, page)
    project.write(f"b{name}", page + "\n")
    done = subprocess.run(
        [sys.executable, "-c", SHORT_OF_MEMORY, "compare", name, f"b{name}", str(mebibytes)],
        cwd=project.root,
        env=clean_environment(),
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    assert done.returncode == 3, done.stderr
    assert "not enough memory" in done.stdout


def test_a_pipe_past_the_limit_is_refused_and_not_compared_in_part(monkeypatch):
    monkeypatch.setattr("harness.formats.disk.MAX_FILE_BYTES", 8)
    with ExitStack() as stack:
        paths = []
        for last in (b"3", b"4"):
            reading, writing = os.pipe()
            stack.callback(os.close, reading)
            os.write(writing, b"id\n10\n20\n30\n" + last)
            stack.callback(os.close, writing)
            paths.append(Path(f"/dev/fd/{reading}"))
        with pytest.raises(UnreadableError, match="a pipe that gives more than the limit"):
            compare_paths(*paths, Rulebook(Tolerances(), format="csv"))

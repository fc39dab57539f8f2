"""No execution sees files, state or bytecode that another left."""

import os

import pytest

from tests.support.scratch import FUNCTION_SUITE


def test_an_edit_within_the_second_is_seen(project):
    project.functions("return 1", "return 1")
    source = project.root / "new.py"
    before = source.stat()
    assert project.run().code == 0
    project.function("new", "return 2")
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert project.run().code == 1


def test_a_function_that_caches_by_path_sees_each_case(project):
    cached = "import functools\nread = functools.cache(lambda path: Path(path).read_text())"
    project.lines(1, 2)
    project.function("old", "return read(x)", cached)
    project.function("new", "return read(x).replace('2', '3')", cached)
    project.configure(FUNCTION_SUITE.replace("{json}", "{input}") + 'isolation = "worker"')
    assert project.run("--jobs", "1").causes == {"1": None, "2": "logic_fidelity_gap"}


def test_each_execution_has_an_empty_tmpdir_of_its_own(project):
    body = (
        "import tempfile\nleft = os.listdir(tempfile.gettempdir())\ntempfile.mkdtemp()\nreturn left"
    )
    project.functions("return []", body, 'isolation = "worker"')
    assert project.run("--jobs", "1").code == 0


def test_no_case_sees_state_left_by_another(project):
    project.functions("return [1, 'first']", "")
    project.write("data.txt", "first")
    before = "seen = []\ndata = open('data.txt', 'rb', buffering=0)"
    project.function("new", "seen.append(x)\nreturn [len(seen), data.read().decode()]", before)
    assert project.run("--jobs", "1").code == 0


def test_a_worker_with_threads_is_not_forked(project):
    before = """
        from concurrent.futures import ThreadPoolExecutor
        pool, seen = ThreadPoolExecutor(1), []
        pool.submit(int).result()
    """
    project.functions("return 1", "", "timeout = 10")
    project.function("new", "seen.append(x)\nreturn pool.submit(len, seen).result()", before)
    assert project.run("--jobs", "1").code == 0


@pytest.mark.parametrize("isolation", ["case", "worker"])
@pytest.mark.parametrize("state", ["__import__('uuid').uuid4().hex", "time.time_ns()"])
def test_state_made_on_import_is_caught(project, isolation, state):
    project.functions("return 1", "", f'isolation = "{isolation}"')
    project.function("new", "return STATE", f"STATE = {state}")
    assert project.run().cause == "real_instability"

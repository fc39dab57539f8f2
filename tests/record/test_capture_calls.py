"""`harness capture` on a function, and running what it wrote."""

import json
import sys

import pytest

SUITE = """
corpus = "calls.jsonl"
legacy.function = "old:%s"
rewrite.function = "new:f"
args = ["{*json.args}"]
kwargs = "{json.kwargs}"
"""
SHOW = "def f(*args, **kwargs):\n    return repr((args, kwargs))\n"


def capture(project, script, *options):
    project.write("use.py", script)
    return project.harness("capture", *options, "--", sys.executable, "use.py")


def cases(project):
    return [json.loads(line) for line in project.read("calls.jsonl").splitlines() if line]


def first_arguments(project):
    return [case["args"][0] for case in cases(project)]


def test_values_come_back_as_they_were_and_the_rest_is_named(project):
    project.configure(SUITE % "f")
    project.write("old.py", SHOW)
    script = """
        import collections, json, socket
        from datetime import date, datetime, timezone
        from decimal import Decimal
        from old import f
        shown = [
            f((1, [2, (3,)]), {4}, b"\\xff", when=date(2024, 1, 31)),
            f(Decimal("1.50"), float("nan"), -0.0, datetime(2024, 1, 1, tzinfo=timezone.utc)),
            f({1: "a", (2, None): "b"}, {"$tuple": [1]}, "\\ud800"),
            f(1), f(1.0), f(True), f(1),
        ]
        loop = []
        loop.append(loop)
        with socket.socket() as opened:
            f([opened]), f(loop), f(collections.OrderedDict())
        json.dump(shown, open("shown.json", "w"))
    """
    done = capture(project, script)
    assert (done.code, done.stdout) == (
        0,
        "10 calls, 6 distinct, 6 new; 3 skipped (a socket cannot be stored; data that holds "
        "itself or nests too deep cannot be stored; an OrderedDict cannot be stored)\n",
    )
    assert list(cases(project)[3]) == ["id", "args", "kwargs"]
    project.write(
        "new.py",
        """
        import json
        def f(*args, **kwargs):
            text = repr((args, kwargs))
            return text if text in json.load(open("shown.json")) else "not as it was"
        """,
    )
    assert list(project.run().causes.values()) == [None] * 6


def test_calls_are_seen_by_any_name_in_threads_and_children_but_not_in_recursion(project):
    project.configure(SUITE % "f")
    project.write(
        "old.py",
        """
        import functools
        def logged(function):
            @functools.wraps(function)
            def wrapper(*args):
                return function(*args)
            return wrapper
        @logged
        def f(items, depth=2):
            items.append("changed")
            return f(items, depth - 1) if depth else 0
        @logged
        def neighbour():
            return f(["neighbour"])
        TABLE = {"f": f}
        """,
    )
    script = """
        import importlib.util, inspect, os, subprocess, sys, threading
        from old import f as renamed, TABLE, neighbour
        assert str(inspect.signature(renamed)) == "(items, depth=2)"
        renamed(["renamed"]), TABLE["f"](["table"]), neighbour()
        thread = threading.Thread(target=renamed, args=(["thread"],))
        thread.start(), thread.join()
        if not os.fork():
            renamed(["fork"]), os._exit(0)
        os.wait()
        subprocess.run([sys.executable, "-c", "import old; old.f(['child'])"])
        spec = importlib.util.spec_from_file_location("other_name", "old.py")
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        module.f(["path"])
    """
    assert capture(project, script).stdout == "7 calls, 7 distinct, 7 new\n"
    names = ["renamed", "table", "neighbour", "thread", "fork", "child", "path"]
    assert first_arguments(project) == [[name] for name in names]


KINDS = """
import asyncio, functools
from math import sqrt
async def later(n): return n and await later(n - 1)
def deep(n): return n if n == 900 else deep(n + 1)
def walk(n):
    yield n
    if n: yield from walk(n - 1)
@functools.lru_cache
def cached(n): return n and cached(n - 1)
class Shop:
    def __init__(self, n=0): pass
    def price(self, n): return n
    def __call__(self, n): return n
    @classmethod
    def make(cls, n): return n
    @staticmethod
    def tax(n): return n
shop = Shop()
class InCents:
    def __init__(self, function): functools.update_wrapper(self, function)
    def __call__(self, n): return self.__wrapped__(100 * n)
@InCents
def scaled(n): return n
@InCents
def other(n): return n
"""


@pytest.mark.parametrize(
    ("function", "call"),
    [
        ("later", "assert asyncio.iscoroutinefunction(later); asyncio.run(later(4))"),
        ("walk", "assert list(walk(4)) == [4, 3, 2, 1, 0]"),
        ("cached", "cached(4)"),
        ("scaled", "other(5); assert scaled(4) == 400"),
        ("deep", "assert deep(4) == 900"),
        ("sqrt", "assert sqrt(4) == 2"),
        ("Shop", "Shop(4)"),
        ("Shop()", "Shop()(4)"),
        ("Shop().price", "Shop().price(4)"),
        ("Shop().tax", "Shop().tax(4)"),
        ("Shop.make", "Shop.make(4)"),
        ("shop.price", "Shop().price(5); shop.price(4)"),
    ],
)
def test_each_kind_of_callable_is_captured_as_a_run_would_call_it(project, function, call):
    project.configure(SUITE % function)
    project.write("old.py", KINDS)
    assert capture(project, f"from old import *\n{call}").stdout == "1 call, 1 distinct, 1 new\n"
    assert cases(project)[0]["args"] == [4]


def test_capturing_again_adds_only_what_is_new_up_to_the_limit(project):
    project.configure(SUITE % "f")
    project.write("old.py", SHOW)
    by_hand = (
        b'\xef\xbb\xbf{"id": "zero", "args": [0], "kwargs": {}}\r\n\r\n{"args": [1], "kwargs": {}}'
    )
    project.write("calls.jsonl", by_hand)
    script = "import old\nfor n in range(5): old.f(n)\nraise SystemExit(4)"
    first = capture(project, script, "--limit", "2")
    assert first.stdout == (
        "5 calls, 5 distinct, 2 new; 1 more left out by --limit\n"
        "note: the command failed with status 4\n"
    )
    assert "5 distinct, 1 new\n" in capture(project, script).stdout
    again = capture(project, script)
    assert (again.code, "5 distinct, 0 new" in again.stdout) == (0, True)
    written = (project.root / "calls.jsonl").read_bytes()
    assert written.startswith(by_hand)
    assert [json.loads(line)["args"] for line in written.splitlines()[3:]] == [[2], [3], [4]]


def test_it_says_when_the_suite_would_leave_arguments_out(project):
    project.configure((SUITE % "f").replace('kwargs = "{json.kwargs}"', ""))
    project.write("old.py", SHOW)
    assert "note:" not in capture(project, "import old; old.f(1)").stdout
    assert "these cases need" in capture(project, "import old; old.f(1, vip=True)").stdout
    project.configure((SUITE % "f").replace("*json", "json"))
    assert "these cases need" in capture(project, "import old; old.f(1)").stdout


def test_it_says_why_nothing_was_captured(project):
    project.configure(SUITE % "f")
    project.write("old.py", SHOW)
    done = capture(project, "import old")
    assert (done.code, "imported and called old:f" in done.stdout) == (3, True)
    assert not (project.root / "calls.jsonl").exists()
    assert "into a .jsonl file" in capture(project, "", "--to", "old.py").stderr
    assert "could not be started" in project.harness("capture", "--", "./absent").stderr
    project.write("calls.jsonl", "{}\n{")
    assert "calls.jsonl:2: not valid JSON" in capture(project, "").stderr
    project.commands("", "")
    assert "has no `legacy.function`" in capture(project, "").stderr


def test_tags_mean_something_only_in_a_marked_line(project):
    marked = {"$format": "harness-call-1"}
    lines = [{"v": {"$tuple": [1]}}, marked | {"v": {"$tuple": [1]}}, marked | {"v": {"$date": 1}}]
    project.functions("return type(x['v']).__name__", "return 'dict'", cases=lines)
    done = project.run()
    assert done.causes == {"1": None, "2": "logic_fidelity_gap", "3": "replay_error"}
    assert "its `$date` cannot be 1" in done.stdout

"""One converter serves function sides and the Python API."""

import datetime as dt
import enum
import io
import json
import math
import random
import re
from collections import deque, namedtuple
from decimal import Decimal
from fractions import Fraction
from pathlib import PurePosixPath
from uuid import UUID

import attrs
import numpy as np
import pandas as pd
import pytest

import harness
from harness.values import convert


def test_a_decimal_is_a_number_with_every_digit_in_a_side_and_in_the_api(project):
    digits = "0.1000000000000000000000000000000000001"
    returning = "from decimal import Decimal; return {{'x': [x, Decimal('{}')]}}"
    project.functions(returning.format("0.1"), returning.format(digits), cases=[1])
    [case] = harness.run(project.root, jobs=1).cases
    in_api = harness.compare({"x": [1, Decimal("0.1")]}, {"x": [1, Decimal(digits)]})
    for [found] in (case.differences, in_api.differences):
        assert (found.path, found.legacy_json, found.rewrite_json) == ("$.x[1]", "0.1", digits)


def test_keys_with_one_text_are_both_kept():
    assert not harness.compare({1: "a", "1": "b"}, {1: "c", "1": "b"}).equal


def test_data_that_holds_itself_is_refused():
    endless = []
    endless.append(endless)
    with pytest.raises(harness.UnreadableError, match="nests past the limit"):
        harness.compare(endless, [])


class Colour(enum.Enum):
    RED = "r"
    MIXED = (1, dt.date(2020, 1, 2))


class Account:
    __slots__ = ("__dict__", "number", "unset")

    def __init__(self):
        self.number, self._balance = 1, Decimal("2.50")


def stored(value):
    return "".join(convert(value, stored=True).text.split())


PARIS = dt.timezone(dt.timedelta(hours=1))
NANOSECOND = "2020-01-02T03:04:05.000000001"


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (dt.date(2020, 1, 2), '"2020-01-02"'),
        (dt.time(3, 4, 5, 6), '"03:04:05.000006"'),
        (dt.datetime(2020, 1, 2, 3, tzinfo=PARIS), '"2020-01-02T03:00:00+01:00"'),
        (pd.Timestamp(NANOSECOND), f'"{NANOSECOND}"'),
        (np.datetime64(NANOSECOND), f'"{NANOSECOND}"'),
        (np.array(["2020-01-02T03", "NaT"], "M8[h]"), '["2020-01-02T03:00:00","NaT"]'),
        (pd.NaT, '"NaT"'),
        (dt.timedelta(days=999_999_999, microseconds=1), "86399999913600.000001"),
        (pd.Timedelta(-1, "ns"), "-0.000000001"),
        (np.timedelta64(2, "h"), "7200.0"),
        ([Decimal("1.10"), Fraction(1, 3), 1 - 2j], '[1.10,"1/3","(1-2j)"]'),
        ([UUID(int=1), PurePosixPath("a/b")], '["00000000-0000-0000-0000-000000000001","a/b"]'),
        (list(Colour), '["r",[1,"2020-01-02"]]'),
        ({Colour.RED: b"\0\xff", (1, 2): bytearray(b"a")}, '{"r":"00ff","[1,2]":"61"}'),
        ({"a": (n for n in range(2)), "b": map(str, [1])}, '{"a":[0,1],"b":["1"]}'),
        ([range(2), deque([1]), {"k": 1}.items()], '[[0,1],[1],[["k",1]]]'),
        (Account(), '{"number":1,"_balance":2.50}'),
        (attrs.make_class("A", ["_a", "b"], slots=True)(1, 2), '{"_a":1,"b":2}'),
        (namedtuple("Pair", "a b")(1, 2), "[1,2]"),
    ],
)
def test_each_kind_of_value_has_one_form(value, text):
    assert stored(value) == text


class Empty:
    pass


class Buffer(io.BytesIO):
    """Its field is not all that it holds."""

    def __init__(self):
        self.name = "a"


class Failure(Exception):
    def __init__(self):
        self.code = 1


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ({"a": [1, Empty()]}, "Empty at $.a[1], which has no fields"),
        ({"a b": len}, 'builtin_function_or_method at $["a b"]'),
        ([Buffer()], "Buffer at $[0], which is an open file"),
        ([Failure()], "Failure at $[0]"),
        ([lambda: 1], "function at $[0]"),
    ],
)
def test_what_cannot_be_stored_is_named_with_its_place(value, message):
    with pytest.raises(harness.ConfigError, match=re.escape(message)):
        harness.compare(value, [])


def test_plain_data_is_stored_as_the_json_module_writes_it():
    rng = random.Random(1)
    leaves = [None, True, 0, -1, 2**70, 0.1, -0.0, math.inf, math.nan, "", "1", "é\n", "(type)"]

    def data(depth):
        items = [data(depth - 1) for _ in range(rng.randrange(4))] if depth else []
        keyed = {rng.choice(leaves): item for item in items}
        return rng.choice([rng.choice(leaves), items, tuple(items), keyed])

    for value in (data(3) for _ in range(500)):
        assert convert(value, stored=True).text == json.dumps(value, ensure_ascii=False, indent=2)


def test_a_generator_runs_as_a_part_of_its_case(project):
    body = """
        yield 1
        if x == "slow": time.sleep(60)
        if x == "refused": raise ValueError
    """
    suite = 'rejects = ["ValueError"]\ntimeout = 2'
    legacy = "if x == 'refused': raise ValueError\nreturn [1]"
    project.functions(legacy, body, suite, cases=["fine", "refused", "slow"])
    fine, refused, slow = project.run("--repeats", "1").report["cases"]
    assert fine["verdict"] == refused["verdict"] != slow["verdict"]
    assert "did not finish within 2 s" in slow["problem"]

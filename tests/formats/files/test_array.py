"""NumPy files count by the shape, kind and values of their arrays."""

import json
import random

import numpy as np
import pytest

from harness.errors import UnreadableError
from tests.support.comparing import compared, failed, found, told
from tests.support.files import npy, npz, zipped

NAN, WIDE, CHANGED = float("nan"), 2**53, "values changed"
GRID = np.arange(6.0).reshape(2, 3)
RECORD = [("id", "i4"), ("x", "f8", 2)]
PAIRS = {
    "within": (npy([[1.0, 2.0]]), npy([[1.0, 2.0 + 1e-12]]), {"epsilon": 1e-9}, None),
    "as written": (npy([0.5]), npy([0.52]), {"epsilon": 0.02}, None),
    "relative": (npy([100.0, 1.0]), npy([101.0, 1.1]), {"relative": 0.01}, CHANGED),
    "shape": (npy([[1.0, 2.0]]), npy([1.0, 2.0]), {"epsilon": 9}, "shape changed"),
    "empty shapes": (npy(np.zeros((0, 2))), npy(np.zeros((0, 3))), {}, "shape changed"),
    "no axes": (npy(1), npy(2), {}, CHANGED),
    "layout": (npy(GRID), npy(np.asfortranarray(GRID), ">f4"), {}, None),
    "narrow float": (npy([0.1]), npy([0.1], "f4"), {}, CHANGED),
    "width": (npy([1], "u1"), npy([1], "i8"), {}, None),
    "wrapped": (npy([2**64 - 1], "u8"), npy([-1]), {"epsilon": 1}, CHANGED),
    "kind": (npy([1]), npy([1.0]), {}, "integer became float"),
    "one number": (npy([1]), npy([1.0]), {"epsilon": 0}, None),
    "boolean": (npy([True]), npy([1]), {"epsilon": 1}, "boolean became integer"),
    "wide": (npy([WIDE]), npy([WIDE + 1]), {"epsilon": 0.5}, CHANGED),
    "wide as float": (npy([WIDE + 1]), npy([float(WIDE)]), {"epsilon": 0}, CHANGED),
    "nan": (npy([NAN, 1]), npy([-NAN, 1]), {}, None),
    "nan is far": (npy([NAN]), npy([0.0]), {"epsilon": 9}, CHANGED),
    "infinity is far": (npy([np.inf]), npy([1e308]), {"relative": 0.5}, CHANGED),
    "zero": (npy([0.0]), npy([-0.0]), {}, CHANGED),
    "imaginary": (npy([1 + 1j]), npy([1 + 2j]), {"epsilon": 0.5}, CHANGED),
    "text width": (npy(["a"], "U1"), npy(["a"], "U9"), {}, None),
    "text": (npy(["a"]), npy(["b"]), {}, CHANGED),
    "time unit": (npy(["2024", "NaT"], "M8[D]"), npy(["2024", "NaT"], "M8[ns]"), {}, None),
    "nanosecond": (npy([1], "m8[s]"), npy([10**9 + 1], "m8[ns]"), {}, CHANGED),
    "field": (npy([(1, (2, 3))], RECORD), npy([(1, (2, 4))], RECORD), {}, CHANGED),
    "field's rule": (
        *(npy([(1, (2, x))], RECORD) for x in (3, 4)),
        {"path": "x", "epsilon": 1},
        None,
    ),
    "one column": (
        npy(GRID),
        npy(GRID + np.array([0, 1, 0])),
        {"path": "$[*][1]", "epsilon": 1},
        None,
    ),
    "another column": (
        npy(GRID),
        npy(GRID + np.array([0, 1, 1])),
        {"path": "$[*][1]", "epsilon": 1},
        CHANGED,
    ),
}


@pytest.mark.parametrize("case", PAIRS)
def test_what_counts(case):
    legacy, rewrite, rule, message = PAIRS[case]
    messages = [each[0] for each in told("a.npy", legacy, rewrite, *filter(None, [rule]))]
    assert messages == ([message] if message else [])


def test_a_difference_has_the_count_the_worst_index_and_its_delta():
    rewrite = npy(GRID + np.array([[0.5, 0, 2], [0, -3, 0]]))
    comparison = compared("a.npy", npy(GRID), rewrite, {"epsilon": 1})
    assert [each.detail for each in comparison.differences] == [
        "2 of 6 values; the worst is at [1, 1], where 4.0 became 1.0 (delta -3)"
    ]
    assert [(each.count, each.largest) for each in comparison.allowances] == [(1, 0.5)]
    assert [(each.count, each.total) for each in comparison.movements] == [(3, -0.5)]


def test_rules_name_the_arrays_of_a_bundle():
    legacy, rewrite = npz(w=[1.0], b=[1.0], gone=1), npz(np.savez_compressed, b=[1.5], w=[1.5], n=1)
    assert set(found("a.npz", legacy, rewrite, {"path": "w", "epsilon": 1})) == {
        ("$.b", "changed"), ("$.gone", "removed"), ("$.n", "added"),
    }  # fmt: skip
    free = {"path": ["w", "b", "gone"], "compare": "ignore"}, {"allow": ["added"]}
    comparison = compared("a.npz", legacy, rewrite, *free)
    assert (comparison.differences, comparison.compared) == ((), 0)


def test_a_demand_on_one_item_holds_under_a_wider_tolerance():
    rules = {"epsilon": 9}, {"path": "$[1]", "class": "constraint"}
    assert not found("a.npy", npy([1, 2]), npy([2, 2]), *rules)
    [hard] = compared("a.npy", npy([1, 2]), npy([2, 3]), *rules).differences
    assert hard.hard
    assert "[1], where 2 became 3" in hard.detail


def test_checks_see_the_values():
    failures = failed("a.npz", npz(p=[[0.5, 1.5]]), {"path": "p", "max": 1})
    assert failures == [("$.p[0][1]", "must be at most 1")]


def test_the_count_is_that_of_the_same_numbers_in_json():
    draw = random.Random(1)
    for _ in range(200):
        base, step = draw.choice([(0.5, 0.01), (0, 1), (WIDE, 1), (1e300, 1e298), (0.0, 1e-300)])
        a, b = ([base + draw.randint(-3, 3) * step for _ in range(8)] for _ in "ab")
        rule = draw.choice([{"epsilon": step * 2}, {"relative": 0.02}, {"epsilon": 0}])
        pairs = (json.dumps(dict(enumerate(side))) for side in (a, b))
        details = [each.detail for each in compared("a.npy", npy(a), npy(b), rule).differences]
        assert sum(int(text.split()[0]) for text in details) == len(found("a.json", *pairs, rule))


BAD = {
    "objects": ("npy", npy([{"a": 1}], object), "never unpickled"),
    "cut short": ("npy", npy(GRID)[:-1], "cut short"),
    "lying header": ("npy", npy([1]).replace(b"(1,), }" + b" " * 14, b"(%d,), }" % 10**14), "cut"),
    "two arrays": ("npy", npy([1]) + npy([2]), "goes on after its array"),
    "wrong name": ("npy", npz(a=[1]), "no NumPy array"),
    "no bundle": ("npz", npy([1]), "not a zip file"),
    "stray member": ("npz", zipped({"a.txt": "x"}), "`a.txt` is no array"),
}


@pytest.mark.parametrize("case", BAD)
def test_what_is_refused(case):
    suffix, content, words = BAD[case]
    with pytest.raises(UnreadableError, match=f"legacy a.{suffix}: .*{words}"):
        compared(f"a.{suffix}", content, b"other")

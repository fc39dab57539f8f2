"""Numbers and sets against slow, plain ways to get the same answer."""

import random
from decimal import Decimal
from fractions import Fraction
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.diff import arrays
from harness.diff.set_matching import pairing, sorting
from harness.values.numbers import Tolerance, canonical_number
from tests.support.comparing import compared

decimals = st.builds(
    lambda digits, exponent: Decimal(f"{digits}e{exponent}"),
    st.integers(-(10**25), 10**25),
    st.integers(-40, 10) | st.integers(-400, 400),
)
sizes = st.builds(lambda d, e: Decimal(f"{d}e{e}"), st.integers(0, 999), st.integers(-30, 3))


@given(decimals, sizes, sizes, st.sampled_from([-1, 0, 1]), st.sampled_from([-1, 1]))
def test_a_tolerance_ends_exactly_at_its_bound(legacy, epsilon, relative, past, direction):
    bound = max(Fraction(epsilon), Fraction(relative) * abs(Fraction(legacy)))
    target = Fraction(legacy) + direction * (bound + past * Fraction(1, 10**500))
    rewrite = f"{int(target * 10**500)}e-500"
    expected = abs(target - Fraction(legacy)) <= bound
    assert Tolerance.of(epsilon, relative).holds(str(legacy).encode(), rewrite.encode()) == expected


@given(decimals, st.integers(0, 5))
def test_a_number_has_one_spelling_which_keeps_its_value(number, zeros):
    sign, digits, exponent = number.as_tuple()
    text = "-" * sign + "".join(map(str, digits))
    spelt = canonical_number(f"{text}e{exponent}".encode())
    assert spelt == canonical_number(f"{text}{'0' * zeros}E{exponent - zeros}".encode())
    assert Decimal(spelt) == number


def close(a, b, epsilon, relative):
    return all(abs(x - y) <= max(epsilon, relative * abs(x)) for x, y in zip(a, b, strict=True))


def small_sets(rng, most):
    width, size = rng.randint(1, 3), rng.randint(1, most)
    legacy = [[rng.randint(-4, 4) for _ in range(width)] for _ in range(size)]
    rewrite = [[x + rng.choice([0, 0, 0, 1, -1, 1, -1, 2]) for x in row] for row in legacy]
    rng.shuffle(rewrite)
    return legacy, rewrite, rng.choice([0, 1, 1, 2]), Decimal(rng.choice(["0", "0", "0.5", "1.5"]))


@pytest.fixture(params=["plain", "points", "columns", "flow"])
def _each_method(request, monkeypatch):
    if request.param == "points":
        monkeypatch.setattr(pairing, "SMALL", 0)
    if request.param in ("columns", "flow"):
        monkeypatch.setattr(arrays, "LARGE", 1)
    if request.param == "flow":
        monkeypatch.setattr(sorting, "_SEARCH_PER_ROW", 1)


@pytest.mark.usefixtures("_each_method")
def test_sets_agree_with_trying_every_pairing():
    rng, verdicts = random.Random(1), set()
    for _ in range(400):
        legacy, rewrite, epsilon, relative = small_sets(rng, 5)
        expected = any(
            all(close(a, b, epsilon, relative) for a, b in zip(legacy, order, strict=True))
            for order in permutations(rewrite)
        )
        rule = {"path": "$", "compare": "set", "epsilon": epsilon, "relative": relative}
        assert compared("a.json", legacy, rewrite, rule).equal == expected, (legacy, rewrite, rule)
        verdicts.add(expected)
    assert verdicts == {True, False}


@pytest.mark.parametrize("wrap", ["record", "added key", "inner set", "text", "csv", "svg"])
def test_rows_are_paired_alike_in_every_form(wrap):
    def written(rows, side):
        if wrap == "csv":
            header = ",".join("abc"[: len(rows[0])])
            return "a.csv", "\n".join([header, *(",".join(map(str, row)) for row in rows)])
        if wrap == "svg":
            lines = "".join(f'<line points="{" ".join(map(str, row))}"/>' for row in rows)
            return "a.svg", f"<svg>{lines}</svg>"
        if wrap == "text":
            return "a.txt", "".join(f"at {' and '.join(map(str, row))}\n" for row in rows)
        if wrap == "inner set":
            return "a.json", [{"inner": [row]} for row in rows]
        return "a.json", [
            {"v": row} | ({"new": 1} if side and wrap != "record" else {}) for row in rows
        ]

    as_set = {"compare": "set"}
    rules = {
        "record": [as_set],
        "added key": [as_set, {"allow": "added"}],
        "inner set": [as_set, as_set | {"path": "inner"}],
        "text": [{"ordered": False, "numbers": True}],
        "csv": [],
        "svg": [as_set | {"select": "svg"}],
    }[wrap]
    rng = random.Random(2)
    for _ in range(150):
        legacy, rewrite, epsilon, relative = small_sets(rng, 6)
        tolerance = {"epsilon": epsilon, "relative": relative}
        expected = compared("a.json", legacy, rewrite, as_set, tolerance).equal
        (name, a), (_, b) = written(legacy, 0), written(rewrite, 1)
        assert compared(name, a, b, tolerance, *rules).equal == expected, (a, b, tolerance)


def test_the_column_method_reports_as_many_moves_as_the_plain_one(monkeypatch):
    rng = random.Random(3)
    legacy = [{"id": n % 50, "v": n / 7, "t": rng.choice(["a", None, True])} for n in range(300)]
    rewrite = [row | {"v": row["v"] + rng.choice([0, 1e-7, -3e-7])} for row in legacy]
    rewrite[7]["v"] = 1000.5
    rng.shuffle(rewrite)
    rules = {"path": "$", "compare": "set"}, {"path": "v", "epsilon": Decimal("1e-6")}
    plain = compared("a.json", legacy, rewrite, *rules)
    monkeypatch.setattr(arrays, "LARGE", 1)
    quick = compared("a.json", legacy, rewrite, *rules)
    assert [d.path for d in plain.differences] == ["$[7].v"]
    assert quick.differences == plain.differences
    for report in ("allowances", "movements"):
        summaries = [
            sorted((each.pattern, each.count, each.largest) for each in getattr(result, report))
            for result in (plain, quick)
        ]
        assert summaries[0] == summaries[1]

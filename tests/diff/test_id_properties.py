"""Ids pass exactly when a one-to-one renaming exists, which brute force decides here."""

import json
from itertools import permutations
from random import Random

import pytest

from harness.formats.outputs import compare_outputs
from harness.model.output import Output
from tests.support.comparing import book

OURS, THEIRS = ["i1", "i2", "i3", "i4", "i5"], ["i3", "i4", "i5", "i6", "i7"]
"""They overlap, so that an id that is the same on both sides may still be another one."""
AS_ID = {"compare": "id"}
MATCHES = {"ids": ["i[0-9]"]}


def as_json(rows):
    return json.dumps([{"a": a, "b": b, "n": n} for a, b, n in rows])


def as_nested(rows):
    return json.dumps([{"n": n, "pair": [{"a": a}, {"a": b}]} for a, b, n in rows])


def as_csv(rows):
    return "a,b,n\n" + "".join(f"{a},{b},{n}\n" for a, b, n in rows)


def as_text(rows):
    return "".join(f"from {a} to {b}: {n}\n" for a, b, n in rows)


def as_xml(rows):
    return "<r>" + "".join(f'<e a="#{a}"><b>{b}</b><n>{n}</n></e>' for a, b, n in rows) + "</r>"


def in_order(rows):
    return list(rows)


def as_pure_set(rows):
    return set(rows)


def with_unordered_pairs(rows):
    return sorted((*sorted((a, b)), n) for a, b, n in rows)


# Each: the suffix, how rows are written, the rules, and what the rules leave of the rows.
KINDS = {
    "json": ("json", as_json, [{"path": ["a", "b"]} | AS_ID], in_order),
    "set": ("json", as_json, [MATCHES, {"path": "$", "compare": "set"}], sorted),
    "pure set": (
        *("json", as_json),
        *([MATCHES, {"path": "$", "compare": "set", "duplicates": "ignore"}], as_pure_set),
    ),
    "keyed": ("json", as_json, [MATCHES, {"path": "$", "key": ["a"]}], sorted),
    "sets in a set": (
        *("json", as_nested),
        *([{"path": "a"} | AS_ID, {"path": ["$", "pair"], "compare": "set"}], with_unordered_pairs),
    ),
    "csv": ("csv", as_csv, [{"column": ["a", "b"]} | AS_ID], sorted),
    "ordered csv": ("csv", as_csv, [MATCHES, {"ordered": True}], in_order),
    "text": ("txt", as_text, [MATCHES], in_order),
    "unordered text": ("txt", as_text, [MATCHES, {"ordered": False}], sorted),
    "xml": ("xml", as_xml, [MATCHES], in_order),
    "xml set": ("xml", as_xml, [MATCHES, {"select": "r", "compare": "set"}], sorted),
}


def ids_of(outputs):
    return sorted({each for rows in outputs for a, b, _ in rows for each in (a, b)})


def renamed(rows, names):
    return [(names[a], names[b], n) for a, b, n in rows]


def a_renaming_exists(legacy, rewrite, are_equal):
    ours, theirs = ids_of(legacy), ids_of(rewrite)
    return len(ours) == len(theirs) and any(
        are_equal([renamed(rows, dict(zip(ours, order, strict=True))) for rows in legacy], rewrite)
        for order in permutations(theirs)
    )


def drawn(random, numbers):
    """Half are rings, in which every id looks like every other until one is paired."""
    ids = OURS[: random.randint(1, 5)]
    if random.random() < 0.5:
        ends = list(zip(ids, random.sample(ids, len(ids)), strict=True))
    else:
        ends = [random.choices(ids, k=2) for _ in range(random.randint(1, 5))]
    return [(a, b, random.choice(numbers)) for a, b in ends]


def reworked(random, outputs, ordered):
    """Renamed, and half of the time with two references swapped or one moved."""
    names = dict(zip(OURS, random.sample(THEIRS, 5), strict=True))
    outputs = [renamed(rows, names) for rows in outputs]
    rows = random.choice(outputs)
    i, j = random.randrange(len(rows)), random.randrange(len(rows))
    (a, b, n), (c, d, m) = rows[i], rows[j]
    if (fault := random.random()) < 0.3:
        rows[i], rows[j] = (a, d, n), (c, b, m)
    elif fault < 0.5:
        rows[i] = (a, random.choice(THEIRS), n)
    shuffled = (random.sample(rows, len(rows)) for rows in outputs)
    return [pair[not fixed] for *pair, fixed in zip(outputs, shuffled, ordered, strict=True)]


def written(outputs, kinds):
    return {
        f"{n}.{suffix}": Output(write(rows).encode())
        for n, (rows, (suffix, write, *_)) in enumerate(zip(outputs, kinds, strict=True))
    }


@pytest.mark.parametrize("first", KINDS)
def test_ids_pass_exactly_when_a_renaming_exists(first):
    random, verdicts = Random(first), []
    for _ in range(60):
        kinds = [KINDS[first], *random.choices(list(KINDS.values()), k=random.randint(0, 1))]
        rules = [rule | {"output": f"{n}.*"} for n, kind in enumerate(kinds) for rule in kind[2]]
        numbers = random.choice([[0], [0, 1]])
        legacy = [drawn(random, numbers) for _ in kinds]
        rewrite = reworked(random, legacy, [kind[3] is in_order for kind in kinds])

        def are_equal(a, b, kinds=kinds):
            return all(kind[3](x) == kind[3](y) for x, y, kind in zip(a, b, kinds, strict=True))

        found = compare_outputs(written(legacy, kinds), written(rewrite, kinds), book(*rules))

        assert found.equal == a_renaming_exists(legacy, rewrite, are_equal), (legacy, rewrite)
        verdicts.append(found.equal)
    assert 10 < sum(verdicts) < 55


def test_the_same_holds_where_numbers_need_only_be_close():
    """Closeness is not transitive, so the numbers cannot simply tell the ids apart."""
    random, kinds, verdicts = Random(1), [KINDS["set"]], []
    rulebook = book(*kinds[0][2], {"path": "n", "epsilon": 1})

    def are_close(a, b):
        return sorted(row[:2] for row in a[0]) == sorted(row[:2] for row in b[0]) and all(
            abs(x[2] - y[2]) <= 1 for x, y in zip(sorted(a[0]), sorted(b[0]), strict=True)
        )

    for _ in range(200):
        legacy = [drawn(random, [0, 1, 2, 3])]
        [rows] = reworked(random, legacy, [False])
        rewrite = [[(a, b, n + random.choice([-1, 0, 0, 1, 1, 2])) for a, b, n in rows]]

        found = compare_outputs(written(legacy, kinds), written(rewrite, kinds), rulebook)

        assert found.equal == a_renaming_exists(legacy, rewrite, are_close), (legacy, rewrite)
        verdicts.append(found.equal)
    assert 25 < sum(verdicts) < 175

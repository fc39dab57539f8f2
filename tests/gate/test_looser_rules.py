"""Which changes of tolerances.toml are loosenings, checked against the comparators themselves."""

import json
import random
from contextlib import suppress

import pytest

from harness.config.settings import Side, Suite
from harness.config.tolerances import make_check, make_rule
from harness.errors import HarnessError
from harness.formats.checks import check_outputs
from harness.formats.outputs import compare_outputs
from harness.formats.rulebook import Rulebook
from harness.gate.loosening.compare import loosenings
from harness.gate.loosening.state import Level, State
from harness.model.output import Output
from harness.rules.rule import Tolerances

SUITE = Suite(name="s", legacy=None, rewrite=Side(command=("new", "{output}")))
ASSERTIONS = {"min", "max", "equals", "one_of", "empty"}


def tolerances(tables):
    entries = [(table | {"why": "w"}, f"line {n}") for n, table in enumerate(tables)]
    return Tolerances(
        tuple(make_rule(*entry) for entry in entries if not ASSERTIONS & {*entry[0]}),
        tuple(make_check(*entry) for entry in entries if ASSERTIONS & {*entry[0]}),
    )


def looser(old, new):
    return loosenings(*(State(suites={"s": SUITE}, tolerances=tolerances(t)) for t in (old, new)))


def at(path, **options):
    return {"path": path, **options}


WIDE, EXACT = {"epsilon": 1}, at("cer", compare="exact")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ([{"select": "a", "whitespace": "exact"}], [], '`whitespace` "exact" -> none'),
        ([], [at("a", epsilon=0)], "a: ε none -> 0"),
        ([at("a", epsilon=2)], [at("a", epsilon=1, relative=1)], "a: ε 2 -> 1 (relative 1)"),
        ([at("a", **{"class": "derived"})], [at("a", **{"class": "heuristic"})], "1e-6 -> 0.02"),
        ([at("$.a", epsilon=1)], [at("a", epsilon=1)], "a: ε none -> 1"),
        ([WIDE | {"output": "a.json"}], [WIDE], "every output: ε none -> 1"),
        ([WIDE, EXACT], [WIDE], "cer: ε none -> 1, as its own rule is gone"),
        ([], [at("a", compare="ignore")], "a: is ignored"),
        ([], [at("a", compare="set")], '`compare` none -> "set"'),
        ([at("a", compare="set")], [at(["a", "a.b"], compare="set")], "a.b: `compare`"),
        ([at("a", compare="facts")], [], '`compare` "facts" -> none'),
        ([{"mask": "a"}], [{"mask": ["a", "b"]}], "the mask `b` applies"),
        ([{"key": "a"}], [{"key": "b"}], '`key` ["a"] -> ["b"]'),
        ([], [{"format": "text"}], "`format`"),
        ([{"encoding": "utf-8"}], [{"encoding": "cp1252"}], "`encoding`"),
        ([{"ordered": True}], [], "`ordered` true -> none"),
        ([{"identical": True}], [], "`identical` true -> none"),
        ([{"attributes": ["id", "class"]}], [{"attributes": ["id"]}], "`attributes`"),
        ([{"attributes": ["id"], "epsilon": 1}], [{"attributes": ["id"]}], "ε 1 -> none"),
        ([{"max_cer": 1, "max_wer": 1}], [{"max_cer": 1}], "`max_wer` 1 -> none"),
        ([at("a", min=1)], [at("a", min=0)], "the check `min` was weakened"),
        ([at("a", equals=1)], [at("a", equals=True)], "the check `equals` was weakened"),
        ([at("a", max=1)], [at("a", max=1, case="x")], "the check `max` was weakened"),
        ([at(["a", "b"], empty=True)], [at("a", empty=True)], "b: the check `empty` was dropped"),
    ],
)
def test_a_loosening_is_told_in_words(old, new, words):
    (found,) = looser(old, new)
    assert words in found.words
    assert found.level is Level.MAINTENANCE


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ([at("a", epsilon=2), EXACT], [EXACT, at("a", epsilon=1)]),
        ([at("a", epsilon=2), EXACT], [EXACT]),
        ([at("a", epsilon=2), WIDE], [at("a", compare="exact"), WIDE]),
        ([at(["a", "b"], epsilon=1)], [at("b", epsilon=1), at("a", epsilon=1)]),
        ([at("a", epsilon=1)], [at("$.x.a", epsilon=1, output="a.json", suite="s")]),
        ([at("a", compare="ignore"), EXACT], [at("a", epsilon=1), EXACT]),
        ([at("a", compare="set"), at("b", compare="set")], [at("b", compare="set")]),
        ([WIDE], [WIDE, EXACT, at("a", hard=True), {"identical": True}]),
        ([{"mask": ["a", "b"]}], [{"mask": "a"}]),
        ([{"attributes": ["id"]}], [{"attributes": ["id", "class"]}]),
        ([], [WIDE | {"suite": "another"}, WIDE | {"issue": 7}]),
        ([at("a", min=0, max=9)], [at("a", min=1), at("a", max=8, hard=True)]),
    ],
)
def test_what_is_plainly_as_strict_is_no_loosening(old, new):
    assert looser(old, new) == []


@pytest.mark.parametrize(
    ("old", "new", "level"),
    [
        ([at("a", hard=True)], [], Level.HARD),
        ([at("a", hard=True)], [at("a", hard=True), at("a.b", hard=False)], Level.HARD),
        ([at("a", hard=True)], [at("a", hard=True), at("a.b", epsilon=1)], Level.HARD),
        ([at("a", hard=True)], [at("a", hard=True), WIDE], Level.HARD),
        ([at("a", min=1, hard=True)], [at("a", min=1)], Level.HARD),
        ([at("a", hard=True)], [at("a", hard=True), at("b", epsilon=1)], Level.MAINTENANCE),
    ],
)
def test_a_change_at_a_hard_place_is_a_hard_change(old, new, level):
    assert {found.level for found in looser(old, new)} == {level}


PATHS = ["a", "b", "$.a", "$.b", "a.b", "b.a", "*", "a[*]", "a[0]", "$", "$.a.b", ["a", "$.b"]]
OPTIONS = [
    *({"epsilon": bound} for bound in (0, 1, 2)),
    *({"compare": name} for name in ("exact", "exact", "ignore", "set", "ranking", "facts")),
    *({"max_cer": 1}, {"max_wer": 0}, {"relative": 1}, {"class": "constraint"}),
    *({"numbers": flag, "epsilon": 1} for flag in (True, False)),
    {"compare": "set", "duplicates": "ignore"},
    *({"allow": "added"}, {"mask": "[0-9]"}, {"key": "a"}, {"hard": True}),
    *({"min": 1}, {"min": 2}, {"max": 2}, {"one_of": [1, 2]}),
]
WHOLE_OPTIONS = [{"ordered": True}, {"ordered": False}, {"identical": True}, {"format": "text"}]


def some_entry(chance):
    scope = chance.choice([{}, {}, {}, {"suite": "s"}, {"output": "*.json"}, {"output": "o.*"}])
    place = chance.choice([{}, {"column": chance.choice("ab*")}, *[at(chance.choice(PATHS))] * 4])
    return scope | place | chance.choice(OPTIONS + WHOLE_OPTIONS * (not place))


def some_change(chance):
    old = [some_entry(chance) for _ in range(chance.randint(1, 3))]
    kept = [entry for entry in old if chance.random() < 0.7]
    scope = {k: v for k, v in chance.choice(old).items() if k in ("path", "column", "output")}
    more = chance.choice([[], [some_entry(chance)], [scope | chance.choice(OPTIONS)]])
    return old, kept + more


def some_pairs():
    leaves = [(1, 2), (1, 3), (1, 1.0), (0, 0), ("n 1", "n 2"), ([1, 5], [5, 1]), ([1], [1, 1])]
    leaves += [([1, 5], [2, 5]), ({"a": 1}, {"a": 1, "b": 1}), ({"a": 1, "b": 2}, {"a": 2, "b": 1})]
    for keys in ("a", "b", "ab", "ba", "aba"):
        for pair in leaves:
            for key in keys:
                pair = [{key: value, "c": 2} for value in pair]
            yield [{"o.json": Output(json.dumps(value).encode())} for value in pair]
    for rows in ("2,2\n3,4", "1,3\n3,4", "3,4\n1,2", "1,2\n3,4\n3,4"):
        yield [{"o.csv": Output(f"a,b\n{body}\n".encode())} for body in ("1,2\n3,4", rows)]
    for text in (b"y\nx 1\n", b"x 2\ny\n"):
        yield [{"o.txt": Output(b"x 1\ny\n")}, {"o.txt": Output(text)}]


def passes(book, legacy, rewrite):
    return compare_outputs(legacy, rewrite, book).equal and not check_outputs(rewrite, book)


def newly_passed(old, new, pairs):
    before, now = (Rulebook(tolerances(tables), suite="s") for tables in (old, new))
    for pair in pairs:
        with suppress(HarnessError):
            if passes(now, *pair) and compare_outputs(*pair, before).compared:
                yield from [] if passes(before, *pair) else [pair]


def test_whenever_new_rules_pass_what_the_old_failed_it_is_a_loosening():
    rounds = 500
    chance, pairs, cleared, caught = random.Random(5), list(some_pairs()), 0, 0
    for _ in range(rounds):
        old, new = some_change(chance)
        try:
            found = looser(old, new)
        except HarnessError:
            continue
        if not found and old != new:
            cleared += 1
            assert next(newly_passed(old, new, pairs), None) is None, (old, new)
        elif found and caught < 50:
            caught += any(newly_passed(old, new, pairs))
    # Neither calling everything a loosening nor pairs that tell nothing would get here.
    assert (cleared > rounds / 12, caught) == (True, 50)


@pytest.mark.parametrize("option", ["header", "quoting"])
def test_reading_a_csv_in_another_way_is_a_loosening(option):
    off, on = [{option: False}], [{option: True}]
    assert [len(looser(*pair)) for pair in (([], off), (off, []), (off, on))] == [1, 1, 1]
    assert not any(looser(*pair) for pair in (([], on), (on, []), (off, off)))

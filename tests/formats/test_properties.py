"""For each format: what it frees never matters, and a planted change is always found."""

import copy
import csv
import io
import json
import random
from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.diff.set_matching import cancelling
from harness.errors import UnreadableError
from harness.formats.pinning import value_at
from harness.formats.table import csv_records as records
from harness.model.output import Output
from tests.support.comparing import book, compared, content, found

seeds = st.integers(0, 2**32).map(random.Random)
scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4)
values = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=5) | st.dictionaries(st.text(max_size=3), inner, max_size=4)
    ),
    max_leaves=15,
)
cells = st.text('ab1,;"\n é', max_size=4)
tables = st.lists(st.lists(cells, min_size=3, max_size=3), min_size=1, max_size=8)


def slots(holder):
    for key in range(len(holder)) if isinstance(holder, list) else holder:
        yield holder, key
        if isinstance(holder[key], list | dict):
            yield from slots(holder[key])


@given(values)
def test_json_layout_is_free(value):
    respelt = json.dumps(value, sort_keys=True, indent=2, ensure_ascii=False).replace("\n", "\r\n")
    assert compared("a.json", json.dumps(value), respelt).equal


@given(values, seeds)
def test_a_change_in_json_is_found_at_a_path_that_a_rule_can_name(value, rng):
    legacy = {"top": value}
    rewrite = copy.deepcopy(legacy)
    holder, key = rng.choice(list(slots(rewrite)))
    holder[key] = "planted"
    [difference] = compared("a.json", legacy, rewrite).differences
    assert (
        value_at(Output(content(rewrite)), "a.json", difference.path, book(), "rewrite")
        == '"planted"'
    )
    for place in (difference.path, difference.pattern):
        assert found("a.json", legacy, rewrite, {"path": place, "compare": "ignore"}) == []


@given(values, values)
def test_json_is_equal_exactly_when_it_dumps_alike(a, b):
    dumps = [json.dumps(side, sort_keys=True) for side in (a, b)]
    assert compared("a.json", *dumps).equal == (dumps[0] == dumps[1])


@pytest.mark.parametrize("name", ["a.json", "a.txt", "a.csv", "a.html"])
def test_sequences_differ_exactly_when_they_are_unlike_and_one_insertion_is_one(name):
    write = {
        "a.json": list,
        "a.txt": lambda items: "".join(f"{item}\n" for item in items),
        "a.csv": lambda items: "".join(f"{item}\n" for item in ["v", *items]),
        "a.html": lambda items: "".join(f"<p>{item}</p>" for item in items),
    }[name]
    rng = random.Random(4)
    for _ in range(400):
        variety = rng.choice([2, 4, 50])
        a = [rng.randrange(variety) for _ in range(rng.randrange(1, 14))]
        b = list(a)
        b.insert(rng.randrange(len(a) + 1), rng.randrange(variety))
        assert [kind for _, kind in found(name, write(a), write(b), {"ordered": True})] == ["added"]
        for _ in range(rng.randrange(3)):
            i, j = rng.randrange(len(b)), rng.randrange(len(b))
            b[i], b[j] = b[j], b[i]
        del b[rng.randrange(len(b))]
        assert compared(name, write(a), write(b), {"ordered": True}).equal == (a == b), (a, b)


def as_csv(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows([["k", "v", "w"], *rows])
    return stream.getvalue()


@given(tables, seeds)
def test_csv_quoting_and_row_order_are_free_and_a_changed_cell_is_not(rows, rng):
    shuffled = copy.deepcopy(rng.sample(rows, len(rows)))
    legacy = as_csv(rows, lineterminator="\n")
    assert compared("a.csv", legacy, "\ufeff" + as_csv(shuffled, quoting=csv.QUOTE_ALL)).equal
    rng.choice(shuffled)[rng.randrange(3)] += "x"
    for rules in ([], [{"key": "k"}], [{"duplicates": "ignore"}], [{"epsilon": 1}]):
        assert found("a.csv", legacy, as_csv(shuffled), *rules)


def test_the_quick_csv_reader_agrees_with_the_plain_one(monkeypatch):
    def outcome(a, b, rules):
        try:
            return compared("a.csv", a, b, *rules).differences
        except UnreadableError as error:
            return str(error)

    rng, cases = random.Random(5), []
    pieces = ["1", "2", "a", ",", ",", "\n", "\n", "\r\n", "\r", '"', '"a"', '"a\nb"', '""']
    for _ in range(1500):
        lines = ["".join(rng.choices(pieces, k=rng.randrange(5))) for _ in range(4)]
        other = [*rng.sample(lines, 3), rng.choice([*lines, "1,2"])]
        rules = rng.choice(
            [[], [{"key": "k"}], [{"column": "v", "epsilon": 1}], [{"ordered": True}]]
        )
        cases.append(("\n".join(["k,v", *lines]), "\n".join(["k,v", *other]), rules))
    plain = [outcome(*case) for case in cases]
    monkeypatch.setattr(records, "LARGE_BYTES", 0)
    monkeypatch.setattr(cancelling, "LARGE_ROWS", 1)
    monkeypatch.setattr(records, "_BLOCK", 5)
    monkeypatch.setattr(cancelling, "_BATCH", 2)
    for case, expected in zip(cases, plain, strict=True):
        quick = outcome(*case)
        assert bool(quick) == bool(expected), case
        assert isinstance(quick, str) == isinstance(expected, str), case
    assert {type(each) for each in plain} == {str, tuple}
    assert () in plain


def test_records_split_in_blocks_are_the_rows_that_the_plain_reader_finds(monkeypatch):
    rng, split, commas = random.Random(6), 0, records.Dialect(",")
    pieces = ["a", ",", "\n", "\r\n", "\r", '"', '"a"', '"a\nb\r"', '""', '",\n"']
    for _ in range(3000):
        monkeypatch.setattr(records, "_BLOCK", rng.randrange(1, 9))
        data = "".join(rng.choices(pieces, k=rng.randrange(9))).encode()
        if (raw := records.split_records(data, commas)) is not None:
            assert list(records.parse_records(raw, commas)) == list(records.read_rows(data, commas))
            split += b'"' in data
    assert split > 300


def tree(rng, depth=0):
    attributes = {name: rng.choice("ab<") for name in rng.sample(["lang", "title", "id"], 2)}
    if depth == 3 or rng.random() < 0.3:
        return {"attributes": attributes, "text": rng.choice(["a b", "é & ſ", "1"])}
    return {"attributes": attributes, "children": [tree(rng, depth + 1) for _ in range(3)]}


def as_markup(node, rng=None):
    gap = rng.choice(["\n  ", "\t", " <!-- note --> "]) if rng else ""
    pairs = list(node["attributes"].items())[:: -1 if rng else 1]
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in pairs)
    inside = gap.join(as_markup(child, rng) for child in node.get("children", []))
    text = escape(node.get("text", ""))
    text = text.replace(" ", gap).replace("é", "&#233;") if rng else text
    return f"<div{attributes}>{gap}{text}{inside}{gap}</div>"


@pytest.mark.parametrize("name", ["a.html", "a.xml", "a.svg"])
@settings(max_examples=40)
@given(rng=seeds)
def test_markup_layout_is_free_and_a_change_is_found(name, rng):
    root = tree(rng)
    legacy = as_markup(root)
    assert compared(name, legacy, as_markup(root, rng)).equal
    holder, key = rng.choice([(h, k) for h, k in slots(root) if isinstance(h[k], str)])
    holder[key] += "x"
    assert found(name, legacy, as_markup(root, rng))


@given(st.text("ab \n", min_size=1), seeds)
def test_text_is_exact_but_for_line_ends(text, rng):
    assert compared("a.txt", text, text.replace("\n", "\r\n")).equal
    cut = rng.randrange(len(text))
    assert found("a.txt", text, text[:cut] + text[cut + 1 :])


@given(st.binary(min_size=1), seeds)
def test_a_changed_byte_is_found_at_its_offset(data, rng):
    offset = rng.randrange(len(data))
    data += b"\xff"  # Text would be told by its lines.
    changed = data[:offset] + bytes([data[offset] ^ 1]) + data[offset + 1 :]
    assert compared("a.bin", data, data).equal
    [difference] = compared("a.bin", data, changed).differences
    assert difference.detail.endswith(f"offset {offset}")


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=6))
def test_partitions_and_rankings_agree_with_their_definitions(items):
    a, b = ({f"d{n}": item[side] for n, item in enumerate(items)} for side in (0, 1))
    together = all((a[x] == a[y]) == (b[x] == b[y]) for x in a for y in a)
    groups = [[name for name in b if b[name] == label] for label in set(b.values())]
    for rewrite in (b, groups):
        assert compared("a.json", a, rewrite, {"compare": "partition"}).equal == together
    unlike = sum(
        (a[x] > a[y], a[x] < a[y]) != (b[x] > b[y], b[x] < b[y]) for x in a for y in a if x < y
    )
    assert len(found("a.json", a, b, {"compare": "ranking"})) == unlike


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 3)), min_size=1), seeds)
def test_facts_may_be_reordered_but_not_changed(pairs, rng):
    facts = [{"type": kind, "payload": {"n": n}} for kind, n in pairs]
    rules = {"path": "$", "compare": "facts"}, {"path": "n", "epsilon": 100}
    shuffled = copy.deepcopy(rng.sample(facts, len(facts)))
    assert compared("a.json", facts, shuffled, *rules).equal
    rng.choice(shuffled)["payload"]["n"] += 10
    assert [kind for _, kind in found("a.json", facts, shuffled, *rules)] == ["changed"]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.csv", "a.html", "a.svg", "a.txt"])
def test_damaged_outputs_get_a_verdict_or_a_named_refusal(name):
    start = {
        "json": '{"a": [1, 2.5e3, "x", {"a": null, "k": [true]}], "k": "1", "k": {}}',
        "jsonl": '{"k": 1, "a": [1, 2]}\n{"k": 2, "a": "x 1"}\n',
        "csv": 'k,a,a\n1,2,"x\ny"\n3,4.5,z\n',
        "html": '<p id="x">a 1<b>2</b></p><svg><path d="M1 2a1 1 0 011 1"/></svg>'
        '<script type="application/json">{"a":[1]}</script>',
        "svg": '<?xml version="1.0"?><svg x="1px"><?p q?><b id="1">a 1</b><b d="M1,2z"/></svg>',
        "txt": "a 1\nb 2.5\n",
    }[name[2:]].encode()
    rules = [
        {"epsilon": 1, "numbers": True},
        {"mask": "x+"},
        {"allow": "added", "hard": True},
        {"max_cer": 0.1},
        {"key": "k"},
        {"ordered": False, "duplicates": "ignore"},
        {"path": "a", "compare": "set"},
        {"path": "k", "compare": "ranking"},
        {"path": "$[0]", "compare": "partition"},
        {"select": "b", "compare": "ignore"},
        {"select": "svg, p", "compare": "set"},
        {"column": "a", "compare": "ignore"},
        {"attributes": ["d"]},
    ]
    rng = random.Random(6)

    def damaged():
        data = bytearray(start)
        for _ in range(rng.randrange(3)):
            at, source = rng.randrange(len(data)), rng.randrange(len(data))
            piece = data[source : source + rng.randrange(9)]
            data[at : at + rng.randrange(3)] = rng.choice([piece, b"9", b"", b"\xff", b"\0"])
        return bytes(data)

    refusals = []
    for _ in range(600):
        try:
            compared(name, damaged(), damaged(), *rng.sample(rules, rng.randrange(5)))
        except UnreadableError as error:
            refusals.append(str(error))
    assert 0 < len(refusals) < 600
    assert [message for message in refusals if "comparator failed" in message] == []

"""Changed and shrunk inputs keep the shape of the corpus."""

import csv
import io
import json
import re
from datetime import date, datetime
from decimal import Decimal
from itertools import islice

import pytest

from harness.config import Selection, load_project
from harness.conversations import parse_conversation
from harness.explore import patterns
from harness.explore.constants import Constants
from harness.explore.inputs import inputs_of
from harness.explore.pool import Pool, QuickRandom
from harness.explore.screens import Screening
from harness.explore.shrinking import simpler
from harness.pipeline import make_plan

SIDES = 'legacy.function = "old:f"\nrewrite.function = "new:f"\n'


def texts_made(project, suite, source="", count=1500):
    """Several generations of inputs, and the simpler forms of some."""
    project.configure(suite)
    code = project.write("code.js", source)
    loaded, random = load_project(project.root / "harness.toml"), QuickRandom(1)
    tasks = make_plan(loaded, Selection()).tasks["s"]
    corpus = [each for task in tasks for each in inputs_of(loaded.root, loaded.suites["s"], task)]
    pool, made = Pool(corpus, Constants([code], [], project.root), random), []
    compared = [(3, 70), (0.5, 1e20), ("pen", "ink"), ("x", "2031-05-06")]
    for parents in (corpus, made, made):
        for each in parents[-50:]:
            pool.add(each, Screening("ok", compared=compared))
        made += pool.new_inputs(count // 3)
    for each in made[-20:]:
        values = islice(simpler(each.value, pool.shape, each.origin.root), 100)
        made += filter(None, map(each.with_value, values))
    assert len(made) >= count
    return [each.text for each in made]


def test_fields_keep_their_types_and_unused_ones_their_values(project):
    case = {"id": "a", "note": "x", "n": 3, "r": 0.5, "at": "2024-02-29T10:00:00Z", "sum": "1.50"}
    project.lines(case | {"tags": ["pen"], "row": [1, "a"]})
    args = json.dumps([f"{{json.{key}}}" for key in ("n", "r", "at", "sum", "tags", "row")])
    made = list(
        map(json.loads, texts_made(project, f'corpus = "cases.jsonl"\n{SIDES}args = {args}'))
    )
    for each in made:
        assert (each["id"], each["note"], type(each["n"]), type(each["r"])) == (
            "a",
            "x",
            int,
            float,
        )
        assert datetime.fromisoformat(each["at"]).tzinfo
        assert Decimal(each["sum"]).is_finite()
        assert set(map(type, each["tags"])) <= {str}
        assert list(map(type, each["row"])) == [int, str]
    assert {0, 70} <= {each["n"] for each in made}
    assert [] in [each["tags"] for each in made]


def test_tagged_arguments_stay_valid(project):
    uuid = {"$uuid": "00000000-0000-0000-0000-000000000001"}
    tagged = [{"$date": "2024-02-29"}, {"$bytes": "1020"}, {"$dict": [[1, 2]]}, uuid]
    project.lines({"$format": "harness-call-1", "args": [*tagged, {"$timedelta": [1, 0, 0]}]})
    suite = f'corpus = "cases.jsonl"\n{SIDES}args = ["{{*json.args}}"]'
    made = list(map(json.loads, texts_made(project, suite)))
    for each in made:
        day, content, pairs, same, span = each["args"]
        assert (each["$format"], same, len(span["$timedelta"])) == ("harness-call-1", uuid, 3)
        assert date.fromisoformat(day["$date"])
        assert bytes.fromhex(content["$bytes"]).hex() == content["$bytes"]
        assert all(len(pair) == 2 for pair in pairs["$dict"])
    assert len({each["args"][1]["$bytes"] for each in made}) > 20


def test_a_table_keeps_its_header_and_its_columns_their_kinds(project):
    project.write("in/a.csv", "\ufeffitem\tday\tprice\r\npen\t2024-01-31\t1.50\r\n".encode())
    for text in texts_made(project, f'corpus = "in"\n{SIDES}'):
        header, *rows = csv.reader(io.StringIO(text, ""), delimiter="\t")
        assert header == ["\ufeffitem", "day", "price"]
        assert all(date.fromisoformat(day) and Decimal(price).is_finite() for _, day, price in rows)


def test_files_of_lines_stay_json_and_text_gets_the_codes_words(project):
    project.write("in/a.jsonl", '{"n": 1}\n')
    project.write("in/b.txt", "due 2024-01-31, 12 left\n")
    source = 'if (/^ab\\d{2}z$/.test(x) || x === "STAFF") { return 7_350 }'
    made = texts_made(project, f'corpus = "in"\n{SIDES}', source, 3000)
    assert any(re.search(r"ab\d\dz", text) for text in made)
    assert any("STAFF" in text for text in made)
    assert '{"n": 7350}\n' in made


def test_a_conversation_keeps_its_routes_headers_and_variables(project):
    project.write(
        "in/a.http",
        """
        @count = 2

        # @name make
        POST /orders?draft=1
        Content-Type: application/json

        {"item": "pen", "count": {{count}}, "tags": ["a"]}

        ###
        POST /orders/7/notes/{{make.response.body.$.id}}
        Content-Type: application/x-www-form-urlencoded

        text=hello&stars=3
        """,
    )
    suite = (
        'corpus = "in"\nlegacy.service.command = "a {port}"\nrewrite.service.command = "b {port}"'
    )
    made = texts_made(project, suite, '"{{$processEnv HOME}}" "###" "< file"', 600)
    for text in made:
        assert "{{$" not in text
        for request in parse_conversation(text, "a.http", str).requests:
            assert re.fullmatch(r"POST /orders(/-?\d+/notes/\{\{make.*)?", request.route)
            assert [name for name, _ in request.headers] == ["Content-Type"]
    for unchanged in ("draft=1", '"pen"', "/7/", "stars=3"):
        assert any(text.count("POST") == 2 and unchanged not in text for text in made)


@pytest.mark.parametrize("pattern", [r"(ab|c)+[x-z]\d*", r"[^a]?\w+\s.*"])
def test_examples_of_a_pattern_mostly_match_it(pattern):
    random = QuickRandom(1)
    examples = [patterns.example(patterns.parsed(pattern), random) for _ in range(100)]
    assert sum(bool(re.fullmatch(pattern, each)) for each in examples) > 80
    assert patterns.parsed("[unclosed(]+)") is None

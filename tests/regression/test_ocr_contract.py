"""Each row of tolerances.toml, held against changes planted in the rewrite's real outputs."""

import copy
import importlib
import json
import re
import subprocess
import sys
import tomllib
from functools import reduce
from math import inf, nextafter
from operator import getitem

import pytest

import harness
from tests.support.scratch import REPO

CONFIG = tomllib.loads((REPO / "harness.toml").read_text("utf-8"))
FOLDER = REPO / "corpora/ocr/medium"


def produce(suite, side, out):
    case = FOLDER / "doc002.json" if "cases" in suite else FOLDER
    values = {"{input}": str(case), "{output}": str(out), "{seed}": 42, "{python}": sys.executable}
    if "command" in suite[side]:
        command = [values.get(word, word) for word in suite[side]["command"]]
        result = subprocess.check_output(command, cwd=REPO).decode()
    else:
        module, name = suite[side]["function"].split(":")
        arguments = [values[word] for word in suite.get("args", ["{input}"])]
        result = getattr(importlib.import_module(module), name)(*arguments)
    if suite["result"]:
        text = result if isinstance(result, str) else json.dumps(result)
        (out / suite["result"]).write_bytes(text.encode())


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    root = tmp_path_factory.mktemp("outputs")
    for side in ("legacy", "rewrite"):
        (root / side).mkdir()
        with pytest.MonkeyPatch.context() as patch:
            patch.syspath_prepend(REPO / CONFIG[side]["pythonpath"][0])
            for suite in CONFIG["suite"].values():
                if suite["corpus"] == "corpora/ocr":
                    produce(suite, side, root / side)
    return root


@pytest.fixture
def plant(outputs, tmp_path):
    """Compares legacy's output with the rewrite's after an edit of its text."""

    def compare(name, edit):
        before = (outputs / "rewrite" / name).read_text("utf-8")
        after = edit(before)
        assert after != before
        (tmp_path / name).write_text(after, "utf-8")
        legacy = outputs / "legacy" / name
        return harness.compare(legacy, tmp_path / name, tolerances=REPO / "tolerances.toml")

    return compare


def at(place, change):
    """An edit that replaces the JSON value at a dotted place."""
    *parents, last = [int(key) if key.isdigit() else key for key in place.split(".")]

    def edit(text):
        data = json.loads(text)
        parent = reduce(getitem, parents, data)
        parent[last] = change(copy.deepcopy(parent[last]))
        return json.dumps(data)

    return edit


def swap(pattern, replacement):
    return lambda text: re.sub(pattern, replacement, text, count=1, flags=re.DOTALL)


def shift(before, delta):
    return swap(rf"(?<={before})[\d.]+", lambda number: f"{float(number[0]) + delta:.5f}")


def least_change(value):
    if isinstance(value, float):
        return nextafter(value, inf)
    return value + (" " if isinstance(value, str) else 1)


def places(name, prefix, keys):
    return [(name, prefix + key) for key in keys.split()]


EXACT = [
    *places("metrics.json", "lark.", "cer_raw cer_nfc cer_caseless cer_diplomatic wer mer wil"),
    *places("philology.json", "lark.", "mufi_coverage abbreviation_expansion_score"),
    *places("philology.json", "lark.", "roman_numerals_accuracy unicode_blocks_accuracy.latin_1"),
    *places("philology.json", "lark.confusion_matrix.entries.0.", "1 2"),
    *places("philology.json", "lark.taxonomy.error_class_", "case diacritic historical other"),
    *places("philology.json", "lark.taxonomy.error_class_", "omission insertion"),
    *places("calibration.json", "lark.reliability.0.bin.", "lower upper count"),
    *places("confidence.json", "0.", "tokens.0.text tokens.0.confidence extractor model_version"),
    *places("narrative.json", "facts.0.", "payload.cer payload.engine text.fr text.en"),
]
NEAR = [
    (name, place, 1e-9)
    for name, place in [
        *places("metrics.json", "lark.", "bleu chrf"),
        *places("structure.json", "lark.", "ner.precision ner.recall ner.f1"),
        *places("structure.json", "lark.", "reading_order_f1 layout_f1"),
        *places("stats.json", "", "wilcoxon.lark-owl.p_value friedman.chi2 friedman.p_value"),
        *places("stats.json", "", "nemenyi.0.2 spearman.lark-owl pearson.lark-owl"),
        *places("calibration.json", "lark.", "ece mce"),
        *places("calibration.json", "lark.reliability.0.", "confidence accuracy"),
    ]
] + [("stats.json", f"bootstrap.lark.{end}", 1e-3) for end in (0, 1)]

SVG = "critical_difference.svg"
FIRST_ROW = r"(?<=\n)[^\n]+\n"
CAUGHT = {
    "front loses an engine": ("stats.json", at("pareto_front", lambda front: front[1:])),
    "front gains an engine": ("stats.json", at("pareto_front", lambda front: [*front, "wren"])),
    "clusters merge": ("stats.json", at("clusters", lambda labels: dict.fromkeys(labels, 1))),
    "cluster splits": ("stats.json", at("clusters.doc001", lambda _: 99)),
    "point moves": (SVG, shift('cx="', 0.0011)),
    "bar grows": (SVG, shift(" h ", 0.0011)),
    "label changes": (SVG, swap(">owl<", ">Owl<")),
    "fact is missed": ("narrative.json", at("facts", lambda facts: facts[:-1])),
    "fact is invented": ("narrative.json", at("facts", lambda f: [*f, f[-1] | {"type": "new"}])),
    "MEDIUM before HIGH": ("narrative.json", at("facts", lambda f: [f[1], f[0], *f[2:]])),
    "LOW before MEDIUM": ("narrative.json", at("facts", lambda f: [*f[:2], f[3], f[2]])),
    "text changes": ("report.html", swap("reads best", "reads worst")),
    "element changes": ("report.html", swap("<h2>(.*?)</h2>", r"<h3>\1</h3>")),
    "data-* changes": ("report.html", swap('data-name="owl"', 'data-name="lark"')),
    "aria-* is lost": ("report.html", swap(' aria-label="Summary"', "")),
    "id changes": ("report.html", swap('id="summary"', 'id="top"')),
    "class changes": ("report.html", swap('class="high"', 'class="low"')),
    "sections swap": ("report.html", swap("(<section.*?</section>)" * 2, r"\2\1")),
    "column is renamed": ("report.csv", swap("cer", "CER")),
    "columns swap": ("report.csv", lambda text: re.sub(r"(?m)^(\w+),(\w+)", r"\2,\1", text)),
    "row is lost": ("report.csv", swap(FIRST_ROW, "")),
    "seventh decimal": ("report.csv", swap(r"\.\d{6}", r"\g<0>0")),
    "sixth decimal": ("report.csv", swap(r"0\.000000", "0.000001")),
    "indent of four": ("report.json", lambda text: text.replace("  ", "    ")),
    "ASCII escape": ("report.json", swap("é", r"\\u00e9")),
    "unsorted keys": ("report.json", swap(r'("cer": [\d.]+)(,\s+)("mill\w+": \d+)', r"\3\2\1")),
}
FREE = {
    "front is reordered": ("stats.json", at("pareto_front", lambda front: front[1:] + front[:1])),
    "clusters are renamed": ("stats.json", at("clusters", lambda c: {d: -c[d] for d in c})),
    "point barely moves": (SVG, shift('cx="', 0.0009)),
    "bar barely grows": (SVG, shift(" h ", 0.0005)),
    "MEDIUM facts swap": ("narrative.json", at("facts", lambda f: [f[0], f[2], f[1], f[3]])),
    "indentation": ("report.html", lambda text: text.replace("<tr", "\n\t<tr")),
    "presentation": ("report.html", swap("<h1>", '<h1 style="color: navy">')),
    "rows swap": ("report.csv", swap(f"({FIRST_ROW})" * 2, r"\2\1")),
    "row repeats": ("report.csv", swap(FIRST_ROW, r"\g<0>\g<0>")),
}


def assert_caught_at(comparison, place):
    name = next(key for key in reversed(place.split(".")) if not key.isdigit())
    (difference,) = comparison.differences
    assert name in difference.path


def test_the_sides_agree_only_thanks_to_the_contract(outputs):
    sides = outputs / "legacy", outputs / "rewrite"
    assert harness.compare(*sides, tolerances=REPO / "tolerances.toml").equal
    strict = {difference.output for difference in harness.compare(*sides).differences}
    assert strict >= {"stats.json", SVG, "narrative.json", "report.html"}


@pytest.mark.parametrize(("name", "place"), EXACT)
def test_the_least_change_to_an_exact_value_is_caught(plant, name, place):
    assert_caught_at(plant(name, at(place, least_change)), place)


@pytest.mark.parametrize(("name", "place", "epsilon"), NEAR)
def test_a_number_may_move_by_its_epsilon_and_no_more(plant, name, place, epsilon):
    assert plant(name, at(place, lambda value: value + 0.9 * epsilon)).equal
    assert_caught_at(plant(name, at(place, lambda value: value + 1.1 * epsilon)), place)


@pytest.mark.parametrize("change", CAUGHT)
def test_a_change_beyond_the_contract_is_caught(plant, change):
    assert plant(*CAUGHT[change]).differences


@pytest.mark.parametrize("change", FREE)
def test_a_change_within_the_contract_passes(plant, change):
    assert plant(*FREE[change]).equal

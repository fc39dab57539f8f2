"""What `harness calibrate` found, with rules that are ready to paste."""

import glob
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import zip_longest

from harness.formats import LINES, format_of, json_markers
from harness.frozen import noise_file
from harness.model import Difference, Kind
from harness.pipeline import Variation
from harness.report import time_masks
from harness.report.text import Line
from harness.verdict import OUTCOME
from harness.wording import counted, number, visible

_UUID = {"an id": r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"}
_MASKS = {
    "a date and time": time_masks.DATE_AND_TIME,
    "a time": time_masks.TIME,
    "a date": time_masks.DATE,
    "a Unix time": time_masks.UNIX_TIME,
    "an address": r"\b0x[0-9a-fA-F]{6,}\b",
}
_GENERATED = {
    "a random name": r"\b[0-9a-f]{16,}\b",
    "a prefixed id": r"\b[a-z]{2,10}[-_](?=[0-9A-Za-z]*[0-9A-Z])[0-9A-Za-z]{12,}\b",
    "a generated name": r"\b(?:[a-z]|image|C\w+_)[0-9a-f]{10}\b",  # As matplotlib makes them.
}
_VARYING = _UUID | _MASKS | _GENERATED
"""In the order in which they are tried. All but the masks are ids, whose references must hold."""
_SCRIPT = re.compile(r"(?:^|[ >])script(?![\w-])[^ >]*$")
_RESPONSE = re.compile(r"(?P<request>.+)(?P<part>\.head\.json|\.body\.\w+)")
_MOST_SPREADS = 30

RuleTable = dict[str, object]


def calibration_lines(measured: dict[str, Variation], runs: int) -> Iterator[Line]:
    for suite, variation in measured.items():
        varied = len(variation.spreads.keys() | variation.examples.keys())
        told = f"{counted(varied, 'place')} varied" if varied else "nothing varied"
        yield [(suite, "bold"), (f"  {told} in {runs} runs; stored in {noise_file(suite)}", "")]
        spreads = sorted(variation.spreads.items(), key=lambda item: -item[1])
        for (output, pattern), spread in spreads[:_MOST_SPREADS]:
            yield [(visible(f"  {output}  {pattern}  spread {number(spread)}"), "")]
        yield from ([(visible(line), "")] for line in _advice(suite, variation))


def _advice(suite: str, variation: Variation) -> Iterator[str]:
    found = [(output, _as_set(pattern)) for output, pattern in sorted(variation.shuffled)]
    for (output, pattern), examples in variation.examples.items():
        if options := _options(examples, (output, pattern) in variation.spreads, variation):
            found.append((output, options))
        elif (output, pattern) not in variation.shuffled:
            yield f"  {output}  {pattern}  varies in a way that no usual rule covers"
    rules: list[RuleTable] = [{"suite": suite, **rule} for rule in _merged(found)]
    if rules:
        yield from ("", "# If these freedoms are right, paste them into tolerances.toml,")
        yield "# whose first line is `version = 1`."
    if any("embedded_json" in rule for rule in rules):
        yield "# `embedded_json` only reads the JSON. Calibrate again for the rules inside it."
    if any("mask" in rule and "a date and time" in str(rule["why"]) for rule in rules):
        yield "# A mask holds the rewrite to legacy's spelling of a time. To accept another one,"
        yield '# such as Z for +00:00, put compare = "timestamp" and epsilon = 60 in its place.'
    if any(_toml(rule["output"]).startswith(('"*', "['*")) for rule in rules):
        yield "# A `*` also reaches responses where the field is fixed, such as seeded records."
    for rule in rules:
        bounds = {key: rule.pop(key) for key in ("min", "max") if key in rule}
        yield from ("", "[[rule]]", *_keys(rule))
        if bounds:
            yield from (
                "",
                "# An ignored field may be dropped, so this demands a time of its unit.",
            )
            yield "# If only some cases have the field, name them with `case`."
            scope = {key: rule[key] for key in ("suite", "output", "path")}
            yield from ("[[check]]", *_keys(scope | bounds))
    yield from [""] if rules else []


def _keys(table: RuleTable) -> list[str]:
    return [f"{key} = {_toml(value)}" for key, value in table.items()]


def _merged(found: list[tuple[str, RuleTable]]) -> Iterator[RuleTable]:
    """A service's responses share one rule for each freedom, but for that of an order."""
    alike: dict[tuple[object, ...], list[tuple[str, RuleTable]]] = defaultdict(list)
    for output, options in found:
        is_order = options.get("compare") == "set" or "ordered" in options
        if _RESPONSE.fullmatch(output) and not is_order:
            alike["path" in options, repr(options | {"path": ""})].append((output, options))
        else:
            alike[output, repr(options)] = [(output, options)]
    for key, members in alike.items():
        outputs = [output for output, _ in members]
        shared = key[0] != outputs[0]
        names = _response_globs(outputs) if shared else [glob.escape(outputs[0])]
        paths = [options["path"] for _, options in members if "path" in options]
        rule = {"output": _one_or_list(names), **members[0][1]}
        yield rule | {"path": _one_or_list(paths)} if paths else rule


def _response_globs(outputs: list[str]) -> list[str]:
    """One response that has a name keeps it. A number would shift with each new request."""
    parts = [found.groups() for found in map(_RESPONSE.fullmatch, outputs) if found]
    request, *others = {request for request, _ in parts}
    if others or request.isdigit():
        return [f"*{part}" for _, part in parts]
    return list(map(glob.escape, outputs))


def _one_or_list(values: Iterable[object]) -> object:
    first, *others = dict.fromkeys(values)
    return [first, *others] if others else first


def _options(examples: list[Difference], numeric: bool, variation: Variation) -> RuleTable | None:
    first = examples[0]
    if first.output == OUTCOME:
        return None
    place = _place(first)
    if numeric and "path" in place and all(_is_unix_time(found) for found in examples):
        return place | _unix_time(examples)
    if numeric:
        return {**place, "noise": "measured", "why": "legacy's own numbers vary from run to run"}
    if first.pattern == LINES and first.output in variation.reordered:
        return {"ordered": False, "why": "legacy's order of lines varies from run to run"}
    if varying := _varying(examples):
        return {**place, **_freeing(varying)}
    if markers := _embedded_json(examples):
        return {"select": "script", "embedded_json": markers, "why": "the script holds JSON"}
    in_array = "[*]" in first.pattern and "path" in place
    if in_array and (first.output in variation.reordered or _moved(examples)):
        return _as_set(first.pattern)
    return None


def _embedded_json(examples: list[Difference]) -> dict[str, str]:
    """The markers of the JSON in a script, if nothing else in it varied."""
    markers: dict[str, str] = {}
    for found in examples:
        texts = found.legacy, found.rewrite
        is_script = "select" in format_of(found.output).places and _SCRIPT.search(found.pattern)
        if not (is_script and isinstance(texts[0], str) and isinstance(texts[1], str)):
            return {}
        if not (own := json_markers(texts[0], texts[1])):
            return {}
        markers |= own
    return markers


def _freeing(varying: dict[str, str]) -> RuleTable:
    options: RuleTable = {
        "ids": [mask for name, mask in varying.items() if name not in _MASKS],
        "mask": [mask for name, mask in varying.items() if name in _MASKS],
        "why": f"{' and '.join(varying)}, different in each run",
    }
    return {option: value for option, value in options.items() if value}


def _as_set(pattern: str) -> RuleTable:
    array = pattern.rpartition("[*]")[0]
    return {"path": array, "compare": "set", "why": "legacy's order varies from run to run"}


def _place(difference: Difference) -> RuleTable:
    is_json = format_of(difference.output).places == ("path",)
    return {"path": difference.pattern} if is_json else {}


def _is_unix_time(difference: Difference) -> bool:
    return re.fullmatch(_MASKS["a Unix time"], difference.legacy_json or "") is not None


def _unix_time(examples: list[Difference]) -> RuleTable:
    """No mask reaches a number, so it is ignored, and the bounds become a check."""
    digits = [len((found.legacy_json or "").partition(".")[0]) for found in examples]
    bounds = {"min": 10 ** (min(digits) - 1), "max": 10 ** max(digits)}
    return {"compare": "ignore", "why": "a Unix time, different in each run", **bounds}


def _moved(examples: list[Difference]) -> bool:
    legacy = {found.legacy_json for found in examples} - {None}
    rewrite = {found.rewrite_json for found in examples}
    swapped = bool(legacy) and legacy <= rewrite
    return swapped or any(found.kind is Kind.ORDER for found in examples)


def _varying(examples: list[Difference]) -> dict[str, str]:
    """The parts without which the examples are equal, if there are such: a name and a mask each."""
    pairs = [(found.legacy_json or "", found.rewrite_json or "") for found in examples]
    needed = {}
    for name, mask in _VARYING.items():
        if seen := [text for pair in pairs for text in _unlike_matches(mask, *pair)]:
            needed[name] = time_masks.narrowed(mask, seen)
            pairs = [(re.sub(mask, "", first), re.sub(mask, "", second)) for first, second in pairs]
    return needed if all(first == second for first, second in pairs) else {}


def _unlike_matches(mask: str, first: str, second: str) -> list[str]:
    pairs = zip_longest(re.findall(mask, first), re.findall(mask, second))
    return [text for pair in pairs if pair[0] != pair[1] for text in pair if text]


def _toml_literal(text: str) -> str:
    """Single quotes keep the backslashes of a mask."""
    return f"'{text}'" if text.isprintable() and "'" not in text else _toml(text)


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_toml(k)} = {_toml(v)}" for k, v in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml_literal, value)) + "]"
    return json.dumps(value, ensure_ascii=False)

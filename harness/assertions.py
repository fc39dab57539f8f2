"""Comparing two results from Python, such as in a test."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from msgspec.structs import replace

from harness.config import load_tolerances, make_rule
from harness.errors import ConfigError, UnreadableError
from harness.formats import (
    JsonFormat,
    Rulebook,
    check_outputs,
    compare_outputs,
    compare_paths,
    format_named,
    format_of,
)
from harness.model import Comparison, Output
from harness.rules import Tolerances
from harness.values import (
    WITH_FRAMES,
    Converted,
    IteratorRaised,
    Unreadable,
    Unstorable,
    canonical,
    convert,
    parse_json,
    too_deep,
)

Rules = str | os.PathLike[str] | Sequence[Mapping[str, object]] | Tolerances | None
_CONTRACT_ATTRIBUTES = ("data-*", "aria-*", "id", "class")


def compare(
    legacy: object,
    rewrite: object,
    *,
    tolerances: Rules = None,
    name: str | None = None,
    format: str | None = None,
) -> Comparison:
    """Every difference between two results.

    A result is a `Path` to a file or folder, text, bytes, or what a function side may return.
    `tolerances` is the path of a tolerances file, or a list of rules as dicts. `name` is the
    output name that rules see, and its suffix gives the format unless `format` does.
    """
    rules = _tolerances(tolerances)
    rulebook = Rulebook(rules, format=format)
    if isinstance(legacy, os.PathLike) and isinstance(rewrite, os.PathLike) and name is None:
        return compare_paths(Path(legacy), Path(rewrite), rulebook)
    sides = _as_given(legacy), _as_given(rewrite)
    if any(isinstance(side, Converted) and side.frames for side in sides):
        return _compare_frames(sides, rules, name)
    name = name or _usual_name(sides)
    as_json = isinstance(format_named(rulebook.for_output(name).format), JsonFormat) and not any(
        map(_is_path, sides)
    )
    as_json = as_json and not all(isinstance(side, str | bytes) for side in sides)
    return _compare_named(name, [_output(side, as_json) for side in sides], rulebook)


def _compare_frames(sides: tuple[Any, Any], rules: Tolerances, name: str | None) -> Comparison:
    """Beside a frame, the other side may be the path of a table in any format."""
    if any(map(_is_path, sides)):
        with TemporaryDirectory() as folder:
            legacy, rewrite = (_as_file(side, folder) for side in sides)
            return compare_paths(legacy, rewrite, Rulebook(rules))
    converted = [side if isinstance(side, Converted) else _converted(side) for side in sides]
    usual = converted[0].name if converted[0].name == converted[1].name else None
    rulebook = Rulebook(rules, format=format_of(usual or WITH_FRAMES).name)
    outputs = [Output(side.with_frames(), field_names=side.field_names) for side in converted]
    return _compare_named(name or usual or WITH_FRAMES, outputs, rulebook)


def _as_file(side: Any, folder: str) -> Path:
    if _is_path(side):
        return Path(side)
    (path := Path(folder, side.name)).write_bytes(side.with_frames())
    return path


def _compare_named(name: str, outputs: list[Output], rulebook: Rulebook) -> Comparison:
    ours, theirs = ({name: output} for output in outputs)
    comparison = compare_outputs(ours, theirs, rulebook)
    return replace(comparison, differences=comparison.differences + check_outputs(theirs, rulebook))


def assert_equivalent(
    legacy: object,
    rewrite: object,
    *,
    tolerances: Rules = None,
    name: str | None = None,
    format: str | None = None,
) -> None:
    """Raises `AssertionError`, with the causes, unless `compare` finds the two equal."""
    __tracebackhide__ = True
    comparison = compare(legacy, rewrite, tolerances=tolerances, name=name, format=format)
    if not comparison.equal:
        from harness.report.text import explain_comparison

        raise AssertionError(explain_comparison(comparison))


def assert_html_semantically_equal(
    a: str | bytes | os.PathLike[str],
    b: str | bytes | os.PathLike[str],
    *,
    attributes: str | Iterable[str] = (),
) -> None:
    """The same tree and text, and the same `data-*`, `aria-*`, `id` and `class` attributes.

    `attributes` are globs of more attributes to compare; `"*"` is all of them.
    """
    __tracebackhide__ = True
    more = [attributes] if isinstance(attributes, str) else list(attributes)
    rule: dict[str, object] = {"attributes": [*_CONTRACT_ATTRIBUTES, *more], "why": "presentation"}
    # Text is already decoded, whatever its `<meta charset>` says.
    sides = {"legacy": a, "rewrite": b}
    rule["encoding"] = {side: "utf-8" for side, html in sides.items() if isinstance(html, str)}
    rules = Tolerances((make_rule(rule, "assert_html_semantically_equal"),))
    assert_equivalent(a, b, tolerances=rules, name="result.html")


def _tolerances(given: Rules) -> Tolerances:
    if given is None or isinstance(given, Tolerances):
        return given or Tolerances()
    if isinstance(given, str | os.PathLike):
        return load_tolerances(Path(given))
    rules = [given] if isinstance(given, Mapping) else given
    return Tolerances(tuple(make_rule(rule, f"rule {n}") for n, rule in enumerate(rules, 1)))


def _is_path(side: object) -> bool:
    return isinstance(side, os.PathLike)


def _usual_name(sides: tuple[Any, Any]) -> str:
    if paths := [side for side in sides if _is_path(side)]:
        return Path(paths[0]).name
    if all(isinstance(side, str | bytes) for side in sides):
        return "result.bin" if all(isinstance(side, bytes) for side in sides) else "result.txt"
    return "result.json"


def _output(side: object, as_json: bool) -> Output:
    """`as_json` says that the other side is data, beside which a string is a JSON string."""
    if isinstance(side, os.PathLike):
        try:
            return Output(Path(side).read_bytes())
        except OSError as error:
            raise ConfigError(f"{side}: {error.strerror}. Check the path.") from None
    if isinstance(side, bytes):
        return Output(side)
    if isinstance(side, str) and not as_json:
        return Output(side.encode(errors="surrogatepass"))
    converted = side if isinstance(side, Converted) else _converted(side)
    try:
        content = canonical(parse_json(converted.text)).encode()
    except Unreadable as error:
        raise UnreadableError(f"a result cannot be compared: {error}") from None
    return Output(content, field_names=converted.field_names)


def _as_given(side: object) -> object:
    """Data is converted once, since that uses up an iterator."""
    return side if isinstance(side, os.PathLike | str | bytes) else _converted(side)


def _converted(side: object) -> Converted:
    try:
        return convert(side, stored=False)
    except IteratorRaised as error:
        raise error.__cause__ or error from None
    except RecursionError as error:
        cause = f"{error}, so " if isinstance(error, Unstorable) else ""
        raise UnreadableError(f"a result cannot be compared: {cause}{too_deep()}") from None
    except Unstorable as error:
        raise ConfigError(
            f"a {error.kind.__qualname__} cannot be compared ({error}). "
            "Turn it into text, bytes or JSON data."
        ) from None

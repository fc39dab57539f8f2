"""Reading a stored file into typed settings, with errors that name the file and the key."""

import re
import tomllib
import typing
from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar

import msgspec

from harness.errors import ConfigError, PrerequisiteError, did_you_mean
from harness.system.conflicts import conflict_line, unmerged
from harness.system.lfs import is_lfs_pointer, not_fetched

T = TypeVar("T", bound=msgspec.Struct)


def read_text(path: Path, label: str) -> str:
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ConfigError(f"{label}:{line}: not UTF-8 text. Save the file as UTF-8.") from None
    except OSError as error:
        raise ConfigError(f"{label}: cannot be read ({error.strerror}). Check the path.") from None
    if is_lfs_pointer(text[:100].encode()):
        raise PrerequisiteError(not_fetched(label))
    if path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        _refuse_conflict(text, label)
    return text


def _refuse_conflict(text: str, label: str) -> None:
    if line := conflict_line(text):
        raise ConfigError(unmerged(label, line)) from None


def parse_toml(text: str, label: str) -> dict[str, Any]:
    """Numbers with a fraction come back as the decimals that were written."""
    try:
        return tomllib.loads(text, parse_float=Decimal)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        _refuse_conflict(text, label)
        backslash = str(error).startswith(("Unescaped '\\'", "Invalid hex"))
        remedy = "Put text with backslashes in 'single quotes'" if backslash else "Correct it there"
        raise ConfigError(f"{label}: not valid TOML: {error}. {remedy}.") from None


def require_version(data: object, label: str, newest: int = 1) -> None:
    version = data.get("version") if isinstance(data, Mapping) else None
    if type(version) is not int or version < 1:
        raise ConfigError(
            f"{label}: `version` is missing or not a whole number. Set it to {newest}."
        )
    if version > newest:
        raise ConfigError(
            f"{label}: format version {version} is newer than this harness reads ({newest}). "
            "Upgrade regression-harness."
        )


def read_json(path: Path, label: str, shape: type[T], remedy: str) -> T:
    """A versioned JSON file that the harness wrote."""
    return parse_json(read_text(path, label), label, shape, remedy)


def parse_json(text: str, label: str, shape: type[T], remedy: str = "") -> T:
    try:
        data = msgspec.json.decode(text)
        require_version(data, label)
        return msgspec.convert(data, shape)
    except (msgspec.DecodeError, RecursionError) as error:
        unknown = re.search("unknown field `(.*)`$", str(error))
        hint = did_you_mean(unknown[1], _fields(shape)) if unknown else "."
        raise ConfigError(f"{label}: {error}{hint} {remedy}") from None


def validate(
    table: object, shape: type[T], where: str, known: Iterable[str] = (), **given: object
) -> T:
    """`table` as a `shape`. One value stands for a list of one; `given` fields are not users'."""
    if not isinstance(table, Mapping):
        raise ConfigError(f"{where}: expected a table of keys, found {type(table).__name__}.")
    fields = {key: field for key, field in _fields(shape).items() if field.name not in given}
    for key in table:
        if key not in fields:
            hint = did_you_mean(key, [*fields, *known], ". Correct or remove it.")
            raise ConfigError(f"{where}: unknown key `{key}`{hint}")
    for key, field in fields.items():
        if field.required and key not in table:
            raise ConfigError(f"{where}: `{key}` is missing. Add it.")
    values = {
        fields[key].name: _convert(value, fields[key].type, f"{where}: `{key}`")
        for key, value in table.items()
    }
    return shape(**values, **given)


def take_extra(table: Any, types: Mapping[str, Any], where: str) -> tuple[object, dict[str, Any]]:
    """A table without the keys in `types`, and their checked values. For keys that plugins add."""
    if not isinstance(table, Mapping):
        return table, {}
    given = [key for key in types if table.get(key) is not None]
    extra = {key: _convert(table[key], types[key], f"{where}: `{key}`") for key in given}
    return {key: value for key, value in table.items() if key not in types}, extra


@cache
def _fields(shape: type[msgspec.Struct]) -> dict[str, msgspec.structs.FieldInfo]:
    return {field.encode_name: field for field in msgspec.structs.fields(shape)}


def _convert(value: object, annotation: Any, where: str) -> object:
    is_union = typing.get_origin(annotation) in (typing.Union, UnionType)
    options = typing.get_args(annotation) if is_union else (annotation,)
    for option in options:
        is_struct = isinstance(option, type) and issubclass(option, msgspec.Struct)
        if is_struct and isinstance(value, Mapping):
            return validate(value, option, where)
    takes_list = any(typing.get_origin(option) is tuple for option in options)
    if takes_list and str not in options and not isinstance(value, list):
        value = [value]
    if Decimal in options and isinstance(value, str):
        raise ConfigError(f"{where}: expected a number, found text. Remove the quotes.")
    try:
        return msgspec.convert(value, annotation)
    except msgspec.ValidationError as error:
        raise ConfigError(f"{where}: {_explain(error, annotation)}") from None


def _explain(error: msgspec.ValidationError, annotation: Any) -> str:
    choices = _choices(annotation)
    wrong = re.match(r"Invalid enum value (.*?)( - at .*)?$", str(error))
    if wrong and choices:
        return f"{wrong[1]} is not known. Use one of: {', '.join(map(repr, choices))}."
    return f"{str(error).replace(' | null', '')}. Correct the value."


def _choices(annotation: Any) -> list[object]:
    if typing.get_origin(annotation) is typing.Literal:
        return list(typing.get_args(annotation))
    return [choice for part in typing.get_args(annotation) for choice in _choices(part)]

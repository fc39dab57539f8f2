"""A suite's corpus as a list of cases."""

import glob
import json
import os
from collections.abc import Iterator
from pathlib import Path

from harness.config.schema import read_text
from harness.config.service_cases import conversations_among
from harness.config.settings import Suite
from harness.errors import ConfigError
from harness.model import Case

LINE_SUFFIXES = (".jsonl", ".ndjson")


def list_cases(root: Path, suite: Suite) -> list[Case]:
    if not suite.corpus:
        return [Case(suite.name, "all")]
    listed = [case for entry in suite.corpus for case in _cases_in(root, suite, entry)]
    cases: dict[str, Case] = {}
    for case in conversations_among(root, listed) if suite.has_service else listed:
        if not case.id or not _is_unicode(case.id):
            raise ConfigError(f"{place_of(case)}: the id is empty or not Unicode. Rename it.")
        if cases.setdefault(case.id, case) is not case:
            raise ConfigError(
                f"{place_of(cases[case.id])} and {place_of(case)} are both case "
                f"`{case.id}` of suite {suite.name}. Rename one, or narrow `cases`."
            )
    return list(cases.values())


def place_of(case: Case) -> str:
    return f"{case.path}:{case.line_number}" if case.line is not None else str(case.path)


def _cases_in(root: Path, suite: Suite, entry: str) -> Iterator[Case]:
    path = root / entry
    if path.is_file() and path.suffix.lower() in LINE_SUFFIXES:
        return _lines(path, suite, os.path.normpath(entry))
    where = f"[suite.{suite.name}]: the corpus `{entry}`"
    if not path.exists() and glob.has_magic(path.name):
        raise ConfigError(f'{where} is not a folder. Name one, and add cases = "{path.name}".')
    if not path.exists():
        raise ConfigError(f"{where} does not exist. Paths are relative to {root}.")
    if suite.baseline == "expected":
        raise ConfigError(f'{where} must be a .jsonl file, as baseline = "expected".')
    if not path.is_dir():
        raise ConfigError(
            f"{where} is neither a folder nor a .jsonl file. "
            f'For this one file, name its folder and add cases = "{path.name}".'
        )
    return _matches(path, suite, entry)


def _matches(folder: Path, suite: Suite, entry: str) -> Iterator[Case]:
    names = glob.glob(suite.cases or "*", root_dir=folder, recursive=True)
    if not names and len(suite.corpus) > 1 and glob.glob("*", root_dir=folder):
        raise ConfigError(
            f"[suite.{suite.name}]: `{suite.cases}` matches nothing in the corpus `{entry}`. "
            "Correct `cases`, or take that folder out of `corpus`."
        )
    for name in sorted(map(os.path.normpath, names)):
        case_id = name if (folder / name).is_dir() else os.path.splitext(name)[0]
        yield Case(suite.name, case_id, os.path.normpath(os.path.join(entry, name)))


def _lines(path: Path, suite: Suite, label: str) -> Iterator[Case]:
    for number, padded in enumerate(read_text(path, label).split("\n"), 1):
        if line := padded.strip():
            yield Case(suite.name, _line_id(line, number, label), label, line, number)


def _line_id(line: str, number: int, label: str) -> str:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError) as error:
        reason = str(error).replace("line 1 ", "")
        raise ConfigError(
            f"{label}:{number}: not valid JSON ({reason}). Write one whole JSON value a line."
        ) from None
    case_id = value.get("id", number) if isinstance(value, dict) else number
    if type(case_id) not in (str, int):
        raise ConfigError(f"{label}:{number}: `id` must be text or a whole number. Change it.")
    return str(case_id)


def _is_unicode(text: str) -> bool:
    return text.isascii() or text.encode(errors="replace").decode() == text

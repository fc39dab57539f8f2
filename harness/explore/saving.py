"""Writing new cases where `--to` and `--keep` say."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from harness.config import LINE_SUFFIXES, Project, read_text, require_outside_corpora
from harness.errors import ConfigError
from harness.explore.inputs import digest_of, write_case
from harness.explore.results import NewCase
from harness.pipeline import Plan
from harness.system.atomic_files import write_whole


def require_harmless(project: Project, plan: Plan, option: str, to: Path) -> None:
    """Before the search, so that no find is lost for want of a place."""
    require_outside_corpora(project, option, to)
    are_lines = all(task.case.line is not None for tasks in plan.tasks.values() for task in tasks)
    if _is_for_lines(to) and len(plan.tasks) > 1:
        raise ConfigError(
            f"{option}: `{to}` holds one suite's cases. Add --suite, or name a folder."
        )
    if _is_for_lines(to) and not are_lines:
        raise ConfigError(
            f"{option}: the cases are not lines, so `{to}` cannot hold them. Name a folder."
        )
    if to.exists() and to.is_dir() == _is_for_lines(to):
        raise ConfigError(f"{option}: `{to}` is taken. Name a .jsonl file or a folder.")
    if to.is_file():
        read_text(to, str(to))


def save(root: Path, cases: Mapping[str, list[NewCase]], to: Path) -> None:
    """`cases` is by suite. What is there already stays."""
    for suite, listed in cases.items():
        lines = [case.text for case in listed if case.origin.line is not None]
        if lines or _is_for_lines(to):
            _add_lines(lines, to if _is_for_lines(to) else to / f"{suite}.jsonl")
        for case in (case for case in listed if case.origin.line is None):
            _add_file(root, case, to / suite if len(cases) > 1 else to)


def _is_for_lines(to: Path) -> bool:
    return to.suffix.lower() in LINE_SUFFIXES


def _add_lines(lines: list[str], file: Path) -> None:
    before = read_text(file, str(file)).split("\n") if file.exists() else []
    every = dict.fromkeys(line.strip() for line in (*before, *lines))
    write_whole(file, "".join(f"{line}\n" for line in every if line).encode())


def _add_file(root: Path, case: NewCase, folder: Path) -> None:
    origin = Path(str(case.origin.path))
    suffix = origin.suffix if case.member is None else ""
    write_case(root, case, folder / f"explored-{digest_of(case.text)}{suffix}")
    for name, path in case.origin.attachments:
        beside = (folder / name).resolve()
        if beside.is_relative_to(folder.resolve()) and not (root / name).exists():
            beside.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(root / path, beside)

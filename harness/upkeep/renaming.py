"""`harness rename`: a suite's new name, in both TOML files and all of `frozen/`."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from harness.config import SUITE_NAME, TOLERANCES, Project
from harness.errors import ConfigError, did_you_mean
from harness.frozen import FROZEN
from harness.rules import Scoped, in_scope
from harness.system.atomic_files import write_whole
from harness.system.deadlines import uninterrupted
from harness.upkeep.renamed_evidence import EvidenceRename
from harness.upkeep.toml_names import in_settings, in_tolerances, with_new_name


def rename_suite(project: Project, old: str, new: str) -> list[str]:
    """Gives the paths that changed. Whatever it refuses, it refuses before it writes.

    No stroke replaces all the files. The settings go first, so a call that is killed half way
    leaves what an edit of them by hand would, and the same call finishes both.
    """
    begun = new in project.suites and old not in project.suites and bool(SUITE_NAME.fullmatch(old))
    if not begun:
        _require_free_name(project, old, new)
    for fault in _changed_scopes(project, old, new, begun):
        raise ConfigError(fault)
    evidence = EvidenceRename(project, old, new, begun)
    texts = dict(_new_texts(project, old, new))
    if not texts and not evidence.has_work:
        raise ConfigError(f"nothing is named {old} any more, and the suite {new} is there already.")
    with uninterrupted(), ExitStack() as undo:
        for path, content in texts.items():
            before = path.read_bytes()
            write_whole(path, content)
            undo.callback(write_whole, path, before)
        if evidence.has_work:
            evidence.write()
        undo.pop_all()
    return [path.name for path in texts] + ([f"{FROZEN}/"] if evidence.has_work else [])


def _require_free_name(project: Project, old: str, new: str) -> None:
    if old not in project.suites:
        hint = did_you_mean(old, project.suites)
        raise ConfigError(f"{project.config.name} has no suite `{old}`{hint}")
    if not SUITE_NAME.fullmatch(new):
        raise ConfigError(
            f"`{new}` cannot name a suite. Use only letters, digits, `_`, `-` and `.`, "
            "and start with neither of the last two."
        )
    # Some file systems take `Report` and `report` for one folder.
    for name in project.suites:
        if name == new or (name != old and name.casefold() == new.casefold()):
            raise ConfigError(f"there is a suite {name} already. Choose another name.")


def _changed_scopes(project: Project, old: str, new: str, begun: bool) -> Iterator[str]:
    """A pattern cannot be rewritten for its author, so one that the rename upsets is a fault."""
    names = {*project.suites, new} - {old}
    entries: tuple[Scoped, ...] = (*project.tolerances.rules, *project.tolerances.checks)
    for entry in entries:
        after = tuple(new if glob == old else glob for glob in entry.suite)
        for glob in after:
            matched, matches = in_scope(old, (glob,)), in_scope(new, (glob,))
            is_needed = any(in_scope(name, (glob,)) for name in names)
            if matched and not (in_scope(new, after) and is_needed):
                how = "beside" if is_needed else "in place of"
                yield (
                    f"{entry.origin}: `{glob}` matches the suite {old}, and would not match {new}. "
                    f'Write "{old}" {how} that pattern, then rename again.'
                )
            elif matches and not begun and not in_scope(old, entry.suite):
                yield (
                    f"{entry.origin}: `{glob}` does not match the suite {old}, and would match "
                    f"{new}. List the suites that it is meant for, or choose another name."
                )


def _new_texts(project: Project, old: str, new: str) -> Iterator[tuple[Path, bytes]]:
    for path, holders in (project.config, in_settings), (project.root / TOLERANCES, in_tolerances):
        text = path.read_bytes().decode() if path.exists() else ""
        if (edited := with_new_name(text, path.name, holders, old, new)) != text:
            yield path, edited.encode()

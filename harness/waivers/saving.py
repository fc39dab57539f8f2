"""Writing an edit: one call at a time, and to both the ledger and the rules or to neither.

No stroke replaces both, so the ledger decides. A note in `.harness/` says what the rules are with
and without the edit, from which the next call settles one that was killed half way. Until then,
the worst that is left is a rule with no open exception: it has no effect, and `run` warns of it.
"""

import fcntl
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from harness.config import TOLERANCES, Project, load_project
from harness.system.atomic_files import state_folder, write_whole
from harness.system.deadlines import uninterrupted
from harness.waivers.edit import LedgerEdit
from harness.waivers.ledger import EXCEPTIONS, Entry, read_ledger, write_entries

_LOCK = "except.lock"
_UNFINISHED = "except-unfinished.json"


class _Unfinished(Struct, frozen=True):
    """An edit that is under way. `None` stands for no `tolerances.toml`."""

    entry: Entry
    rules_before: bytes | None
    rules_after: bytes


@contextmanager
def editing(config: Path, on_wait: Callable[[], None]) -> Iterator[Project]:
    """The project as it stands once no other call is editing it, which none will until the end."""
    with (state_folder(config.parent) / _LOCK).open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            on_wait()
            fcntl.flock(lock, fcntl.LOCK_EX)
        _settle(config.parent)
        yield load_project(config)


def save(project: Project, change: LedgerEdit) -> list[str]:
    """Within `editing`. Gives the paths to commit, from the project's root."""
    root = project.root
    if change.tolerances is None:
        write_entries(root, [change.entry], change.inputs)
        return [EXCEPTIONS]
    note = _Unfinished(change.entry, _rules(root), change.tolerances.encode())
    with uninterrupted():
        write_whole(state_folder(root) / _UNFINISHED, msgspec.json.encode(note))
        try:
            if change.causes:
                # A new rule goes in before its entry. One that ends goes out after it, below.
                write_whole(root / TOLERANCES, note.rules_after)
            write_entries(root, [change.entry], change.inputs)
        finally:
            _settle(root)
    return [EXCEPTIONS, TOLERANCES]


def _settle(root: Path) -> None:
    """Makes the rules agree with the ledger, unless someone has edited them since."""
    path = state_folder(root) / _UNFINISHED
    if not path.exists():
        return
    try:
        note = msgspec.json.decode(path.read_bytes(), type=_Unfinished)
    except msgspec.DecodeError:
        path.unlink()
        return
    wanted = note.rules_after if _is_in_ledger(root, note.entry) else note.rules_before
    now = _rules(root)
    if now != wanted and now in (note.rules_before, note.rules_after):
        if wanted is None:
            (root / TOLERANCES).unlink()
        else:
            write_whole(root / TOLERANCES, wanted)
    path.unlink()


def _is_in_ledger(root: Path, entry: Entry) -> bool:
    stored = read_ledger(root).get(entry.issue)
    # The file has its pins in another order.
    return (
        stored is not None
        and replace(stored, pins=entry.pins) == entry
        and set(stored.pins) == set(entry.pins)
    )


def _rules(root: Path) -> bytes | None:
    path = root / TOLERANCES
    return path.read_bytes() if path.exists() else None

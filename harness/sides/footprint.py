"""What a side did to its copies of the case, and beside them."""

import os
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from harness.formats import SQLITE_SIDE_FILES
from harness.sides.case_folder import CaseFolder

_Stamps = dict[str, tuple[int, int] | None]


class Footprint(Struct, frozen=True):
    """How an execution's folder departs from the case, at one moment."""

    written: _Stamps = {}
    """In the folder of `{input}`, as is `lost`."""
    lost: frozenset[str] = frozenset()
    changed: _Stamps = {}
    """In `{output}`, under `in_place`."""
    stray: str = ""
    left: _Stamps | None = None
    """All that a refusal left in `{output}`, where a `teardown` follows it."""

    @classmethod
    def of(cls, case: CaseFolder, *, in_place: bool) -> "Footprint":
        return cls(
            _stamps(f"{case.folder}/input", case.written_in("input")),
            frozenset(case.lost_from("input") if in_place else ()),
            _stamps(f"{case.folder}/output", case.changed_files() if in_place else ()),
            case.stray(),
        )

    def since(self, before: "Footprint") -> "Footprint":
        """Without what `setup` had done."""
        return Footprint(
            dict(sorted(self.written.items() - before.written.items())),
            self.lost - before.lost,
            dict(sorted(self.changed.items() - before.changed.items())),
            "" if self.stray == before.stray else self.stray,
        )

    def before_teardown(self, case: CaseFolder) -> "Footprint":
        return replace(self, left=_stamps_in_output(case))

    def written_by_teardown(self, case: CaseFolder) -> set[str]:
        """Only after `before_teardown`."""
        if self.left is None:
            return set()
        return {name for name, _ in _stamps_in_output(case).items() - self.left.items()}

    @property
    def stray_file(self) -> str:
        """A file that is not compared, in words."""
        written = [name for name in self.written if not name.endswith(SQLITE_SIDE_FILES)]
        return ascii(f"{written[0]} in the folder of {{input}}" if written else self.stray)[1:-1]


def _stamps_in_output(case: CaseFolder) -> _Stamps:
    top = f"{case.folder}/output"
    paths = (f"{folder}/{name}" for folder, _, names in os.walk(top) for name in names)
    return _stamps(top, (os.path.relpath(path, top) for path in paths))


def _stamps(folder: str, names: Iterable[str]) -> _Stamps:
    return {name: _stamp(f"{folder}/{name}") for name in names}


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        found = os.lstat(path)
    except OSError:
        return None
    return found.st_mtime_ns, found.st_size

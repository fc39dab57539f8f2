"""Listing the members of archives as outputs of their own, such as `report.zip/a.json`."""

from collections import ChainMap
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from harness.formats.confined_rules import leads_into
from harness.formats.naming import with_parts_gathered
from harness.formats.rulebook import Rulebook
from harness.model import Output, Outputs
from harness.rules import Check, in_scope
from harness.values import Unreadable

if TYPE_CHECKING:
    from harness.formats.unpacking import Unpacker

MOST_LEVELS = 8


class Unpacked(Output):
    """An archive, with what was found in it."""

    def __init__(self, archive: Output) -> None:
        super().__init__(b"" if archive.path else archive.read(), archive.path)
        self._archive = archive  # Its file may last only as long as it does.
        self.members: dict[str, Output] = {}
        """By their full names."""
        self.traits: dict[str, str] = {}
        self.problem = ""
        """Why it could not be unpacked."""
        self.has_content = True
        """False if the rules ignore every member."""


def with_members(outputs: Outputs, rulebook: Rulebook) -> Outputs:
    """One side's outputs, and the members of those that are archives."""
    return sides_with_members([outputs], rulebook)[0]


def sides_with_members(sides: list[Outputs], rulebook: Rulebook) -> list[Outputs]:
    """An archive that a side lacks, or that it cannot unpack, has no members on any side."""
    sides = [with_parts_gathered(side, rulebook) for side in sides]
    if not (names := _shared_archives(sides, rulebook)):
        return sides
    from harness.formats.unpacking import Unpacker

    unpackers = [Unpacker() for _ in sides]
    found: list[dict[str, Output]] = [{} for _ in sides]
    for name in names:
        waiting = [(name, [side[name] for side in sides], 1)]
        for unpacker in unpackers:
            unpacker.start_anew()
        while waiting:
            name, archives, level = waiting.pop()
            opened = _unpack_all(archives, unpackers, name, level)
            sound = not any(archive.problem for archive in opened)
            members = [archive.members if sound else {} for archive in opened]
            for listed, archive, own in zip(found, opened, members, strict=True):
                listed.update({name: archive, **own})
                archive.has_content = not own or not _all_skipped(own, rulebook)
            for inner in _shared_archives([*members], rulebook):
                waiting.append((inner, [own[inner] for own in members], level + 1))
    chained: list[Any] = sides  # A chain is typed as if it wrote to every mapping in it.
    return [ChainMap(*pair) for pair in zip(found, chained, strict=True)]


def _shared_archives(sides: list[Outputs], rulebook: Rulebook) -> list[str]:
    ruled = (rulebook.for_output(name) for name in sides[0] if all(name in s for s in sides))
    return [rules.name for rules in ruled if rules.format == "archive" and not rules.skipped]


def _all_skipped(names: Iterable[str], rulebook: Rulebook) -> bool:
    return all(rulebook.for_output(name).skipped for name in names)


def _unpack_all(
    archives: list[Output], unpackers: list["Unpacker"], name: str, level: int
) -> list[Unpacked]:
    first = _unpack(archives[0], unpackers[0], name, level)
    if first.problem:  # It is read first, and so is all that will be told.
        return [first, *map(Unpacked, archives[1:])]
    others = zip(archives[1:], unpackers[1:], strict=True)
    return [first, *(first if a == first else _unpack(a, u, name, level) for a, u in others)]


def _unpack(archive: Output, unpacker: "Unpacker", name: str, level: int) -> Unpacked:
    unpacked = Unpacked(archive)
    try:
        if level > MOST_LEVELS:
            raise Unreadable(
                f"it is past the limit of {MOST_LEVELS} archives within each other. "
                'Set `format = "bytes"` for it.'
            )
        contents = unpacker.unpack(archive, name)
    except Unreadable as error:
        unpacked.problem = str(error)
    else:
        unpacked.members = {f"{name}/{inner}": each for inner, each in contents.files.items()}
        unpacked.traits = contents.traits
    return unpacked


def checks_member(check: Check, name: str, rulebook: Rulebook) -> bool:
    """A check is for a member if it names it through its archive, or names a place in the archive.

    So `empty = false` for every output does not fail on an empty file in a package.
    """
    archive = next(iter(rulebook.archives_around(name)))
    if check.places and check.output and in_scope(archive, check.output):
        return True
    return any(in_scope(name, (g,)) and leads_into(g, archive) for g in check.output)

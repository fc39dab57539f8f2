"""NumPy's `.npy` and `.npz` files, by the shape, kind and values of each array.

An `.npy` file's array is at `$`, and those of an `.npz` file are at `$.name`. Nothing is unpickled.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from random import Random
from typing import Any, NamedTuple

import numpy as np

from harness.diff import UNKNOWN, WHOLE, Found, Prepared, Unknown, find_values, one_sided
from harness.formats.base import WHOLE_OUTPUT_OPTIONS, Format
from harness.formats.changes import Change, Edits
from harness.formats.context import Context
from harness.formats.files import array_values
from harness.formats.files.array_values import ArrayPart, compare_parts, parts_of, summary
from harness.formats.files.magnitudes import Values
from harness.formats.unpacking import Unpacker
from harness.model import Kind, Output
from harness.rules import Option, Place, PlaceKind, key_step
from harness.values import ABSENT, AS_BYTES, Unreadable, Value, canonical

MOST_CHECKED = 2_000_000
_TAKEN = (*WHOLE_OUTPUT_OPTIONS, "issue", "allow")


class Arrays(NamedTuple):
    arrays: dict[str | None, Values]
    """By name. That of an `.npy` file has none."""
    root: Place

    def parts(self) -> Iterator[ArrayPart]:
        for name, values in self.arrays.items():
            if name is None:
                yield from parts_of(values, "$", self.root)
            else:
                yield from parts_of(values, "$" + key_step(name), self.root.field(name))

    def compared(self) -> dict[str, ArrayPart]:
        return {part.path: part for part in self.parts() if not part.ignored}


class Array(Format[Arrays]):
    places = ("path",)

    def read(self, output: Output, context: Context) -> Arrays:
        name = (output.written_as or context.output).lower()
        with output.open() as stream:
            zipped = name.endswith(".npz") or (stream.read(2) == b"PK" and name[-4:] != ".npy")
        if not zipped:
            return Arrays({None: _load(output, "it")}, context.rules.root)
        files = Unpacker().unpack(output, name).files
        if stray := [name for name in files if not name.endswith(".npy")]:
            raise Unreadable(f'`{stray[0]}` is no array. Set `format = "archive"` for this output.')
        return Arrays(
            {name[:-4]: _load(file, f"`{name}`") for name, file in files.items()},
            context.rules.root,
        )

    def compare(self, legacy: Arrays, rewrite: Arrays, context: Context) -> None:
        ours, theirs = ({part.path: part for part in side.parts()} for side in (legacy, rewrite))
        for path, part in {**theirs, **ours}.items() if legacy is not rewrite else ():
            policy, pattern = part.place.policy, part.place.pattern
            kind = Kind.REMOVED if path in ours else Kind.ADDED
            if part.ignored:
                context.collector.used(policy, "compare", pattern)
            elif path in ours and path in theirs:
                compare_parts(part, theirs[path], context.collector)
            elif kind is Kind.ADDED and policy.allow and not part.hard:
                context.collector.used(policy, "allow", pattern)
            else:
                a, b = one_sided(kind, summary(part))
                message = f"array {kind}"
                context.collector.add(path, pattern, kind, a, b, message, policy, hard=part.hard)

    def takes(self, option: Option) -> bool:
        return option.name in (*_TAKEN, "epsilon", "relative", "noise")

    def find(self, document: Arrays, kind: PlaceKind, place: str) -> Iterator[Found]:
        if sum(values.size for values in document.arrays.values()) > MOST_CHECKED:
            raise Unreadable(
                f"it is past the limit of {MOST_CHECKED:,} values for a check. "
                "Narrow the check to other outputs with `output`."
            )
        return find_values(_as_data(document), "$" if kind == "whole" else place)

    def has_place(self, document: Arrays, kind: PlaceKind, place: str) -> bool:
        corners = {name: np.zeros((1,) * a.ndim, a.dtype) for name, a in document.arrays.items()}
        anywhere = re.sub(r"\[[0-9]+]", "[*]", place)
        return super().has_place(Arrays(corners, document.root), kind, anywhere)

    def names(self, document: Arrays) -> Iterator[tuple[PlaceKind, str]]:
        for name, values in document.arrays.items():
            yield from (("path", each) for each in (name, *(values.dtype.names or ())) if each)

    def value_at(self, document: Arrays, path: str) -> Value | Unknown:
        parts = document.compared()
        return summary(parts[path]) if path in parts else UNKNOWN if path == WHOLE else ABSENT

    def canonical_form(self, document: Arrays) -> str:
        return canonical({path: summary(part) for path, part in document.compared().items()})

    def holds_hard(self, document: Arrays) -> bool:
        return any(part.hard for part in document.parts())

    def has_content(self, document: Arrays) -> bool:
        return bool(document.compared() or not (document.arrays or document.root.policy.ignored))

    def changes(self, document: Arrays, random: Random) -> Edits[bytes]:
        def in_array(name: str | None) -> Iterator[Change[bytes]]:
            place = document.root if name is None else document.root.field(name)
            for change in array_values.changes(document.arrays[name], place, random):
                yield change.then(lambda values: _saved(document.arrays | {name: values}))

        return _saved(document.arrays), (c for name in document.arrays for c in in_array(name))


def _load(output: Output, subject: str) -> Values:
    with output.open() as stream:
        try:
            values: Values = np.lib.format.read_array(stream, allow_pickle=False)
        except Exception as error:  # A header can lie in many ways, even about the size.
            if "allow_pickle" in str(error):
                raise Unreadable(
                    f"{subject} holds Python objects, which are never unpickled. "
                    f"Save numbers or text, or {AS_BYTES}"
                ) from None
            raise Unreadable(
                f"{subject} is cut short, or is no NumPy array ({error}). "
                f"Correct its name or what wrote it, or {AS_BYTES}"
            ) from None
        if stream.read(1):
            raise Unreadable(f"{subject} goes on after its array. Use `savez`, or {AS_BYTES}")
    if values.size > 8 * output.size:
        raise Unreadable(f"{subject} has items of no size. Correct what wrote it, or {AS_BYTES}")
    return values


def _saved(arrays: dict[Any, Values]) -> bytes:
    written = io.BytesIO()
    if None in arrays:
        np.save(written, arrays[None])
    else:
        with zipfile.ZipFile(written, "w") as archive:  # `savez` keeps some names for itself.
            for name, values in arrays.items():
                archive.writestr(f"{name}.npy", _saved({None: values}))
    return written.getvalue()


def _as_data(document: Arrays) -> Prepared:
    data = {name: array_values.as_data(values) for name, values in document.arrays.items()}
    return Prepared(data.get(None, data), document.root)

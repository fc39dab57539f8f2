"""The values of one NumPy array: comparing them, pinning them and changing them for `audit`."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from random import Random
from typing import Any, NamedTuple

import numpy as np

from harness.diff import Collector
from harness.formats.changes import PAST_EPSILON, Change
from harness.formats.files.magnitudes import BLOCK, Leeway, Mask, Values, excess, spelt
from harness.model import Kind
from harness.rules import Place, key_step
from harness.values import Value, canonical, delta
from harness.wording import counted, number, shortened

_KINDS = {
    "b": "boolean", "i": "integer", "u": "integer", "f": "float", "c": "complex", "U": "text",
    "S": "binary", "V": "raw", "M": "timestamp", "m": "duration",
}  # fmt: skip


class ArrayPart(NamedTuple):
    """An array, or one field of an array of records."""

    values: Values
    path: str
    place: Place
    regions: list[tuple[Mask, Place]]
    """Its items, split by the rules that are in force for them. Each mask broadcasts to it."""

    @property
    def kind(self) -> str:
        return _KINDS[self.values.dtype.kind]

    @property
    def ignored(self) -> bool:
        return all(place.policy.ignored for _, place in self.regions)

    @property
    def hard(self) -> bool:
        return any(place.policy.hard for _, place in self.regions)


def parts_of(values: Values, path: str, place: Place) -> Iterator[ArrayPart]:
    return _parts(values, path, place, [(np.ones((), bool), place)], 0)


def _parts(
    values: Values, path: str, place: Place, regions: list[tuple[Mask, Place]], done: int
) -> Iterator[ArrayPart]:
    for length in values.shape[done:]:
        regions = [inner for mask, outer in regions for inner in _along(mask, outer, length)]
    if not values.dtype.names:
        yield ArrayPart(values, path, place, regions)
    for name in values.dtype.names or ():
        inner = [(mask, outer.field(name)) for mask, outer in regions]
        field = path + "[*]" * (values.ndim - done) + key_step(name)
        yield from _parts(values[name], field, inner[0][1], inner, values.ndim)


def _along(mask: Mask, place: Place, length: int) -> Iterator[tuple[Mask, Place]]:
    """One axis further in, where rules such as `$[0]` may tell the indices apart."""
    if not (place.by_index and length):
        yield mask[..., None], place.item()
        return
    groups: dict[Place, Mask] = defaultdict(lambda: np.zeros(length, bool))
    for index in range(length):
        groups[place.item(index)][index] = True
    yield from ((mask[..., None] & indices, item) for item, indices in groups.items())


def compare_parts(legacy: ArrayPart, rewrite: ArrayPart, collector: Collector) -> None:
    """Each region gives at most one difference, which counts its values and names the worst."""
    a, b = legacy.values, rewrite.values

    def add(at: Place, kind: Kind, message: str, **more: Any) -> None:
        found = legacy.path, legacy.place.pattern, kind, summary(legacy), summary(rewrite)
        collector.add(*found, message, at.policy, **more)

    by_value = {legacy.kind, rewrite.kind} == {"integer", "float"} and all(
        place.tolerance or place.policy.ignored for _, place in legacy.regions
    )
    if legacy.kind != rewrite.kind and not by_value:
        add(legacy.place, Kind.TYPE, f"{legacy.kind} became {rewrite.kind}", hard=legacy.hard)
    elif a.shape != b.shape:
        add(legacy.place, Kind.CHANGED, "shape changed", hard=legacy.hard)
    else:
        for mask, place in legacy.regions:
            at = None if mask.all() else np.broadcast_to(mask, a.shape)
            if place.policy.ignored:
                collector.used(place.policy, "compare", place.pattern)
            elif detail := _changed(a, b, at, place, collector):
                add(place, Kind.CHANGED, "values changed", detail=detail, tolerance=place.tolerance)


def _changed(a: Values, b: Values, at: Mask | None, place: Place, collector: Collector) -> str:
    ours, theirs = (side.reshape(-1) if at is None else side[at] for side in (a, b))
    if a.dtype.kind in "iufc":
        bound = Leeway(place.pattern, place.policy, place.tolerance)
        beyond, worst = excess(_components(ours), _components(theirs), bound, collector)
        count, which = int(beyond.any(axis=1).sum()), "worst"
    else:
        unequal = np.flatnonzero(_unequal(ours, theirs))
        count, worst, which = unequal.size, tuple(unequal[:1]), "first"
    if not count:
        return ""
    x, y = ours[worst[0]], theirs[worst[0]]
    flat = worst[0] if at is None else np.flatnonzero(at)[worst[0]]
    index = ", ".join(map(str, np.unravel_index(flat, a.shape)))
    before, after = (shortened(canonical(as_data(np.asarray(each))), 80) for each in (x, y))
    finite = a.dtype.kind in "iuf" and np.isfinite(x) and np.isfinite(y)
    moved = f" (delta {number(delta(spelt(x), spelt(y)))})" if finite else ""
    return (
        f"{count:,} of {counted(ours.size, 'value')}; "
        f"the {which} is at [{index}], where {before} became {after}{moved}"
    )


def _components(numbers: Values) -> Values:
    """A row for each number, of two if it is complex."""
    if numbers.dtype.kind == "c":
        return np.stack([numbers.real, numbers.imag], axis=1)
    return numbers[:, None]


def _unequal(a: Values, b: Values) -> Mask:
    if a.dtype.kind == "V" and a.dtype != b.dtype:
        return np.ones(a.size, bool)
    if a.dtype.kind not in "Mm":
        return np.asarray(a != b)
    try:
        # In a finer unit a far time overflows unseen, so each must also be the other in its own.
        same = (a.astype(b.dtype, casting="same_kind") == b) & (b.astype(a.dtype) == a)
    except (TypeError, OverflowError):  # Months are no number of days.
        same = np.zeros(a.size, bool)
    return np.asarray(~(same | (np.isnat(a) & np.isnat(b))))


def summary(part: ArrayPart) -> Value:
    """What an exception pins. The width of the numbers and their order in the file do not show."""
    values, digest = part.values, hashlib.sha256()
    for mask, place in part.regions:
        if not place.policy.ignored:
            flat = values.reshape(-1) if mask.all() else values[np.broadcast_to(mask, values.shape)]
            for start in range(0, flat.size, BLOCK):
                digest.update(_as_bytes(flat[start : start + BLOCK]))
    shape = "×".join(map(str, values.shape)) or "one"
    return {"array": f"{shape} {part.kind}", "sha256": digest.hexdigest()}


def _as_bytes(block: Values) -> bytes:
    kind = block.dtype.kind
    if kind == "f" and block.itemsize <= 8:
        return np.where(np.isnan(block), np.nan, block).astype("<f8").tobytes()
    if kind in "iu":
        return block.astype("<u8").tobytes() + (block < 0).tobytes()
    return canonical(as_data(block)).encode(errors="surrogatepass")


def as_data(values: Values) -> Value:
    """As nested JSON arrays."""
    return [_item(item) for item in values] if values.ndim else _item(values[()])


def _item(item: Any) -> Value:
    if isinstance(item, np.ndarray):
        return as_data(item)
    if item.dtype.names:
        return {name: _item(item[name]) for name in item.dtype.names}
    if item.dtype.kind in "iuf":
        return spelt(item)
    if item.dtype.kind == "c":
        return [spelt(item.real), spelt(item.imag)]
    return bool(item) if item.dtype.kind == "b" else str(item)


def changes(values: Values, place: Place, random: Random) -> Iterator[Change[Values]]:
    """For `audit`: a value moved past its bound, and a row lost."""
    if values.ndim and len(values):
        yield Change("row dropped", place.pattern, lambda: values[1:])
    if not values.size or values.dtype.kind not in "biuf":
        return
    index = tuple(random.randrange(length) for length in values.shape)
    for step in index:
        place = place.item(step)
    changed, old = values.copy(), values[index]
    if not np.isfinite(old):
        return
    bound = float(place.tolerance.bound(spelt(old))) if place.tolerance else 0.0
    if values.dtype.kind == "f":
        with np.errstate(over="ignore"):
            changed[index] = np.nextafter(values.dtype.type(old + bound * 1.01), np.inf)
    elif values.dtype.kind == "b":
        changed[index] = not old
    else:
        limits, step = np.iinfo(values.dtype), int(bound) + 1
        fitting = [n for n in (int(old) + step, int(old) - step) if limits.min <= n <= limits.max]
        if not fitting:
            return
        changed[index] = fitting[0]
    yield Change(PAST_EPSILON, place.pattern, lambda: changed)

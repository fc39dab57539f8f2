"""How the scopes of two rules relate, whatever the data. Every doubt goes the careful way."""

import re
from fnmatch import fnmatchcase

from msgspec import Struct

from harness.rules.json_path import Item, JsonPath, Key, parse_path
from harness.rules.options import PlaceKind
from harness.rules.rule import Scoped

_WILD = re.compile(r"[*?\[\]]")
Step = Key | Item


class Scope(Struct, frozen=True, cache_hash=True):
    """One output glob, or every output, and one place in it."""

    output: str | None
    kind: PlaceKind
    place: str = ""
    table: str | None = None

    @property
    def path(self) -> JsonPath:
        return parse_path(self.place if self.kind == "path" else "$")

    def __str__(self) -> str:
        holder = self.output
        if self.table is not None:
            holder = f"table {self.table}" + (f" of {self.output}" if self.output else "")
        if self.kind == "whole":
            return holder or "every output"
        return f"{self.place} in {holder}" if holder else self.place


def scopes_of(scoped: Scoped) -> list[Scope]:
    return [
        Scope(output, scoped.place_kind, place, table)
        for output in scoped.output or (None,)
        for table in scoped.table or (None,)
        for place in scoped.places or ("",)
    ]


def same_place(a: Scope, b: Scope) -> bool:
    return a.kind == b.kind and (a.path == b.path if a.kind == "path" else a.place == b.place)


def covers(wide: Scope, narrow: Scope, *, reaches_below: bool) -> bool:
    """Whether an option at `wide` is sure to hold wherever one at `narrow` does."""
    if wide.table is not None and not (narrow.table and glob_covers(wide.table, narrow.table)):
        return False  # Even `*` leaves out the outputs that have no tables.
    return glob_covers(wide.output, narrow.output) and contains(wide, narrow, reaches_below)


def contains(wide: Scope, narrow: Scope, reaches_below: bool = True) -> bool:
    """As `covers`, for the places alone."""
    if wide.kind == "whole" and reaches_below:
        return True
    if not wide.kind == narrow.kind == "path":
        return same_place(wide, narrow)
    outer, inner = wide.path, narrow.path
    last = len(inner.steps) - len(outer.steps)
    starts = range(max(last, 0) if not reaches_below else 0, last + 1)
    return any(
        all(map(_step_covers, outer.steps, inner.steps[start:]))
        for start in starts
        if not outer.anchored or (inner.anchored and start == 0)
    )


def may_overlap(a: Scope, b: Scope, *, reaches_below: bool, json_in_cells: bool) -> bool:
    """Whether some value could stand under both."""
    if not globs_may_meet(a.output, b.output) or not globs_may_meet(a.table, b.table):
        return False
    kinds = {a.kind, b.kind}
    if kinds == {"column"}:
        return globs_may_meet(a.place, b.place)
    if kinds == {"column", "select"} or (kinds == {"column", "path"} and not json_in_cells):
        return False
    if kinds <= {"path", "whole"} and not reaches_below:
        return may_coincide(a, b)
    if kinds == {"path"} and a.path.anchored and b.path.anchored:
        return all(map(_steps_may_meet, a.path.steps, b.path.steps))
    return True


def may_coincide(a: Scope, b: Scope) -> bool:
    """Whether both could name the very same place."""
    if a.kind == b.kind == "column":
        return globs_may_meet(a.place, b.place)
    if not {a.kind, b.kind} <= {"path", "whole"}:
        return same_place(a, b)
    first, second = a.path, b.path
    if any(
        x.anchored and len(x.steps) < len(y.steps) for x, y in [(first, second), (second, first)]
    ):
        return False
    return all(map(_steps_may_meet, reversed(first.steps), reversed(second.steps)))


def is_deeper(a: Scope, b: Scope) -> bool:
    """Whether `a` is the deeper place wherever both apply."""
    if a.kind == b.kind == "path":
        if b.path.anchored:
            return len(a.path.steps) > len(b.path.steps)
        return False
    return a.kind != "whole" if b.kind == "whole" else a.kind == "path"


def glob_covers(wide: str | None, narrow: str | None) -> bool:
    """Whether `wide` is sure to match all that `narrow` does. `None` is everything."""
    if wide in (None, "*", narrow):
        return True
    return bool(wide and narrow and not _WILD.search(narrow) and in_scope(narrow, (wide,)))


def globs_may_meet(a: str | None, b: str | None) -> bool:
    """Whether some name could match both."""
    if a is None or b is None:
        return True
    if not _WILD.search(a) or not _WILD.search(b):
        return in_scope(a, (b,)) or in_scope(b, (a,))
    ours, theirs = _WILD.split(a.replace("**/", "*")), _WILD.split(b.replace("**/", "*"))
    starts = ours[0].startswith(theirs[0]) or theirs[0].startswith(ours[0])
    return starts and (ours[-1].endswith(theirs[-1]) or theirs[-1].endswith(ours[-1]))


def _step_covers(wide: Step, narrow: Step) -> bool:
    if isinstance(wide, Key) and isinstance(narrow, Key) and wide.wild:
        return wide == narrow or wide.name == "*" or (not narrow.wild and wide.matches(narrow.name))
    return wide == narrow or (wide == Item() and isinstance(narrow, Item))


def _steps_may_meet(a: Step, b: Step) -> bool:
    if isinstance(a, Key) and isinstance(b, Key):
        return (a.wild and b.wild) or a.matches(b.name) or b.matches(a.name)
    if isinstance(a, Item) and isinstance(b, Item):
        return a.index is None or b.index is None or a.index == b.index
    return False


def in_scope(name: str | None, globs: tuple[str, ...]) -> bool:
    """No globs means any name. A name of `None` is in no narrower scope."""
    return not globs or (
        name is not None
        and any(
            name == glob or fnmatchcase(name, glob) or fnmatchcase(name, glob.replace("**/", ""))
            for glob in globs
        )
    )

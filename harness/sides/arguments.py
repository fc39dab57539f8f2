"""A function's arguments for one case, and the names by which two sides' arguments are paired."""

from collections.abc import Iterator, Sequence
from typing import Any

from harness.config import Side
from harness.sides.case_folder import CaseFolder
from harness.sides.placeholders import fill_keywords, fill_value, names_in, spread_name

Name = tuple[str, ...]
"""The keys that lead to an argument in `(arguments)`, such as `json` and `items`."""


class ArgumentMaker:
    """Fills one side's `args` and `kwargs`."""

    def __init__(self, side: Side) -> None:
        self._side = side
        self._spreads = isinstance(side.kwargs, str) or any(map(spread_name, side.args or ()))
        self._names: Sequence[Name] | None = None

    def for_case(self, case: CaseFolder) -> dict[str, Any]:
        """`args`, `kwargs`, and in `names` a name for each of both. Raises `InputError`."""
        args = fill_value(self._side.args, case.lookup)
        kwargs = fill_keywords(self._side.kwargs or {}, case.lookup)
        if self._names is None or self._spreads:  # Otherwise every case has the same.
            self._names = _apart(_names(self._side, case, kwargs))
        return {"args": args, "kwargs": kwargs, "names": self._names}


def _names(side: Side, case: CaseFolder, kwargs: dict[str, Any]) -> Iterator[Name]:
    """What comes from one place in the case has one name, however a side is given it."""
    for position, template in enumerate(side.args or (), 1):
        if spread := spread_name(template):
            count = len(case.lookup(spread))
            yield from ((*spread[1:].split("."), str(index)) for index in range(count))
        else:
            yield _name(template, f"argument {position}")
    if isinstance(side.kwargs, str):
        yield from ((*side.kwargs[1:-1].split("."), key) for key in kwargs)
    else:
        yield from (_name(template, key) for key, template in (side.kwargs or {}).items())


def _name(template: Any, otherwise: str) -> Name:
    names = sorted(name.lstrip("*") for name in names_in(template))
    return tuple(names[0].split(".")) if len(names) == 1 else (", ".join(names) or otherwise,)


def _apart(names: Iterator[Name]) -> Sequence[Name]:
    """No name may be another or lie below it, or one change could hide the other."""
    kept: dict[Name, None] = {}
    holders: set[Name] = set()
    for name in names:
        starts = [name[:length] for length in range(1, len(name) + 1)]
        if name in holders or any(start in kept for start in starts):
            kept[(f"{'.'.join(name)} (argument {len(kept) + 1})",)] = None
        else:
            kept[name] = None
            holders.update(starts)
    return list(kept)

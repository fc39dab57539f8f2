"""Named tuples are stored as arrays. This is how a path still finds an item by its field."""

from functools import cached_property

from harness.rules.json_path import Item, Key
from harness.values import FIELDS, Outline, of_item, of_key, tells_items_apart


class TupleFields:
    """The fields of the named tuples at one place of a result, and below it."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._own: list[str] = outline.get(FIELDS, [])
        self.vary_by_item = tells_items_apart(outline)
        self._inner: dict[int, TupleFields] = {}

    def of_key(self, key: str) -> "TupleFields":
        return self._below(of_key(self._outline, key)) if self._outline else self

    def of_item(self, index: int) -> "TupleFields":
        return self._below(of_item(self._outline, index)) if self._outline else self

    def names_item(self, step: Key, index: int) -> bool:
        """Only a field's whole name does, so that `*` frees no more than it does in an array."""
        return 0 <= index < len(self._own) and step.name == self._own[index]

    def set_items_apart(self, steps: list[Key | Item], all_keys: set[str]) -> bool:
        """Whether rules may hold for one item here alone. `all_keys` are those in any rule."""
        if self._own and any(isinstance(step, Key) and step.name in self._own for step in steps):
            return True
        return self.vary_by_item and not all_keys.isdisjoint(self._at_any_depth)

    @cached_property
    def _at_any_depth(self) -> set[str]:
        inner = (self._below(each) for key, each in self._outline.items() if key != FIELDS)
        return set(self._own).union(*(each._at_any_depth for each in inner))

    def _below(self, outline: Outline | None) -> "TupleFields":
        """The same object each time, since places are remembered by it."""
        if not outline:
            return NO_FIELDS
        if id(outline) not in self._inner:
            self._inner[id(outline)] = TupleFields(outline)
        return self._inner[id(outline)]


NO_FIELDS = TupleFields({})

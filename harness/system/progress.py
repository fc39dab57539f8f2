"""Lets long work say how far it is, to whoever is watching."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple


class Step(NamedTuple):
    label: str
    done: int = 0
    total: int | None = None
    """`None` while it is not known."""


Watcher = Callable[[Step | None], None]
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Within the block, `watcher` is given each step of long work, and `None` when that ends."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def tell(step: Step | None) -> None:
    if watcher := _watcher.get():
        watcher(step)

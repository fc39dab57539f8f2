"""Getting back to work after memory has run out."""

import gc
import mmap
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")
_RESERVE_BYTES = 8 << 20
_reserve: list[mmap.mmap] = []


def with_reserve(work: Callable[..., T], *arguments: Any) -> T:
    """Calls `work`, and leaves some memory free if that runs out of it.

    With none, Python can loop for ever on its way into a `with` or `finally`, deaf to signals.
    """
    if not _reserve:
        with suppress(OSError):
            # It is never written to, so it counts towards a limit but takes no real memory.
            _reserve.append(mmap.mmap(-1, _RESERVE_BYTES, flags=mmap.MAP_PRIVATE))
    try:
        return work(*arguments)
    except MemoryError:
        _reserve.clear()
        raise


def release(error: BaseException | None) -> None:
    """Frees what the calls that ended in `error` had built, which its traceback keeps alive."""
    _reserve.clear()
    while error:
        traceback.clear_frames(error.__traceback__)
        error = error.__context__
    gc.collect()

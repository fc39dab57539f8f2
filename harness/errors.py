"""Errors that reach the user as a message and an exit code, never as a traceback."""

from collections.abc import Iterable


class HarnessError(Exception):
    """The base of every error that the harness raises on purpose."""

    exit_code = 2


class ConfigError(HarnessError):
    """A wrong call, or a setting or stored file that cannot be used."""


class ToolingError(HarnessError):
    """Something that the harness depends on failed, so there is no answer."""

    exit_code = 3


class UnreadableError(ToolingError):
    """An output is malformed or past a limit, so it was not compared."""


class PrerequisiteError(ToolingError):
    """A program, path or system feature that a suite needs is missing."""


def did_you_mean(word: str, known: Iterable[str], otherwise: str = ".") -> str:
    """The end of a sentence about an unknown name: the known one that was likely meant, if any."""
    meant = likely_meant(word, known)
    return otherwise if meant is None else f"; did you mean `{meant}`?"


def likely_meant(word: str, known: Iterable[str]) -> str | None:
    """The nearest name that is `word` but for its letter case, a slip or a missing part."""
    from rapidfuzz.distance import OSA

    near, typed = [], word.casefold()
    for name in known:
        short, long = sorted((typed, name.casefold()), key=len)
        slips = OSA.distance(short, long)
        is_slip = slips <= max(1, len(long) // 3) and slips < len(long)
        if is_slip or _is_part_of(short, long):
            near.append((slips, OSA.distance(word, name), name))
    return min(near)[2] if near else None


def _is_part_of(short: str, long: str) -> bool:
    """As `add` is of `added`, or `march` of `2024/march`."""
    is_last_part = bool(short) and long.endswith(short) and not long[-len(short) - 1].isalnum()
    return is_last_part or (len(short) >= 3 and long.startswith(short))

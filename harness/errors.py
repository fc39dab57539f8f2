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


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest known one."""
    import difflib

    nearest = difflib.get_close_matches(word.lower(), list(known), n=1, cutoff=0)
    return f"; did you mean `{nearest[0]}`?" if nearest else ""

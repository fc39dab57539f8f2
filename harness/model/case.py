"""One input, and the two sides that get it."""

from typing import Literal

from msgspec import Struct

SideName = Literal["legacy", "rewrite"]


class Case(Struct, frozen=True):
    """One input: a file or folder, a line of a `.jsonl` corpus, or nothing at all."""

    suite: str
    id: str
    path: str | None = None
    """Relative to the project's root. For a line, the corpus file."""
    line: str | None = None
    line_number: int = 0
    missing: bool = False
    """The lock has it, and the corpus does not."""
    attachments: tuple[tuple[str, str], ...] = ()
    """For a conversation, each file that it sends: its name there, and its path from the root."""
    secret_names: tuple[str, ...] = ()
    """The environment variables that any conversation of its suite sends."""
    requests_left_out: int = 0

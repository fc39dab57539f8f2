"""What a database engine has to do."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple

from harness.formats import SourceTable


class SeedError(Exception):
    """A seed could not be read or run."""


class Script(NamedTuple):
    """A seed file."""

    name: str
    sql: str


class Instance(NamedTuple):
    """The database of one execution."""

    address: str
    """What the side is given as `{database}`."""
    name: str
    """The part of the address that is new for each execution."""


class Engine(ABC):
    """Makes and reads one side's databases. `shared` are the seeds of its template."""

    name: str

    def __init__(self, shared: Sequence[Script], seconds: float) -> None:
        self.shared = shared
        self.seconds = seconds
        """How long a seed may take."""

    @abstractmethod
    def new_database(self, own: Sequence[Script]) -> AbstractContextManager[Instance]:
        """A copy of the template with these seeds added, which is gone when the block ends.

        Raises `SeedError` or `PrerequisiteError`.
        """

    @abstractmethod
    def tables(self, instance: Instance) -> AbstractContextManager[Iterator[SourceTable]]:
        """What has been committed, by name. Raises `Unreadable`."""

    def close(self) -> None:  # noqa: B027 - a file needs no closing
        """Gives up the template."""

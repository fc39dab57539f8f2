"""What a kind of side is: a way to start, run, identify and stop the user's code."""

from abc import ABC, abstractmethod
from collections.abc import Set as AbstractSet
from typing import ClassVar

from msgspec import Struct

from harness.model import Output
from harness.sides.case_folder import CaseFolder
from harness.sides.ending import Ending
from harness.sides.launcher import Launcher


class Identity(Struct, frozen=True, kw_only=True):
    """Which code a side runs, as far as is known by now."""

    call: str
    """As reports show it."""
    entry_point: object
    """Equal for two sides that start the same code."""
    file: str | None = None
    definition: str | None = None
    """The place in `file` of code that behaves the same under any name."""
    builders: dict[str, str] = {}
    """For each function that a `$call` names, a name that is the same however it was imported."""
    prefix: str | None = None
    """The environment that the code was loaded into, if the driver can see that."""
    files: AbstractSet[str] = frozenset()
    dimensions: dict[str, str] | None = {}
    """What `parity` can ask for; `None` until the code is loaded."""


class Driver(ABC):
    """One side of one suite. A new kind is named by the key that its plugin has in a side."""

    observes: ClassVar[frozenset[str]] = frozenset()
    """The names of `observe` that it fills in `Ending.observed`."""

    def __init__(self, launcher: Launcher) -> None:
        self.launcher = launcher
        self.side = launcher.location.side

    def start(self) -> None:  # noqa: B027 - most kinds keep nothing running
        """Called once, as the first case begins. May raise `PrerequisiteError`."""

    @abstractmethod
    def run(self, case: CaseFolder) -> Ending:
        """One execution. What it writes to `{output}` is collected afterwards."""

    def hidden_in(self, output: Output) -> Output:
        """A file or database of the last execution, without what the driver keeps secret."""
        return output

    def identity(self) -> Identity:
        return Identity(call=self.side.kind, entry_point=repr(self.side.plugin))

    def close(self) -> None:  # noqa: B027
        """Ends whatever it keeps running."""

"""One file or result that a side gave."""

import hashlib
import io
import os
import weakref
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO

DATABASE_OUTPUT = "(database)"
IN_MEMORY_BYTES = 8 * 2**20
BLOCK_BYTES = 2**20


class Output:
    """Content that is held in memory if it is small, and otherwise stays in the file at `path`."""

    def __init__(
        self,
        content: bytes = b"",
        path: Path | None = None,
        *,
        field_names: dict[str, Any] | None = None,
    ) -> None:
        self.field_names = field_names or {}
        """For a function's result, an outline of the named tuples that its JSON has as arrays."""
        self._content = content
        self.path = path
        self.size = len(content) if path is None else path.stat().st_size
        self.written_as = ""
        """Its file's own name, where it is compared under another."""
        self._digest = ""

    @classmethod
    def of_file(cls, path: str | Path) -> "Output":
        """A large file must stay as it is for as long as the output is in use."""
        with open(path, "rb") as file:
            if os.fstat(file.fileno()).st_size > IN_MEMORY_BYTES:
                return cls(path=Path(path))
            return cls(file.read())

    @classmethod
    def owning(cls, path: Path) -> "Output":
        """For a temporary file, which is removed once nothing refers to the output any more."""
        output = cls(path=path)
        weakref.finalize(output, path.unlink, missing_ok=True)
        return output

    def with_field_names(self, field_names: dict[str, Any] | None) -> "Output":
        return Output(self._content, self.path, field_names=field_names) if field_names else self

    @property
    def digest(self) -> str:
        """Its SHA-256, in hex."""
        if not self._digest:
            running = hashlib.sha256()
            for block in self.blocks():
                running.update(block)
            self._digest = running.hexdigest()
        return self._digest

    @property
    def is_blank(self) -> bool:
        """Nothing but white space, or the `null` of a function that returns nothing."""
        return self._content == b"null\n" or all(map(bytes.isspace, self.blocks()))

    def open(self) -> BinaryIO:
        return io.BytesIO(self._content) if self.path is None else self.path.open("rb")

    def read(self) -> bytes:
        return self._content if self.path is None else self.path.read_bytes()

    def blocks(self) -> Iterator[bytes]:
        """The content, a piece at a time."""
        with self.open() as stream:
            while block := stream.read(BLOCK_BYTES):
                yield block

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Output) or self.size != other.size:
            return False
        if self.path is None and other.path is None:
            return self._content == other._content
        if self._digest and other._digest:
            return self._digest == other._digest
        return self is other or all(map(bytes.__eq__, self.blocks(), other.blocks()))


Outputs = Mapping[str, Output]

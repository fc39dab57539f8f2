"""Taking the members out of zip, tar and gzip files, within limits.

A member's name is only a label. One that is large goes to a temporary file with a name of ours.
"""

import errno
import gzip
import lzma
import os
import stat
import tarfile
import tempfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO

from harness.model import BLOCK_BYTES, Output
from harness.system.file_names import as_label
from harness.values import AS_BYTES, MAX_FILE_BYTES, Unreadable

MOST_BYTES = MAX_FILE_BYTES
MOST_MEMBERS = 100_000
_IN_MEMORY_BYTES = 32 << 20
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, ValueError)
_BEST_RATIO = 1032
"""No gzip stream expands by more."""
_GZIP_START = b"\x1f\x8b"


class Contents:
    """What one archive holds."""

    def __init__(self) -> None:
        self.files: dict[str, Output] = {}
        self.traits: dict[str, str] = {}
        """By name, whatever is not a plain file: a link, an empty folder, a program."""

    def add(self, name: str, content: Output | None, trait: str = "") -> None:
        name = _label(name)
        if trait == "folder":
            name = f"{name.rstrip('/')}/"
        elif name in self.files or name in self.traits:
            raise Unreadable(f"it holds `{name}` twice. Correct what wrote it, or {AS_BYTES}")
        if content is not None:
            self.files[name] = content
        if trait and name not in ("/", "./"):
            self.traits[name] = _label(trait)

    def drop_implied_folders(self) -> None:
        """Only some programs list the folders that have something in them."""
        for name in [*self.files, *self.traits]:
            for folder in PurePosixPath(name).parents:
                self.traits.pop(f"{folder}/", None)


class Unpacker:
    """Unpacks archives. Its limits hold for one archive together with those inside it."""

    def __init__(self) -> None:
        self._bytes = self._members = self._in_memory = 0

    def start_anew(self) -> None:
        """For another archive, whose members will be in memory together with the earlier ones."""
        self._bytes = self._members = 0

    def unpack(self, archive: Output, name: str) -> Contents:
        """The suffix says what kind of archive it must be. Under any other, its content does."""
        kind, contents = _kind(archive, (archive.written_as or name).lower()), Contents()
        try:
            if kind == "zip":
                self._zip(archive, contents)
            elif kind == "gzip":
                contents.add(PurePosixPath(name).stem, self._gunzip(archive))
            else:
                self._tar(self._plain_tar(archive) if kind == "tar.gz" else archive, contents)
        except (*_DAMAGE, NotImplementedError, OSError) as error:
            if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
                advice = f"Make room in {tempfile.gettempdir()}, or set TMPDIR."
                raise Unreadable(f"it cannot be unpacked: {error.strerror}. {advice}") from None
            problem = str(error).rpartition("\n")[2]
            raise Unreadable(
                f"it is cut short, encrypted or not a {kind} file ({problem}). "
                f"Correct its name or what wrote it, or {AS_BYTES}"
            ) from None
        contents.drop_implied_folders()
        return contents

    def _zip(self, archive: Output, contents: Contents) -> None:
        with archive.open() as stream, zipfile.ZipFile(stream) as bundle:
            entries = bundle.infolist()
            self._spend(sum(entry.file_size for entry in entries), len(entries))
            for entry in entries:
                name, mode = entry.orig_filename, entry.external_attr >> 16
                if entry.flag_bits & 1:
                    raise Unreadable(f"`{name}` is encrypted. Write it unencrypted, or {AS_BYTES}")
                with bundle.open(entry) as member:
                    if stat.S_ISLNK(mode):
                        contents.add(name, None, f"link to {os.fsdecode(member.read())}")
                    elif name.endswith("/") and not entry.file_size:
                        contents.add(name, None, "folder")
                    else:
                        contents.add(name, self._copy(member), _file_trait(mode))

    def _tar(self, archive: Output, contents: Contents) -> None:
        with archive.open() as stream, tarfile.open(fileobj=stream, mode="r:") as bundle:
            for entry in bundle:
                self._spend(entry.size, 1)
                if entry.isreg() and (member := bundle.extractfile(entry)):
                    contents.add(entry.name, self._copy(member), _file_trait(entry.mode))
                elif entry.islnk() and (twin := contents.files.get(_label(entry.linkname))):
                    self._spend(twin.size, 0)
                    contents.add(entry.name, twin, _file_trait(entry.mode))
                else:
                    contents.add(entry.name, None, _other_trait(entry))
            # The library takes a header that is missing or damaged for the end of the archive.
            stream.seek(bundle.offset)
            rest = iter(lambda: stream.read(BLOCK_BYTES), b"")
            if archive.size < bundle.offset + tarfile.BLOCKSIZE or any(
                b.strip(b"\0") for b in rest
            ):
                raise EOFError("it does not end after its last member")

    def _plain_tar(self, archive: Output) -> Output:
        plain = self._gunzip(archive)
        self._bytes -= plain.size  # Its members are about to be counted.
        return plain

    def _gunzip(self, archive: Output) -> Output:
        if not archive.size:
            raise EOFError("it is empty")
        with archive.open() as stream, gzip.open(stream) as content:
            content.peek(1)  # Whether it is gzip at all.
            start = stream.tell()
            stream.seek(-4, os.SEEK_END)
            if MOST_BYTES < int.from_bytes(stream.read(), "little") <= archive.size * _BEST_RATIO:
                raise Unreadable(
                    "by its last bytes it expands past the limit of 1 GiB, unless it is cut short. "
                    f"Split it, or {AS_BYTES}"
                )
            stream.seek(start)
            return self._copy(content, counted=False)

    def _copy(self, source: IO[bytes] | gzip.GzipFile, *, counted: bool = True) -> Output:
        """`counted` says that a header gave its size, which the library then holds it to."""

        def read(size: int) -> bytes:
            block = source.read(size)
            self._spend(0 if counted else len(block), 0)
            return block

        block = read(_IN_MEMORY_BYTES - self._in_memory + 1)
        if self._in_memory + len(block) <= _IN_MEMORY_BYTES:
            self._in_memory += len(block)
            return Output(block)
        handle, path = tempfile.mkstemp(prefix="harness-member-")
        try:
            with open(handle, "wb") as file:
                while block:
                    file.write(block)
                    block = read(BLOCK_BYTES)
        except BaseException:
            os.unlink(path)
            raise
        return Output.owning(Path(path))

    def _spend(self, size: int, members: int) -> None:
        self._bytes += size
        self._members += members
        if self._bytes > MOST_BYTES or self._members > MOST_MEMBERS:
            limit = f"{MOST_MEMBERS:,} members" if self._members > MOST_MEMBERS else "1 GiB"
            raise Unreadable(f"it expands past the limit of {limit}. Split it, or {AS_BYTES}")


def _kind(archive: Output, name: str) -> str:
    if name.endswith((".tar.gz", ".tgz")):
        return "tar.gz"
    if name.endswith((".zip", ".docx", ".pptx", ".npz")):
        return "zip"
    if name.endswith((".tar", ".gz")):
        return "tar" if name.endswith(".tar") else "gzip"
    with archive.open() as stream:
        return {b"PK": "zip", _GZIP_START: "gzip"}.get(stream.read(2), "tar")


def _label(name: str) -> str:
    return as_label(name.removeprefix("./"))


def _file_trait(mode: int) -> str:
    return "executable" if mode & stat.S_IXUSR else ""


def _other_trait(entry: tarfile.TarInfo) -> str:
    if entry.isdir():
        return "folder"
    if entry.issym() or entry.islnk():
        return f"{'link' if entry.issym() else 'hard link'} to {entry.linkname}"
    if entry.isdev():
        return f"special file of type {entry.type.decode()}: {entry.devmajor}, {entry.devminor}"
    raise ValueError(f"`{entry.name}` is of an unknown type")

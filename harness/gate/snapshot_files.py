"""The files of one suite's snapshots, at a commit or in the work tree."""

from pathlib import Path

from msgspec import Struct

from harness.frozen import UnusableError, snapshot_file
from harness.model import Output
from harness.vcs.history import NotFetchedError, Objects


class CommittedFiles(Struct, frozen=True):
    objects: Objects
    folder_id: str
    """The id of the suite's folder, so that two commits with the same files are equal."""
    path: str

    def output(self, case: str, name: str) -> Output | None:
        file = snapshot_file(case, name)
        found = self.objects.find(self.folder_id, file)
        try:
            return Output(self.objects.read(found, f"{self.path}/{file}")) if found else None
        except NotFetchedError as error:
            raise UnusableError(str(error)) from None


class WorkTreeFiles(Struct, frozen=True):
    folder: Path

    def output(self, case: str, name: str) -> Output | None:
        file = self.folder / snapshot_file(case, name)
        return Output.of_file(file) if file.is_file() else None

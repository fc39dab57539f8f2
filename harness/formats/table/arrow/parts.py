"""Taking a folder of Parquet files as one output."""

import json
import re
from collections.abc import Callable, Mapping

from harness.formats.regrouping import Regrouped
from harness.model import Output, Outputs

PARQUET_MAGIC = b"PAR1"
_FOLDER = ".parquet/"
_MARKERS = ("_SUCCESS", "_metadata", "_common_metadata", "_committed_", "_started_")
_PART_SUFFIXES = (".parquet", ".parq", ".pq")


class Parts(Output):
    """Its content lists the digest of each part, so that it equals only the same files."""

    def __init__(self, files: Mapping[str, Output]) -> None:
        self.files = {path: files[path] for path in sorted(files, key=_as_numbered)}
        """By their paths inside the folder."""
        super().__init__(json.dumps({n: part.digest for n, part in self.files.items()}).encode())


class WithPartsGathered(Regrouped):
    """One side's outputs, with each folder such as `sales.parquet` in the place of its parts.

    A folder stays as it is unless `may_gather` is true of its name and those of its parts.
    """

    def __init__(self, outputs: Outputs, may_gather: Callable[[str, list[str]], bool]) -> None:
        gathered: dict[str, Parts] = {}
        taken: set[str] = set()
        for folder, names in _folders(outputs).items():
            markers = {name for name in names if _is_marker(name)}
            parts = [name for name in names if name not in markers and _is_part(name, outputs)]
            if parts and may_gather(folder, parts):
                inside = {name[len(folder) + 1 :]: outputs[name] for name in parts}
                gathered[folder] = Parts(inside)
                taken.update(markers, parts)
        super().__init__(outputs, gathered, taken)


def has_parts(outputs: Outputs) -> bool:
    return any(_FOLDER in name.lower() for name in outputs)


def _as_numbered(path: str) -> tuple[str, str]:
    """Writers count their parts, so `part.10` comes after `part.9`."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), path), path


def _folders(outputs: Outputs) -> dict[str, list[str]]:
    folders: dict[str, list[str]] = {}
    for name in outputs:
        steps = name.split("/")
        for depth, step in enumerate(steps[:-1], 1):
            if f"{step.lower()}/".endswith(_FOLDER):
                folders.setdefault("/".join(steps[:depth]), []).append(name)
                break
    return folders


def _is_marker(name: str) -> bool:
    """What Spark and its kin leave beside the parts, and what holds no rows."""
    file = name.rpartition("/")[2]
    return file.startswith(_MARKERS) or (file.startswith(".") and file.endswith(".crc"))


def _is_part(name: str, outputs: Outputs) -> bool:
    """A hidden file is no part for other readers of the folder, so it is none here."""
    if any(step.startswith(("_", ".")) and "=" not in step for step in _inside(name)):
        return False
    if name.lower().endswith(_PART_SUFFIXES):
        return True
    with outputs[name].open() as stream:
        return stream.read(len(PARQUET_MAGIC)) == PARQUET_MAGIC


def _inside(name: str) -> list[str]:
    return name[name.lower().index(_FOLDER) + len(_FOLDER) :].split("/")

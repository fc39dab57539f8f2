"""`frozen/exceptions/`: for each issue, an entry and the differences that it pins."""

import datetime
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from harness.config import parse_toml, read_text, require_version, validate
from harness.errors import ConfigError
from harness.frozen import FROZEN
from harness.model import Kind
from harness.system.atomic_files import write_whole
from harness.system.staging import staging

EXCEPTIONS = f"{FROZEN}/exceptions"
_FILE_NAME = re.compile(r"([1-9][0-9]*)\.(toml|jsonl)")


class Pin(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """One accepted difference. Values are JSON text, or `None` where a side has nothing."""

    suite: str
    case: str
    output: str
    path: str
    kind: Kind
    legacy: str | None
    rewrite: str | None
    byte_change: str = ""
    anchor: str = ""
    """Where something was added. Pins of release 0.1 have none, and hold wherever it is."""


class Entry(Struct, frozen=True, kw_only=True):
    """One issue's exception."""

    version: int = 1
    issue: Annotated[int, Meta(ge=1)]
    date: datetime.date
    phase: tuple[int | str, ...] = ()
    suites: tuple[str, ...] = ()
    reason: str
    expires: datetime.date
    status: Literal["open", "promoted", "revoked"]
    promotion: int = 0
    """Its turn among promotions, since a later one may change what an earlier one set."""
    pins: tuple[Pin, ...] = ()

    def in_force(self, day: datetime.date) -> bool:
        return self.status == "open" and day <= self.expires

    def has_expired(self, day: datetime.date) -> bool:
        return self.status == "open" and day > self.expires


Ledger = dict[int, Entry]


def utc_today() -> datetime.date:
    return datetime.datetime.now(datetime.UTC).date()


def is_ledger_file(name: str) -> bool:
    return name.endswith((".toml", ".jsonl")) and not name.startswith(".")


def read_ledger(root: Path) -> Ledger:
    files = [path for path in (root / EXCEPTIONS).glob("*") if is_ledger_file(path.name)]
    return parse_ledger({file.name: read_text(file, f"{EXCEPTIONS}/{file.name}") for file in files})


def parse_ledger(texts: Mapping[str, str]) -> Ledger:
    """`texts` holds the content of each file in the folder, by its name."""
    issues = set()
    for name in texts:
        if not (found := _FILE_NAME.fullmatch(name)):
            raise ConfigError(f"{EXCEPTIONS}/{name}: name it after its issue, such as 123.toml.")
        if f"{found[1]}.toml" not in texts:
            raise ConfigError(
                f"{EXCEPTIONS}/{name} has no {found[1]}.toml beside it. "
                "Restore that from git, or delete this too."
            )
        issues.add(int(found[1]))
    return {n: _entry(n, texts[f"{n}.toml"], texts.get(f"{n}.jsonl", "")) for n in sorted(issues)}


def write_entries(root: Path, entries: Iterable[Entry]) -> None:
    with staging(root, root / EXCEPTIONS) as draft:
        for entry in entries:
            lines = sorted(msgspec.json.encode(pin) + b"\n" for pin in entry.pins)
            write_whole(draft / f"{entry.issue}.jsonl", b"".join(lines))
            path = draft / f"{entry.issue}.toml"
            before = read_text(path, f"{EXCEPTIONS}/{path.name}") if path.exists() else ""
            write_whole(path, _as_toml(entry, before).encode())


def _entry(issue: int, text: str, lines: str) -> Entry:
    label = f"{EXCEPTIONS}/{issue}.toml"
    table = parse_toml(text, label)
    require_version(table, label)
    entry = validate(table, Entry, label, pins=tuple(_pins(lines, f"{EXCEPTIONS}/{issue}.jsonl")))
    if entry.issue != issue:
        raise ConfigError(f"{label}: `issue` is {entry.issue}. Make it match the file's name.")
    if not entry.reason.strip():
        raise ConfigError(f"{label}: `reason` is empty. Say why the difference is meant.")
    return entry


def _pins(lines: str, label: str) -> Iterator[Pin]:
    decoder = msgspec.json.Decoder(Pin)
    for number, line in enumerate(lines.split("\n"), 1):
        try:
            yield from [decoder.decode(line)] if line.strip() else []
        except msgspec.DecodeError as error:
            raise ConfigError(
                f"{label}:{number}: {error}. Restore the file from git, or delete that line."
            ) from None


def _as_toml(entry: Entry, before: str) -> str:
    """Comments that people added to the file stay."""
    import tomlkit

    document = tomlkit.parse(before)
    values = msgspec.structs.asdict(entry)
    del values["pins"]
    values["suites"] = list(entry.suites)
    values["phase"] = entry.phase[0] if len(entry.phase) == 1 else list(entry.phase)
    if not entry.promotion:
        del values["promotion"]
        document.pop("promotion", None)
    for key, value in values.items():
        if document.get(key) != value:
            document[key] = value
    return tomlkit.dumps(document)

"""`frozen/exceptions/`: for each issue, an entry and the differences that it pins."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from harness.config import parse_toml, read_text, require_version, validate
from harness.errors import ConfigError
from harness.frozen import FROZEN, sha256
from harness.model import Kind
from harness.system.atomic_files import write_whole
from harness.system.staging import staging

EXCEPTIONS = f"{FROZEN}/exceptions"
EVERY_CASE = "*"
"""What stands for the case in a pin that holds in all of them."""
_NEWEST_VERSION = 2
_FILE_NAME = re.compile(r"([1-9][0-9]*)(?:\.toml|(?:-[0-9a-f]+)?\.jsonl)")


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
    later: bool = False
    """Its case was added after the issue was promoted."""
    every_case: bool = False
    """If so, `path` is a pattern, and the fields below apply."""
    position: str = ""
    """The last step of the path, where the pattern ends in a wildcard and all cases share one."""
    times: Annotated[int, Meta(ge=1)] = 1
    """How often one list, element or text may gain or lose the value."""
    required: bool = False
    """It is promoted, and the rewrite must make the change wherever the baseline calls for it."""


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
    pins: dict[int, dict[str, str]] = {}
    for name in sorted(texts):
        if not (found := _FILE_NAME.fullmatch(name)):
            raise ConfigError(f"{EXCEPTIONS}/{name}: name it after its issue, such as 123.toml.")
        if f"{found[1]}.toml" not in texts:
            raise ConfigError(
                f"{EXCEPTIONS}/{name} has no {found[1]}.toml beside it. "
                "Restore that from git, or delete this too."
            )
        files = pins.setdefault(int(found[1]), {})
        if name.endswith(".jsonl"):
            files[name] = texts[name]
    return {issue: _entry(issue, texts[f"{issue}.toml"], pins[issue]) for issue in sorted(pins)}


def version_for(pins: Iterable[Pin]) -> int:
    """The oldest format that can hold these pins, so that release 0.1 reads all that it can."""
    return _NEWEST_VERSION if any(pin.every_case or pin.later for pin in pins) else 1


def read_inputs(root: Path, issue: int) -> frozenset[str] | None:
    """The digests of the inputs that there were when the issue was promoted, if they were kept."""
    name = f"{EXCEPTIONS}/{issue}.cases"
    return frozenset(read_text(root / name, name).split()) if (root / name).exists() else None


def write_entries(
    root: Path, entries: Iterable[Entry], inputs: frozenset[str] | None = None
) -> None:
    """`inputs` are given when an entry is promoted, for `read_inputs`."""
    with staging(root, root / EXCEPTIONS) as draft:
        for entry in entries:
            _write_pins(draft, entry)
            cases = draft / f"{entry.issue}.cases"
            if entry.status != "promoted":
                cases.unlink(missing_ok=True)
            elif inputs is not None:
                write_whole(cases, "".join(f"{digest}\n" for digest in sorted(inputs)).encode())
            path = draft / f"{entry.issue}.toml"
            before = read_text(path, f"{EXCEPTIONS}/{path.name}") if path.exists() else ""
            write_whole(path, _as_toml(entry, before).encode())


def _write_pins(folder: Path, entry: Entry) -> None:
    """Each later case has a file of its own, so that two branches that add one each can merge."""
    files: dict[str, list[bytes]] = defaultdict(list, {f"{entry.issue}.jsonl": []})
    for pin in entry.pins:
        own = f"-{sha256(f'{pin.suite}/{pin.case}'.encode())[-12:]}" if pin.later else ""
        files[f"{entry.issue}{own}.jsonl"].append(msgspec.json.encode(pin) + b"\n")
    for path in folder.glob(f"{entry.issue}-*.jsonl"):
        path.unlink()
    for name, lines in files.items():
        write_whole(folder / name, b"".join(sorted(lines)))


def _entry(issue: int, text: str, files: Mapping[str, str]) -> Entry:
    label = f"{EXCEPTIONS}/{issue}.toml"
    table = parse_toml(text, label)
    require_version(table, label, _NEWEST_VERSION)
    pins = (pin for name, lines in files.items() for pin in _pins(lines, f"{EXCEPTIONS}/{name}"))
    entry = validate(table, Entry, label, pins=tuple(pins))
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

"""All that a case is given, in which an id is not fresh and must stay itself."""

from collections.abc import Iterator
from pathlib import Path

from harness.config import Suite, fixture_files, read_contract, seed_path
from harness.formats import Rulebook, canonical_forms
from harness.model import Case, Output
from harness.rules import Tolerances


def given_inputs(root: Path, suite: Suite, case: Case) -> Iterator[bytes]:
    """The case's name and content, and the settings and other files that its sides are given."""
    yield case.id.encode(errors="replace")
    yield repr(suite.templates).encode(errors="replace")
    places = fixture_files(root, suite, case.id)
    places += [root / path for _, path in case.attachments]
    seeds = {entry for database in suite.databases for entry in database.seeds}
    places += [seed_path(root, each, case.id) for each in seeds if not each.startswith("{input}")]
    if suite.baseline == "expected":  # The ids in what it expects are only examples.
        yield repr(read_contract(case).input).encode(errors="replace")
    elif case.line is not None:
        yield case.line.encode(errors="replace")
    elif case.path is not None:
        places.append(root / case.path)
    for place in places:
        for file in filter(Path.is_file, [place, *place.rglob("*")]):
            yield file.relative_to(place).as_posix().encode(errors="replace")
            yield from _texts(file)


def _texts(file: Path) -> Iterator[bytes]:
    """What a binary file holds, such as a workbook's cells, shows only once its format reads it."""
    content = file.read_bytes()
    yield content.replace(b"\0", b"")  # As if UTF-16 were ASCII.
    if b"\0" in content:
        forms = canonical_forms({file.name: Output(content)}, Rulebook(Tolerances()), "legacy")
        yield from (form.read() for form in forms.values())

"""All that a case is given, in which an id is not fresh and must stay itself."""

from collections.abc import Iterator
from pathlib import Path

from harness.config import Suite, fixture_files
from harness.model import Case


def given_inputs(root: Path, suite: Suite, case: Case) -> Iterator[bytes]:
    """The case's name and content, and each other file that its sides are given."""
    yield case.id.encode(errors="replace")
    places = fixture_files(root, suite, case.id)
    if case.line is not None:
        yield case.line.encode(errors="replace")
    elif case.path is not None:
        places.append(root / case.path)
    for place in places:
        for file in filter(Path.is_file, [place, *place.rglob("*")]):
            yield file.relative_to(place).as_posix().encode(errors="replace")
            yield file.read_bytes()

"""A document's ground truth, and what each engine read."""

import json
import unicodedata
from dataclasses import dataclass, fields
from pathlib import Path


@dataclass(frozen=True)
class Reading:
    engine: str
    model_version: str
    milliseconds: int
    tokens: list[tuple[str, float]]
    entities: list[tuple[str, str]]
    regions: list[tuple[str, int, int, int, int]]

    @property
    def raw(self) -> str:
        return " ".join(word for word, _ in self.tokens)

    @property
    def text(self) -> str:
        return unicodedata.normalize("NFC", self.raw)

    @property
    def confidences(self) -> list[tuple[str, float]]:
        return [(unicodedata.normalize("NFC", word), sure) for word, sure in self.tokens]


@dataclass(frozen=True)
class Document:
    id: str
    text: str
    entities: list[tuple[str, str]]
    regions: list[tuple[str, int, int, int, int]]
    readings: list[Reading]


def read(path: str | Path) -> Document:
    data = json.loads(Path(path).read_bytes())
    engines = sorted(data["engines"].items())
    readings = [_filled(Reading, reading, engine=name) for name, reading in engines]
    return _filled(Document, data, readings=readings)


def _filled(kind: type, data: dict, **given):
    """A file needs only the fields that a score uses, and may have others."""
    return kind(**{field.name: data.get(field.name, ()) for field in fields(kind)} | given)


def read_all(folder: str) -> list[Document]:
    return [read(path) for path in sorted(Path(folder).glob("*.json"))]

"""A document's ground truth, and what each engine read."""

import json
import unicodedata
from dataclasses import dataclass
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
        return list(zip(self.text.split(), (sure for _, sure in self.tokens), strict=True))


@dataclass(frozen=True)
class Document:
    id: str
    text: str
    entities: list[tuple[str, str]]
    regions: list[tuple[str, int, int, int, int]]
    readings: list[Reading]


def read(path: str | Path) -> Document:
    data = json.loads(Path(path).read_bytes())
    readings = [Reading(name, **fields) for name, fields in sorted(data["engines"].items())]
    return Document(data["id"], data["text"], data["entities"], data["regions"], readings)


def read_all(folder: str) -> list[Document]:
    return [read(path) for path in sorted(Path(folder).glob("*.json"))]

"""What a reader should know first, in French and English."""

import pandas as pd

from .documents import read_all
from .table import measure, totals

WORDING = {
    "best": (
        "HIGH",
        "{engine} lit le mieux, avec {percent}\u00a0% d'erreurs.",
        "{engine} reads best, with {percent}% errors.",
    ),
    "hardest": (
        "MEDIUM",
        "{document} résiste le plus, avec {percent}\u00a0% d'erreurs.",
        "{document} is the hardest, with {percent}% errors.",
    ),
    "fastest": (
        "MEDIUM",
        "{engine} est le plus rapide, en {milliseconds}\u00a0ms.",
        "{engine} is the fastest, at {milliseconds} ms.",
    ),
    "flawless": ("LOW", "Lectures sans faute\u00a0: {count}.", "Flawless readings: {count}."),
}


def narrative(folder: str) -> dict:
    return {"facts": find(measure(read_all(folder)))}


def find(table: pd.DataFrame) -> list[dict]:
    engines, documents = totals(table, "engine"), totals(table, "document")
    times = engines.milliseconds
    return [
        _fact("best", engine=engines.cer.idxmin(), cer=engines.cer.min()),
        _fact("hardest", document=documents.cer.idxmax(), cer=documents.cer.max()),
        _fact("fastest", engine=times.idxmin(), milliseconds=int(times.min())),
        _fact("flawless", count=int(table.edits.eq(0).sum())),
    ]


def _fact(kind: str, **payload: str | float) -> dict:
    importance, french, english = WORDING[kind]
    percent = f"{100 * payload['cer']:.1f}" if "cer" in payload else ""
    text = {
        "en": english.format(**payload, percent=percent),
        "fr": french.format(**payload, percent=percent.replace(".", ",")),
    }
    return {"type": kind, "importance": importance, "payload": payload, "text": text}

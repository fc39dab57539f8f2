"""A folder of documents as one table, with a row for each engine and document."""

import jiwer
import pandas as pd

from .documents import Document

COUNTS = ["edits", "characters", "word_edits", "words", "milliseconds"]


def measure(documents: list[Document]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "document": document.id,
            "engine": reading.engine,
            "edits": _edits(jiwer.process_characters(document.text, reading.text)),
            "characters": len(document.text),
            "word_edits": _edits(jiwer.process_words(document.text, reading.text)),
            "words": len(document.text.split()),
            "milliseconds": reading.milliseconds,
        }
        for document in documents
        for reading in document.readings
    )


def totals(table: pd.DataFrame, by: str | list[str]) -> pd.DataFrame:
    # Integer sums and one division give the same bits on every machine; a mean of rates may not.
    sums = table.groupby(by)[COUNTS].sum()
    rates = sums.assign(cer=sums.edits / sums.characters, wer=sums.word_edits / sums.words)
    return rates[["cer", "wer", "milliseconds"]]


def _edits(aligned: jiwer.WordOutput | jiwer.CharacterOutput) -> int:
    return aligned.substitutions + aligned.deletions + aligned.insertions

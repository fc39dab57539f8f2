"""Scores of one document, for each engine."""

import math
import unicodedata
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, product
from statistics import fmean, geometric_mean

import jiwer

from .documents import Document, Reading, read

MODERN = str.maketrans({"ſ": "s", "ꝑ": "par", "ꝓ": "pro", "ꝯ": "con", "⁊": "et"})
BLOCK_STARTS, BLOCKS = (0x80, 0x100), ("basic_latin", "latin_1", "extended")


def text_metrics(path: str) -> dict:
    document = read(path)
    return {r.engine: _text_metrics(document.text, r) for r in document.readings}


def philology(path: str) -> dict:
    document = read(path)
    return {r.engine: _philology(document.text, r.text) for r in document.readings}


def structure(path: str) -> dict:
    document = read(path)
    return {r.engine: _structure(document, r) for r in document.readings}


def sidecar(path: str) -> list[dict]:
    return [
        {
            "tokens": [{"text": word, "confidence": sure} for word, sure in reading.confidences],
            "extractor": reading.engine,
            "model_version": reading.model_version,
        }
        for reading in read(path).readings
    ]


def _text_metrics(truth: str, reading: Reading) -> dict:
    text = reading.text
    words = jiwer.process_words(truth, text)
    return {
        "cer_raw": jiwer.cer(truth, reading.raw),
        "cer_nfc": jiwer.cer(truth, text),
        "cer_caseless": jiwer.cer(truth.lower(), text.lower()),
        "cer_diplomatic": jiwer.cer(truth.translate(MODERN), text.translate(MODERN)),
        "wer": words.wer,
        "mer": words.mer,
        "wil": words.wil,
        "bleu": _bleu(truth.split(), text.split()),
        "chrf": _chrf("".join(truth.split()), "".join(text.split())),
    }


def _shared(wanted: Iterable, found: Iterable) -> int:
    return (Counter(wanted) & Counter(found)).total()


def _recall(wanted: Sequence, found: Iterable) -> float:
    return _shared(wanted, found) / len(wanted) if wanted else 1.0


def _ngrams(items: Sequence, n: int) -> list[tuple]:
    return list(zip(*(items[start:] for start in range(n)), strict=False))


def _bleu(truth: list[str], words: list[str]) -> float:
    orders = [(_ngrams(truth, n), _ngrams(words, n)) for n in range(1, 5)]
    smoothed = [(_shared(wanted, found) + 1) / (len(found) + 1) for wanted, found in orders]
    return min(1, math.exp(1 - len(truth) / len(words))) * geometric_mean(smoothed)


def _chrf(truth: str, text: str) -> float:
    orders = [(_ngrams(truth, n), _ngrams(text, n)) for n in range(1, 7)]
    precision = fmean(_recall(found, wanted) for wanted, found in orders)
    recall = fmean(_recall(wanted, found) for wanted, found in orders)
    return 5 / (1 / precision + 4 / recall)


def _philology(truth: str, text: str) -> dict:
    aligned = jiwer.process_words(truth, text)
    misread = list(_substitutions(aligned))
    classes = Counter(case=0, diacritic=0, historical=0, other=0)
    classes.update(_error_class(*pair) for pair in misread)
    classes.update(omission=aligned.deletions, insertion=aligned.insertions)
    letters = (zip(a, b, strict=True) for a, b in misread if len(a) == len(b))
    confusions = Counter((a, b) for pairs in letters for a, b in pairs if a != b)
    expanded = [w.translate(MODERN) for w in truth.split() if len(w.translate(MODERN)) > len(w)]
    numerals = [word for word in truth.split() if set(word) <= set("IVXLCDM")]
    return {
        "mufi_coverage": _recall([char for char in truth if ord(char) in MODERN], text),
        "abbreviation_expansion_score": _recall(expanded, text.replace("ſ", "s").split()),
        "roman_numerals_accuracy": _recall(numerals, text.split()),
        "unicode_blocks_accuracy": {
            block: _recall(chars, text)
            for index, block in enumerate(BLOCKS)
            if (chars := [char for char in truth if bisect(BLOCK_STARTS, ord(char)) == index])
        },
        "confusion_matrix": {"entries": sorted([*pair, n] for pair, n in confusions.items())},
        "taxonomy": {f"error_class_{name}": count for name, count in classes.items()},
    }


def _substitutions(aligned: jiwer.WordOutput) -> Iterator[tuple[str, str]]:
    for chunk in aligned.alignments[0]:
        if chunk.type == "substitute":
            wanted = aligned.references[0][chunk.ref_start_idx : chunk.ref_end_idx]
            found = aligned.hypotheses[0][chunk.hyp_start_idx : chunk.hyp_end_idx]
            yield from zip(wanted, found, strict=True)


def _error_class(wanted: str, found: str) -> str:
    folds = {
        "case": str.lower,
        "diacritic": lambda word: [unicodedata.normalize("NFD", char)[0] for char in word],
        "historical": lambda word: word.translate(MODERN),
    }
    return next((name for name, fold in folds.items() if fold(wanted) == fold(found)), "other")


def _structure(document: Document, reading: Reading) -> dict:
    entities = [list(map(tuple, side.entities)) for side in (document, reading)]
    regions = document.regions, reading.regions
    steps = [list(pairwise(kind for kind, *_ in side)) for side in regions]
    named = _shared(*entities)
    placed = sum(a[0] == b[0] and _coincide(a[1:], b[1:]) for a, b in product(*regions))
    return {
        "ner": {
            "precision": named / max(len(reading.entities), 1),
            "recall": named / max(len(document.entities), 1),
            "f1": _f1(named, *entities),
        },
        "layout_f1": _f1(placed, *regions),
        "reading_order_f1": _f1(_shared(*steps), *steps),
    }


def _f1(hits: int, wanted: list, found: list) -> float:
    return 2 * hits / (len(wanted) + len(found)) if hits else 0.0


def _coincide(a: list[int], b: list[int]) -> bool:
    """Whether the boxes' intersection is at least half their union."""
    left, top, right, bottom = *map(max, a[:2], b[:2]), *map(min, a[2:], b[2:])
    overlap = _area(left, top, right, bottom) if left < right and top < bottom else 0
    return 2 * overlap >= _area(*a) + _area(*b) - overlap


def _area(left: int, top: int, right: int, bottom: int) -> int:
    return (right - left) * (bottom - top)

"""Made-up pairs of outputs. Each is equal under its rules but for the changes planted in it."""

import json
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ENGINES = ["tesseract", "pero", "kraken", "mistral", "azure"]
WORDS = "folio recto verso anno domini charte évêque abbaye ſeigneur paroisse".split()  # noqa: SIM905


@dataclass(frozen=True)
class Pair:
    legacy: Path
    rewrite: Path
    tolerances: Path


def _save(folder: Path, suffix: str, legacy: str, rewrite: str, rules: str = "") -> Pair:
    pair = Pair(folder / f"legacy.{suffix}", folder / f"rewrite.{suffix}", folder / "rules.toml")
    pair.legacy.write_text(legacy, "utf-8")
    pair.rewrite.write_text(rewrite, "utf-8")
    pair.tolerances.write_text(f"version = 1\n{rules}", "utf-8")
    return pair


def csv_pair(folder: Path, size: int, changes: int, rng: random.Random) -> Pair:
    """Shuffled rows, some with one changed cell."""
    rows = [
        [
            f"doc{number:08d}",
            rng.choice(ENGINES),
            *(f"{rng.random():.6f}" for _ in range(4)),
            str(rng.randrange(5000)),
            '"' + ", ".join(rng.sample(WORDS, 2)) + '"',
        ]
        for number in range(size)
    ]

    def text() -> str:
        return "doc,engine,cer,wer,mer,wil,chars,note\n" + "".join(",".join(r) + "\n" for r in rows)

    legacy = text()
    rng.shuffle(rows)
    for row in rng.sample(rows, changes):
        row[2] = f"{float(row[2]) + 0.01:.6f}"
    return _save(folder, "csv", legacy, text(), '[[rule]]\nkey = ["doc"]\n')


def json_pair(folder: Path, size: int, changes: int, rng: random.Random) -> Pair:
    """Another key order, float noise on every `bleu`, and some changed `cer` values."""
    metrics = [{name: rng.random() for name in ("cer", "wer", "bleu", "chrf")} for _ in range(size)]
    documents = [
        {
            "id": f"doc{number:08d}",
            "engine": rng.choice(ENGINES),
            "metrics": metrics[number],
            "tokens": [
                {"text": rng.choice(WORDS), "confidence": rng.randrange(101) / 100}
                for _ in range(4)
            ],
        }
        for number in range(size)
    ]
    legacy = json.dumps({"documents": documents}, ensure_ascii=False)
    for each in metrics:
        each["bleu"] += 1e-12
    for each in rng.sample(metrics, changes):
        each["cer"] += 0.002
    rewrite = json.dumps({"documents": documents}, ensure_ascii=False, sort_keys=True)
    rules = '[[rule]]\npath = ["bleu", "chrf"]\nepsilon = 1e-9\nwhy = "float noise"\n'
    return _save(folder, "json", legacy, rewrite, rules)


def html_pair(folder: Path, size: int, changes: int, rng: random.Random) -> Pair:
    """A re-indented table with one row inserted near the top, and some changed cells."""
    rows = [
        [f"doc{number:08d}", rng.choice(ENGINES), f"{rng.random():.4f}", rng.choice(WORDS)]
        for number in range(size)
    ]

    def page(gap: str) -> str:
        body = gap.join(
            f'<tr class="row" data-doc="{row[0]}">'
            + "".join(f"{gap}<td>{cell}</td>" for cell in row)
            + "</tr>"
            for row in rows
        )
        return (
            '<!DOCTYPE html><html><head><meta charset="utf-8"/><title>Report</title></head>'
            f"<body><table><tbody>{body}</tbody></table></body></html>"
        )

    legacy = page("")
    for row in rng.sample(rows, changes - 1):
        row[2] = "n/a"
    rows.insert(3, ["added", "pero", "0.0000", "folio"])
    return _save(folder, "html", legacy, page("\n  "))


def set_pair(folder: Path, size: int, changes: int, rng: random.Random) -> Pair:
    """Shuffled rows with no key, every number moved within ε, and one in some rows moved far."""
    rows: list[list[Any]] = [
        [rng.choice(ENGINES), rng.random(), rng.random(), rng.random()] for _ in range(size)
    ]
    moved = [[row[0], *(x + rng.uniform(-9e-7, 9e-7) for x in row[1:])] for row in rows]
    rng.shuffle(moved)
    for row in rng.sample(moved, changes):
        row[1] = 2 + rng.random()
    legacy, rewrite = (
        json.dumps([dict(zip(("engine", "cer", "wer", "mer"), row, strict=True)) for row in side])
        for side in (rows, moved)
    )
    rules = '[[rule]]\npath = "$"\ncompare = "set"\nepsilon = 1e-6\nwhy = "float noise"\n'
    return _save(folder, "json", legacy, rewrite, rules)

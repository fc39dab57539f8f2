"""Statistics and calibration over a folder of documents."""

import json
import warnings
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from lxml import etree
from lxml.builder import ElementMaker
from scipy import stats
from scipy.cluster.hierarchy import fclusterdata

from .documents import Document, read_all
from .table import measure, totals

SVG = "http://www.w3.org/2000/svg"


def write_all(folder: str, out: str, seed: int) -> None:
    documents = read_all(folder)
    scores = totals(measure(documents), ["document", "engine"])
    cer = scores.cer.unstack()
    ranks = cer.rank(axis="columns").mean().to_numpy()
    engines = len(ranks)
    error = np.sqrt(engines * (engines + 1) / (12 * len(cer)))
    spread = stats.studentized_range(engines, np.inf)
    pairs = {f"{a}-{b}": (cer[a], cer[b]) for a, b in combinations(cer, 2)}
    friedman = stats.friedmanchisquare(*cer.to_numpy().T)
    labels = fclusterdata(cer.to_numpy(), 0.04, criterion="distance", method="single")
    results = {
        "wilcoxon": {name: {"p_value": _wilcoxon(*pair)} for name, pair in pairs.items()},
        "friedman": {"chi2": friedman.statistic, "p_value": friedman.pvalue},
        "nemenyi": spread.sf(abs(ranks[:, None] - ranks) / error).tolist(),
        "pearson": {name: stats.pearsonr(*pair).statistic for name, pair in pairs.items()},
        "spearman": {name: stats.spearmanr(*pair).statistic for name, pair in pairs.items()},
        "bootstrap": {engine: _bootstrap(cer[engine].to_numpy(), seed) for engine in cer},
        "pareto_front": _pareto_front(scores.groupby("engine").mean()),
        "clusters": dict(zip(cer.index, labels.tolist(), strict=True)),
    }
    diagram = _diagram(dict(zip(cer, ranks, strict=True)), spread.ppf(0.95) * error)
    Path(out, "stats.json").write_text(json.dumps(results, indent=2))
    Path(out, "calibration.json").write_text(json.dumps(_calibration(documents), indent=2))
    Path(out, "critical_difference.svg").write_bytes(diagram)


def _wilcoxon(first: pd.Series, second: pd.Series) -> float:
    """By the normal approximation at any size, as legacy does. SciPy 1.13 warns of small ones."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sample size too small")
        return stats.wilcoxon(first, second, method="approx").pvalue


def _bootstrap(values: np.ndarray, seed: int) -> list[float]:
    # Seeded with a list, RandomState draws what random.Random(seed) draws, in every NumPy release.
    draws = np.random.RandomState([seed]).random_sample((1000, len(values)))
    means = values[(draws * len(values)).astype(int)].mean(axis=1)
    return np.percentile(means, [2.5, 97.5]).tolist()


def _pareto_front(means: pd.DataFrame) -> list[str]:
    errors = means.sort_values(["milliseconds", "cer"]).cer
    return list(errors.cummin().drop_duplicates().index)


def _calibration(documents: list[Document]) -> dict:
    tokens = pd.DataFrame(
        {"engine": reading.engine, "confidence": sure, "right": word in document.text.split()}
        for document in documents
        for reading in document.readings
        for word, sure in reading.confidences
    )
    return {engine: _reliability(rows) for engine, rows in tokens.groupby("engine")}


def _reliability(tokens: pd.DataFrame) -> dict:
    bins = tokens.groupby((tokens.confidence * 10).astype(int).clip(upper=9)).agg(
        tokens=("right", "size"), confidence=("confidence", "mean"), accuracy=("right", "mean")
    )
    gaps = (bins.confidence - bins.accuracy).abs()
    return {
        "ece": np.average(gaps, weights=bins.tokens),
        "mce": gaps.max(),
        "reliability": [
            {
                "bin": {"lower": tenth / 10, "upper": (tenth + 1) / 10, "count": count},
                "confidence": confidence,
                "accuracy": accuracy,
            }
            for tenth, count, confidence, accuracy in bins.itertuples()
        ],
    }


def _diagram(ranks: dict[str, float], critical: float) -> bytes:
    make = ElementMaker(namespace=SVG, nsmap={None: SVG})
    scale = 360 / (len(ranks) - 1)
    svg = make.svg(
        make.path(id="axis", d="M 60 40 H 420", stroke="black"),
        make.path(id="critical", d=f"M 60 20 h {critical * scale:.5f}", stroke="red"),
        viewBox="0 0 480 140",
    )
    for row, (engine, rank) in enumerate(ranks.items()):
        x = f"{60 + (rank - 1) * scale:.5f}"
        svg.extend(
            [make.circle(cx=x, cy="40", r="3"), make.text(engine, x=x, y=f"{60 + 20 * row}")]
        )
    return etree.tostring(svg)

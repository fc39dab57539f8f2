"""Statistics over a folder of documents, worked out from the textbook formulas."""
# ruff: noqa: UP031

import json
import math
import os
import random

from ocr_metrics import distance, load, nfc, text_of


def load_folder(folder):
    return [load(os.path.join(folder, name)) for name in sorted(os.listdir(folder))]


def edits(doc, engine):
    return distance(doc["text"], nfc(text_of(doc["engines"][engine])))


def mean(values):
    return sum(values) / len(values)


def ranks(values):
    return [len([1 for w in values if w < v]) + (values.count(v) + 1) / 2 for v in values]


def ties(values):
    return sum([values.count(v) ** 3 - values.count(v) for v in set(values)])


def normal_cdf(z):
    return math.erfc(-z / math.sqrt(2)) / 2


def chi2_tail(x, df):
    if df == 1:
        return 2 * normal_cdf(-math.sqrt(x))
    if df == 2:
        return math.exp(-x / 2)
    return chi2_tail(x, df - 2) + (x / 2) ** (df / 2 - 1) * math.exp(-x / 2) / math.gamma(df / 2)


def range_tail(q, k):
    """The chance that k normal values span more than q."""
    area = 0.0
    for step in range(-90, 91):
        z = step / 10
        area += math.exp(-z * z / 2) * (normal_cdf(z + q) - normal_cdf(z)) ** (k - 1) / 10
    return 1 - k * area / math.sqrt(2 * math.pi)


def range_critical(k):
    low, high = 0.0, 10.0
    while high - low > 1e-10:
        middle = (low + high) / 2
        if range_tail(middle, k) > 0.05:
            low = middle
        else:
            high = middle
    return low


def wilcoxon(a, b):
    deltas = [a[i] - b[i] for i in range(len(a)) if a[i] != b[i]]
    sizes = [abs(d) for d in deltas]
    n = len(deltas)
    plus = sum([rank for i, rank in enumerate(ranks(sizes)) if deltas[i] > 0])
    variance = n * (n + 1) * (2 * n + 1) / 24 - ties(sizes) / 48
    return 2 * normal_cdf(-abs(plus - n * (n + 1) / 4) / math.sqrt(variance))


def friedman(rows, mean_ranks):
    n, k = len(rows), len(mean_ranks)
    chi2 = 12 * n / (k * (k + 1)) * sum([(r - (k + 1) / 2) ** 2 for r in mean_ranks])
    chi2 /= 1 - sum([ties(row) for row in rows]) / (n * k * (k * k - 1))
    return {"chi2": chi2, "p_value": chi2_tail(chi2, k - 1)}


def pearson(a, b):
    a = [x - mean(a) for x in a]
    b = [y - mean(b) for y in b]
    products = [a[i] * b[i] for i in range(len(a))]
    return sum(products) / math.sqrt(sum([x * x for x in a]) * sum([y * y for y in b]))


def bootstrap(values, seed):
    rng = random.Random(seed)
    means = []
    for _ in range(1000):
        means.append(mean([values[int(rng.random() * len(values))] for _ in values]))
    means.sort()
    return [means[25], means[974]]


def pareto(points):
    front = []
    for name, (error, time) in points.items():
        if not [
            1 for p in points.values() if p != (error, time) and p[0] <= error and p[1] <= time
        ]:
            front.append(name)
    return front


def clusters(rows):
    """Documents are together when a chain of near error profiles links them."""
    labels = list(range(len(rows)))
    for i in range(len(rows)):
        for j in range(i):
            if math.dist(rows[i], rows[j]) <= 0.04:
                labels = [labels[j] if label == labels[i] else label for label in labels]
    return labels


def calibration(docs, engine):
    bins = {}
    for doc in docs:
        for word, sure in doc["engines"][engine]["tokens"]:
            right = nfc(word) in doc["text"].split()
            bins.setdefault(min(int(sure * 10), 9), []).append((sure, right))
    reliability = []
    weighted = worst = total = 0
    for number, tokens in sorted(bins.items()):
        confidence = mean([token[0] for token in tokens])
        accuracy = mean([token[1] for token in tokens])
        place = {"lower": number / 10, "upper": (number + 1) / 10, "count": len(tokens)}
        reliability.append({"bin": place, "confidence": confidence, "accuracy": accuracy})
        weighted += len(tokens) * abs(confidence - accuracy)
        worst = max(worst, abs(confidence - accuracy))
        total += len(tokens)
    return {"ece": weighted / total, "mce": worst, "reliability": reliability}


def diagram(engines, mean_ranks, critical):
    scale = 360 / (len(engines) - 1)
    svg = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 480 140">\n'
    svg += '  <path id="axis" d="M60,40 H420" stroke="black"/>\n'
    svg += '  <path id="critical" d="M60,20 h%.3f" stroke="red"/>\n' % (critical * scale)
    for i, engine in enumerate(engines):
        x = 60 + (mean_ranks[i] - 1) * scale
        svg += '  <circle cx="%.3f" cy="40" r="3"/>\n' % x
        svg += '  <text x="%.3f" y="%d">%s</text>\n' % (x, 60 + 20 * i, engine)
    return svg + "</svg>\n"


def write_all(folder, out, seed):
    docs = load_folder(folder)
    engines = sorted(docs[0]["engines"])
    k = len(engines)
    rows = [[edits(doc, e) / len(doc["text"]) for e in engines] for doc in docs]
    cers = {e: [row[i] for row in rows] for i, e in enumerate(engines)}
    times = {e: mean([doc["engines"][e]["milliseconds"] for doc in docs]) for e in engines}
    mean_ranks = [mean([ranks(row)[i] for row in rows]) for i in range(k)]
    error = math.sqrt(k * (k + 1) / (12 * len(docs)))
    pairs = [(a, b) for a in engines for b in engines if a < b]
    labels = clusters(rows)
    stats = {
        "wilcoxon": {a + "-" + b: {"p_value": wilcoxon(cers[a], cers[b])} for a, b in pairs},
        "friedman": friedman(rows, mean_ranks),
        "nemenyi": [[range_tail(abs(a - b) / error, k) for b in mean_ranks] for a in mean_ranks],
        "pearson": {a + "-" + b: pearson(cers[a], cers[b]) for a, b in pairs},
        "spearman": {a + "-" + b: pearson(ranks(cers[a]), ranks(cers[b])) for a, b in pairs},
        "bootstrap": {e: bootstrap(cers[e], seed) for e in engines},
        "pareto_front": pareto({e: (mean(cers[e]), times[e]) for e in engines}),
        "clusters": {doc["id"]: labels[i] for i, doc in enumerate(docs)},
    }
    files = {
        "stats.json": json.dumps(stats),
        "calibration.json": json.dumps({e: calibration(docs, e) for e in engines}),
        "critical_difference.svg": diagram(engines, mean_ranks, range_critical(k) * error),
    }
    for name in files:
        with open(os.path.join(out, name), "w", encoding="utf-8") as f:
            f.write(files[name])

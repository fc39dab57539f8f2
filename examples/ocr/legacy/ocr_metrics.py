"""Scores of one document. A token is [word, confidence]; a region is [kind, x0, y0, x1, y1]."""

import json
import math
import re
import unicodedata

ABBREVIATIONS = {"ꝑ": "par", "ꝓ": "pro", "ꝯ": "con", "⁊": "et"}
MUFI = "ſꝑꝓꝯ⁊"
ERROR_CLASSES = ["case", "diacritic", "historical", "other", "omission", "insertion"]


def load(path):
    with open(path, encoding="utf-8") as f:
        return json.load(f)


def nfc(text):
    return unicodedata.normalize("NFC", text)


def text_of(reading):
    return " ".join([token[0] for token in reading["tokens"]])


def modernise(text):
    text = text.replace("ſ", "s")
    for sign in ABBREVIATIONS:
        text = text.replace(sign, ABBREVIATIONS[sign])
    return text


def ratio(part, whole):
    if whole == 0:
        return 1.0
    return part / whole


def align(a, b):
    """A cheapest edit script, as pairs; None stands for a gap."""
    cost = [list(range(len(b) + 1))]
    for i in range(len(a)):
        row = [i + 1]
        for j in range(len(b)):
            row.append(min(cost[i][j] + (a[i] != b[j]), cost[i][j + 1] + 1, row[j] + 1))
        cost.append(row)
    pairs = []
    i, j = len(a), len(b)
    while i or j:
        if i and j and cost[i][j] == cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]):
            i, j = i - 1, j - 1
            pairs.append((a[i], b[j]))
        elif i and cost[i][j] == cost[i - 1][j] + 1:
            i = i - 1
            pairs.append((a[i], None))
        else:
            j = j - 1
            pairs.append((None, b[j]))
    pairs.reverse()
    return pairs


def distance(a, b):
    return len([1 for x, y in align(a, b) if x != y])


def cer(a, b):
    return distance(a, b) / len(a)


def common(a, b):
    """How many items of a are in b, using each of b's once."""
    left = list(b)
    for item in a:
        if item in left:
            left.remove(item)
    return len(b) - len(left)


def grams(items, n):
    return [items[i : i + n] for i in range(len(items) - n + 1)]


def bleu(ref, hyp):
    total = 0.0
    for n in range(1, 5):
        total += math.log((common(grams(ref, n), grams(hyp, n)) + 1) / (len(grams(hyp, n)) + 1))
    return math.exp(total / 4 + min(0, 1 - len(ref) / len(hyp)))


def chrf(ref, hyp):
    p = r = 0.0
    for n in range(1, 7):
        hits = common(grams(ref, n), grams(hyp, n))
        p += hits / len(grams(hyp, n)) / 6
        r += hits / len(grams(ref, n)) / 6
    return 5 * p * r / (4 * p + r)


def text_metrics(path):
    doc = load(path)
    ref = doc["text"]
    result = {}
    for name, reading in doc["engines"].items():
        raw = text_of(reading)
        hyp = nfc(raw)
        ref_words, hyp_words = ref.split(), hyp.split()
        pairs = align(ref_words, hyp_words)
        errors = distance(ref_words, hyp_words)
        hits = len(pairs) - errors
        result[name] = {
            "cer_raw": cer(ref, raw),
            "cer_nfc": cer(ref, hyp),
            "cer_caseless": cer(ref.lower(), hyp.lower()),
            "cer_diplomatic": cer(modernise(ref), modernise(hyp)),
            "wer": errors / len(ref_words),
            "mer": errors / len(pairs),
            "wil": 1 - (hits / len(ref_words)) * (hits / len(hyp_words)),
            "bleu": bleu(ref_words, hyp_words),
            "chrf": chrf(ref.replace(" ", ""), hyp.replace(" ", "")),
        }
    return result


def unaccented(word):
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))


def error_class(a, b):
    if a is None:
        return "insertion"
    if b is None:
        return "omission"
    if a.lower() == b.lower():
        return "case"
    if unaccented(a) == unaccented(b):
        return "diacritic"
    if modernise(a) == modernise(b):
        return "historical"
    return "other"


def block(char):
    if ord(char) < 0x80:
        return "basic_latin"
    if ord(char) < 0x100:
        return "latin_1"
    return "extended"


def kept(wanted, found):
    return ratio(common(wanted, found), len(wanted))


def philology(path):
    doc = load(path)
    ref = doc["text"]
    numerals = [w for w in ref.split() if re.match("[IVXLCDM]+$", w)]
    expansions = [modernise(w) for w in ref.split() if set(w) & set(ABBREVIATIONS)]
    result = {}
    for name, reading in doc["engines"].items():
        hyp = nfc(text_of(reading))
        taxonomy = {"error_class_" + kind: 0 for kind in ERROR_CLASSES}
        confusions = {}
        for a, b in align(ref.split(), hyp.split()):
            if a != b:
                taxonomy["error_class_" + error_class(a, b)] += 1
            if a and b and len(a) == len(b):
                for i in range(len(a)):
                    if a[i] != b[i]:
                        confusions[a[i], b[i]] = confusions.get((a[i], b[i]), 0) + 1
        blocks = {}
        for char in ref:
            blocks.setdefault(block(char), []).append(char)
        result[name] = {
            "mufi_coverage": kept([c for c in ref if c in MUFI], hyp),
            "abbreviation_expansion_score": kept(expansions, hyp.replace("ſ", "s").split()),
            "roman_numerals_accuracy": kept(numerals, hyp.split()),
            "unicode_blocks_accuracy": {b: kept(blocks[b], hyp) for b in blocks},
            "confusion_matrix": {
                "entries": [[a, b, confusions[a, b]] for a, b in sorted(confusions)]
            },
            "taxonomy": taxonomy,
        }
    return result


def scores(hits, wanted, found):
    if hits == 0:
        return {"precision": 0.0, "recall": 0.0, "f1": 0.0}
    p = hits / len(found)
    r = hits / len(wanted)
    return {"precision": p, "recall": r, "f1": 2 * p * r / (p + r)}


def same_region(a, b):
    """Of one kind, with an intersection of at least half the union."""
    width = max(0, min(a[3], b[3]) - max(a[1], b[1]))
    height = max(0, min(a[4], b[4]) - max(a[2], b[2]))
    union = (a[3] - a[1]) * (a[4] - a[2]) + (b[3] - b[1]) * (b[4] - b[2]) - width * height
    return a[0] == b[0] and 2 * width * height >= union


def structure(path):
    doc = load(path)
    ref_steps = grams([region[0] for region in doc["regions"]], 2)
    result = {}
    for name, reading in doc["engines"].items():
        named = common(doc["entities"], reading["entities"])
        placed = len([1 for a in doc["regions"] for b in reading["regions"] if same_region(a, b)])
        steps = grams([region[0] for region in reading["regions"]], 2)
        result[name] = {
            "ner": scores(named, doc["entities"], reading["entities"]),
            "layout_f1": scores(placed, doc["regions"], reading["regions"])["f1"],
            "reading_order_f1": scores(common(ref_steps, steps), ref_steps, steps)["f1"],
        }
    return result


def sidecar(path):
    result = []
    for name, reading in sorted(load(path)["engines"].items()):
        tokens = [{"text": nfc(word), "confidence": sure} for word, sure in reading["tokens"]]
        result.append(
            {"extractor": name, "model_version": reading["model_version"], "tokens": tokens}
        )
    return result

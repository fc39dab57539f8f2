"""Narrative facts and reports. Usage: ocr_report.py html|csv|json FOLDER"""
# ruff: noqa: UP031

import json
import sys
from html import escape

from ocr_metrics import distance, nfc, text_of
from ocr_stats import edits, load_folder


def measure(docs):
    rows = []
    for doc in docs:
        for engine, reading in sorted(doc["engines"].items()):
            row = {"document": doc["id"], "engine": engine, "text": doc["text"]}
            row["edits"] = edits(doc, engine)
            row["word_edits"] = distance(doc["text"].split(), nfc(text_of(reading)).split())
            row["milliseconds"] = reading["milliseconds"]
            rows.append(row)
    return rows


def total(rows):
    return {
        "cer": sum([r["edits"] for r in rows]) / sum([len(r["text"]) for r in rows]),
        "wer": sum([r["word_edits"] for r in rows]) / sum([len(r["text"].split()) for r in rows]),
        "milliseconds": sum([r["milliseconds"] for r in rows]),
    }


def totals(rows, field):
    names = sorted({row[field] for row in rows})
    return {name: total([row for row in rows if row[field] == name]) for name in names}


def fact(kind, importance, payload, fr, en):
    text = {"fr": fr.replace(".", ",") + ".", "en": en + "."}
    return {"type": kind, "importance": importance, "payload": payload, "text": text}


def find_facts(rows):
    engines = totals(rows, "engine")
    docs = totals(rows, "document")
    facts = []

    best = min(engines, key=lambda e: engines[e]["cer"])
    values = (best, 100 * engines[best]["cer"])
    fr = "%s lit le mieux, avec %.1f\u00a0%% d'erreurs" % values
    en = "%s reads best, with %.1f%% errors" % values
    facts.append(fact("best", "HIGH", {"engine": best, "cer": engines[best]["cer"]}, fr, en))

    fastest = min(engines, key=lambda e: engines[e]["milliseconds"])
    time = engines[fastest]["milliseconds"]
    fr = "%s est le plus rapide, en %d\u00a0ms" % (fastest, time)
    en = "%s is the fastest, at %d ms" % (fastest, time)
    facts.append(fact("fastest", "MEDIUM", {"engine": fastest, "milliseconds": time}, fr, en))

    hardest = max(docs, key=lambda d: docs[d]["cer"])
    values = (hardest, 100 * docs[hardest]["cer"])
    fr = "%s résiste le plus, avec %.1f\u00a0%% d'erreurs" % values
    en = "%s is the hardest, with %.1f%% errors" % values
    payload = {"document": hardest, "cer": docs[hardest]["cer"]}
    facts.append(fact("hardest", "MEDIUM", payload, fr, en))

    count = len([row for row in rows if row["edits"] == 0])
    fr = "Lectures sans faute\u00a0: %d" % count
    en = "Flawless readings: %d" % count
    facts.append(fact("flawless", "LOW", {"count": count}, fr, en))
    return facts


def narrative(folder):
    return {"facts": find_facts(measure(load_folder(folder)))}


def html_table(field, rows):
    out = '  <section id="%ss" aria-label="By %s">\n' % (field, field)
    out += "    <h2>By %s</h2>\n" % field
    out += '    <table border="1" class="scores sortable">\n'
    out += "      <tr><th>Name</th><th>CER</th><th>WER</th></tr>\n"
    for name, score in totals(rows, field).items():
        out += '      <tr data-name="%s">\n' % escape(name)
        out += "        <th>%s</th>\n" % escape(name)
        out += '        <td align="right">%.4f</td>\n' % score["cer"]
        out += '        <td align="right">%.4f</td>\n' % score["wer"]
        out += "      </tr>\n"
    return out + "    </table>\n  </section>\n"


def html_report(rows):
    out = '<!DOCTYPE html>\n<html lang="en">\n'
    out += '<head><meta charset="utf-8"><title>OCR benchmark</title></head>\n'
    out += "<body>\n  <h1>OCR benchmark</h1>\n"
    out += '  <section id="summary" aria-label="Summary">\n'
    for item in find_facts(rows):
        out += '    <p class="%s" data-fact="%s">' % (item["importance"].lower(), item["type"])
        out += escape(item["text"]["en"]) + "</p>\n"
    out += "  </section>\n"
    return out + html_table("engine", rows) + html_table("document", rows) + "</body>\n</html>\n"


def csv_report(rows):
    out = "document,engine,cer,wer,milliseconds\r\n"
    for row in rows:
        out += '"%(document)s","%(engine)s",' % row
        out += "%(cer).6f,%(wer).6f,%(milliseconds)d\r\n" % total([row])
    return out


def json_report(rows):
    report = {"engines": totals(rows, "engine"), "documents": totals(rows, "document")}
    for row in rows:
        report["documents"][row["document"]]["text"] = row["text"]
    return json.dumps(report, sort_keys=True, indent=2, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    render = {"html": html_report, "csv": csv_report, "json": json_report}[sys.argv[1]]
    sys.stdout.buffer.write(render(measure(load_folder(sys.argv[2]))).encode("utf-8"))

"""The three reports on a folder of documents."""

import json

import pandas as pd
from lxml import html
from lxml.html.builder import E

from . import facts
from .documents import read_all
from .table import measure, totals


def as_html(folder: str) -> str:
    table = measure(read_all(folder))
    summary = [
        E.p(fact["text"]["en"], {"data-fact": fact["type"], "class": fact["importance"].lower()})
        for fact in sorted(facts.find(table), key=_reading_order)
    ]
    page = E.html(
        E.head(E.meta(charset="utf-8"), E.title("OCR benchmark")),
        E.body(
            E.h1("OCR benchmark"),
            E.section({"aria-label": "Summary"}, *summary, id="summary"),
            _scores(table, "engine"),
            _scores(table, "document"),
        ),
        lang="en",
    )
    return html.tostring(page, doctype="<!doctype html>", encoding="unicode")


def as_csv(folder: str) -> str:
    scores = totals(measure(read_all(folder)), ["engine", "document"])
    return scores.swaplevel().to_csv(float_format="%.6f")


def as_json(folder: str) -> str:
    documents = read_all(folder)
    table = measure(documents)
    texts = pd.Series({document.id: document.text for document in documents})
    report = {
        "documents": totals(table, "document").assign(text=texts).to_dict("index"),
        "engines": totals(table, "engine").to_dict("index"),
    }
    return json.dumps(report, ensure_ascii=False, indent=2, sort_keys=True) + "\n"


def _reading_order(fact: dict) -> tuple[int, str]:
    return ["HIGH", "MEDIUM", "LOW"].index(fact["importance"]), fact["type"]


def _scores(table: pd.DataFrame, by: str) -> html.HtmlElement:
    rows = [
        E.tr({"data-name": name}, E.th(name), E.td(f"{cer:.4f}"), E.td(f"{wer:.4f}"))
        for name, cer, wer, _ in totals(table, by).itertuples()
    ]
    header = E.tr(E.th("Name"), E.th("CER"), E.th("WER"))
    return E.section(
        {"aria-label": f"By {by}", "id": f"{by}s"},
        E.h2(f"By {by}"),
        E.table({"class": "sortable scores"}, E.tbody(header, *rows)),
    )

"""A run as one page that needs no network, and stays small however large the run is."""

import base64
import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from harness.formats import drawable
from harness.model import CaseResult, Cause, Picture, Verdict
from harness.report import causes, drift, phrases, printed, tables, words
from harness.report.columns import shortened_path
from harness.report.histogram import histogram, worth_plotting
from harness.report.page_cases import CaseList, ListedCase, example_of
from harness.report.side_by_side import shrink_command
from harness.report.text import caveats, next_steps
from harness.triage.drift import find_drift, timings
from harness.verdict import Group, Problem, Run, TableTotal
from harness.wording import CI_COMMAND, counted, legible, number, shortened

_FOLDER = Path(__file__).with_name("html")
_TEMPLATES = ("parts", "causes", "cases", "tables", "details")
_LONGEST_TEXT = 4000
_MOST_CAUSES = 100
_MOST_CASES = 500
_MOST_ROWS = 200
_MOST_TABLES = 12
_MOST_COLUMNS = 50
# With 3 MB of pictures and eight small parts, these come to under 10 MB.
_CAUSE_BYTES = 1_000_000
_CASE_BYTES = 2_800_000
_NAME_BYTES = 1_800_000
_SMALL_BYTES = 150_000
_PICTURES_GO_HERE = Markup("<!-- pictures -->")
_TONES = {
    Verdict.CANONICAL_DIVERGENCE: "differs",
    Verdict.NON_DETERMINISTIC: "unstable",
    Verdict.INCONCLUSIVE_TOOLING: "inconclusive",
    Verdict.FIDELITY_OK: "matches",
}


class Section(NamedTuple):
    """As many items of a list as fit, rendered."""

    html: Markup
    shown: int
    left_out: int


def write(run: Run, stream: BinaryIO, reasons: Mapping[str, str] | None = None) -> None:
    """`reasons` gives each rule's `why`, for a comparison, which has no provenance to hold them."""
    page = _Page(run, run.provenance.reasons if run.provenance else reasons or {}).render()
    # The page may be written to a CI log. A browser reads the character reference as the same text.
    page = CI_COMMAND.sub(lambda found: f"{found[0][:-1]}&#{ord(found[0][-1])};", page)
    stream.write(page.encode())


class _Page:
    def __init__(self, run: Run, reasons: Mapping[str, str]) -> None:
        self._run, self._summary = run, run.summary
        self._environment = _environment()
        self._environment.globals |= {"run": run, "summary": run.summary, "reasons": reasons}
        self._macros: dict[str, Any] = {
            name: self._environment.get_template(f"{name}.html").module for name in _TEMPLATES
        }
        self._causes, self._list = run.summary.ranked, CaseList(run)
        self._listed = self._render_cases()

    def render(self) -> str:
        run, details, drifts = self._run, self._macros["details"], find_drift(self._run)
        records = run.provenance.suites if run.provenance else {}
        style, script = (
            (_FOLDER / name).read_text("utf-8") for name in ("report.css", "report.js")
        )
        allowed = [(s, a) for s in self._summary.verdicts for a in self._summary.allowances(s)]
        allowed.sort(key=lambda each: -each[1].share)
        ranked = map(self._cause, range(len(self._causes)))
        return self._environment.get_template("page.html").render(
            style=Markup(style),
            script=Markup(script),
            policy=_policy(script),
            verdicts=sum(self._summary.verdicts.values(), Counter[Verdict]()),
            tables=_rows(self._table_total, self._summary.tables.of(), _MOST_TABLES),
            cases=self._cases(),
            names=self._names(),
            causes=_fit(ranked, len(self._causes), _CAUSE_BYTES, _MOST_CAUSES),
            open_groups=sum(not _is_accepted(cause) for cause in self._causes),
            notices=_rows(details.notice, [*run.notices, *caveats(run)]),
            suites=_rows(details.suite, self._suites()),
            leaning=sum(each.biased for each in drifts),
            plots=_rows(details.plot, worth_plotting(drifts)),
            drifts=_rows(details.moved, drifts),
            slow=[timing for timing in timings(run) if timing.slow][:10],
            allowances=_rows(details.allowed, allowed),
            exceptions=self._exceptions(),
            origins=_rows(details.origin, list(records.items())),
        )

    def _table_total(self, total: TableTotal) -> Markup:
        suite = total.suite if self._run.provenance else ""
        return Markup(self._macros["tables"].figures(tables.of_total(total, _MOST_COLUMNS), suite))

    def _suites(self) -> list[tuple[str, object, bool]]:
        """Each suite by phase, with that phase and whether it is the first in it."""
        records = self._run.provenance.suites if self._run.provenance else {}
        phases: dict[object, list[str]] = {}
        for name in self._summary.verdicts:
            phases.setdefault(records[name].phase if name in records else None, []).append(name)
        return [
            (name, phase, name == names[0]) for phase, names in phases.items() for name in names
        ]

    def _exceptions(self) -> Section:
        row = self._macros["details"].exception
        if self._run.folder is None:
            return _rows(row, [])
        from harness.waivers import read_ledger, utc_today

        entries = read_ledger(self._run.folder.parents[2]).values()
        open_first = sorted(entries, key=lambda entry: entry.status != "open")
        return _rows(partial(row, today=utc_today()), open_first)

    def _cause(self, number: int) -> Markup:
        cause, macros = self._causes[number], self._macros["causes"]
        example, scene = self._list.examples.get(number), self._list.scenes.get(number)
        position = example.position if example and example.position in self._listed else None
        if isinstance(cause, Problem):
            return Markup(macros.problem(cause, number, position))
        shown = scene and scene.entry.position in self._listed
        shown = shown and scene and scene.number in scene.entry.scenes_shown
        return Markup(macros.group(cause, number, position, scene if shown else None))

    def _render_cases(self) -> dict[int, Markup]:
        """Those that fit, by position."""
        chosen = {entry.position: entry for entry in self._list.entries[:_MOST_CASES]}
        self._list.choose_scenes(list(chosen.values()))
        results = (result for result in self._run.cases if result.position in chosen)
        rendered = {
            result.position: (self._case(result, entry), self._pictures(result, entry))
            for result in islice(results, len(chosen))
            for entry in [chosen[result.position]]
        }
        fitting = _fit((rendered[at][0] for at in chosen), len(chosen), _CASE_BYTES, _MOST_CASES)
        return {
            at: rendered[at][0].replace(_PICTURES_GO_HERE, rendered[at][1])
            for at in sorted(islice(chosen, fitting.shown))
        }

    def _cases(self) -> Section:
        shown = len(self._listed)
        return Section(Markup().join(self._listed.values()), shown, len(self._list.entries) - shown)

    def _case(self, result: CaseResult, entry: ListedCase) -> Markup:
        macros, alone = self._macros["cases"], len(self._list.entries) == 1
        room, most = (1_250_000, 1000) if alone else (50_000, 25)
        lists = []
        for differences, cause in (
            (result.differences, result.cause),
            (result.stable_differences, Cause.LOGIC_FIDELITY_GAP),
        ):
            open_first = sorted(differences, key=lambda found: bool(found.issue))
            rows = (macros.difference(found, cause) for found in open_first)
            lists.append(_fit(rows, sum(found.count for found in differences), room, most))
        return Markup(macros.case(result, _cause_numbers(entry), lists, _PICTURES_GO_HERE, alone))

    def _pictures(self, result: CaseResult, entry: ListedCase) -> Markup:
        shown = {number: result.scenes[number] for number in sorted(entry.scenes_shown)}
        wanted = 0 if result.passed else len(drawable(result.baseline_differences))
        if not (shown or wanted):
            return Markup()
        return Markup(self._macros["cases"].pictures(result.position, shown, wanted - len(shown)))

    def _names(self) -> Section:
        """The cases that there was no room to list, in one list for each set of causes."""
        others = [entry for entry in self._list.entries if entry.position not in self._listed]
        lists: dict[tuple[Verdict, str], list[str]] = defaultdict(list)
        room = _NAME_BYTES
        for entry in others:
            key = entry.verdict, _cause_numbers(entry)
            item = f"<li>{escape(legible(shortened(entry.name, 300)))}"
            if (room := room - len(item.encode()) - (0 if key in lists else 50 + len(key[1]))) < 0:
                break
            lists[key].append(item)
        html = Markup().join(
            self._macros["cases"].names(verdict, numbers, Markup("".join(items)))
            for (verdict, numbers), items in lists.items()
        )
        shown = sum(map(len, lists.values()))
        return Section(html, shown, len(others) - shown)


def _is_accepted(cause: Group | Problem) -> bool:
    return isinstance(cause, Group) and cause.issue is not None


def _cause_numbers(entry: ListedCase) -> str:
    return " ".join(str(number) for number in entry.causes if number < _MOST_CAUSES)


def _rows(macro: Any, items: list[Any], most: int = _MOST_ROWS) -> Section:
    return _fit(map(macro, items), len(items), _SMALL_BYTES, most)


def _fit(rendered: Iterable[Markup], total: int, room: int, most: int) -> Section:
    kept = []
    for html in islice(rendered, most):
        if (room := room - len(html.encode())) < 0:
            break
        kept.append(html)
    return Section(Markup().join(kept), len(kept), total - len(kept))


def _policy(script: str) -> str:
    """Should escaping ever fail, the browser still runs no other script and fetches nothing."""
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )


def _address(picture: Picture) -> Markup:
    """For `<img>`, inside which no script of an SVG runs."""
    return Markup(f"data:{picture.type};base64,{base64.b64encode(picture.content).decode()}")


def _as_text(value: object) -> object:
    """Whatever a template prints passes through here before it is escaped."""
    if isinstance(value, str) and not isinstance(value, Markup):
        text = shortened(value, _LONGEST_TEXT)
        if text.isprintable() and text.isascii():
            return text
        return "\n".join(map(legible, text.replace("\r\n", "\n").split("\n")))
    return value


def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_FOLDER),
        autoescape=True,
        finalize=_as_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    helpers = (
        counted,
        example_of,
        histogram,
        next_steps,
        number,
        shortened,
        shortened_path,
        shrink_command,
    )
    environment.globals |= {helper.__name__: helper for helper in helpers}
    environment.globals |= {"phrases": phrases, "drift": drift, "words": words}
    environment.globals |= {
        "printed": printed,
        "cause_words": causes,
        "tones": _TONES,
        "Cause": Cause,
    }
    environment.filters |= {"digits": "{:,}".format, "address": _address}
    return environment

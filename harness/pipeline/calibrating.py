"""`harness calibrate`: how the legacy side varies when hash seed and thread caps do."""

from contextlib import closing
from decimal import Decimal
from itertools import combinations

from msgspec import Struct

from harness.config import Project, Selection, Suite, select_suites
from harness.errors import ConfigError
from harness.formats import Rulebook, spreads_once_sorted
from harness.frozen import (
    MANIFEST,
    NOISE,
    SNAPSHOTS,
    Noise,
    keep_line_ends,
    noise_key,
    today,
    write_json,
)
from harness.model import CaseResult, Difference, Outcome, Output, Spread
from harness.pipeline.findings import Findings
from harness.pipeline.jobs import do_locally
from harness.pipeline.plan import Assignment, make_plan, whole_corpus_digest
from harness.pipeline.running import Progress
from harness.pipeline.work import Work
from harness.rules import Purpose
from harness.sides import THREAD_CAPS
from harness.system.staging import staging
from harness.vcs import git
from harness.verdict import UnsoundCasesError, compare_outcomes, distinct

_THREADS = ("1", "2", "4", "3")
_EXAMPLES = 20

OutputPattern = tuple[str, str]


class Variation(Struct):
    """What varied, by output and pattern."""

    spreads: dict[OutputPattern, Decimal] = {}
    examples: dict[OutputPattern, list[Difference]] = {}
    """Of what no rule frees yet."""
    reordered: set[str] = set()
    """Outputs whose lines were the same but for their order."""
    shuffled: set[OutputPattern] = set()
    """Where numbers changed places in an array."""

    def add(self, other: "Variation") -> None:
        for place, spread in other.spreads.items():
            self.spreads[place] = max(spread, self.spreads.get(place, spread))
        for place, found in other.examples.items():
            known = self.examples.setdefault(place, [])
            known += found[: _EXAMPLES - len(known)]
        self.reordered |= other.reordered
        self.shuffled |= other.shuffled


class Calibrating(Work[tuple[CaseResult, Variation]]):
    """The work of `harness calibrate`."""

    looks_for_state = False  # It would be measured as noise, and widen ε.
    _variation = Variation()

    def varied(self, repeat: int) -> dict[str, str]:
        seed = (self.assignment.project.seed + repeat) % 2**32
        threads = dict.fromkeys(THREAD_CAPS, _THREADS[repeat % len(_THREADS)])
        return {"PYTHONHASHSEED": str(seed), **threads}

    def investigate(self, findings: Findings) -> None:
        self._variation = Variation()
        runs = self.run_repeatedly(findings, "legacy")
        if findings.evidence.faults:
            return
        self.require_readable(findings, "legacy", runs[0])
        rulebook = self.books.between_runs(Purpose.REPEAT_DECLARED, "legacy")
        for first, second in combinations(distinct(runs), 2):
            self._variation.add(_variation(first, second, rulebook))

    def result(self, findings: Findings) -> tuple[CaseResult, Variation]:
        return findings.conclude_alone(), self._variation


def _variation(first: Outcome, second: Outcome, rulebook: Rulebook) -> Variation:
    comparison = compare_outcomes(first, second, rulebook)
    movements = comparison.movements
    found = Variation({(moved.output, moved.pattern): moved.largest for moved in movements})
    for moved, spread in spreads_once_sorted(first.outputs, second.outputs, movements, rulebook):
        found.shuffled.add(place := (moved.output, moved.pattern))
        found.spreads[place] = spread
        if not spread:
            del found.spreads[place]
    for difference in comparison.differences:
        found.examples.setdefault((difference.output, difference.pattern), []).append(difference)
    found.reordered = {
        name
        for name in {output for output, _ in found.examples} & first.outputs.keys()
        if sorted(first.outputs[name].read().splitlines())
        == sorted(second.outputs.get(name, Output()).read().splitlines())
    }
    return found


def calibrate(
    project: Project,
    selection: Selection,
    runs: int,
    jobs: int | None,
    progress: Progress | None = None,
) -> dict[str, Variation]:
    plan = make_plan(project, _only_with_legacy(project, selection))
    assignment = Assignment(project=project, suites=plan.suites, repeats=runs)
    measured = {name: Variation() for name in plan.tasks}
    loaded: dict[str, set[str]] = {name: set() for name in plan.tasks}
    unsound, count = [], 0
    with closing(do_locally(Calibrating, assignment, plan.tasks, jobs)) as batches:
        for done in batches:
            for record in done.observed.sides.values():
                loaded[done.suite].update(record.code)
            for result, variation in done.results:
                measured[done.suite].add(variation)
                unsound += [] if result.passed else [result]
            count += len(done.results)
            if progress is not None:
                progress(count, len(unsound), plan.size)
    if unsound:
        raise UnsoundCasesError(unsound)
    for name, variation in measured.items():
        _forget_what_rules_measure(project, name, variation)
    with staging(project.root, project.root / NOISE) as draft:
        for name, variation in measured.items():
            noise = _noise(project, project.suites[name], variation, loaded[name], runs, selection)
            write_json(draft / f"{name}.json", noise)
        keep_line_ends(project.root, [project.suites[name] for name in measured])
    return measured


def _forget_what_rules_measure(project: Project, suite: str, variation: Variation) -> None:
    for place in variation.spreads.keys() & variation.examples.keys():
        noise = {place: variation.spreads[place]}
        if any(Rulebook(project.tolerances, suite=suite, noise=noise).measured_by_rule().values()):
            del variation.examples[place]


def _noise(
    project: Project,
    suite: Suite,
    variation: Variation,
    loaded: set[str],
    runs: int,
    selection: Selection,
) -> Noise:
    return Noise(
        version=1,
        date=today(),
        commit=git.head(project.root),
        runs=runs,
        cases=selection.cases,
        key=noise_key(project, suite, whole_corpus_digest(project, suite), loaded),
        spreads=tuple(
            Spread(*place, spread) for place, spread in sorted(variation.spreads.items())
        ),
    )


def _only_with_legacy(project: Project, selection: Selection) -> Selection:
    suites = [suite for suite in select_suites(project, selection) if suite.legacy is not None]
    if not suites:
        raise ConfigError("no selected suite has a legacy side to measure. Select one that has.")
    for suite in suites:
        manifest = project.root / SNAPSHOTS / suite.name / MANIFEST
        if suite.baseline == "snapshot" and not manifest.exists():
            raise ConfigError(
                f"the noise of suite {suite.name} is tied to its snapshots, and it has none. "
                f"Take them first: harness freeze --suite {suite.name}"
            )
    return Selection(suites=tuple(suite.name for suite in suites), cases=selection.cases)

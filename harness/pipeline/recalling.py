"""The outputs that the cases of an earlier run had: as it kept them, or by running them again."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import unquote

from harness.config import Project, Selection
from harness.errors import HarnessError
from harness.formats import paired, unpaired
from harness.frozen import kept_folder, write_outputs
from harness.model import CaseResult, Output, Outputs, SideName
from harness.pipeline.findings import Findings
from harness.pipeline.jobs import do_locally
from harness.pipeline.judging import Judging
from harness.pipeline.plan import Assignment, make_plan
from harness.system.folders import remove_tree
from harness.system.scratch import scratch_folder
from harness.verdict import Run
from harness.waivers import PastOutputs

_SIDES: tuple[SideName, ...] = ("legacy", "rewrite")


def past_outputs(
    project: Project, run: Run, results: list[CaseResult], on_running: Callable[[int], None]
) -> PastOutputs:
    """`None` for a case that cannot be run again, or that no longer has its differences."""
    unkept = {}
    for result in results:
        if run.folder and kept_folder(run.folder, result.suite, result.case, "legacy").exists():
            yield result, _read(project, run.folder, result)
        else:
            unkept[result.suite, result.case] = result
    if unkept:
        on_running(len(unkept))
        with suppress(HarnessError):
            yield from _run_again(project, run, unkept)
        yield from ((result, None) for result in unkept.values())


def _run_again(
    project: Project, run: Run, waiting: dict[tuple[str, str], CaseResult]
) -> PastOutputs:
    """Takes each case that it gives out of `waiting`."""
    suites = sorted({suite for suite, _ in waiting})
    plan = make_plan(project, Selection(suites=tuple(suites)), only=set(waiting))
    records = run.provenance.suites if run.provenance else {}
    live = any(records[name].baseline != project.suites[name].baseline for name in suites)
    with scratch_folder() as folder:
        work = Assignment(project=project, suites=plan.suites, repeats=1, live=live, keep_in=folder)
        with closing(do_locally(_KeepingAll, work, plan.tasks, None)) as batches:
            for now in (result for done in batches for result in done.results):
                then = waiting.pop((now.suite, now.case))
                yield then, _read(project, folder, now) if _places(then) <= _places(now) else None
                remove_tree(kept_folder(folder, now.suite, now.case, "legacy").parent)


class _KeepingAll(Judging):
    def result(self, findings: Findings) -> CaseResult:
        assert self.assignment.keep_in is not None
        case = findings.task.case
        for side, outcome in findings.outcomes.items():
            folder = kept_folder(self.assignment.keep_in, case.suite, case.id, side)
            write_outputs(folder, unpaired(outcome.outputs))
        return findings.conclude()


def _places(result: CaseResult) -> Counter[tuple[str, str, str]]:
    return Counter((found.output, found.path, found.kind) for found in result.differences)


def _read(project: Project, run_folder: Path, result: CaseResult) -> dict[SideName, Outputs]:
    sides: dict[SideName, Outputs] = {}
    for side in _SIDES:
        folder = kept_folder(run_folder, result.suite, result.case, side)
        files = (path for path in folder.rglob("*") if path.is_file())
        outputs = {
            unquote(path.relative_to(folder).as_posix()): Output.of_file(path) for path in files
        }
        sides[side] = paired(outputs, project.suites[result.suite].pairs)
    return sides

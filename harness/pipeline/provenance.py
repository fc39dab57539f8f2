"""What a run was made from, so that a reader can audit it and parts of it can be joined."""

import os
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from decimal import Decimal
from fnmatch import fnmatchcase
from pathlib import Path

from msgspec.structs import replace

from harness.config import Project, Suite
from harness.errors import PrerequisiteError
from harness.frozen import (
    SNAPSHOTS,
    SnapshotStore,
    code_digests,
    digest_of,
    frozen_digest,
    text_digest,
    tolerances_digest,
)
from harness.model import Bound, Doubt, Provenance, SideRecord, SuiteRecord
from harness.pipeline.plan import Assignment, Plan, SuitePlan
from harness.pipeline.rulebooks import Rulebooks
from harness.pipeline.sides import Observed
from harness.rules import tolerance_of
from harness.sides import locate
from harness.values import BY_VALUE
from harness.vcs import git
from harness.version import __version__

_SOURCE_FILE = re.compile(
    r"\.(py|pyx|[cm]?js|[jt]sx?|java|kt|scala|go|rs|c|cc|cpp|h|hpp|cs|swift|rb|php|p[lm]|lua|r|jl"
    r"|sh|sql|awk|f|f90|cbl|cob|hs|ml|ex|erl|clj)$",
    re.IGNORECASE,
)


def start_provenance(assignment: Assignment, plan: Plan) -> Provenance:
    project = assignment.project
    commit = git.head(project.root)
    return Provenance(
        harness=__version__,
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        commit=commit,
        uncommitted_changes=commit is not None and git.has_uncommitted_changes(project.root),
        seed=project.seed,
        repeats=assignment.repeats,
        determinism_checked=assignment.repeats > 1,
        locked=plan.locked,
        strict=project.strict,
        reasons=project.tolerances.reasons,
        settings_digest=text_digest(project.config),
        tolerances_digest=tolerances_digest(project),
        frozen_digest=frozen_digest(project.root),
        suites={
            name: _suite_record(assignment, project.suites[name], suite_plan)
            for name, suite_plan in plan.suites.items()
        },
    )


def code_digest(project: Project) -> str:
    """Of the source files under the root, and of whatever else a side names as its code."""
    files = list(_source_files(project.root))
    commits = []
    for side in (
        s for suite in project.suites.values() for s in (suite.legacy, suite.rewrite) if s
    ):
        try:
            location = locate(project, side)
        except PrerequisiteError:
            continue
        commits += [location.commit] if location.commit else []
        files += [] if location.commit else location.code_files()
    return digest_of((code_digests(project.root, files), commits))


def with_observed(record: SuiteRecord, observed: Observed) -> SuiteRecord:
    return replace(
        record,
        signs=record.signs.joined(observed.signs),
        legacy=_joined(record.legacy, observed.sides.get("legacy")),
        rewrite=_joined(record.rewrite, observed.sides.get("rewrite")),
        network="proxy" if record.network == "proxy" else observed.network or record.network,
    )


def _joined(first: SideRecord | None, second: SideRecord | None) -> SideRecord | None:
    if first is None or second is None:
        return first or second
    new = tuple(found for found in second.environments if found not in first.environments)
    return replace(
        first,
        loaded_from=first.loaded_from or second.loaded_from,
        code=tuple(sorted({*first.code, *second.code})),
        environments=first.environments + new,
    )


def _suite_record(assignment: Assignment, suite: Suite, plan: SuitePlan) -> SuiteRecord:
    live = assignment.live and suite.baseline == "snapshot"
    frozen = suite.baseline == "snapshot" and not live
    return SuiteRecord(
        phase=suite.phase,
        baseline="live" if live else suite.baseline,
        corpus_cases=plan.corpus_cases,
        selected_cases=plan.selected_cases,
        corpus_digest=plan.corpus_digest,
        fixtures_digest=plan.fixtures_digest,
        requests_left_out=plan.requests_left_out,
        signs=plan.signs,
        no_doubt={Doubt(name): why for name, why in suite.no_doubt.items()},
        epsilons=tuple(_bounds(assignment.project, suite, plan)),
        noise=plan.noise.spreads if plan.noise else (),
        legacy=_snapshot_record(assignment.project, suite) if frozen else None,
    )


def _snapshot_record(project: Project, suite: Suite) -> SideRecord:
    manifest = SnapshotStore(project.root / SNAPSHOTS, suite.name).manifest
    newest = max(manifest.cases.values(), key=lambda snapshot: snapshot.date, default=None)
    return SideRecord(
        call=f"{SNAPSHOTS}/{suite.name}",
        commit=newest.commit if newest else None,
        environments=tuple(manifest.environments.values()),
    )


def _bounds(project: Project, suite: Suite, plan: SuitePlan) -> Iterator[Bound]:
    measured = {}
    if plan.noise is not None:
        books = Rulebooks(project.tolerances, suite.name, spreads=plan.noise.spreads)
        measured = books.baseline.measured_by_rule()
    for rule in project.tolerances.rules:
        applies = any(fnmatchcase(suite.name, pattern) for pattern in rule.suite or ("*",))
        declared = tolerance_of(rule)
        if applies and (declared or rule.noise):
            yield Bound(
                rule=rule.origin,
                declared=(declared or BY_VALUE).epsilon,
                relative=(declared or BY_VALUE).relative,
                measured=measured.get(rule.origin, Decimal(0))
                if rule.noise and plan.noise
                else None,
            )


def _source_files(root: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(root):
        is_environment = "pyvenv.cfg" in names or "conda-meta" in folders
        folders[:] = [
            name
            for name in folders
            if not is_environment and not name.startswith(".") and name != "node_modules"
        ]
        yield from (Path(parent, name) for name in names if _SOURCE_FILE.search(name))

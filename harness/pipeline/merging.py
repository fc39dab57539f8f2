"""`harness merge`: the shards of one run, joined."""

from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from harness.errors import ConfigError
from harness.model import Notice, Provenance, Shard, SideName, SideRecord, Slowdown
from harness.pipeline.sides import Observed
from harness.pipeline.store import RunWriter
from harness.pipeline.tally import Tally
from harness.vcs import git
from harness.verdict import Run


def merge(root: Path, reports: Iterable[tuple[str, Run]], *, strict: bool = False) -> Run:
    """Takes each report with its file's name. One that is whole already is only stored."""
    shards: dict[int, str] = {}
    positions: set[int] = set()
    slowdowns: dict[str, Slowdown] = {}
    with RunWriter(root) as writer:
        tally = first = None
        for name, run in reports:
            made = _mergeable(name, run)
            if tally is None or first is None:
                first = name, made
                tally = Tally(
                    writer,
                    replace(
                        made,
                        shard=None,
                        merged_shards=_shard(made).count,
                        strict=strict or made.strict,
                    ),
                )
            _require_alike(*first, name, made)
            if _shard(made).index in shards:
                twin = shards[_shard(made).index]
                raise ConfigError(f"{twin} and {name} are the same shard. Name each one once.")
            shards[_shard(made).index] = name
            _observe(tally, made)
            _join_slowdowns(slowdowns, made)
            for result in run.cases:
                positions.add(result.position)
                tally.add(result)
        if tally is None or first is None:
            raise ConfigError("there is no report to merge. Name each shard's JSON report.")
        _require_whole(first[1], shards, len(positions), tally.cases)
        merged = tally.finish(slowdowns)
    if (here := git.head(root)) and first[1].commit != here:
        theirs = f"commit {first[1].commit[:7]}" if first[1].commit else "no commit"
        merged.notices.append(
            Notice("note", f"the reports are of {theirs}, and the work tree is at {here[:7]}")
        )
    return merged


def _mergeable(name: str, run: Run) -> Provenance:
    assert run.provenance is not None
    if run.provenance.stopped_early:
        raise ConfigError(f"{name} stopped at its first failure. Run it again without --fail-fast.")
    return run.provenance


def _shard(made: Provenance) -> Shard:
    return made.shard or Shard(1, 1)


def _identity(made: Provenance) -> dict[str, object]:
    suites = made.suites.items()
    return {
        "number of shards": _shard(made).count,
        "version of the harness": made.harness,
        "commit": made.commit,
        "state of uncommitted changes": made.uncommitted_changes,
        "harness.toml": made.settings_digest,
        "tolerances.toml": made.tolerances_digest,
        "frozen/ folder": made.frozen_digest,
        "code": made.code_digest,
        "--repeats": made.repeats,
        "--strict": made.strict,
        "selection or corpus": [(name, s.corpus_digest, s.corpus_cases) for name, s in suites],
        "set of fixtures": [suite.fixtures_digest for _, suite in suites],
        "`max_slowdown`": [suite.slowdown and suite.slowdown.limit for _, suite in suites],
        "--live": [suite.baseline for _, suite in suites],
    }


def _require_alike(first_name: str, first: Provenance, name: str, made: Provenance) -> None:
    expected = _identity(first)
    for what, value in _identity(made).items():
        if value != expected[what]:
            raise ConfigError(
                f"{name} and {first_name} are not shards of one run: the {what} differs. "
                "Run every shard from one checkout, with the same options."
            )


def _observe(tally: Tally, made: Provenance) -> None:
    for name, suite in made.suites.items():
        sides: dict[SideName, SideRecord | None] = {
            "legacy": suite.legacy,
            "rewrite": suite.rewrite,
        }
        known = {side: record for side, record in sides.items() if record is not None}
        tally.observe(name, Observed(known, suite.network, suite.signs))


def _join_slowdowns(slowdowns: dict[str, Slowdown], made: Provenance) -> None:
    for name, suite in made.suites.items():
        if own := suite.slowdown:
            slowdowns[name] = slowdowns[name].joined(own) if name in slowdowns else own


def _require_whole(made: Provenance, shards: dict[int, str], distinct: int, cases: int) -> None:
    count = _shard(made).count
    if missing := [f"{index}/{count}" for index in range(1, count + 1) if index not in shards]:
        raise ConfigError(f"shard {', '.join(missing[:10])} is missing. Name every shard's report.")
    expected = sum(suite.selected_cases for suite in made.suites.values())
    if not distinct == cases == expected:
        raise ConfigError(
            f"the reports hold {cases:,} results for {expected:,} cases, so one was edited or cut. "
            "Run the shards again."
        )

"""What to do next about a case that failed. It names only steps that can help in that case."""

import json
import re
from collections.abc import Iterable, Mapping

from harness.config import Suite
from harness.frozen import MOVING_REF
from harness.model import Cause, Outcome, SideName
from harness.pipeline.conversations import flaws
from harness.sides import never_started
from harness.wording import shell_word, some_of

OUR_FAULT = "the harness itself failed on it"
ALL_IGNORED = "the rules ignore every output"

_REPEATABLE = (
    "make it repeatable (HARNESS_SEED holds the seed), or mask or ignore what varies in "
    "tolerances.toml"
)
_USUAL = {
    Cause.PREREQUISITE_MISSING: "provide what is missing, then run again",
    Cause.CORPUS_CHANGED: "restore it with git, or accept the change: harness lock --suite {suite}",
    Cause.SAME_CODE: (
        "point each side at its own code: check `command`, `function`, `interpreter` and "
        "`pythonpath`, and that no editable install comes first"
    ),
    Cause.FIXTURE_MISMATCH: (
        "correct the request, or freeze it again: harness record --suite {suite} --case {case}"
    ),
    Cause.OUTPUT_UNREADABLE: "correct the output, or say how to read it in tolerances.toml",
    Cause.NOTHING_COMPARED: (
        "check that the programs print their result or write it under {{output}}, "
        "and that `result`, `outputs` and `rejects` say what you mean"
    ),
    Cause.NUMERIC_RESIDUE: 'make the arithmetic repeatable, or set residue = "allow" on the suite',
    Cause.REAL_INSTABILITY: (
        _REPEATABLE + "; where legacy varies too, harness calibrate --suite {suite} suggests rules"
    ),
    Cause.CANONICAL_ABSENT: "restore it with git, or take it: harness freeze --suite {suite}",
    Cause.EPSILON_PROD_UNMEASURED: "measure it: harness calibrate --suite {suite}",
    Cause.ENV_PARITY_UNVERIFIED: (
        "functions report python, platform and packages; for anything else give both sides "
        "a working entry in `probes`, and name that in `parity`"
    ),
    Cause.ENV_PARITY_GAP: "run both sides in the same environment, or change `parity` or `env`",
}
_FOR_SERVICES = {
    Cause.NOTHING_COMPARED: (
        "check the requests' paths and credentials, and the suite's rules; "
        "if a redirect or a refusal is what the suite is for, list its status in `ok_codes`, "
        "and beside 401, 403 or 404 add a request that is served"
    ),
    Cause.SAME_CODE: "point each side at its own server: check `service`, `cwd` and `ref`",
}
# `record`, `calibrate` and a plain `freeze` all run legacy.
_WITHOUT_LEGACY = {
    Cause.FIXTURE_MISMATCH: "correct the request, or the fixture",
    Cause.REAL_INSTABILITY: _REPEATABLE,
    Cause.CANONICAL_ABSENT: (
        "restore it with git, or take the rewrite's outputs as right: "
        'harness freeze --suite {suite} --case {case} --from-rewrite --reason "…"'
    ),
    Cause.EPSILON_PROD_UNMEASURED: (
        "there is no legacy side to measure, so give the rule an `epsilon` in place of `noise`"
    ),
}
_OUT_OF_TIME = re.compile(r"(?:did not (?:finish|listen on \S+)|was not ready) within \S+ s\b")


def usual_advice(cause: Cause, suite: str, case: str, *, service: bool = False) -> str:
    """For a cause whose advice needs no more evidence."""
    return _filled((_USUAL | _FOR_SERVICES if service else _USUAL).get(cause, ""), suite, case)


def advice_for(
    cause: Cause, problem: str, suite: Suite, case: str, outcomes: Mapping[SideName, Outcome]
) -> str:
    if OUR_FAULT in problem:
        return "this is a fault of the harness or of a comparator plugin; please report it"
    if cause is Cause.REPLAY_ERROR:
        return _after_a_crash(problem, suite, outcomes)
    if cause is Cause.CORPUS_CHANGED and problem.endswith(MOVING_REF):
        return (
            "set `ref` to the commit that is in the lock, or to a tag of it; "
            "locking again holds only until the next commit, and the gate counts it as a loosening"
        )
    if problem == ALL_IGNORED:
        return 'narrow the rules that say `compare = "ignore"`, so that something is compared'
    if suite.legacy is None and cause in _WITHOUT_LEGACY:
        return _filled(_WITHOUT_LEGACY[cause], suite.name, case)
    return usual_advice(cause, suite.name, case, service=suite.has_service)


def after_new_keys(paths: Iterable[str]) -> str:
    """For a rewrite that varies only where the baseline has nothing, and so no rule either."""
    return (
        f"only {some_of(sorted(set(paths)), 3)} varies, which the baseline does not have; "
        "if the rewrite renamed a key, restore its name or give it a `renamed` rule; "
        "if the key is new, remove it or ignore it in tolerances.toml"
    )


def _filled(advice: str, suite: str, case: str) -> str:
    return advice.format(suite=suite, case=shell_word(case))


def _after_a_crash(problem: str, suite: Suite, outcomes: Mapping[SideName, Outcome]) -> str:
    repair = "repair the server or the case" if suite.has_service else "repair the program"
    if _OUT_OF_TIME.search(problem):
        return f"{repair}, or raise `timeout` if it only needs longer"
    if any(
        why.startswith("answered 5")
        for side, outcome in outcomes.items()
        for _, why in flaws(outcome, suite.ok_codes)
        if side == "legacy" or "legacy" not in outcomes
    ):
        return f"{repair}; if the 5xx is meant, list that status in the suite's `ok_codes`"
    if refusals := _possible_refusals(outcomes):
        return (
            f"{repair}; if this is how it refuses an input, "
            f"add {' and '.join(refusals)} to the suite's `rejects`"
        )
    failed = [side for side, outcome in outcomes.items() if outcome.status == "error"]
    if failed == ["rewrite"] and "legacy" in outcomes:
        return "the rewrite crashed where legacy did not; correct it, then run again"
    return "correct that, then run again"


def _possible_refusals(outcomes: Mapping[SideName, Outcome]) -> list[str]:
    """As `rejects` would spell them. None where legacy takes the input, as the rewrite must too."""
    if "legacy" in outcomes and outcomes["legacy"].status == "ok":
        return []
    endings = {
        outcome.ending
        for outcome in outcomes.values()
        if outcome.status == "error" and outcome.ending and not never_started(outcome.stderr)
    }
    return [ending if ending.isdigit() else json.dumps(ending) for ending in sorted(endings)]

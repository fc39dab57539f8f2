"""Whether a recording makes the legacy side do what the real servers made it do.

Where it does not, both sides would later go wrong alike, and the run would pass.
"""

from msgspec.structs import replace

from harness.cloud import SHORTEST_SECRET, RehearsalTap, Secrets, Take
from harness.config import Project, Suite, contract_tolerances, read_contract
from harness.errors import UnreadableError
from harness.model import Case, Difference, Kind, Outcome, Output
from harness.pipeline import Rulebooks
from harness.rules import Purpose
from harness.sides import Runner
from harness.verdict import compare_outcomes, distinct
from harness.waivers import Waivers
from harness.wording import counted, shortened

_SHOWN_DIFFERENCES = 3
_STDERR_LINES = 3
_WIDTH = 70


def failure_of(outcome: Outcome) -> str:
    """Why this execution is worthless, if it is."""
    if outcome.traffic and outcome.traffic.misses:
        return outcome.traffic.misses[0]
    if outcome.status != "error":
        return ""
    last_words = outcome.stderr.strip().splitlines()[-_STDERR_LINES:]
    return "\n    ".join([f"legacy {outcome.problem}", *last_words])


class Checker:
    """Replays one suite's recordings, in a process that has never met the real servers."""

    def __init__(
        self, project: Project, suite: Suite, runner: Runner, tap: RehearsalTap, secrets: Secrets
    ) -> None:
        self._suite = suite
        self._runner = runner
        self._tap = tap
        self._secrets = secrets
        open_issues = Waivers(project, suite.name).open_issues
        self._books = Rulebooks(project.tolerances, suite.name, open_issues)

    def objection(self, case: Case, take: Take, live: Outcome) -> str:
        """How the replay departs from the live execution, and what to do. Empty if it does not."""
        self._tap.load(take.exchanges())
        replayed = self._runner.run(case)
        departure = failure_of(replayed) or self._differences(case, live, replayed)
        if not departure and (unfinished := self._tap.unfinished()):
            departure = f"legacy did not ask for every response to {unfinished[0]}"
        if not departure:
            return ""
        missed = bool(replayed.traffic and replayed.traffic.misses)
        lines = [f"its replay differs from the live run: {departure}", *_advice(take, missed)]
        return "\n  ".join(lines)

    def _differences(self, case: Case, live: Outcome, replayed: Outcome) -> str:
        if len(distinct([live, replayed])) == 1:
            return ""
        try:
            found = self._beyond_the_rules(
                self._as_recorded(live), self._as_recorded(replayed), case
            )
        except UnreadableError as error:
            return f"the outputs are not the same bytes, and cannot be compared: {error}"
        if not found:
            return ""
        shown = map(_described, found[:_SHOWN_DIFFERENCES])
        return "\n    ".join([counted(len(found), "difference"), *shown])

    def _beyond_the_rules(self, live: Outcome, replayed: Outcome, case: Case) -> list[Difference]:
        books = self._rulebooks(case)
        rulebook = books.between_runs(Purpose.REPEAT_DECLARED, "legacy")
        comparison = compare_outcomes(live, replayed, rulebook)
        # `calibrate` needs the fixtures, so this noise cannot have been measured yet.
        noisy = {
            (moved.output, moved.pattern, Kind.CHANGED)
            for moved in comparison.movements
            if books.baseline.for_output(moved.output).noise_owners(moved.pattern)
        }
        return [
            found
            for found in comparison.differences
            if (found.output, found.pattern, found.kind) not in noisy
            and not self._is_a_short_secret(found)
        ]

    def _rulebooks(self, case: Case) -> Rulebooks:
        if self._suite.baseline != "expected":
            return self._books
        return self._books.including(contract_tolerances(read_contract(case), self._suite))

    def _as_recorded(self, outcome: Outcome) -> Outcome:
        """With each secret in its outputs as a fixture gives it."""
        outputs = {}
        for name, output in outcome.outputs.items():
            text = output.read().decode(errors="surrogateescape")
            safe = self._secrets.as_recorded(text, SHORTEST_SECRET)
            outputs[name] = (
                output if safe == text else Output(safe.encode(errors="surrogateescape"))
            )
        return replace(outcome, outputs=outputs)

    def _is_a_short_secret(self, found: Difference) -> bool:
        """One such as `1` cannot be replaced throughout an output, which it would garble."""
        live, replayed = found.legacy_json, found.rewrite_json
        if live is None or replayed is None or live == replayed:
            return False
        return self._secrets.as_recorded(live) == self._secrets.as_recorded(replayed)


def _described(found: Difference) -> str:
    values = (found.legacy_json, found.rewrite_json)
    live, replayed = (shortened(value or "(absent)", _WIDTH) for value in values)
    return f"{found.output} {found.path}: live {live}, replay {replayed}"


def _advice(take: Take, missed: bool) -> list[str]:
    lines = []
    if take.dropped_headers:
        lines.append(
            f"These response headers are not kept as they came: {', '.join(take.dropped_headers)}. "
            "If legacy reads one, add --keep-header NAME."
        )
    if missed:
        lines.append(
            "If a part of the request is new each time, add --ignore with its place, such as "
            "'$.id', '?ts' or 'header:x-name'."
        )
    else:
        lines.append(
            "If an output varies by itself, or is computed from a secret, mask or ignore that "
            "part in tolerances.toml."
        )
    return lines

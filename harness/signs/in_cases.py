"""Grounds for doubt that show as cases run."""

import re
from collections.abc import Iterator, Mapping

from harness.formats import Reach, Rulebook
from harness.frozen import Conditions, digest_of
from harness.model import CaseResult, Doubt, Outcome, SideName, Signs, Suspicion
from harness.sides import Runner
from harness.signs.in_code import signs_in_code
from harness.verdict import FEWEST_ALIKE
from harness.waivers import was_compared

CHANGED_INPUT = "a side changed its copy of a case"
_TRACEBACK = re.compile(
    r"^Traceback \(most recent call last\):|^\s+at \S.*:[0-9]+\)?$"
    r"|^goroutine [0-9]+ \[|panicked at ",
    re.MULTILINE,
)


class SuiteWatch:
    """One job's signs of one suite. It keeps a bounded amount, however many cases it sees."""

    def __init__(self, rulebook: Rulebook) -> None:
        self._reach = rulebook.reach = Reach(rulebook.rules)
        self._first: dict[tuple[Doubt, str], Suspicion] = {}
        self._inputs: set[str] = set()
        self._outputs: set[str] = set()
        self._incomplete = False
        self._code: dict[SideName, tuple[int, Signs]] = {}

    def see(
        self, result: CaseResult, outcomes: Mapping[SideName, Outcome], suspicions: list[Suspicion]
    ) -> None:
        self._incomplete |= not was_compared(result)
        for suspicion in suspicions:
            self._first.setdefault((suspicion.doubt, ""), suspicion)
        for side, outcome in outcomes.items():
            for doubt, evidence in _in_outcome(outcome):
                self._first.setdefault((doubt, side), Suspicion(doubt, f"{side} {evidence}"))

    def signs(self, runners: Mapping[SideName, Runner]) -> Signs:
        facts = [target.fact for target in self._reach.found]
        facts += [CHANGED_INPUT for runner in runners.values() if runner.changed_a_case]
        found = tuple(self._first.values()), tuple(facts), (*self._inputs,), (*self._outputs,)
        signs = Signs(*found, self._incomplete)
        for side, runner in runners.items():
            loaded = len(runner.driver.identity().files)
            if side not in self._code or self._code[side][0] != loaded:
                self._code[side] = loaded, signs_in_code(side, runners)
            signs = signs.joined(self._code[side][1])
        return signs

    def sample(self, conditions: Conditions, baseline: Outcome, ignored: frozenset[str]) -> None:
        """Takes the baseline's answer to one input, without the `ignored` outputs."""
        if len(self._inputs) < FEWEST_ALIKE:
            self._inputs.add(digest_of((conditions.input, conditions.fixtures))[:16])
        if len(self._outputs) < 2:
            digests = {
                name: baseline.outputs[name].digest for name in baseline.outputs.keys() - ignored
            }
            self._outputs.add(digest_of((baseline.ending, digests))[:16])


def _in_outcome(outcome: Outcome) -> Iterator[tuple[Doubt, str]]:
    if outcome.beside_input:
        yield Doubt.WROTE_ELSEWHERE, f"wrote {outcome.beside_input} in the folder of {{input}}"
    if outcome.status == "ok" and outcome.ending != "0" and _TRACEBACK.search(outcome.stderr):
        yield Doubt.MOSTLY_REFUSED, f"printed a traceback with code {outcome.ending}, in `ok_codes`"

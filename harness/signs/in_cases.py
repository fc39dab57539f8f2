"""Grounds for doubt that show as cases run."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from harness.config import Suite
from harness.formats import Reach, Rulebook, canonical_forms
from harness.frozen import Conditions, digest_of
from harness.model import (
    DATABASE_OUTPUT,
    Case,
    CaseResult,
    Comparison,
    Doubt,
    Outcome,
    Output,
    Outputs,
    SideName,
    Signs,
    Suspicion,
)
from harness.sides import Runner
from harness.signs.in_code import signs_in_code
from harness.verdict import FEWEST_ALIKE, MOST_NAMED, OTHER_BYTES
from harness.waivers import was_compared

CHANGED_INPUT = "a side changed its copy of a case"
USED_A_FIXTURE = "a side used a fixture"
_PROGRAMMING_ERROR = re.compile(
    r"^(Name|Attribute|Syntax|UnboundLocal|Reference)Error: ", re.MULTILINE
)
_TRACEBACK = re.compile(
    r"^Traceback \(most recent call last\):|^\s+at \S.*:[0-9]+\)?$"
    r"|^goroutine [0-9]+ \[|panicked at ",
    re.MULTILINE,
)


class SuiteWatch:
    """One job's signs of one suite. It keeps a bounded amount, however many cases it sees."""

    def __init__(self, suite: Suite, rulebook: Rulebook) -> None:
        self._suite = suite
        self._facts: set[str] = set()
        self._other_bytes: list[str] = []
        self._rulebook = rulebook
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
            if not all(self._rulebook.for_output(name).skipped for name in outcome.changed):
                self._facts.add(CHANGED_INPUT)
            if outcome.traffic and outcome.traffic.used:
                self._facts.add(USED_A_FIXTURE)
            for doubt, evidence in _in_outcome(outcome):
                self._first.setdefault((doubt, side), Suspicion(doubt, f"{side} {evidence}"))

    def see_comparison(self, comparison: Comparison) -> None:
        for problem in comparison.unread[:1]:
            unread = Suspicion(Doubt.IDENTICAL_BUT_UNREADABLE, problem)
            self._first.setdefault((unread.doubt, ""), unread)
        if comparison.other_bytes:
            names = {*self._other_bytes, *comparison.other_bytes}
            self._other_bytes = sorted(names)[: MOST_NAMED + 1]

    def signs(self, runners: Mapping[SideName, Runner]) -> Signs:
        facts = [target.fact for target in self._reach.found]
        facts += [*self._facts, *(OTHER_BYTES + name for name in self._other_bytes)]
        found = tuple(self._first.values()), tuple(facts), (*self._inputs,), (*self._outputs,)
        signs = Signs(*found, self._incomplete)
        for side, runner in runners.items():
            loaded = len(runner.driver.identity().files)
            if side not in self._code or self._code[side][0] != loaded:
                self._code[side] = loaded, signs_in_code(self._suite, side, runners)
            signs = signs.joined(self._code[side][1])
        return signs

    def sample(self, case: Case, conditions: Conditions, baseline: Outcome, side: SideName) -> None:
        """Takes the baseline's answer to one input."""
        if len(self._inputs) < FEWEST_ALIKE:
            self._inputs.add(digest_of((conditions.input, conditions.fixtures))[:16])
        if len(self._outputs) < 2:
            outputs = self._compared(self._without_copies(baseline), side)
            digests = sorted(_without_its_name(case, output) for _, output in outputs)
            self._outputs.add(digest_of((baseline.ending, digests))[:16])

    def _without_copies(self, baseline: Outcome) -> Outputs:
        """Under `in_place`, a file that was left alone is the input, and no answer to it."""
        answer = _answer(baseline)
        changed = {name for name in baseline.changed if not self._rulebook.for_output(name).skipped}
        if not changed or not changed <= answer.keys():
            return answer
        kept = {*changed, *self._suite.result_names, DATABASE_OUTPUT, "(arguments)"}
        return {name: output for name, output in answer.items() if name in kept}

    def _compared(self, outputs: Outputs, side: SideName) -> Iterator[tuple[str, Output]]:
        """Without what the rules hide, or a timestamp would make every answer another."""
        for name, output in outputs.items():
            rules = self._rulebook.for_output(name)
            if rules.respells or any(rule.mask or rule.compare == "ignore" for rule in rules.rules):
                yield from canonical_forms({name: output}, self._rulebook, side).items()
            else:
                yield name, output


def _answer(outcome: Outcome) -> Outputs:
    """A log may well vary with the case though the answer was lost. Changed arguments are one."""
    arguments = {name: output for name, output in outcome.content.items() if name == "(arguments)"}
    return outcome.own_outputs | arguments


def _without_its_name(case: Case, output: Output) -> str:
    """An output's digest. To echo the case's name or `id` is no other answer."""
    file = PurePosixPath(case.path or "")
    if output.path is not None or not file.name:
        return output.digest
    if case.line is not None:
        own_id = rb'"id": ?"?%s\b' % re.escape(case.id.encode())
        return Output(re.sub(own_id, b"", output.read(), count=1)).digest
    # A name without a suffix may be an ordinary word, and so a true answer.
    echo = file.name if file.suffix else f"@harness-input@/{file.name}"
    return Output(output.read().replace(os.fsencode(echo), b"")).digest


def _in_outcome(outcome: Outcome) -> Iterator[tuple[Doubt, str]]:
    if outcome.stray_file:
        yield Doubt.WROTE_ELSEWHERE, f"wrote {outcome.stray_file}"
    crashed = outcome.status == "rejected" and _PROGRAMMING_ERROR.search(outcome.stderr)
    if crashed and outcome.ending.isdigit():
        yield (
            Doubt.MOSTLY_REFUSED,
            f"crashed with {crashed[1]}Error, which `rejects` took for a refusal",
        )
    if outcome.status == "ok" and outcome.ending != "0" and _TRACEBACK.search(outcome.stderr):
        yield Doubt.MOSTLY_REFUSED, f"printed a traceback with code {outcome.ending}, in `ok_codes`"

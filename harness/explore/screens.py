"""Quick looks at many inputs. They choose what is worth a judgement, and decide nothing."""

import re
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Sequence
from collections.abc import Set as AbstractSet
from pathlib import Path
from typing import Any

from msgspec import Struct

from harness.config import Suite, in_sight
from harness.errors import UnreadableError
from harness.explore.inputs import Input
from harness.explore.judge import Causes, Judge, Judgement, failure_key
from harness.explore.results import CauseKey
from harness.model import HEAD_SUFFIX, OBSERVABLES, Outcome, Output, SideName
from harness.sides import Answer, Probe, Runner, is_own_code, python_files
from harness.verdict import compare_outcomes

NEW_BRANCH, NEW_PATH, NEW_GAP = RANKS = range(3)
"""How new an input is: it takes a new branch, a known one in a new way, or compares new values."""

SIDES: tuple[SideName, ...] = ("legacy", "rewrite")
_UNCLEAR: frozenset[CauseKey] = frozenset({("unclear",)})
_MOST_SIBLINGS = 50
_INPUTS_FOR_A_SERVER = 100


class Screening(Struct):
    """What a screen saw of one input."""

    legacy: str
    """`ok`, `rejected`, `error`, or `lost` if it hung or died."""
    causes: AbstractSet[CauseKey] = frozenset()
    """By which the sides seem to differ."""
    rank: int | None = None
    steps: int = 0
    reached: AbstractSet[object] = frozenset()
    """With a `rank`, its branches or kinds of outcome, each beside the name of its side."""
    compared: Sequence[tuple[Any, Any]] = ()


class Screen(ABC):
    """A quick way to run inputs on both sides, and to see which seem to differ or are new."""

    batch = 1
    """How many inputs it takes at once, at most."""
    quiet_inputs = 150
    """After so many without another find, a search that has one may stop."""
    branches: AbstractSet[int] = frozenset()
    """Those of the legacy side, if it records them."""

    @abstractmethod
    def try_out(self, inputs: Sequence[Input]) -> list[Screening]: ...

    @abstractmethod
    def code(self, runner: Runner, side: SideName) -> list[Path]:
        """The side's source files. `runner` has run some cases."""

    @abstractmethod
    def misled(self, input: Input) -> None:
        """It seemed to differ and does not, perhaps because a side keeps state."""

    @abstractmethod
    def close(self) -> None: ...


class ProbeScreen(Screen):
    """Two Python functions, guided by their branches and by the values that they compare."""

    batch = 400
    quiet_inputs = 5000

    def __init__(self, suite: Suite, judge: Judge, causes: Causes) -> None:
        self._suite = suite
        self._causes = causes
        self._rulebook = judge.work.books.baseline
        self._root = judge.runner("legacy").location.root
        folder = tempfile.mkdtemp()
        self._probes = {side: Probe(judge.runner(side), folder) for side in SIDES}
        self._same_calls = len({repr((s.args, s.kwargs)) for s in suite.sides.values()}) == 1
        self._files: dict[SideName, dict[str, range]] = {}
        self._observed = [OBSERVABLES[name].output for name in in_sight(suite)]
        self._apart = False

    def load(self, examples: Sequence[Input]) -> None:
        """Raises `ProbeLostError` if a side cannot be probed."""
        for side, probe in self._probes.items():
            self._files[side] = probe.load(list(filter(None, self._calls(side, examples))))
        files = self._files["legacy"]
        own = [file for file in files if is_own_code(Path(file), self._root)]
        self.branches = {branch for file in own or files for branch in files[file]}

    def try_out(self, inputs: Sequence[Input]) -> list[Screening]:
        trials = [Screening("error") for _ in inputs]
        calls = self._calls("legacy", inputs)
        legacy = self._answers("legacy", dict(enumerate(calls)))
        for index, answer in legacy.items():
            trials[index].legacy = answer.status
        wanted = [index for index, answer in legacy.items() if answer.status in ("ok", "rejected")]
        if not self._same_calls:
            calls = self._calls("rewrite", inputs)
        rewrite = self._answers("rewrite", {index: calls[index] for index in wanted})
        for index, new in rewrite.items():
            old, trial = legacy[index], trials[index]
            if old[:5] != new[:5]:
                trial.causes = self._how_unlike(old, new)
            if old.news or new.news:
                _note_news(trial, {"legacy": old, "rewrite": new})
        return trials

    def code(self, runner: Runner, side: SideName) -> list[Path]:
        return list(map(Path, self._files[side]))

    def misled(self, input: Input) -> None:
        if not self._apart and not self.try_out([input])[0].causes:
            self._apart, self.batch = True, 50

    def close(self) -> None:
        for probe in self._probes.values():
            probe.close()

    def _calls(self, side: SideName, inputs: Sequence[Input]) -> list[Any]:
        return [self._probes[side].call_for(each.origin.task.case, each.text) for each in inputs]

    def _answers(self, side: SideName, calls: dict[int, Any]) -> dict[int, Answer]:
        made = {index: call for index, call in calls.items() if call}
        answers = self._probes[side].answers(list(made.values()), apart=self._apart)
        return dict(zip(made, answers, strict=True))

    def _how_unlike(self, old: Answer, new: Answer) -> AbstractSet[CauseKey]:
        if new.status not in ("ok", "rejected"):
            return {failure_key(new.ending)}
        try:
            comparison = compare_outcomes(self._outcome(old), self._outcome(new), self._rulebook)
        except UnreadableError:
            return _UNCLEAR
        return self._causes.of(comparison.differences).keys()

    def _outcome(self, answer: Answer) -> Outcome:
        seen = zip(self._observed, answer.observed, strict=True)
        outputs = {name: Output(content) for name, content in seen if content}
        if answer.result is not None:
            is_plain = answer.name in ("result.json", "result.txt")
            name = self._suite.result if is_plain else None
            outputs[name if isinstance(name, str) else str(answer.name)] = Output(answer.result)
        return Outcome(
            status="ok" if answer.status == "ok" else "rejected",
            ending=answer.ending,
            outputs=outputs,
            observed=frozenset(self._observed),
        )


def _note_news(trial: Screening, answers: dict[SideName, Answer]) -> None:
    for side, answer in answers.items():
        if answer.news:
            rank, steps, branches, compared, _ = answer.news
            trial.rank = rank if trial.rank is None else min(rank, trial.rank)
            trial.steps = max(trial.steps, steps)
            trial.reached |= {(side, branch) for branch in branches}
            trial.compared = [*trial.compared, *compared]


class OutcomeScreen(Screen):
    """Any two sides, each run once and kept warm, guided by new kinds of outcome."""

    def __init__(self, suite: Suite, warm: Judge, isolated: Judge) -> None:
        self._suite = suite
        self._judge = warm
        self._isolated = isolated
        self._seen: set[object] = set()
        self._served = 0

    def try_out(self, inputs: Sequence[Input]) -> list[Screening]:
        return [self._trial(self._judged(each)) for each in inputs]

    def code(self, runner: Runner, side: SideName) -> list[Path]:
        """Where imports cannot be followed, the files beside a program stand for them."""
        named = runner.location.code_files()
        if python := python_files(runner):
            return sorted({*named, *(f for f in python if is_own_code(f, runner.location.root))})
        siblings = {file for each in named for file in each.parent.glob(f"*{each.suffix}")}
        return [*named, *sorted(siblings - {*named})[:_MOST_SIBLINGS]]

    def misled(self, input: Input) -> None:
        self._judge.close()
        if not self._suite.has_service:
            self._judge = self._isolated

    def close(self) -> None:
        self._judge.close()

    def _judged(self, input: Input) -> Judgement:
        """Servers that have once disagreed may hold unlike data, so they make way for new ones."""
        judgement = self._judge.judge(input)
        self._served += 1
        is_spent = not judgement.result.passed or self._served > _INPUTS_FOR_A_SERVER
        if self._suite.has_service and is_spent and not _is_reset(self._suite):
            self._judge.close()
            self._served = 0
        return judgement

    def _trial(self, judgement: Judgement) -> Screening:
        if judgement.legacy == "error":
            legacy = judgement.outcomes.get("legacy")
            return Screening("lost" if legacy and legacy.ending == "timeout" else "error")
        causes = {*judgement.causes, *judgement.accepted} if judgement.is_clear else _UNCLEAR
        kinds = {kind for outcome in judgement.outcomes.values() for kind in _kinds(outcome)}
        is_new = not kinds <= self._seen
        self._seen |= kinds
        return Screening(judgement.legacy, causes, NEW_BRANCH if is_new else None, reached=kinds)


def _is_reset(suite: Suite) -> bool:
    return all(side.service and side.service.reset for side in suite.sides.values())


def _kinds(outcome: Outcome) -> set[object]:
    """How it ended, the rough size of each output, and which signs and keys are in them."""
    kinds: set[object] = {outcome.ending}
    for name, output in outcome.outputs.items():
        start = next(output.blocks(), b"")[:4000]
        name = re.sub(r"^\d+", "", name)
        kinds.add((name, start[:24] if name.endswith(HEAD_SUFFIX) else output.size.bit_length()))
        kinds.update(re.findall(rb'"\w{1,30}": ?(?:[tfn"\[{-]|0\b|)|<\w+', start))
    return kinds

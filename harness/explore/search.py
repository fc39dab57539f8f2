"""One search in one suite: change, screen, judge, confirm and shrink."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from itertools import islice
from pathlib import Path

from msgspec import Struct

from harness.explore.constants import Constants
from harness.explore.inputs import Input, inputs_of
from harness.explore.judge import Causes, Judge, Judgement, failure_key
from harness.explore.pool import Pool, QuickRandom
from harness.explore.results import CauseKey, Find, Keeper, SuiteResult
from harness.explore.screens import SIDES, OutcomeScreen, ProbeScreen, Screen, Screening
from harness.explore.shrinking import simpler
from harness.pipeline import Assignment, Task
from harness.sides import ProbeLostError, can_be_probed
from harness.values import batched
from harness.waivers import read_ledger

_MOST_CASES = 2000
_MOST_FINDS = 10
_MOST_KEEPERS = 200
_EXAMPLES = 5
_PATIENCE = 10
"""A side that takes this many times as long as on the corpus seems to hang."""
_HANG = failure_key("timeout")


class Order(Struct, frozen=True, kw_only=True):
    """All that one search needs."""

    assignment: Assignment
    suite: str
    tasks: list[Task]
    seed: str
    keeps: bool
    ends: float
    """On the monotonic clock, which processes share."""


class _NoStartError(Exception):
    """The suite gives a search nothing to start from."""


class Search:
    """`result` is whole at every moment, and `tell` is called when it has changed."""

    def __init__(
        self, order: Order, scratch: Path, result: SuiteResult, tell: Callable[[bool], None]
    ) -> None:
        self._order, self._result, self._tell = order, result, tell
        self._project = order.assignment.project
        self._suite = self._project.suites[order.suite]
        self._seconds = order.ends - time.monotonic()
        self._random = QuickRandom(order.seed)
        self._causes = Causes()
        self._as_configured = Judge(order.assignment, order.suite, scratch, self._causes)
        self._in_corpus: set[CauseKey] = set()
        self._found: set[CauseKey] = set()
        """With those by which the screen knows them."""
        self._sightings = Counter[frozenset[CauseKey]]()
        self._reached: set[object] = set()
        self._last_find = (0, 0.0)

    def run(self) -> None:
        with ExitStack() as self._running:
            try:
                self._start()
                self._search()
            except _NoStartError as error:
                self._result.trouble = str(error)
            except ProbeLostError:
                self._result.trouble = "a side killed the process that it was tried in"

    def _start(self) -> None:
        corpus, pinned = self._corpus()
        first = self._open(repeats=1, isolation="case")
        examples, slowest = self._examples(first, corpus)
        patience = 1 + _PATIENCE * slowest
        self._judge = self._open(repeats=1, isolation="case", seconds=patience)
        waited = max(2 * patience, self._seconds / 5)
        self._confirmer = self._open(repeats=2, isolation="case", seconds=waited)
        self._screen = self._choose_screen(corpus, examples, patience)
        legacy, rewrite = (self._screen.code(first.runner(side), side) for side in SIDES)
        constants = Constants(legacy, rewrite, self._project.root)
        self._pool = Pool(corpus, constants, self._random)
        self._take_in(corpus, pinned, first)
        first.close()

    def _open(self, *, repeats: int, isolation: str, seconds: float | None = None) -> Judge:
        judge = self._as_configured.varied(repeats=repeats, isolation=isolation, seconds=seconds)
        return self._running.enter_context(closing(judge))

    def _corpus(self) -> tuple[list[Input], set[str]]:
        """With the ids of the cases that exceptions name. Those come first."""
        entries = read_ledger(self._project.root).values()
        pinned = {pin.case for e in entries for pin in e.pins if pin.suite == self._suite.name}
        tasks = self._random.sample(self._order.tasks, len(self._order.tasks))
        tasks.sort(key=lambda task: task.case.id not in pinned)
        read = (inputs_of(self._project.root, self._suite, task) for task in tasks)
        corpus = list(islice((each for some in read for each in some), _MOST_CASES))
        if not corpus:
            raise _NoStartError("none of its cases is a line, a text file or a .http conversation")
        return corpus, pinned

    def _examples(self, judge: Judge, corpus: list[Input]) -> tuple[list[Input], float]:
        """Cases that both sides get through, and the seconds that the slowest took."""
        examples: list[Input] = []
        slowest, problem = 0.0, ""
        for count, input in enumerate(corpus[: 4 * _EXAMPLES]):
            if examples and (count >= _EXAMPLES or self._share_spent() > 0.15):
                break
            judgement = judge.judge_task(input.origin.task)
            problem = problem or judgement.result.problem
            if judgement.is_clear and judgement.outcomes["rewrite"].status != "error":
                examples.append(input)
                slowest = max(slowest, *(each.seconds for each in judgement.outcomes.values()))
                for output in judgement.outcomes["legacy"].outputs.values():
                    self._causes.learn(next(output.blocks(), b""))
        if not examples:
            raise _NoStartError(f"its own cases get no verdict: {problem}")
        return examples, slowest

    def _choose_screen(self, corpus: list[Input], examples: list[Input], patience: float) -> Screen:
        if can_be_probed(self._suite) and not any(each.origin.member for each in corpus):
            probes = self._running.enter_context(
                closing(ProbeScreen(self._suite, self._judge, self._causes))
            )
            with suppress(ProbeLostError):
                probes.load(examples)
                return probes
        warm = self._open(repeats=1, isolation="worker", seconds=patience)
        return OutcomeScreen(self._suite, warm, self._judge)

    def _take_in(self, corpus: list[Input], pinned: set[str], judge: Judge) -> None:
        """Learns what the corpus reaches and which causes it shows, as far as time allows."""
        self._result.branches = len(self._screen.branches)
        until = self._share_spent() + 0.3
        for batch in batched(corpus, self._screen.batch):
            in_time = self._share_spent() < until or batch[0].origin.task.case.id in pinned
            trials = self._screen.try_out(batch) if in_time else [Screening("ok") for _ in batch]
            for input, trial in zip(batch, trials, strict=True):
                self._pool.add(input, trial)
                self._reached |= trial.reached
                is_pinned = input.origin.task.case.id in pinned
                if trial.causes - self._in_corpus or is_pinned:
                    self._learn_causes(input, trial, judge, is_pinned=is_pinned)
        self._reached_by_corpus = frozenset(self._reached)
        self._result.reached = self._result.reached_by_corpus = self._legacy_branches()

    def _learn_causes(
        self, input: Input, trial: Screening, judge: Judge, *, is_pinned: bool
    ) -> None:
        case_id = input.origin.task.case.id
        judgement = judge.judge_task(input.origin.task)
        causes = {*judgement.causes, *judgement.accepted}
        if judgement.causes:
            self._result.failing |= {case_id}
        if is_pinned:  # A promoted exception leaves no trace in its own case.
            causes |= judge.judge(input, case_id=f"{case_id}-unpinned").causes.keys()
        if causes:
            self._in_corpus |= causes
        else:
            self._screen.misled(input)

    def _search(self) -> None:
        result = self._result
        while not result.settled:
            inputs = self._pool.new_inputs(min(self._screen.batch, 16 + result.tried // 4))
            if not inputs:
                return
            trials = self._screen.try_out(inputs)
            result.tried += len(inputs)
            result.answered += sum(trial.legacy == "ok" for trial in trials)
            lost = sum(trial.legacy == "lost" or _HANG in trial.causes for trial in trials)
            self._pool.note_losses(lost, len(inputs))
            for input, trial in zip(inputs, trials, strict=True):
                if trial.causes:
                    self._look_into(input, trial)
                self._note_news(input, trial)
            result.settled = self._is_settled()
            self._tell(False)

    def _is_settled(self) -> bool:
        tried, share = self._last_find
        quiet = self._result.tried - tried > max(tried, self._screen.quiet_inputs)
        finds = len(self._result.finds)
        return finds >= _MOST_FINDS or (finds > 0 and (quiet or self._share_spent() - share > 0.3))

    def _note_news(self, input: Input, trial: Screening) -> None:
        self._pool.consider(input, trial)
        if trial.reached <= self._reached:
            return
        self._reached |= trial.reached
        self._result.reached = self._legacy_branches()
        if self._order.keeps and not trial.causes and len(self._result.keepers) < _MOST_KEEPERS:
            kept = input.under_a_new_id()
            judgement = self._confirmed(kept)
            if judgement.result.passed and not judgement.accepted:
                adds = frozenset(trial.reached - self._reached_by_corpus)
                self._result.keepers.append(Keeper(kept.as_new_case, adds))

    def _legacy_branches(self) -> frozenset[int]:
        return frozenset(n for n in self._screen.branches if ("legacy", n) in self._reached)

    def _look_into(self, input: Input, trial: Screening) -> None:
        """A kind of suspect that has come to nothing is judged ever more rarely."""
        if trial.causes <= self._in_corpus:
            self._result.known += 1
        suspected = frozenset(trial.causes - self._in_corpus - self._found)
        if not suspected:
            return
        self._sightings[suspected] += 1
        count = self._sightings[suspected]
        if count > 8 and count % (count.bit_length() ** 2) and trial.rank is None:
            return
        self._result.undecided = count == 1
        self._tell(self._result.undecided)
        judgement = self._confirmed(input)
        self._result.undecided = False
        if new := self._new_causes(judgement):
            self._report(input, suspected, judgement, new[0])
        elif judgement.legacy != "error" and not judgement.is_clear:
            self._result.unjudged += 1
            self._result.why_unjudged = self._result.why_unjudged or judgement.result.problem
            if not judgement.hides_no_difference:
                self._result.doubtful = self._result.doubtful or input.as_new_case
        elif not (judgement.causes or judgement.accepted):
            self._screen.misled(input)

    def _new_causes(self, judgement: Judgement) -> list[CauseKey]:
        known = self._in_corpus | self._found
        return [cause for cause in judgement.causes if cause not in known]

    def _confirmed(self, input: Input) -> Judgement:
        """In processes that have seen no other input, as a function's forks and commands are."""
        judgement = self._confirmer.judge(input)
        if any(side.kind not in ("function", "command") for side in self._suite.sides.values()):
            self._confirmer.close()
        return judgement

    def _report(
        self, input: Input, suspected: frozenset[CauseKey], judgement: Judgement, cause: CauseKey
    ) -> None:
        self._keep(cause, input, judgement)
        smallest = self._shrunk(input, cause, cause if cause in suspected else min(suspected))
        for final in (smallest.under_a_new_id(), input.under_a_new_id()):
            if final.text == input.text:
                break
            if cause in (again := self._confirmed(final)).causes:
                self._keep(cause, final, again)
                break
        self._found |= self._result.finds[cause].also
        self._last_find = self._result.tried, self._share_spent()

    def _keep(self, cause: CauseKey, input: Input, judgement: Judgement) -> None:
        find = Find(cause, input.as_new_case, judgement.causes[cause], frozenset(judgement.causes))
        self._result.finds[cause] = find
        self._tell(True)

    def _shrunk(self, input: Input, cause: CauseKey, suspected: CauseKey) -> Input:
        """It takes at most half of the time that is left."""
        until = (1 + self._share_spent()) / 2
        tried, skip = {input.text}, 0
        while True:
            values = islice(simpler(input.value, self._pool.shape, input.origin.root), skip, None)
            made = enumerate(map(input.with_value, values), skip)
            fresh = ((at, each) for at, each in made if each and each.text not in tried)
            for batch in batched(fresh, 1 if cause == _HANG else min(self._screen.batch, 32)):
                if self._share_spent() > until:
                    return input
                holding = self._holding([each for _, each in batch], cause, suspected)
                tried.update(
                    each.text for _, each in batch[: None if holding is None else holding + 1]
                )
                if holding is not None:
                    skip, input = batch[holding]
                    break
            else:
                if not skip:
                    return input
                skip = 0

    def _holding(self, inputs: Sequence[Input], cause: CauseKey, suspected: CauseKey) -> int | None:
        """The index of the first that still shows the cause."""
        if self._suite.has_service:  # The screen's servers remember earlier conversations.
            return 0 if cause in self._judge.judge(inputs[0]).causes else None
        trials = self._screen.try_out(inputs)
        for input, trial in zip(inputs, trials, strict=True):
            self._note_news(input, trial)
        return next((at for at, trial in enumerate(trials) if suspected in trial.causes), None)

    def _share_spent(self) -> float:
        return 1 - (self._order.ends - time.monotonic()) / self._seconds

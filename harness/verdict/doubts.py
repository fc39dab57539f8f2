"""Whether each suite could have failed."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from harness.model import (
    CaseResult,
    Cause,
    Doubt,
    Notice,
    Provenance,
    SuiteRecord,
    Suspicion,
    Verdict,
)
from harness.verdict.observed import Unobserved
from harness.verdict.run import Run
from harness.wording import shortened

FEWEST_ALIKE = 3
"""Two different inputs with one answer are chance."""
OTHER_BYTES = "passed with other bytes: "
"""With an output's name after it, a fact among a suite's signs."""
NO_CHANGE_SINCE = "no code has changed since "
"""With a `ref` after it, another such fact."""
OWN_COMMIT = "which is the work tree's own commit"
"""How the evidence ends when a refactor has not begun."""
MOST_NAMED = 50
_MOST_EVIDENCE = 3
_WAYS_OUT = {
    Doubt.CONSTANT_OUTPUT: "check that each side gets its input, and that its result is compared",
    Doubt.UNCHANGED_INPUT: 'have the sides work in {output}, as with cwd = "{output}"',
    Doubt.WROTE_ELSEWHERE: "have it write under {output}, or to its TMPDIR, and delete that file",
    Doubt.SHARED_CODE: "correct `cwd`, `pythonpath`, `sources`, `env`, `interpreter` or `ref`",
    Doubt.MOSTLY_REFUSED: "check the corpus, the arguments, `rejects` and `ok_codes`",
    Doubt.UNUSED_FIXTURES: "check that the sides have a made-up key in `env`, and no cached answer",
    Doubt.UNKNOWN_PLACEHOLDER: "correct its spelling",
    Doubt.UNUSED_RULE: "correct the rule or remove it; `harness audit` suggests the nearest name",
    Doubt.SKIPPED_FILES: "widen `cases`, or move those files out of the corpus",
    Doubt.IDENTICAL_BUT_UNREADABLE: 'correct what writes it, or give it format = "bytes" in a rule',
}


class Doubts:
    """Is told each result with `count`, and then says what the run's signs come to."""

    def __init__(self) -> None:
        self._cases: Counter[str] = Counter()
        self._refused: Counter[str] = Counter()
        self._unobserved = Unobserved()

    def count(self, result: CaseResult) -> None:
        self._cases[result.suite] += 1
        self._refused[result.suite] += result.refused
        self._unobserved.count(result)

    def raised(self, made: Provenance) -> list[Suspicion]:
        """Those that hold and that no suite of theirs answers, each with its suites."""
        found = {
            replace(suspicion, suites=suspicion.suites or (name,))
            for name, record in made.suites.items()
            for suspicion in (*record.signs.suspicions, *self._counted(name, record))
        }
        return sorted(each for each in found if self._holds(each, made))

    def notices(self, made: Provenance) -> Iterator[Notice]:
        alike: dict[tuple[Doubt, tuple[str, ...]], list[str]] = defaultdict(list)
        for suspicion in self.raised(made):
            alike[suspicion.doubt, suspicion.suites].append(suspicion.evidence)
        for (doubt, suites), evidence in alike.items():
            yield Notice(
                "inconclusive" if made.strict else "note", _told(doubt, suites, evidence), doubt
            )
        for name, cases in self._cases.items():
            if self._refused[name] == cases < made.suites[name].corpus_cases:
                yield Notice("note", f"both sides refused every case of {name} that was run here")
        yield from _unchanged_code(made)
        yield from self._unobserved.notices(strict=made.strict)
        if not made.strict:
            yield from _passed_with_other_bytes(made)

    def _ran_whole(self, name: str, made: Provenance) -> bool:
        record = made.suites.get(name)
        return bool(
            record and self._cases[name] == record.corpus_cases and not record.signs.incomplete
        )

    def _holds(self, suspicion: Suspicion, made: Provenance) -> bool:
        records = [made.suites[name] for name in suspicion.suites if name in made.suites]
        if any(suspicion.doubt in record.no_doubt for record in records):
            return False
        if not suspicion.unless:
            return True
        whole = all(self._ran_whole(name, made) for name in suspicion.suites)
        return whole and not any(suspicion.unless in record.signs.facts for record in records)

    def _counted(self, name: str, record: SuiteRecord) -> Iterator[Suspicion]:
        cases, refused, signs = self._cases[name], self._refused[name], record.signs
        if cases != record.corpus_cases or signs.incomplete:
            return
        if len(signs.outputs) == 1 and len(signs.inputs) >= FEWEST_ALIKE:
            evidence = f"the baseline gave the same outputs in all {cases - refused:,} cases"
            yield Suspicion(
                Doubt.CONSTANT_OUTPUT, evidence + (" that it accepted" if refused else "")
            )
        if cases > refused > cases / 2:
            yield Suspicion(
                Doubt.MOSTLY_REFUSED, f"both sides refused {refused:,} of {cases:,} cases"
            )


def doubted(result: CaseResult, raised: list[Suspicion]) -> CaseResult:
    """Under `strict`, a case of a suite that is in doubt is no pass."""
    names = sorted({each.doubt for each in raised if result.suite in each.suites})
    if not (names and result.passed):
        return result
    return replace(
        result,
        verdict=Verdict.INCONCLUSIVE_TOOLING,
        cause=Cause.NOTHING_COMPARED,
        problem=f"it matches, but the suite is in doubt: {', '.join(names)}",
        advice="settle each doubt, or answer it in the suite's `no_doubt`",
        difference_count=0,
        differences=(),
    )


def doubt_notices(run: Run, *, strict: bool) -> list[Notice]:
    """For a run that was read from a report."""
    assert run.provenance is not None
    doubts = Doubts()
    for result in run.cases:
        doubts.count(result)
    return list(doubts.notices(replace(run.provenance, strict=strict or run.provenance.strict)))


def _unchanged_code(made: Provenance) -> Iterator[Notice]:
    for suite, record in made.suites.items():
        for fact in (fact for fact in record.signs.facts if fact.startswith(NO_CHANGE_SINCE)):
            ref = fact.removeprefix(NO_CHANGE_SINCE)
            yield Notice(
                "note",
                f"{NO_CHANGE_SINCE}`{ref}`, so both sides of {suite} ran the same code\n"
                "a match shows nothing until you edit the code",
            )


def _passed_with_other_bytes(made: Provenance) -> Iterator[Notice]:
    for suite, record in made.suites.items():
        facts = sorted(fact for fact in record.signs.facts if fact.startswith(OTHER_BYTES))
        if names := [fact.removeprefix(OTHER_BYTES) for fact in facts]:
            listed = ", ".join(names[:MOST_NAMED]) + (" and others" if names[MOST_NAMED:] else "")
            yield Notice(
                "note",
                f"equal in {suite}, though the bytes differ: {listed}\n"
                'release 0.1 compared such outputs as bytes; format = "bytes" in a rule still does',
            )


def _told(doubt: Doubt, suites: tuple[str, ...], evidence: list[str]) -> str:
    shown = "; ".join(evidence[:_MOST_EVIDENCE])
    if more := len(evidence[_MOST_EVIDENCE:]):
        shown += f"; and {more:,} more"
    way_out = _WAYS_OUT[doubt]
    if all(each.endswith(OWN_COMMIT) for each in evidence):
        way_out = "nothing has changed yet; edit the code, or set `ref` to an earlier commit"
    return (
        f"{doubt} in {shortened(', '.join(suites), 60)}: {shown}\n{way_out}\n"
        f'if it is meant, add to [suite.{suites[0]}]: no_doubt = {{ {doubt} = "why" }}'
    )

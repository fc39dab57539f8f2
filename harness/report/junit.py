"""JUnit XML as GitLab and Jenkins read it: a test for each case, and one for each broken policy."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import BinaryIO

from lxml import etree

from harness.model import CaseResult, Cause, Difference, Notice, Verdict
from harness.report import phrases
from harness.report.causes import meaning_of
from harness.report.columns import shortened_path
from harness.report.printed import transcript_lines
from harness.verdict import Run, harm_of
from harness.wording import counted, shortened, visible

_LISTED_DIFFERENCES = 20
_PRINTED_LINES = 10
_VALUE_WIDTH = 200
_POLICY = "harness policy"
_VERDICT_TAGS = {
    Verdict.CANONICAL_DIVERGENCE: "failure",
    Verdict.NON_DETERMINISTIC: "failure",
    Verdict.INCONCLUSIVE_TOOLING: "error",
}
_NOTICE_TAGS = {"failure": "failure", "inconclusive": "error"}


def write(run: Run, stream: BinaryIO) -> None:
    tags = {
        suite: Counter(_VERDICT_TAGS.get(verdict) for verdict in verdicts.elements())
        for suite, verdicts in run.summary.verdicts.items()
    }
    broken = [notice for notice in run.notices if notice.level in _NOTICE_TAGS]
    tags[_POLICY] = Counter(_NOTICE_TAGS[notice.level] for notice in broken)
    seconds: dict[str, float] = defaultdict(float)
    for result in run.cases:
        seconds[result.suite] += _seconds(result)
    whole = _totals("harness", sum(tags.values(), Counter()), sum(seconds.values()))
    with etree.xmlfile(stream, encoding="utf-8") as xml:
        xml.write_declaration()
        with xml.element("testsuites", whole):
            for suite, results in groupby(run.cases, lambda result: result.suite):
                with xml.element("testsuite", _totals(suite, tags[suite], seconds[suite])):
                    for result in results:
                        xml.write("\n", _case(result))
            if broken:
                with xml.element("testsuite", _totals(_POLICY, tags[_POLICY], 0)):
                    for number, notice in enumerate(broken, 1):
                        xml.write("\n", _notice(number, notice))
    stream.write(b"\n")


def _totals(name: str, tags: Counter[str | None], seconds: float) -> dict[str, str]:
    counts = {"tests": tags.total(), "failures": tags["failure"], "errors": tags["error"]}
    numbers = {key: str(count) for key, count in counts.items()}
    return {"name": visible(name), **numbers, "time": f"{seconds:.3f}"}


def _seconds(result: CaseResult) -> float:
    """Rounded as it is written, so that a suite's time is the sum of its tests'."""
    return round((result.legacy_seconds or 0) + (result.rewrite_seconds or 0), 3)


def _case(result: CaseResult) -> etree._Element:
    test = _test(result.suite, result.case, _seconds(result))
    if tag := _VERDICT_TAGS.get(result.verdict):
        failing = sorted((found for found in result.differences if not found.issue), key=harm_of)
        what = result.problem.partition("\n")[0] or (_place(failing[0]) if failing else "")
        message = f"{result.verdict} ({result.cause}): {what}"
        _fail(test, tag, str(result.cause), message, "\n".join(_details(result, failing)))
    elif issues := sorted({found.issue for found in result.differences if found.issue}):
        accepted = ", ".join(f"#{issue}" for issue in issues)
        etree.SubElement(test, "system-out").text = f"{result.cause}: accepted by {accepted}"
    return test


def _notice(number: int, notice: Notice) -> etree._Element:
    # GitLab keeps only one of the tests that share a name.
    first = notice.text.partition("\n")[0]
    test = _test(_POLICY, f"{number}. {shortened(first, 120)}", 0)
    _fail(test, _NOTICE_TAGS[notice.level], "policy", first, notice.text)
    return test


def _test(suite: str, name: str, seconds: float) -> etree._Element:
    return etree.Element(
        "testcase", classname=visible(suite), name=visible(name), time=f"{seconds:.3f}"
    )


def _fail(test: etree._Element, tag: str, kind: str, message: str, text: str) -> None:
    element = etree.SubElement(test, tag, type=kind, message=visible(shortened(message, 300)))
    element.text = visible(text, keep_lines=True)


def _details(result: CaseResult, failing: list[Difference]) -> Iterator[str]:
    yield f"{result.verdict} ({result.cause})"
    yield f"means: {meaning_of(result)}"
    yield from result.problem.splitlines()
    yield from _differences(failing, result.cause)
    if result.stable_differences:
        yield "what does not vary differs from the baseline:"
        stable = sorted(result.stable_differences, key=harm_of)
        yield from _differences(stable, Cause.LOGIC_FIDELITY_GAP)
    for line, is_printed in transcript_lines(result, _PRINTED_LINES) if result.problem else ():
        yield f"  | {shortened(line.expandtabs(4), 200)}" if is_printed else visible(line)
    if result.advice:
        yield f"next: {result.advice}"


def _differences(differences: list[Difference], cause: Cause | None) -> Iterator[str]:
    for found in differences[:_LISTED_DIFFERENCES]:
        yield visible(_place(found))
        values = phrases.both_values(found, _VALUE_WIDTH)
        rows = [*zip(phrases.side_labels(cause), values, strict=True)]
        rows += [("note", shortened(found.detail, 300)), ("rule", phrases.rule_in_force(found))]
        yield from (f"    {label:9}{visible(text)}" for label, text in rows if text)
    if left_out := len(differences[_LISTED_DIFFERENCES:]):
        yield f"… and {counted(left_out, 'more difference')}"


def _place(found: Difference) -> str:
    return f"{found.output}  {shortened_path(found.path, 200)}  {phrases.what_happened(found)}"

"""The words for a difference, a cause and a rule's use, shared by every report."""

import os

from harness.model import Allowance, Cause, CellExample, Difference, Exchange, Kind, Verdict
from harness.report.retelling import NOTHING as NOTHING
from harness.report.retelling import Telling, retold
from harness.verdict import Group, Summary
from harness.wording import counted, number, percent, shell_word, shortened, spelt_out, visible

NO_RESPONSE = "(no response)"
ACCEPT = 'harness except --issue N --reason "…"'

_KINDS = {Kind.TYPE: "type changed", Kind.ORDER: "order changed", Kind.CHECK: "check failed"}
_FREEDOMS = {
    "ignore": "ignored",
    "mask": "masked",
    "same": "spelt as another value of its group",
    "null_is_absent": "null on one side and absent on the other",
    "ignore_case": "letter case differs",
    "trim": "white space at the ends differs",
    "timestamp": "the same instant, spelt otherwise",
    "renamed": "under its new name",
    **dict.fromkeys(("id", "ids"), "another id, under one renaming"),
    "allow": "allowed to be added",
    "whitespace": 'white space differs, which is free without `whitespace = "exact"`',
}
_CONTEXT = 24


def what_happened(difference: Difference) -> str:
    own = difference.message or _KINDS.get(difference.kind, difference.kind.value)
    return retold(difference).what or own


def rule_in_force(difference: Difference) -> str:
    if difference.rule is None:
        return ""
    bounds = [f"ε = {number(difference.epsilon)}"] if difference.epsilon else []
    bounds += [f"relative {number(difference.relative)}"] if difference.relative else []
    bounds += ["hard"] if difference.hard else []
    return f"{', '.join(bounds)} ({difference.rule})" if bounds else difference.rule


def side_labels(cause: Cause | None) -> tuple[str, str]:
    unstable = cause in (Cause.NUMERIC_RESIDUE, Cause.REAL_INSTABILITY)
    return ("one run", "another") if unstable else ("legacy", "rewrite")


def has_legacy_value(difference: Difference) -> bool:
    """A check is made on the rewrite alone, and says nothing of what legacy has at its place."""
    return difference.kind is not Kind.CHECK or difference.legacy_json is not None


def both_values(difference: Difference | CellExample, width: int) -> tuple[str, str]:
    """Each side's value, cut to `width` around the first place where they part."""
    if isinstance(difference, Difference):
        told = retold(difference)
    else:
        told = Telling("", difference.legacy_json, difference.rewrite_json)
    legacy, rewrite = told.legacy or "", told.rewrite or ""
    shared = len(os.path.commonprefix([legacy, rewrite]))  # noqa: RUF071 - text, not paths
    context = min(_CONTEXT, width // 3)
    fits = max(len(legacy), len(rewrite)) <= width
    start = 0 if fits or shared < width - context else shared - context

    def cut(text: str) -> str:
        lead = ("…" if start else "") + text[start:shared]
        shown = shortened(lead + text[shared : shared + width + 1], width)
        parting = len(lead)
        shown = shown[:parting] + spelt_out(shown[parting : parting + 1]) + shown[parting + 1 :]
        return visible(shown) if text else told.absent

    return cut(legacy), cut(rewrite)


def what_was_allowed(allowance: Allowance) -> str:
    times = counted(allowance.count, "time")
    if not allowance.is_bounded:
        return f"{_FREEDOMS.get(allowance.option, f'freed by `{allowance.option}`')}, {times}"
    used = "under 1%" if allowance.share < 0.01 else percent(allowance.share)
    largest = f"at most {allowance.largest:.1e}"
    if bound := _varying_bound(allowance):
        return f"within {bound}, {times}, {largest}; the nearest used {used} of its bound"
    name = allowance.option if allowance.option.startswith("max_") else "ε"
    return f"within {name} = {number(allowance.epsilon)}, {times}, {largest} or {used} of it"


def _varying_bound(allowance: Allowance) -> str:
    """Under such a bound, the largest delta need not be the one that is nearest to it."""
    if allowance.option == "noise":
        return "the measured noise"
    if not allowance.relative:
        return ""
    absolute = f"ε = {number(allowance.absolute)} or " if allowance.absolute else ""
    return f"{absolute}relative {number(allowance.relative)}"


def show_command(suite: str, case: str) -> str:
    return f"harness show {shell_word(f'{suite}/{case}')}"


def headline(summary: Summary, verdict: Verdict, cause: Cause | None) -> str:
    """Such as `CANONICAL_DIVERGENCE (logic_fidelity_gap): 1 cause in 3 cases`."""
    cases = counted(summary.causes[verdict, cause], "case")
    causes = len(groups_of(summary, cause))
    name = f"{verdict} ({cause})" if cause else str(verdict)
    return f"{name}: {counted(causes, 'cause')} in {cases}" if causes else f"{name}: {cases}"


def groups_of(summary: Summary, cause: Cause | None) -> list[Group]:
    return [group for group in summary.folded if group.cause is cause and group.decides]


def request_text(exchange: Exchange) -> str:
    """As legacy was sent it, and then as the rewrite was, if their own values made it another."""
    texts = list(dict.fromkeys(exchange.requests.values()))
    return "\n\nand to the rewrite:\n".join(texts) or exchange.route

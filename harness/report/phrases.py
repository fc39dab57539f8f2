"""The words for a difference, a cause and a rule's use, shared by every report."""

import os
import shlex

from harness.model import Allowance, Cause, CellExample, Difference, Exchange, Kind, Verdict
from harness.verdict import Group, Summary
from harness.wording import counted, number, shortened, visible

NOTHING = "(nothing)"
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
    return difference.message or _KINDS.get(difference.kind, difference.kind.value)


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


def both_values(difference: Difference | CellExample, width: int) -> tuple[str, str]:
    """Each side's value, cut to `width` around the first place where they part."""
    legacy, rewrite = difference.legacy_json or "", difference.rewrite_json or ""
    shared = len(os.path.commonprefix([legacy, rewrite]))  # noqa: RUF071 - text, not paths
    fits = max(len(legacy), len(rewrite)) <= width
    start = 0 if fits or shared < width - _CONTEXT else shared - _CONTEXT

    def cut(text: str) -> str:
        shown = ("…" if start else "") + text[start : start + width + 1]
        return visible(shortened(shown, width)) if text else NOTHING

    return cut(legacy), cut(rewrite)


def what_was_allowed(allowance: Allowance) -> str:
    times = counted(allowance.count, "time")
    if not allowance.epsilon:
        return f"{_FREEDOMS.get(allowance.option, f'freed by `{allowance.option}`')}, {times}"
    bound = allowance.option if allowance.option.startswith("max_") else "ε"
    return (
        f"within {bound} = {number(allowance.epsilon)}, {times}, "
        f"at most {allowance.largest:.1e} or {_percent(allowance.share)} of it"
    )


def show_command(suite: str, case: str) -> str:
    return f"harness show {shlex.quote(f'{suite}/{case}')}"


def headline(summary: Summary, verdict: Verdict, cause: Cause | None) -> str:
    """Such as `CANONICAL_DIVERGENCE (logic_fidelity_gap): 1 cause in 3 cases`."""
    cases = counted(summary.causes[verdict, cause], "case")
    causes = len(groups_of(summary, cause))
    name = f"{verdict} ({cause})" if cause else str(verdict)
    return f"{name}: {counted(causes, 'cause')} in {cases}" if causes else f"{name}: {cases}"


def groups_of(summary: Summary, cause: Cause | None) -> list[Group]:
    return [group for group in summary.folded if group.cause is cause and group.decides]


def _percent(share: float) -> str:
    return "under 1%" if share < 0.01 else f"{share:.0%}"


def request_text(exchange: Exchange) -> str:
    """As legacy was sent it, and then as the rewrite was, if their own values made it another."""
    texts = list(dict.fromkeys(exchange.requests.values()))
    return "\n\nand to the rewrite:\n".join(texts) or exchange.route

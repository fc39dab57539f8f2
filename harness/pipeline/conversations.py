"""What the responses of a service say about a case, beyond whether they are equal."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from harness.config import READING_METHODS, Suite
from harness.model import (
    DATABASE_OUTPUT,
    HEAD_SUFFIX,
    NEVER_SENT,
    Difference,
    Exchange,
    Kind,
    Outcome,
    SentRequest,
    SideName,
)
from harness.rules import BuiltInRule, Tolerances
from harness.wording import excerpt

ALL_DENIED = "the baseline answered nothing but refusals and redirects in the whole suite"
_DENIALS = {401, 403, 404}
_MOST_SHOWN = 3


class _Head(Struct):
    status: int
    headers: dict[str, str | list[str]]


def with_exact_statuses(tolerances: Tolerances, suite: Suite) -> Tolerances:
    """A rule that is meant for prices, or for a body's `status`, must not take 500 for 200."""
    if not suite.has_service or not tolerances.rules:
        return tolerances
    exact = BuiltInRule(
        origin="no rule frees a status",
        output=(f"*{HEAD_SUFFIX}",),
        path=("$.status",),
        options={"compare": "exact"},
    )
    return Tolerances((*tolerances.rules, exact), tolerances.checks)


def was_denied(outcome: Outcome) -> bool:
    """Whether a service answered every request with 401, 403 or 404."""
    return _is_conversation(outcome) and _statuses(outcome) <= _DENIALS


def was_never_served(outcome: Outcome, ok_codes: Collection[int]) -> bool:
    """Whether a service only refused or redirected, as to a login page or to HTTPS."""
    return _is_conversation(outcome) and all(
        status >= 300 and status not in ok_codes for status in _statuses(outcome)
    )


def flaws(outcome: Outcome, ok_codes: Collection[int]) -> Iterator[tuple[str, str]]:
    """Each request that makes a conversation unfit to be a baseline: its name, and why."""
    for sent in outcome.requests:
        head = _head(outcome, sent.name)
        if sent.unfilled:
            yield sent.name, _not_sent(sent)
        elif head and head.status >= 500 and head.status not in ok_codes:
            yield sent.name, f"answered {head.status} to `{sent.route}`"


def early_end(outcomes: Mapping[SideName, Outcome]) -> tuple[str, ...]:
    """A hint, for outputs that are missing because their requests were never sent."""
    requests = outcomes["rewrite"].requests if "rewrite" in outcomes else ()
    return tuple(f"the rewrite {_not_sent(sent)}" for sent in requests if sent.unfilled)


def with_unsent_marked(
    differences: tuple[Difference, ...], outcomes: Mapping[SideName, Outcome]
) -> tuple[Difference, ...]:
    """Each response that the rewrite lacks because it was never asked says so."""
    if not early_end(outcomes) or "legacy" not in outcomes:
        return differences
    heads = outcomes["legacy"].outputs.keys() - outcomes["rewrite"].outputs.keys()
    return tuple(
        replace(found, detail=NEVER_SENT)
        if found.kind is Kind.REMOVED and _request_of(found.output) + HEAD_SUFFIX in heads
        else found
        for found in differences
    )


def exchanges_of(
    outcomes: Mapping[SideName, Outcome], shown: Collection[str]
) -> tuple[Exchange, ...]:
    """Each request of a case. The first few of those named in `shown` have their texts."""
    by_name: dict[str, dict[SideName, SentRequest]] = {}
    for side in sorted(outcomes):
        for sent in outcomes[side].requests:
            by_name.setdefault(sent.name, {})[side] = sent
    with_texts = [name for name in by_name if name in shown][:_MOST_SHOWN]
    return tuple(
        _exchange(sent, outcomes if name in with_texts else {}) for name, sent in by_name.items()
    )


def requests_at_fault(
    outcomes: Mapping[SideName, Outcome],
    differences: Iterable[Difference],
    ok_codes: Collection[int],
) -> set[str]:
    """The names of those that a failing case should show."""
    if not any(outcome.requests for outcome in outcomes.values()):
        return set()
    names = {_request_of(found.output) for found in differences if found.issue is None}
    if DATABASE_OUTPUT in names:  # Show the requests that may have written its rows.
        sent_by_all = (sent for outcome in outcomes.values() for sent in outcome.requests)
        names.update(s.name for s in sent_by_all if s.route.split()[0] not in READING_METHODS)
    for outcome in outcomes.values():
        names.update(name for name, _ in flaws(outcome, ok_codes))
        names.update(sent.name for sent in outcome.requests if sent.seconds is None)
    return names


def _exchange(sent: dict[SideName, SentRequest], shown: Mapping[SideName, Outcome]) -> Exchange:
    first = next(iter(sent.values()))
    return Exchange(
        name=first.name,
        route=first.route,
        seconds={side: round(each.seconds, 6) for side, each in sent.items() if each.seconds},
        requests={side: each.text for side, each in sent.items() if each.text and side in shown},
        responses={side: _response(shown[side], first.name) for side in sorted(shown)},
    )


def _response(outcome: Outcome, name: str) -> str:
    """From the outputs, so that a snapshot's is shown too."""
    head = _head(outcome, name)
    if head is None:
        return ""
    lines = [str(head.status)]
    for header, values in head.headers.items():
        lines += [f"{header}: {v}" for v in ([values] if isinstance(values, str) else values)]
    bodies = (
        next(content.blocks(), b"")
        for output, content in outcome.outputs.items()
        if output.rpartition(".")[0] == f"{name}.body"
    )
    return "\n\n".join(map(excerpt, ("\n".join(lines).encode(), next(bodies, b"")))).rstrip()


def _is_conversation(outcome: Outcome) -> bool:
    return outcome.by == "service" and outcome.status == "ok"


def _statuses(outcome: Outcome) -> set[int]:
    names = (n.removesuffix(HEAD_SUFFIX) for n in outcome.outputs if n.endswith(HEAD_SUFFIX))
    return {head.status for name in names if (head := _head(outcome, name))}


def _head(outcome: Outcome, name: str) -> _Head | None:
    with suppress(KeyError, msgspec.DecodeError):
        return msgspec.json.decode(outcome.outputs[name + HEAD_SUFFIX].read(), type=_Head)
    return None


def _request_of(output: str) -> str:
    return output.rsplit(".", 2)[0]


def _not_sent(sent: SentRequest) -> str:
    return f"could not be sent `{sent.route}`: {sent.unfilled}"

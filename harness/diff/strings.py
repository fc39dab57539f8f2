"""Comparing two texts: masks, the numbers inside them, and error rates."""

import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import Any

from harness.diff.collector import Collector, Hidden
from harness.diff.dates import without_dates
from harness.diff.hints import reaching_numbers, unseen_change
from harness.diff.id_marks import labels_in
from harness.diff.moves import Use
from harness.diff.timestamps import Timestamp, read_timestamp
from harness.rules import Policy
from harness.values import NUMBER, Tolerance, canonical, delta, same_number
from harness.wording import counted, shortened

BLANK = "▒"
"""Stands for a masked match, so that a match never equals its own absence."""
# Read as two numbers, `12,05` would equal `12,5`, and `5,000` would be within 1 of `6,000`.
_AT_A_COMMA = r"[-+]?[0-9]++,(?:0[0-9]|[0-9]{3}(?![0-9]))|(?<=[0-9],)0[0-9]"
# Digits that are part of a word, a version or `1_000` are not a number.
_NUMBER_IN_TEXT = re.compile(
    rf"(?<![\w])(?<![0-9]\.)(?!{_AT_A_COMMA})((?:(?<!\.)|(?!\.)){NUMBER})(?![._]?[0-9])", re.ASCII
)
_DIGITS = re.compile(r"[-+.0-9eE]+")
"""Far quicker than `split_numbers`, and enough to rule out most texts."""
_CHEAP_EDITS = 2000
_LONGEST_ALIGNED = 50_000
_SHOWN_EDITS = 3

Pieces = tuple[tuple[str, ...], list[bytes]]
"""The words of a text, and the numbers between them."""


def masked(text: str, policy: Policy, pattern: str, hidden: Hidden) -> str:
    """Every mask is matched against the original, so their order cannot matter."""
    spans = []
    for mask, rule in policy.masks:
        for found in mask.finditer(text):
            if found[0]:
                spans.append(found.span())
                hidden.setdefault((rule, "mask", pattern), []).append(found[0])
    kept, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            kept += [text[position:start], BLANK]
        position = max(position, end)
    return "".join(kept) + text[position:]


def split_numbers(text: str) -> Pieces:
    """The words and the numbers of a text. Dates and times are among the words."""
    searched = without_dates(text)
    parts = _NUMBER_IN_TEXT.split(searched)
    if searched != text:
        cuts = accumulate(map(len, parts), initial=0)
        parts = [text[start:end] for start, end in pairwise(cuts)]
    return tuple(parts[::2]), [part.encode() for part in parts[1::2]]


def same_pieces(
    legacy: Pieces,
    rewrite: Pieces,
    pattern: str,
    policy: Policy,
    tolerance: Tolerance | None,
    collector: Collector,
) -> bool:
    """Whether two texts have the same words, and numbers within the tolerance."""
    if legacy[0] != rewrite[0]:
        return False
    moved = [(a, b) for a, b in zip(legacy[1], rewrite[1], strict=True) if a != b]
    same = all(same_number(a, b, tolerance) for a, b in moved)
    for a, b in moved:
        collector.moved((pattern, policy, tolerance, same), a, b)
    return same


def text_fault(
    legacy: str,
    rewrite: str,
    pattern: str,
    policy: Policy,
    tolerance: Tolerance | None,
    collector: Collector,
) -> tuple[str, str] | None:
    """For two unlike texts: `None` if a rule lets them pass, else the option at fault and why."""
    if policy.has_ids and labels_in(legacy) != labels_in(rewrite):
        return "read_as", ""  # No tolerance for text lets an id point elsewhere.
    if policy.read_as == "timestamp":
        ours, theirs = read_timestamp(legacy), read_timestamp(rewrite)
        if ours and theirs:
            return _time_fault(ours, theirs, pattern, policy, collector)
    if policy.numbers:
        pieces = split_numbers(legacy), split_numbers(rewrite)
        if same_pieces(*pieces, pattern, policy, tolerance, collector):
            return None
    if policy.rates_text:
        return _rate_fault(legacy, rewrite, pattern, policy, collector)
    collector.differs()
    return "", unseen_change(legacy, rewrite) or numbers_hint(legacy, rewrite, policy)


def numbers_hint(legacy: str, rewrite: str, policy: Policy) -> str:
    """Offers `numbers = true` for two unlike texts, if that would make them equal."""
    if policy.numbers or _DIGITS.sub("", legacy) != _DIGITS.sub("", rewrite):
        return ""
    ours, theirs = split_numbers(legacy), split_numbers(rewrite)
    if ours[0] != theirs[0]:
        return ""
    return reaching_numbers([*zip(ours[1], theirs[1], strict=True)], policy, "numbers = true")


def _time_fault(
    legacy: Timestamp, rewrite: Timestamp, pattern: str, policy: Policy, collector: Collector
) -> tuple[str, str] | None:
    if legacy.has_offset != rewrite.has_offset:
        if policy.timezone:
            return "read_as", f"the clocks of {policy.timezone} skip or repeat one of these times"
        return "read_as", "only one has an offset: `timezone` can say what none means"
    gap = delta(legacy.seconds, rewrite.seconds).copy_abs()
    if not (policy.seconds and Tolerance.of(policy.seconds).holds(legacy.seconds, rewrite.seconds)):
        return "read_as", f"they are {gap.normalize():f} s apart"
    largest, bound = float(gap), float(policy.seconds)
    rule = policy.origin("seconds") or ""
    collector.log.append(Use(rule, "timestamp", pattern, 1, largest, bound, largest / bound))
    return None


def _rate_fault(
    legacy: str, rewrite: str, pattern: str, policy: Policy, collector: Collector
) -> tuple[str, str] | None:
    uses = []
    for option, limit in (("max_cer", policy.max_cer), ("max_wer", policy.max_wer)):
        if limit is None:
            continue
        a, b = (legacy, rewrite) if option == "max_cer" else _numbered_words(legacy, rewrite)
        if not a:
            return option, "against an empty text, only the same text passes"
        rate = _error_rate(a, b, limit)
        name = option[-3:].upper()
        if rate is None:
            return option, f"{name} is above {limit}"
        if rate > Fraction(limit):
            collector.differs()
            edits = _edits(legacy, rewrite, by_word=option == "max_wer")
            return option, f"{name} is {float(rate):.4g}, above {limit}{edits}"
        share = float(rate / Fraction(limit)) if limit else 0.0
        rule = policy.origin(option) or ""
        uses.append(Use(rule, option, pattern, 1, float(rate), float(limit), share))
    collector.log += uses
    return None


def _edits(legacy: str, rewrite: str, *, by_word: bool) -> str:
    """What lies behind an error rate: the count of each kind of edit, and the first few."""
    if max(len(legacy), len(rewrite)) > _LONGEST_ALIGNED:
        return ""
    import jiwer

    # jiwer's own transforms drop white space that our rates count.
    def units(texts: list[str]) -> list[list[str]]:
        return [text.split() if by_word else list(text) for text in texts]

    as_units: Any = units
    aligned = jiwer.process_words([legacy], [rewrite], as_units, as_units)
    counts = [
        counted(getattr(aligned, f"{kind}s"), kind)
        for kind in ("substitution", "deletion", "insertion")
    ]
    [ours], [theirs], join = aligned.references, aligned.hypotheses, (" " if by_word else "").join
    spans = [
        (
            ours[chunk.ref_start_idx : chunk.ref_end_idx],
            theirs[chunk.hyp_start_idx : chunk.hyp_end_idx],
        )
        for chunk in aligned.alignments[0]
        if chunk.type != "equal"
    ]
    shown = [
        " -> ".join(canonical(shortened(join(part), 30)) for part in span)
        for span in spans[:_SHOWN_EDITS]
    ]
    return f": {', '.join(counts)}, such as {', '.join(shown)}"


def _numbered_words(*texts: str) -> list[list[int]]:
    known: dict[str, int] = {}
    return [[known.setdefault(word, len(known)) for word in text.split()] for text in texts]


def _error_rate(
    legacy: Sequence[str | int], rewrite: Sequence[str | int], limit: Decimal
) -> Fraction | None:
    """`None` where the rate is past the limit and would be slow to work out."""
    from rapidfuzz.distance import Levenshtein

    allowed = min(int(Fraction(limit) * len(legacy)), len(legacy) + len(rewrite))
    cutoff = max(allowed, _CHEAP_EDITS)
    edits = Levenshtein.distance(legacy, rewrite, score_cutoff=cutoff, score_hint=32)
    return Fraction(edits, len(legacy)) if edits <= cutoff else None

"""Giving all the spellings of a value one text, so that `==`, keys and sets take them as equal."""

from collections import Counter
from functools import lru_cache

from harness.diff.id_marks import LABEL_START, escaped, mark_matches, mark_whole, may_be_id
from harness.diff.timestamps import read_timestamp
from harness.rules import Policy, Respelt
from harness.values import Value, canonical, read_number


class Speller:
    """Respells the strings, numbers, booleans and nulls under one policy."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._groups = {text: _leader(group) for group in policy.same or () for text in group}
        loose = {(self._loosely(text), leader) for text, leader in self._groups.items()}
        groups_of = Counter(text for text, _ in loose)
        # Another rule's `ignore_case` or `trim` must not join two groups.
        self._loose_groups = {text: leader for text, leader in loose if groups_of[text] == 1}

    def respell(self, value: Value) -> Value:
        if self._groups and (member := self._in_group(value)) is not None:
            return member
        policy = self._policy
        if not isinstance(value, str):
            is_id = policy.read_as == "id" and type(value) is bytes and may_be_id(value.decode())
            return mark_whole(value.decode(), value, policy) if is_id else value
        text = value.strip() if policy.trim else value
        if policy.read_as == "id" and may_be_id(text):
            return mark_whole(text, value, policy)
        trimmed = () if text == value else ("trim",)
        if policy.read_as == "timestamp" and (stamp := read_timestamp(text, policy.timezone)):
            return Respelt.of(stamp.text, value, *trimmed, "timestamp")
        if marked := policy.ids and mark_matches(text, value, policy):
            return marked
        folded = text.casefold() if policy.ignore_case else text
        options = trimmed if folded == text else (*trimmed, "ignore_case")
        if LABEL_START in folded and policy.has_ids:
            folded = escaped(folded)
        return value if folded == value else Respelt.of(folded, value, *options)

    def stands_for(self, value: Value, other: Value) -> bool:
        """Whether a respelt value is in one group with `other`, or is that very value."""
        member = self._in_group(other)
        return bool(value == (other if member is None else member))

    def _in_group(self, value: Value) -> Respelt | None:
        if isinstance(value, bytes):
            text = value.decode()
        elif value is None or isinstance(value, bool):
            text = canonical(value)
        elif isinstance(value, str):
            text = value
        else:
            return None
        leader = self._groups.get(text, self._loose_groups.get(self._loosely(text)))
        return None if leader is None else Respelt.of(leader, value, "same")

    def _loosely(self, text: str) -> str:
        text = text.strip() if self._policy.trim else text
        return text.casefold() if self._policy.ignore_case else text


speller_for = lru_cache(maxsize=4096)(Speller)


def may_be_absent(value: Value, policy: Policy) -> bool:
    """Whether a key's value may equal a null, which in turn equals no key at all."""
    return bool(policy.null_is_absent) and speller_for(policy).stands_for(value, None)


def _leader(group: tuple[str, ...]) -> str:
    """A number if the group has one, by which sets can pair its members under a tolerance."""
    return next(filter(read_number, group), group[0])

"""The keys and columns that the rewrite has under another name."""

from collections.abc import Callable, Collection, Iterable

from harness.model import SideName
from harness.rules.policy import Policy
from harness.rules.rule import Rule


class Renames:
    """All that the `renamed` options of one output say."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        pairs = {pair for rule in rules for pair in (rule.renamed or {}).items()}
        self._pairs = sorted(pairs)
        self._names = {name for pair in pairs for name in pair}
        self.reuses_names = not {old for old, _ in pairs}.isdisjoint(new for _, new in pairs)
        """If so, one name means one thing on one side and another on the other."""

    def __bool__(self) -> bool:
        return bool(self._pairs)

    def mentions(self, name: str) -> bool:
        return name in self._names

    def old_names(
        self, names: Collection[str], policy_at: Callable[[str], Policy], side: SideName
    ) -> dict[str, str]:
        """The old name for each of these that is a new one. `policy_at` is asked for old names.

        Legacy's side is read in the same way, since a snapshot may be of the rewrite.
        """
        found: dict[str, str] = {}
        for old, new in self._pairs:
            if new in names:
                renamed = policy_at(old).renamed or {}
                if renamed.get(old) == new and not (side == "legacy" and new in renamed):
                    found.setdefault(new, old)
        # Where the old name is there too, each keeps its own, or one would hide the other.
        while taken := [new for new, old in found.items() if old in names and old not in found]:
            for new in taken:
                del found[new]
        return found

"""What a search has found so far."""

from msgspec import Struct

from harness.model import Case, Difference

CauseKey = tuple[str, ...]
"""Equal for two differences that have one cause."""


_FROM_ANY = (
    "branches", "trouble", "why_unjudged", "doubtful", "undecided", "network_open", "settled",
)  # fmt: skip


class NewCase(Struct, frozen=True):
    """A case of the corpus with another text in it."""

    origin: Case
    member: str | None
    """If the case is a folder, the file in it that has the text."""
    text: str


class Find(Struct, frozen=True):
    """An input on which the sides differ by a cause that the corpus does not show."""

    cause: CauseKey
    case: NewCase
    difference: Difference
    also: frozenset[CauseKey]
    """Every cause that this input shows."""


class Keeper(Struct, frozen=True):
    """A passing input, with the branches or kinds of outcome that it adds to the corpus's."""

    case: NewCase
    adds: frozenset[object]


class SuiteResult(Struct):
    """What the search of one suite has tried and found."""

    tried: int = 0
    answered: int = 0
    """How many of those legacy neither refused nor crashed on."""
    known: int = 0
    """How many differed only by causes that the corpus shows."""
    unjudged: int = 0
    why_unjudged: str = ""
    doubtful: NewCase | None = None
    """The first input without a verdict on which the sides may differ."""
    branches: int = 0
    """Of the legacy side; 0 where they are not recorded."""
    reached: frozenset[int] = frozenset()
    reached_by_corpus: frozenset[int] = frozenset()
    failing: frozenset[str] = frozenset()
    """The corpus's own cases that were seen to fail."""
    finds: dict[CauseKey, Find] = {}
    keepers: list[Keeper] = []
    trouble: str = ""
    """Why the suite could not be searched."""
    undecided: bool = False
    """An input seemed to differ in a new way, and its judgement has not ended."""
    network_open: bool = False
    settled: bool = False
    """It has a find, and has long met no other."""

    @property
    def is_conclusive(self) -> bool:
        return bool(self.answered) and not (self.trouble or self.undecided or self.doubtful)

    @classmethod
    def merged(cls, shares: list["SuiteResult"]) -> "SuiteResult":
        """Of several searches in one suite. For each cause, the shortest input stays."""
        whole = cls()
        for share in shares:
            for name in ("tried", "answered", "known", "unjudged", "keepers"):
                setattr(whole, name, getattr(whole, name) + getattr(share, name))
            for name in ("reached", "reached_by_corpus", "failing"):
                setattr(whole, name, getattr(whole, name) | getattr(share, name))
            for name in _FROM_ANY:
                setattr(whole, name, getattr(whole, name) or getattr(share, name))
        shown: set[CauseKey] = set()
        finds = [find for share in shares for find in share.finds.values()]
        for find in sorted(finds, key=lambda find: len(find.case.text)):
            if find.cause not in shown:
                whole.finds[find.cause] = find
                shown |= find.also
        return whole

    def fewest_keepers(self) -> list[NewCase]:
        """As few as reach all that the keepers reach."""
        kept, reached = [], set[object]()
        for keeper in sorted(self.keepers, key=lambda each: (-len(each.adds), len(each.case.text))):
            if keeper.adds - reached:
                kept.append(keeper.case)
                reached |= keeper.adds
        return kept


class Exploration(Struct):
    """The result of `harness explore`, for every suite that was selected."""

    seed: int
    suites: dict[str, SuiteResult] = {}
    left_out: dict[str, str] = {}
    """The selected suites that cannot be explored, each with the reason."""
    interrupted: bool = False

    @property
    def exit_code(self) -> int:
        if any(suite.finds or suite.failing for suite in self.suites.values()):
            return 1
        return 0 if self.suites and all(s.is_conclusive for s in self.suites.values()) else 3

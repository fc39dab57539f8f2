"""Which keys and names are data, learnt from how they come and go across cases.

One case cannot tell `$.errors.alice` from `$.scores.cer`. Many can: names recur, while data keeps
bringing keys that no earlier case had.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import PurePosixPath

from harness.model import Difference

OTHER_ELEMENTS = "(other elements)"

_STEP = re.compile(r'\.[^.\[]+|\["(?:[^"\\]|\\.)*"]|\[[^]]*]|.+', re.DOTALL)
_ABOUT_MARKUP = ("element ", "text ", "attribute ", "namespace ")
_MOST_KEYS = 1000
_FEW_NEWCOMERS = 8
_MANY_KEYS = 24
_SHORT_LIST = 20
_NAMED_SHARE = 1 / 15


class _Node:
    __slots__ = ("cases", "children", "crowded", "first", "last")

    def __init__(self, first: int) -> None:
        self.first, self.last, self.cases = first, -1, 0
        self.children: dict[str, _Node] = {}
        self.crowded = False

    def enter(self, step: str, case: int, are_outputs: bool) -> "_Node":
        if step not in self.children:
            self._make_room(are_outputs)
        child = self.children.get(step) or self.children.setdefault(step, _Node(case))
        child.note(case)
        return child

    def note(self, case: int) -> None:
        self.cases += self.last != case
        self.last = case

    def settle(self, are_outputs: bool = False) -> None:
        named = [step for step in self.children if _wildcard(step, are_outputs) != step]
        rare = [step for step in named if self.children[step].cases * 2 < self.cases]
        numbered = [step for step in named if are_outputs and re.search(r"\d", step)]
        if self.crowded and len(named) - len(rare) > _MOST_KEYS // 4:
            self._fold(named, are_outputs)
        elif self.crowded or self._are_data(rare):
            self._fold(rare, are_outputs)
        elif len(numbered) >= _FEW_NEWCOMERS:
            self._fold(numbered, are_outputs)
        for child in self.children.values():
            child.settle()

    def _are_data(self, steps: list[str]) -> bool:
        newcomers = len({self.children[step].first for step in steps})
        symbols = all(len(step.strip('.["]')) <= 2 for step in steps)
        keep_coming = newcomers * 4 >= self.cases or len(steps) >= _MANY_KEYS
        return newcomers >= _FEW_NEWCOMERS and (keep_coming or symbols)

    def _make_room(self, are_outputs: bool = False) -> None:
        if len(self.children) >= _MOST_KEYS:
            self.crowded = True
            by_use = sorted(self.children, key=lambda step: -self.children[step].cases)
            self._fold(by_use[_MOST_KEYS // 2 :], are_outputs)

    def _fold(self, steps: list[str], are_outputs: bool) -> None:
        for step in steps:
            if (wildcard := _wildcard(step, are_outputs)) != step:
                self._adopt(wildcard, self.children.pop(step))

    def _adopt(self, step: str, other: "_Node") -> None:
        own = self.children.setdefault(step, other)
        if own is not other:
            own.first, own.cases = min(own.first, other.first), own.cases + other.cases
            own.cases, own.crowded = min(own.cases, self.cases), own.crowded or other.crowded
            for name, child in other.children.items():
                own._make_room()
                own._adopt(name, child)


class Wildcards:
    """Is told each case's places with `learn`; after `settle`, `place` answers."""

    def __init__(self) -> None:
        self._suites: dict[str, _Node] = defaultdict(lambda: _Node(0))
        self._case = 0

    def learn(self, suite: str, places: Iterable[tuple[str, str]]) -> None:
        self._case += 1
        root = self._suites[suite]
        for output, pattern in dict.fromkeys(places):
            root.note(self._case)
            node = root.enter(output, self._case, are_outputs=True)
            for step in path_steps(pattern):
                node = node.enter(step, self._case, are_outputs=False)

    def settle(self) -> None:
        for root in self._suites.values():
            root.settle(are_outputs=True)

    def place(self, suite: str, output: str, pattern: str) -> tuple[str, str]:
        node, taken = self._suites[suite], []
        for depth, step in enumerate((output, *path_steps(pattern))):
            taken.append(step if step in node.children else _wildcard(step, not depth))
            node = node.children.get(taken[-1]) or _Node(0)
        return taken[0], "$" + "".join(taken[1:]) if pattern.startswith("$") else pattern


class Elements:
    """The same for markup, where one fault shows under whatever happens to hold the element.

    While the places are few, each is its own cause. Past that, ancestors stop counting, and the
    elements that few cases share are one cause for each thing that happened to them.
    """

    def __init__(self) -> None:
        self._cases = 0
        self._places: set[tuple[str, str]] = set()
        self._tips: Counter[tuple[str, str]] = Counter()

    def learn(self, differences: Iterable[Difference]) -> None:
        places = dict.fromkeys((found.pattern, found.message) for found in differences)
        self._cases += bool(places)
        if len(self._places) <= _SHORT_LIST:
            self._places.update(places)
        self._tips.update(list(dict.fromkeys((tip(pattern), what) for pattern, what in places)))
        if len(self._tips) > _MOST_KEYS:
            self._tips = Counter(dict(self._tips.most_common(_MOST_KEYS // 2)))

    def place(self, found: Difference) -> str:
        if min(len(self._places), self._cases) <= _SHORT_LIST:
            return found.pattern
        short = tip(found.pattern)
        common = self._tips[short, found.message] >= self._cases * _NAMED_SHARE
        return short if common else OTHER_ELEMENTS


def is_markup(found: Difference) -> bool:
    """Whether a difference is in a tree of elements."""
    in_a_tree = not found.pattern.startswith(("$", "(", "line *"))
    return in_a_tree and found.message.startswith(_ABOUT_MARKUP)


def tip(selector: str) -> str:
    """The last element of a selector, under the id that it is anchored on."""
    first, *rest = selector.split(" > ")
    return f"{first} {rest[-1]}" if rest and "#" in first else (rest or [first])[-1]


@lru_cache(maxsize=4096)
def path_steps(pattern: str) -> tuple[str, ...]:
    """The steps of a JSON path after its `$`. Any other pattern has none."""
    return tuple(_STEP.findall(pattern, 1)) if pattern.startswith("$") else ()


def _wildcard(step: str, is_output: bool) -> str:
    if not is_output:
        return ".*" if step.startswith((".", '["')) else step
    suffix = PurePosixPath(step).suffix
    if step.startswith("("):
        return step
    return f"*{suffix}" if suffix[1:].isalpha() else "*"

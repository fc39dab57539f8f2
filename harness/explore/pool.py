"""The inputs that are worth changing, and the making of new ones from them."""

from collections.abc import Sequence
from functools import cached_property
from random import Random
from typing import Any

from msgspec.structs import replace

from harness.explore.changing import Changer, CorpusShape, walk
from harness.explore.constants import Constants
from harness.explore.inputs import Input
from harness.explore.scalars import Clues, Scalars
from harness.explore.screens import NEW_BRANCH, NEW_GAP, RANKS, Screening

_MOST_REMEMBERED = 2_000_000
_LEAST_ROOM = 4096
_MOST_LETTERS = 250
_ATTEMPTS = 200
_CHILDREN = 4
_CHANGES = (1, 1, 1, 1, 1, 1, 2, 2, 3)


class QuickRandom(Random):
    """A search is mostly draws. These take a third of the time, and are even enough."""

    def choice(self, seq: Any) -> Any:
        return seq[int(self.random() * len(seq))]

    def randint(self, a: int, b: int) -> int:
        return a + int(self.random() * (b - a + 1))


class _Parent:
    def __init__(self, input: Input, trial: Screening) -> None:
        self.input = input
        self._compared = trial.compared
        is_plain = trial.legacy == "ok" and not trial.causes
        self.cost = (20 + len(input.text) + trial.steps / 4) * (1 if is_plain else 4)
        self.spent = self.cost

    @cached_property
    def clues(self) -> Clues:
        return Clues(
            [value for value, _ in walk(self.input.value, self.input.origin.root)], self._compared
        )


class Pool:
    """The inputs that new ones are made from. It prefers those that are new, short and quick."""

    def __init__(self, corpus: Sequence[Input], constants: Constants, random: Random) -> None:
        self.shape = CorpusShape((each.value, each.origin.root) for each in corpus)
        self._random = random
        self._scalars = Scalars(random, constants)
        self._changer = Changer(random, self.shape, self._scalars)
        self._ranks: list[list[_Parent]] = [[] for _ in RANKS]
        self._made = {hash(each.text) for each in corpus}
        self._letters = set(map(chr, range(128)))
        self._room = max(_LEAST_ROOM, 2 * max(len(each.text) for each in corpus))

    def add(self, input: Input, trial: Screening) -> None:
        self._ranks[trial.rank or NEW_BRANCH].append(_Parent(input, trial))

    def consider(self, input: Input, trial: Screening) -> None:
        """Takes it if it reached something new, or holds a letter that no other does."""
        if trial.rank is None and trial.legacy == "ok" and not input.text.isascii():
            is_new = not self._letters.issuperset(input.text) and len(self._letters) < _MOST_LETTERS
            trial = replace(trial, rank=NEW_GAP if is_new else None)
        if trial.rank is not None:
            self._letters.update(input.text)
            self.add(input, trial)

    def note_losses(self, lost: int, tried: int) -> None:
        """Inputs on which a side hangs cost the most, and large numbers are the usual reason."""
        boldness = self._scalars.boldness
        changed = boldness / 2 ** min(lost, 3) if lost else boldness * (1 + tried / 4000)
        self._scalars.boldness = min(max(changed, 0.002), 1)

    def new_inputs(self, count: int) -> list[Input]:
        """Fewer, or none, once there seem to be no more."""
        if len(self._made) > _MOST_REMEMBERED:
            self._made.clear()
        made: list[Input] = []
        for _ in range(count + _ATTEMPTS):
            parent = self._choose()
            self._scalars.clues = parent.clues
            children = (self._child(parent.input) for _ in range(min(_CHILDREN, count - len(made))))
            made += list(filter(None, children))
            if len(made) == count:
                break
        return made

    def _choose(self) -> _Parent:
        random = self._random
        parents = random.choice([rank for rank in self._ranks if rank])
        if random.random() < 0.2:  # The latest branch is the likeliest to lead to another.
            parents = self._ranks[NEW_BRANCH][-2:]
        parent = min(random.choices(parents, k=3), key=lambda each: each.spent)
        parent.spent += parent.cost
        return parent

    def _child(self, parent: Input) -> Input | None:
        """One that was made before is changed further."""
        value = parent.value
        for changes in (self._random.choice(_CHANGES), 1, 1):
            for _ in range(changes):
                value = self._changer.changed(value, parent.origin.root)
            child = parent.with_value(value)
            if child is None or len(child.text) > self._room:
                break
            if hash(child.text) not in self._made:
                self._made.add(hash(child.text))
                return child
        return None

"""One side's outputs, seen with several of its files as one output."""

from collections.abc import Container, Iterator, Mapping

from harness.model import Output, Outputs


class Regrouped(Mapping[str, Output]):
    """`outputs` without the names in `taken`, and with those that were `made` from them.

    The others are read only when they are asked for.
    """

    def __init__(self, outputs: Outputs, made: Outputs, taken: Container[str]) -> None:
        self._outputs = outputs
        self._made = made
        self._names = dict.fromkeys([*(name for name in outputs if name not in taken), *made])

    def __getitem__(self, name: str) -> Output:
        if name not in self._names:
            raise KeyError(name)
        return self._made.get(name) or self._outputs[name]

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

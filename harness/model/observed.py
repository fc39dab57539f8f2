"""What `observe` can add to a comparison, beside a side's result and files."""

from typing import NamedTuple

from harness.model.output import Output


class Observable(NamedTuple):
    """One name of `observe`, and the output that it becomes."""

    name: str
    output: str
    is_json: bool
    is_content: bool = True
    """It can be all that a case has to compare. The others only describe another output."""
    needs_one_kind: bool = False
    """It means the same on both sides only if they are of one kind."""

    @property
    def empty(self) -> bytes:
        """What stands for it where a side had nothing to say."""
        return b"{}\n" if self.is_json else b""

    def holds_content(self, output: Output) -> bool:
        return self.is_content and not output.is_blank and output != Output(self.empty)


OBSERVABLES = {
    each.name: each
    for each in (
        Observable("stderr", "(stderr)", is_json=False),
        Observable("errors", "(error)", is_json=False, needs_one_kind=True),
        Observable("files", "(files)", is_json=True, is_content=False),
        Observable("arguments", "(arguments)", is_json=True, needs_one_kind=True),
        Observable("types", "(types)", is_json=True, is_content=False, needs_one_kind=True),
        Observable("requests", "(requests)", is_json=True),
    )
}
OBSERVED_OUTPUTS = {each.output: each for each in OBSERVABLES.values()}

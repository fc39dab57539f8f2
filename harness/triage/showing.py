"""Which of a run's cases and differences `harness show` is asked for."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from harness.errors import ConfigError
from harness.model import BY_FORMAT, Allowance, CaseResult, Difference, Kind
from harness.rules import in_scope, parse_path
from harness.verdict import Group, Run, harm_of
from harness.waivers import Selector


class Focus:
    """The outputs and places that were named. With none, it is on everything."""

    def __init__(self, run: Run, outputs: list[str], paths: list[str]) -> None:
        self._run = run
        self._selector = Selector(outputs=tuple(outputs), paths=tuple(paths))
        self.is_narrow = bool(outputs or paths)
        for path in paths:
            _require_readable(path, run)

    def on_differences(self, result: CaseResult) -> CaseResult:
        """The result with only what is in focus, the most harmful first."""
        differences, stable = (
            tuple(sorted((each for each in found if self._takes(result, each)), key=harm_of))
            for found in (result.differences, result.stable_differences)
        )
        result = replace(result, differences=differences, stable_differences=stable)
        if not self.is_narrow:
            return result
        outputs = {found.output for found in differences}
        return replace(
            result,
            difference_count=sum(found.count for found in differences),
            tables=tuple(table for table in result.tables if table.output in outputs),
        )

    def has_differences(self, result: CaseResult) -> bool:
        return any(self._takes(result, d) for d in result.differences + result.stable_differences)

    def first_with_allowed(self, results: Iterable[CaseResult]) -> CaseResult | None:
        """The first in which a rule let something through in focus, or else in its output.

        A rule's use is known only by its pattern, which may be wider than the place asked for.
        """
        in_output = None
        for result in results:
            for use in result.allowances:
                if use.rule != BY_FORMAT and in_scope(use.output, self._selector.outputs):
                    in_output = in_output or result
                    if self._selector.takes(_as_difference(use)):
                        return result
        return in_output

    def members(self, suites: set[str]) -> Iterator[Group]:
        """The groups in focus that the reports fold into a parent."""
        for group in self._run.summary.folded if self.is_narrow else ():
            for member in group.members if group.suite in suites else ():
                if self._selector.takes(member.example, member.pattern, group.pattern):
                    yield member

    def _takes(self, result: CaseResult, found: Difference) -> bool:
        """A place is also known by the patterns of its group and of its folded cause."""
        if self._selector.takes(found, found.pattern):
            return True
        summary = self._run.summary
        groups = (summary.group_of(result, found), summary.folded_of(result, found))
        return self._selector.takes(found, *(group.pattern for group in groups if group))


def _require_readable(path: str, run: Run) -> None:
    """Anything else may be a column or a selector, and a reported place is taken as it is."""
    if not path.startswith(("$.", "$[")):
        return
    try:
        parse_path(path)
    except ValueError as error:
        asked = Selector(paths=(path,))
        found = (each for case in run.cases for each in case.differences + case.stable_differences)
        if not any(asked.takes(each, each.pattern) for each in found):
            raise ConfigError(
                f"--path: `{path}` is not a path: {error}. Write it like `$.rows[*].total`."
            ) from None


def _as_difference(use: Allowance) -> Difference:
    return Difference(output=use.output, path=use.pattern, pattern=use.pattern, kind=Kind.CHANGED)

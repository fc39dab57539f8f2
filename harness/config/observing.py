"""What a suite's `observe` comes to."""

from msgspec.structs import replace

from harness.config.settings import Project, Suite
from harness.errors import ConfigError, did_you_mean
from harness.model import OBSERVABLES

_ALL = "all"


def asked_for(suite: Suite) -> tuple[str, ...]:
    """The names in `observe`, with `"all"` spelt out."""
    names = suite.observe or ()
    return tuple(name for name in OBSERVABLES if name in names or _ALL in names)


def in_sight(suite: Suite) -> tuple[str, ...]:
    """Those of them that apply to the suite's sides."""
    return tuple(name for name in asked_for(suite) if not _unmet_need(name, suite))


def made_strict(project: Project) -> Project:
    """The project under `strict`, where a suite without `observe` observes all."""
    suites = {
        name: replace(suite, observe=(_ALL,)) if suite.observe is None else suite
        for name, suite in project.suites.items()
    }
    return replace(project, strict=True, suites=suites)


def check_observe(suite: Suite, where: str) -> None:
    names = suite.observe or ()
    for name in names:
        if name == _ALL and len(names) > 1:
            raise ConfigError(f'{where}: `observe`: "all" includes the others. Write it alone.')
        if name not in (_ALL, *OBSERVABLES):
            hint = did_you_mean(name, [_ALL, *OBSERVABLES])
            raise ConfigError(
                f"{where}: `observe`: unknown name `{name}`{hint} "
                f'Write "all", or a list of {", ".join(OBSERVABLES)}.'
            )
        if name != _ALL and (need := _unmet_need(name, suite)):
            raise ConfigError(
                f'{where}: `observe`: `{name}` needs {need}. Remove it, or write "all" for all '
                "that applies."
            )


def _unmet_need(name: str, suite: Suite) -> str:
    kinds = {side.kind for side in suite.sides.values()}
    if name in ("arguments", "types") and kinds != {"function"}:
        return "a function on both sides"
    if OBSERVABLES[name].needs_one_kind and len(kinds) > 1:
        return "two sides of one kind"
    if name == "errors" and not suite.rejects:
        return "`rejects`, since it is the message of a refusal"
    if name == "requests" and not suite.fixtures:
        return "`fixtures`"
    return ""

"""Whether two sides are in truth the same code, so that comparing them shows nothing."""

from harness.sides.imports import holds_module, module_names
from harness.sides.location import Location, executable_key, varies
from harness.sides.runner import Runner


def same_settings(legacy: Runner, rewrite: Runner) -> bool:
    """Whether the settings alone show it. Here and below, `env` is left to the caller."""
    ours, theirs = legacy.location, rewrite.location
    hidden = ours.cwd == theirs.cwd and any(map(_cwd_hides_its_module, (ours, theirs)))
    return (
        (hidden or _place(ours) == _place(theirs))
        and _invocation(legacy) == _invocation(rewrite)
        and legacy.driver.identity().entry_point == rewrite.driver.identity().entry_point
    )


def unlike_variables(legacy: Runner, rewrite: Runner) -> set[str]:
    return {
        name for name, _ in legacy.location.side.env.items() ^ rewrite.location.side.env.items()
    }


def wrong_revision(runner: Runner, *, succeeded: bool) -> str | None:
    """How a `ref` side turned out not to be its revision."""
    file = runner.watch and runner.watch.work_tree_file
    if succeeded and not file and runner.watch and runner.watch.ran_only_adapters:
        ref = runner.location.side.ref
        return f"ran only its `adapters`; call code of {ref}, or name that in `sources`"
    if not file:
        return None
    return f"should run {runner.location.side.ref}, but ran the work tree's {file}"


def same_when_run(legacy: Runner, rewrite: Runner) -> str | None:
    """How two sides with different settings turned out to be one."""
    if how := _installed_copy(legacy, rewrite):
        return how
    first, second = legacy.driver.identity(), rewrite.driver.identity()
    if first.dimensions is None or second.dimensions is None:
        return None
    if first.prefix is None or second.prefix is None:
        return _same_installed_program(legacy, rewrite) if first.call == second.call else None
    if (first.file, first.prefix) != (second.file, second.prefix):
        return None
    if _invocation(legacy) != _invocation(rewrite):
        return None
    same_definition = first.definition is not None and first.definition == second.definition
    if (same_definition and _place(legacy.location) == _place(rewrite.location)) or (
        first.entry_point == second.entry_point and first.files == second.files
    ):
        return f"both sides call the same function, loaded from {first.file}"
    return None


def _installed_copy(legacy: Runner, rewrite: Runner) -> str | None:
    """A side with an environment of its own may have its revision installed there."""
    for runner in (legacy, rewrite):
        name = runner.watch and runner.watch.installed_instead
        if name and executable_key(legacy.location.python) == executable_key(
            rewrite.location.python
        ):
            ref = runner.location.side.ref
            return f"both sides share the installed `{name}`, and not that of {ref}"
    return None


def _same_installed_program(legacy: Runner, rewrite: Runner) -> str | None:
    for runner in (legacy, rewrite):
        if (
            runner.watch is not None
            and _invocation(legacy) == _invocation(rewrite)
            and runner.watch.ignored_its_revision
        ):
            ref = runner.location.side.ref
            return f"both sides run the same installed program, and no code of {ref}"
    return None


def _cwd_hides_its_module(location: Location) -> bool:
    """`python -m` looks in its `cwd` before it looks in `pythonpath`."""
    safe = {"-P", "-I"} & {*(location.side.command or ())} or location.environment({}).get(
        "PYTHONSAFEPATH"
    )
    if safe or varies(location.side.cwd):
        return False
    others = {*location.pythonpath} - {str(location.cwd)}
    return any(
        holds_module(location.cwd, name) and any(holds_module(folder, name) for folder in others)
        for name in (module.partition(".")[0] for module in module_names(location.side))
    )


def _place(location: Location) -> tuple[object, ...]:
    return location.root, location.cwd, location.pythonpath


def _invocation(runner: Runner) -> tuple[object, ...]:
    location, side = runner.location, runner.location.side
    keywords = sorted(side.kwargs.items()) if isinstance(side.kwargs, dict) else side.kwargs
    # `repr`, because 1, 1.0 and True are equal in Python and are different calls.
    arguments = repr((side.args, keywords or []))
    for name, origin in runner.driver.identity().builders.items():
        arguments = arguments.replace(repr(name), repr(origin))
    # One program on two engines is a migration of its own.
    engine = side.database and side.database.is_sqlite
    return executable_key(location.python), side.stdin, arguments, engine

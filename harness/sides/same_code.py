"""Whether two sides are in truth the same code, so that comparing them shows nothing."""

import os
from contextlib import suppress

from harness.errors import PrerequisiteError
from harness.sides.imports import holds_module, module_names
from harness.sides.location import Location, varies
from harness.sides.runner import Runner


def same_settings(legacy: Location, rewrite: Location) -> bool:
    """Known before anything runs."""
    hidden = legacy.cwd == rewrite.cwd and any(map(_cwd_hides_its_module, (legacy, rewrite)))
    return (
        (hidden or _place(legacy) == _place(rewrite))
        and _invocation(legacy) == _invocation(rewrite)
        and _entry_point(legacy) == _entry_point(rewrite)
    )


def wrong_revision(runner: Runner) -> str | None:
    """How a `ref` side turned out not to be its revision."""
    file = runner.watch and runner.watch.work_tree_file
    if not file:
        return None
    return f"should run {runner.location.side.ref}, but ran the work tree's {file}"


def same_when_run(legacy: Runner, rewrite: Runner) -> str | None:
    """How two sides with different settings turned out to be one."""
    if how := _installed_copy(legacy, rewrite):
        return how
    if legacy.function is None or rewrite.function is None:
        return _same_command(legacy, rewrite)
    first, second = legacy.function.loaded, rewrite.function.loaded
    if (
        first is None
        or second is None
        or (first.file, first.prefix) != (second.file, second.prefix)
    ):
        return None
    if _invocation(legacy.location) != _invocation(rewrite.location):
        return None
    same_function = first.identity is not None and first.identity == second.identity
    same_name = legacy.location.side.function == rewrite.location.side.function
    if (same_function and _place(legacy.location) == _place(rewrite.location)) or (
        same_name and legacy.function.files == rewrite.function.files
    ):
        return f"both sides call the same function, loaded from {first.file}"
    return None


def _installed_copy(legacy: Runner, rewrite: Runner) -> str | None:
    """A side with an environment of its own may have its revision installed there."""
    for runner in (legacy, rewrite):
        name = runner.watch and runner.watch.installed_instead
        if name and _executable(legacy.location.python) == _executable(rewrite.location.python):
            ref = runner.location.side.ref
            return f"both sides share the installed `{name}`, and not that of {ref}"
    return None


def _same_command(legacy: Runner, rewrite: Runner) -> str | None:
    for runner in (legacy, rewrite):
        if (
            runner.watch is not None
            and legacy.location.side.command == rewrite.location.side.command
            and _invocation(legacy.location) == _invocation(rewrite.location)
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


def _invocation(location: Location) -> tuple[object, ...]:
    side = location.side
    # `repr`, because 1, 1.0 and True are equal in Python and are different calls.
    arguments = repr((side.args, sorted((side.kwargs or {}).items())))
    return _executable(location.python), sorted(side.env.items()), side.stdin, arguments


def _entry_point(location: Location) -> object:
    if location.side.command is None:
        return location.side.function
    name, *arguments = map(location.fixed, location.side.command)
    with suppress(PrerequisiteError):
        name = _executable(location.program(name))
    paths = [os.path.join(location.cwd, word) for word in arguments]
    return name, [
        os.path.realpath(path) if os.path.isfile(path) else word
        for word, path in zip(arguments, paths, strict=True)
    ]


def _executable(path: str) -> str:
    """`python` and `python3` in one folder are one; links from two environments are two."""
    folder, name = os.path.split(path)
    real = os.path.realpath(path) if name.startswith("python") else name
    return f"{os.path.realpath(folder)}:{real}"

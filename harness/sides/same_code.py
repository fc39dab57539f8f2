"""Whether two sides are in truth the same code, so that comparing them shows nothing."""

import os
from contextlib import suppress

from harness.errors import PrerequisiteError
from harness.sides.imports import holds_module, module_names
from harness.sides.location import Site, varies
from harness.sides.runner import Runner


def same_settings(legacy: Site, rewrite: Site) -> bool:
    """Known before anything runs."""
    hidden = legacy.cwd == rewrite.cwd and any(map(_cwd_hides_its_module, (legacy, rewrite)))
    return (
        (hidden or _place(legacy) == _place(rewrite))
        and _invocation(legacy) == _invocation(rewrite)
        and _entry_point(legacy) == _entry_point(rewrite)
    )


def impostor(runner: Runner) -> str | None:
    """How a `ref` side turned out not to be its revision."""
    file = runner.watch and runner.watch.work_tree_file
    if not file:
        return None
    return f"should run {runner.site.side.ref}, but ran the work tree's {file}"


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
    if _invocation(legacy.site) != _invocation(rewrite.site):
        return None
    same_function = first.identity is not None and first.identity == second.identity
    same_name = legacy.site.side.function == rewrite.site.side.function
    if (same_function and _place(legacy.site) == _place(rewrite.site)) or (
        same_name and legacy.function.files == rewrite.function.files
    ):
        return f"both sides call the same function, loaded from {first.file}"
    return None


def _installed_copy(legacy: Runner, rewrite: Runner) -> str | None:
    """A side with an environment of its own may have its revision installed there."""
    for runner in (legacy, rewrite):
        name = runner.watch and runner.watch.installed_instead
        if name and _executable(legacy.site.python) == _executable(rewrite.site.python):
            return (
                f"both sides share the installed `{name}`, and not that of {runner.site.side.ref}"
            )
    return None


def _same_command(legacy: Runner, rewrite: Runner) -> str | None:
    for runner in (legacy, rewrite):
        if (
            runner.watch is not None
            and legacy.site.side.command == rewrite.site.side.command
            and _invocation(legacy.site) == _invocation(rewrite.site)
            and runner.watch.ignored_its_revision
        ):
            return (
                f"both sides run the same installed program, and no code of {runner.site.side.ref}"
            )
    return None


def _cwd_hides_its_module(site: Site) -> bool:
    """`python -m` looks in its `cwd` before it looks in `pythonpath`."""
    safe = {"-P", "-I"} & {*(site.side.command or ())} or site.environment({}).get("PYTHONSAFEPATH")
    if safe or varies(site.side.cwd):
        return False
    others = {*site.pythonpath} - {str(site.cwd)}
    return any(
        holds_module(site.cwd, name) and any(holds_module(folder, name) for folder in others)
        for name in (module.partition(".")[0] for module in module_names(site.side))
    )


def _place(site: Site) -> tuple[object, ...]:
    return site.root, site.cwd, site.pythonpath


def _invocation(site: Site) -> tuple[object, ...]:
    side = site.side
    # `repr`, because 1, 1.0 and True are equal in Python and are different calls.
    arguments = repr((side.args, sorted((side.kwargs or {}).items())))
    return _executable(site.python), sorted(side.env.items()), side.stdin, arguments


def _entry_point(site: Site) -> object:
    if site.side.command is None:
        return site.side.function
    name, *arguments = map(site.fixed, site.side.command)
    with suppress(PrerequisiteError):
        name = _executable(site.program(name))
    paths = [os.path.join(site.cwd, word) for word in arguments]
    return name, [
        os.path.realpath(path) if os.path.isfile(path) else word
        for word, path in zip(arguments, paths, strict=True)
    ]


def _executable(path: str) -> str:
    """`python` and `python3` in one folder are one; links from two environments are two."""
    folder, name = os.path.split(path)
    real = os.path.realpath(path) if name.startswith("python") else name
    return f"{os.path.realpath(folder)}:{real}"

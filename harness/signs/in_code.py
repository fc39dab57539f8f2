"""Grounds for doubting that a Python side ran its own code."""

import filecmp
import glob
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from msgspec.structs import replace

from harness.config import Side, Suite
from harness.model import Doubt, SideName, Signs, Suspicion
from harness.sides import Location, Runner, hidden_modules, is_own_code, python_files, search_path


def signs_in_code(suite: Suite, side: SideName, runners: Mapping[SideName, Runner]) -> Signs:
    if side == "legacy":
        signs = Signs(tuple(_hidden_release(runners))).joined(_twin_environments(runners))
    else:
        stale = _stale_copy(runners[side].location, runners[side].driver.identity().files)
        signs = Signs(tuple(stale)).joined(_legacys_modules(runners[side], suite.legacy))
    return signs.joined(_own_settings(side, runners))


def _own_settings(side: SideName, runners: Mapping[SideName, Runner]) -> Signs:
    location = runners[side].location
    declared = location.side.sources or location.side.pythonpath
    if not declared or (files := python_files(runners[side])) is None:
        return Signs()
    others = [runner.location for name, runner in runners.items() if name != side]
    suspicions, facts = list(_hidden(side, location, files, others)), []
    uses = {} if side == "legacy" and _runs_apart(files, runners) else _uses(location, files)
    for key, used in uses.items():
        fact = f"{side} loaded a file from its `{key}`"
        evidence = f"{side} loaded no file from its `{key}`"
        suspicions.append(Suspicion(Doubt.SHARED_CODE, evidence, unless=fact))
        facts += [fact] if used else []
    return Signs(tuple(suspicions), tuple(facts))


def _stale_copy(location: Location, loaded: Iterable[str]) -> Iterator[Suspicion]:
    """Legacy may well be an installed release, but the rewrite is what the work tree holds."""
    installed = {file.partition("/site-packages/")[2]: file for file in loaded}
    for folder in (location.root, location.root / "src"):
        own = set(os.listdir(folder)) if folder.is_dir() else set()
        for name in sorted(name for name in installed if name.partition("/")[0] in own):
            if (folder / name).is_file() and not filecmp.cmp(folder / name, installed[name]):
                shown = os.path.relpath(folder / name, location.root)
                evidence = f"rewrite loaded an installed copy that differs from {shown}"
                yield Suspicion(Doubt.SHARED_CODE, evidence)
                return


def _hidden_release(runners: Mapping[SideName, Runner]) -> Iterator[Suspicion]:
    """An old release in legacy's own environment loses to a package of that name in its `cwd`."""
    legacy, rewrite = (
        runners["legacy"].driver.identity(),
        runners.get("rewrite", runners["legacy"]).driver.identity(),
    )
    if legacy.prefix is None or legacy.prefix == rewrite.prefix:
        return
    root = runners["legacy"].location.cwd
    for file in sorted(map(Path, legacy.files & rewrite.files)):
        name = file.relative_to(root) if is_own_code(file, root) else None
        if name and any(Path(legacy.prefix).glob(f"lib/*/site-packages/{glob.escape(str(name))}")):
            yield Suspicion(
                Doubt.SHARED_CODE, f"legacy loaded {name}, which hides its installed one"
            )
            return


def _twin_environments(runners: Mapping[SideName, Runner]) -> Signs:
    """An upgrade that never took place leaves the same code in both environments."""
    if "rewrite" not in runners:
        return Signs()
    pair = runners["legacy"], runners["rewrite"]
    ours, theirs = (replace(runner.location.side, interpreter=None) for runner in pair)
    legacy, rewrite = (runner.driver.identity() for runner in pair)
    if ours != theirs or not legacy.prefix or not rewrite.prefix or legacy.prefix == rewrite.prefix:
        return Signs()
    fact = "the environments of the two sides differ"
    twins = {file: file.replace(legacy.prefix, rewrite.prefix, 1) for file in legacy.files}
    if (
        pair[0].dimensions() != pair[1].dimensions()
        or {*twins.values()} != rewrite.files
        or not all(_same_content(*files) for files in twins.items())
    ):
        return Signs(facts=(fact,))
    evidence = "the sides differ only by `interpreter`, and both environments hold the same code"
    return Signs((Suspicion(Doubt.SHARED_CODE, evidence, unless=fact),))


def _same_content(first: str, second: str) -> bool:
    try:
        return first == second or filecmp.cmp(first, second, shallow=False)
    except OSError:  # A module may come from an archive, or be gone by now.
        return False


def _legacys_modules(runner: Runner, legacy: Side | None) -> Signs:
    """A copied module may still import from the tree that it was copied from."""
    rewrite = runner.location
    if not (legacy and legacy.sources and rewrite.side.sources):
        return Signs()
    files, own = python_files(runner) or set(), set(_sources(rewrite))
    borrowed = {
        file.name: file
        for file in (files - own).intersection(_sources(replace(rewrite, side=legacy)))
    }
    suspicions, facts = [], []
    for twin in (file for file in own if file.name != "__init__.py"):
        ours = os.path.relpath(twin, rewrite.root)
        facts += [f"rewrite loaded {ours}"] if twin in files else []
        if twin.name in borrowed:
            theirs = os.path.relpath(borrowed[twin.name], rewrite.root)
            evidence = f"rewrite loaded legacy's {theirs}, and never its own {ours}"
            suspicions.append(Suspicion(Doubt.SHARED_CODE, evidence, f"rewrite loaded {ours}"))
    return Signs(tuple(suspicions), tuple(facts))


def _sources(location: Location) -> list[Path]:
    return replace(location, side=replace(location.side, command=None)).code_files()


def _runs_apart(files: set[Path], runners: Mapping[SideName, Runner]) -> bool:
    """Legacy's defaults often serve many suites. Code that is all its own is no cause for doubt."""
    root = runners["legacy"].location.root
    own = {file for file in files if is_own_code(file, root)}
    theirs = python_files(runners["rewrite"]) if "rewrite" in runners else None
    return bool(own) and theirs is not None and own.isdisjoint(theirs)


def _uses(location: Location, files: set[Path]) -> dict[str, bool]:
    """`sources` may list data, or code that is run as a program, and neither is loaded."""
    uses = {}
    if folders := location.pythonpath:
        uses["pythonpath"] = any(file.is_relative_to(top) for top in folders for file in files)
    sources = _sources(location)
    modules = not sources or any(file.suffix == ".py" for file in sources)
    if location.side.sources and modules and not _starts_one_of(sources, files, location):
        uses["sources"] = not files.isdisjoint([*sources, *map(Path.resolve, sources)])
    return uses


def _hidden(
    side: SideName, location: Location, files: set[Path], others: list[Location]
) -> Iterator[Suspicion]:
    """A folder that only this side has may override another on purpose."""
    shared = {folder for other in others for folder in search_path(other)} or {location.root}
    for folder, file, twin in hidden_modules(files, search_path(location)):
        if folder in shared:
            loaded, hidden = (os.path.relpath(path, location.root) for path in (file, twin))
            yield Suspicion(Doubt.SHARED_CODE, f"{side} loaded {loaded}, which hides {hidden}")


def _starts_one_of(sources: list[Path], files: set[Path], location: Location) -> bool:
    own = (
        file.read_bytes() for file in files if is_own_code(file, location.root) and file.is_file()
    )
    starters = [text for text in own if b"subprocess" in text]
    return any(os.fsencode(source.name) in text for text in starters for source in sources)

"""Grounds for doubting that a Python side ran its own code."""

import filecmp
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from msgspec.structs import replace

from harness.model import Doubt, SideName, Signs, Suspicion
from harness.sides import Location, Runner, hidden_modules, is_own_code, python_files, search_path


def signs_in_code(side: SideName, runners: Mapping[SideName, Runner]) -> Signs:
    location, files = runners[side].location, None
    loaded = runners[side].driver.identity().files
    suspicions = list(_stale_copy(location, loaded)) if side == "rewrite" else []
    if location.side.sources or location.side.pythonpath:
        files = python_files(runners[side])
    if files is None:
        return Signs(tuple(suspicions))
    others = [runner.location for name, runner in runners.items() if name != side]
    suspicions += _hidden(side, location, files, others)
    if side == "legacy" and _runs_apart(files, runners):
        return Signs(tuple(suspicions))
    facts = []
    for key, used in _uses(location, files).items():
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
    sources = replace(location, side=replace(location.side, command=None)).code_files()
    modules = not sources or any(file.suffix == ".py" for file in sources)
    own = (file for file in files if is_own_code(file, location.root) and file.is_file())
    if location.side.sources and modules and not any(b"subprocess" in f.read_bytes() for f in own):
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

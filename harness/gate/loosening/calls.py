"""Whether a suite's calls still fit its snapshots, where no run of legacy would show it."""

import posixpath
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from harness.config import Side, Suite, builders_of
from harness.gate.loosening.state import Loosening, Program, SuiteEvidence
from harness.gate.loosening.suites import looser_setting


def looser_calls(
    old: Suite, new: Suite, was: SuiteEvidence, now: SuiteEvidence
) -> Iterator[Loosening]:
    if old.baseline == new.baseline == "snapshot":
        for key, before, after in _inputs(old, new):
            yield from looser_setting(("input", new.name, key), before, after)
    if new.baseline == "snapshot" and (how := _how_it_became_legacy(old, new, was, now)):
        detail = "legacy's code agrees with its own snapshots, so the suite could not fail"
        yield Loosening(("rewrite", new.name), f"the rewrite {how}", suite=new.name, detail=detail)
    for name in _borrowed_builders(old, new):
        words = f"the rewrite's arguments are now built by legacy's {name}"
        detail = "what the rewrite's own code makes of a case is no longer compared"
        yield Loosening(("builder", new.name, name), words, suite=new.name, detail=detail)


def _borrowed_builders(old: Suite, new: Suite) -> list[str]:
    """Each `$call` that was legacy's alone, and that the rewrite now makes."""
    if old.legacy is None:
        return []
    only_legacy = {*builders_of(old.legacy)} - {*builders_of(old.rewrite)}
    return [name for name in builders_of(new.rewrite) if name in only_legacy]


def _inputs(old: Suite, new: Suite) -> Iterator[tuple[str, Any, Any]]:
    """What the snapshots answer. How the rewrite alone is given a case is its own business."""
    if old.legacy and new.legacy:
        for key in ("args", "kwargs", "stdin", "setup", "teardown"):
            yield f"legacy.{key}", getattr(old.legacy, key), getattr(new.legacy, key)
        return
    for key in ("args", "kwargs"):
        if repr(getattr(old.rewrite, key)) != repr(getattr(new.rewrite, key)):
            yield key, getattr(old, key), getattr(new, key)
    if old.rewrite.stdin is not None and new.rewrite.stdin is not None:
        yield "rewrite.stdin", old.rewrite.stdin, new.rewrite.stdin


def _how_it_became_legacy(old: Suite, new: Suite, was: SuiteEvidence, now: SuiteEvidence) -> str:
    """A refactor in place, whose sides were one all along, has nothing to become."""
    if _is_one(was.rewrite_program, was.legacy_program):
        programs: tuple[Program | None, ...] = ()
    elif now.rewrite_program == was.rewrite_program:
        programs = (was.legacy_program,)
    else:
        programs = (was.legacy_program, now.legacy_program)
    if any(_is_one(now.rewrite_program, program) for program in programs):
        return f"now runs legacy's code, {now.rewrite_program}"
    if old.legacy is None or old.rewrite == new.rewrite:
        return ""
    switches = _switches(old.legacy, old.rewrite)
    if _is_same_call(old.rewrite, old.legacy, switches):
        return ""
    legacies = (side for side in (old.legacy, new.legacy) if side)
    same = any(_is_same_call(new.rewrite, legacy, switches) for legacy in legacies)
    return "is now legacy's call" if same else ""


def _is_one(a: Program | None, b: Program | None) -> bool:
    if a is None or b is None or (a.tool, a.file) != (b.tool, b.file):
        return False
    return a.function == b.function or not (a.function and b.function)


def _switches(legacy: Side, rewrite: Side) -> set[str]:
    """The variables that may have told the sides apart. Any other is beside the point."""
    unlike = {name for name, _ in legacy.env.items() ^ rewrite.env.items()}
    return (unlike & rewrite.env.keys()) or unlike


def _is_same_call(a: Side, b: Side, switches: set[str]) -> bool:
    return _call(a) == _call(b) and all(a.env.get(name) == b.env.get(name) for name in switches)


def _call(side: Side) -> Side:
    folders = tuple(map(posixpath.normpath, side.pythonpath))
    cwd = posixpath.normpath(side.cwd)
    return replace(side.alone, env={}, cwd=cwd, pythonpath=folders)

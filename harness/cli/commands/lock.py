from typing import TYPE_CHECKING

from typer import Exit

from harness.cli import options
from harness.wording import counted, visible

if TYPE_CHECKING:
    from harness.frozen import Lock
    from harness.upkeep import Mended


def command(
    phase: options.Phases = None,
    suite: options.Suites = None,
    case: options.Cases = None,
    config: options.Config = None,
) -> None:
    """Lock every case and fixture, or mend frozen/ after a merge."""
    from harness.config import load_project
    from harness.frozen import LOCK, read_lock, updated_lock, write_lock
    from harness.upkeep import mend_conflicts

    project = load_project(config)
    if mended := mend_conflicts(project):
        _print_mended(mended)
        raise Exit(1 if any(each.left for each in mended.values()) else 0)
    old = read_lock(project.root)
    new = updated_lock(project, options.selection(phase, suite, case), old)
    notes = write_lock(project, new)
    held = f"{counted(len(_cases(new)), 'case')} in {counted(len(new.suites), 'suite')}"
    if new == old:
        print(f"{LOCK} is up to date: {held}.")
    else:
        print(f"{LOCK} holds {held}{_changes(old, new)}. Commit it with .gitattributes.")
    for note in notes:
        print(note)


def _print_mended(mended: "dict[str, Mended]") -> None:
    for name, each in mended.items():
        print(visible(f"Mended the conflict in {name}."))
        for line in each.left:
            print(f"  {visible(line)}")
    when = "After that" if any(each.left for each in mended.values()) else "Now"
    print(f"{when}, `git add frozen` and finish the merge.")


def _cases(lock: "Lock | None") -> dict[tuple[str, str], str]:
    suites = lock.suites.items() if lock else ()
    return {(name, case): digest for name, each in suites for case, digest in each.cases.items()}


def _changes(old: "Lock | None", new: "Lock") -> str:
    before, after = _cases(old), _cases(new)
    counts = {
        "new": len(after.keys() - before.keys()),
        "changed": sum(before[key] != after[key] for key in before.keys() & after.keys()),
        "removed": len(before.keys() - after.keys()),
    }
    told = ", ".join(f"{count:,} {word}" for word, count in counts.items() if count)
    return f" ({told})" if told else ""

from harness.cli import options


def command(
    phase: options.Phases = None,
    suite: options.Suites = None,
    case: options.Cases = None,
    config: options.Config = None,
) -> None:
    """Write the digest of every case and fixture to frozen/lock.json."""
    from harness.config import load_project
    from harness.frozen import LOCK, read_lock, updated_lock, write_lock
    from harness.wording import counted

    project = load_project(config)
    old = read_lock(project.root)
    new = updated_lock(project, options.selection(phase, suite, case), old)
    notes = write_lock(project, new)
    before, after = (
        {
            (name, key): digest
            for name, entry in suites.items()
            for key, digest in entry.cases.items()
        }
        for suites in (old.suites if old else {}, new.suites)
    )
    changes = {
        "new": len(after.keys() - before.keys()),
        "changed": sum(before[key] != after[key] for key in before.keys() & after.keys()),
        "removed": len(before.keys() - after.keys()),
    }
    told = ", ".join(f"{count:,} {word}" for word, count in changes.items() if count)
    held = f"{counted(len(after), 'case')} in {counted(len(new.suites), 'suite')}"
    if new == old:
        print(f"{LOCK} is up to date: {held}.")
    else:
        print(f"{LOCK} holds {held}{f' ({told})' if told else ''}. Commit it with .gitattributes.")
    for note in notes:
        print(note)

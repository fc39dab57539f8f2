import random
import time
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from harness.cli import options
from harness.cli.options import INTERRUPTED
from harness.errors import ConfigError
from harness.wording import counted


def command(
    to: Annotated[
        Path | None, Option(metavar="PATH", help="A .jsonl file or a folder for the finds.")
    ] = None,
    keep: Annotated[
        Path | None, Option(metavar="PATH", help="The same for passing inputs that reach more.")
    ] = None,
    budget: Annotated[float, Option(metavar="SECONDS", help="For the whole command.")] = 60,
    seed: Annotated[
        int | None, Option(metavar="N", min=0, help="Repeat the search that printed this seed.")
    ] = None,
    phase: options.Phases = None,
    suite: options.Suites = None,
    case: options.Cases = None,
    jobs: options.Jobs = None,
    config: options.Config = None,
) -> None:
    """Search for inputs on which the rewrite differs."""
    started = time.monotonic()
    from harness.config import load_project
    from harness.explore import explore, require_harmless, save
    from harness.pipeline import make_plan
    from harness.report.explore import explore_lines, explore_progress
    from harness.report.terminal import print_lines

    options.check_budget(budget)
    if to and keep and to.resolve() == keep.resolve():
        raise ConfigError("--to and --keep name one place. Give the passing inputs another.")
    project = load_project(config)
    plan = make_plan(project, options.selection(phase, suite, case))
    for option, path in (("--to", to), ("--keep", keep)):
        if path:
            require_harmless(project, plan, option, path)
    with explore_progress() as progress:
        exploration = explore(
            project,
            plan,
            ends=started + budget,
            seed=random.randrange(1_000_000) if seed is None else seed,
            jobs=jobs,
            keeps=keep is not None,
            progress=progress,
        )
    suites, written = exploration.suites.items(), []
    finds = {name: [find.case for find in each.finds.values()] for name, each in suites}
    keepers = {name: each.fewest_keepers() for name, each in suites}
    try:
        for path, cases, noun in ((to, finds, "find"), (keep, keepers, "passing input")):
            if path:
                save(project.root, cases, path)
                written.append(f"Wrote {counted(sum(map(len, cases.values())), noun)} to {path}")
    finally:
        print_lines(explore_lines(exploration, written))
    raise Exit(INTERRUPTED if exploration.interrupted else exploration.exit_code)

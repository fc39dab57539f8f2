from typing import Annotated

from typer import Argument

from harness.cli import options


def command(
    old: Annotated[str, Argument(metavar="OLD", help="The suite's name now.")],
    new: Annotated[str, Argument(metavar="NEW", help="Its new name.")],
    config: options.Config = None,
) -> None:
    """Rename a suite in both TOML files and in frozen/."""
    from harness.cli.excepting import say_waiting
    from harness.config import load_project
    from harness.upkeep import rename_suite
    from harness.waivers import editing

    with editing(load_project(config).config, say_waiting) as project:
        changed = rename_suite(project, old, new)
    print(f"The suite {old} is now {new}. Commit {', '.join(changed)}; that needs no issue.")
    print(f"Other files were not changed, such as a CI job that has `--suite {old}`.")

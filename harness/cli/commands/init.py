import os
import shlex
from collections.abc import Collection
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from harness.cli.templates import PLAIN, Template, find_template, list_templates
from harness.errors import ConfigError
from harness.wording import visible

# `\b` keeps the lines of the list from being wrapped.
_TEMPLATE_HELP = f"Your kind of migration.\n\n\b\n{list_templates()}"


def command(
    folder: Annotated[Path, Argument(help="Where to write it.")] = Path(),
    name: Annotated[
        str, Option("--template", metavar="NAME", help=_TEMPLATE_HELP, show_default=False)
    ] = PLAIN.name,
) -> None:
    """Write a small working project to edit. Overwrites nothing."""
    from harness.system.atomic_files import write_whole

    template = find_template(name)
    files = _with_schemas(template.files())
    if taken := _in_the_way(folder, files):
        option = "" if template is PLAIN else f"--template {name} "
        raise ConfigError(
            f"nothing was written, because this is here already: {', '.join(map(str, taken))}. "
            f"Edit that, or name another folder: harness init {option}FOLDER"
        )
    for path, content in files.items():
        write_whole(folder / path, content)
        print(visible(f"wrote {folder / path}"))
    _print_next_steps(template, folder)


def _with_schemas(files: dict[Path, bytes]) -> dict[Path, bytes]:
    """Adds the JSON Schemas, and a first line by which an editor finds each settings file's own."""
    from harness.config import json_schema

    files = dict(files)
    for name in ("harness", "tolerances"):
        settings, schema = Path(f"{name}.toml"), Path(f".schemas/{name}.schema.json")
        files[schema] = json_schema(name).encode()
        if settings in files:
            files[settings] = f"#:schema ./{schema.as_posix()}\n".encode() + files[settings]
    return files


def _in_the_way(folder: Path, files: Collection[Path]) -> list[Path]:
    """Whatever has the name of one of the files, or stands where one of them needs a folder."""
    parents = {folder / parent for path in files for parent in path.parents}
    blocking = [path for path in parents if not path.is_dir()]
    return sorted(filter(os.path.lexists, [*blocking, *(folder / path for path in files)]))


def _print_next_steps(template: Template, folder: Path) -> None:
    print("\nNext:")
    if folder != Path():
        # Without `./`, the shell would take a name such as `-old` for an option.
        target = f"./{folder}" if str(folder).startswith("-") else str(folder)
        print(visible(f"  cd {shlex.quote(target)}"))
    for step in template.commands:
        print(f"  {step}")
    print("\nThen point harness.toml at your own programs and corpus.")
    if template is PLAIN:
        print("`harness init --help` lists templates for other kinds of migration.")
    else:
        print(f"The manual says how, in docs/recipes/{template.name}.md.")

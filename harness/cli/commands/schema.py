import sys
from typing import Annotated

from typer import Argument

from harness.errors import ConfigError


def command(
    file: Annotated[
        str, Argument(metavar="FILE", help="harness or tolerances, with or without .toml.")
    ] = "harness",
) -> None:
    """Print the JSON Schema of a settings file, for editors."""
    from harness.config import json_schema

    name = file.removesuffix(".toml")
    if name not in ("harness", "tolerances"):
        raise ConfigError(f"`{file}` has no schema. Name `harness` or `tolerances`.")
    sys.stdout.write(json_schema("harness" if name == "harness" else "tolerances"))

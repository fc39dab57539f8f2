"""The command line: parse, call, print."""

import errno
import importlib
import io
import signal
import sys
from typing import Annotated

import typer

from harness.cli.options import INTERRUPTED
from harness.errors import HarnessError, ToolingError
from harness.version import __version__
from harness.wording import visible

COMMANDS = (
    *("init", "list_", "run", "compare", "show"),
    *("lock", "freeze", "calibrate", "record"),
    *("except_", "gate", "merge"),
    *("drift", "audit", "shrink"),
)


def build_app() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_about)
    for name in COMMANDS:
        app.command(name.rstrip("_"))(
            importlib.import_module(f".commands.{name}", __name__).command
        )
    return app


def _print_version(asked: bool) -> None:
    if asked:
        print(f"harness {__version__}")
        raise typer.Exit


def _about(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Tells you whether a rewrite still does what the legacy code did."""


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        build_app()(prog_name="harness")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except HarnessError as error:
        _fail(str(error), error.exit_code)
    except OSError as error:
        _fail(_describe(error), ToolingError.exit_code)


def _describe(error: OSError) -> str:
    place = f"{error.filename}: " if error.filename else ""
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return f"{place}the disk is full. Free some space and try again."
    return f"{place}{error.strerror or error}. Check the path and its permissions, then try again."


def _fail(message: str, exit_code: int) -> None:
    print(f"error: {visible(message, keep_lines=True)}", file=sys.stderr)
    sys.exit(exit_code)

"""The command line: parse, call, print."""

import importlib
import io
import signal
import sys
from typing import Annotated

import typer

from harness.cli.grouped_help import GroupedHelp
from harness.cli.options import INTERRUPTED
from harness.errors import HarnessError, ToolingError
from harness.system.disk import is_disk_full
from harness.version import __version__
from harness.wording import visible

# The modules of `commands/`, under the headings that `--help` gives them.
COMMANDS_BY_TASK = {
    "Set up a project": ("init", "list_", "schema", "rename"),
    "Compare the two sides": ("run", "compare", "merge"),
    "Understand a difference": ("show", "shrink", "drift"),
    "Strengthen a suite": ("capture", "coverage", "explore", "audit"),
    "Freeze the evidence": ("lock", "freeze", "calibrate", "record"),
    "Guard a pull request": ("gate", "except_"),
}


def build_app() -> typer.Typer:
    app = typer.Typer(
        cls=GroupedHelp,
        epilog="Start with `harness init`. Each command has its own --help.",
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(_about)
    for task, names in COMMANDS_BY_TASK.items():
        for name in names:
            module = importlib.import_module(f".commands.{name}", __name__)
            app.command(name.rstrip("_"), rich_help_panel=task)(module.command)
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
    try:
        _run()
    except SystemExit as ending:
        if ending.code == HarnessError.exit_code:
            from harness.cli.old_reports import remove_old_reports

            remove_old_reports(sys.argv[1:])
        raise


def _run() -> None:
    _stop_cleanly_on_signals()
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


def _stop_cleanly_on_signals() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Under `nohup` a hangup is ignored, and must stay so.
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, signal.default_int_handler)


def _describe(error: OSError) -> str:
    place = f"{error.filename}: " if error.filename else ""
    if is_disk_full(error):
        return f"{place}the disk is full. Free some space and try again."
    if "No usable temporary directory" in str(error):
        return "the disk is full or read-only. Free some space, or set TMPDIR to another folder."
    return f"{place}{error.strerror or error}. Check the path and its permissions, then try again."


def _fail(message: str, exit_code: int) -> None:
    print(f"error: {visible(message, keep_lines=True)}", file=sys.stderr)
    sys.exit(exit_code)

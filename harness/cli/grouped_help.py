"""The list of commands in `harness --help`."""

from typing import Any

from typer.core import TyperCommand, TyperGroup

_MARGINS = 6


class GroupedHelp(TyperGroup):
    """Lists each command under its `rich_help_panel`, in plain text.

    Typer itself groups commands only when it draws the help with rich, which is slow to import.
    """

    # Typer keeps the classes of these two arguments private.
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        name_width = max(map(len, self.commands))
        rows_by_heading: dict[str | None, list[tuple[str, str]]] = {}
        for name, command in self.commands.items():
            assert isinstance(command, TyperCommand)
            summary = command.get_short_help_str(formatter.width - _MARGINS - name_width)
            row = (name.ljust(name_width), summary)
            rows_by_heading.setdefault(command.rich_help_panel, []).append(row)
        for heading, rows in rows_by_heading.items():
            with formatter.section(heading):
                formatter.write_dl(rows)

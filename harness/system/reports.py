"""Telling a report that the harness wrote from a file of the user's."""

import os
import re
from contextlib import suppress
from pathlib import Path

_REPORT_START = re.compile(
    r'\{"version": ?[0-9]+, ?"exit_code"|<\?xml[^>]*>\s*<testsuites name="harness"'
    r"|## \S+ (Passed|Failed|Inconclusive): |\s*<!doctype html>.* · harness</title>",
    re.DOTALL,
)


def is_report(path: str | Path) -> bool:
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return bool(_REPORT_START.match(file.read(2000).decode(errors="replace")))
    return False

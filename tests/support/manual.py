"""Reading a page of the manual, and typing its commands as a reader would."""

import re
import shlex
import subprocess
import sys

from tests.support.scratch import clean_environment

BLOCK = re.compile(r"^(?:`([^`\n]+)`:\n\n)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def blocks(page):
    return BLOCK.findall(page.read_text("utf-8"))


def type_in(project, command):
    alias = f'harness() {{ {shlex.quote(sys.executable)} -m harness "$@"; }}'
    return subprocess.run(
        ["sh", "-c", f"{alias}; {command}"],
        cwd=project.root,
        env=clean_environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


def check_session(project, session):
    """The lines shown must be printed in that order. `…` stands for any text."""
    for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
        command, *shown = step.splitlines()
        done = type_in(project, command)
        printed = iter(done.stdout.splitlines())
        for line in filter(None, shown):
            pattern = ".*".join(map(re.escape, line.split("…")))
            assert any(re.fullmatch(pattern, each) for each in printed), f"{line}\n{done.stdout}"
        is_red = re.search(
            "CANONICAL_DIVERGENCE|The gate failed|Wrote 1 find|\n[0-9]+ differences?, ", step
        )
        assert done.returncode == (1 if is_red else 0), done.stdout

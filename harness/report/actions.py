"""GitHub Actions: annotations and the step summary."""

import os
from collections.abc import Iterator
from itertools import islice

from harness.report import markdown, phrases
from harness.report.causes import what_changed
from harness.report.columns import Line, shortened_path
from harness.report.retelling import is_move
from harness.verdict import Group, Run
from harness.wording import counted, shortened, visible

MOST_ANNOTATIONS = 10
"""GitHub shows no more errors than this for one step."""


def is_running() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def annotations(run: Run) -> Iterator[Line]:
    for title, message in islice(_errors(run), MOST_ANNOTATIONS):
        named = _data(visible(title)).replace(":", "%3A").replace(",", "%2C")
        yield [(f"::error title={named}::{_data(visible(message, keep_lines=True))}", "")]


def write_summary(run: Run) -> None:
    """The Markdown report's own limit is far below the 1 MiB that a summary may have."""
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(path, "ab") as stream:
            markdown.write(run, stream)


def _errors(run: Run) -> Iterator[tuple[str, str]]:
    for notice in run.notices:
        if notice.level in ("failure", "inconclusive"):
            yield "harness gate", shortened(notice.text, 2000)
    for cause in run.summary.ranked:
        title = f"{cause.suite}: {cause.cause} in {counted(cause.cases, 'case')}"
        if not isinstance(cause, Group):
            yield title, f"{shortened(cause.text, 1000)}\nsuch as {cause.example.name}"
        elif cause.issue is None:
            yield title, _cause(cause)


def _cause(group: Group) -> str:
    found = group.example
    values = zip(phrases.side_labels(group.cause), phrases.both_values(found, 120), strict=True)
    lines = [f"{group.output}  {shortened_path(group.pattern, 200)}  {what_changed(group)}"]
    lines += [shortened(found.detail, 200)] if is_move(found) and found.detail else []
    lines += [group.problem] if group.problem else []
    lines += [f"{label}: {value}" for label, value in values]
    return "\n".join([*lines, phrases.show_command(group.suite, group.example_case)])


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\n", "%0A")

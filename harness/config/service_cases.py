"""The cases of a suite that has a service: conversations, and the files that they send."""

import os
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from msgspec.structs import replace

from harness.config.schema import read_text
from harness.errors import ConfigError
from harness.model import Case

if TYPE_CHECKING:
    from harness.conversations import Conversation


def conversations_among(root: Path, listed: list[Case]) -> list[Case]:
    """Reads each one, so that a mistake in it stops a run before any server starts."""
    from harness.conversations import is_conversation

    cases = {
        case: _with_contents(root, case)
        for case in listed
        if is_conversation(case.path or "") and (root / str(case.path)).is_file()
    }
    sent = [PurePosixPath(path) for case in cases.values() for _, path in case.attachments]
    bodies = {str(place) for path in sent for place in (path, *path.parents)}
    for case in (case for case in listed if case not in cases):
        _require_body(root, case, bodies)
    # A server may repeat a secret in any later case.
    names = tuple(sorted({name for case in cases.values() for name in case.secret_names}))
    return [replace(case, secret_names=names) for case in cases.values()]


def read_conversation(root: Path, case: Case) -> "Conversation":
    """For a case that `conversations_among` gave."""
    from harness.conversations import parse_conversation

    assert case.path is not None
    paths = dict(case.attachments)
    text = read_text(root / case.path, case.path)
    return parse_conversation(text, case.path, lambda name: read_text(root / paths[name], name))


def _with_contents(root: Path, case: Case) -> Case:
    from harness.conversations import Attachment, FromEnvironment, parse_conversation

    file, paths, variables = str(case.path), {}, set()

    def read(name: str) -> str:
        paths[name] = _attached(root, file, name)
        return read_text(root / paths[name], paths[name])

    conversation = parse_conversation(read_text(root / file, file), file, read)
    for part in conversation.parts():
        if isinstance(part, FromEnvironment):
            variables.add(part.name)
        elif isinstance(part, Attachment):
            try:
                paths[part.name] = _attached(root, file, part.name)
            except FileNotFoundError as error:
                raise ConfigError(f"{file}:{part.line}: {error}") from None
    return replace(
        case,
        attachments=tuple(sorted(paths.items())),
        secret_names=tuple(variables),
        requests_left_out=conversation.left_out,
    )


def _attached(root: Path, file: str, name: str) -> str:
    """The path, from the root, of what a `< name` in this file stands for."""
    for folder in () if os.path.isabs(name) else (os.path.dirname(file), ""):
        path = os.path.normpath(os.path.join(folder, name.replace("\\", "/")))
        if os.path.isfile(root / path):
            return path
    raise FileNotFoundError(
        f"there is no file `{name}`. Give its path from this file's folder, or from the project's."
    )


def _require_body(root: Path, case: Case, bodies: set[str]) -> None:
    """What is no conversation must be sent by one, or it would be skipped without a word."""
    from harness.conversations import is_conversation

    inside = (str(path) for path in (root / str(case.path)).rglob("*"))
    if case.path not in bodies or any(map(is_conversation, inside)):
        raise ConfigError(
            f"{case.path}: the cases of a service are .http and .har files. Move this out of the "
            f'corpus, or add cases = "**/*.http" to [suite.{case.suite}].'
        )

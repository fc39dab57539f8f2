"""The lines of a `.http` file, sorted into one block for each request."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from harness.errors import ConfigError

DEFINITION = re.compile(r"\s*@([^\s=]+)\s*=\s*(.*?)\s*")
_SEPARATOR = re.compile(r"\s*###")
_COMMENT = re.compile(r"\s*(?:#|//)")
_DIRECTIVE = re.compile(r"\s*(?:#+|//+)\s*@([\w-]+)\s*(=?)\s*(.*?)\s*")
_SCRIPT = re.compile(r"\s*(?:[<>]\s*\{%|>\s+\S.*\.[cm]?js\s*$)")
_RESPONSE_FILE = re.compile(r"(?:>>!?|<>)\s+\S+\s*$")
# Any other `# @word` is a comment in the editors too, or changes nothing that is sent.
_DIRECTIVES_NOT_RUN = (
    *("prompt", "timeout", "connection-timeout", "no-auto-encoding"),
    *("ref", "forceRef", "import", "loop", "disabled", "sleep"),
)


class Line(NamedTuple):
    file: str
    number: int
    text: str

    def error(self, problem: str) -> ConfigError:
        return ConfigError(f"{self.file}:{self.number}: {problem}")


class Block(Struct):
    """What stands between two `###`."""

    lines: list[Line]
    request: list[Line] = []
    """From the request line to the end of the body, without comments. There may be none."""
    definitions: list[Line] = []
    name: Line | None = None
    """Its text is the name alone."""
    uses_cookies: bool = True


def blocks_of(text: str, file: str) -> Iterator[Block]:
    lines: list[Line] = []
    for number, written in enumerate(text.split("\n"), 1):
        if _SEPARATOR.match(written):
            yield _sorted(lines)
            lines = []
        else:
            lines.append(Line(file, number, written))
    yield _sorted(lines)


def _sorted(lines: list[Line]) -> Block:
    block = Block(lines)
    for line in lines:
        _refuse_handlers(line)
        if _COMMENT.match(line.text):
            _take_directive(line, block)
        elif block.request or not _is_outside(line):
            block.request.append(line)
    while block.request and _is_outside(block.request[-1]):
        block.request.pop()
    inside = set(block.request)
    block.definitions = [x for x in lines if DEFINITION.fullmatch(x.text) and x not in inside]
    if block.name and not block.request:
        raise block.name.error("no request follows this `@name`. Put it below the `###`.")
    return block


def _is_outside(line: Line) -> bool:
    """Before a request and after it, such a line is no part of it."""
    return not line.text.strip() or bool(DEFINITION.fullmatch(line.text))


def _refuse_handlers(line: Line) -> None:
    if _SCRIPT.match(line.text):
        raise line.error(
            "scripts are not run. Remove it; to use a value of a response, name its request "
            "and write {{NAME.response.body.$.field}}."
        )
    if _RESPONSE_FILE.match(line.text):
        raise line.error("responses are not saved to files or read from them. Remove this line.")


def _take_directive(line: Line, block: Block) -> None:
    found = _DIRECTIVE.fullmatch(line.text)
    if found is None:
        return
    word, equals, value = found.groups()
    if word == "name":
        if block.request or block.name:
            raise line.error("a `@name` starts a new request. Put a line `###` above it.")
        block.name = line._replace(text=value)
    elif word == "no-cookie-jar":
        block.uses_cookies = False
    elif word in _DIRECTIVES_NOT_RUN and not equals:  # With it, a definition was commented out.
        raise line.error(f"`@{word}` is not supported. Remove it.")

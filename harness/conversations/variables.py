"""The `{{…}}` of a `.http` file."""

import json
import re

from harness.conversations.model import (
    FromEnvironment,
    FromResponse,
    Part,
    PercentEncoded,
    Template,
)
from harness.errors import did_you_mean
from harness.rules import Key, parse_path

_VARIABLE = re.compile(r"\{\{([^{}\n]+)\}\}")
_ENVIRONMENT = re.compile(r"\$(?:processEnv\s+|env\.)(\w+)")
_RESPONSE = re.compile(r"(.+?)\.(request|response)\.(body|headers)(?:\.(.+))?")
_SINGLE_QUOTED = re.compile(r"\['([^']*)']")
_MOST_PARTS = 10_000


class Variables:
    """What the requests of one file can refer to. It learns of each request as that is read."""

    def __init__(self, definitions: dict[str, str]) -> None:
        self._definitions = definitions
        self.earlier_requests: set[str] = set()

    def define(self, name: str, text: str) -> None:
        self._definitions[name] = text

    def template(self, text: str, within: tuple[str, ...] = ()) -> Template:
        """Raises `ValueError`. `within` names the definitions that are being expanded."""
        parts: list[Part] = []
        for index, piece in enumerate(_VARIABLE.split(text)):
            parts += self._expanded(piece.strip(), within) if index % 2 else [piece]
            if within and len(parts) > _MOST_PARTS:
                raise ValueError(f"`@{within[0]}` has over {_MOST_PARTS:,} parts. Use a `< file`.")
        return tuple(part for part in parts if part != "")

    def _expanded(self, name: str, within: tuple[str, ...]) -> Template:
        if name.startswith("%"):
            return (PercentEncoded(self._expanded(name[1:], within)),)
        if name in within:
            raise ValueError(f"`@{name}` is defined by itself. Give it a value.")
        if name in self._definitions:
            return self.template(self._definitions[name], (*within, name))
        if found := _ENVIRONMENT.fullmatch(name):
            return (FromEnvironment(found[1]),)
        if name.startswith("$"):
            raise ValueError(
                f"{{{{{name}}}}} is not supported, as every run must send the same requests. "
                "Write a value, or use {{$processEnv NAME}}."
            )
        if found := _RESPONSE.fullmatch(name):
            return (self._from_response(*found.group(0, 1, 2, 3, 4)),)
        raise ValueError(
            f"{{{{{name}}}}} is not defined, and an editor's environments are not read. "
            f"Add a line `@{name} = …`."
        )

    def _from_response(
        self, name: str, request: str, message: str, part: str, place: str | None
    ) -> FromResponse:
        written = f"{{{{{name}}}}}"
        if request not in self.earlier_requests:
            hint = did_you_mean(request, self.earlier_requests, ". Add that.")
            raise ValueError(f"{written}: no request above has `# @name {request}`{hint}")
        if message == "request" or place is None:
            raise ValueError(
                f"{written} is not supported. Use {request}.response.body.$.field, "
                f"{request}.response.body.* or {request}.response.headers.Name."
            )
        if part == "headers":
            return FromResponse(written, request, header=place.lower())
        return FromResponse(written, request, steps=None if place == "*" else _steps(place))


def _steps(path: str) -> tuple[str | int, ...]:
    """Of JSONPath, only what leads to one value for certain."""
    refusal = ValueError(
        f"`{path}` is not a plain path into JSON. Use keys and indices, as in $.items[0].id."
    )
    try:
        parsed = parse_path(_SINGLE_QUOTED.sub(lambda key: f"[{json.dumps(key[1])}]", path))
    except ValueError:
        raise refusal from None
    steps = [
        (None if step.wild else step.name) if isinstance(step, Key) else step.index
        for step in parsed.steps
    ]
    if None in steps or path.startswith("/"):
        raise refusal
    return tuple(step for step in steps if step is not None)

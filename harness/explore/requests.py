"""A `.http` conversation as data: its requests' ids, queries and JSON or form bodies may change."""

import json
import re
from contextlib import suppress
from typing import Any
from urllib.parse import quote, unquote, unquote_plus

from harness.conversations import parse_conversation
from harness.errors import ConfigError
from harness.explore.changing import FIXED
from harness.explore.layouts import MARK, CaseLayout

_SEPARATOR = re.compile(r"^[ \t]*###.*\n?", re.MULTILINE)
_REQUEST = re.compile(
    r"(?P<start>(?:[ \t]*(?:(?:#|//|@).*)?\n)*[ \t]*(?:[A-Za-z]+[ \t]+)?"
    r"(?:https?://[^/\s]+|\{\{[^}]*}})?)(?P<path>/[^\s?]*)(?:\?(?P<query>\S*))?"
    r"(?P<head>.*(?:\n[ \t]*\S.*)*)(?P<body>(?s:.*))"
)
_VARIABLE = re.compile(r"\{\{[^{}]*}}")
_STRING_OR_VARIABLE = re.compile(rf'"(?:\\.|[^"\\])*"|({_VARIABLE.pattern})')
_FORM = re.compile(r"[^\s=&<]+=[^\s&]*(?:&[^\s=&]+=[^\s&]*)*")


class ConversationLayout(CaseLayout):
    """Methods, headers, the words of a path and all that holds a variable stay as they are."""

    def __init__(self, original: str) -> None:
        self._variables = set(_VARIABLE.findall(original))

    def read(self, text: str) -> Any:
        blocks = _SEPARATOR.split(text.removeprefix(MARK).replace("\r\n", "\n"))
        return [_read_request(block) for block in blocks if block.strip()]

    def write(self, value: Any) -> str:
        text = "\n\n###\n".join(_write_request(request).strip() for request in value) + "\n"
        # A new variable could send the server something from this machine's environment.
        if not self._variables.issuperset(_VARIABLE.findall(text)):
            raise ValueError("it has a new variable")
        try:
            parse_conversation(text, "case.http", lambda _: "")
        except ConfigError as error:
            raise ValueError(error) from None
        return text


def _read_request(block: str) -> dict[str, Any]:
    found = _REQUEST.fullmatch(block)
    if found is None:
        return {FIXED: block}
    segments = found["path"].split("/")
    ids = {
        f"{index} {segments[index - 1]}": unquote(segment)
        for index, segment in enumerate(segments)
        if "{{" not in segment and (segment.isdecimal() or index == len(segments) - 1 > 1)
    }
    request: dict[str, Any] = {FIXED: (found["start"], segments, found["head"], found["body"])}
    request |= {"path": {FIXED: None, **ids}} if ids else {}
    request |= {"query": _read_form(found["query"])} if found["query"] else {}
    body = found["body"].strip()
    if _FORM.fullmatch(body) and "urlencoded" in found["head"]:
        request["form"] = _read_form(body)
    elif body.startswith(("{", "[")):
        with suppress(ValueError):
            request["json"] = json.loads(_STRING_OR_VARIABLE.sub(_set_aside, body))
    return request


def _set_aside(found: re.Match[str]) -> str:
    is_key = found.string[found.end() :].lstrip().startswith(":")
    return json.dumps({FIXED: found[0]}) if "{{" in found[0] and not is_key else found[0]


def _read_form(text: str) -> dict[str, Any]:
    pairs = [pair.partition("=") for pair in text.split("&")]
    fields = {unquote_plus(name): unquote_plus(value) for name, _, value in pairs}
    return {FIXED: text} if "{{" in text or len(fields) < len(pairs) else fields


def _write_request(request: dict[str, Any]) -> str:
    if isinstance(request[FIXED], str):
        return str(request[FIXED])
    start, segments, head, body = request[FIXED]
    segments = list(segments)
    for key, segment in request.get("path", {}).items():
        if key != FIXED and (index := int(key.split()[0])) < len(segments):
            segments[index] = quote(segment, safe="")
    query = _write_form(request.get("query", {}))
    if "form" in request:
        body = f"\n\n{_write_form(request['form'])}"
    elif "json" in request:
        body = f"\n\n{_write_json(request['json'])}"
    return f"{start}{'/'.join(segments)}{'?' if query else ''}{query}{head}{body}"


def _write_form(fields: dict[str, Any]) -> str:
    if FIXED in fields:
        return str(fields[FIXED])
    return "&".join(f"{quote(k, safe='')}={quote(str(v), safe='')}" for k, v in fields.items())


def _write_json(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_write_json, value))}]"
    if not isinstance(value, dict):
        return json.dumps(value)
    if FIXED in value:
        return str(value[FIXED])
    return f"{{{', '.join(f'{json.dumps(k)}: {_write_json(v)}' for k, v in value.items())}}}"

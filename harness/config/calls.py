"""`$call`: a table in `args` or `kwargs` that stands for what another function returns."""

import re
from collections.abc import Iterator
from typing import Any

from harness.config.settings import Side
from harness.errors import ConfigError, did_you_mean

CALL = "$call"
FUNCTION = re.compile(r"[\w.]+:\w+(\(\))?(\.\w+(\(\))?)*")
JSON_PLACEHOLDER = re.compile(r"\{json(\.[^{}]+)?\}")


def builders_of(side: Side) -> list[str]:
    """The functions that the side's `$call` tables name, in the order in which they are written."""
    return list(dict.fromkeys(call[CALL] for call in _calls_in([side.args, side.kwargs])))


def check_calls(template: Any, key: str, where: str) -> None:
    """`key` is `args` or `kwargs`, and `template` what is written under it."""
    for call in _calls_in(template):
        if fault := _fault(call, is_keywords=call is template):
            raise ConfigError(f"{where}: `{key}`: `{CALL}` = {call[CALL]!r}: {fault}")


def _calls_in(template: Any) -> Iterator[dict[str, Any]]:
    if isinstance(template, dict):
        if CALL in template:
            yield template
        template = list(template.values())
    if isinstance(template, list | tuple):
        for part in template:
            yield from _calls_in(part)


def _fault(call: dict[str, Any], *, is_keywords: bool) -> str | None:
    keywords = call.get("kwargs", {})
    if is_keywords or (isinstance(keywords, dict) and CALL in keywords):
        return "a call builds one argument. Put it under a keyword, or in `args`."
    if unknown := sorted(call.keys() - {CALL, "args", "kwargs"}):
        hint = did_you_mean(unknown[0], ["args", "kwargs"])
        return f"unknown key `{unknown[0]}`{hint} A call takes `args` and `kwargs`."
    if not FUNCTION.fullmatch(str(call[CALL])):
        return 'write it as "module:name" or "module:Class.method".'
    if not isinstance(call.get("args", []), list):
        return "write its `args` as a list."
    if not (isinstance(keywords, dict) or JSON_PLACEHOLDER.fullmatch(str(keywords))):
        return 'write its `kwargs` as a table, "{json}" or "{json.field}".'
    return None

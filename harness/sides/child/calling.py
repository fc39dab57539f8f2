"""One call of the user's function, and the reply that tells how it ended."""

from __future__ import annotations

import importlib
import types
from collections.abc import Mapping
from typing import Any

from ...values import IteratorRaised, convert
from .observing import Arguments, as_json, error_text, forget_warnings
from .stopwatch import Stopwatch


def call(function: Any, builders: Mapping[str, Any], request: dict[str, Any]) -> dict[str, Any]:
    """`builders` holds each function that a `$call` names."""
    forget_warnings()
    arguments, watch = Arguments((), ()), Stopwatch(request.get("timed", False))
    try:
        args, kwargs = request["args"], request["kwargs"]
        if builders:
            args, kwargs = built(args, builders), built(kwargs, builders)
        arguments = Arguments(request["names"], [*args, *kwargs.values()], are_data=not builders)
        watch.start()
        value = awaited(function(*args, **kwargs))
        times = watch.read()
        reply = returned(value, request["wants_json"]) if request["keep_result"] else {"exit": 0}
        if reply.pop("was_lazy", False):
            times = watch.read()
    except BaseException as error:
        times = watch.read()
        reply = exited(error) if isinstance(error, SystemExit) else raised(error)
    watch.close()
    return {**reply, **times, "arguments": as_json(arguments.changes())}


def built(value: Any, builders: Mapping[str, Any]) -> Any:
    """With the result of each `$call` in its place. One is a namespace, which no case holds."""
    if isinstance(value, types.SimpleNamespace):
        name, args, kwargs = value.name, value.args, value.kwargs
        return awaited(builders[name](*built(args, builders), **built(kwargs, builders)))
    if isinstance(value, list):
        return [built(item, builders) for item in value]
    if isinstance(value, dict):
        return {key: built(item, builders) for key, item in value.items()}
    return value


def awaited(value: Any) -> Any:
    is_async = isinstance(value, types.CoroutineType)
    return importlib.import_module("asyncio").run(value) if is_async else value


def returned(value: Any, wants_json: bool) -> dict[str, Any]:
    """`wants_json` says that the result is read as JSON, so a date in it needs its quotes."""
    if isinstance(value, (bytes, bytearray)):
        return {
            "exit": 0,
            "result": bytes(value),
            "types": as_json(convert(b"", stored=True).types),
        }
    if type(value) is str:
        return {"exit": 0, "result": value.encode("utf-8", "surrogatepass")}
    try:
        converted = convert(value, stored=True)
    except IteratorRaised as error:
        return raised(error.__cause__ or error)
    except Exception as error:
        return {"unstorable": str(error)}
    reply = {"exit": 0, "types": as_json(converted.types), "was_lazy": converted.was_lazy}
    reply["field_names"] = converted.field_names
    if converted.name:
        return {**reply, "result": converted.with_frames(), "name": converted.name}
    text = value if isinstance(value, str) else None if wants_json else converted.string
    if text is not None:
        return {**reply, "result": text.encode("utf-8", "surrogatepass")}
    result = f"{converted.text}\n".encode("utf-8", "backslashreplace")
    return {**reply, "result": result, "json": True}


def exited(error: SystemExit) -> dict[str, Any]:
    if error.code is None or isinstance(error.code, int):
        return {"exit": int(error.code or 0)}
    return {"exit": 1, "last_words": f"{error.code}\n"}


def raised(error: BaseException) -> dict[str, Any]:
    import traceback

    kind = type(error)
    frames = error.__traceback__
    while frames and is_plumbing(frames):
        frames = frames.tb_next
    return {
        "raised": [kind.__name__, f"{kind.__module__}.{kind.__qualname__}"],
        "traceback": "".join(traceback.format_exception(kind, error, frames)),
        "errors": error_text(error),
    }


def is_plumbing(frames: types.TracebackType) -> bool:
    frame = frames.tb_frame
    is_ours = frame.f_globals.get("__name__", "").startswith(__name__.partition(".")[0] + ".")
    return is_ours or "importlib" in frame.f_code.co_filename

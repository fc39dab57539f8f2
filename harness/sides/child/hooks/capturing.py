"""Logs each call of one function, in a process that runs the user's own tests or program.

A line of the log is a call as JSON, or as a JSON string the kind of value that could not be stored.
"""

from __future__ import annotations

import functools
import inspect
import json
import os
import sys
import types
from importlib.machinery import ExtensionFileLoader, SourceFileLoader, SourcelessFileLoader
from os import close, write
from os import open as open_file  # Bound now, since tests may put mocks in their place.
from typing import Any, Callable

_TRAMPOLINE = """
def outer({free}):
    {prefix}def trampoline(*args, **kwargs):
        if 0: [{free}]
        note = "note"
        return {wait}note(args, kwargs)(*args, **kwargs)
    return trampoline
"""


def start(
    load: Callable[[str, str], Any], function: str, files: list[str], log: str, storing: str
) -> None:
    """`files` may hold the function's module, which tests can import under any name."""
    name, _, attributes = function.partition(":")

    @functools.lru_cache(maxsize=None)
    def the_log() -> CallLog:
        return CallLog(log, load("_harness_typed_calls", storing))

    def see(module: Any) -> None:
        file = getattr(module, "__file__", None)
        if getattr(module, "__name__", None) == name or (file and os.path.realpath(file) in files):
            watch(module, attributes, the_log())

    for loader in (SourceFileLoader, SourcelessFileLoader, ExtensionFileLoader):
        after_each_import(loader, see)
    if name in sys.modules:
        watch(sys.modules[name], attributes, the_log())


def after_each_import(loader: Any, see: Callable[[Any], None]) -> None:
    execute = loader.exec_module

    def exec_module(self: Any, module: Any) -> None:
        execute(self, module)
        see(module)

    loader.exec_module = exec_module


class CallLog:
    def __init__(self, path: str, storing: Any) -> None:
        self._path = path
        self._storing = storing

    def add(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        """One write to a file that is open for appending is not mixed with another's."""
        try:
            line = json.dumps(self._storing.store_call(args, kwargs))
        except self._storing.UnstorableError as error:
            line = json.dumps(str(error))
        except (ValueError, RuntimeError):
            line = json.dumps("a value that is too large, or that another thread is changing,")
        try:
            descriptor = open_file(self._path, os.O_WRONLY | os.O_APPEND)
        except FileNotFoundError:  # This process has outlived the capture.
            return
        try:
            write(descriptor, f"{line}\n".encode())
        finally:
            close(descriptor)


def watch(module: Any, attributes: str, log: CallLog) -> None:
    """A class in `Class().method` is not called: the method is watched on all its instances."""
    *owners, name = attributes.split(".")
    owner = module
    for each in owners:
        owner = getattr(owner, each.rstrip("()"), None)
    target = getattr(owner, name.rstrip("()"), None)
    if not callable(target) or (name.endswith("()") and not isinstance(target, type)):
        return
    if name.endswith("()"):
        owner, name, target, owners = target, "__call__", target.__call__, [name]
    elif not owners and is_decorator_object(target):
        target = target.__call__
    function, receiver = python_function(target)
    if function is None:
        setattr(owner, name, noting(target, log))
        return
    is_static = isinstance(inspect.getattr_static(owner, name, None), staticmethod)
    if receiver is None and owners and owners[-1].endswith("()") and not is_static:
        receiver = owner
    if not hasattr(function, "_harness_original"):
        divert(function, receiver, log)


def is_decorator_object(target: Any) -> bool:
    """It may hand the function that it wraps other arguments than it was given."""
    return hasattr(target, "__wrapped__") and inspect.isfunction(type(target).__call__)


def python_function(target: Any) -> tuple[Any, Any]:
    """The Python function that a call of `target` runs, and the object or class that it is for."""
    if isinstance(target, types.MethodType):
        function, receiver = target.__func__, target.__self__
    elif isinstance(target, type):
        function, receiver = inspect.getattr_static(target, "__init__"), target
    else:
        function, receiver = target, None
    function = inspect.unwrap(function, stop=inspect.isfunction)  # As through `lru_cache`.
    return (function, receiver) if inspect.isfunction(function) else (None, None)


def noting(target: Any, log: CallLog) -> Any:
    """For a callable with no code of its own to divert, such as a compiled one."""

    @functools.wraps(target, updated=())
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        log.add(args, kwargs)
        return target(*args, **kwargs)

    return wrapper


def divert(function: Any, receiver: Any, log: CallLog) -> None:
    """Changes the function's code and not its name's value, so every reference to it is caught."""
    code = function.__code__.replace()  # A copy, as a decorator's wrappers share their code.
    original = types.FunctionType(
        code, function.__globals__, function.__name__, function.__defaults__, function.__closure__
    )
    original.__kwdefaults__ = function.__kwdefaults__
    innermost = getattr(inspect.unwrap(function), "__code__", code)

    def note(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if not is_running(code, innermost):
            if receiver is None:
                log.add(args, kwargs)
            elif args and (args[0] is receiver or type(args[0]) is receiver):
                log.add(args[1:], kwargs)
        return original

    sys.setrecursionlimit(max(sys.getrecursionlimit(), 2000))  # Each call now takes two frames.
    function.__signature__ = inspect.signature(function)
    function._harness_original = original
    function.__code__ = trampoline(code, note)


def trampoline(code: types.CodeType, note: Any) -> types.CodeType:
    """Code that can stand in for `code`, for which it needs as many free variables."""
    is_async = code.co_flags & inspect.CO_COROUTINE
    free = [f"free{number}" for number in range(len(code.co_freevars))]
    source = _TRAMPOLINE.format(
        free=", ".join(free), prefix="async " if is_async else "", wait="await " if is_async else ""
    )
    scope: dict[str, Any] = {}
    exec(compile(source, "<harness capture>", "exec"), scope)
    made: types.CodeType = scope["outer"](*free).__code__
    constants = tuple(note if constant == "note" else constant for constant in made.co_consts)
    return made.replace(co_consts=constants, co_name=code.co_name)


def is_running(code: types.CodeType, innermost: types.CodeType) -> bool:
    frame: types.FrameType | None = sys._getframe()
    while frame and frame.f_code is not code and frame.f_code is not innermost:
        frame = frame.f_back
    return frame is not None

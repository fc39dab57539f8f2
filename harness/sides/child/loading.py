"""Importing the user's function, and finding out what that loaded."""

from __future__ import annotations

import importlib
import os
import platform
import re
import sys
import types
from typing import Any


def load(spec: str) -> Any:
    module, _, attributes = spec.partition(":")
    target: Any = importlib.import_module(module)
    for name in attributes.split("."):
        target = getattr(target, name.rstrip("()"))
        if name.endswith("()"):
            target = target()
    if not callable(target):
        raise TypeError(f"{spec} is not callable")
    return target


def describe(function: Any, spec: str) -> dict[str, Any]:
    module = sys.modules[spec.partition(":")[0]]
    code = getattr(getattr(function, "__wrapped__", function), "__code__", None)
    # Closures and methods share their code with others that behave differently.
    is_plain = isinstance(function, types.FunctionType) and not function.__closure__
    return {
        "file": code.co_filename if code else getattr(module, "__file__", None),
        "definition": f"{code.co_filename}:{code.co_firstlineno}" if code and is_plain else None,
        "prefix": os.path.realpath(sys.prefix),
        "dimensions": {
            "python": platform.python_version(),
            "platform": f"{sys.platform}-{platform.machine()}",
            **packages(),
        },
    }


def origin(target: Any) -> str | None:
    """Where a class, a plain function or a class method is defined."""
    if isinstance(target, types.MethodType) and isinstance(target.__self__, type):
        return f"{origin(target.__self__)}.{target.__name__}"
    is_plain = isinstance(target, types.FunctionType) and not target.__closure__
    if not (is_plain or isinstance(target, type)):
        return None
    file = getattr(sys.modules.get(target.__module__), "__file__", target.__module__)
    line = target.__code__.co_firstlineno if is_plain else ""
    return f"{file}:{line}:{target.__qualname__}"


def packages() -> dict[str, str]:
    """From the names of metadata folders: reading each one would cost more than most cases do."""
    found: dict[str, str] = {}
    for folder in filter(os.path.isdir, sys.path):
        for name in sorted(os.listdir(folder)):
            parts = re.fullmatch(r"(.+?)-(\d[^-]*)(-py[\d.]+)?\.(dist|egg)-info", name)
            if parts:
                found.setdefault("packages." + re.sub(r"[-_.]+", "-", parts[1]).lower(), parts[2])
    return found


class Modules:
    """Tells which files were imported since it was last asked."""

    def __init__(self) -> None:
        self._seen = set(sys.modules)

    def new_files(self) -> list[str]:
        if len(sys.modules) == len(self._seen):
            return []
        modules = dict(sys.modules)
        new = [module for name, module in modules.items() if name not in self._seen]
        self._seen = set(modules)
        files = (getattr(module, "__dict__", {}).get("__file__") for module in new)
        return [os.path.abspath(file) for file in files if isinstance(file, str)]

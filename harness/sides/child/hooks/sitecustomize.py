"""Put on the path by `capture` and `coverage`, so that each Python process starts a hook."""

from __future__ import annotations

import contextlib
import importlib
import importlib.util
import json
import os
import sys
from typing import Any

_HERE = os.path.dirname(__file__)


def load(name: str, path: str) -> Any:
    """Imports one file or package, and puts nothing that lies beside it on the path."""
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def main() -> None:
    # The environment's own `sitecustomize`, which this one hides, runs first.
    sys.path[:] = [entry for entry in sys.path if entry != _HERE]
    this = sys.modules.pop(__name__)
    with contextlib.suppress(ImportError):
        importlib.import_module(__name__)
    sys.modules.setdefault(__name__, this)
    for name, settings in json.loads(os.environ.get("HARNESS_HOOK", "{}")).items():
        load(f"_harness_{name}", os.path.join(_HERE, f"{name}.py")).start(load, **settings)


if __name__ == "sitecustomize":
    main()

"""Starts a worker in the user's interpreter, which is Python 3.8+ and has nothing of ours in it.

The worker's modules and the converter are loaded by their paths, under a name that hides no
module of the user's. No other part of the harness is, so they use the standard library only.
"""

import importlib
import importlib.util
import os
import sys
import types

ROOT = "_harness_worker"


def mount() -> None:
    """For a worker, `values` is the converter alone."""
    child = os.path.dirname(__file__)
    for name in (ROOT, f"{ROOT}.sides", f"{ROOT}.sides.child"):
        package = sys.modules[name] = types.ModuleType(name)
        package.__path__ = [child]
    converter = os.path.join(child, "..", "..", "values", "to_json", "__init__.py")
    spec = importlib.util.spec_from_file_location(f"{ROOT}.values", converter)
    assert spec is not None
    assert spec.loader is not None
    values = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(values)


if __name__ == "__main__":
    mount()
    importlib.import_module(f"{ROOT}.sides.child.worker").main()

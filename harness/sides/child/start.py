"""Starts a worker in the user's interpreter, which is Python 3.8+ and has nothing of ours in it.

The worker's modules and the converter are loaded by their paths, under a name that hides no
module of the user's. No other part of the harness is, so they use the standard library only.
"""

import importlib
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
    values = sys.modules[f"{ROOT}.values"] = types.ModuleType(f"{ROOT}.values")
    values.__path__ = [os.path.join(child, "..", "..", "values")]
    converter = importlib.import_module(f"{ROOT}.values.to_json")
    vars(values).update({name: getattr(converter, name) for name in converter.__all__})


if __name__ == "__main__":
    mount()
    importlib.import_module(f"{ROOT}.sides.child.worker").main()

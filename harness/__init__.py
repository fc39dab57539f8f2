"""Tells you whether a rewrite still does what the legacy code did."""

import importlib
import sys
from types import ModuleType
from typing import TYPE_CHECKING

from harness.version import __version__ as __version__

if TYPE_CHECKING:
    from harness.api import run
    from harness.assertions import assert_equivalent, assert_html_semantically_equal, compare
    from harness.config import Project, load_project
    from harness.errors import ConfigError, HarnessError, UnreadableError
    from harness.formats import Comparator
    from harness.model import CaseResult, Cause, Comparison, Difference, Verdict
    from harness.pytest_plugin import as_tests
    from harness.verdict import Evidence, Run, decide_verdict


__all__ = [
    "CaseResult",
    "Cause",
    "Comparator",
    "Comparison",
    "ConfigError",
    "Difference",
    "Evidence",
    "HarnessError",
    "Project",
    "Run",
    "UnreadableError",
    "Verdict",
    "as_tests",
    "assert_equivalent",
    "assert_html_semantically_equal",
    "compare",
    "decide_verdict",
    "load_project",
    "run",
]

_HOMES = {
    "api": ("run",),
    "assertions": ("assert_equivalent", "assert_html_semantically_equal", "compare"),
    "formats": ("Comparator",),
    "config": ("Project", "load_project"),
    "errors": ("ConfigError", "HarnessError", "UnreadableError"),
    "verdict": ("Evidence", "Run", "decide_verdict"),
    "model": ("CaseResult", "Cause", "Comparison", "Difference", "Verdict"),
    "pytest_plugin": ("as_tests",),
}


class _Package(ModuleType):
    """Loads each public name on first use, so that the command line starts quickly."""

    def __getattr__(self, name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(importlib.import_module(f"{__name__}.{home}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __setattr__(self, name: str, value: object) -> None:
        # Importing the module `harness.compare` would otherwise hide the function of that name.
        if not (name == "compare" and isinstance(value, ModuleType)):
            super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return __all__


sys.modules[__name__].__class__ = _Package

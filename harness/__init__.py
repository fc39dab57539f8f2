"""Tells you whether a rewrite still does what the legacy code did."""

import importlib
import sys
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from harness.api import run
    from harness.assertions import assert_equivalent, assert_html_semantically_equal, compare
    from harness.compare import Comparator
    from harness.config.project import load_project
    from harness.config.settings import Project
    from harness.errors import ConfigError, HarnessError, UnreadableError
    from harness.judge.verdict import Evidence, decide_verdict
    from harness.model import Cause, Comparison, Difference, Verdict
    from harness.pipeline.store import Run
    from harness.pytest_plugin import as_tests
    from harness.results import CaseResult

__version__ = "0.1.0"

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
    "compare": ("Comparator",),
    "config.project": ("load_project",),
    "config.settings": ("Project",),
    "errors": ("ConfigError", "HarnessError", "UnreadableError"),
    "judge.verdict": ("Evidence", "decide_verdict"),
    "model": ("Cause", "Comparison", "Difference", "Verdict"),
    "pipeline.store": ("Run",),
    "pytest_plugin": ("as_tests",),
    "results": ("CaseResult",),
}


class _Package(ModuleType):
    """Loads each public name on first use, so that the command line starts quickly."""

    def __getattr__(self, name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(importlib.import_module(f"{__name__}.{home}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __setattr__(self, name: str, value: object) -> None:
        # Importing the subpackage `harness.compare` would otherwise hide the function of that name.
        if not (name == "compare" and isinstance(value, ModuleType)):
            super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return __all__


sys.modules[__name__].__class__ = _Package

"""`harness explore`: a search for inputs on which the rewrite departs from legacy."""

from harness.explore.exploring import explore
from harness.explore.results import Exploration, Find, SuiteResult
from harness.explore.saving import require_harmless, save

__all__ = ["Exploration", "Find", "SuiteResult", "explore", "require_harmless", "save"]

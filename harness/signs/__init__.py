"""Gathering the grounds for doubts. `verdict/doubts.py` decides what they come to."""

from harness.signs.hints import Hints, unpaired_outputs
from harness.signs.in_cases import SuiteWatch
from harness.signs.in_settings import signs_in_settings
from harness.signs.in_tree import TreeWatch

__all__ = ["Hints", "SuiteWatch", "TreeWatch", "signs_in_settings", "unpaired_outputs"]

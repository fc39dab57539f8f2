"""Keeping `frozen/` in step with the project: after a merge, and when a suite is renamed."""

from harness.upkeep.mending import Mended, mend_conflicts
from harness.upkeep.renaming import rename_suite

__all__ = ["Mended", "mend_conflicts", "rename_suite"]

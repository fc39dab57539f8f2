"""The policy that a pull request must keep."""

from harness.gate.from_report import require_current
from harness.gate.policy import policy_notices

__all__ = ["policy_notices", "require_current"]

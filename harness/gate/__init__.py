"""The policy that a pull request must keep."""

from harness.gate.policy import policy_notices, require_current

__all__ = ["policy_notices", "require_current"]

"""Intentional regressions, and the policy that a pull request must keep."""

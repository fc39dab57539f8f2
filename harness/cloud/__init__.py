"""Frozen cloud responses, and the proxy that serves them to unchanged programs."""

from harness.cloud.library import validate_fixtures
from harness.cloud.tap import Replay, Tap

__all__ = ["Replay", "Tap", "validate_fixtures"]

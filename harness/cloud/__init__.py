"""Frozen cloud responses, and the proxy that serves them to unchanged programs."""

from harness.cloud.credentials import Secrets
from harness.cloud.draft import Destination, Draft, FileDraft, RefusedError
from harness.cloud.explain import request_line
from harness.cloud.library import validate_fixtures
from harness.cloud.recorder import RecordingTap
from harness.cloud.tap import Replay

__all__ = [
    "Destination", "Draft", "FileDraft", "RecordingTap", "RefusedError", "Replay", "Secrets",
    "request_line", "validate_fixtures",
]  # fmt: skip

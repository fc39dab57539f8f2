"""Frozen cloud responses, and the proxy that serves them to unchanged programs."""

from harness.cloud.credentials import SHORTEST_SECRET, Secrets
from harness.cloud.draft import Destination, Draft, FileDraft, RefusedError, Take
from harness.cloud.explain import request_line
from harness.cloud.library import validate_fixtures
from harness.cloud.recorder import RecordingTap
from harness.cloud.rehearsal import RehearsalTap
from harness.cloud.tap import Replay
from harness.cloud.wishes import Wishes

__all__ = [
    "SHORTEST_SECRET", "Destination", "Draft", "FileDraft", "RecordingTap", "RefusedError",
    "RehearsalTap", "Replay", "Secrets", "Take", "Wishes", "request_line", "validate_fixtures",
]  # fmt: skip

"""`harness record`: run the legacy side against the real servers, and freeze what they say."""

from harness.record.recording import record

__all__ = ["record"]

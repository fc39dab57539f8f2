"""The names of the cases and files that `harness capture` writes."""

import hashlib


def content_id(content: bytes) -> str:
    """The same in every capture, so that nothing is written twice."""
    return hashlib.sha256(content).hexdigest()[:12]

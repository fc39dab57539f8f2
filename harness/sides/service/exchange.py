"""What the proxy of `harness capture` keeps."""

from typing import NamedTuple


class CapturedExchange(NamedTuple):
    """A request as a client sent it, and its answer. Header names are in lower case."""

    method: str
    target: str
    headers: list[tuple[str, str]]
    body: bytes
    answer_headers: list[tuple[str, str]]
    answer: bytes

"""How the harness and a worker send each other messages: a length, and then a pickle."""

from __future__ import annotations

import pickle
from typing import Any, BinaryIO

HEADER_BYTES = 8
_PROTOCOL = 4
"""One that every Python from 3.8 on reads."""


def framed(message: object) -> bytes:
    body = pickle.dumps(message, _PROTOCOL)
    return len(body).to_bytes(HEADER_BYTES, "big") + body


def body_size(header: bytes | bytearray) -> int:
    return int.from_bytes(header, "big")


def send(channel: BinaryIO, message: object) -> None:
    channel.write(framed(message))
    channel.flush()


def receive(channel: BinaryIO) -> Any:
    """The next message, or `None` once the other end has closed the channel."""
    header = channel.read(HEADER_BYTES)
    return pickle.loads(channel.read(body_size(header))) if header else None

"""The two kinds of file that hold a conversation."""

from collections.abc import Callable, Collection

from harness.conversations.har_file import har_with_only, parse_har
from harness.conversations.http_file import http_with_only, parse_http
from harness.conversations.model import Conversation


def is_conversation(name: str) -> bool:
    return name.lower().endswith((".http", ".rest", ".har"))


def parse_conversation(text: str, name: str, read: Callable[[str], str]) -> Conversation:
    """Raises `ConfigError`. `read` gives the text of a file that a `<@ file` body names."""
    return parse_har(text, name) if _is_har(name) else parse_http(text, name, read)


def with_only(text: str, name: str, kept: Collection[int]) -> str:
    """The file with only the requests at these indices. Each keeps the name that it had."""
    return har_with_only(text, name, kept) if _is_har(name) else http_with_only(text, name, kept)


def _is_har(name: str) -> bool:
    return name.lower().endswith(".har")

"""The cases of a service: the requests in a `.http` or `.har` file. Nothing here sends one."""

from harness.conversations.files import is_conversation, parse_conversation, with_only
from harness.conversations.model import (
    ORIGIN,
    Attachment,
    Conversation,
    FromEnvironment,
    FromResponse,
    OwnOrigin,
    Part,
    PercentEncoded,
    Request,
    Template,
)

__all__ = [
    "ORIGIN", "Attachment", "Conversation", "FromEnvironment", "FromResponse", "OwnOrigin", "Part",
    "PercentEncoded", "Request", "Template", "is_conversation", "parse_conversation", "with_only",
]  # fmt: skip

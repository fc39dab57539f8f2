"""What a format is given to read and compare one output with."""

import codecs
from collections import deque
from typing import Any

from harness.diff import Collector, Prepared, Walker
from harness.model import Kind, SideName
from harness.rules import OutputRules
from harness.values import Outline, Unreadable, from_python

_BLOCK = 1 << 16


class Context:
    """One output that is being compared."""

    def __init__(self, rules: OutputRules, side: SideName = "legacy") -> None:
        self.output = rules.name
        self.side = side
        """The side that is being read."""
        self.rules = rules
        self.field_names: Outline = {}
        """Those of the side that is read first. So a rewrite cannot move a rule to another item."""
        self.collector = Collector(rules.name)
        self.has_content = not rules.policy.ignored
        """False once the rules turn out to ignore all that the output holds."""

    def option(self, name: str) -> Any:
        """The value that the rules give an option for the whole output, or `None`."""
        return self.rules.policy.option(name)

    def decode(self, content: bytes, declared: str | None = None, errors: str = "strict") -> str:
        """The text of the side being read: in its `encoding`, else `declared`, else UTF-8."""
        encoding = self.rules.encoding(self.side) or declared or "utf-8"
        try:
            return content.decode(encoding, errors).removeprefix("\ufeff")
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            likely = "utf-16" if wide else "cp1252"
            raise Unreadable(
                f"line {line} (byte {error.start}) is not {encoding}. Name its encoding in a rule, "
                f'such as `encoding = "{likely}"`, or set `format = "bytes"`.'
            ) from None
        except (LookupError, UnicodeError):
            raise Unreadable(
                f"it cannot be read as `{encoding}`. Name its `encoding` in a rule."
            ) from None

    def as_utf8(self, content: bytes) -> bytes:
        """As `decode`, for a parser that takes bytes."""
        if (self.rules.encoding(self.side) or "utf-8").lower() != "utf-8":
            return self.decode(content).encode()
        blocks = (content[start : start + _BLOCK] for start in range(0, len(content), _BLOCK))
        try:
            deque(codecs.iterdecode(blocks, "utf-8"), maxlen=0)
        except UnicodeDecodeError:
            self.decode(content)  # Which says where.
        return content.removeprefix(codecs.BOM_UTF8)

    def compare_data(self, legacy: object, rewrite: object) -> None:
        """Compares two values made of dicts, lists, strings and numbers, under the `path` rules."""
        ours = Prepared(from_python(legacy), self.rules.root)
        theirs = Prepared(from_python(rewrite), self.rules.root, side="rewrite")
        Walker(self.collector).compare(ours, theirs)
        self.has_content = ours.has_content

    def report(self, path: str, legacy: object, rewrite: object, message: str = "changed") -> None:
        """Records one difference. Both values are JSON data, by which an exception can pin it."""
        a, b = from_python(legacy), from_python(rewrite)
        self.collector.add(path, path, Kind.CHANGED, a, b, message, self.rules.policy)

"""Archives. Their members are outputs of their own, which `members.py` lists beside them."""

from collections.abc import Iterator

from harness.diff import UNKNOWN, WHOLE, Found, Unknown, kind_between
from harness.formats.base import WHOLE_OUTPUT_OPTIONS, Format
from harness.formats.binary import report_bytes
from harness.formats.context import Context
from harness.formats.members import Unpacked
from harness.model import Output
from harness.rules import Option, PlaceKind
from harness.values import ABSENT, Unreadable, Value, canonical, fingerprint

_ENTRY = "entry "


class Archive(Format[Output]):
    """Compares what is no member: links, empty folders, and which files are executable."""

    def read(self, output: Output, context: Context) -> Output:
        if isinstance(output, Unpacked) and output.problem:
            raise Unreadable(output.problem)
        return output

    def compare(self, legacy: Output, rewrite: Output, context: Context) -> None:
        if not (isinstance(legacy, Unpacked) and isinstance(rewrite, Unpacked)):
            if legacy != rewrite:  # Nothing else will look at its members.
                report_bytes(legacy, rewrite, "bytes changed", context)
            return
        for name in sorted({*legacy.traits, *rewrite.traits}):
            a, b = legacy.traits.get(name, ABSENT), rewrite.traits.get(name, ABSENT)
            if a != b:
                kind = kind_between(a, b)
                message = f"link, empty folder or executable bit {kind}"
                found = _ENTRY + name, _ENTRY + "*", kind, a, b, message
                context.collector.add(*found, context.rules.policy)

    def takes(self, option: Option) -> bool:
        return option.name in (*WHOLE_OUTPUT_OPTIONS, "issue")

    def find(self, document: Output, kind: PlaceKind, place: str) -> Iterator[Found]:
        yield Found(WHOLE, WHOLE, fingerprint(document) if document.size else "")

    def value_at(self, document: Output, path: str) -> Value | Unknown:
        if not isinstance(document, Unpacked):
            return UNKNOWN
        return document.traits.get(path.removeprefix(_ENTRY), ABSENT)

    def canonical_form(self, document: Output) -> str | None:
        return canonical(document.traits) if isinstance(document, Unpacked) else None

    def holds_hard(self, document: Output) -> bool:
        return True

    def has_content(self, document: Output) -> bool | None:
        return document.has_content if isinstance(document, Unpacked) else None

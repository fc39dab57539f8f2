"""One side's outputs, written so that what the format and the rules free does not show."""

from harness.errors import UnreadableError
from harness.formats.base import Format
from harness.formats.reading import Reading
from harness.formats.rulebook import OutputRules, Rulebook
from harness.model import Outputs, SideName


def canonical_forms(outputs: Outputs, rulebook: Rulebook, side: SideName) -> dict[str, bytes]:
    """Outputs that differ never share one. Numbers keep every digit, whatever the tolerance."""
    ruled = ((rulebook.for_output(name), content) for name, content in outputs.items())
    return {
        rules.name: _canonical_form(content, rules, side)
        for rules, content in ruled
        if not rules.skipped
    }


def _canonical_form(content: bytes, rules: OutputRules, side: SideName) -> bytes:
    try:
        with Reading(rules) as reading:
            if rules.policy.identical or not isinstance(reading.comparator, Format):
                return content
            text = reading.comparator.canonical_form(reading.read(content, side))
    except UnreadableError:
        return content
    return content if text is None else text.encode(errors="surrogatepass")

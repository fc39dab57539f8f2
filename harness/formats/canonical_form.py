"""One side's outputs, written so that what the format and the rules free does not show."""

from harness.errors import UnreadableError
from harness.formats.reading import Reading
from harness.formats.rulebook import Rulebook
from harness.model import Output, Outputs, SideName
from harness.rules import OutputRules


def canonical_forms(outputs: Outputs, rulebook: Rulebook, side: SideName) -> Outputs:
    """Outputs that differ never share one. Numbers keep every digit, whatever the tolerance."""
    ruled = ((rulebook.for_output(name), content) for name, content in outputs.items())
    return {
        rules.name: _canonical_form(content, rules, side)
        for rules, content in ruled
        if not rules.skipped
    }


def _canonical_form(content: Output, rules: OutputRules, side: SideName) -> Output:
    try:
        with Reading(rules) as reading:
            if rules.policy.option("identical"):
                return content
            text = reading.format.canonical_form(reading.read(content, side))
    except UnreadableError:
        return content
    return content if text is None else Output(text.encode(errors="surrogatepass"))

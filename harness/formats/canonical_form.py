"""One side's outputs, written so that what the format and the rules free does not show."""

from harness.errors import UnreadableError
from harness.formats.case_ids import renaming_between
from harness.formats.members import with_members
from harness.formats.reading import Reading
from harness.formats.rulebook import Rulebook
from harness.model import Output, Outputs, SideName
from harness.rules import OutputRules
from harness.values import Value, fingerprint


def canonical_forms(outputs: Outputs, rulebook: Rulebook, side: SideName) -> Outputs:
    """Outputs that differ never share one. Numbers keep every digit, whatever the tolerance."""
    outputs = with_members(outputs, rulebook)
    ruled = ((rulebook.for_output(name), content) for name, content in outputs.items())
    with renaming_between(outputs, outputs, rulebook).in_force():
        return {
            rules.name: _canonical_form(content, rules, side)
            for rules, content in ruled
            if not rules.skipped
        }


def whole_value(content: Output, rules: OutputRules, side: SideName) -> Value:
    """What stands for a whole output in a difference. Fresh ids do not change it."""
    return fingerprint(_canonical_form(content, rules, side) if rules.has_ids else content)


def _canonical_form(content: Output, rules: OutputRules, side: SideName) -> Output:
    try:
        with Reading(rules) as reading:
            if rules.policy.option("identical"):
                return content
            text = reading.format.canonical_form(reading.read(content, side))
    except UnreadableError:
        return content
    return content if text is None else Output(text.encode(errors="surrogatepass"))

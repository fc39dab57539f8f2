"""How the rules and checks that do not name an observed output reach it."""

from harness.model import DATABASE_OUTPUT, OBSERVED_OUTPUTS
from harness.rules import Check, Rule


def meant_for(entry: Rule | Check, output: str) -> bool:
    """Of the observed outputs, one is meant only where `output` names it, as `(stderr)` does."""
    return output not in OBSERVED_OUTPUTS or any(glob.startswith("(") for glob in entry.output)


def as_it_reaches(rule: Rule, output: str) -> Rule:
    """How to read a side's own outputs says nothing of those that the harness writes."""
    if meant_for(rule, output) and output != DATABASE_OUTPUT:
        return rule
    as_json = not rule.places and rule.compare == "json"
    reading = {"format", "encoding", *(["compare"] if as_json else [])}
    return rule.keeping(lambda option: option.name not in reading)

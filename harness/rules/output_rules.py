"""The rules that apply to one output."""

from harness.model import SideName
from harness.rules.json_path import Key, parse_path
from harness.rules.options import Encodings, PlaceKind
from harness.rules.places import MeasuredNoise, PathRules
from harness.rules.policy import Policy, Purpose, revives
from harness.rules.rule import Rule, Scoped
from harness.rules.scopes import in_scope


class OutputRules(PathRules):
    """`policy` holds for the whole output, and `rules` are those that fit its format."""

    def __init__(
        self,
        name: str,
        rules: list[Rule],
        policy: Policy,
        *,
        format: str,
        places: tuple[PlaceKind, ...],
        purpose: Purpose,
        side: SideName,
        noise: MeasuredNoise,
    ) -> None:
        self.places = ("whole", *places)
        super().__init__(name, list(filter(self.fits, rules)), purpose, noise)
        self.policy = policy
        self.format = format
        self.side = side
        """The one side that both outputs are of, unless the purpose is the baseline."""
        self.has_rows = "column" in places
        self.skipped = policy.ignored and not any(revives(r) for r in self.rules if r.places)
        self.root = self.root_under(policy)

    def fits(self, scoped: Scoped) -> bool:
        """Whether this output has places of the kind that a rule or check names."""
        return scoped.place_kind in self.places

    def noise_owners(self, pattern: str) -> list[str]:
        """The `noise` rules that may cover a pattern; for a selector, only a tree could tell."""
        rules = [rule for rule in self.rules if rule.noise]
        if not pattern.startswith("$"):
            return [rule.origin for rule in rules if not rule.path]
        place = self.root
        steps = parse_path(pattern).steps
        for step in steps:
            place = place.field(step.name) if isinstance(step, Key) else place.item()
        column = next((step.name for step in steps if isinstance(step, Key)), "")
        owners = [rule.origin for rule in rules if rule.column and in_scope(column, rule.column)]
        return owners or [origin for origin in [place.policy.origin("noise")] if origin]

    def encoding(self, side: SideName) -> str | None:
        given: str | Encodings | None = self.policy.option("encoding")
        if not isinstance(given, Encodings):
            return given
        if self.purpose is not Purpose.BASELINE:
            side = self.side
        return given.legacy if side == "legacy" else given.rewrite

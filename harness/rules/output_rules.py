"""The rules that apply to one output."""

from harness.model import SideName
from harness.rules.json_path import Key, key_step, parse_path
from harness.rules.options import Encodings, PlaceKind
from harness.rules.places import MeasuredNoise, PathRules, noise_below
from harness.rules.policy import Policy, Purpose, refine, revives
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
        super().__init__(name, list(filter(self.fits, rules)), purpose, side, noise)
        self.policy = policy
        self.format = format
        self.table: str | None = None
        """The one table that these rules are for, in an output that holds several."""
        self.has_rows = "column" in places
        narrower = (r for r in self.rules if r.places or r.table)
        self.skipped = policy.ignored and not any(map(revives, narrower))
        self.root = self.root_under(policy)

    def fits(self, scoped: Scoped) -> bool:
        """Whether this output has places of the kind that a rule or check names."""
        return scoped.place_kind in self.places and (not scoped.table or "table" in self.places)

    def for_table(self, table: str) -> "OutputRules":
        """The rules for one sheet or database table, as if it were the whole output."""
        rules = [rule for rule in self.rules if in_scope(table, rule.table)]
        whole, root = [rule for rule in rules if not rule.places], "$" + key_step(table)
        own = OutputRules(
            self.name,
            rules,
            refine(Policy(), whole, self.purpose, f"the table `{table}` in {self.name}"),
            format=self.format,
            places=self.places[1:],
            purpose=self.purpose,
            side=self.side,
            noise=noise_below(self.noise, root),
        )
        own.table = table
        return own

    def noise_owners(self, pattern: str) -> list[str]:
        """The `noise` rules that may cover a pattern; for a selector, only a tree could tell."""
        rules = [rule for rule in self.rules if rule.noise]
        if not pattern.startswith("$"):
            return [rule.origin for rule in rules if not rule.path]
        place = self.root
        steps = parse_path(pattern).steps
        if "table" in self.places and self.table is None and steps and isinstance(steps[0], Key):
            within = "$" + pattern.removeprefix("$" + key_step(steps[0].name))
            return self.for_table(steps[0].name).noise_owners(within)
        for step in steps:
            place = place.field(step.name) if isinstance(step, Key) else place.item()
        column = next((step.name for step in steps if isinstance(step, Key)), "")
        owners = [rule.origin for rule in rules if rule.column and in_scope(column, rule.column)]
        return owners or [origin for origin in [place.policy.origin("noise")] if origin]

    def encoding(self, side: SideName) -> str | None:
        given: str | Encodings | None = self.policy.option("encoding")
        if not isinstance(given, Encodings):
            return given
        return given.legacy if self.writer(side) == "legacy" else given.rewrite

"""What a snapshot was taken from, and whether that has changed since."""

import re

from msgspec import Struct

from harness.config import Side, Suite, asked_for
from harness.frozen.digests import digest_of
from harness.model import OBSERVABLES
from harness.sides import module_names, names_in

_LEGACY_CALL = "legacy's `build`, `setup`, `teardown`, arguments, `stdin`, `env` or `ref`"
_SCRIPT = re.compile(
    r"[^\s=]+\.(py|pyz|sh|bash|[cm]?js|ts|rb|pl|php|r|jl|lua|go|java|jar|dll|awk|sas|do)", re.I
)
_SEARCH_PATH = re.compile(r"(PYTHON|CLASS|NODE_|GEM_|GO|LUA_C?|\w*LIBRARY_|\w*LOAD_)?PATH")


class Conditions(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """What a snapshot was taken from. When any of it changes, the snapshot is stale."""

    input: str
    seed: int
    fixtures: str | None = None
    suite_call: str | None = None
    legacy_call: str | None = None
    """A digest of what the side is given. Of these two, the second decides where it is known."""
    steps: str | None = None
    """A digest of the suite's `setup` and `teardown`."""
    observed: tuple[str, ...] = ()
    suite_seeds: str | None = None
    legacy_seeds: str | None = None
    """A digest of what fills the `database`. Here too the second decides where it is known."""

    @property
    def observed_outputs(self) -> frozenset[str]:
        """One that had nothing to say has no file."""
        return frozenset(each.output for each in OBSERVABLES.values() if each.name in self.observed)

    def changed_since(self, then: "Conditions") -> str | None:
        for part in ("input", "seed", "fixtures"):
            if getattr(then, part) != getattr(self, part):
                return f"the {part}"
        if self.steps != then.steps:
            return "the suite's `setup` or `teardown`"
        if not self.observed_outputs <= then.observed_outputs:
            return "what `observe` or `strict` compares"
        both_known = self.legacy_seeds and then.legacy_seeds
        if both_known and self.legacy_seeds != then.legacy_seeds:
            return "a `seed` of legacy's `database`"
        if not both_known and self.suite_seeds not in (None, then.suite_seeds, then.legacy_seeds):
            return "a `seed` of the suite's `database`"
        calls = (self.legacy_call, then.legacy_call), (self.suite_call, then.suite_call)
        differ = next((now != before for now, before in calls if now and before), False)
        return _LEGACY_CALL if differ else None


def call_digests(suite: Suite) -> tuple[str | None, str | None, str | None, tuple[str, ...]]:
    """For `Conditions`. A suite that has lost its legacy function may have lost its `args` too."""
    legacy = suite.legacy
    given = suite.args is not None or suite.kwargs is not None or legacy is not None
    return (
        digest_of((suite.args, suite.kwargs))[:12] if given else None,
        digest_of((_arguments(legacy), legacy.ref, suite.in_place))[:12] if legacy else None,
        digest_of((suite.setup, suite.teardown))[:12] if suite.setup or suite.teardown else None,
        asked_for(suite),
    )


def _arguments(side: Side) -> object:
    """Without the program, its script and its search paths, which may move and stay the same."""
    words = list(side.command or ())[1:]
    script = next((word for word in words if not word.startswith("-")), "")
    is_code = _SCRIPT.fullmatch(script) or (script in module_names(side) and _is_python(side))
    if is_code and not names_in(script) - {"root"}:
        words.remove(script)
    steps = side.steps if any(side.steps) else ()
    variables = sorted(item for item in side.env.items() if not _SEARCH_PATH.fullmatch(item[0]))
    return words, side.args, side.kwargs, side.stdin, *steps, *variables


def _is_python(side: Side) -> bool:
    return any("python" in word for word in (side.command or ())[:1])

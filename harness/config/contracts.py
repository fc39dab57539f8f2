"""Contract cases: `.jsonl` lines that say what the rewrite's result must hold."""

import json
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any, Literal

import msgspec
from msgspec import UNSET, Struct, field
from msgspec.structs import replace

from harness.config.corpus import place_of
from harness.config.schema import validate
from harness.config.settings import Seed, Suite
from harness.config.tolerances import make_check, make_rule
from harness.errors import ConfigError
from harness.model import Case
from harness.rules import Check, Rule, Tolerances, in_scope, key_step

SourceClass = Literal[
    "DERIVED", "HEURISTIC", "REGRESSION", "CONSTRAINT", "RELATIONAL", "DETERMINISM"
]
_EXACT = ("CONSTRAINT", "RELATIONAL", "DETERMINISM")


class Contract(Struct, frozen=True, kw_only=True):
    origin: str
    id: str | int | None = None
    owner: str
    source_class: SourceClass = field(name="sourceClass")
    input: Any = None
    expected: Any = UNSET
    tolerance: Decimal | dict[str, Decimal] | None = None
    assertions: tuple[dict[str, Any], ...] = ()
    seed: Seed | None = None

    @property
    def expects_fields(self) -> bool:
        return self.expected is not UNSET and self.expected != {}

    @property
    def expects_refusal(self) -> bool:
        return any(assertion.get("rejected") is True for assertion in self.assertions)


def read_contract(case: Case) -> Contract:
    origin = place_of(case)
    line = json.loads(case.line or "", parse_float=Decimal)
    contract = validate(line, Contract, origin, origin=origin)
    if not (
        contract.expects_fields or contract.assertions or contract.source_class == "DETERMINISM"
    ):
        raise ConfigError(
            f"{origin}: the contract demands nothing. Add `expected` or `assertions`."
        )
    for named in (
        each["case"] for each in contract.assertions if isinstance(each.get("case"), str)
    ):
        if not in_scope(case.id, (named,)):
            raise ConfigError(
                f"{origin}: an assertion for case `{named}` never applies. Remove `case`."
            )
    if contract.expects_fields and contract.expects_refusal:
        raise ConfigError(f"{origin}: a refused input has no result. Remove `expected`.")
    if contract.source_class in _EXACT and contract.tolerance:
        raise ConfigError(
            f"{origin}: a {contract.source_class} contract is exact. Set `tolerance` to null."
        )
    return contract


def expected_json(case: Case) -> bytes:
    """The contract's `expected`, with each number as it was written."""
    try:
        return bytes(msgspec.json.decode(case.line or "", type=dict[str, msgspec.Raw])["expected"])
    except msgspec.DecodeError as error:
        raise ConfigError(
            f"{place_of(case)}: {error}. Write the contract as strict JSON."
        ) from None


def result_name(suite: Suite) -> str:
    return suite.result if isinstance(suite.result, str) else "result.json"


def contract_tolerances(contract: Contract, suite: Suite) -> Tolerances:
    """The contract's class, tolerance and assertions, as the rules and checks they stand for."""
    return Tolerances(tuple(_rules(contract, suite)), tuple(_checks(contract)))


def _rules(contract: Contract, suite: Suite) -> Iterator[Rule]:
    def rule(**options: object) -> Rule:
        scope = {"suite": suite.name, "output": result_name(suite), "why": "the case's contract"}
        return make_rule(scope | options, contract.origin)

    own: dict[str, Any] = {"allow": "added", "format": "json"}
    if contract.source_class in _EXACT:
        own |= {"compare": "exact"} | ({"hard": True} if _is_hard(contract) else {})
    elif isinstance(contract.tolerance, Decimal):
        own["epsilon"] = contract.tolerance
    else:
        own["class"] = contract.source_class.lower()
    yield rule(**own)
    if isinstance(contract.tolerance, dict):
        yield from (rule(path=path, epsilon=bound) for path, bound in contract.tolerance.items())
    if contract.expects_fields and (empty := list(_empty_objects(contract.expected, "$"))):
        yield replace(rule(path=empty, allow="added"), options={"allow": ()})


def _empty_objects(value: object, path: str) -> Iterator[str]:
    """Other objects may gain fields, but to expect `{}` is to expect that there are none."""
    if isinstance(value, dict):
        yield from [] if value else [path]
        for key, item in value.items():
            yield from _empty_objects(item, path + key_step(key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _empty_objects(item, f"{path}[{index}]")


def _checks(contract: Contract) -> Iterator[Check]:
    hardness = {"hard": True} if _is_hard(contract) else {}
    for assertion in contract.assertions:
        yield make_check(assertion | hardness, contract.origin)


def _is_hard(contract: Contract) -> bool:
    return contract.source_class == "CONSTRAINT"


def check_contracts(cases: Iterable[Case], suite: Suite) -> None:
    """Every contract is well formed, and no field is expected by two owners."""
    owners: dict[str, Contract] = {}
    for contract in map(read_contract, cases):
        contract_tolerances(contract, suite)
        for path in _fields(contract.expected, "$") if contract.expects_fields else ():
            first = owners.setdefault(path, contract)
            if first.owner != contract.owner:
                raise ConfigError(
                    f"{contract.origin}: `{path}` is expected by {contract.owner} here and by "
                    f"{first.owner} at {first.origin}. Leave each field to one owner."
                )


def _fields(value: object, path: str) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _fields(item, f"{path}.{key}")
    elif isinstance(value, list) and value:
        for item in value:
            yield from _fields(item, f"{path}[*]")
    else:
        yield path

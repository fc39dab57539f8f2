"""Which contracts in a corpus file are hard."""

import json
import re

from harness.errors import ConfigError

_MAYBE_HARD = re.compile(r'CONSTRAINT|constraint|"hard"|\\u00')


def hard_contracts(content: bytes) -> list[str]:
    """Their ids. Only the lines that may be hard are parsed."""
    cases = []
    for number, line in enumerate(content.decode("utf-8-sig", "replace").split("\n"), 1):
        if _MAYBE_HARD.search(line):
            try:
                contract = json.loads(line)
                checks = contract.get("assertions", ())
                checks = [checks] if isinstance(checks, dict) else checks
                hard = any(c.get("hard") or c.get("class") == "constraint" for c in checks)
            except (ValueError, AttributeError, TypeError):
                raise ConfigError(f"line {number} of a corpus is not a contract") from None
            if hard or contract.get("sourceClass") == "CONSTRAINT":
                cases.append(str(contract.get("id", number)))
    return cases

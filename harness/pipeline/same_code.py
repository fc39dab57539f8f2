"""Refusing to compare a program with itself."""

from harness.model import Cause, Doubt, Suspicion
from harness.pipeline.findings import Findings
from harness.sides import Runner, reads_a_variable, same_settings, same_when_run, unlike_variables

_SAME_CALL = "both sides are the same call of the same files"
_OTHER_STEPS = ", whatever their `build`, `setup` or `teardown` does"


class SameCodeCheck:
    """Two sides that differ only in `env` are one, unless their code reads what differs."""

    def __init__(self, legacy: Runner, rewrite: Runner) -> None:
        self._sides = legacy, rewrite
        self._same_settings = same_settings(legacy, rewrite)
        self._variables = unlike_variables(legacy, rewrite)
        sides = legacy.location.side, rewrite.location.side
        addresses = [each.service and each.service.address for each in sides]
        self._same_url = addresses[0] is not None and addresses[0] == addresses[1]
        self._steps_differ = sides[0].steps != sides[1].steps
        self._read: bool | None = None
        self._files_read = -1

    def apply(self, findings: Findings) -> None:
        how = _SAME_CALL if self._same_settings else same_when_run(*self._sides)
        if how and self._steps_differ:
            how += _OTHER_STEPS
        if self._same_url:
            findings.fault(Cause.SAME_CODE, "both sides are the server at one `url`")
        elif how and not self._variables:
            findings.fault(Cause.SAME_CODE, how)
        elif how and not (read := self._reads_them()):
            names = ", ".join(sorted(self._variables))
            how += f"; only `env` differs, and their code never names {names}"
            if read is None:
                findings.suspicions.append(Suspicion(Doubt.SHARED_CODE, how))
            else:
                findings.fault(Cause.SAME_CODE, how)

    def _reads_them(self) -> bool | None:
        legacy = self._sides[0]
        if (loaded := len(legacy.driver.identity().files)) != self._files_read:
            self._read, self._files_read = reads_a_variable(legacy, self._variables), loaded
        return self._read

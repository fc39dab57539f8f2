"""The values that flow from a case to its verdict."""

from harness.model.case import Case, SideName
from harness.model.difference import (
    BY_FORMAT,
    Allowance,
    Comparison,
    Difference,
    Former,
    Kind,
    Movement,
)
from harness.model.exchange import HEAD_SUFFIX, NEVER_SENT, Exchange, SentRequest
from harness.model.observed import OBSERVABLES, OBSERVED_OUTPUTS
from harness.model.outcome import Outcome, Traffic
from harness.model.output import BLOCK_BYTES, DATABASE_OUTPUT, Output, Outputs
from harness.model.run import (
    Bound,
    CaseResult,
    Execution,
    Notice,
    Provenance,
    Shard,
    SideRecord,
    Spread,
    SuiteRecord,
)
from harness.model.scene import Picture, Scene
from harness.model.signs import Signs, Suspicion
from harness.model.tables import CellExample, ColumnSummary, TableSummary
from harness.model.timing import ProcessorTime, Slowdown
from harness.model.verdict import Cause, Doubt, Verdict

__all__ = [
    "BLOCK_BYTES",
    "BY_FORMAT",
    "DATABASE_OUTPUT",
    "HEAD_SUFFIX",
    "NEVER_SENT",
    "OBSERVABLES",
    "OBSERVED_OUTPUTS",
    "Allowance",
    "Bound",
    "Case",
    "CaseResult",
    "Cause",
    "CellExample",
    "ColumnSummary",
    "Comparison",
    "Difference",
    "Doubt",
    "Exchange",
    "Execution",
    "Former",
    "Kind",
    "Movement",
    "Notice",
    "Outcome",
    "Output",
    "Outputs",
    "Picture",
    "ProcessorTime",
    "Provenance",
    "Scene",
    "SentRequest",
    "Shard",
    "SideName",
    "SideRecord",
    "Signs",
    "Slowdown",
    "Spread",
    "SuiteRecord",
    "Suspicion",
    "TableSummary",
    "Traffic",
    "Verdict",
]  # fmt: skip

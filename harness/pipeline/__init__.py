"""One case from its input to its verdict, and a run of many over an executor."""

from harness.pipeline.baselines import Snapshots
from harness.pipeline.calibrating import Variation, calibrate
from harness.pipeline.doubting import DoubtWatch
from harness.pipeline.findings import Findings
from harness.pipeline.freezing import freeze
from harness.pipeline.jobs import do_locally
from harness.pipeline.judging import Judging
from harness.pipeline.merging import merge
from harness.pipeline.plan import Assignment, Plan, Task, make_plan
from harness.pipeline.provenance import code_digest
from harness.pipeline.recalling import past_outputs
from harness.pipeline.rulebooks import Rulebooks
from harness.pipeline.running import Progress, RunOptions, run_project
from harness.pipeline.store import last_run
from harness.pipeline.tally import as_nothing_compared
from harness.pipeline.timing import confirmed
from harness.pipeline.work import Job, Work

__all__ = [
    "Assignment", "DoubtWatch", "Findings", "Job", "Judging", "Plan", "Progress", "Rulebooks",
    "RunOptions", "Snapshots", "Task", "Variation", "Work", "as_nothing_compared", "calibrate",
    "code_digest", "confirmed", "do_locally", "freeze", "last_run", "make_plan", "merge",
    "past_outputs", "run_project",
]  # fmt: skip

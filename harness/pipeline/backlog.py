"""The tasks that no job has taken yet."""

from collections import deque
from typing import Any

from harness.pipeline.plan import Task
from harness.pipeline.work import Done

Tasks = dict[str, list[Task]]

_BATCH_SECONDS = 0.2
_LARGEST_BATCH = 500


class Backlog:
    """A job keeps to the suite that it has warmed, in batches that grow while cases are quick."""

    def __init__(self, tasks: Tasks, jobs: int) -> None:
        self.jobs = jobs
        self._queues = {suite: deque(listed) for suite, listed in tasks.items()}
        self._unstarted = deque(tasks)
        self._suspects: list[Task] = []

    def take(self, last: Done[Any] | None) -> list[Task]:
        if self._suspects:
            return [self._suspects.pop()]
        if last is not None and (queue := self._queues[last.suite]):
            affordable = int(_BATCH_SECONDS * len(last.results) / max(last.seconds, 1e-6))
            fair = len(queue) // self.jobs
            size = max(1, min(affordable, fair, 4 * len(last.results), _LARGEST_BATCH))
            return [queue.popleft() for _ in range(size)]
        if self._unstarted:
            return [self._queues[self._unstarted.popleft()].popleft()]
        queue = max(self._queues.values(), key=len)
        return [queue.popleft()] if queue else []

    def retry_alone(self, tasks: list[Task]) -> None:
        self._suspects += reversed(tasks)

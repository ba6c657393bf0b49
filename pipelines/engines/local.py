"""A plan on this machine: the driver orders the steps, and a pool of processes runs their tasks."""

from collections.abc import Sequence

from pipelines.core.driver import Driver
from pipelines.core.records import Record
from pipelines.core.step import Step
from pipelines.core.tasks import Task, TaskRunner
from pipelines.display import progress
from pipelines.engines.pool import Pool, Report
from pipelines.job import Job
from pipelines.output.ledger import own_files
from pipelines.output.lock import locked
from pipelines.plan import plan


class LocalDriver(Driver):
    def __init__(self, pool: Pool, report: Report) -> None:
        self._pool, self._report = pool, report

    def run_tasks(self, step: Step, run: TaskRunner, tasks: Sequence[Task]) -> list[Record]:
        return self._pool.map(step.name, run, tasks, self._report)


def run_locally(job: Job, pool: Pool) -> list[Record] | None:
    steps = plan(job)
    if job.dry_run:
        return None
    if not job.settings.estimate:
        own_files(job.place, [])
    with locked(job.place, taking_over=not job.settings.estimate) as claim, progress() as report:
        return LocalDriver(pool, report).run_plan(steps, [*job.inputs, claim])

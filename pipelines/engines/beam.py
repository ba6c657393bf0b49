"""A plan as Beam transforms: one named `PTransform` for each step, with counters."""

from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam
from apache_beam.metrics.metric import Metrics
from apache_beam.pvalue import PBegin, PCollection
from apache_beam.transforms.window import GlobalWindows

from pipelines.core.records import Part
from pipelines.core.step import Gather, Map, Plan, Record, Step
from pipelines.core.work import Work
from pipelines.engines.failure import EXPECTED, Run
from pipelines.engines.pool import Pool
from pipelines.job import Job
from pipelines.plan import plan
from schemas.errors import UserError
from transforms.arrays.row_ids import format_ids

# Set while a local run lasts. Anywhere else, a task runs in the Beam worker itself.
local_pool: Pool | None = None

GPU = "type:nvidia-l4;count:1;install-nvidia-driver"
_PASSING, _TAKEN = "passing", "taken:"


class RunStep(beam.PTransform[Any, Any]):
    """Turns a `PCollection` of records into those that are left after one step."""

    def __init__(self, step: Step) -> None:
        super().__init__(step.name)
        self.step = step

    def expand(self, records: PCollection[Any]) -> Any:
        step = self.step
        if isinstance(step, Map):
            # Without the shuffle, a runner would leave all the tasks on the worker that made them.
            spread = records if local_pool else records | "Spread" >> beam.Reshuffle()
            run = beam.ParDo(_RunMap(step))
            return spread | "Run" >> (run.with_resource_hints(accelerator=GPU) if step.wants_gpu else run)
        keyed = records | "Key" >> beam.ParDo(_Key(step))
        return keyed | "Group" >> beam.GroupByKey() | "Run" >> beam.ParDo(_RunGroups(step))


class RunPlan(beam.PTransform[Any, Any]):
    """Runs steps one after another."""

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self.plan = plan

    def expand(self, records: PCollection[Any]) -> Any:
        for step in self.plan:
            records |= RunStep(step)
        return records


class BuildCorpus(beam.PTransform[Any, Any]):
    """The whole of `build`. It starts a pipeline, and ends with one `Published` record."""

    def __init__(self, job: Job) -> None:
        super().__init__()
        self.job = job

    def expand(self, begin: PBegin) -> Any:
        return begin | "Inputs" >> beam.Create(self.job.inputs) | RunPlan(plan(self.job))


class ReadRows(beam.PTransform[Any, Any]):
    """The rows behind the `Part` records, as dicts. Between aligning and filtering, that is every row."""

    def __init__(self, job: Job) -> None:
        super().__init__()
        self.job = job

    def expand(self, records: PCollection[Any]) -> Any:
        return records | beam.FlatMap(_rows, self.job)


def _rows(record: Record, job: Job) -> Iterator[dict[str, Any]]:
    if isinstance(record, Part):
        rows = Work(job).get_part(record)
        yield from rows.with_columns(format_ids(rows["id"])).iter_rows(named=True)


class _Key(beam.DoFn):
    def __init__(self, step: Any) -> None:
        self._step = step

    def process(self, record: Record) -> Iterator[tuple[str, Any]]:
        gathers = isinstance(self._step, Gather)
        if isinstance(record, self._step.takes):
            yield _TAKEN + ("" if gathers else self._step.key(record)), record
            return
        yield _PASSING, record
        if gathers:
            # Makes the group exist even when the step takes nothing.
            yield _TAKEN, None


class _Run(beam.DoFn):
    def __init__(self, step: Step) -> None:
        self._name = step.name
        self._run: Run = step.run
        self._takes = step.takes

    def start_bundle(self) -> None:
        self._waiting: list[object] = []

    def start(self, argument: object) -> Iterator[Record]:
        if local_pool:
            self._waiting.append(argument)
            return
        try:
            records = list(self._run(argument))
        except EXPECTED as error:
            # The driver looks for this class's name in what the runner reports.
            raise UserError(str(error)) from None
        yield from map(self._counted, records)

    def finish_bundle(self) -> Iterator[Any]:
        # Starting only here lets the pool balance a bundle's tasks over its processes.
        if local_pool and self._waiting:
            for record in local_pool.map(self._name, self._run, self._waiting):
                yield GlobalWindows.windowed_value(self._counted(record))

    def _counted(self, record: Record) -> Record:
        for name, count in record.counters().items():
            Metrics.counter(self._name, name).inc(count)
        return record


class _RunMap(_Run):
    def process(self, record: Record) -> Iterable[Any]:
        return self.start(record) if isinstance(record, self._takes) else [record]


class _RunGroups(_Run):
    def process(self, group: tuple[str, Iterable[Any]]) -> Iterable[Any]:
        key, records = group
        return records if key == _PASSING else self.start([record for record in records if record is not None])

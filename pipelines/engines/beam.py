"""A plan as Beam transforms: a `PCollection` for each collection, and a named `PTransform` for each step."""

from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam
from apache_beam.metrics.metric import Metrics
from apache_beam.pvalue import AsList, AsSingleton, PBegin, PCollection, TaggedOutput

from pipelines.core import shuffle
from pipelines.core.records import Keyed, Part, Record, Used
from pipelines.core.shuffle import Chunk
from pipelines.core.step import COMMON_SETTINGS, Collections, GroupByKey, Map, Plan, Step
from pipelines.core.tasks import Task, TaskRunner
from pipelines.core.work import Work
from pipelines.engines.failure import EXPECTED
from pipelines.job import Job
from pipelines.plan import plan
from schemas.errors import UserError
from schemas.options import restricted
from transforms.arrays.row_ids import format_ids

# An L4 comes only with a G2 machine. The smallest has 16 GB, for four processes that each hold the model.
GPU = "type:nvidia-l4;count:1;machine_type:g2-standard-4;install-nvidia-driver"
GPU_MACHINE_MEMORY = "15GB"


class RunPlan(beam.PTransform[Any, Any]):
    """Runs steps one after another. It takes and gives one `PCollection` with the records of every collection."""

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self.plan = plan

    def expand(self, records: PCollection[Any]) -> Any:
        named = dict.fromkeys(found for step in self.plan for found in (*step.uses, *_outputs(step)))
        tags = {found: found.__name__ for found in named}
        given = records | "Sort records" >> beam.FlatMap(_tagged, tuple(named)).with_outputs(*tags.values(), main="_")
        # A collection is all that the steps so far have given to it.
        collections = {found: [given[tag]] for found, tag in tags.items()}
        for step in self.plan:
            used = {tags[found]: tuple(collections[found]) for found in step.uses}
            made = (used or records.pipeline) | step.name >> _StepTransform(step)
            for found in _outputs(step):
                collections[found] = [*([] if found in step.replaces else collections[found]), made[tags[found]]]
        return (given["_"], *(piece for own in collections.values() for piece in own)) | "All records" >> beam.Flatten()


class RunStep(RunPlan):
    """Runs one step, which may be your own."""

    def __init__(self, step: Step) -> None:
        super().__init__([step])
        self.label = step.name


class BuildCorpus(beam.PTransform[Any, Any]):
    """The whole of `build`. It starts a pipeline, and ends with one `Published` record."""

    def __init__(self, job: Job) -> None:
        super().__init__()
        self.job = job

    def expand(self, begin: PBegin) -> Any:
        steps = plan(self.job)
        records = begin | "Inputs" >> beam.Create(self.job.inputs) | RunPlan(steps)
        return records | "Result" >> beam.Filter(_is_one_of, steps[-1].gives)


class ReadRows(beam.PTransform[Any, Any]):
    """The rows behind the `Part` records, as dicts. Between aligning and filtering, that is every row."""

    def __init__(self, job: Job) -> None:
        super().__init__()
        self._work = Work(job.place, restricted(job.settings, COMMON_SETTINGS))

    def expand(self, records: PCollection[Any]) -> Any:
        return records | beam.FlatMap(_rows, self._work)


class _StepTransform(beam.PTransform[Any, Any]):
    def __init__(self, step: Step) -> None:
        super().__init__()
        self._step = step

    def expand(self, used: Any) -> Any:
        step, shuffled = self._step, ()

        def whole(label: str, collections: Collections) -> Any:
            pieces = tuple(piece for found in collections for piece in used[found.__name__])
            return pieces | label >> beam.Flatten(pipeline=self.pipeline)

        if isinstance(step, GroupByKey):
            buckets, shuffled = self._shuffle(step, whole("Tables", (step.takes,)))
            tasks = buckets | "Tasks" >> beam.Map(Task)
        elif isinstance(step, Map) and step.joins:
            taken = whole("Taken", (step.takes,)) | "Address taken" >> beam.Map(_addressed)
            joined = whole("Joined", step.joins) | "Address joined" >> beam.Map(_addressed)
            tasks = (taken, joined) | "Join" >> beam.CoGroupByKey() | "Tasks" >> beam.FlatMapTuple(_joined_tasks)
        elif isinstance(step, Map):
            # Without the shuffle, a runner would leave all the tasks on the worker that made them.
            tasks = whole("Taken", (step.takes,)) | "Spread" >> beam.Reshuffle() | "Tasks" >> beam.Map(Task)
        else:
            tasks = self.pipeline | "Once" >> beam.Impulse() | "Tasks" >> beam.Map(_gathering_task)
        run = beam.FlatMap(_run, step, AsList(whole("Side inputs", step.reads)) if step.reads else ())
        if step.wants_gpu:
            run = run.with_resource_hints(accelerator=GPU, min_ram=GPU_MACHINE_MEMORY)
        tags = [found.__name__ for found in _outputs(step)]
        outputs = tasks | "Run" >> run.with_outputs(*tags)
        made = {tag: outputs[tag] for tag in tags}
        if shuffled:
            made[Used.__name__] = (made[Used.__name__], *shuffled) | "Used files" >> beam.Flatten()
        return made

    def _shuffle(self, step: GroupByKey, tables: Any) -> tuple[Any, Any]:
        """The runner's own shuffle, on packed blocks. Returns the buckets, and `Used` records of their files."""
        assert step.context
        work = Work(step.context.place, step.context.settings)
        once = self.pipeline | "Once" >> beam.Impulse()
        planned = once | "Plan chunks" >> beam.FlatMap(_chunks, work, AsList(tables)).with_outputs(
            "senders", main="all"
        )
        buckets = (
            planned.all
            | "Spread" >> beam.Reshuffle()
            # (bucket, (chunk, block))
            | "Cut" >> beam.FlatMap(_blocks, work).with_output_types(tuple[int, tuple[int, bytes]])
            | "Shuffle" >> beam.GroupByKey()
            | "Store" >> beam.Map(_bucket, work, AsSingleton(planned.senders, default_value=""))
        )
        return buckets, (buckets | "Bucket files" >> beam.Map(shuffle.files_of),)


def _run(task: Task, step: Step, side_inputs: Iterable[Record]) -> Iterator[Any]:
    try:
        records = TaskRunner(step, side_inputs)(task)
    except EXPECTED as error:
        # The driver looks for this class's name in what the runner reports.
        raise UserError(str(error)) from None
    for record in records:
        for name, count in record.counters().items():
            Metrics.counter(step.name, name).inc(count)
        yield from _tagged(record, _outputs(step))


def _outputs(step: Step) -> Collections:
    return *step.gives, Used


def _tagged(record: Record, collections: Any) -> Iterator[Any]:
    found = next((collection for collection in collections if isinstance(record, collection)), None)
    yield TaggedOutput(found.__name__, record) if found else record


def _is_one_of(record: Record, collections: Any) -> bool:
    return isinstance(record, collections)


def _gathering_task(_: bytes) -> Task:
    return Task()


def _addressed(record: Any) -> tuple[str, Any]:
    return str(record.address), record


def _joined_tasks(_: str, groups: Any) -> list[Any]:
    taken, joined = groups
    return [Task(record, list(joined)) for record in taken]


def _chunks(_: bytes, work: Work, tables: list[Keyed]) -> Iterator[Any]:
    if tables:
        spans, senders = shuffle.list_senders(work, tables)
        yield from shuffle.chunks(spans, shuffle.bucket_bits(spans))
        yield TaggedOutput("senders", senders)


def _blocks(chunk: Chunk, work: Work) -> Iterator[tuple[int, tuple[int, bytes]]]:
    return shuffle.numbered_blocks(work, chunk)


def _bucket(group: Any, work: Work, senders: Any) -> Any:
    number, blocks = group
    return shuffle.bucket_of(work, number, blocks, senders)


def _rows(record: Record, work: Work) -> Iterator[dict[str, Any]]:
    if isinstance(record, Part):
        rows = work.get_part(record)
        yield from rows.with_columns(format_ids(rows["id"])).iter_rows(named=True)

"""Run a plan from one process that holds the records between steps, as the local engine and Spark do."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from pipelines.core import shuffle
from pipelines.core.records import Keyed, Record, Used
from pipelines.core.shuffle import Blocks, Bucket, Chunk, Span
from pipelines.core.step import Collections, GroupByKey, Map, Plan, Step
from pipelines.core.tasks import Task, TaskRunner
from pipelines.core.work import Work


class Driver:
    """Runs every task in this process. An engine overrides `run_tasks`, and `shuffle` if it has one of its own."""

    def run_plan(self, plan: Plan, inputs: Iterable[Record]) -> list[Record]:
        """Return the records of every collection."""
        self._records: dict[type[Record], list[Record]] = defaultdict(list)
        self.keep(inputs)
        for step in plan:
            tasks = self._tasks(step)
            made = self.run_tasks(step, TaskRunner(step, self._collected(step.reads)), tasks) if tasks else []
            for found in [found for found in self._records if issubclass(found, step.replaces)]:
                del self._records[found]
            self.keep(made)
        return self._collected((Record,))

    def run_tasks(self, step: Step, run: TaskRunner, tasks: Sequence[Task]) -> list[Record]:
        return [record for task in tasks for record in run(task)]

    def shuffle(self, step: GroupByKey, spans: list[Span], senders: str) -> list[Bucket]:
        assert step.context
        one_round = Map(
            step.name, shuffle.store_blocks, takes=Chunk, gives=(Blocks,), cached=step.cached, context=step.context
        )

        def run(chunks: list[Chunk]) -> list[Record]:
            made = self.run_tasks(one_round, TaskRunner(one_round), [Task(chunk) for chunk in chunks])
            self.keep(record for record in made if isinstance(record, Used))
            return made

        return shuffle.through_files(spans, senders, run)

    def keep(self, records: Iterable[Record]) -> None:
        for record in records:
            self._records[type(record)].append(record)

    def _collected(self, collections: Collections) -> list[Any]:
        return [record for found, own in self._records.items() if issubclass(found, collections) for record in own]

    def _tasks(self, step: Step) -> list[Task]:
        if isinstance(step, GroupByKey):
            return [Task(bucket) for bucket in self._buckets(step, self._collected((step.takes,)))]
        if not isinstance(step, Map):
            return [Task()]
        if not step.joins:
            return [Task(record) for record in self._collected((step.takes,))]
        joined = defaultdict(list)
        for record in self._collected(step.joins):
            joined[record.address].append(record)
        return [Task(record, joined[record.address]) for record in self._collected((step.takes,))]

    def _buckets(self, step: GroupByKey, tables: list[Keyed]) -> list[Bucket]:
        if not tables:
            return []
        assert step.context
        work = Work(step.context.place, step.context.settings)
        spans, senders = shuffle.list_senders(work, tables)
        self.keep([Used(files=(senders,))])
        return self.shuffle(step, spans, senders)

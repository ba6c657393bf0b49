"""A plan on Spark: each step that has several tasks is one Spark job, and the driver holds the records between.

Records are small, and the text stays in the work folder. So a lost executor costs only the tasks that it was running.
"""

import time
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from typing import Any

from pyspark import RDD, AccumulatorParam, SparkContext

from pipelines.core import shuffle
from pipelines.core.driver import Driver
from pipelines.core.keys import release_fingerprint
from pipelines.core.records import Record
from pipelines.core.shuffle import Bucket, Span
from pipelines.core.step import Gather, GroupByKey, Step
from pipelines.core.tasks import Task, TaskRunner
from pipelines.core.work import Work
from pipelines.engines.failure import Failure, Run, attempt
from pipelines.engines.pool import Report
from schemas.errors import UserError

# Spark would wait for ever when it has no executor. The default leaves a cluster time to add a machine.
PATIENCE, PATIENCE_SECONDS = "spark.eduCorpus.patienceSeconds", 300
POLL_SECONDS = 0.2


class _Outcomes(AccumulatorParam[list[Failure | None]]):
    def zero(self, value: list[Failure | None]) -> list[Failure | None]:
        return []

    def addInPlace(self, value1: list[Failure | None], value2: list[Failure | None]) -> list[Failure | None]:
        value1 += value2
        return value1


class SparkDriver(Driver):
    def __init__(self, spark: SparkContext, report: Report) -> None:
        self._spark, self._report = spark, report

    def run_tasks(self, step: Step, run: TaskRunner, tasks: Sequence[Task]) -> list[Record]:
        if isinstance(step, Gather):
            # Its records are here already, and what it prints is for the user.
            self._report(step.name, 0, 1)
            return super().run_tasks(step, run, tasks)
        return self._collect(step.name, self._spark.parallelize(tasks, len(tasks)), run)

    def shuffle(self, step: GroupByKey, spans: list[Span], senders: str) -> list[Bucket]:
        """Spark's own shuffle, on packed blocks."""
        assert step.context
        work, bits = Work(step.context.place, step.context.settings), shuffle.bucket_bits(spans)
        chunks = list(shuffle.chunks(spans, bits))
        blocks = self._spark.parallelize(chunks, len(chunks)).flatMap(partial(shuffle.numbered_blocks, work))
        buckets = self._collect(step.name, blocks.groupByKey(1 << bits, int), partial(_store_bucket, work, senders))
        self.keep(map(shuffle.files_of, buckets))
        return buckets

    def _collect(self, name: str, tasks: "RDD[Any]", run: Run) -> list[Any]:
        spark, count = self._spark, tasks.getNumPartitions()
        self._report(name, 0, count)
        # A task returns its error, because Spark would repeat one that raised it. This brings the news without delay.
        outcomes = spark.accumulator([], _Outcomes())

        def collect() -> list[Any]:
            spark.setJobDescription(name)
            return tasks.flatMap(partial(_task, release_fingerprint(), run, outcomes)).collect()

        patience, active = float(spark.getConf().get(PATIENCE) or PATIENCE_SECONDS), time.monotonic()
        thread = ThreadPoolExecutor(1)
        collected = thread.submit(collect)
        thread.shutdown(wait=False)
        while True:
            finished = wait([collected], POLL_SECONDS).done
            for outcome in [*outcomes.value, *(collected.result() if finished else ())]:
                if isinstance(outcome, Failure):
                    raise outcome.error()
            if finished:
                return collected.result()
            if outcomes.value:
                self._report(name, len(outcomes.value), count)
            if _is_working(spark):
                active = time.monotonic()
            elif time.monotonic() - active > patience:
                raise UserError(f"Spark has had no executor for {patience:.0f} s; the same command resumes")


def _is_working(spark: SparkContext) -> bool:
    tracker = spark.statusTracker()
    return any(stage and stage.numActiveTasks for stage in map(tracker.getStageInfo, tracker.getActiveStageIds()))


def _store_bucket(work: Work, senders: str, group: tuple[int, Iterable[tuple[int, bytes]]]) -> list[Bucket]:
    return [shuffle.bucket_of(work, *group, senders)]


def _task(release: str, run: Run, outcomes: Any, argument: object) -> Sequence[Record | Failure]:
    outcome = attempt(partial(_run_if_same_release, release, run), argument)
    outcomes.add([outcome if isinstance(outcome, Failure) else None])
    return [outcome] if isinstance(outcome, Failure) else outcome


def _run_if_same_release(release: str, run: Run, argument: object) -> Iterable[Record]:
    if release_fingerprint() != release:
        raise UserError("an executor has another release of edu-corpus or of its libraries: install the same on all")
    return run(argument)

"""A plan on PySpark: each step that has several tasks is one Spark job, and the driver holds the records between.

Records are small, and the text stays in the work folder. So a lost executor costs only the tasks that it was running.
"""

import os
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from pipelines.core.step import Gather, Record, Step, divide
from pipelines.display import progress
from pipelines.engines.failure import Failure, Run, attempt
from pipelines.engines.options import Engine
from pipelines.engines.placement import in_buckets, is_this_machine, on_one_disk, with_shared_cache
from pipelines.engines.pool import WORKER_ENVIRONMENT, Report
from pipelines.job import Job, code_version
from pipelines.output.ledger import own_files
from pipelines.output.lock import locked
from pipelines.plan import plan
from schemas.errors import UserError, needs_extra

with needs_extra("spark"):
    from py4j.protocol import Py4JError
    from pyspark import AccumulatorParam, SparkConf, SparkContext
    from pyspark.errors import PySparkException

# Says that every executor sees this machine's paths, as with NFS.
SHARED_DISK = "spark.eduCorpus.sharedDisk"
# Spark would wait for ever when it has no executor. The default leaves a cluster time to add a machine.
PATIENCE, PATIENCE_SECONDS = "spark.eduCorpus.patienceSeconds", 300
POLL_SECONDS = 0.2

# The versions of code that this executor has been found to have.
_checked: set[str] = set()


def run_on_spark(job: Job, engine: Engine) -> list[Record] | None:
    conf = _configuration(engine)
    job = _placed(job, str(conf.get("spark.master")), conf.get(SHARED_DISK))
    steps = plan(job)
    if engine.dry_run:
        return None
    own_files(job, [])
    with locked(job) as claim, _connected(conf) as spark, progress() as report:
        records: list[Record] = [*job.inputs, claim]
        for step in steps:
            arguments, records = divide(step, records)
            outcome = _run_step(spark, job, step, arguments, report)
            if isinstance(outcome, Failure):
                raise outcome.error()
            records += outcome
        return records


def _placed(job: Job, master: str, shared_disk: str | None) -> Job:
    if is_this_machine(master):
        return on_one_disk(job)
    if shared_disk == "true":
        return on_one_disk(with_shared_cache(job))
    return in_buckets(job, "Spark's executors", f", or give --conf {SHARED_DISK}=true if they all mount it")


def _configuration(engine: Engine) -> SparkConf:
    """Our defaults, below whatever `spark-submit`, Spark's own files and the options say."""
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    try:
        # Only a running JVM knows what `spark-submit` was told.
        SparkContext._ensure_initialized(conf=SparkConf(loadDefaults=False).setAll(list(engine.conf.items())))
    except PySparkException:
        raise UserError("Spark could not start: it needs Java 17 or later, on PATH or in JAVA_HOME") from None
    conf = SparkConf().setAll(list(engine.conf.items())).setAppName("edu-corpus")
    conf.setMaster(engine.master or conf.get("spark.master") or "local[*]")
    # It would garble our own.
    conf.set("spark.ui.showConsoleProgress", "false")
    defaults = {
        "spark.log.level": "OFF",
        # Lets executors find a checkout that is not installed.
        "spark.executorEnv.PYTHONPATH": str(Path(__file__).parents[2]),
        **{f"spark.executorEnv.{name}": value for name, value in WORKER_ENVIRONMENT.items()},
    }
    if is_this_machine(str(conf.get("spark.master"))):
        defaults |= {"spark.driver.bindAddress": "127.0.0.1", "spark.driver.host": "127.0.0.1"}
        defaults["spark.ui.enabled"] = "false"
    for key, value in defaults.items():
        conf.setIfMissing(key, value)
    return conf


@contextmanager
def _connected(conf: SparkConf) -> Iterator[SparkContext]:
    try:
        spark = SparkContext(conf=conf)
        try:
            yield spark
        finally:
            with suppress(Py4JError):
                spark.stop()
    except Py4JError as error:
        # Java's frames say nothing to a user, but a Python traceback inside the message may.
        cause = str(getattr(error, "java_exception", error)).partition("\n\tat ")[0].removesuffix("Driver stacktrace:")
        if "stopped SparkContext" in cause:
            cause = "the master does not answer, or has ended the application"
        raise UserError(f"Spark at {conf.get('spark.master')} failed: {cause.strip()}") from None


class _Outcomes(AccumulatorParam[list[Failure | None]]):
    def zero(self, value: list[Failure | None]) -> list[Failure | None]:
        return []

    def addInPlace(self, value1: list[Failure | None], value2: list[Failure | None]) -> list[Failure | None]:
        value1 += value2
        return value1


def _run_step(
    spark: SparkContext, job: Job, step: Step, arguments: Sequence[object], report: Report
) -> list[Record] | Failure:
    if not arguments:
        return []
    report(step.name, 0, len(arguments))
    if isinstance(step, Gather):
        # Its records are here already, and what it prints is for the user.
        return attempt(step.run, *arguments)
    # A task returns its error, because Spark would repeat one that raised it. This brings the news without delay.
    outcomes = spark.accumulator([], _Outcomes())
    tasks = spark.parallelize(arguments, len(arguments)).flatMap(partial(_task, job, step.run, outcomes))

    def collect() -> list[Any]:
        spark.setJobDescription(step.name)
        return tasks.collect()

    patience, active = float(spark.getConf().get(PATIENCE) or PATIENCE_SECONDS), time.monotonic()
    thread = ThreadPoolExecutor(1)
    collected = thread.submit(collect)
    thread.shutdown(wait=False)
    while True:
        finished = wait([collected], POLL_SECONDS).done
        if failure := next(filter(None, outcomes.value), None):
            return failure
        if finished:
            results = collected.result()
            return next((result for result in results if isinstance(result, Failure)), results)
        if outcomes.value:
            report(step.name, len(outcomes.value), len(arguments))
        if _is_working(spark):
            active = time.monotonic()
        elif time.monotonic() - active > patience:
            raise UserError(f"Spark has had no executor for {patience:.0f} s; the same command resumes")


def _is_working(spark: SparkContext) -> bool:
    tracker = spark.statusTracker()
    return any(stage and stage.numActiveTasks for stage in map(tracker.getStageInfo, tracker.getActiveStageIds()))


def _task(job: Job, run: Run, outcomes: Any, argument: object) -> Sequence[Record | Failure]:
    outcome = attempt(partial(_run_if_same_code, job, run), argument)
    outcomes.add([outcome if isinstance(outcome, Failure) else None])
    return [outcome] if isinstance(outcome, Failure) else outcome


def _run_if_same_code(job: Job, run: Run, argument: object) -> Iterator[Record]:
    if job.code_version not in _checked and code_version() != job.code_version:
        raise UserError("an executor has another release of edu-corpus or of its libraries: install the same on all")
    _checked.add(job.code_version)
    yield from run(argument)

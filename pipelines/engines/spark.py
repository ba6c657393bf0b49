"""Connect to Spark, and run a job there."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pipelines.core.records import Record
from pipelines.display import progress
from pipelines.engines.options import Engine
from pipelines.engines.placement import in_buckets, is_this_machine, on_one_disk, with_shared_cache
from pipelines.engines.pool import WORKER_ENVIRONMENT
from pipelines.job import Job
from pipelines.output.ledger import own_files
from pipelines.output.lock import locked
from pipelines.packages import ROOT
from pipelines.plan import plan
from schemas.errors import UserError, needs_extra

with needs_extra("spark"):
    from py4j.protocol import Py4JError
    from pyspark import SparkConf, SparkContext
    from pyspark.errors import PySparkException

    from pipelines.engines.spark_driver import SparkDriver

# Says that every executor sees this machine's paths, as with NFS.
SHARED_DISK = "spark.eduCorpus.sharedDisk"


def run_on_spark(job: Job, engine: Engine) -> list[Record] | None:
    conf = _configuration(engine)
    job = placed(job, str(conf.get("spark.master")), conf.get(SHARED_DISK))
    steps = plan(job)
    if engine.dry_run:
        return None
    own_files(job.place, [])
    with locked(job.place) as claim, _connected(conf) as spark, progress() as report:
        return SparkDriver(spark, report).run_plan(steps, [*job.inputs, claim])


def placed(job: Job, master: str, shared_disk: str | None) -> Job:
    if is_this_machine(master):
        return on_one_disk(job)
    if shared_disk == "true":
        return on_one_disk(with_shared_cache(job))
    return in_buckets(job, "Spark's executors", f", or give --conf {SHARED_DISK}=true if they all mount it")


def _configuration(engine: Engine) -> SparkConf:
    """Our defaults, below whatever `spark-submit`, Spark's own files and the options say."""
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
        "spark.executorEnv.PYTHONPATH": str(ROOT),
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
        spark.pythonExec = os.environ.get("PYSPARK_PYTHON", sys.executable)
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

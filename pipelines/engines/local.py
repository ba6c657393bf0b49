"""Beam on this machine.

Beam's own multi-process mode listens on every interface and hangs when a worker dies, and its default local runner
downloads a server. So the in-memory runner orders the work, and a pool of processes does it.
"""

import logging
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from unittest.mock import patch

import apache_beam as beam
from apache_beam.options.pipeline_options import DirectOptions, PipelineOptions, TypeOptions
from apache_beam.runners.portability.fn_api_runner.fn_runner import FnApiRunner
from apache_beam.runners.worker import statesampler

from pipelines.core.step import Plan, Record
from pipelines.engines import beam as engine
from pipelines.engines.pool import Pool

# A step ends only when Beam's profiler next wakes. At its usual 200 ms, that is a tenth of a small run.
PROFILER_MILLISECONDS = 5

_results: list[Record] = []


def run_locally(inputs: Sequence[Record], plan: Plan, pool: Pool, options: PipelineOptions) -> list[Record]:
    direct = options.view_as(DirectOptions)
    direct.direct_num_workers, direct.direct_running_mode = 1, "in_memory"
    # Every element is a `Record`, so there is nothing to infer, and inferring it delays the first task.
    options.view_as(TypeOptions).pipeline_type_check = False
    engine.local_pool = pool
    _results.clear()
    # Beam logs the traceback of every failure, the user's own mistakes included.
    logging.getLogger("apache_beam").setLevel(logging.CRITICAL)
    try:
        pipeline = beam.Pipeline(FnApiRunner(), options)
        _ = pipeline | beam.Create(inputs, reshuffle=False) | engine.RunPlan(plan) | beam.Map(_keep)
        profiler = partial(statesampler.StateSampler, sampling_period_ms=PROFILER_MILLISECONDS)
        with _interruptible(pool), patch.object(statesampler, "StateSampler", profiler):
            pipeline.run().wait_until_finish()
    except Exception:
        if pool.failure:
            raise pool.failure.error() from None
        raise
    finally:
        engine.local_pool = None
    return list(_results)


@contextmanager
def _interruptible(pool: Pool) -> Iterator[None]:
    """Beam would wrap Ctrl-C in tracebacks of its own. So it kills the workers, and is raised afterwards."""
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        pool.kill()

    handler = signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if interrupted:
            raise KeyboardInterrupt


def _keep(record: Record) -> None:
    _results.append(record)

"""Run a job on the engine that the options name."""

import logging
from dataclasses import replace

from pipelines.core.step import Record
from pipelines.display import progress
from pipelines.engines.options import Engine, beam_options, choose_engine
from pipelines.engines.pool import Pool
from pipelines.job import Job
from pipelines.output.ledger import own_files
from pipelines.output.lock import locked
from transforms.imports import hidden, never_collected

# Beam imports these if they are installed, for connectors that a local run never uses. They double its start-up.
_OPTIONAL_FOR_BEAM = ("apitools", "boto3", "botocore", "google.api_core", "google.auth", "google.cloud", "pandas")


def launch(job: Job, arguments: list[str]) -> list[Record] | None:
    """Return the last step's records (a remote runner keeps them), or None if the job was not run to its end."""
    # Beam warns about its optional parts, and about much that is as it should be.
    logging.disable(logging.WARNING)
    try:
        engine = choose_engine(arguments)
        return _run(replace(job, dry_run=engine.dry_run), engine)
    finally:
        logging.disable(logging.NOTSET)


def _run(job: Job, engine: Engine) -> list[Record] | None:
    if engine.name != "local" and job.settings.estimate:
        from pipelines.engines.placement import for_estimate

        return _run_here(for_estimate(job, engine), engine)
    if engine.name == "spark":
        from pipelines.engines.spark import run_on_spark

        return run_on_spark(job, engine)
    if engine.name != "local":
        from pipelines.engines.submit import submit

        return submit(job, engine)
    return _run_here(job, engine)


def _run_here(job: Job, engine: Engine) -> list[Record] | None:
    # The workers start first, to load their libraries while Beam is being imported.
    with progress() as report, Pool(engine.workers, report) as pool:
        with never_collected(), hidden(_OPTIONAL_FOR_BEAM):
            options = beam_options(engine.beam_arguments)
            from pipelines.engines.local import run_locally
            from pipelines.plan import plan

        steps = plan(job)
        if engine.dry_run:
            return None
        if not job.settings.estimate:
            own_files(job, [])
        with locked(job, taking_over=not job.settings.estimate) as claim:
            return run_locally([*job.inputs, claim], steps, pool, options)

"""Run a job on the engine that the options name."""

import argparse
import logging

from pipelines.display import progress
from pipelines.engines.pool import Pool, available_cores
from pipelines.job import Job
from pipelines.ledger import own_files
from pipelines.lock import locked
from pipelines.step import Record
from schemas.errors import UserError


def launch(job: Job, arguments: list[str]) -> list[Record]:
    """Return the records that the last step made."""
    # Read here as well as by Beam, so that the workers can start while Beam is being imported.
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--direct_num_workers", type=int, default=0)
    workers = parser.parse_known_args(arguments)[0].direct_num_workers or available_cores()
    with Pool(workers, lambda *state: report(*state)) as pool, progress() as report:
        # Beam warns about its optional parts when it is imported.
        logging.disable(logging.WARNING)
        from apache_beam.options.pipeline_options import PipelineOptions

        from pipelines.engines.local import run_locally
        from pipelines.plan import plan

        options = PipelineOptions(arguments)
        known = options.get_all_options()
        if unknown := [word for word in arguments if word.startswith("--") and word[2:].partition("=")[0] not in known]:
            raise UserError(f"unknown option {unknown[0]}")
        own_files(job, [])
        with locked(job):
            return run_locally(job.inputs, plan(job), pool, options)

"""Run a job on the engine that the options name."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING

from pipelines.engines.options import Engine, beam_options, choose_engine
from pipelines.engines.pool import Pool
from schemas.settings import Settings

if TYPE_CHECKING:
    from pipelines.core.records import Record
    from pipelines.job import Job


def start_workers(settings: Settings, arguments: Sequence[str]) -> Pool | nullcontext[None]:
    """Those of a run on this machine. A command starts them first, so that they load their libraries as it does."""
    engine = choose_engine(list(arguments))
    return _pool(settings, engine) if engine.name == "local" else nullcontext()


def launch(job: "Job", arguments: Sequence[str] = (), pool: Pool | None = None) -> "list[Record] | None":
    """Return the plan's records (a remote runner keeps them), or None if the job was not run to its end."""
    engine = choose_engine(list(arguments))
    job = replace(job, dry_run=engine.dry_run)
    if engine.name == "local":
        return _run_here(job, engine, pool)
    if job.settings.estimate:
        from pipelines.engines.placement import for_estimate

        return _run_here(for_estimate(job, engine), engine)
    if engine.name == "spark":
        from pipelines.engines.spark import run_on_spark

        return run_on_spark(job, engine)
    with quiet_beam():
        from pipelines.engines.submit import submit

        return submit(job, engine)


def _pool(settings: Settings, engine: Engine) -> Pool:
    return Pool(engine.workers, settings.crawl.secret_variables())


def _run_here(job: "Job", engine: Engine, started: Pool | None = None) -> "list[Record] | None":
    with started or _pool(job.settings, engine) as pool:
        if engine.beam_arguments:
            with quiet_beam():
                beam_options(engine.beam_arguments)
        from pipelines.engines.local import run_locally

        return run_locally(job, pool)


@contextmanager
def quiet_beam() -> Iterator[None]:
    """Beam warns about much that is as it should be, and logs the traceback of the user's own mistakes."""
    root, beam = logging.getLogger(), logging.getLogger("apache_beam")
    handlers, root_level, beam_level, disabled = root.handlers[:], root.level, beam.level, root.manager.disable
    # Otherwise Beam gives the root logger a handler that prints every library's warnings.
    root.addHandler(logging.NullHandler())
    beam.setLevel(logging.CRITICAL)
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(disabled)
        root.handlers[:] = handlers
        root.setLevel(root_level)
        beam.setLevel(beam_level)

"""Submit a job to Dataflow, or to another of Beam's runners, and wait for it."""

import re
import sys
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import (
    GoogleCloudOptions,
    PipelineOptions,
    PortableOptions,
    SetupOptions,
    StandardOptions,
    WorkerOptions,
)
from apache_beam.runners.runner import create_runner

from pipelines.core.driver import Driver
from pipelines.core.records import Record
from pipelines.engines import dataflow
from pipelines.engines.beam import RunPlan
from pipelines.engines.dataflow_secrets import check_chat_key, crawls_here, parse_secrets, with_secrets
from pipelines.engines.dataflow_staging import stage_encoder, with_staged_translator
from pipelines.engines.options import Engine, beam_options
from pipelines.engines.placement import has_local_translator, in_buckets, on_one_disk
from pipelines.engines.wheel import extras_for, pinned_requirements, write_wheel
from pipelines.job import Job
from pipelines.output.ledger import own_files
from pipelines.output.lock import locked, take_over
from pipelines.plan import plan
from pipelines.steps.crawl import CRAWL
from schemas.errors import UserError
from transforms import storage

# How a worker's traceback ends, once Beam has added the step's name.
_USER_ERROR = re.compile(r"UserError: (.*?) \[while running ", re.DOTALL)


def submit(job: Job, engine: Engine) -> list[Record] | None:
    options, secrets = beam_options(engine.beam_arguments), parse_secrets(engine.secrets)
    cloud, on_dataflow = options.view_as(GoogleCloudOptions), engine.name == "dataflow"
    job, in_process = placed(job, engine, options, secrets), _is_in_process(engine, options)
    runner = make_runner(options)
    if on_dataflow:
        dataflow.set_defaults(job, options)
        if not (engine.dry_run or cloud.no_auth):
            dataflow.check_credentials()
    if has_local_translator(job) and not (in_process or engine.dry_run):
        job = with_staged_translator(job)
    steps = with_secrets(plan(job), secrets)

    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        if not in_process:
            extras = extras_for(job, encoder_is_staged=not engine.dry_run and stage_encoder(job))
            _ship_package(options, folder, extras | {"gcp"} if on_dataflow or secrets else extras)
        try:
            pipeline = beam.Pipeline(runner, options)
        except ValueError as error:
            raise UserError(" ".join(str(error).split())) from None
        inputs: list[Record] = [*job.inputs]
        starts = not (engine.dry_run or cloud.template_location)
        if starts:
            own_files(job.place, [])
            inputs.append(stack.enter_context(locked(job.place, taking_over=not on_dataflow)))
        if starts and not in_process and crawls_here(job, secrets):
            print("Crawling from this machine, since workers lack its proxy or key", file=sys.stderr, flush=True)
            inputs = Driver().run_plan([step for step in steps if step.name == CRAWL], inputs)
            steps = [step for step in steps if step.name != CRAWL]
        _ = pipeline | "Inputs" >> beam.Create(inputs) | RunPlan(steps)
        # Only Dataflow's runner knows a dry run.
        result: Any = _start(pipeline) if on_dataflow or not engine.dry_run else None
        if not starts:
            print(f"Built a job of {len(steps)} steps, and did not start it.", file=sys.stderr)
            return None
        if on_dataflow:
            # Only now, since a refused submission must leave that running job its right to publish.
            take_over(job.place)
            print(f"Submitted {dataflow.console_address(options, result.job_id())}", file=sys.stderr, flush=True)
            stack.enter_context(dataflow.showing_service_warnings())
        if options.view_as(StandardOptions).no_wait_until_finish:
            return None
        _wait(result)
    return []


def placed(job: Job, engine: Engine, options: PipelineOptions, secrets: Mapping[str, str]) -> Job:
    """The job as the runner's workers must see it, or an error that says why they cannot. It contacts nothing."""
    if _is_in_process(engine, options):
        return on_one_disk(job)
    if engine.name == "dataflow":
        dataflow.check_options(options)
        # An image may bring a key of its own.
        if not options.view_as(WorkerOptions).sdk_container_image:
            check_chat_key(job, secrets)
    if options.view_as(GoogleCloudOptions).template_location and crawls_here(job, secrets):
        raise UserError("a template cannot hold the crawl's proxy or key: name it with --secret")
    return in_buckets(job, "the runner's workers", staged=("translator",))


def make_runner(options: PipelineOptions) -> Any:
    try:
        return create_runner(options.view_as(StandardOptions).runner)
    except (ValueError, ImportError, AttributeError) as error:
        raise UserError(f"--runner: {error}") from None


def _is_in_process(engine: Engine, options: PipelineOptions) -> bool:
    """Whether the workers are threads of this process."""
    return engine.name != "dataflow" and options.view_as(PortableOptions).environment_type == "LOOPBACK"


def _ship_package(options: PipelineOptions, folder: str, extras: set[str]) -> None:
    setup = options.view_as(SetupOptions)
    # An image of the user's own has the libraries already, and its workers may have no way to an index.
    has_image = options.view_as(WorkerOptions).sdk_container_image
    requirements = [] if has_image else pinned_requirements(extras)
    setup.extra_packages = [*(setup.extra_packages or ()), write_wheel(folder, requirements)]
    # Every function lives in the package, so nothing in `__main__` is needed.
    setup.save_main_session = False
    if setup.setup_file:
        setup.setup_file = storage.absolute(setup.setup_file)


def _start(pipeline: beam.Pipeline) -> Any:
    try:
        return pipeline.run()
    except Exception as error:
        raise _explained("the job could not be started", error) from None


def _wait(result: Any) -> None:
    try:
        state = result.wait_until_finish()
    except KeyboardInterrupt:
        # A job that is left running goes on costing money.
        print("Cancelling the job", file=sys.stderr, flush=True)
        try:
            result.cancel()
        except Exception as error:
            raise _explained("the job is still running, and could not be cancelled", error) from None
        raise
    except Exception as error:
        raise _explained("the job did not finish; the same command resumes", error) from None
    if state != "DONE":
        raise UserError(f"the job ended as {state}; the same command resumes")


def _explained(what: str, error: Exception) -> UserError:
    """The message of a worker's `UserError`, or else all that the runner said."""
    found = _USER_ERROR.search(f"{type(error).__name__}: {error}".rpartition("Traceback (most")[2])
    return UserError(found[1] if found else f"{what}: {error}")

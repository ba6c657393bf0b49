"""Submit a job to Dataflow, or to another of Beam's runners, and wait for it."""

import re
import sys
import tempfile
from contextlib import ExitStack
from typing import Any

import apache_beam as beam
import xxhash
from apache_beam.options.pipeline_options import (
    GoogleCloudOptions,
    PipelineOptions,
    PortableOptions,
    SetupOptions,
    StandardOptions,
    WorkerOptions,
)
from apache_beam.options.pipeline_options_validator import PipelineOptionsValidator
from apache_beam.runners.runner import create_runner

from pipelines.core.records import Record
from pipelines.engines.beam import RunPlan
from pipelines.engines.options import Engine, beam_options
from pipelines.engines.placement import in_buckets, on_one_disk
from pipelines.engines.wheel import extras_for, pinned_requirements, write_wheel
from pipelines.job import Job
from pipelines.output.ledger import own_files
from pipelines.output.lock import locked, take_over
from pipelines.plan import plan
from schemas.errors import UserError, needs_extra
from transforms import storage

# How a worker's traceback ends, once Beam has added the step's name.
_USER_ERROR = re.compile(r"UserError: (.*?) \[while running ", re.DOTALL)


def submit(job: Job, engine: Engine) -> list[Record] | None:
    options = beam_options(engine.beam_arguments)
    cloud, on_dataflow = options.view_as(GoogleCloudOptions), engine.name == "dataflow"
    if on_dataflow:
        _check_options(cloud)
        # Dataflow refuses a name that a running job has, so a job that lost its driver is not paid for twice.
        cloud.job_name = cloud.job_name or f"edu-corpus-{xxhash.xxh3_64_hexdigest(job.output.encode())}"
    try:
        runner = create_runner(options.view_as(StandardOptions).runner)
    except (ValueError, ImportError, AttributeError) as error:
        raise UserError(f"--runner: {error}") from None
    # These workers are threads of this process.
    in_process = not on_dataflow and options.view_as(PortableOptions).environment_type == "LOOPBACK"
    job = on_one_disk(job) if in_process else in_buckets(job, "the runner's workers")
    steps = plan(job)
    if on_dataflow and not (engine.dry_run or cloud.no_auth):
        _check_credentials()

    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        if not in_process:
            _ship_package(job, options, folder, on_dataflow)
        try:
            pipeline = beam.Pipeline(runner, options)
        except ValueError as error:
            raise UserError(" ".join(str(error).split())) from None
        inputs: list[Record] = [*job.inputs]
        starts = not (engine.dry_run or cloud.template_location)
        if starts:
            own_files(job.place, [])
            inputs.append(stack.enter_context(locked(job.place, taking_over=not on_dataflow)))
        _ = pipeline | "Inputs" >> beam.Create(inputs) | RunPlan(steps)
        # Only Dataflow's runner knows a dry run.
        result = _start(pipeline) if on_dataflow or not engine.dry_run else None
        if not starts:
            print(f"Built a job of {len(steps)} steps, and did not start it.", file=sys.stderr)
            return None
        if on_dataflow:
            # Only now, since a refused submission must leave that running job its right to publish.
            take_over(job.place)
            print(f"Submitted {_console(result, cloud)}", file=sys.stderr, flush=True)
        if options.view_as(StandardOptions).no_wait_until_finish:
            return None
        _wait(result)
    return []


def _check_options(cloud: GoogleCloudOptions) -> None:
    with needs_extra("gcp"):
        import apache_beam.runners.dataflow.internal.apiclient  # noqa: F401
    # Left to itself, Beam would guess a region and create a bucket.
    if missing := [f"--{name}" for name in ("project", "region", "temp_location") if not getattr(cloud, name)]:
        raise UserError(f"Dataflow needs {', '.join(missing)}")
    for name in ("temp_location", "staging_location"):
        if (url := getattr(cloud, name)) and PipelineOptionsValidator(cloud, None).validate_gcs_path(cloud, name):
            raise UserError(f"--{name} must be a gs:// folder, such as gs://my-bucket/tmp, not {url}")


def _check_credentials() -> None:
    """Beam would retry for half a minute, and then go on without any."""
    import google.auth

    try:
        google.auth.default()
    except google.auth.exceptions.GoogleAuthError:
        raise UserError(
            "no usable Google credentials: run `gcloud auth application-default login`, "
            "or set GOOGLE_APPLICATION_CREDENTIALS to a key file"
        ) from None


def _ship_package(job: Job, options: PipelineOptions, folder: str, on_dataflow: bool) -> None:
    setup = options.view_as(SetupOptions)
    # An image of the user's own has the libraries already, and its workers may have no way to an index.
    has_image = options.view_as(WorkerOptions).sdk_container_image
    requirements = [] if has_image else pinned_requirements({*extras_for(job), *["gcp"] * on_dataflow})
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


def _console(result: Any, cloud: GoogleCloudOptions) -> str:
    return f"https://console.cloud.google.com/dataflow/jobs/{cloud.region}/{result.job_id()}?project={cloud.project}"

"""What Google's Dataflow needs beyond any other runner of Beam."""

import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

import xxhash
from apache_beam.options.pipeline_options import GoogleCloudOptions, PipelineOptions, StandardOptions, WorkerOptions

from pipelines.engines.placement import has_local_translator
from pipelines.job import Job
from schemas.errors import UserError, needs_extra

# The default of 25 GB also holds the system and the SDK's image. Models and their libraries take several more.
MODEL_DISK_GB = 50
# The default machine has under 4 GB, which a model and a task's rows overfill.
MODEL_MEMORY = "min_ram=8GB"
_SERVICE_MESSAGE = re.compile(r"JOB_MESSAGE_(?:WARNING|ERROR): (.*)", re.DOTALL)


def check_options(options: PipelineOptions) -> None:
    with needs_extra("gcp"):
        import_module("gcsfs")
        import_module("google.cloud.dataflow")
    cloud = options.view_as(GoogleCloudOptions)
    # Left to itself, Beam would guess a region and create a bucket.
    if missing := [f"--{name}" for name in ("project", "region", "temp_location") if not getattr(cloud, name)]:
        raise UserError(f"Dataflow needs {', '.join(missing)}")
    for name in ("temp_location", "staging_location"):
        if (url := getattr(cloud, name)) and not re.fullmatch(r"gs://[^/]+/.*", url):
            raise UserError(f"--{name} must be a gs:// folder, such as gs://my-bucket/tmp, not {url}")


def check_credentials() -> None:
    """Beam would retry for half a minute, and then go on without any."""
    import google.auth

    try:
        google.auth.default()
    except google.auth.exceptions.GoogleAuthError:
        raise UserError(
            "no usable Google credentials: run `gcloud auth application-default login`, "
            "or set GOOGLE_APPLICATION_CREDENTIALS to a key file"
        ) from None


def set_defaults(job: Job, options: PipelineOptions) -> None:
    """What the user has chosen stays."""
    cloud, workers = options.view_as(GoogleCloudOptions), options.view_as(WorkerOptions)
    # Dataflow refuses a name that a running job has, so a job that lost its driver is not paid for twice.
    cloud.job_name = cloud.job_name or f"edu-corpus-{xxhash.xxh3_64_hexdigest(job.output.encode())}"
    settings = job.settings
    translates = has_local_translator(job) or bool(settings.postedit)
    if workers.disk_size_gb is None and (translates or settings.adequacy.model):
        workers.disk_size_gb = MODEL_DISK_GB
    # A step on a GPU brings its own hint. FlexRS takes none.
    on_cpu = settings.adequacy.model or (translates and settings.translate.device == "cpu")
    standard = options.view_as(StandardOptions)
    if on_cpu and not (standard.resource_hints or workers.machine_type or cloud.flexrs_goal):
        standard.resource_hints = [MODEL_MEMORY]


def console_address(options: PipelineOptions, job_id: str) -> str:
    cloud = options.view_as(GoogleCloudOptions)
    return f"https://console.cloud.google.com/dataflow/jobs/{cloud.region}/{job_id}?project={cloud.project}"


@contextmanager
def showing_service_warnings() -> Iterator[None]:
    """A job that lacks quota, or whose workers cannot start, says so only here, and may wait for an hour."""
    logger, handler = logging.getLogger("apache_beam.runners.dataflow.dataflow_runner"), _ServiceWarnings()
    level, disabled = logger.level, logging.root.manager.disable
    logger.addHandler(handler)
    logger.setLevel(logging.WARNING)
    logging.disable(logging.NOTSET)
    try:
        yield
    finally:
        logging.disable(disabled)
        logger.setLevel(level)
        logger.removeHandler(handler)


class _ServiceWarnings(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._shown: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        found = _SERVICE_MESSAGE.search(record.getMessage())
        # A worker's error is retried, and explained once the job has failed.
        if found and found[1] not in self._shown and "Traceback (most" not in found[1]:
            self._shown.add(found[1])
            print(f"Dataflow: {found[1]}", file=sys.stderr, flush=True)

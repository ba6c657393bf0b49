"""What the chosen engine needs. No job is submitted, and no JVM is kept."""

import socket
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from urllib.parse import urlsplit

from pipelines.doctor.findings import Finding, tried
from pipelines.doctor.installed import extra_finding, java_finding
from pipelines.doctor.places import require_writable
from pipelines.engines.dataflow_secrets import crawls_here, parse_secrets, read_secret
from pipelines.engines.options import Engine, beam_options
from pipelines.job import Job
from schemas.crawl import PROXY_VARIABLE
from schemas.errors import UserError

CONNECT_SECONDS = 10


@dataclass
class EngineCheck:
    # As the engine would place it: on a cluster its cache lies beside the output.
    job: Job
    findings: list[Finding] = field(default_factory=list)
    # Whether workers crawl from their own addresses.
    crawls_on_cloud: bool = False
    # Whether they install their libraries themselves, and so have no Tesseract.
    lacks_image: bool = False


def check_engine(job: Job, engine: Engine) -> EngineCheck:
    check = EngineCheck(job)
    try:
        if engine.name == "spark":
            check.findings.extend(_check_spark(check, engine))
        elif engine.name != "local":
            check.findings.extend(_check_runner(check, engine))
        elif engine.beam_arguments:
            beam_options(engine.beam_arguments)
    except UserError as error:
        check.findings.append(Finding("lacks", "the engine's options", str(error)))
    return check


def _check_spark(check: EngineCheck, engine: Engine) -> Iterator[Finding]:
    yield java_finding()
    yield (extra := extra_finding("spark"))
    if extra.health != "ok":
        return
    from pipelines.engines.spark import SHARED_DISK, placed

    master = engine.master or engine.conf.get("spark.master", "local")
    check.job = placed(check.job, master, engine.conf.get(SHARED_DISK))
    if master.startswith("spark://"):
        yield tried(f"Spark's master at {master}", partial(_connect, master))


def _connect(master: str) -> None:
    address = urlsplit(master.partition(",")[0])
    try:
        socket.create_connection((address.hostname, address.port or 7077), CONNECT_SECONDS).close()
    except ValueError as error:
        raise UserError(str(error)) from None


def _check_runner(check: EngineCheck, engine: Engine) -> Iterator[Finding]:
    from apache_beam.options.pipeline_options import GoogleCloudOptions, WorkerOptions

    from pipelines.engines.dataflow import check_credentials
    from pipelines.engines.submit import make_runner, placed

    options, secrets = beam_options(engine.beam_arguments), parse_secrets(engine.secrets)
    check.job = placed(check.job, engine, options, secrets)
    make_runner(options)
    yield Finding("ok", "the engine's options")
    cloud = options.view_as(GoogleCloudOptions)
    if engine.name == "dataflow":
        check.crawls_on_cloud = PROXY_VARIABLE not in secrets and not crawls_here(check.job, secrets)
        check.lacks_image = not options.view_as(WorkerOptions).sdk_container_image
        if not cloud.no_auth:
            yield tried("Google credentials", check_credentials)
        for name in ("temp_location", "staging_location"):
            if url := getattr(cloud, name):
                yield tried(f"--{name} {url}", partial(require_writable, url, check.job.token))
    for variable, version in secrets.items():
        # The workers' account may have a right that yours lacks.
        yield tried(f"--secret {variable}", partial(read_secret, version), "warning")

import json
import os
import re
import signal
import subprocess
import sys
import zipfile
from contextlib import closing
from importlib import metadata
from types import SimpleNamespace

import pytest
from apache_beam.options.pipeline_options_validator import PipelineOptionsValidator
from apache_beam.portability.api import beam_runner_api_pb2

from pipelines.engines.launch import launch
from pipelines.engines.placement import in_buckets
from pipelines.engines.wheel import extras_for, pinned_requirements, write_wheel
from pipelines.plan import plan
from schemas.errors import UserError
from tests.building import EXAMPLES, build, make_job, run_build
from tests.fakes.buckets import gcs_bucket, upload
from tests.fakes.dataflow import FakeDataflow
from tests.fakes.server import FakeServer, Reply
from tests.running import finish, listing, started, wait_for, whole
from transforms import storage


@pytest.fixture
def bucket():
    with gcs_bucket() as url:
        yield url


@pytest.fixture
def service(bucket, tmp_path):
    with closing(FakeDataflow(tmp_path)) as service:
        service.options = [
            *("--runner=DataflowRunner", "--project=lectures", "--region=asia-south1", f"--temp_location={bucket}/tmp"),
            f"--dataflow_endpoint={service.endpoint}",
            # Listing this environment's packages for the job's log takes longer than all the rest.
            "--experiments=disable_logging_submission_environment",
        ]
        service.arguments = [
            "--input",
            f"{bucket}/lectures",
            "--output",
            f"{bucket}/out",
            "--no_auth",
            *service.options,
        ]
        yield service


def test_one_job_builds_the_same_files_from_the_staged_package(service, bucket, tmp_path):
    upload(EXAMPLES, f"{bucket}/lectures")
    run = run_build(*service.arguments, "--languages", "en,hi")
    assert run.returncode == 0, run.stderr
    assert "Documents: 6 read" in run.stdout
    assert whole(f"{bucket}/out") == whole(build(EXAMPLES, tmp_path / "here", formats="arrow,tfrecord").folder)
    [job] = service.jobs
    described = zipfile.ZipFile(service.wheel(job)).read(
        f"edu_corpus-{metadata.version('edu-corpus')}.dist-info/METADATA"
    )
    for name in ("polars", "gcsfs"):
        assert f"Requires-Dist: {name}=={metadata.version(name)}\n" in described.decode()


def test_a_workers_user_error_is_shown_as_its_message(service, bucket):
    run = run_build(*service.arguments)
    assert run.returncode == 1
    assert run.stderr.splitlines()[1:] == [f"edu-corpus build: {bucket}/lectures: no such file or folder"]


def test_ctrl_c_cancels_a_job_whose_translation_alone_asks_for_a_gpu(service, bucket):
    service.starts_jobs = False
    with started(*service.arguments, "--translator", "nllb") as run:
        wait_for(lambda: service.asked("/jobs/job-1") or run.poll() is not None)
        os.killpg(run.pid, signal.SIGINT)
        status, messages = finish(run)
    assert (status, service.state) == (130, "JOB_STATE_CANCELLED"), messages
    assert listing(f"{bucket}/out") == [".work/owner"]

    staged = storage.read_bytes(service.jobs[0]["environment"]["sdkPipelineOptions"]["options"]["pipelineUrl"])
    graph = beam_runner_api_pb2.Pipeline.FromString(staged).components
    gpus = {
        name
        for name, found in graph.environments.items()
        if any("accelerator" in hint for hint in found.resource_hints)
    }
    names = {transform.unique_name: transform.environment_id for transform in graph.transforms.values()}
    assert [name for name, environment in names.items() if environment in gpus] == ["RunPlan/Translate/Run"]
    assert {f"RunPlan/{step.name}" for step in plan(make_job(f"{bucket}/lectures", f"{bucket}/out"))} <= names.keys()


def test_a_refused_submission_is_a_plain_message_and_spares_the_running_job(service, bucket):
    storage.write_bytes(f"{bucket}/out/.work/owner", b"the running job")
    service.fail("/jobs", Reply({"error": {"code": 409, "message": "There is already an active job."}}, 409))
    run = run_build(*service.arguments)
    assert run.returncode == 1
    assert "There is already an active job." in run.stderr
    assert "Traceback" not in run.stderr
    assert storage.read_bytes(f"{bucket}/out/.work/owner") == b"the running job"
    assert re.fullmatch("edu-corpus-[0-9a-f]{16}", json.loads(service.requests[0].body)["name"])


def test_a_dry_run_reads_no_bucket(service, bucket, monkeypatch):
    # Beam is to check the options as it would for Google's service, which it does not for an endpoint on localhost.
    monkeypatch.setattr(PipelineOptionsValidator, "is_service_runner", lambda self: True)
    monkeypatch.setattr(PipelineOptionsValidator, "validate_endpoint_url", lambda self, url: True)
    job = make_job(f"{bucket}/lectures", f"{bucket}/out", translator="google:lectures", postedit=f"{bucket}/editor")
    options = [*service.options, "--dry_run=True", "--no_auth"]
    with closing(FakeServer()) as store:
        monkeypatch.setenv("STORAGE_EMULATOR_HOST", store.url)
        assert launch(job, options) is None
        with pytest.raises(UserError, match="Invalid Project ID"):
            launch(job, [*options, "--project=My Project"])
    assert store.requests == service.requests == []


def test_an_estimate_is_made_here(service, bucket):
    upload(EXAMPLES / "physics", f"{bucket}/lectures")
    run = run_build(*service.arguments, "--estimate")
    assert "Documents: 2 read" in run.stdout, run.stderr
    assert not service.requests


@pytest.mark.parametrize(
    ("left_out", "added", "message"),
    [
        ("--project", [], "Dataflow needs --project$"),
        ("--region", [], "Dataflow needs --region$"),
        ("--temp_location", [], "Dataflow needs --temp_location$"),
        ("--temp_location", ["--temp_location=/tmp"], "must be a gs:// folder"),
        ("--temp_location", ["--temp_location=gs://corpora"], "must be a gs:// folder"),
        ("nothing", [], "no usable Google credentials"),
    ],
)
def test_missing_options_and_credentials_stop_it_before_any_work(left_out, added, message, service, bucket):
    options = [option for option in service.options if not option.startswith(left_out)]
    with pytest.raises(UserError, match=message):
        launch(make_job(f"{bucket}/lectures", f"{bucket}/out"), options + added)
    assert not service.requests
    assert not listing(bucket)


@pytest.mark.parametrize(
    ("assignment", "name"),
    [
        ("input=lectures", "--input"),
        ("output=out", "--output"),
        ("exclude=flores.en", "--exclude"),
        ("cache=cache", "cache"),
        ("edits=edits.db", "edits"),
        ("postedit=editor", "postedit"),
        ("subwords.model=pieces", "subwords.model"),
        ("translate.glossary=terms.tsv", "translate.glossary"),
        (f"translator={EXAMPLES}", "translator"),
    ],
)
def test_a_path_on_this_machine_is_refused(assignment, name):
    with pytest.raises(UserError, match=f"^{name} .* is on this machine"):
        in_buckets(make_job("gs://b/in", "gs://b/out", assignment), "workers")


@pytest.mark.parametrize(
    ("output", "assignments", "cache"),
    [
        ("gs://b/corpora/v1", [], "gs://b/corpora/.edu-corpus-cache"),
        ("s3://b", [], "s3://b/.edu-corpus-cache"),
        ("gs://b/v1", ["cache=gs://other/cache"], "gs://other/cache"),
    ],
)
def test_the_cache_lies_where_every_worker_reaches_it(output, assignments, cache):
    assert in_buckets(make_job("gs://a/in", output, *assignments, translator="nllb"), "workers").cache == cache


def test_workers_get_the_extras_that_the_job_needs():
    job = make_job(["s3://b/in", "https://nptel.ac.in/courses/106106184"], "gs://b/out", translator="nllb")
    assert extras_for(job) == {"gcp", "s3", "crawl", "translate"}


def test_requirements_are_pinned_to_what_is_installed(monkeypatch):
    requires = ["polars>=1", 's3fs; extra == "s3"', 'pyspark; extra == "spark"']
    requires += ['edu-corpus[s3]; extra == "both"', 'not-installed>=2; extra == "both"']
    monkeypatch.setattr("pipelines.engines.wheel._distribution", lambda: SimpleNamespace(requires=requires))
    pinned = [f"{name}=={metadata.version(name)}" for name in ("polars", "s3fs")]
    assert pinned_requirements({"both"}) == ["not-installed>=2", *pinned]


def test_the_wheel_installs_and_can_ship_itself_again(tmp_path):
    site, wheel = tmp_path / "site", write_wheel(str(tmp_path), ["polars==2.2.0"])
    pip = [sys.executable, "-m", "pip", "--disable-pip-version-check", "install", "--no-index", "--no-deps"]
    subprocess.run([*pip, "--no-compile", "--target", site, wheel], check=True, capture_output=True)
    code = "from pipelines.engines import wheel; print(wheel.ROOT); wheel.write_wheel('.', [])"
    again = subprocess.run([sys.executable, "-c", code], cwd=site, capture_output=True, check=True)
    assert again.stdout.decode().strip() == str(site)
    names = zipfile.ZipFile(wheel).namelist()
    assert zipfile.ZipFile(next(site.glob("*.whl"))).namelist() == names
    assert any(name.startswith("pipelines/report/") and not name.endswith(".py") for name in names)

import json
import os
import re
import signal
import subprocess
import sys
import zipfile
from contextlib import closing
from importlib import metadata
from pathlib import Path
from types import SimpleNamespace

import pytest
from apache_beam.options.pipeline_options_validator import PipelineOptionsValidator
from apache_beam.portability.api import beam_runner_api_pb2
from packaging.requirements import Requirement

from pipelines.engines.dataflow import set_defaults
from pipelines.engines.launch import launch
from pipelines.engines.options import beam_options
from pipelines.engines.placement import in_buckets, on_one_disk
from pipelines.engines.wheel import extras_for, pinned_requirements, write_wheel
from pipelines.plan import plan
from schemas.errors import UserError
from tests.building import EXAMPLES, build, make_job, run_build
from tests.fakes import tiny_models
from tests.fakes.buckets import gcs_bucket, upload
from tests.fakes.dataflow import FakeDataflow
from tests.fakes.server import FakeServer, Reply
from tests.fakes.texts import vtt
from tests.running import finish, listing, started, wait_for, whole
from tests.transforms.encoder.test_encoder import tiny_encoder
from transforms import storage
from transforms.encoder.encoder import SentenceEncoder
from transforms.storage.dataset import Dataset
from transforms.translate.hub import HubFile


@pytest.fixture
def bucket():
    with gcs_bucket() as url:
        yield url


@pytest.fixture
def service(bucket, tmp_path):
    with closing(FakeDataflow(tmp_path)) as service:
        service.options = service.options_for(bucket)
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


def test_a_workers_user_error_is_shown_as_its_message_after_the_services_warnings(service, bucket):
    service.warnings.append("Quota 'CPUS' exceeded.")
    run = run_build(*service.arguments)
    assert run.returncode == 1
    assert run.stderr.splitlines()[1:] == [
        "Dataflow: Quota 'CPUS' exceeded.",
        f"edu-corpus build: {bucket}/lectures: no such file or folder",
    ]


def test_ctrl_c_cancels_the_job(service, bucket):
    service.starts_jobs = False
    with started(*service.arguments) as run:
        wait_for(lambda: service.asked("/jobs/job-1") or run.poll() is not None)
        os.killpg(run.pid, signal.SIGINT)
        status, messages = finish(run)
    assert (status, service.state) == (130, "JOB_STATE_CANCELLED"), messages
    assert listing(f"{bucket}/out") == [".work/owner"]


def test_a_gated_model_stops_the_launch_before_any_crawl(service, bucket, services, monkeypatch):
    def refuse(file):
        raise UserError("accept the terms and set HF_TOKEN")

    monkeypatch.setattr(HubFile, "require_access", refuse)
    job = make_job("youtu.be/vid00000000", f"{bucket}/out", *services.arguments()[1::2], translator="indictrans2")
    with pytest.raises(UserError, match=r"lacks access to .*HF_TOKEN"):
        launch(job, [*service.options, "--no_auth"])
    assert not service.requests + services.take_requests() + listing(bucket)


def test_a_model_is_staged_for_workers_without_torch_and_alone_asks_for_a_gpu(service, bucket, tmp_path):
    tiny_models.build("marian", tmp_path)
    sentence = tiny_models.SENTENCES[0]
    storage.write_bytes(f"{bucket}/lectures/one.en.vtt", vtt(sentence["en"]).encode())
    service.worker_variables = {"EDU_CORPUS_CACHE": str(tmp_path / "the worker's cache")}
    launch(
        make_job(f"{bucket}/lectures", f"{bucket}/out", translator=tmp_path / "model"), [*service.options, "--no_auth"]
    )
    assert Dataset(f"{bucket}/out").rows("en-hi").collect()["hi"].to_list() == [sentence["hi"]]
    assert service.jobs[0]["environment"]["workerPools"][0]["diskSizeGb"] == 50

    staged = storage.read_bytes(service.jobs[0]["environment"]["sdkPipelineOptions"]["options"]["pipelineUrl"])
    graph = beam_runner_api_pb2.Pipeline.FromString(staged).components
    gpus = {
        name
        for name, found in graph.environments.items()
        if any(b"machine_type:g2-" in hint for hint in found.resource_hints.values())
    }
    names = {transform.unique_name: transform.environment_id for transform in graph.transforms.values()}
    [on_gpu] = [name for name, environment in names.items() if environment in gpus]
    assert on_gpu.startswith("RunPlan/Translate/Run")
    assert {f"RunPlan/{step.name}" for step in plan(make_job(f"{bucket}/lectures", f"{bucket}/out"))} <= names.keys()


def test_an_encoder_is_converted_here_and_workers_get_no_torch(service, bucket, tmp_path, monkeypatch):
    service.starts_jobs = False
    encoder = upload(Path(tiny_encoder(tmp_path)), f"{bucket}/encoder")
    job = make_job(f"{bucket}/lectures", f"{bucket}/out", f"adequacy.model={encoder}")
    launch(job, [*service.options, "--no_auth", "--no_wait_until_finish"])
    with zipfile.ZipFile(service.wheel(service.jobs[0])) as wheel:
        [described] = [wheel.read(name) for name in wheel.namelist() if name.endswith("METADATA")]
    assert b"ctranslate2" in described and b"sentence-transformers" not in described
    # As on a worker.
    monkeypatch.setenv("EDU_CORPUS_CACHE", str(tmp_path / "another cache"))
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    assert SentenceEncoder(encoder, f"{bucket}/.edu-corpus-cache").embed(["The sun."]).shape == (1, 32)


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
        ("remember=earlier", "remember"),
        ("translate.prompt=mine.toml", "translate.prompt"),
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


def test_a_preset_is_no_file():
    job = make_job("gs://b/in", "gs://b/out", "translate.prompt=translategemma")
    assert in_buckets(job, "workers").settings == on_one_disk(job).settings == job.settings


@pytest.mark.parametrize(
    ("assignment", "given", "disk", "hints"),
    [
        ("pivot=true", [], None, []),
        ("translator=nllb", ["--disk_size_gb=200"], 200, []),
        ("adequacy.model=labse", [], 50, ["min_ram=8GB"]),
        ("adequacy.model=labse", ["--machine_type=n2-highmem-2"], 50, []),
    ],
)
def test_workers_with_a_model_get_room_for_it(assignment, given, disk, hints):
    set_defaults(make_job("gs://b/in", "gs://b/out", assignment), options := beam_options(given))
    chosen = options.get_all_options()
    assert (chosen["disk_size_gb"], chosen["resource_hints"]) == (disk, hints)


def test_workers_get_the_extras_that_the_job_needs():
    job = make_job(["s3://b/in", "https://nptel.ac.in/courses/106106184"], "gs://b/out", translator="nllb")
    assert extras_for(job) == {"gcp", "s3", "crawl", "inference"}
    assert extras_for(make_job("gs://b/in", "gs://b/out", translator="chat:test")) == {"gcp", "chat"}


def test_requirements_are_pinned_to_what_is_installed(monkeypatch):
    requires = ["polars>=1", 's3fs; extra == "s3"', 'pyspark; extra == "spark"']
    requires += ['edu-corpus[s3]; extra == "both"', 'not-installed>=2; extra == "both"']
    monkeypatch.setattr("pipelines.engines.wheel._distribution", lambda: SimpleNamespace(requires=requires))
    pinned = [f"{name}=={metadata.version(name)}" for name in ("polars", "s3fs")]
    assert pinned_requirements({"both"}) == ["not-installed>=2", *pinned]


def test_workers_judge_platform_markers_themselves(monkeypatch):
    requires = [
        'cublas; (sys_platform == "linux" or os_name == "nt") and extra == "gpu"',
        'mac; sys_platform == "darwin"',
    ]
    monkeypatch.setattr("pipelines.engines.wheel._distribution", lambda: SimpleNamespace(requires=requires))
    cublas, mac = map(Requirement, pinned_requirements({"gpu"}))
    for platform, wanted in {"linux": (True, False), "darwin": (False, True)}.items():
        assert tuple(found.marker.evaluate({"sys_platform": platform}) for found in (cublas, mac)) == wanted


def test_workers_that_translate_get_cublas_and_no_torch():
    names = {Requirement(line).name for line in pinned_requirements({"inference"})}
    assert {"ctranslate2", "nvidia-cublas-cu12"} <= names and not {"torch", "transformers"} & names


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

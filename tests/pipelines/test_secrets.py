"""Each engine uses the crawl's secrets, and nothing that it writes or prints holds them."""

import base64
import json
import os
import pickle
import subprocess
import sys
from contextlib import closing

import cloudpickle
import pytest

from pipelines.engines.launch import launch
from pipelines.plan import plan
from schemas.crawl import API_KEY_VARIABLE, PROXY_VARIABLE, CrawlSettings
from schemas.errors import UserError
from tests.building import ROOT, Built, build, make_job, run_build
from tests.fakes import youtube
from tests.fakes.buckets import gcs_bucket
from tests.fakes.dataflow import FakeDataflow
from tests.fakes.secret_manager import FakeSecretManager
from tests.fakes.secret_search import files_holding, holds
from transforms import storage

PASSWORD = "hunter2-of-the-proxy"
SECRETS = (PASSWORD, youtube.API_KEY)
LINE = "A heap keeps its least key on top."
SMALL = ("--languages=en", "--formats=parquet")


@pytest.fixture
def playlist(services):
    """It fails a test in which YouTube was asked without the secrets. The fake also answers as its own proxy."""
    yield services.youtube.add_playlist([services.youtube.add_video({"en": [LINE]})])
    login = f"Basic {base64.b64encode(f'me:{PASSWORD}'.encode()).decode()}"
    assert {request.headers.get("Proxy-Authorization") for request in services.youtube.requests} == {login}
    assert services.youtube.asked("/v3/playlistItems") and services.youtube.asked("/api/timedtext")


@pytest.fixture
def given(services):
    return {"proxy": services.youtube.url.replace("//", f"//me:{PASSWORD}@"), "youtube_api_key": youtube.API_KEY}


def test_a_plan_that_leaves_this_process_has_no_secret_and_says_so(given, tmp_path):
    job = make_job("youtu.be/vid00000000", tmp_path, *(f"crawl.{key}={value}" for key, value in given.items()))
    assert not holds(cloudpickle.dumps([job, plan(job)]), SECRETS)
    pickled = pickle.dumps(job.settings.crawl)
    assert pickle.loads(pickled).proxy_url() == given["proxy"]
    code = "import pickle, sys; pickle.load(sys.stdin.buffer).proxy_url()"
    elsewhere = subprocess.run([sys.executable, "-c", code], input=pickled, capture_output=True, cwd=ROOT)
    assert f"set {PROXY_VARIABLE} in the workers" in elsewhere.stderr.decode()


def test_the_search_sees_into_what_beam_pickles():
    from apache_beam.internal import pickler

    assert holds(b"\x12\x03" + pickler.dumps({"proxy": PASSWORD}) + b"\x1a", SECRETS)


def test_from_the_environment(services, playlist, given, tmp_path, monkeypatch):
    monkeypatch.setenv(PROXY_VARIABLE, given["proxy"])
    monkeypatch.setenv(API_KEY_VARIABLE, f"{youtube.API_KEY}\n")
    assert build(playlist, tmp_path, *services.arguments()[1::2], languages="en").kept("en")[0]["en"] == LINE
    monkeypatch.setenv(PROXY_VARIABLE, f"me:{PASSWORD}@host")
    with pytest.raises(UserError, match=f"^{PROXY_VARIABLE} must be like") as raised:
        CrawlSettings().proxy_url()
    assert PASSWORD not in str(raised.value)


@pytest.mark.parametrize("engine", ["local", "spark"])
def test_as_settings_on_one_machine(services, playlist, given, tmp_path, monkeypatch, engine):
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.setenv("EDU_CORPUS_CACHE", str(tmp_path / "cache"))
    spark = ["--engine=spark", "--master=local[1]", f"--conf=spark.local.dir={tmp_path}"]
    spark += ["--conf=spark.eventLog.enabled=true", f"--conf=spark.eventLog.dir={tmp_path}"]
    spark += ["--conf=spark.eventLog.compress=false", "--conf=spark.log.level=INFO"]
    options = spark if engine == "spark" else ["--direct_num_workers=1"]
    run = run_build("--input", playlist, "--output", tmp_path / "out", *SMALL, *options, *services.arguments(**given))
    assert run.returncode == 0, run.stderr
    assert Built(tmp_path / "out").kept("en")[0]["en"] == LINE
    assert not files_holding(str(tmp_path), SECRETS) and not holds((run.stdout + run.stderr).encode(), SECRETS)


@pytest.mark.parametrize("kept_in", ["settings", "secret manager"])
def test_on_dataflow(services, playlist, given, tmp_path, monkeypatch, kept_in):
    with gcs_bucket() as bucket, closing(FakeDataflow(tmp_path)) as service, closing(FakeSecretManager()) as manager:
        monkeypatch.setenv("SECRET_MANAGER_EMULATOR_HOST", manager.url)
        options = [*service.options_for(bucket), "--no_auth"]
        if kept_in == "secret manager":
            named = zip((PROXY_VARIABLE, API_KEY_VARIABLE), given.values(), strict=True)
            options += [f"--secret={variable}={manager.add(value)}" for variable, value in named]
            given = {}
        job = make_job(playlist, f"{bucket}/out", *services.arguments(**given)[1::2], languages="en")
        launch(job, options)
        assert json.loads(storage.read_bytes(f"{bucket}/out/manifest.json"))["corpora"]["en"]["kept"] == 1
        assert not files_holding(bucket, SECRETS) and not holds(json.dumps(service.jobs).encode(), SECRETS)
    assert PROXY_VARIABLE not in os.environ


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([f"--secret=OPENAI_API_KEY={PASSWORD}"], "--secret takes VARIABLE=projects/"),
        ([], "workers cannot see OPENAI_API_KEY"),
        (["--secret=OPENAI_API_KEY=projects/a/secrets/b", "--template_location=gs://b/t"], "a template cannot hold"),
        (["--secret=A=projects/a/secrets/b", "--runner=DirectRunner"], "--secret is for Dataflow"),
    ],
)
def test_a_secret_that_cannot_reach_workers_stops_the_launch(services, monkeypatch, options, message):
    monkeypatch.setenv("OPENAI_API_KEY", PASSWORD)
    settings = "translate.endpoint=https://chat.invalid/v1", f"crawl.youtube_api_key={PASSWORD}"
    job = make_job("youtu.be/vid00000000", "gs://b/out", *settings, translator="chat:test")
    cloud = ["--runner=DataflowRunner", "--project=a", "--region=b", "--temp_location=gs://b/t", "--dry_run"]
    with pytest.raises(UserError, match=message) as raised:
        launch(job, [*cloud, "--no_auth", *options])
    assert PASSWORD not in str(raised.value)

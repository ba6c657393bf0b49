"""The corpus DAG on each engine, through `airflow dags test`."""

import json
import shutil
import subprocess
from contextlib import closing

import pytest

from pipelines.release.publish import publish
from pipelines.release.store import ReleaseStore
from schemas.release import ReleaseSettings
from tests.building import EXAMPLES, ROOT, build
from tests.fakes import youtube
from tests.fakes.buckets import gcs_bucket, upload
from tests.fakes.dataflow import FakeDataflow
from tests.fakes.secret_search import files_holding, holds
from tests.fakes.server import Reply
from tests.fakes.texts import pdf
from tests.running import whole
from transforms.storage.dataset import read_manifest

pytestmark = pytest.mark.xdist_group("airflow")

SMALL = {"languages": "en,hi", "formats": "parquet"}


@pytest.fixture
def expected(tmp_path):
    return whole(build(EXAMPLES / "physics", tmp_path / "here").folder)


def publish_earlier(store, tmp_path):
    (tmp_path / "earlier.tsv").write_text("en\thi\nThe moon has no air.\tचाँद पर हवा नहीं है।\n")
    release, _ = publish(
        str(build(tmp_path / "earlier.tsv", tmp_path / "earlier").folder), store.datasets, ReleaseSettings()
    )
    return store.datasets.folder(release)


def run_dag(**parameters):
    command = [ROOT / "scripts" / "airflow", "dags", "test", "edu_corpus_build", "--conf", json.dumps(parameters)]
    run = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert run.returncode == 0, run.stdout
    return run.stdout


def test_here_with_youtube_blocked_a_secret_and_a_lost_staging_folder(deploy, services, airflow_home, tmp_path):
    transcripts = {"english-Verified": services.drive.share(pdf("A graph has vertices and edges."))}
    course = services.nptel.add_course([{"video": services.youtube.add_video(), "transcripts": transcripts}])
    services.youtube.fail("", Reply(status=403))
    crawl = services.settings(youtube_api_key=youtube.API_KEY)
    store = ReleaseStore(str(tmp_path / "store"))
    settings = {"languages": "en", "formats": "parquet", "crawl": crawl}
    deploy(store=store.url, retries=0, crawl={"input": course, "crawl": crawl}, build=settings)
    log = run_dag()
    published = store.datasets.folder(store.datasets.newest())
    [missing] = read_manifest(published).documents.not_fetched
    assert missing.path == "nptel-106101001/lec001" and "YouTube is blocking" in missing.reason

    shutil.rmtree(store.staging)
    log += run_dag()
    assert read_manifest(store.staging).settings["remember"] == [published]
    # Airflow's database, with its XComs, is in its home.
    assert not [url for folder in (store.url, airflow_home) for url in files_holding(str(folder), [youtube.API_KEY])]
    assert not holds(log.encode(), [youtube.API_KEY])


def test_on_spark_where_parameters_and_paths_stay_text(deploy, expected, tmp_path):
    proof = tmp_path / "injected"
    attack = f'\'; touch {proof}; "$(touch {proof})" `touch {proof}` {{{{ 6 * 7 }}}}\n--store=elsewhere'
    store = ReleaseStore(str(tmp_path / "it's a $(touch injected) store"))
    deploy(engine="spark", store=store.url, retries=0, build={"input": EXAMPLES / "physics", **SMALL})
    earlier = publish_earlier(store, tmp_path)
    run_dag(note=attack)
    _, release = store.datasets.releases()
    assert read_manifest(store.staging).settings["remember"] == [earlier]
    assert whole(store.datasets.folder(release)) == expected
    assert release.note == attack
    assert not proof.exists() and not (ROOT / "injected").exists()


def test_on_dataflow(deploy, expected, tmp_path):
    with gcs_bucket() as bucket, closing(FakeDataflow(tmp_path)) as service:
        beam = {"project": "lectures", "region": "asia-south1", "temp_location": f"{bucket}/tmp", "no_auth": True}
        beam |= {"dataflow_endpoint": service.endpoint, "experiments": ["disable_logging_submission_environment"]}
        store, lectures = ReleaseStore(f"{bucket}/store"), upload(EXAMPLES / "physics", f"{bucket}/physics")
        deploy(engine="dataflow", beam=beam, store=store.url, retries=0, build={"input": lectures, **SMALL})
        earlier = publish_earlier(store, tmp_path)
        run_dag()
        _, release = store.datasets.releases()
        assert read_manifest(store.staging).settings["remember"] == [earlier]
        assert len(service.jobs) == 1
        assert whole(store.datasets.folder(release)) == expected

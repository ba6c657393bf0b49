"""The corpus DAG on Spark and on Dataflow, through `airflow dags test`."""

import json
import subprocess
from contextlib import closing

import pytest

from pipelines.release.store import Store
from tests.building import EXAMPLES, ROOT, build
from tests.fakes.buckets import gcs_bucket, upload
from tests.fakes.dataflow import FakeDataflow
from tests.running import whole

pytestmark = pytest.mark.xdist_group("airflow")

SMALL = {"languages": "en,hi", "formats": "parquet"}


@pytest.fixture
def expected(tmp_path):
    return whole(build(EXAMPLES / "physics", tmp_path / "here").folder)


def run_dag(**parameters):
    command = [ROOT / "scripts" / "airflow", "dags", "test", "edu_corpus_build", "--conf", json.dumps(parameters)]
    run = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert run.returncode == 0, run.stdout


def test_on_spark_where_parameters_and_paths_stay_text(deploy, expected, tmp_path):
    proof = tmp_path / "injected"
    attack = f'\'; touch {proof}; "$(touch {proof})" `touch {proof}` {{{{ 6 * 7 }}}}\n--store=elsewhere'
    store = Store(str(tmp_path / "it's a $(touch injected) store"))
    deploy(engine="spark", store=store.url, retries=0, build={"input": EXAMPLES / "physics", **SMALL})
    run_dag(note=attack)
    [release] = store.datasets.releases()
    assert whole(store.datasets.folder(release)) == expected
    assert release.note == attack
    assert not proof.exists() and not (ROOT / "injected").exists()


def test_on_dataflow(deploy, expected, tmp_path):
    with gcs_bucket() as bucket, closing(FakeDataflow(tmp_path)) as service:
        beam = {"project": "lectures", "region": "asia-south1", "temp_location": f"{bucket}/tmp", "no_auth": True}
        beam |= {"dataflow_endpoint": service.endpoint, "experiments": ["disable_logging_submission_environment"]}
        store, lectures = Store(f"{bucket}/store"), upload(EXAMPLES / "physics", f"{bucket}/physics")
        deploy(engine="dataflow", beam=beam, store=store.url, retries=0, build={"input": lectures, **SMALL})
        run_dag()
        [release] = store.datasets.releases()
        assert len(service.jobs) == 1
        assert whole(store.datasets.folder(release)) == expected

"""All three DAGs under the scheduler that `scripts/airflow` starts, each set off by the one before."""

import json
import os
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
import requests

from pipelines.release.store import ReleaseStore
from schemas.training import read_record
from tests.building import ROOT, Built
from tests.fakes import youtube
from tests.fakes.server import Reply
from tests.fakes.services import fake_services
from tests.running import listening, whole

pytestmark = pytest.mark.xdist_group("airflow-scheduler")

# Only ends a test that would otherwise hang.
PATIENCE = 1500
# Stands in for the interpreter, and fails once at the worst moment: when a dataset is published, but not announced.
FAILS_ONCE = """#!/bin/sh
"{python}" "$@" || exit
[ "$5" = publish ] && mkdir "$0.failed" && exit 1
exit 0
"""


class Api:
    def __init__(self, process, home):
        self.process, self.session = process, requests.Session()
        address = f"http://127.0.0.1:{os.environ['PORT']}"
        self.url = f"{address}/api/v2"
        assert self.wait(lambda: [self.session.get(f"{self.url}/dags")])[0].status_code == 401
        password = json.loads((home / "simple_auth_manager_passwords.json.generated").read_text())["admin"]
        token = self.session.post(f"{address}/auth/token", json={"username": "admin", "password": password}).json()
        self.session.headers["Authorization"] = f"Bearer {token['access_token']}"

    def wait(self, condition):
        deadline = time.monotonic() + PATIENCE
        while True:
            with suppress(requests.ConnectionError):
                if result := condition():
                    return result
            assert self.process.poll() is None and time.monotonic() < deadline
            time.sleep(2)

    def finished(self, dag, number=0):
        """Wait for a run. Return how it was started, and each task's state and number of tries."""
        url = f"{self.url}/dags/{dag}/dagRuns"

        def ended():
            runs = self.session.get(url, params={"order_by": "id"}).json().get("dag_runs", [])
            return next((run for run in runs[number : number + 1] if run["end_date"]), None)

        run = self.wait(ended)
        tasks = self.session.get(f"{url}/{run['dag_run_id']}/taskInstances").json()["task_instances"]
        states = {task["task_id"]: (task["state"], task["try_number"]) for task in tasks}
        assert run["state"] == "success", states
        return run["run_type"], states

    def events(self, dag):
        found = self.session.get(f"{self.url}/assets/events", params={"source_dag_id": dag, "order_by": "timestamp"})
        return [event["extra"] for event in found.json()["asset_events"]]


@contextmanager
def running(home):
    process = psutil.Popen([ROOT / "scripts" / "airflow"])
    try:
        yield Api(process, home)
    finally:
        family = [process, *process.children(recursive=True)] if process.poll() is None else []
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        process.wait()


def test_from_a_crawl_to_a_corpus_grown_by_its_own_model(deploy, tmp_path, monkeypatch):
    monkeypatch.setenv("EDU_CORPUS_AIRFLOW_HOME", str(home := tmp_path / "airflow"))
    monkeypatch.setenv("AIRFLOW__CORE__PARALLELISM", "1")
    monkeypatch.setenv("AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL", str(PATIENCE))
    (python := tmp_path / "python").write_text(FAILS_ONCE.format(python=sys.executable))
    python.chmod(0o755)
    store = ReleaseStore(str(tmp_path / "store"))

    with fake_services() as services:
        video = services.youtube.add_video({"en": ["The moon has no air."], "hi": ["चाँद पर हवा नहीं है।"]})
        services.youtube.fail("/player", Reply({"playabilityStatus": youtube.BOT_CHECK}), times=1)
        deploy(python=python, crawl={"input": f"youtu.be/{video}", "crawl": services.settings()})
        with running(home) as api:
            kind, tasks = api.finished("edu_corpus_build")
            assert kind == "scheduled" and tasks["crawl"] == tasks["publish"] == ("success", 2)
            [first] = api.events("edu_corpus_build")
            assert listening(api.process) == {"127.0.0.1"}
            for parameters in ({"recipes": ["x; touch injected"]}, {"pairs": ["$(id)"]}, {"dataset": "../staging"}):
                body = {"logical_date": None, "conf": parameters}
                assert api.session.post(f"{api.url}/dags/edu_corpus_train/dagRuns", json=body).status_code == 400

            assert api.finished("edu_corpus_train")[0] == "asset_triggered"
            assert api.finished("edu_corpus_back_translate")[0] == "asset_triggered"
            assert api.finished("edu_corpus_build", 1)[0] == "asset_triggered"
            promoted, grown = api.events("edu_corpus_train")[0], api.events("edu_corpus_build")[1]
        assert len(services.youtube.asked("/api/timedtext")) == 2

    assert [(found.name, found.holds) for found in store.datasets.releases()][:-1] == [(first["dataset"], [])]
    assert whole(first["path"]) and whole(grown["path"])
    assert "The moon has no air." in {row["en"] for row in Built(first["path"]).kept("en-hi")}
    record = read_record(promoted["path"])
    assert record.datasets == {"lectures": first["path"]}
    assert record.parent_fingerprint == read_record(record.parent).fingerprint
    # The filters rightly reject most of a toy's translations. tests/pipelines/release has a model whose rows stay.
    built = Built(grown["path"])
    added = [row for row in built.kept("hi-bn") + built.rejected("hi-bn") if row["hi_origin"] == "machine"]
    assert {row["hi_translator"] for row in added} == {Path(promoted["path"]).name}
    held_out = [
        {row["id"]: row["split"] for row in dataset.kept("hi-bn") if row["split"] != "train"}
        for dataset in (Built(first["path"]), built)
    ]
    assert held_out[0] and held_out[0] == held_out[1]

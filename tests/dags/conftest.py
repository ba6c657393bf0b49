"""A real Airflow from .venv-airflow, which `scripts/airflow setup` makes."""

import json
import shutil
import socket
import sys
import tomllib

import pytest

from tests.building import ROOT
from tests.fakes.services import loopback_only


@pytest.fixture(scope="session")
def airflow_home(tmp_path_factory):
    return tmp_path_factory.mktemp("airflow")


@pytest.fixture
def deploy(airflow_home, tmp_path, monkeypatch):
    """Point `scripts/airflow` at a copy of the example's settings, with some changed. Returns their folder."""
    folder = shutil.copytree(ROOT / "dags" / "example", tmp_path / "settings")
    with socket.create_server(("127.0.0.1", 0)) as free:
        monkeypatch.setenv("PORT", str(free.getsockname()[1]))
    monkeypatch.setenv("EDU_CORPUS_AIRFLOW_HOME", str(airflow_home))
    monkeypatch.setenv("EDU_CORPUS_DAGS", str(folder))
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")

    def deploy(**changes):
        values = tomllib.loads((folder / "airflow.toml").read_text())
        values |= {"python": sys.executable, "store": tmp_path / "store", "models": tmp_path / "models"}
        values |= {"retry_seconds": 0, **changes}
        tables = {"airflow": values, **{name: values.pop(name) for name in ("build", "crawl") if name in values}}
        for name, table in tables.items():
            (folder / f"{name}.toml").write_text("\n".join(assignments(table)))
        return folder

    with loopback_only():
        yield deploy


def assignments(table, prefix=""):
    for key, value in table.items():
        if isinstance(value, dict):
            yield from assignments(value, f'{prefix}"{key}".')
        else:
            yield f'{prefix}"{key}" = {json.dumps(value, default=str)}'

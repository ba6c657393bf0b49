import json
import os
import re
import subprocess

import pytest

from tests.building import ROOT

pytestmark = pytest.mark.xdist_group("airflow")

# Watches for attempts, since most of these are not even installed beside Airflow.
PARSE = """
import json, runpy, sys
from pathlib import Path
from airflow.sdk import DAG

asked = set()
sys.addaudithook(lambda event, arguments: event == "import" and asked.add(arguments[0].partition(".")[0]))
dags = []
DAG.__enter__ = lambda dag, enter=DAG.__enter__: dags.append(dag) or enter(dag)
for path in Path("dags").glob("*.py"):
    runpy.run_path(str(path))
tasks = {
    f"{dag.dag_id} {task.task_id}": [task.task_type, task.pool, task.queue, task.retries, *task.upstream_task_ids]
    for dag in dags for task in dag.tasks
}
print(json.dumps({"asked": sorted(asked), "tasks": tasks}))
"""
HEAVY = {"apache_beam", "pyspark", "torch", "tensorflow", "transformers", "polars", "pandas", "pyarrow", "numpy"}
OURS = {"schemas", "transforms", "pipelines", "training"}


def parse(airflow_home):
    environment = os.environ | {"AIRFLOW_HOME": str(airflow_home)}
    command = [ROOT / ".venv-airflow" / "bin" / "python", "-c", PARSE]
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("engine", "operator"), [("local", "BeamRunPythonPipelineOperator"), ("spark", "SparkSubmitOperator")]
)
def test_parsing_imports_nothing_heavy_and_no_task_has_a_shell(deploy, airflow_home, engine, operator):
    deploy(engine=engine, gpu_queue="a100")
    run = parse(airflow_home)
    assert run.returncode == 0, run.stderr
    asked, tasks = json.loads(run.stdout.splitlines()[-1]).values()
    assert "edu_corpus_deployment" in asked and not set(asked) & (HEAVY | OURS)

    assert {task[0] for task in tasks.values()} == {operator, "_PythonDecoratedOperator"}
    assert {task[3] for task in tasks.values()} == {2}
    assert tasks["edu_corpus_build check"][4:] == ["build"] and tasks["edu_corpus_build publish"][4:] == ["check"]
    assert {name for name, task in tasks.items() if task[1:3] == ["gpu", "a100"]} == {
        "edu_corpus_train each_pair.train",
        "edu_corpus_train each_pair.evaluate_and_promote",
        "edu_corpus_back_translate back_translate",
    }


def test_a_misspelt_setting_is_an_error(deploy, airflow_home):
    deploy(recipe=["ft-both"])
    assert "recipe\n  Extra inputs are not permitted" in parse(airflow_home).stderr


def test_the_settings_in_the_docs_are_accepted(deploy, airflow_home):
    (example,) = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/airflow.md").read_text(), re.DOTALL)
    (deploy() / "airflow.toml").write_text(example)
    run = parse(airflow_home)
    assert run.returncode == 0, run.stderr

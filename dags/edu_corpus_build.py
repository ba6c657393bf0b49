"""Crawl what is new, build, check, and publish a dated dataset. New back-translations also start a run."""

import sys
from pathlib import Path
from typing import Any

from airflow.sdk import DAG, AssetOrTimeSchedule, BaseOperator, CronTriggerTimetable, Param, task
from airflow.sdk.exceptions import AirflowSkipException

# Airflow adds at most the top of its DAG folder.
sys.path.append(str(Path(__file__).parent))
from edu_corpus_deployment import (
    BACK_TRANSLATIONS,
    DAG_OPTIONS,
    DATASET,
    MAX_FALL,
    allowed_fall,
    announce,
    as_arguments,
    deployment,
    edu_corpus,
    python,
    release,
    settings_of,
)

MODULE = "pipelines.edu_corpus"
# Under its short name the operator would watch the job by itself. The command does that, and holds the folder's lock.
RUNNERS = {"local": "DirectRunner", "dataflow": "apache_beam.runners.dataflow.dataflow_runner.DataflowRunner"}


@task
def crawl() -> None:
    if not (config := settings_of("crawl")):
        raise AirflowSkipException("there is no crawl.toml")
    # YouTube blocks most cloud addresses. The build goes on with what there is, and its manifest names the rest.
    edu_corpus("crawl", "--partial", config=config, output=f"{deployment.store.rstrip('/')}/lectures")


@task(trigger_rule="none_failed", multiple_outputs=True)
def find_inputs() -> dict[str, Any]:
    options = release("inputs", build_config=settings_of("build")) | {"config": settings_of("build")}
    if deployment.engine != "spark":
        return {"options": deployment.beam | options}
    program = python("-c", f"import {MODULE} as module; print(module.__file__)").strip()
    return {"program": program, "arguments": ["--engine=spark", *as_arguments(**options)]}


def build_on_beam(inputs: Any) -> BaseOperator:
    # Only the chosen engine's provider is loaded, and this one takes a second or two.
    from airflow.providers.apache.beam.operators.beam import BeamRunPythonPipelineOperator

    return BeamRunPythonPipelineOperator(
        task_id="build",
        py_interpreter=deployment.python,
        py_options=["-P", "-m"],
        py_file=MODULE,
        runner=RUNNERS[deployment.engine],
        pipeline_options=inputs["options"],
        deferrable=False,
    )


def build_on_spark(inputs: Any) -> BaseOperator:
    from airflow.providers.apache.spark.operators.spark_submit import SparkSubmitOperator

    interpreter = Path(deployment.python).absolute()
    defaults: dict[str, Any] = {
        "name": "edu-corpus",
        "spark_binary": str(interpreter.with_name("spark-submit")),
    }
    # Spark starts Python itself, so this stands for -P.
    variables = {"PYSPARK_PYTHON": str(interpreter), "PYTHONSAFEPATH": "1"} | deployment.spark.get("env_vars", {})
    return SparkSubmitOperator(
        task_id="build",
        application=inputs["program"],
        application_args=inputs["arguments"],
        **defaults | deployment.spark | {"env_vars": variables},
    )


@task
def check(**context: Any) -> None:
    release("check", set=allowed_fall(context["params"]))


@task(outlets=[DATASET])
def publish(**context: Any) -> None:
    params = context["params"]
    result = release("publish", run=context["run_id"], note=params["note"], set=allowed_fall(params))
    announce(result, DATASET, context["outlet_events"])


@task(trigger_rule="none_failed")
def prune() -> None:
    release("prune")


with DAG(
    "edu_corpus_build",
    description=__doc__,
    schedule=AssetOrTimeSchedule(
        timetable=CronTriggerTimetable(deployment.schedule, timezone="UTC", run_immediately=True),
        assets=BACK_TRANSLATIONS,
    ),
    params={
        "max_fall": MAX_FALL,
        "note": Param(None, type=["null", "string"], maxLength=1000, description="Kept with the dataset."),
    },
    **DAG_OPTIONS,
):
    inputs = crawl() >> find_inputs()
    build = build_on_spark(inputs) if deployment.engine == "spark" else build_on_beam(inputs)
    build >> check() >> publish() >> prune()

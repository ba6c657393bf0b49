"""Train the chosen recipes on a new dataset, and promote a model that beats the present one."""

import sys
from pathlib import Path
from typing import Any

from airflow.sdk import DAG, Param, task, task_group

# Airflow adds at most the top of its DAG folder.
sys.path.append(str(Path(__file__).parent))
from edu_corpus_deployment import (
    DAG_OPTIONS,
    DATASET,
    MODEL,
    PAIR,
    announce,
    deployment,
    edu_corpus,
    release,
    settings_of,
)


def holder(context: dict[str, Any]) -> str:
    return f"{context['dag'].dag_id}/{context['run_id']}"


@task
def hold_dataset(**context: Any) -> list[dict[str, str]]:
    """Returns a job for each pair. Of several datasets that came during the last run, it takes the newest."""
    announced = [event.extra.get("dataset", "") for event in context["triggering_asset_events"].get(DATASET, [])]
    name = context["params"]["dataset"] or max(announced, default=None)
    dataset = release("hold", dataset=name, by=holder(context))
    folder = f"{deployment.models}/{context['dag_run'].run_after:%Y-%m-%dT%H%M%SZ}"
    return [dataset | {"pair": pair, "models": f"{folder}/{pair}"} for pair in context["params"]["pairs"]]


@task(pool=deployment.gpu_pool, queue=deployment.gpu_queue)
def train(job: dict[str, str], **context: Any) -> None:
    """The command trains parents first, each once, and a retry goes on from the last checkpoint."""
    edu_corpus(
        "train",
        data=job["path"],
        general=deployment.general,
        pair=job["pair"],
        recipe=",".join(context["params"]["recipes"]),
        output=job["models"],
        config=settings_of("train"),
    )


@task(outlets=[MODEL], pool=deployment.gpu_pool, queue=deployment.gpu_queue)
def evaluate_and_promote(job: dict[str, str], **context: Any) -> None:
    recipes = ",".join(context["params"]["recipes"])
    result = release("promote", pair=job["pair"], model=job["models"], recipe=recipes, dataset=job["dataset"])
    announce(result, MODEL, context["outlet_events"])


@task_group
def each_pair(job: Any) -> None:
    train(job) >> evaluate_and_promote(job)


@task
def unhold_dataset(**context: Any) -> None:
    release("unhold", by=holder(context))


def names(default: list[str], pattern: str) -> Param:
    return Param(default, type="array", items={"type": "string", "pattern": pattern}, minItems=1, uniqueItems=True)


with DAG(
    "edu_corpus_train",
    description=__doc__,
    schedule=DATASET,
    params={
        "dataset": Param(None, type=["null", "string"], pattern=r"^[\w-]+$", description="By default, the newest."),
        "pairs": names(deployment.pairs, PAIR),
        "recipes": names(deployment.recipes, r"^[\w./-]+$"),
    },
    **DAG_OPTIONS,
):
    # As a teardown it runs after a failure too, and does not hide it. Clearing a task takes the hold again.
    jobs, unhold = hold_dataset(), unhold_dataset().as_teardown()
    jobs.as_setup() >> unhold
    each_pair.expand(job=jobs) >> unhold

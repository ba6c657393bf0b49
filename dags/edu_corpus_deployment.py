"""What the DAGs share: this installation's settings, the assets, and how a command is called."""

import json
import os
import shlex
import subprocess
import tomllib
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal

from airflow.sdk import Asset, Param
from airflow.sdk.exceptions import AirflowException, AirflowSkipException
from pydantic import BaseModel, Field

# Holds `airflow.toml`, and the settings of each command.
SETTINGS = Path(os.environ.get("EDU_CORPUS_DAGS") or Path(__file__).with_name("example")).absolute()
PAIR = r"^[a-z]{2,3}(_[A-Za-z0-9]+)*-[a-z]{2,3}(_[A-Za-z0-9]+)*$"
Pair = Annotated[str, Field(pattern=PAIR)]

DATASET = Asset("edu_corpus_dataset")
MODEL = Asset("edu_corpus_model")
BACK_TRANSLATIONS = Asset("edu_corpus_back_translations")

MAX_FALL = Param(None, type=["null", "number"], minimum=0, maximum=1, description="Accept losing this share of rows.")


class Deployment(BaseModel, extra="forbid", use_attribute_docstrings=True):
    python: str
    """The interpreter of the environment that has edu-corpus."""
    store: str
    """A local, gs:// or s3:// folder for lectures, datasets and promoted models."""
    models: str
    """Where models are trained: a folder that every worker of the GPU queue sees."""
    schedule: str = "0 2 * * 1"
    """When the corpus is built, as cron, in UTC."""
    engine: Literal["local", "dataflow", "spark"] = "local"
    beam: dict[str, Any] = {}
    """Beam's options, such as `project`, `region` and `temp_location`."""
    spark: dict[str, Any] = {}
    """Arguments of `SparkSubmitOperator`, such as `conn_id`, `conf` and `executor_memory`."""
    pairs: list[Pair] = ["hi-bn"]
    recipes: list[str] = ["one-script"]
    general: str | None = None
    """A dataset of general text, which most recipes' parents train on."""
    monolingual: dict[Pair, list[str]] = {}
    """For a pair, text in its first language, which its promoted model translates."""
    gpu_pool: str = "gpu"
    gpu_queue: str = "default"
    retries: int = 2
    retry_seconds: float = 300


deployment = Deployment.model_validate(tomllib.loads((SETTINGS / "airflow.toml").read_text(encoding="utf-8-sig")))

# Two runs of one DAG would write to the same folders.
DAG_OPTIONS: dict[str, Any] = {
    "max_active_runs": 1,
    "catchup": False,
    "tags": ["edu-corpus"],
    "default_args": {"retries": deployment.retries, "retry_delay": timedelta(seconds=deployment.retry_seconds)},
}


def settings_of(command: str) -> str | None:
    path = SETTINGS / f"{command}.toml"
    return str(path) if path.exists() else None


def allowed_fall(params: Any) -> str | None:
    return None if params["max_fall"] is None else f"max_fall={params['max_fall']}"


def as_arguments(**options: Any) -> list[str]:
    """Each value is joined to its option, so that it cannot be taken for another. None is left out."""
    return [
        f"--{name.replace('_', '-')}={value}"
        for name, given in options.items()
        for value in (given if isinstance(given, list) else [given])
        if value is not None
    ]


def python(*arguments: str) -> str:
    """Run edu-corpus's interpreter, with no shell. Its messages go to the task's log as they come."""
    # -P keeps the working folder off the path, where a `transforms.py` would hide ours.
    command = [deployment.python, "-P", *arguments]
    print(shlex.join(command), flush=True)
    finished = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=False)
    print(finished.stdout, flush=True)
    if finished.returncode:
        raise AirflowException(f"The command ended with status {finished.returncode}: its message is in the log")
    return finished.stdout


def edu_corpus(*command: str, **options: Any) -> str:
    return python("-m", "pipelines.cli", *command, *as_arguments(**options))


def release(action: str, **options: Any) -> dict[str, Any]:
    output = edu_corpus("release", action, store=deployment.store, config=settings_of("release"), **options)
    result: dict[str, Any] = json.loads(output)
    return result


def announce(result: dict[str, Any], asset: Asset, outlet_events: Any) -> None:
    """A task that made nothing new is skipped, so that it starts no other DAG."""
    if not result["new"]:
        raise AirflowSkipException(result["reason"])
    outlet_events[asset].extra = result

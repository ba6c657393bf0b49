"""Translate monolingual text with the promoted models, and so start a build that has it as training rows."""

import sys
from pathlib import Path
from typing import Any

from airflow.sdk import DAG, task

# Airflow adds at most the top of its DAG folder.
sys.path.append(str(Path(__file__).parent))
from edu_corpus_deployment import (
    BACK_TRANSLATIONS,
    DAG_OPTIONS,
    MAX_FALL,
    MODEL,
    allowed_fall,
    announce,
    deployment,
    release,
    settings_of,
)


@task(outlets=[BACK_TRANSLATIONS], pool=deployment.gpu_pool, queue=deployment.gpu_queue)
def back_translate(pair: str, **context: Any) -> None:
    result = release(
        "back-translate",
        pair=pair,
        input=deployment.monolingual[pair],
        build_config=settings_of("back-translate"),
        run=context["run_id"],
        set=allowed_fall(context["params"]),
    )
    announce(result, BACK_TRANSLATIONS, context["outlet_events"])


with DAG(
    "edu_corpus_back_translate", description=__doc__, schedule=MODEL, params={"max_fall": MAX_FALL}, **DAG_OPTIONS
):
    back_translate.expand(pair=list(deployment.monolingual))

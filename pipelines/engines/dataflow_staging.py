"""Convert a job's models on this machine and copy them to its bucket, so that workers need no PyTorch."""

import sys
from dataclasses import replace
from importlib.util import find_spec
from itertools import permutations

from pipelines.job import Job
from schemas.errors import UserError


def with_staged_translator(job: Job) -> Job:
    """A gated model fails here, before anything is crawled or paid for. Workers then need no token."""
    from transforms.translate.needs import stage_translator, translator_needs

    spec, pairs = str(job.settings.translator), list(permutations(job.languages, 2))
    for need in translator_needs(spec, job.settings.translate, job.cache, pairs):
        if need.lack:
            raise UserError(f"{spec} is prepared on this machine, which lacks {need.what}: {need.lack}")
    print(f"Staging {spec} in {job.cache}", file=sys.stderr, flush=True)
    staged = stage_translator(spec, job.settings.translate, job.cache, pairs)
    return replace(job, settings=job.settings.model_copy(update={"translator": staged}))


def stage_encoder(job: Job) -> bool:
    """Return False if it is left to the workers: it has no int8 form, or this machine cannot convert it."""
    if not (name := job.settings.adequacy.model) or not find_spec("sentence_transformers"):
        return False
    from transforms.encoder.convert import HEAD_FILE
    from transforms.encoder.encoder import converted_folder
    from transforms.translate.folders import stage_folder

    print(f"Staging {name} in {job.cache}", file=sys.stderr, flush=True)
    if is_converted := ((folder := converted_folder(name, job.cache)) / HEAD_FILE).exists():
        stage_folder(folder, job.cache)
    return is_converted

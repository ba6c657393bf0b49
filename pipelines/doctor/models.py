"""A build's translator, post-editors and sentence encoder. Nothing is fetched from a hub or paid for."""

from collections.abc import Iterator
from functools import partial
from itertools import permutations
from pathlib import Path

from pipelines.doctor.findings import Finding, judged, tried
from pipelines.doctor.installed import extra_finding
from pipelines.engines.wheel import editor_extras
from pipelines.job import Job
from schemas.errors import UserError
from transforms import storage
from transforms.encoder.files import SHORT_NAMES
from transforms.postedit.editor import Editor
from transforms.translate.hub import HubFile
from transforms.translate.needs import translator_needs


def check_models(job: Job) -> Iterator[Finding]:
    settings = job.settings
    if settings.translator:
        pairs = list(permutations(job.languages, 2))
        for need in translator_needs(settings.translator, settings.translate, job.cache, pairs):
            yield judged(f"{need.what}, for the translator", need.lack)
    for url in settings.postedit:
        yield from _check_editor(job, url)
    if name := settings.adequacy.model:
        yield (extra := extra_finding("labse"))
        if extra.health == "ok" and storage.is_local(name) and not Path(name).expanduser().is_dir():
            yield tried(f"the encoder {name}", partial(_require_encoder, name))


def _check_editor(job: Job, url: str) -> Iterator[Finding]:
    try:
        extras = [extra_finding(extra) for extra in sorted(editor_extras(url, job.cache))]
        yield from extras
        if all(extra.health == "ok" for extra in extras):
            if chat := Editor(url, job.settings.translate, job.cache).chat:
                chat.client.models()
            yield Finding("ok", f"the post-editor {url}")
    except (UserError, OSError) as error:
        yield Finding("lacks", f"the post-editor {url}", str(error))


def _require_encoder(name: str) -> None:
    from huggingface_hub import try_to_load_from_cache

    repository = SHORT_NAMES.get(name.lower(), name if "/" in name else f"sentence-transformers/{name}")
    try:
        is_cached = isinstance(try_to_load_from_cache(repository, "config.json"), str)
    except ValueError:
        raise UserError("neither a folder nor a model's name") from None
    if not is_cached:
        HubFile(repository, "config.json").require_access()

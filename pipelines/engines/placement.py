"""Where a job's files must lie when its workers are other processes, or other machines."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from ipaddress import ip_address
from operator import attrgetter
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

from pydantic import BaseModel

from pipelines.engines.options import Engine
from pipelines.job import Job
from schemas.errors import UserError
from transforms import storage
from transforms.crawl.addresses import needs_crawl

# Settings that name files for workers to read. A model may also be named as on a hub.
FILE_SETTINGS = ("adequacy.lexicon", "edits", "postedit", "remember", "subwords.model", "translate.glossary")
MODEL_SETTINGS = ("adequacy.model", "translator")
# Hidden, so that it is never read as input.
SHARED_CACHE = ".edu-corpus-cache"

M = TypeVar("M", bound=BaseModel)


def paths(job: Job) -> Iterator[tuple[str, str]]:
    """Each place that workers read or write, after the option or setting that names it."""
    for listed in job.inputs:
        if not needs_crawl(listed.source.input):
            yield "--input" if listed.role == "corpus" else f"--{listed.role}", listed.source.input
    yield "--output", job.output
    yield "cache", job.cache
    yield from _files_in_settings(job)


def in_buckets(job: Job, workers: str, remedy: str = "", staged: Collection[str] = ()) -> Job:
    """The job for workers that share no disk. The caller copies the files of the `staged` settings to the cache."""
    job = with_shared_cache(job)
    for name, path in paths(job):
        if storage.is_local(path) and name not in staged:
            raise UserError(
                f"{name} {path} is on this machine, which {workers} cannot read: use gs:// or s3://{remedy}"
            )
    return job


def on_one_disk(job: Job) -> Job:
    """The job for workers that see this disk, from another working folder."""
    settings = job.settings
    for key in dict(_files_in_settings(job)):
        given = attrgetter(key)(settings)
        absolute = storage.absolute(given) if isinstance(given, str) else tuple(map(storage.absolute, given))
        settings = _with_value(settings, key, absolute)
    return replace(job, settings=settings)


def with_shared_cache(job: Job) -> Job:
    """Unless the user has chosen one, the cache lies beside the output, which it must outlive."""
    if job.settings.cache or not storage.is_local(job.cache):
        return job
    parent = job.output.rpartition("/")[0]
    return replace(job, cache=f"{job.output if parent.endswith(':/') else parent}/{SHARED_CACHE}")


def for_estimate(job: Job, engine: Engine) -> Job:
    """An estimate is made on this machine, but must see the translations that the cluster has already paid for."""
    if engine.name == "spark":
        return job if is_this_machine(engine.master or "local") else with_shared_cache(job)
    return job if storage.is_local(job.output) else with_shared_cache(job)


def is_this_machine(master: str) -> bool:
    """No other machine can join a Spark master that listens on loopback."""
    if not master.startswith("spark://"):
        return master.startswith("local")
    host = urlsplit(master.partition(",")[0]).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def has_local_translator(job: Job) -> bool:
    """Whether the translator is a model that workers load, and not a service or the user's own class."""
    if job.translator or not job.settings.translator:
        return False
    from transforms.translate.load import spec_kind

    return spec_kind(job.settings.translator) in ("folder", "hub")


def _files_in_settings(job: Job) -> Iterator[tuple[str, str]]:
    """A user's filters, readers, translators and language files are not among them: they travel with the steps."""
    if prompt := job.settings.translate.prompt:
        from transforms.translate.chat.prompt import is_preset

        if not is_preset(prompt):
            yield "translate.prompt", prompt
    for key in (*FILE_SETTINGS, *MODEL_SETTINGS):
        given = attrgetter(key)(job.settings)
        for path in [given] if isinstance(given, str) else given or ():
            if key in FILE_SETTINGS or not storage.is_local(path) or Path(path).expanduser().is_dir():
                yield key, path


def _with_value(section: M, key: str, value: object) -> M:
    name, _, inner = key.partition(".")
    return section.model_copy(update={name: _with_value(getattr(section, name), inner, value) if inner else value})

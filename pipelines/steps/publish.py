"""Put the finished dataset in place of the previous one. Until the manifest is removed, that one is untouched."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from posixpath import dirname

from pipelines.card import dataset_card
from pipelines.job import Job
from pipelines.ledger import CARD, Ledger, file_version, own_files
from pipelines.records import Used
from pipelines.step import Gather, Record, Step
from pipelines.steps import lexicons
from pipelines.steps.account import account, of_type
from pipelines.steps.measure import Learnt
from pipelines.steps.subwords import SubwordModel
from pipelines.work import Work
from schemas.errors import UserError
from schemas.manifest import MANIFEST, DatasetFile, Manifest
from transforms import storage

_WORK_FILE = re.compile(r"parts/[0-9a-f]{32}[^/]*|[^/]*\.partial")


class Published(Record):
    manifest: Manifest


def publish_steps(job: Job) -> list[Step]:
    return [Gather("Publish", Record, partial(publish, job))]


def publish(job: Job, records: list[Record]) -> Iterator[Record]:
    work = Work(job)
    manifest, sources = account(job, records)
    small = {f"subwords/{model.language}.model": work.get(model.file) for model in of_type(records, SubwordModel)}
    small |= {f"{lexicons.FOLDER}/{learnt.pair}.parquet": work.get(learnt.file) for learnt in of_type(records, Learnt)}
    small[CARD] = dataset_card(manifest).encode()
    for path, data in sorted(small.items()):
        manifest.files.append(DatasetFile(path=path, size=len(data), sha256=hashlib.sha256(data).hexdigest()))
    small[MANIFEST] = manifest.model_dump_json(indent=1).encode()
    # Everything is written before anything is removed, so a full disk cannot stop the swap half way.
    for number, (path, data) in enumerate(small.items()):
        sources[path] = f"parts/{job.token}-{number}"
        storage.write_bytes(work.url(sources[path]), data)
    _swap(job, sources)
    _tidy(job, of_type(records, Used))
    yield Published(manifest=manifest)


def _swap(job: Job, sources: dict[str, str]) -> None:
    """Give each work file its path, the manifest last."""
    files, work = storage.filesystem(job.output), Work(job)
    owned, ledger = own_files(job, list(sources)), Ledger.load(job)
    # The shards that were not written again are still where the last run put them.
    lying = {
        path: ledger.intact(job, work.url(file)) for path, file in sources.items() if not storage.exists(work.url(file))
    }
    if lost := [path for path, place in lying.items() if not place]:
        raise UserError(f"{lost[0]} changed while this run was using it: run the same command again")
    Ledger(owned=sorted(owned | set(sources)), published=ledger.published).save(job)

    _remove(f"{job.output}/{MANIFEST}")
    staying = {path for path, place in lying.items() if place == path}
    for path in lying.keys() - staying:
        files.mv(f"{job.output}/{lying[path]}", work.url(sources[path]))
    for path in owned - staying:
        _remove(f"{job.output}/{path}")
    for path, file in sources.items():
        if path not in staying:
            files.mv(work.url(file), f"{job.output}/{path}")

    versions = {file: (path, file_version(f"{job.output}/{path}") or "") for path, file in sources.items()}
    Ledger(published=versions).save(job)
    if storage.is_local(job.output):
        for folder in {dirname(path) for path in owned} - {""}:
            # This fails, as it should, while the folder holds anything.
            with suppress(OSError):
                files.rmdir(f"{job.output}/{folder}")


def _tidy(job: Job, used: Sequence[Used]) -> None:
    needed = {file for record in used for file in record.files}
    for url in storage.find(job.work):
        file = url.removeprefix(f"{job.work}/")
        if file not in needed and _WORK_FILE.fullmatch(file):
            _remove(url)


def _remove(url: str) -> None:
    with suppress(FileNotFoundError):
        storage.filesystem(url).rm_file(url)

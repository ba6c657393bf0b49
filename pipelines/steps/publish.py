"""Put the finished dataset in place of the previous one. Until the manifest is removed, that one is untouched."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from posixpath import dirname

import xxhash

from pipelines.core.records import Used
from pipelines.core.step import Gather, Record, Step, of_type
from pipelines.core.work import Work
from pipelines.job import Job
from pipelines.output.ledger import CARD, REPORT, Ledger, checksum, file_version, own_files
from pipelines.output.lock import Claim, publishing
from pipelines.report import render_report
from pipelines.report.card import dataset_card
from pipelines.steps import lexicons
from pipelines.steps.account import account
from pipelines.steps.export import Summary
from pipelines.steps.measure import Learnt
from pipelines.steps.subwords import SubwordModel
from schemas.errors import UserError
from schemas.manifest import MANIFEST, DatasetFile, Manifest
from transforms import storage

_WORK_FILE = re.compile(r"parts/[0-9a-f]{32}[^/]*|[^/]*\.[0-9a-f]{32}\.partial")


class Published(Record):
    manifest: Manifest


def publish_steps(job: Job) -> list[Step]:
    return [Gather("Publish", Record, partial(publish, job))]


def publish(job: Job, records: list[Record]) -> Iterator[Record]:
    """An engine may repeat this, after it has finished or after it was cut short at any point."""
    manifest, sources = account(job, records)
    with publishing(job, claimed=bool(of_type(records, Claim))):
        ledger = Ledger.load(job)
        # Everything is written before anything is removed, so a full disk cannot stop the swap half way.
        for path, data in _small_files(Work(job), manifest, records).items():
            sources[path] = f"parts/{xxhash.xxh3_128_hexdigest(path.encode() + data)}.staged"
            if not ledger.intact(job, url := f"{job.work}/{sources[path]}"):
                storage.write_bytes(url, data)
        _swap(job, ledger, sources, {file.path: file.sha256 for file in manifest.all_files()})
        _tidy(job, of_type(records, Used))
    yield Published(manifest=manifest)


def _small_files(work: Work, manifest: Manifest, records: list[Record]) -> dict[str, bytes]:
    """The files that are not shards, by path. They are added to the manifest, which is the last of them."""
    files = {f"subwords/{model.language}.model": work.get(model.file) for model in of_type(records, SubwordModel)}
    files |= {f"{lexicons.FOLDER}/{learnt.pair}.parquet": work.get(learnt.file) for learnt in of_type(records, Learnt)}
    summaries = [summary.file for summary in sorted(of_type(records, Summary), key=lambda summary: summary.order)]
    files[REPORT] = render_report(manifest, storage.each(work.get, summaries)).encode()
    files[CARD] = dataset_card(manifest).encode()
    for path, data in sorted(files.items()):
        manifest.files.append(DatasetFile(path=path, size=len(data), sha256=hashlib.sha256(data).hexdigest()))
    return files | {MANIFEST: manifest.model_dump_json(indent=1).encode()}


def _swap(job: Job, ledger: Ledger, sources: dict[str, str], checksums: dict[str, str]) -> None:
    """Give each work file its path, the manifest last."""
    final = {path: f"{job.output}/{path}" for path in sources}
    staged = {path: f"{job.work}/{file}" for path, file in sources.items()}
    owned, in_work = own_files(job, list(sources)), storage.find(job.work)

    def locate(path: str) -> str:
        if staged[path] in in_work:
            return staged[path]
        # A shard that was not written again is where the last run put it, or where a killed attempt did.
        if place := ledger.intact(job, staged[path]):
            return f"{job.output}/{place}"
        if checksum(final[path]) == checksums.get(path, ""):
            return final[path]
        raise UserError(f"{path} changed while this run was using it: run the same command again")

    places = dict(zip(sources, storage.each(locate, sources), strict=True))
    moving = [path for path in sources if places[path] != final[path] and path != MANIFEST]
    stale = [f"{job.output}/{path}" for path in owned - sources.keys()]
    if places == final and not stale:
        return
    if storage.is_local(job.output):
        for url in final.values():
            Path(url).parent.mkdir(exist_ok=True)
    Ledger(owned=sorted(owned | set(sources)), published=ledger.published).save(job)

    if places[MANIFEST] == final[MANIFEST]:
        storage.move(final[MANIFEST], staged[MANIFEST])
    storage.remove(final[MANIFEST])
    # Shards that change their number go by way of the work folder, because they may take each other's names.
    renamed = [path for path in moving if places[path] != staged[path]]
    storage.each(lambda path: storage.move(places[path], staged[path]), renamed)
    storage.each(storage.remove, stale)
    storage.each(lambda path: storage.move(staged[path], final[path]), moving)
    storage.move(staged[MANIFEST], final[MANIFEST])

    versions = zip(sources, storage.each(file_version, final.values()), strict=True)
    Ledger(published={sources[path]: (path, version or "") for path, version in versions}).save(job)
    if storage.is_local(job.output):
        for folder in {dirname(path) for path in owned} - {""}:
            # This fails, as it should, while the folder holds anything.
            with suppress(OSError):
                Path(job.output, folder).rmdir()


def _tidy(job: Job, used: Sequence[Used]) -> None:
    needed = {file for record in used for file in record.files}
    found = {url: url.removeprefix(f"{job.work}/") for url in storage.find(job.work)}
    storage.each(
        storage.remove, [url for url, file in found.items() if file not in needed and _WORK_FILE.fullmatch(file)]
    )

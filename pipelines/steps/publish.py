"""Put the finished dataset in place of the previous one. Until the manifest is removed, that one is untouched."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from posixpath import dirname
from typing import Any

import xxhash

from pipelines.core.place import Place
from pipelines.core.records import DatasetExtra, Record, Used
from pipelines.core.step import Gather, Step
from pipelines.core.work import Work
from pipelines.job import Job
from pipelines.output.ledger import CARD, REPORT, Ledger, checksum, file_version, own_files
from pipelines.output.lock import Claim, publishing
from pipelines.report import render_report
from pipelines.report.card import dataset_card
from pipelines.steps.account import ABOUT_THE_RUN, account
from pipelines.steps.export import ShardSummary
from schemas.errors import UserError
from schemas.manifest import MANIFEST, DatasetFile, Manifest
from schemas.reasons import Reason
from transforms import storage
from transforms.filters.choose import filter_settings, reasons

_WORK_FILE = re.compile(r"parts/[0-9a-f]{32}[^/]*|[^/]*\.[0-9a-f]{32}\.partial")


class Published(Record):
    manifest: Manifest


def publish_steps(job: Job) -> list[Step]:
    settings = job.settings.model_dump(mode="json") | filter_settings(job.filters)
    return [
        Gather(
            "Publish",
            partial(publish, settings, reasons(job.filters)),
            reads=(*ABOUT_THE_RUN, ShardSummary, DatasetExtra, Claim, Used),
            gives=(Published,),
            settings=("pairs",),
            cached=False,
        )
    ]


def publish(settings: dict[str, Any], all_reasons: dict[str, Reason], work: Work) -> Iterator[Record]:
    """An engine may repeat this, after it has finished or after it was cut short at any point."""
    place = work.place
    manifest, sources = account(work, settings, all_reasons)
    with publishing(place, claimed=bool(work.all(Claim))):
        ledger = Ledger.load(place)
        # Everything is written before anything is removed, so a full disk cannot stop the swap half way.
        for path, data in _small_files(work, manifest).items():
            sources[path] = f"parts/{xxhash.xxh3_128_hexdigest(path.encode() + data)}.staged"
            if not ledger.intact(place, sources[path]):
                storage.write_bytes(work.url(sources[path]), data)
        _swap(place, ledger, sources, {file.path: file.sha256 for file in manifest.all_files()})
        _tidy(place, work.all(Used))
    yield Published(manifest=manifest)


def _small_files(work: Work, manifest: Manifest) -> dict[str, bytes]:
    """The files that are not shards, by path. They are added to the manifest, which is the last of them."""
    files = {extra.path: work.get(extra.file) for extra in work.all(DatasetExtra)}
    summaries = [summary.file for summary in work.all(ShardSummary)]
    files[REPORT] = render_report(manifest, storage.each(work.get, summaries)).encode()
    files[CARD] = dataset_card(manifest).encode()
    for path, data in sorted(files.items()):
        manifest.files.append(DatasetFile(path=path, size=len(data), sha256=hashlib.sha256(data).hexdigest()))
    return files | {MANIFEST: manifest.model_dump_json(indent=1).encode()}


def _swap(place: Place, ledger: Ledger, sources: dict[str, str], checksums: dict[str, str]) -> None:
    """Give each work file its path, the manifest last."""
    final = {path: f"{place.output}/{path}" for path in sources}
    staged = {path: f"{place.work}/{file}" for path, file in sources.items()}
    owned, in_work = own_files(place, list(sources)), storage.find(place.work)

    def locate(path: str) -> str:
        if staged[path] in in_work:
            return staged[path]
        # A shard that was not written again is where the last run put it, or where a killed attempt did.
        if published := ledger.intact(place, sources[path]):
            return f"{place.output}/{published}"
        if checksum(final[path]) == checksums.get(path, ""):
            return final[path]
        raise UserError(f"{path} changed while this run was using it: run the same command again")

    found_at = dict(zip(sources, storage.each(locate, sources), strict=True))
    moving = [path for path in sources if found_at[path] != final[path] and path != MANIFEST]
    stale = [f"{place.output}/{path}" for path in owned - sources.keys()]
    if found_at == final and not stale:
        return
    if storage.is_local(place.output):
        for url in final.values():
            Path(url).parent.mkdir(exist_ok=True)
    Ledger(owned=sorted(owned | set(sources)), published=ledger.published).save(place)

    if found_at[MANIFEST] == final[MANIFEST]:
        storage.move(final[MANIFEST], staged[MANIFEST])
    storage.remove(final[MANIFEST])
    # Shards that change their number go by way of the work folder, because they may take each other's names.
    renamed = [path for path in moving if found_at[path] != staged[path]]
    storage.each(lambda path: storage.move(found_at[path], staged[path]), renamed)
    storage.each(storage.remove, stale)
    storage.each(lambda path: storage.move(staged[path], final[path]), moving)
    storage.move(staged[MANIFEST], final[MANIFEST])

    versions = zip(sources, storage.each(file_version, final.values()), strict=True)
    Ledger(published={sources[path]: (path, version or "") for path, version in versions}).save(place)
    if storage.is_local(place.output):
        for folder in {dirname(path) for path in owned} - {""}:
            # This fails, as it should, while the folder holds anything.
            with suppress(OSError):
                Path(place.output, folder).rmdir()


def _tidy(place: Place, used: Sequence[Used]) -> None:
    needed = {file for record in used for file in record.files}
    found = {url: url.removeprefix(f"{place.work}/") for url in storage.find(place.work)}
    storage.each(
        storage.remove, [url for url, file in found.items() if file not in needed and _WORK_FILE.fullmatch(file)]
    )

"""Write the manifest, the report and the card, put the dataset in place, and delete the work files that are stale."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import xxhash

from pipelines.core.place import Place
from pipelines.core.records import DatasetExtra, Record, Used
from pipelines.core.step import Gather, Step
from pipelines.core.work import Work
from pipelines.job import Job
from pipelines.output.ledger import CARD, REPORT, Ledger
from pipelines.output.lock import Claim, publishing
from pipelines.output.swap import swap
from pipelines.report.card import dataset_card
from pipelines.steps.account import ABOUT_THE_RUN, account
from pipelines.steps.export import ShardSummary, StoredShard
from pipelines.steps.recall import EarlierDataset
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
            reads=(*ABOUT_THE_RUN, ShardSummary, DatasetExtra, EarlierDataset, Claim, Used),
            gives=(Published,),
            settings=("pairs", "replace"),
            cached=False,
        )
    ]


def publish(settings: dict[str, Any], all_reasons: dict[str, Reason], work: Work) -> Iterator[Record]:
    """An engine may repeat this, after it has finished or after it was cut short at any point."""
    place = work.place
    manifest, sources = account(work, settings, all_reasons)
    had_rows = any(earlier.found.role == "output" and earlier.documents for earlier in work.all(EarlierDataset))
    if (why := manifest.why_empty()) and had_rows and not work.settings.replace:
        raise UserError(f"{why}. The dataset in {place.output} was left as it is")
    with publishing(place, claimed=bool(work.all(Claim))):
        ledger = Ledger.load(place)
        # Everything is written before anything is removed, so a full disk cannot stop the swap half way.
        for path, data in _small_files(work, manifest).items():
            sources[path] = f"parts/{xxhash.xxh3_128_hexdigest(path.encode() + data)}.staged"
            if not ledger.intact(place, sources[path]):
                storage.write_bytes(work.url(sources[path]), data)
        swap(place, ledger, sources, {file.path: file.sha256 for file in manifest.all_files()})
        _tidy(place, work.all(Used))
    yield Published(manifest=manifest)


def _small_files(work: Work, manifest: Manifest) -> dict[str, bytes]:
    """The files that are not shards, by path. They are added to the manifest, which is the last of them."""
    # Only the worker that publishes needs the template engine.
    from pipelines.report.page import render_report

    files = {extra.path: work.get(extra.file) for extra in work.all(DatasetExtra)}
    files[REPORT] = render_report(manifest, [StoredShard(work, found) for found in work.all(ShardSummary)]).encode()
    files[CARD] = dataset_card(manifest).encode()
    for path, data in sorted(files.items()):
        manifest.files.append(DatasetFile(path=path, size=len(data), sha256=hashlib.sha256(data).hexdigest()))
    return files | {MANIFEST: manifest.model_dump_json(indent=1).encode()}


def _tidy(place: Place, used: Sequence[Used]) -> None:
    needed = {file for record in used for file in record.files}
    found = {url: url.removeprefix(f"{place.work}/") for url in storage.find(place.work)}
    storage.each(
        storage.remove, [url for url, file in found.items() if file not in needed and _WORK_FILE.fullmatch(file)]
    )

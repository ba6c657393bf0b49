"""Whether a build is fit to publish: its files are what its manifest says, and it has not suddenly shrunk."""

from collections.abc import Iterable, Iterator
from functools import partial

import pyarrow.parquet as pq

from pipelines.output.ledger import checksum
from pipelines.release.store import DatasetSeries, require_inside
from schemas.errors import UserError
from schemas.manifest import Corpus, DatasetFile, Manifest
from schemas.release import ReleaseSettings
from transforms import storage
from transforms.storage.dataset import read_manifest

FAULTS_SHOWN = 10


def check(folder: str, series: DatasetSeries, settings: ReleaseSettings) -> Manifest:
    manifest = read_manifest(folder)
    check_counts(folder, manifest, series, settings)
    check_files(folder, manifest)
    return manifest


def check_counts(folder: str, manifest: Manifest, series: DatasetSeries, settings: ReleaseSettings) -> None:
    """Reads nothing but manifests."""
    require_inside([file.path for file in manifest.all_files()], folder)
    faults = list(_miscounts(manifest))
    if newest := series.newest():
        faults += _falls(read_manifest(series.folder(newest)), manifest, newest.name, settings.max_fall)
    _refuse(folder, faults)


def check_files(folder: str, manifest: Manifest) -> None:
    _refuse(folder, filter(None, storage.each(partial(_damage, folder), manifest.all_files())))


def _refuse(folder: str, faults: Iterable[str]) -> None:
    if found := list(faults):
        more = [f"and {len(found) - FAULTS_SHOWN} more"] if len(found) > FAULTS_SHOWN else []
        raise UserError("\n  ".join([f"{folder} is not fit to publish:", *found[:FAULTS_SHOWN], *more]))


def _damage(folder: str, file: DatasetFile) -> str | None:
    url = f"{folder}/{file.path}"
    if (found := checksum(url)) != file.sha256:
        return f"{file.path} does not match its checksum" if found else f"{file.path} is missing"
    if file.path.endswith(".parquet") and file.rows is not None:
        with storage.filesystem(url).open(url, "rb") as stream:
            if (rows := pq.read_metadata(stream).num_rows) != file.rows:
                return f"{file.path} has {rows:,} rows, not {file.rows:,}"
    return None


def _parquet_rows(files: Iterable[DatasetFile]) -> int:
    return sum(file.rows or 0 for file in files if file.path.endswith(".parquet"))


def _miscounts(manifest: Manifest) -> Iterator[str]:
    rejected = {name: sum(corpus.rejected.values()) for name, corpus in manifest.corpora.items()}
    for name, corpus in manifest.corpora.items():
        if corpus.read != corpus.kept + rejected[name]:
            yield f"{name} read {corpus.read:,} rows, but kept {corpus.kept:,} and rejected {rejected[name]:,}"
        if (stored := _parquet_rows(corpus.files)) != corpus.kept:
            yield f"{name} kept {corpus.kept:,} rows, but its shards hold {stored:,}"
    stored = _parquet_rows(file for file in manifest.files if file.path.startswith("rejected/"))
    if stored != sum(rejected.values()):
        yield f"{sum(rejected.values()):,} rows were rejected, but rejected/ holds {stored:,}"
    if not any(corpus.kept for corpus in manifest.corpora.values()):
        yield "no row was kept"


def _falls(before: Manifest, after: Manifest, name_before: str, max_fall: float) -> Iterator[str]:
    for name, corpus in before.corpora.items():
        was, now = _sizes(corpus), _sizes(after.corpora.get(name, Corpus()))
        if kind := next((kind for kind in was if was[kind] - now[kind] > max_fall * was[kind]), None):
            yield (
                f"{name} fell from {was[kind]:,} {kind} in {name_before} to {now[kind]:,}. "
                "If that is meant, raise max_fall for one run"
            )


def _sizes(corpus: Corpus) -> dict[str, int]:
    # A flood of machine-made rows must not hide a loss of people's.
    return {"rows": corpus.kept, "rows by people": corpus.kept - sum(corpus.machine_made.values())}

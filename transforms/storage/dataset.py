"""Open a dataset that a build published."""

import re
from dataclasses import dataclass
from functools import partial
from posixpath import basename

import polars as pl

from schemas.errors import UserError
from schemas.languages import use_languages
from schemas.manifest import MANIFEST, DatasetFile, Manifest, parse_manifest
from schemas.row import SPLITS, row_schema
from transforms import storage

REJECTED = "rejected"


def read_manifest(folder: str) -> Manifest:
    url = f"{folder.rstrip('/')}/{MANIFEST}"
    if not storage.exists(url):
        raise UserError(f"{folder} has no {MANIFEST}: it is not a finished dataset")
    return parse_manifest(storage.read_bytes(url), url)


@dataclass(frozen=True)
class ShardFile:
    url: str
    rows: int
    sha256: str
    # Both are None for rejected rows.
    corpus: str | None
    split: str | None

    def scan(self) -> pl.LazyFrame:
        """The rows of a Parquet shard. One in a bucket is fetched at once."""
        data = self.url if storage.is_local(self.url) else storage.read_bytes(self.url)
        return pl.scan_parquet(data, glob=False, hive_partitioning=False)


class Dataset:
    """A finished dataset, on a disk or in a bucket. Opening it reads only its manifest."""

    def __init__(self, folder: str) -> None:
        self.folder = storage.absolute(folder)
        self.manifest = read_manifest(self.folder)
        use_languages(self.manifest.settings.get("language_files", ()))
        self.languages = tuple(self.manifest.languages)
        self.corpora = {name: tuple(name.split("-")) for name in self.manifest.corpora}

    def __repr__(self) -> str:
        counts = ", ".join(f"{name}: {corpus.kept:,} rows" for name, corpus in self.manifest.corpora.items())
        return f"<Dataset {self.folder} ({counts})>"

    def rows(self, corpus: str, split: str | None = None) -> pl.LazyFrame:
        """The kept rows of a corpus, or of one of its splits, each with its `split`."""
        if split is not None and split not in SPLITS:
            raise UserError(f"there is no split {split!r}: choose from {', '.join(SPLITS)}")
        shards = {name: self.shards(corpus, name) for name in ([split] if split else SPLITS)}
        schema = row_schema(self.corpora[corpus])
        return pl.concat(
            (_scan_all(files, schema).with_columns(split=pl.lit(name)) for name, files in shards.items()),
            how="diagonal",
        )

    def rejected(self, corpus: str | None = None) -> pl.LazyFrame:
        """The rows that a corpus lost, or that any did, each with its `corpus`, `reason` and `detail`."""
        fate = dict.fromkeys(("corpus", "reason", "detail"), pl.String())
        rows = _scan_all(self.rejected_shards(), pl.Schema({**fate, **row_schema(self.languages)}))
        return rows if corpus is None else rows.filter(corpus=self._known(corpus))

    def shards(self, corpus: str, split: str | None = None, suffix: str = "parquet") -> list[ShardFile]:
        shards = _of_corpus(self.folder, self.manifest, self._known(corpus), suffix)
        return [shard for shard in shards if split in (None, shard.split)]

    def rejected_shards(self) -> list[ShardFile]:
        return _rejected(self.folder, self.manifest)

    def _known(self, corpus: str) -> str:
        if corpus not in self.corpora:
            raise UserError(f"{self.folder} has no {corpus} corpus, only {', '.join(self.corpora)}")
        return corpus


def list_shards(folder: str, manifest: Manifest) -> list[ShardFile]:
    """The Parquet files of every corpus, and of the rejected rows."""
    kept = [shard for corpus in manifest.corpora for shard in _of_corpus(folder, manifest, corpus, "parquet")]
    return kept + _rejected(folder, manifest)


def _of_corpus(folder: str, manifest: Manifest, corpus: str, suffix: str) -> list[ShardFile]:
    files = [file for file in manifest.corpora[corpus].files if basename(file.path).partition(".")[2] == suffix]
    return [_shard(folder, file, corpus, re.split("[-.]", basename(file.path))[0]) for file in files]


def _rejected(folder: str, manifest: Manifest) -> list[ShardFile]:
    return [_shard(folder, file, None, None) for file in manifest.files if file.path.startswith(f"{REJECTED}/")]


def _shard(folder: str, file: DatasetFile, corpus: str | None, split: str | None) -> ShardFile:
    return ShardFile(f"{folder}/{file.path}", file.rows or 0, file.sha256, corpus, split)


def _scan_all(shards: list[ShardFile], schema: pl.Schema) -> pl.LazyFrame:
    """A column that an earlier release did not write is null."""
    if not shards:
        return schema.to_frame().lazy()
    scan = partial(pl.scan_parquet, schema=schema, missing_columns="insert", glob=False, hive_partitioning=False)
    if storage.is_local(shards[0].url):
        return scan([shard.url for shard in shards])

    def fetch(shard: ShardFile) -> pl.DataFrame:
        return scan(storage.read_bytes(shard.url)).collect()

    return pl.concat(pl.defer(partial(fetch, shard), schema=schema) for shard in shards)

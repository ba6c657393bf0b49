"""The rows of a published dataset, kept and rejected, as `explain` and `review` read them."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from posixpath import basename
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlencode, urlsplit

import polars as pl

from schemas.errors import UserError
from schemas.row import conform, row_schema
from transforms import storage
from transforms.storage.dataset import read_manifest

T = TypeVar("T")

# A kept row has a split, and a rejected one a reason.
FATE = pl.Schema(dict.fromkeys(("corpus", "split", "reason", "detail"), pl.String))
# Enough to hide a bucket's latency, while memory stays at a few shards.
FILES_AT_ONCE = 4
_YOUTUBE = ("youtube.com", "www.youtube.com", "m.youtube.com", "youtu.be")


@dataclass(frozen=True)
class Shard:
    url: str
    # Both are None for rejected rows.
    corpus: str | None
    split: str | None

    @cached_property
    def table(self) -> pl.LazyFrame:
        """A file in a bucket is fetched once."""
        data = self.url if storage.is_local(self.url) else storage.read_bytes(self.url)
        return pl.scan_parquet(data, glob=False, hive_partitioning=False)


class Published:
    def __init__(self, folder: str) -> None:
        self.manifest = read_manifest(storage.absolute(folder))
        self.folder = storage.absolute(folder)
        self.languages = tuple(self.manifest.languages)
        self._schema = pl.Schema({**FATE, **row_schema(self.languages)})
        self._shards = [
            Shard(f"{self.folder}/{file.path}", name, basename(file.path).partition("-")[0])
            for name, corpus in self.manifest.corpora.items()
            for file in corpus.files
            if file.path.endswith(".parquet")
        ]
        self._shards += [
            Shard(f"{self.folder}/{file.path}", None, None)
            for file in self.manifest.files
            if file.path.startswith("rejected/")
        ]

    def each(self, read: Callable[[Shard], T]) -> list[T]:
        def checked(shard: Shard) -> T:
            try:
                return read(shard)
            except (OSError, pl.exceptions.ComputeError):
                raise UserError(f"{shard.url} is missing or damaged: run the build again") from None

        with ThreadPoolExecutor(FILES_AT_ONCE) as pool:
            return list(pool.map(checked, self._shards))

    def fates(self, chosen: pl.Expr | bool = True) -> pl.DataFrame:
        """A line for each row in each corpus. A kept row's line has only that corpus's languages."""

        def read(shard: Shard) -> pl.DataFrame:
            place = {"corpus": pl.lit(shard.corpus), "split": pl.lit(shard.split)} if shard.corpus else {}
            return conform(shard.table.filter(chosen).with_columns(**place).collect(), self._schema)

        return pl.concat([self._schema.to_frame(), *self.each(read)])


def link(row: Mapping[str, Any]) -> str | None:
    """The row's web address, at its moment of the video where that can be named. Other schemes could run code."""
    try:
        address = urlsplit(row["url"] or "")
    except ValueError:
        return None
    if address.scheme not in ("http", "https"):
        return None
    if row["start"] is not None and address.hostname in _YOUTUBE:
        query = dict(parse_qsl(address.query)) | {"t": f"{row['start']:.0f}s"}
        address = address._replace(query=urlencode(query))
    elif row["start"] is not None and address.path.lower().endswith((".mp4", ".webm", ".mp3")):
        address = address._replace(fragment=f"t={row['start']:.0f}")
    return address.geturl()


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"

"""Read the shards that `build` wrote, a batch at a time, and choose rows by their origin."""

from collections.abc import Iterator
from pathlib import PurePosixPath

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from schemas.errors import UserError
from schemas.manifest import MANIFEST, parse_manifest
from schemas.recipes import Rows
from training.data.examples import FRAME_ROWS, PAIR
from transforms import storage

# All hold the same rows. The first whose files are all there is read, so a copy with one format is enough.
FORMATS = ("arrow", "parquet", "tfrecord")
CLEAN = ("original", "post-edited")


class DatasetPairs:
    def __init__(self, url: str) -> None:
        self.url = url.rstrip("/")
        manifest = f"{self.url}/{MANIFEST}"
        if not storage.exists(manifest):
            raise UserError(f"{url} is not a finished dataset of `edu-corpus build`: it has no {MANIFEST}")
        self._corpora = parse_manifest(storage.read_bytes(manifest), manifest).corpora

    def corpus(self, source: str, target: str) -> str | None:
        return next((name for name in (f"{source}-{target}", f"{target}-{source}") if name in self._corpora), None)

    def require(self, source: str, target: str) -> None:
        if not self.corpus(source, target):
            raise UserError(f"{self.url} has no {source}-{target} corpus, only {', '.join(self._corpora)}")

    def pairs(self, source: str, target: str, split: str, rows: Rows = "all") -> Iterator[pl.DataFrame]:
        """Frames of `source` and `target`. There are none if the dataset lacks the corpus or the split."""
        columns = [language + suffix for language in (source, target) for suffix in ("", "_origin", "_before_edit")]
        for url in self._shards(self.corpus(source, target), split):
            for frame in _frames(url, columns):
                yield _choose(frame, source, target, rows)

    def whole(self, source: str, target: str, split: str) -> pl.DataFrame:
        return pl.concat([PAIR.to_frame(), *self.pairs(source, target, split)])

    def _shards(self, corpus: str | None, split: str) -> list[str]:
        paths = sorted(PurePosixPath(file.path) for file in self._corpora[corpus].files) if corpus else []
        paths = [path for path in paths if path.name.startswith(f"{split}-")]
        for name in FORMATS:
            urls = [f"{self.url}/{path}" for path in paths if path.suffix == f".{name}"]
            if not paths or (urls and all(map(storage.exists, urls))):
                return urls
        raise UserError(f"{self.url}/{corpus} lacks some of the {split} shards that its manifest lists")


def _frames(url: str, columns: list[str]) -> Iterator[pl.DataFrame]:
    if url.endswith(".tfrecord"):
        from transforms.export.tfrecord_reader import read_tfrecord

        yield from read_tfrecord(url)
        return
    with storage.filesystem(url).open(url, "rb") as file:
        try:
            if url.endswith(".arrow"):
                yield from (pl.DataFrame(batch.select(columns)) for batch in pa.ipc.open_stream(file))
            else:
                yield from map(pl.DataFrame, pq.ParquetFile(file).iter_batches(FRAME_ROWS, columns=columns))
        except (pa.ArrowException, OSError) as error:
            raise UserError(f"cannot read {url}: {error}") from None


def _choose(frame: pl.DataFrame, source: str, target: str, rows: Rows) -> pl.DataFrame:
    clean_source, clean_target = (pl.col(f"{side}_origin").is_in(CLEAN) for side in (source, target))
    rewritten = {side: pl.col(f"{side}_origin") == "auto-edited" for side in (source, target)}
    chosen = {
        "all": pl.lit(True),
        "clean": clean_source & clean_target,
        "synthetic": ~(clean_source & clean_target),
        "back-translated": ~clean_source & clean_target,
        "forward-translated": ~clean_target,
        "rewritten": rewritten[source] | rewritten[target],
    }[rows]

    def text(side: str) -> pl.Expr:
        """Synthetic rows are what the machine wrote. Its rewritten version is a row of another kind."""
        if rows in ("all", "rewritten"):
            return pl.col(side)
        return pl.coalesce(pl.when(rewritten[side]).then(f"{side}_before_edit"), side)

    return frame.filter(chosen).select(source=text(source), target=text(target)).drop_nulls()

"""Read the shards that `build` wrote, a batch at a time, and choose rows by their origin."""

from collections.abc import Iterator
from itertools import product

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from schemas import columns
from schemas.errors import UserError
from schemas.languages import required_language
from schemas.recipes import Rows
from schemas.training import Pair, required_pair
from training.data.examples import FRAME_ROWS, PAIR
from transforms import storage
from transforms.storage.dataset import Dataset

# All hold the same rows. The first whose files are all there is read, so a copy with one format is enough.
SUFFIXES = ("parquet", "arrow", "tfrecord", "tfrecord.gz")
ANY = "*"
CLEAN = ("original", "post-edited")


class DatasetPairs:
    def __init__(self, url: str) -> None:
        self.url, self._dataset = url.rstrip("/"), Dataset(url)
        self.language_files = tuple(self._dataset.manifest.settings.get("language_files", ()))

    def directions(self, listed: str) -> list[Pair]:
        """Read `--pair`: pairs with commas between them, in which `*` is each language that has a corpus there."""
        found: list[Pair] = []
        for text in map(str.strip, listed.split(",")):
            found += self._matching(text) if ANY in text else [required_pair(text)]
        for pair in found:
            self.require(*pair)
        return list(dict.fromkeys(found))

    def corpus(self, source: str, target: str) -> str | None:
        """The smallest that has both languages: their own pair, unless the build made only a many-way one."""
        holding = [name for name, languages in self._dataset.corpora.items() if {source, target} <= set(languages)]
        return min(holding, key=len, default=None) if source != target else None

    def require(self, source: str, target: str) -> None:
        if not self.corpus(source, target):
            raise UserError(f"{self.url} has no {source}-{target} corpus, only {', '.join(self._dataset.corpora)}")

    def pairs(self, source: str, target: str, split: str, rows: Rows = "all") -> Iterator[pl.DataFrame]:
        """Frames of `source` and `target`. There are none if the dataset lacks the corpus or the split."""
        names = [name for code in (source, target) for name in (code, columns.origin(code), columns.before_edit(code))]
        corpus = self.corpus(source, target)
        for url in self._shards(corpus, split) if corpus else ():
            for frame in _frames(url, pl.Schema(dict.fromkeys(names, pl.String()))):
                yield _choose(frame, source, target, rows)

    def whole(self, source: str, target: str, split: str) -> pl.DataFrame:
        return pl.concat([PAIR.to_frame(), *self.pairs(source, target, split)])

    def _matching(self, pattern: str) -> list[Pair]:
        source, _, target = pattern.rpartition("-") if pattern.endswith(ANY) else pattern.partition("-")
        if not (source and target):
            raise UserError(f"--pair takes two languages, such as hi-bn or 'en-*', not {pattern!r}")
        sides = (self._dataset.languages if side == ANY else [required_language(side)] for side in (source, target))
        if found := [(source, target) for source, target in product(*sides) if self.corpus(source, target)]:
            return found
        raise UserError(f"{self.url} has no {pattern} corpus, only {', '.join(self._dataset.corpora)}")

    def _shards(self, corpus: str, split: str) -> list[str]:
        listed = [[shard.url for shard in self._dataset.shards(corpus, split, suffix)] for suffix in SUFFIXES]
        for urls in filter(None, listed):
            if all(map(storage.exists, urls)):
                return urls
        if any(listed):
            raise UserError(f"{self.url}/{corpus} lacks some of the {split} shards that its manifest lists")
        return []


def _frames(url: str, schema: pl.Schema) -> Iterator[pl.DataFrame]:
    if not url.endswith((".arrow", ".parquet")):
        from transforms.export.tfrecord_reader import read_tfrecord

        yield from read_tfrecord(url, schema)
        return
    with storage.filesystem(url).open(url, "rb") as file:
        try:
            if url.endswith(".arrow"):
                batches = (batch.select(schema.names()) for batch in pa.ipc.open_stream(file))
            else:
                batches = pq.ParquetFile(file).iter_batches(FRAME_ROWS, columns=schema.names())
            yield from (pl.DataFrame(batch).cast(schema) for batch in batches)
        except (pa.ArrowException, OSError) as error:
            raise UserError(f"cannot read {url}: {error}") from None


def _choose(frame: pl.DataFrame, source: str, target: str, rows: Rows) -> pl.DataFrame:
    clean_source, clean_target = (pl.col(columns.origin(side)).is_in(CLEAN) for side in (source, target))
    rewritten = {side: pl.col(columns.origin(side)) == "auto-edited" for side in (source, target)}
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
        return pl.coalesce(pl.when(rewritten[side]).then(columns.before_edit(side)), side)

    return frame.filter(chosen).select(source=text(source), target=text(target)).drop_nulls()

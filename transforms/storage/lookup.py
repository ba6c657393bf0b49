"""Find a few rows among thousands of shards, reading only the shards and columns that can hold them."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any, NamedTuple, TypeVar

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from schemas.errors import UserError
from schemas.row import PROVENANCE
from transforms import storage
from transforms.storage.dataset import ShardFile

T = TypeVar("T")

# Enough to hide a bucket's latency, while memory stays at a few shards.
FILES_AT_ONCE = 4
# The columns whose least and greatest values a shard's footer gives.
BOUNDED = ("id", "document", "position", "score")
# Shards are runs of the input, so a few consecutive rows of one split lie in no more of them than this.
MOST_SHARDS_AROUND = 3


class RowPlace(NamedTuple):
    document: str
    position: int
    # The shard that has the row, if that is known.
    shard: ShardFile | None = None


class _Footer(NamedTuple):
    columns: frozenset[str]
    bounds: dict[str, tuple[Any, Any] | None]


def read_each(read: Callable[[ShardFile], T], shards: Iterable[ShardFile]) -> Iterator[T]:
    """In order, a few shards at a time. A caller that stops early spares the rest."""
    waiting = list(shards)
    with ThreadPoolExecutor(FILES_AT_ONCE) as pool:
        for start in range(0, len(waiting), 4 * FILES_AT_ONCE):
            yield from pool.map(read, waiting[start : start + 4 * FILES_AT_ONCE])


def select(
    shard: ShardFile, columns: Sequence[str], then: Callable[[pl.LazyFrame], pl.LazyFrame] = lambda rows: rows
) -> pl.DataFrame:
    """Some columns, after a query. Any shard has a `corpus` and a `split`, and a column that it lacks is null."""
    stored = tuple(name for name in columns if name in _footer(shard).columns)
    given = {"corpus": shard.corpus, "split": shard.split}
    added = [pl.lit(given.get(name), PROVENANCE.get(name, pl.String)).alias(name) for name in columns]
    with _named_if_damaged(shard):
        rows = shard.scan() if storage.is_local(shard.url) else _fetch(shard, stored).lazy()
        chosen = (pl.col(name) if name in stored else missing for name, missing in zip(columns, added, strict=True))
        found = then(rows.select(chosen)).collect()
    # A few rows' strings would keep their whole pages in memory. Passing through Arrow copies them out.
    return pl.DataFrame(found.to_arrow()) if 0 < len(found) < shard.rows // 4 else found


def bounds(shard: ShardFile, column: str) -> tuple[Any, Any] | None:
    """The least and greatest values in one of `BOUNDED`, or None if it has none."""
    known = _footer(shard).bounds
    # An earlier release wrote no statistics.
    if column not in known:
        with _named_if_damaged(shard), _open(shard) as file:
            least, greatest = pc.min_max(file.read([column], use_threads=False)[0]).as_py().values()
        known[column] = None if least is None else (least, greatest)
    return known[column]


def overlaps(shard: ShardFile, column: str, least: Any, greatest: Any) -> bool:
    found = bounds(shard, column)
    return found is not None and found[0] <= greatest and least <= found[1]


def find_ids(shards: Sequence[ShardFile], ids: Collection[str]) -> dict[str, RowPlace]:
    """The first place of each id. Ids are hashes, so every shard's are read until all are found."""
    # Comparing is quicker than hashing.
    wanted = pl.col("id") == min(ids) if len(ids) == 1 else pl.col("id").is_in(list(ids))

    def read(shard: ShardFile) -> dict[str, RowPlace]:
        if select(shard, ["id"], lambda rows: rows.filter(wanted)).is_empty():
            return {}
        hits = select(shard, ["id", "document", "position"], lambda rows: rows.filter(wanted))
        return {row_id: RowPlace(document, position, shard) for row_id, document, position in hits.iter_rows()}

    found: dict[str, RowPlace] = {}
    for hits in read_each(read, shards if ids else ()):
        found = hits | found
        if len(found) == len(set(ids)):
            break
    return found


def rows_around(
    shards: Sequence[ShardFile], places: Sequence[RowPlace], reach: int, columns: Sequence[str], corpus: str
) -> pl.DataFrame:
    """A corpus's rows within `reach` positions of the places.

    `columns` are text or provenance, and must include `corpus`, `id`, `document` and `position`.
    """
    seen: Counter[tuple[str | None, RowPlace]] = Counter()

    def possible(shard: ShardFile) -> list[RowPlace]:
        if not (documents := bounds(shard, "document")):
            return []
        named = [place for place in places if documents[0] <= place.document <= documents[1]]
        first, last = (bounds(shard, "position") if named else None) or (0, 0)
        return [place for place in named if first - reach <= place.position <= last + reach]

    def read(shard: ShardFile) -> pl.DataFrame | None:
        here = [
            place for place in possible(shard) if place.shard == shard or seen[shard.split, place] < MOST_SHARDS_AROUND
        ]
        if not here:
            return None
        steps = range(-reach, reach + 1)
        wanted = {(place.document, place.position + step) for place in here for step in steps}
        spots = pl.DataFrame(list(wanted), {"document": pl.String, "position": pl.Int64}, orient="row")
        roughly = [pl.col(name).is_in(spots[name].unique().implode()) for name in spots.columns]
        rows = select(shard, columns, lambda rows: rows.filter(*roughly, corpus=corpus))
        rows = rows.join(spots, on=spots.columns, how="semi")
        documents = set(rows["document"])
        seen.update((shard.split, place) for place in here if place.document in documents)
        return rows

    found = [rows for rows in read_each(read, shards) if rows is not None]
    empty = pl.DataFrame(schema={name: PROVENANCE.get(name, pl.String) for name in columns})
    return pl.concat([empty, *found]).unique("id", keep="first", maintain_order=True)


def documents_among(shards: Sequence[ShardFile], documents: Collection[str], corpus: str) -> set[str]:
    """Those of the documents that have a row in the corpus."""
    missing = set(documents)
    span = (min(missing), max(missing)) if missing else None
    for shard in shards:
        if missing and span and overlaps(shard, "document", *span):
            present = select(shard, ["document", "corpus"], lambda rows: rows.filter(corpus=corpus).unique())
            missing -= set(present["document"])
    return set(documents) - missing


@cache
def _footer(shard: ShardFile) -> _Footer:
    with _named_if_damaged(shard), _open(shard) as file:
        footer = file.metadata
    names = footer.schema.names
    groups = [group for group in map(footer.row_group, range(footer.num_row_groups)) if group.num_rows]
    known: dict[str, tuple[Any, Any] | None] = {}
    for column in set(BOUNDED) & set(names):
        statistics = [group.column(names.index(column)).statistics for group in groups]
        if all(found is not None and (found.has_min_max or not found.num_values) for found in statistics):
            ranges = [(found.min, found.max) for found in statistics if found.has_min_max]
            known[column] = (min(low for low, _ in ranges), max(high for _, high in ranges)) if ranges else None
    return _Footer(frozenset(names), known)


@lru_cache(maxsize=2 * FILES_AT_ONCE)
def _fetch(shard: ShardFile, columns: tuple[str, ...]) -> pl.DataFrame:
    """Only these columns leave the bucket."""
    with _open(shard) as file:
        return pl.DataFrame(file.read(columns))


@contextmanager
def _open(shard: ShardFile) -> Iterator[pq.ParquetFile]:
    local = storage.is_local(shard.url)
    with pa.OSFile(shard.url) if local else storage.filesystem(shard.url).open(shard.url, cache_type="none") as file:
        yield pq.ParquetFile(file, pre_buffer=True)


@contextmanager
def _named_if_damaged(shard: ShardFile) -> Iterator[None]:
    try:
        yield
    except (OSError, pa.ArrowInvalid, pl.exceptions.ComputeError) as error:
        raise UserError(f"{shard.url} is missing or damaged: run the build again ({error})") from None

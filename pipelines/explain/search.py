"""Find the rows that a text names: by id, as a whole sentence, as a fragment, or failing those by likeness."""

import re
from collections.abc import Callable
from functools import partial
from itertools import chain, zip_longest
from typing import Literal, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from schemas import columns
from transforms.storage.dataset import Dataset, ShardFile
from transforms.storage.lookup import RowPlace, find_ids, read_each, select
from transforms.text.normalise import normalise

# As published, or with the language that a vendor's file puts before it.
_ID = re.compile(r"(?:[a-z_]+-)?([0-9a-f]{16})")
# Rows that share less of their words than this look nothing alike.
LEAST_LIKENESS = 0.4
# Above any likeness, which is at most 1.
_FRAGMENT, _SENTENCE = 2, 4
# A few seconds' work. Past these, a search ends as soon as it has a match.
ROWS_ALWAYS_SEARCHED = 500_000
# A common word is in millions of rows, and memory must not grow with them.
MOST_HITS = 10_000


class Found(NamedTuple):
    how: Literal["id", "sentence", "fragment", "likeness"]
    # By id, the best first.
    places: dict[str, RowPlace]
    # Rows that hold a whole sentence that was found as part of a longer one.
    within: int = 0
    # Whether there were more than `MOST_HITS`.
    more: bool = False
    # Lines of the dataset that were not looked at.
    unsearched: int = 0


def all_shards(dataset: Dataset) -> list[ShardFile]:
    """Each corpus and the rejected rows take turns, so that a search that ends early has seen some of each."""
    groups = [*map(dataset.shards, dataset.corpora), dataset.rejected_shards()]
    return list(filter(None, chain.from_iterable(zip_longest(*groups))))


def search(dataset: Dataset, text: str, *, to_the_end: bool, warn: Callable[[str], None]) -> Found:
    shards = all_shards(dataset)
    total = sum(shard.rows for shard in shards)
    if named := _ID.fullmatch(text.strip().lower()):
        if places := find_ids(shards, [named[1]]):
            return Found("id", places)
        if total > ROWS_ALWAYS_SEARCHED and not to_the_end:
            return Found("id", {})
    hits, searched, warned = _NO_HITS, 0, to_the_end
    read = partial(_search_shard, _Query(text), dataset.languages)
    for place, (shard, found) in enumerate(zip(shards, read_each(read, shards), strict=True)):
        hits = _best(pl.concat([hits, found.with_columns(shard=pl.lit(place, pl.Int64))])) if len(found) else hits
        searched += shard.rows
        if ROWS_ALWAYS_SEARCHED <= searched < total and not to_the_end:
            if (hits["rank"] >= _FRAGMENT).any():
                break
            if not warned:
                warn(f"Not in the first {searched:,} lines. Searching the other {total - searched:,}; Ctrl+C stops it.")
                warned = True
    return _found(hits, shards)._replace(unsearched=total - searched)


def _best(hits: pl.DataFrame) -> pl.DataFrame:
    hits = hits.sort("rank", "document", "position", "id", descending=[True, False, False, False])
    return hits.unique("id", keep="first", maintain_order=True).head(MOST_HITS)


def _found(hits: pl.DataFrame, shards: list[ShardFile]) -> Found:
    def places(rows: pl.DataFrame) -> dict[str, RowPlace]:
        lines = rows.select("id", "document", "position", "shard").iter_rows()
        return {row_id: RowPlace(document, position, shards[shard]) for row_id, document, position, shard in lines}

    sentences, fragments = (hits.filter(pl.col("rank") >= least) for least in (_SENTENCE, _FRAGMENT))
    more = len(fragments) == MOST_HITS
    if len(sentences):
        return Found("sentence", places(sentences), len(fragments) - len(sentences), more)
    return Found("fragment", places(fragments), more=more) if len(fragments) else Found("likeness", places(hits))


class _Query:
    def __init__(self, text: str) -> None:
        # Numba takes a moment to start, which a search by id is spared.
        from transforms.text.words import find_words

        self._find_words = find_words
        self._text = normalise(pl.Series([text]))[0] or text
        self._words = find_words(pl.Series([self._text]))
        self._stems = np.unique(self._words.stems)

    def ranks(self, texts: pl.Series) -> NDArray[np.float64]:
        """Each text's likeness to the query, raised if it holds the query, and again if it is the query."""
        # This finds a part of a word, and text with no words at all.
        holds = texts.str.contains_any([self._text], ascii_case_insensitive=True).fill_null(False).to_numpy()
        wanted = self._words.hashes
        if not len(wanted):
            return np.where(holds, _FRAGMENT, 0.0)
        words = self._find_words(texts)
        starts = np.flatnonzero(words.hashes[: max(len(words.hashes) - len(wanted) + 1, 0)] == wanted[0])
        for step, word in enumerate(wanted[1:], 1):
            starts = starts[words.hashes[starts + step] == word]
        cells = np.searchsorted(words.offsets, starts, side="right") - 1
        holds = holds.copy()
        holds[cells[starts + len(wanted) <= words.offsets[cells + 1]]] = True

        # A table of the stems' low bits spares a search for each word.
        marked = np.zeros(1 << 16, np.bool_)
        marked[self._stems.astype(np.uint16)] = True
        places = np.flatnonzero(marked[words.stems.astype(np.uint16)])
        places = places[np.isin(words.stems[places], self._stems)]
        cells = np.searchsorted(words.offsets, places, side="right") - 1
        firsts = pl.Series(cells << 32 | words.stems[places]).arg_unique().to_numpy()
        # Words count by their length, since the long ones are the rare ones.
        shared = np.bincount(cells[firsts], words.lengths[places[firsts]], len(texts))
        likeness = np.minimum(2 * shared / (self._words.letters[0] + words.letters), 1)
        return np.asarray(likeness + np.where(words.keys == self._words.keys[0], _SENTENCE, holds * _FRAGMENT))


_NO_HITS = pl.DataFrame(
    schema={"id": pl.String, "document": pl.String, "position": pl.Int64, "rank": pl.Float64, "shard": pl.Int64}
)


def _search_shard(query: _Query, languages: tuple[str, ...], shard: ShardFile) -> pl.DataFrame:
    names = [*languages, *map(columns.before_edit, languages)]
    rows = select(shard, ["id", "document", "position", *names])
    ranks = np.zeros(len(rows))
    for texts in rows.select(names):
        if texts.null_count() < len(texts):
            ranks = np.maximum(ranks, query.ranks(texts))
    return rows.select("id", "document", "position", rank=ranks).filter(pl.col("rank") >= LEAST_LIKENESS)

"""Find the rows that a text names: by id, as a whole sentence, as a fragment, or failing those by likeness."""

import re
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pipelines.output.published import Published, Shard
from transforms.text.normalise import normalise

# As published, or with the language that a vendor's file puts before it.
_ID = re.compile(r"(?:[a-z]{2,3}-)?([0-9a-f]{16})")
# Rows that share less of their words than this look nothing alike.
LEAST_LIKENESS = 0.4
# Above any likeness, which is at most 1.
_FRAGMENT, _SENTENCE = 2, 4


class Found(NamedTuple):
    how: Literal["id", "sentence", "fragment", "likeness"]
    # The best first.
    ids: list[str]
    # Rows that hold a whole sentence that was found as part of a longer one.
    within: int = 0


def search(dataset: Published, text: str) -> Found:
    if (named := _ID.fullmatch(text.strip().lower())) and len(dataset.fates(pl.col("id") == named[1])):
        return Found("id", [named[1]])
    query = _Query(text)
    hits = pl.concat(dataset.each(partial(_search_shard, query, dataset.languages)) or [_NO_HITS])
    hits = hits.sort("rank", "document", "position", "id", descending=[True, False, False, False])
    hits = hits.unique("id", keep="first", maintain_order=True)
    sentences, fragments = (hits.filter(pl.col("rank") >= least)["id"] for least in (_SENTENCE, _FRAGMENT))
    if len(sentences):
        return Found("sentence", sentences.to_list(), len(fragments) - len(sentences))
    return Found("fragment", fragments.to_list()) if len(fragments) else Found("likeness", hits["id"].to_list())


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


_NO_HITS = pl.Schema({"id": pl.String, "document": pl.String, "position": pl.Int64, "rank": pl.Float64}).to_frame()


def _search_shard(query: _Query, languages: tuple[str, ...], shard: Shard) -> pl.DataFrame:
    names = [name for name in shard.table.collect_schema() if name.removesuffix("_before_edit") in languages]
    rows = shard.table.select("id", "document", "position", *names).collect()
    ranks = np.zeros(len(rows))
    for texts in rows.select(names):
        if texts.null_count() < len(texts):
            ranks = np.maximum(ranks, query.ranks(texts))
    return rows.select("id", "document", "position", rank=ranks).filter(pl.col("rank") >= LEAST_LIKENESS)

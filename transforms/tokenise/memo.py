"""Run a slow tokeniser once for each distinct word, and assemble whole texts on columns."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

from schemas.limits import MEGABYTE
from transforms.lists import Offsets, flatten, group

# Holds about 300,000 words. A full memo is emptied, and the frequent words are soon back.
MEMO_BYTES = 12 * MEGABYTE
# Bounds the index arrays, which take several times the room of the text.
BATCH_ROWS = 20_000
# What follows a word: more of its text, or nothing.
MORE, END = " ", "\n"

# Indexed by the bytes before and after a space: whether the two sides can be tokenised apart.
Cuts = NDArray[np.bool_]


def cuts_between(before: bytes, after: bytes) -> Cuts:
    cuts = np.zeros((256, 256), bool)
    cuts[np.ix_(list(before), list(after))] = True
    return cuts


class WordMemo:
    """Words are what lies between cuts, so words that need each other as context stay together as one.

    `tokenise` gets words that end in `MORE` or `END`, and returns each word's tokens.
    """

    def __init__(
        self, tokenise: Callable[[list[str]], Sequence[Sequence[Any]]], cuts: Cuts, dtype: pl.DataType
    ) -> None:
        self._tokenise = tokenise
        self._cuts = cuts
        self._dtype = pl.List(dtype)
        # Replaced and never changed, so threads can share it.
        self._known = pl.DataFrame(schema={"word": pl.String, "tokens": self._dtype})

    def __call__(self, texts: pl.Series) -> pl.Series:
        """Return each text's tokens. A null stays null."""
        batches = [self._tokens(texts[start : start + BATCH_ROWS]) for start in range(0, len(texts), BATCH_ROWS)]
        return pl.concat(batches or [pl.Series(dtype=self._dtype)]).alias(texts.name)

    def _tokens(self, texts: pl.Series) -> pl.Series:
        words, last_words = self._split(texts.cast(pl.String).fill_null(""))
        encoded = words.dictionary_encode()
        items, offsets = flatten(self._look_up(pl.Series("word", encoded.dictionary)))
        codes = pl.Series(encoded.indices).to_numpy()

        counts = np.diff(offsets).take(codes)
        ends = counts.cumsum()
        # Each word's tokens are a run of the distinct words' tokens, at some shift from their place in the result.
        picks = (offsets[1:].take(codes) - ends).repeat(counts)
        picks += np.arange(len(picks))
        return group(items.gather(picks), np.append(0, ends[last_words]), texts.is_not_null().to_numpy())

    def _split(self, texts: pl.Series) -> tuple[pa.Array, Offsets]:
        """Return all the words, and the index of each text's last one."""
        joined = pl.concat([texts, pl.Series([""])]).str.join(END).to_arrow().buffers()[2]
        text_ends = (texts.str.len_bytes().to_numpy().astype(np.int64) + 1).cumsum() - 1
        data = np.frombuffer(joined, np.uint8, text_ends[-1] + 1)
        spaces = np.flatnonzero(data == ord(MORE))
        neighbours = data.take(spaces - 1).astype(np.uint16) << 8 | data.take(spaces + 1)
        ends = spaces[self._cuts.take(neighbours)]
        last_words = np.searchsorted(ends, text_ends)
        offsets = np.insert(ends + 1, np.append(0, last_words), np.append(0, text_ends + 1))
        words = pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, [None, pa.py_buffer(offsets), joined])
        return words, last_words + np.arange(len(texts))

    def _look_up(self, words: pl.Series) -> pl.Series:
        known = self._known
        if known.estimated_size() > MEMO_BYTES:
            known = known.clear()
        found = words.to_frame().join(known, on="word", how="left", maintain_order="left")["tokens"]
        new = found.is_null().arg_true()
        if new.is_empty():
            return found
        fresh = words.gather(new).to_list()
        results = self._tokenise(fresh)
        flat = pl.Series([token for tokens in results for token in tokens], dtype=self._dtype.inner)
        tokens = group(flat, np.cumsum([0, *map(len, results)]))
        # From the list, as the gathered column would keep the batch's whole dictionary alive.
        self._known = pl.concat([known, pl.DataFrame({"word": fresh, "tokens": tokens})], rechunk=True)
        places = np.arange(len(words))
        places[new.to_numpy()] = len(words) + np.arange(len(new))
        return pl.concat([found, tokens]).gather(places)

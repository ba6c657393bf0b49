"""Run a slow tokeniser once for each distinct word, and assemble whole texts on columns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from threading import Lock
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

from schemas.limits import MEGABYTE
from transforms.arrays.columns import Bytes, utf8
from transforms.arrays.compiled import compiled
from transforms.arrays.hashing import GOLDEN_RATIO, Hashes
from transforms.arrays.lists import Offsets
from transforms.text.tokenise.token_table import TokenTable

# A full memo is emptied, and the frequent words are soon back.
MEMO_WORDS, MEMO_BYTES = 400_000, 12 * MEGABYTE
# What follows a word: more of its text, or nothing.
MORE, END = " ", "\n"
_SPACE = ord(MORE)

# Indexed by the bytes before and after a space: whether the two sides can be tokenised apart.
Cuts = NDArray[np.bool_]


def cuts_between(before: bytes, after: bytes) -> Cuts:
    cuts = np.zeros((256, 256), bool)
    cuts[np.ix_(list(before), list(after))] = True
    return cuts


@dataclass
class _Known:
    # A hash table of each word's number plus one, and by that its hash.
    slots: NDArray[np.uint32]
    hashes: Hashes
    tokens: TokenTable

    @classmethod
    def empty(cls, room: int, dtype: pa.DataType) -> "_Known":
        slots = np.zeros(1 << (room + room // 4).bit_length(), np.uint32)
        return cls(slots, np.empty(room + 1, np.uint64), TokenTable(dtype))

    def has_room(self, words: int) -> bool:
        return len(self.tokens) + words < len(self.hashes) and self.tokens.nbytes <= MEMO_BYTES


class WordMemo:
    """Words are what lies between cuts, so words that need each other as context stay together as one.

    `tokenise` gets words that end in `MORE` or `END`, and returns each word's tokens.
    """

    def __init__(
        self, tokenise: Callable[[list[str]], Sequence[Sequence[Any]]], cuts: Cuts, dtype: pa.DataType
    ) -> None:
        self._tokenise, self._cuts, self._dtype = tokenise, cuts, dtype
        self._known: _Known | None = None
        self._lock = Lock()

    def __call__(self, texts: pl.Series) -> pa.Array:
        """Return each text's tokens. A null stays null."""
        bounds, data = utf8(texts.cast(pl.String))
        most_words = int(np.count_nonzero(data == _SPACE)) + len(texts)
        with self._lock:
            # It is put back only when whole, so an error cannot leave words that have no tokens.
            known, self._known = self._known, None
            if not known or not known.has_room(most_words):
                known = _Known.empty(max(MEMO_WORDS, most_words), self._dtype)
            words, first_words = self._learn(known, bounds, data, most_words)
            lists = known.tokens.lists(words, first_words, texts.is_null().to_arrow() if texts.has_nulls() else None)
            self._known = known
        return lists

    def _learn(self, known: _Known, bounds: Offsets, data: Bytes, most_words: int) -> tuple[Offsets, Offsets]:
        """Tokenise the new words. Return every word's number, and where each text starts among them."""
        words, first_words = np.empty(most_words, np.int64), np.zeros_like(bounds)
        new = np.empty((most_words, 3), np.int64)
        count = _look_up(
            data, bounds, self._cuts, known.slots, known.hashes, len(known.tokens) + 1, words, first_words, new
        )
        if count:
            content = data.tobytes()
            spans = new[:count].tolist()
            fresh = [content[start:end].decode() + (END if last else MORE) for start, end, last in spans]
            known.tokens.extend(self._tokenise(fresh))
        return words[: first_words[-1]], first_words


@compiled
def _look_up(
    data: Bytes, bounds: Offsets, cuts: Cuts, slots: Any, hashes: Any, next_number: int,
    words: Offsets, first_words: Offsets, new: Offsets,
) -> int:  # fmt: skip
    """Number the words. Each new one gets a row of `new`: its start, its end, and whether it ends its text."""
    count = new_count = 0
    mask = np.uint64(len(slots) - 1)
    for text in range(len(bounds) - 1):
        at, end = bounds[text], bounds[text + 1]
        while at <= end:
            start, state = at, np.uint64(1)
            while at < end:
                byte = data[np.uint64(at)]
                if byte == _SPACE and start < at < end - 1 and cuts[data[np.uint64(at - 1)], data[np.uint64(at + 1)]]:
                    break
                state = (state ^ np.uint64(byte)) * GOLDEN_RATIO
                at += 1
            state += np.uint64(at == end)
            slot = state >> np.uint64(32) & mask
            while slots[slot] and hashes[slots[slot]] != state:
                slot = slot + np.uint64(1) & mask
            if not slots[slot]:
                slots[slot], hashes[next_number + new_count] = next_number + new_count, state
                new[new_count, 0], new[new_count, 1], new[new_count, 2] = start, at, at == end
                new_count += 1
            words[count] = slots[slot] - 1
            at, count = at + 1, count + 1
        first_words[text + 1] = count
    return new_count

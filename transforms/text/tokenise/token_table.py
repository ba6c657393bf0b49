"""The tokens of numbered words, from which the tokens of whole texts are put together."""

from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from transforms.arrays.columns import eights
from transforms.arrays.compiled import compiled
from transforms.arrays.lists import Offsets

# Most runs are shorter, so copying this many bytes whatever the length spares a branch that cannot be predicted.
_STEP = 32


class _Runs:
    """Run `n` is the bytes `offsets[n]:offsets[n + 1]`."""

    def __init__(self) -> None:
        self.offsets, self.data = np.zeros(1, np.int64), np.zeros(_STEP, np.uint8)

    def extend(self, runs: Sequence[bytes]) -> None:
        self.offsets = np.append(self.offsets, self.offsets[-1] + np.cumsum(list(map(len, runs))))
        self.data = np.append(self.data[:-_STEP], np.frombuffer(b"".join(runs) + bytes(_STEP), np.uint8))

    def joined(self, numbers: Offsets, dtype: type) -> tuple[NDArray[Any], Offsets]:
        """These runs end to end as values of a type, and the byte at which each starts."""
        starts = np.zeros(len(numbers) + 1, np.int64)
        _find_starts(self.offsets, numbers, starts)
        out = np.empty(starts[-1] + _STEP, np.uint8)
        _copy_runs(self.offsets, eights(self.data), numbers, starts, eights(out))
        return out[: starts[-1]].view(dtype), starts


class TokenTable:
    """Words are numbered from 0, as they are added. Their tokens are strings, or else 32-bit ids."""

    def __init__(self, dtype: pa.DataType) -> None:
        self._is_text = pa.types.is_string(dtype)
        # For each word: its ids, or the sizes of its strings; and the strings.
        self._numbers, self._texts = _Runs(), _Runs()

    def __len__(self) -> int:
        return len(self._numbers.offsets) - 1

    @property
    def nbytes(self) -> int:
        return len(self._numbers.data) + len(self._texts.data)

    def extend(self, words: Sequence[Sequence[Any]]) -> None:
        if self._is_text:
            encoded = [[token.encode() for token in tokens] for tokens in words]
            self._texts.extend([b"".join(tokens) for tokens in encoded])
            words = [list(map(len, tokens)) for tokens in encoded]
        self._numbers.extend([array("i", numbers).tobytes() for numbers in words])

    def lists(self, words: Offsets, first_words: Offsets, nulls: pa.Array | None) -> pa.Array:
        """A list of tokens for each text. Text `n` has the words `first_words[n]:first_words[n + 1]`."""
        numbers, starts = self._numbers.joined(words, np.int32)
        if self._is_text:
            bounds = np.zeros(len(numbers) + 1, np.int32)
            np.cumsum(numbers, out=bounds[1:])
            text, _ = self._texts.joined(words, np.uint8)
            tokens = pa.StringArray.from_buffers(len(numbers), pa.py_buffer(bounds), pa.py_buffer(text))
        else:
            tokens = pa.array(numbers)
        return pa.ListArray.from_arrays((starts[first_words] // numbers.itemsize).astype(np.int32), tokens, mask=nulls)


@compiled
def _find_starts(offsets: Offsets, numbers: Offsets, starts: Offsets) -> None:
    size = 0
    for place in range(len(numbers)):
        number = np.uint64(numbers[place])
        size += offsets[number + np.uint64(1)] - offsets[number]
        starts[np.uint64(place + 1)] = size


@compiled
def _copy_runs(offsets: Offsets, data: Any, numbers: Offsets, starts: Offsets, out: Any) -> None:
    for place in range(len(numbers)):
        source, at = offsets[np.uint64(numbers[place])], starts[place]
        while at < starts[np.uint64(place + 1)]:
            for byte in range(0, _STEP, 8):
                out[np.uint64(at + byte)] = data[np.uint64(source + byte)]
            source, at = source + _STEP, at + _STEP

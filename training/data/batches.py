"""Encode examples once to files of ids, and stream batches from them in memory that does not grow with the data."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from schemas.training import ExampleCount, TrainSettings
from training.data.examples import Examples
from transforms.translate.model_text import Vocabulary, to_model_script
from transforms.translate.term_tags import tag_shared_terms

Ints = NDArray[np.int64]

# Examples are sorted by length within a window of this many: enough to leave almost no padding.
WINDOW_ROWS = 200_000
# Standard lengths have this many leading bits, so that rounding up to one adds at most an eighth.
LENGTH_BITS = 4
# Marks padding in a batch, as in the labels of `transformers`.
PADDING = -100


@dataclass(frozen=True)
class PaddedBatch:
    # Both are (sentences, pieces).
    source: Ints
    target: Ints

    @cached_property
    def target_tokens(self) -> int:
        return int((self.target != PADDING).sum())

    @property
    def tokens(self) -> int:
        return int((self.source != PADDING).sum()) + self.target_tokens

    def in_standard_shape(self, batch_tokens: int) -> "PaddedBatch":
        """Pad to one of a few dozen shapes, each of which gets a CUDA graph. The loss stays the same."""
        longest = max(self.source.shape[1], self.target.shape[1])
        step = 1 << max(0, (longest - 1).bit_length() - LENGTH_BITS)
        length = -(-longest // step) * step
        most_rows = max(1, batch_tokens // (length - step + 1))
        source, target = np.full((2, most_rows, length), PADDING)
        for padded, ids in ((source, self.source), (target, self.target)):
            padded[: len(ids), : ids.shape[1]] = ids
        # Attention over no piece at all is undefined.
        source[len(self.source) :, 0] = 0
        return PaddedBatch(source, target)


def encode(
    parts: Sequence[Examples], vocabulary: Vocabulary, settings: TrainSettings, stem: Path
) -> list[ExampleCount]:
    """Write `stem.ids`, and `stem.rows` with each example's offset there and its source and target length."""
    counts, offset = [], 0
    with stem.with_suffix(".ids").open("wb") as ids_file, stem.with_suffix(".rows").open("wb") as rows_file:
        for part in parts:
            direction, rows, too_long = part.direction, 0, 0
            for frame in map(tag_shared_terms, part.read()) if settings.term_tags else part.read():
                sources = to_model_script(frame["source"], direction.source, settings.one_script)
                targets = to_model_script(frame["target"], direction.target, settings.one_script)
                encoded = zip(
                    vocabulary.encode(sources, direction.source_tags),
                    vocabulary.encode(targets, direction.target_tags),
                    strict=True,
                )
                sides = [side for pair in encoded if max(map(len, pair)) <= settings.max_pieces for side in pair]
                lengths = np.fromiter(map(len, sides), np.int64).reshape(-1, 2)
                totals = lengths.sum(axis=1)
                rows_file.write(np.column_stack([offset + totals.cumsum() - totals, lengths]).tobytes())
                ids_file.write(np.fromiter(chain.from_iterable(sides), np.int32).tobytes())
                offset += int(totals.sum())
                rows += len(frame)
                too_long += len(frame) - len(lengths)
            counts.append(
                ExampleCount(name=part.name, direction=direction, weight=part.weight, rows=rows, too_long=too_long)
            )
    return counts


class Batches:
    """The order depends on the seed alone, so a position is all that a resumed run needs."""

    def __init__(self, stem: Path, counts: Sequence[ExampleCount], settings: TrainSettings) -> None:
        self._ids = np.memmap(stem.with_suffix(".ids"), np.int32, "r").view(np.ndarray)
        self._rows = np.memmap(stem.with_suffix(".rows"), np.int64, "r").view(np.ndarray).reshape(-1, 3)
        self._sizes = np.array([part.rows - part.too_long for part in counts])
        shares = self._sizes * np.array([part.weight for part in counts])
        self._draws = np.ceil(shares * min(WINDOW_ROWS, self._sizes.sum()) / shares.sum()).astype(np.int64)
        self._settings = settings

    def stream(self, position: tuple[int, int] = (0, 0)) -> Iterator[tuple[PaddedBatch, tuple[int, int]]]:
        """Go on for ever, giving each batch with the position after it."""
        for window in count(position[0]):
            groups = self._window(window)
            for index in range(position[1] if window == position[0] else 0, len(groups)):
                yield self._batch(groups[index]), (window, index + 1)

    def once(self) -> list[PaddedBatch]:
        return [self._batch(group) for group in self._group(self._rows)]

    def _window(self, window: int) -> list[Ints]:
        random = np.random.default_rng([self._settings.seed, window])
        firsts = self._sizes.cumsum() - self._sizes
        drawn = [firsts[part] + self._draw(int(part), window) for part in np.flatnonzero(self._sizes)]
        groups = self._group(self._rows[random.permutation(np.concatenate(drawn))])
        return [groups[index] for index in random.permutation(len(groups))]

    def _draw(self, part: int, window: int) -> Ints:
        """Walk a part with a stride coprime to its size, which visits each row once an epoch and stores no order."""
        size, draws = int(self._sizes[part]), int(self._draws[part])
        epochs, places = np.divmod(np.arange(window * draws, (window + 1) * draws), size)
        for epoch in np.unique(epochs):
            start, stride = np.random.default_rng([self._settings.seed, part, epoch]).integers(size, size=2)
            while math.gcd(stride, size) != 1:
                stride += 1
            places[epochs == epoch] = (start + stride * places[epochs == epoch]) % size
        return places

    def _group(self, rows: Ints) -> list[Ints]:
        sources, targets = rows[:, 1], rows[:, 2]
        # By the longer side, then from long sources to long targets and back, so that neighbours match on both sides.
        longest = np.maximum(sources, targets)
        turn = np.unique(longest, return_inverse=True)[1] % 2 * 2 - 1
        order = np.lexsort((turn * (sources - targets), longest))
        rows, longest = rows[order], longest[order]
        groups, start, limit = [], 0, self._settings.batch_tokens
        while start < len(rows):
            ahead = longest[start : start + limit // longest[start]]
            fitting = max(1, int((ahead * np.arange(1, len(ahead) + 1) <= limit).sum()))
            groups.append(rows[start : start + fitting])
            start += fitting
        return groups

    def _batch(self, rows: Ints) -> PaddedBatch:
        offsets, sources, targets = rows.T
        return PaddedBatch(self._gather(offsets, sources), self._gather(offsets + sources, targets))

    def _gather(self, offsets: Ints, lengths: Ints) -> Ints:
        columns = np.arange(lengths.max())
        ids = self._ids.take(offsets[:, None] + columns, mode="clip")
        return np.where(columns < lengths[:, None], ids, PADDING).astype(np.int64)

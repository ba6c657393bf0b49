"""A quick estimate of TER's count of edits, which the gate needs for hundreds of thousands of sentences.

Levenshtein's distance charges in full for a phrase that moved, and a comparison of unordered words charges nothing.
TER charges one edit, and lies between them.
"""

from typing import Any

import numpy as np
import polars as pl
from numba import njit
from numpy.typing import NDArray

from schemas.postedit import EditingOutcome
from transforms.text.segment import with_word_spaces_each

ORDER_WEIGHT = 0.5


def word_errors(texts: pl.Series, references: pl.Series, rows: pl.Series | None = None) -> NDArray[np.float64]:
    """Compare each normalised text with its reference: the one in its place, or the one that `rows` names."""
    numbers = np.arange(len(texts)) if rows is None else rows.to_numpy().astype(np.int64)
    errors = np.empty(len(texts))
    _compare(*_words(texts), *_words(references), numbers, errors)
    return errors


def outcome(before: pl.Series, after: pl.Series, references: pl.Series) -> EditingOutcome:
    was, now = word_errors(before, references), word_errors(after, references)
    return EditingOutcome(
        rows=len(references),
        words=int(with_word_spaces_each(references).str.count_matches(r"\S+").sum()),
        errors_before=was.sum(),
        errors_after=now.sum(),
        better=int(np.count_nonzero(now < was)),
        worse=int(np.count_nonzero(now > was)),
    )


def _words(texts: pl.Series) -> tuple[NDArray[np.uint64], NDArray[np.int64]]:
    words = with_word_spaces_each(texts).str.split(" ")
    offsets = np.concatenate([[0], words.list.len().to_numpy().cumsum()]).astype(np.int64)
    return words.explode().hash().to_numpy(writable=True), offsets


@njit(cache=True, nogil=True)
def _compare(words: Any, offsets: Any, references: Any, reference_offsets: Any, rows: Any, errors: Any) -> None:
    for number, row in enumerate(rows):
        ours = words[offsets[number] : offsets[number + 1]]
        theirs = references[reference_offsets[row] : reference_offsets[row + 1]]
        costs, matched, shared = np.arange(len(theirs) + 1), np.zeros(len(theirs), np.bool_), 0
        for word in ours:
            diagonal, free = costs[0], True
            costs[0] += 1
            for place in range(len(theirs)):
                same = word == theirs[place]
                if same and free and not matched[place]:
                    matched[place], free, shared = True, False, shared + 1
                cost = min(diagonal + (not same), costs[place] + 1, costs[place + 1] + 1)
                diagonal, costs[place + 1] = costs[place + 1], cost
        errors[number] = ORDER_WEIGHT * costs[-1] + (1 - ORDER_WEIGHT) * (max(len(ours), len(theirs)) - shared)

"""Find lectures that are the same talk, such as a re-upload or a PDF beside subtitles, by MinHash."""

import numpy as np
from numpy.typing import NDArray

from transforms.arrays.hashing import combine
from transforms.text.words import Words

PHRASE_WORDS = 3
# One hash fills all the bins at once. Bands of two find 99.7% of the pairs that share 0.3 of their phrases.
BINS, BAND = 128, 2
_EMPTY = np.iinfo(np.uint32).max
# Copies of one talk need not all be compared with each other to end up together.
MOST_NEIGHBOURS = 8

Signatures = NDArray[np.uint32]


def signatures(words: Words, lectures: NDArray[np.integer], count: int) -> Signatures:
    """A row for each of `count` lectures, from cells and the number of the lecture that each belongs to."""
    hashes, owners = words.hashes.astype(np.uint64), np.repeat(lectures.astype(np.int64), words.counts)
    size = max(len(hashes) - PHRASE_WORDS + 1, 0)
    phrases = combine(*(hashes[at : at + size] for at in range(PHRASE_WORDS)))
    inside = owners[:size] == owners[PHRASE_WORDS - 1 :]
    smallest = np.full(count * BINS, _EMPTY, np.uint32)
    bins = owners[:size] * BINS + (phrases % BINS).astype(np.int64)
    np.minimum.at(smallest, bins[inside], (phrases[inside] >> 32).astype(np.uint32))
    return smallest.reshape(count, BINS)


def talks(names: list[str], signatures: Signatures, least_similarity: float) -> list[list[str]]:
    """Group the names of lectures that share a talk, the lone ones too. A name may have several signatures."""
    leader = {name: name for name in names}

    def find(name: str) -> str:
        while leader[name] != name:
            leader[name] = leader[leader[name]]
            name = leader[name]
        return name

    for first, second in _similar(signatures, least_similarity):
        leader[find(names[first])] = find(names[second])
    groups: dict[str, list[str]] = {}
    for name in sorted(leader):
        groups.setdefault(find(name), []).append(name)
    return list(groups.values())


def _similar(signatures: Signatures, least_similarity: float) -> list[tuple[int, int]]:
    similar: set[tuple[int, int]] = set()
    for start in range(0, BINS, BAND):
        band = signatures[:, start : start + BAND]
        rows = np.flatnonzero((band != _EMPTY).all(axis=1))
        keys = combine(*band[rows].T.astype(np.uint64))
        order = np.argsort(keys, kind="stable")
        rows, keys = rows[order], keys[order]
        for distance in range(1, MOST_NEIGHBOURS + 1):
            same = np.flatnonzero(keys[distance:] == keys[:-distance])
            first, second = rows[same], rows[same + distance]
            filled = np.minimum(signatures[first], signatures[second]) != _EMPTY
            shared = ((signatures[first] == signatures[second]) & filled).sum(axis=1)
            alike = shared >= least_similarity * filled.sum(axis=1)
            similar.update(zip(first[alike].tolist(), second[alike].tolist(), strict=True))
    return sorted(similar)

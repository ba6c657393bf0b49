"""Find lectures that are the same talk, such as a re-upload or a PDF beside subtitles, by MinHash."""

from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from transforms.arrays.hashing import combine
from transforms.text.words import find_words

PHRASE_WORDS = 3
# One hash fills all the bins at once. Bands of two find 99.7% of the pairs that share 0.3 of their phrases.
BINS, BAND = 128, 2
# Copies of one talk need not all be compared with each other to end up together.
MOST_NEIGHBOURS = 8
# A phrase in this many different lectures is boilerplate, such as a channel's intro. Exact copies count as one.
BOILERPLATE_LECTURES, EXACT_COPY = 5, 0.95
# Fewer phrases in common are chance, however short the lectures.
FEWEST_SHARED = 3
_EMPTY = np.iinfo(np.uint32).max
_BOILERPLATE = _EMPTY - 1

SIGNATURES = pl.Schema({"name": pl.String(), "language": pl.String(), "signature": pl.Array(pl.UInt32, BINS)})

Signatures = NDArray[np.uint32]
Name = TypeVar("Name", bound=Hashable)


def sign(documents: pl.Series, texts: pl.Series, language: str) -> pl.DataFrame:
    """A signature for each document, from its texts in one language, in running order."""
    names = documents.unique().sort()
    words = find_words(texts)
    hashes = words.hashes.astype(np.uint64)
    owners = np.repeat(names.search_sorted(documents).to_numpy().astype(np.int64), words.counts)
    size = max(len(hashes) - PHRASE_WORDS + 1, 0)
    phrases = combine(*(hashes[at : at + size] for at in range(PHRASE_WORDS)))
    inside = owners[:size] == owners[PHRASE_WORDS - 1 :]
    smallest = np.full(len(names) * BINS, _EMPTY, np.uint32)
    bins = owners[:size] * BINS + (phrases % BINS).astype(np.int64)
    np.minimum.at(smallest, bins[inside], (phrases[inside] >> 32).astype(np.uint32))
    return pl.DataFrame(
        {"name": names, "language": [language] * len(names), "signature": smallest.reshape(-1, BINS)}, SIGNATURES
    )


def merge_signatures(pieces: pl.DataFrame) -> pl.DataFrame:
    """The signatures of whole documents, from those of their pieces."""
    pieces = pieces.sort("name", "language")
    firsts = pieces.select(pl.struct("name", "language").is_first_distinct().arg_true()).to_series()
    if not len(firsts):
        return pieces
    return pieces[firsts].with_columns(signature=np.minimum.reduceat(pieces["signature"].to_numpy(), firsts.to_numpy()))


def without_boilerplate(collections: Sequence[Signatures]) -> Signatures:
    """The signatures of all, less the phrases that many lectures of any one collection share."""
    common = []
    for signatures in collections:
        copies = groups(range(len(signatures)), similar(signatures, EXACT_COPY))
        phrases, counts = np.unique(_phrases(signatures[[group[0] for group in copies]]), return_counts=True)
        common.append(phrases[counts >= BOILERPLATE_LECTURES])
    signatures = np.concatenate(collections)
    signatures[np.isin(_phrases(signatures), np.concatenate(common)) & (signatures != _EMPTY)] = _BOILERPLATE
    return signatures


def _phrases(signatures: Signatures) -> NDArray[np.int64]:
    return signatures.astype(np.int64) * BINS + np.arange(BINS)


def similarity(first: Signatures, second: Signatures) -> NDArray[np.float64]:
    """The share of their phrases that two lectures have in common, row by row."""
    telling = (np.minimum(first, second) != _EMPTY) & (first != _BOILERPLATE) & (second != _BOILERPLATE)
    shared = ((first == second) & telling).sum(axis=-1)
    return np.where(shared >= FEWEST_SHARED, shared / np.maximum(telling.sum(axis=-1), 1), 0)


def similar(signatures: Signatures, least_similarity: float) -> list[tuple[int, int]]:
    """Enough of the pairs of alike signatures to link each group of them."""
    pairs = [np.empty((0, 2), np.int64)]
    for start in range(0, BINS, BAND):
        band = signatures[:, start : start + BAND]
        rows = np.flatnonzero((band < _BOILERPLATE).all(axis=1))
        keys = combine(*band[rows].T.astype(np.uint64))
        order = np.argsort(keys, kind="stable")
        rows, keys = rows[order], keys[order]
        for distance in range(1, MOST_NEIGHBOURS + 1):
            same = np.flatnonzero(keys[distance:] == keys[:-distance])
            if not len(same):
                break
            first, second = rows[same], rows[same + distance]
            alike = similarity(signatures[first], signatures[second]) >= least_similarity
            pairs.append(np.stack([first[alike], second[alike]], axis=1))
    return [(first, second) for first, second in np.unique(np.concatenate(pairs), axis=0).tolist()]


def groups(names: Iterable[Name], links: Iterable[tuple[Name, Name]]) -> list[list[Name]]:
    """The names that links join, the lone ones too, in the order given."""
    leader = {name: name for name in names}

    def find(name: Name) -> Name:
        while leader[name] != name:
            leader[name] = leader[leader[name]]
            name = leader[name]
        return name

    for first, second in links:
        leader[find(first)] = find(second)
    found: dict[Name, list[Name]] = {}
    for name in leader:
        found.setdefault(find(name), []).append(name)
    return list(found.values())

"""For each track, find the tracks of another language whose sketches are most like its own.

Tracks are compared by the cosine of their words, each weighted by its rarity. Two words match if they are spelt
alike, sound alike, or translate each other in the lexicon, and count for more if they first come at the same place.
"""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from transforms.arrays.compiled import compiled
from transforms.lexicon.tables import Lexicon
from transforms.pair.sketch import LAST_PLACE

CANDIDATES = 3
# A track is compared through its rarest words, until this many entries of the index have been looked at. So the
# time for one track has a bound, however many there are.
MOST_ENTRIES = 40_000
# Different words often sound alike.
SOUND_WEIGHT = 0.8
# A word keeps this much of its weight when it comes this far, or further, from its partner's place.
ELSEWHERE_WEIGHT, ELSEWHERE = 0.25, 0.15 * LAST_PLACE
# A lexicon's entry counts if the word is translated so at least this often.
LEAST_RATE = 0.2
# Sums of whole numbers do not depend on their order, so every machine ranks alike.
_UNIT = 1 << 12


class Neighbours(NamedTuple):
    """A row for each track that was searched for, with the best first. -1 stands for no track."""

    tracks: NDArray[np.int64]
    scores: NDArray[np.int64]


def most_alike(
    ours: list[pl.DataFrame], theirs: list[pl.DataFrame], counts: tuple[int, int], lexicon: Lexicon | None = None
) -> Neighbours:
    """For each of their tracks, the most like it among ours. `counts` are the numbers of tracks.

    Sketches come in batches of whole tracks, and only the index is ever held for all of them.
    """
    translated = translations(lexicon) if lexicon else None
    shared = _track_counts(ours, None).join(_track_counts(theirs, translated), on="term", suffix="_theirs")
    commonness = pl.max_horizontal(pl.col("len") / (counts[0] + 1), pl.col("len_theirs") / (counts[1] + 1))
    shared = shared.select("term", "len", rarity=-commonness.log()).sort("len", "term").with_row_index("number")

    entries = pl.concat(_weighted(_terms(batch), shared).sort("track") for batch in ours)
    order = np.argsort(entries["number"].to_numpy(), kind="stable")
    starts = np.append(0, shared["len"].to_numpy().cumsum(dtype=np.int64))
    index = starts, *(entries[name].to_numpy()[order] for name in ("track", "weight", "place"))
    del entries, order

    found = Neighbours(np.full((counts[1], CANDIDATES), -1), np.zeros((counts[1], CANDIDATES), np.int64))
    totals, touched = np.zeros((2, counts[0]), np.int64)
    for batch in theirs:
        terms = _weighted(_terms(batch, translated), shared).sort("track", "number")
        tracks, firsts = np.unique(terms["track"].to_numpy(), return_index=True)
        columns = (terms[name].to_numpy(writable=True) for name in ("number", "weight", "place"))
        queries = tracks, np.append(firsts, len(terms)), *columns
        _search(index, queries, _nearness(), totals, touched, found.tracks, found.scores)
    return found


def _track_counts(batches: list[pl.DataFrame], translated: pl.DataFrame | None) -> pl.DataFrame:
    """How many tracks have each term."""
    return pl.concat(_terms(batch, translated).group_by("term").len() for batch in batches).group_by("term").sum()


def translations(lexicon: Lexicon) -> pl.DataFrame:
    """The usual translation, into the first language, of each stem of the second."""
    table = lexicon.tables[1]
    sources = np.repeat(np.arange(len(table.offsets) - 1), np.diff(table.offsets))
    entries = {
        "stem": lexicon.vocabularies[1].stems[sources],
        "translation": lexicon.vocabularies[0].stems[table.targets],
        "rate": table.lifts * table.rates[table.targets],
    }
    return pl.DataFrame(entries).filter(pl.col("rate") >= LEAST_RATE).drop("rate")


def _terms(sketches: pl.DataFrame, translated: pl.DataFrame | None = None) -> pl.DataFrame:
    """A term is a stem or a sound. No stem's hash is likely to be as small as a sound."""
    rest = "track", "place", pl.col("count").cast(pl.Float32).log() + 1
    terms = [
        sketches.select(*rest, term="stem"),
        sketches.filter(pl.col("sound") > 0)
        .select(*rest, term=pl.col("sound").cast(pl.UInt32))
        .with_columns(pl.col("count") * SOUND_WEIGHT),
    ]
    if translated is not None:
        terms.append(sketches.join(translated, on="stem").select(*rest, term="translation"))
    return pl.concat(terms).group_by("track", "term").agg(pl.col("place").min(), pl.col("count").max())


def _weighted(terms: pl.DataFrame, shared: pl.DataFrame) -> pl.DataFrame:
    weights = terms.join(shared, on="term").select(
        "track", "number", "place", weight=(pl.col("count") * pl.col("rarity") * 256).round().cast(pl.Int64) + 1
    )
    length = (pl.col("weight") ** 2).sum().over("track").sqrt()
    return weights.with_columns((pl.col("weight") * _UNIT / length).ceil().cast(pl.Int16))


def _nearness() -> NDArray[np.int64]:
    """By the distance between two places."""
    return np.round(64 * np.interp(np.arange(LAST_PLACE + 1), [0, ELSEWHERE], [1, ELSEWHERE_WEIGHT])).astype(np.int64)


@compiled
def _search(index: Any, queries: Any, nearness: Any, totals: Any, touched: Any, best: Any, scores: Any) -> None:
    """Terms are numbered from the rarest, and each query has its own in that order."""
    index_starts, tracks, weights, places = index
    query_tracks, query_starts, terms, query_weights, query_places = queries
    for number in range(len(query_tracks)):
        query = query_tracks[number]
        count = looked_at = 0
        for at in range(query_starts[number], query_starts[number + 1]):
            start, stop = index_starts[terms[at]], index_starts[terms[at] + 1]
            looked_at += stop - start
            if looked_at > MOST_ENTRIES:
                break
            for entry in range(start, stop):
                track = tracks[entry]
                if not totals[track]:
                    touched[count] = track
                    count += 1
                distance = abs(np.int64(places[entry]) - np.int64(query_places[at]))
                totals[track] += nearness[distance] * weights[entry] * query_weights[at]
        for track in touched[:count]:
            score, totals[track] = totals[track], 0
            for rank in range(CANDIDATES):
                if score > scores[query, rank]:
                    score, scores[query, rank] = scores[query, rank], score
                    track, best[query, rank] = best[query, rank], track

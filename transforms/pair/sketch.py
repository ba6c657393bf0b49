"""A few hundred of a track's words, by which its translation can be found without its text."""

import numpy as np
import polars as pl

from transforms.arrays.lists import Offsets
from transforms.text.characters import LATIN_ID, NUMBER
from transforms.text.words import Words, find_words

# Translations begin alike, and dwell on the same things: a sketch has this many of the first words, and then the
# most frequent.
FIRST_WORDS, SKETCH_WORDS = 128, 256
# Shorter words are mostly grammar. Other scripts spell with fewer letters.
SHORTEST_LATIN, SHORTEST_OTHER = 4, 3
LAST_PLACE = 255
# So many runs of this many sentences. Their stems lie above every sound.
RHYTHMS, RHYTHM_LENGTH, _FIRST_RHYTHM = 32, 7, 1 << 16

SKETCH = pl.Schema(
    {
        "track": pl.UInt32,
        "stem": pl.UInt32,
        # Zero for a word with too few consonants to be told by its sound.
        "sound": pl.UInt16,
        "count": pl.UInt8,
        # Where in the track it first comes.
        "place": pl.UInt8,
    }
)


def sketch_tracks(sentences: list[pl.Series]) -> pl.DataFrame:
    """Take each track's sentences, and return `SKETCH`."""
    words = find_words(pl.concat(sentences, rechunk=True))
    starts = np.cumsum([0, *map(len, sentences)])
    parts = _telling_words(words, words.offsets[starts]), _rhythms(words, starts)
    return pl.concat(part.select(pl.col(name).cast(dtype) for name, dtype in SKETCH.items()) for part in parts)


def _places(starts: Offsets) -> tuple[Offsets, Offsets]:
    """For items that lie in tracks with these starts: each one's track, and its place there."""
    counts = np.diff(starts)
    tracks = np.repeat(np.arange(len(counts)), counts)
    return tracks, (np.arange(len(tracks)) - starts[tracks]) * LAST_PLACE // counts[tracks]


def _rhythms(words: Words, starts: Offsets) -> pl.DataFrame:
    """Whether each of a run of sentences is longer than the one before, as a stem. It needs no word in common."""
    tracks, places = _places(starts)
    longer = pl.col("letters").diff() > 0
    pattern = pl.sum_horizontal((longer.shift(back) * (1 << back) for back in range(RHYTHM_LENGTH)), ignore_nulls=False)
    return (
        pl.DataFrame({"track": tracks, "place": places, "letters": words.letters})
        .with_columns(stem=pattern.over("track") + _FIRST_RHYTHM, sound=0, count=1)
        .drop_nulls()
        .filter(pl.int_range(pl.len()).over("track") < RHYTHMS)
    )


def _telling_words(words: Words, starts: Offsets) -> pl.DataFrame:
    tracks, places = _places(starts)
    shortest = np.select([words.scripts == NUMBER, words.scripts == LATIN_ID], [1, SHORTEST_LATIN], SHORTEST_OTHER)
    sounds = np.where(words.sounds & 15 == 15, 0, words.sounds)
    columns = {"track": tracks, "stem": words.stems, "sound": sounds, "place": places, "length": words.lengths}
    distinct = (
        pl.DataFrame(columns)
        .filter(words.lengths >= shortest)
        .group_by("track", "stem", maintain_order=True)
        .agg(pl.col("sound", "place", "length").first(), count=pl.len().clip(upper_bound=255))
    )
    order = pl.int_range(pl.len())
    worth = (
        pl.when(order < FIRST_WORDS).then(1 << 20).otherwise(pl.col("count") * pl.col("length").clip(upper_bound=10))
    )
    return distinct.filter(worth.alias("worth").rank("ordinal", descending=True).over("track") <= SKETCH_WORDS)

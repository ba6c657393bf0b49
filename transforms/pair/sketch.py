"""A few hundred of a track's words, by which its translation can be found without its text."""

import numpy as np
import polars as pl

from transforms.text.characters import LATIN_ID, NUMBER
from transforms.text.words import find_words

# Translations begin alike, and dwell on the same things: a sketch has this many of the first words, and then the
# most frequent.
FIRST_WORDS, SKETCH_WORDS = 128, 256
# Shorter words are mostly grammar. Other scripts spell with fewer letters.
SHORTEST_LATIN, SHORTEST_OTHER = 4, 3
LAST_PLACE = 255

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


def sketch_tracks(texts: pl.Series) -> pl.DataFrame:
    """Take each track's whole text, and return `SKETCH`, in the order of the tracks."""
    words = find_words(texts)
    tracks = np.repeat(np.arange(len(texts)), words.counts)
    places = (np.arange(len(tracks)) - words.offsets[tracks]) * LAST_PLACE // np.maximum(words.counts[tracks], 1)
    shortest = np.select([words.scripts == NUMBER, words.scripts == LATIN_ID], [1, SHORTEST_LATIN], SHORTEST_OTHER)
    sounds = np.where(words.sounds & 15 == 15, 0, words.sounds)
    columns = {"track": tracks, "stem": words.stems, "sound": sounds, "place": places, "length": words.lengths}
    distinct = (
        pl.DataFrame(columns)
        .filter(words.lengths >= shortest)
        .group_by("track", "stem", maintain_order=True)
        .agg(pl.col("sound", "place", "length").first(), count=pl.len().clip(upper_bound=255))
    )
    order = pl.int_range(pl.len()).over("track")
    worth = (
        pl.when(order < FIRST_WORDS).then(1 << 20).otherwise(pl.col("count") * pl.col("length").clip(upper_bound=10))
    )
    return (
        distinct.with_columns(worth=worth)
        .filter(pl.col("worth").rank("ordinal", descending=True).over("track") <= SKETCH_WORDS)
        .select(pl.col(name).cast(dtype) for name, dtype in SKETCH.items())
    )

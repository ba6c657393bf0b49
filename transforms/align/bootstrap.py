"""Learn the lexicon that the aligner needs from the tracks that it is to align."""

import polars as pl

from transforms.align.pair import Track, align_tracks
from transforms.lexicon.learn import learn_lexicon
from transforms.lexicon.tables import Lexicon
from transforms.text.words import find_words

# The first round has only lengths, times, numbers and names. Small samples gain from a third.
ROUNDS, SMALL_SAMPLE = 2, 5000


def bootstrap_lexicon(lectures: list[tuple[Track, Track]], known: pl.DataFrame) -> tuple[Lexicon, pl.DataFrame]:
    """Return the lexicon and the pairs that taught it. `known` has two columns of pairs that need no aligning."""
    pairs = known
    lexicon = learn_lexicon(*map(find_words, pairs))
    small = sum(len(first.sentences) for first, _ in lectures) < SMALL_SAMPLE
    for _ in range(ROUNDS + small):
        found = [known]
        for first, second in lectures:
            if (beads := align_tracks(lexicon, first, second)) is not None:
                single = beads[(beads[:, 1] - beads[:, 0] == 1) & (beads[:, 3] - beads[:, 2] == 1)]
                texts = first.sentences["text"].gather(single[:, 0]), second.sentences["text"].gather(single[:, 2])
                found.append(pl.DataFrame(dict(zip(known.columns, texts, strict=True))))
        pairs = pl.concat(found).unique(maintain_order=True)
        lexicon = learn_lexicon(*map(find_words, pairs))
    return lexicon, pairs

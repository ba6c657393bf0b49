"""Learn the aligner's model from the tracks that it is to align."""

import polars as pl

from transforms.align.bootstrap import bootstrap_lexicon
from transforms.align.model import AlignmentModel
from transforms.align.track import Track
from transforms.lexicon.tables import Lexicon


def learn_model(
    lectures: list[tuple[Track, Track]], known: pl.DataFrame | None = None, lexicon: Lexicon | None = None
) -> AlignmentModel:
    """`known` has two columns of pairs that need no aligning. A given `lexicon` is used in place of a learnt one."""
    if known is None:
        known = pl.DataFrame(schema={"first": pl.String, "second": pl.String})
    return AlignmentModel(lexicon or bootstrap_lexicon(lectures, known)[0])

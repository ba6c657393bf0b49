"""Find the corrections that people made to the rows most like a new one."""

import polars as pl

from transforms.postedit.tokens import Sentences

EXAMPLES_FILE = "examples.parquet"
EXAMPLES_SHOWN = 5
# A word in more examples than this says little about a row, and looking it up would cost the most.
COMMONEST = 300


class Corrections:
    """Triples, indexed by the words of their source and their machine text."""

    def __init__(self, triples: pl.DataFrame) -> None:
        self._triples = triples.select("source", "machine", "edited").unique().sort(pl.all())
        rows_with_word = pl.len().over("id")
        words = _words(self._triples).with_columns(weight=((len(self._triples) + 1) / rows_with_word).log())
        # Whole numbers add up the same in any order.
        weight = (1000 * pl.col("weight") / pl.len().over("row").sqrt()).cast(pl.Int64)
        self._index = words.with_columns(weight).filter(rows_with_word <= COMMONEST).rename({"row": "example"})

    def nearest(self, rows: pl.DataFrame) -> list[list[dict[str, str]]]:
        """For each row, the triples that share the most of its rare words, the nearest last."""
        scores = _words(rows).join(self._index, on="id").group_by("row", "example").agg(pl.col("weight").sum())
        best = scores.sort("weight", "example").group_by("row").agg(pl.col("example").tail(EXAMPLES_SHOWN))
        chosen = dict(best.iter_rows())
        # Any corrections show people's habits of punctuation and digits.
        first = list(range(min(EXAMPLES_SHOWN, len(self._triples))))
        return [self._triples[chosen.get(row, first)].to_dicts() for row in range(len(rows))]


def _words(rows: pl.DataFrame) -> pl.DataFrame:
    return Sentences((rows["source"] + " " + rows["machine"]).str.to_lowercase()).words.select("row", "id")

"""A trained network that rewrites a translation. It runs on CTranslate2 and needs no PyTorch."""

import polars as pl

from transforms.translate.model_text import SEPARATOR
from transforms.translate.trained import TrainedTranslator


def network_input(rows: pl.DataFrame) -> pl.Series:
    """The translation comes first, so that a word to copy has the same position on both sides."""
    source = pl.when(pl.col("source") != "").then("source")
    return rows.select(pl.concat_str("machine", source, separator=f" {SEPARATOR} ", ignore_nulls=True)).to_series()


class Rewriter(TrainedTranslator):
    def rewrite(self, rows: pl.DataFrame) -> pl.Series:
        """A row that is too long, or that the network loops on, stays as it is: halves would lose their source."""
        language = self.record.directions[0].target
        inputs = self.encode(network_input(rows).to_list(), language, language)
        fitting = {row: pieces for row, pieces in enumerate(inputs) if len(pieces) <= self.max_source_pieces}
        found = self._search(fitting, language, language, sample=False)
        texts = dict(zip(found, self.decode(list(found.values()), language, language), strict=True))
        return pl.Series([texts.get(row) or text for row, text in enumerate(rows["machine"])], dtype=pl.String)

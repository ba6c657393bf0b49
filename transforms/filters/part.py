"""Measure a part by all the filters, in one pass over its text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from schemas import columns
from schemas.corpora import Corpora
from schemas.part import counts_in
from transforms.filters.adequacy import trim
from transforms.filters.adequacy.decide import CHANCE, COSINE, TRIMMED, USABLE
from transforms.filters.adequacy.model import AdequacyModel
from transforms.filters.adequacy.score import Mask, score_pairs
from transforms.filters.adequacy.sources import group_sources, source_names
from transforms.filters.base import Filter
from transforms.filters.cells import Cells
from transforms.filters.checks import passes
from transforms.filters.ratio import RatioFilter
from transforms.filters.scores import Pair, aligner_match, measure, pairs_of
from transforms.filters.trimmed_rows import TRIMMED_CELLS, with_trims

if TYPE_CHECKING:
    from transforms.encoder.encoder import SentenceEncoder

_PAIR_SCORES = pl.Schema({CHANCE: pl.Float32, COSINE: pl.Float64, USABLE: pl.Boolean, TRIMMED: pl.Boolean})


def in_pair(pair: Pair, corpora: Corpora) -> pl.Expr:
    """Whether a row counts in some corpus that has these two languages."""
    return pl.any_horizontal(counts_in(members) for members in corpora.values() if set(pair) <= set(members))


def speaks_for(pair: Pair, corpora: Corpora) -> pl.Expr:
    """The rows that a pair is learnt from: its own corpus's, so that a third language changes nothing in it."""
    return (counts_in(pair) if "-".join(pair) in corpora else in_pair(pair, corpora)) & ~pl.col("given")


@dataclass(frozen=True)
class PartScorer:
    languages: tuple[str, ...]
    corpora: Corpora
    filters: Sequence[Filter]
    models: Mapping[Pair, AdequacyModel]
    encoder: "SentenceEncoder | None" = None
    trimming: bool = True

    def measure(self, rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Return the rows, which are another frame if any was trimmed, and their scores."""
        cells = {code: Cells(code, rows[code]) for code in self.languages}
        scores = measure(list(cells.values()), self.corpora, self.filters)
        scored = rows.with_columns(scores, source=source_names(rows))
        trims = [TRIMMED_CELLS.to_frame()]
        for pair in pairs_of(self.corpora):
            found = _PAIR_SCORES.to_frame().clear(len(rows))
            places = scored.select(in_pair(pair, self.corpora)).to_series().arg_true() if pair in self.models else ()
            if len(places):
                # Words are found again only where that spares more, as it does among the rows of many pairs.
                few = len(places) < len(rows) / 2
                places = pl.Series(places) if few else pl.int_range(len(rows), dtype=pl.UInt32, eager=True)
                first, second = (cells[code].take(places.to_numpy()) if few else cells[code] for code in pair)
                here, rescued = self._score_pair(scored[places] if few else scored, first, second)
                found = pl.DataFrame([column.scatter(places, here[column.name]) for column in found]) if few else here
                trims.append(rescued.with_columns(row=places.gather(rescued["row"])))
            scores = scores.hstack([column.alias(columns.measure(pair, column.name)) for column in found])
        if not len(trimmed := pl.concat(trims)):
            return rows, scores
        return with_trims(rows, scores, trimmed, self.languages, self.corpora, self.filters)

    def _score_pair(self, rows: pl.DataFrame, first: Cells, second: Cells) -> tuple[pl.DataFrame, pl.DataFrame]:
        pair = first.code, second.code
        model = self.models[pair]
        passed, usable, trimmable = self._standing(rows, pair)
        sources = group_sources(rows["source"])
        matches = rows.select(aligner_match(pair).cast(pl.Float64)).to_series().to_numpy()
        found = score_pairs(model, first, second, sources, matches, passed, usable, self.encoder)
        values = {CHANCE: found.chance, COSINE: found.cosine, USABLE: usable, TRIMMED: np.zeros(len(rows), np.bool_)}
        rescued = TRIMMED_CELLS.to_frame()
        if self.trimming and trimmable.any() and model.calibration.weights and "-".join(pair) in self.corpora:
            trims = trim.find_trims(model, first, second, found, trimmable)
            trims = trims.with_columns(corpus=pl.lit("-".join(pair)), code=pl.Series(pair).gather(trims["side"]))
            rescued = _not_by_people(trims, rows, pair).select(*TRIMMED_CELLS)
        return pl.DataFrame(values, _PAIR_SCORES, nan_to_null=True), rescued

    def _standing(self, rows: pl.DataFrame, pair: Pair) -> tuple[Mask, Mask, Mask]:
        """The rows that pass the other filters, those that also speak for their source, and the trimmable ones."""
        of_ratio = [filter_ for filter_ in self.filters if isinstance(filter_, RatioFilter)]
        others = [filter_ for filter_ in self.filters if not isinstance(filter_, RatioFilter)]
        marks = rows.select(
            sound=passes(pair, others),
            in_proportion=passes(pair, of_ratio),
            counts=in_pair(pair, self.corpora) & ~pl.col("given"),
            speaks=speaks_for(pair, self.corpora),
            # An aligner has already cut a lecture's rows.
            bitext=~pl.col("lecture").fill_null(False),
        )
        sound, in_proportion, counts, speaks, bitext = (column.fill_null(False).to_numpy() for column in marks)
        return sound & in_proportion & counts, sound & in_proportion & speaks, sound & speaks & bitext


def _not_by_people(trims: pl.DataFrame, rows: pl.DataFrame, pair: Pair) -> pl.DataFrame:
    """A cell that a person corrected or accepted stays whole."""
    origins = [pl.lit(rows[columns.origin(code)].gather(trims["row"])) for code in pair]
    return trims.filter(pl.when(pl.col("side") == 0).then(origins[0]).otherwise(origins[1]).ne_missing("post-edited"))

"""Measure a part once, for every filter that scores before it decides."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import polars as pl

from schemas import columns
from schemas.corpora import Corpora
from schemas.errors import UserError
from transforms.filters.base import Filter, Values
from transforms.filters.blame import blaming
from transforms.filters.cells import Cells
from transforms.splits.sentences import word_lists

Pair = tuple[str, str]


def pairs_of(corpora: Corpora) -> list[Pair]:
    """The pairs of languages that meet in some corpus."""
    return list(dict.fromkeys(pair for members in corpora.values() for pair in combinations(members, 2)))


def is_source(code: str) -> str:
    """The column that says whether this is the row's first cell with text, which the others translate."""
    return columns.measure(code, "source")


def aligner_match(members: tuple[str, ...]) -> pl.Expr:
    """The aligner's probability that these cells match. Null where it did not match one to the other."""
    has_source = pl.any_horizontal(is_source(code) for code in members)
    return pl.when(has_source).then(pl.min_horizontal(columns.match(code) for code in members))


def word_list(code: str) -> str:
    """The column that keeps a cell's words for the search for leaks."""
    return columns.measure(code, "word_list")


def measure(cells: Sequence[Cells], corpora: Corpora, filters: Sequence[Filter]) -> pl.DataFrame:
    """Each cell's duplicate key and words, and the filters' scores. `cells` is in the run's order."""
    scores: dict[str, Values] = {}
    count = len(cells[0].texts)
    found_source = np.zeros(count, np.bool_)
    for column in cells:
        filled = (column.texts != "").fill_null(False).to_numpy()
        scores[columns.key(column.code)] = column.words.keys
        scores[columns.words(column.code)] = column.words.counts.astype(np.int32)
        scores[word_list(column.code)] = word_lists(column.words)
        scores[is_source(column.code)] = filled & ~found_source
        found_source |= filled
    by_language, pairs = {column.code: column for column in cells}, pairs_of(corpora)
    for filter_ in filters:
        if filter_.scores_first():
            with blaming(filter_):
                found = filter_.score_all(by_language, pairs)
                if wrong := [len(values) for values in found.values() if len(values) != count]:
                    raise UserError(f"the filter {type(filter_).__name__} gave {wrong[0]} scores for {count} rows")
                if not filter_.is_built_in():
                    _try_decisions(filter_, found, corpora)
            scores |= found
    return pl.DataFrame(scores)


def _try_decisions(filter_: Filter, scores: dict[str, Values], corpora: Corpora) -> None:
    """Polars would otherwise find a fault in a user's expression later, among those of all the filters."""
    rows = pl.DataFrame(scores).head(1)
    for members in corpora.values():
        for _, (fails, detail) in filter_.faults(members):
            rows.select(pl.when(fails).then(detail))

"""Duplicates, decided on keys alone.

In each corpus a row claims the key of its cells together. Of the claims on one key the best wins, and ties go to the
earliest row, so the order of the work cannot matter.
"""

import numpy as np
import polars as pl

from schemas import columns
from schemas.corpora import Corpora
from schemas.languages import get_language
from schemas.row import ORIGINS, SPLITS
from transforms.arrays.hashing import combine, is_repeated
from transforms.arrays.row_ids import format_ids
from transforms.splits.verdicts import overrule

# Where each merit lies in a rank, from the most telling. A greater rank is a better copy.
_SPLIT, _GIVEN, _REMEMBERED, _ORIGIN, _SENIORITY, _TIDY = (1 << bit for bit in (62, 61, 60, 48, 24, 8))
# Copies whose scores are all but equal go by their order.
_SCORE_STEPS = 100
_MOST_BUILDS = (1 << 24) - 1


def claims(rows: pl.DataFrame, corpora: Corpora) -> pl.DataFrame:
    """The rows are a part with its keys, verdicts and splits. Each that a corpus keeps makes a claim there.

    `remembered` marks what an earlier dataset held out, and `since` counts the builds before its document came.
    """
    standing = (
        _number("split", SPLITS) * _SPLIT
        + pl.col("given").cast(pl.UInt64) * _GIVEN
        + pl.col("remembered").cast(pl.UInt64) * _REMEMBERED
        + (_MOST_BUILDS - pl.col("since").cast(pl.UInt64)) * _SENIORITY
    )
    merits = rows.select(standing=standing, **{code: _merit(code) for code in set().union(*corpora.values())})
    made = []
    for number, (corpus, members) in enumerate(corpora.items()):
        score = (rows[columns.score(corpus)].fill_null(0) * _SCORE_STEPS).cast(pl.UInt64)
        own = rows.select(
            "id",
            key=combine(
                np.full(len(rows), number, np.uint64), *(rows[columns.key(code)].to_numpy() for code in members)
            ),
            rank=merits.select("standing", *members).sum_horizontal() + score,
            row=pl.int_range(pl.len(), dtype=pl.UInt32),
            corpus=pl.lit(number, pl.UInt16),
        )
        made.append(own.filter(rows[columns.kept(corpus)]))
    return pl.concat(made)


def _merit(code: str) -> pl.Expr:
    """Prefer people's text, and then the copy that is written as a sentence."""
    marks = pl.escape_regex(get_language(code).sentence_marks)
    starts = pl.col(code).str.contains(r"^\P{Ll}").cast(pl.UInt64)
    ends = pl.col(code).str.tail(2).str.contains(rf"^\S[{marks}]").cast(pl.UInt64)
    return _number(columns.origin(code), ORIGINS) * _ORIGIN + (starts + ends).fill_null(0) * _TIDY


def _number(column: str, values: tuple[str, ...]) -> pl.Expr:
    return pl.col(column).replace_strict(values, range(len(values)), default=0, return_dtype=pl.UInt64)


def settle(all_claims: pl.DataFrame) -> pl.DataFrame:
    """Take claims in the order of the input. Return those that lose, each with the id of its `winner`."""
    rivals = all_claims.filter(is_repeated(all_claims["key"]))
    rivals = rivals.sort("key", "rank", descending=[False, True], maintain_order=True)
    leads = pl.col("key").ne_missing(pl.col("key").shift())
    winner, best = (pl.when(leads).then(name).forward_fill() for name in ("id", "rank"))
    # The user's own sets are used whole, repeats included.
    is_given = pl.col("rank") // _GIVEN % 2 == 1
    loses = ~leads & (~is_given | (pl.col("rank") // _SPLIT < best // _SPLIT))
    return rivals.with_columns(winner=winner).filter(loses).drop("key", "rank")


def settle_within(own_claims: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A part's claims that still stand, and its losses. So no bucket has more copies of a row than there are parts."""
    losses = settle(own_claims.with_row_index("place"))
    stands = np.ones(len(own_claims), np.bool_)
    stands[losses["place"]] = False
    return own_claims.filter(stands), losses


def apply_losses(verdicts: pl.DataFrame, losses: pl.DataFrame, corpora: Corpora) -> pl.DataFrame:
    """A copy of a held-out row is rejected as a duplicate, though it is a leak too."""
    for number, corpus in enumerate(corpora):
        lost = losses.filter(corpus=number).sort("row")
        loser, winner = ("a copy of row " + format_ids(lost[name]) for name in ("id", "winner"))
        # What lost to one of these rows within its part is a copy of their winner too.
        details = verdicts[columns.detail(corpus)].replace(*_distinct(loser, winner))
        verdicts = overrule(verdicts.with_columns(details), corpus, lost["row"], "duplicate", winner)
    return verdicts


def _distinct(old: pl.Series, new: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Two datasets that are given as input may share an id."""
    first = old.is_first_distinct()
    return old.filter(first), new.filter(first)

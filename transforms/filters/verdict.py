"""Decide each row's fate in each corpus, as far as the row alone can tell."""

from collections.abc import Sequence
from itertools import combinations

import polars as pl

from schemas import columns
from schemas.corpora import Corpora
from schemas.filters import Adequacy
from schemas.part import counts_in
from transforms.arrays.columns import sparse_texts
from transforms.filters.adequacy.decide import CHANCE, adequacy_checks
from transforms.filters.base import Filter
from transforms.filters.checks import Check, checks
from transforms.filters.direct import direct_checks
from transforms.filters.scores import aligner_match


def decide(rows: pl.DataFrame, corpora: Corpora, filters: Sequence[Filter], adequacy: Adequacy) -> pl.DataFrame:
    """Return `CORPUS.score`, `CORPUS.reason`, `CORPUS.detail` and `CORPUS.kept` for each corpus.

    The rows are a part with its scores and each pair's thresholds.
    """
    decided: list[pl.Series] = []
    languages = {code for members in corpora.values() for code in members}
    for corpus, members in corpora.items():
        marks, direct = direct_checks(rows, members, languages, filters)
        tests, scores = [*checks(members, filters), *direct], []
        for pair in combinations(members, 2):
            tests += adequacy_checks(pair, members, adequacy)
            scores.append(pl.col(columns.measure(pair, CHANCE)))
        # A lecture's row is no likelier to be right than the aligner found it.
        aligned = aligner_match(members)
        score = rows.select(pl.coalesce(pl.min_horizontal(*scores, aligned), "score").alias(columns.score(corpus)))
        decided += [*_first_failures(rows.with_columns(marks) if marks else rows, corpus, members, tests), *score]
    return pl.DataFrame(decided)


def _first_failures(rows: pl.DataFrame, corpus: str, members: tuple[str, ...], tests: list[Check]) -> list[pl.Series]:
    first_failed = pl.coalesce(pl.when(test.fails).then(number) for number, test in enumerate(tests))
    failure, counts = rows.select(failure=pl.when(counts_in(members)).then(first_failed), counts=counts_in(members))
    # Words are put together only for the rows that failed.
    failed = failure.is_not_null().arg_true()
    met = [(pl.col("failure") == number, tests[number]) for number in failure.drop_nulls().unique()]
    reason = pl.coalesce(*(pl.when(here).then(test.reason) for here, test in met), None)
    detail = pl.coalesce(*(pl.when(here).then(test.detail) for here, test in met), None)
    needed = dict.fromkeys(["failure", *reason.meta.root_names(), *detail.meta.root_names()])
    explained = rows.with_columns(failure)[list(needed)][failed].with_columns(reason=reason, detail=detail)
    return [
        sparse_texts(len(rows), failed, explained["reason"]).alias(columns.reason(corpus)),
        sparse_texts(len(rows), failed, explained["detail"]).alias(columns.detail(corpus)),
        (counts & failure.is_null()).alias(columns.kept(corpus)),
    ]

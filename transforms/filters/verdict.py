"""Decide each row's fate in each corpus, as far as the row alone can tell."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import polars as pl

from schemas import columns
from schemas.languages import corpora as every_corpus
from schemas.part import by_people, counts_in
from schemas.settings import Settings
from transforms.arrays.columns import sparse_texts
from transforms.filters.base import Filter
from transforms.filters.checks import Check, approved, checks
from transforms.filters.direct import direct_checks
from transforms.filters.rules import from_settings
from transforms.filters.scores import Corpora


def verdicts(rows: pl.DataFrame, people_only: tuple[str, ...], settings: Settings) -> pl.DataFrame:
    corpora = every_corpus(settings.languages)
    later = {name: list(_later_checks(members, name in people_only)) for name, members in corpora.items()}
    return decide(rows, corpora, from_settings(settings), later).with_columns(rows["split"])


def decide(
    rows: pl.DataFrame, corpora: Corpora, filters: Sequence[Filter], later: dict[str, list[Check]] | None = None
) -> pl.DataFrame:
    """Return `CORPUS.score`, `CORPUS.reason`, `CORPUS.detail` and `CORPUS.kept` for each corpus.

    The rows are a part with its scores, which include `PAIR.adequacy` and `PAIR.inadequate` (the explanation, where
    the pair fails).
    """
    decided: list[pl.Series] = []
    languages = {code for members in corpora.values() for code in members}
    for corpus, members in corpora.items():
        marks, direct = direct_checks(rows, members, languages, filters)
        tests = [*checks(members, filters), *direct, *_adequacy_checks(members), *(later or {}).get(corpus, [])]
        decided += _first_failures(rows.with_columns(marks) if marks else rows, corpus, members, tests)
    return pl.DataFrame(decided)


def _first_failures(rows: pl.DataFrame, corpus: str, members: tuple[str, ...], tests: list[Check]) -> list[pl.Series]:
    first_failed = pl.coalesce(pl.when(test.fails).then(number) for number, test in enumerate(tests))
    scores = [pl.col(columns.measure(pair, "adequacy")) for pair in combinations(members, 2)]
    failure, counts, score = rows.select(
        failure=pl.when(counts_in(members)).then(first_failed),
        counts=counts_in(members),
        score=pl.coalesce(pl.min_horizontal(*scores, pl.lit(None, pl.Float32)), "score"),
    )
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
        score.alias(columns.score(corpus)),
        (counts & failure.is_null()).alias(columns.kept(corpus)),
    ]


def _adequacy_checks(members: tuple[str, ...]) -> Iterator[Check]:
    ours = ~pl.col("given")
    for pair in combinations(members, 2):
        explanation = pl.col(columns.measure(pair, "inadequate"))
        # A person's correction outranks a learnt filter.
        yield Check(pl.lit("adequacy"), ours & ~approved(pair, members) & explanation.is_not_null(), explanation)


def _later_checks(members: tuple[str, ...], people_only: bool) -> Iterator[Check]:
    ours = ~pl.col("given")
    for code in members:
        found = pl.col(columns.measure(code, "excluded"))
        yield Check(pl.lit("excluded"), ours & found, pl.lit(f"{code}: in a test set"))
    if people_only:
        machine_made = ours & (pl.col("split") != "train") & ~by_people(members)
        yield Check(pl.lit("machine-held-out"), machine_made, pl.format("its place was in {}", "split"))

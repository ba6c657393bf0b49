"""Decide each row's fate in each corpus, as far as the row alone can tell."""

from collections.abc import Iterator
from itertools import combinations

import polars as pl

from schemas.languages import corpora
from schemas.part import by_people, counts_in, vouched_for
from schemas.settings import Settings
from transforms.arrays.columns import sparse_texts
from transforms.filters.rules import Check, checks


def verdicts(rows: pl.DataFrame, people_only: tuple[str, ...], settings: Settings) -> pl.DataFrame:
    """Return `split`, and for each corpus `CORPUS.score`, `CORPUS.reason`, `CORPUS.detail` and `CORPUS.kept`.

    The rows are a part with its splits and scores, which include `LANGUAGE.excluded`, `PAIR.adequacy` and
    `PAIR.inadequate` (the explanation, where the pair fails).
    """
    columns = [rows["split"]]
    for corpus, languages in corpora(settings.languages).items():
        tests = [*checks(languages, settings), *_later_checks(languages, settings, corpus in people_only)]
        first_failed = pl.coalesce(pl.when(test.fails).then(number) for number, test in enumerate(tests))
        scores = [pl.col(f"{first}-{second}.adequacy") for first, second in combinations(languages, 2)]
        failure, counts, score = rows.select(
            failure=pl.when(counts_in(languages)).then(first_failed),
            counts=counts_in(languages),
            score=pl.coalesce(pl.min_horizontal(*scores, pl.lit(None, pl.Float32)), "score"),
        )
        # Words are put together only for the rows that failed.
        failed = failure.is_not_null().arg_true()
        met = [(pl.col("failure") == number, tests[number]) for number in failure.drop_nulls().unique()]
        explained = rows.with_columns(failure)[failed].with_columns(
            reason=pl.coalesce(*(pl.when(here).then(test.reason) for here, test in met), None),
            detail=pl.coalesce(*(pl.when(here).then(test.detail) for here, test in met), None),
        )
        reasons, details = (sparse_texts(len(rows), failed, explained[name]) for name in ("reason", "detail"))
        named = {"reason": reasons, "detail": details, "score": score, "kept": counts & failure.is_null()}
        columns += [values.alias(f"{corpus}.{name}") for name, values in named.items()]
    return pl.DataFrame(columns)


def _later_checks(languages: tuple[str, ...], settings: Settings, people_only: bool) -> Iterator[Check]:
    ours = ~pl.col("given")
    for first, second in combinations(languages, 2):
        explanation = pl.col(f"{first}-{second}.inadequate")
        # A person's correction outranks a learnt filter.
        edited = vouched_for((first, second), settings.languages)
        yield Check(pl.lit("adequacy"), ours & ~edited & explanation.is_not_null(), explanation)
    for code in languages:
        yield Check(pl.lit("excluded"), ours & pl.col(f"{code}.excluded"), pl.lit(f"{code}: in a test set"))
    if people_only:
        machine_made = ours & (pl.col("split") != "train") & ~by_people(languages)
        yield Check(pl.lit("machine-held-out"), machine_made, pl.format("its place was in {}", "split"))

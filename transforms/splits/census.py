"""Count what a part could give to dev and test."""

from collections.abc import Mapping

import polars as pl

from schemas import columns
from schemas.corpora import Corpora
from schemas.part import by_people
from transforms.arrays.hashing import fractions
from transforms.splits.earlier import row_keys

# A bitext row whose hash is within a split's share. `nearness` says how far within.
CANDIDATES = pl.Schema(
    {
        "corpus": pl.String,
        "split": pl.String,
        "people": pl.Boolean,
        "nearness": pl.Float64,
        "first_key": pl.UInt64,
        "row_key": pl.UInt64,
    }
)


def first_key(languages: tuple[str, ...]) -> pl.Expr:
    """Bitext rows with the same first cell share a split."""
    keys = (pl.when(pl.col(code) != "").then(columns.key(code)) for code in languages)
    return pl.coalesce(*keys, pl.lit(0, pl.UInt64)).alias("first_key")


def count_documents(rows: pl.DataFrame, corpora: Corpora) -> pl.DataFrame:
    """For each document and corpus, its kept `rows` and those by `people`. `settled` ones came with their split."""
    kinds = "document", "lecture", pl.col("split").is_not_null().alias("settled")
    return pl.concat(
        rows.lazy()
        .group_by(*kinds, maintain_order=True)
        .agg(rows=pl.col(columns.kept(corpus)).sum(), people=(pl.col(columns.kept(corpus)) & by_people(members)).sum())
        .with_columns(corpus=pl.lit(corpus))
        .collect()
        for corpus, members in corpora.items()
    )


def find_candidates(
    rows: pl.DataFrame, languages: tuple[str, ...], corpora: Corpora, shares: Mapping[str, float]
) -> pl.DataFrame:
    rows = rows.with_columns(first_key(languages))
    place = pl.Series(fractions(rows["first_key"].to_numpy()))
    found = [CANDIDATES.to_frame()]
    # Test takes the low end of the hashes and dev the high end, so neither moves when the other's share does.
    for split, nearness in (("test", place), ("dev", 1 - place)):
        near = rows.with_columns(nearness=nearness)[(nearness < shares[split]).arg_true()]
        for corpus, members in corpora.items():
            own = near.filter(columns.kept(corpus), ~pl.col("lecture"), pl.col("split").is_null())
            own = own.with_columns(row_keys(own, members), corpus=pl.lit(corpus), split=pl.lit(split))
            found.append(own.with_columns(people=by_people(members)).select(*CANDIDATES))
    return pl.concat(found)

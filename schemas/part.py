"""Rows on their way through a build. Parts are rebuilt at will, so this layout carries no version.

A cell is null when the row does not stand for that language, and empty when it does but has no text for it.
"""

import polars as pl

from schemas import columns
from schemas.row import row_schema


def part_schema(languages: tuple[str, ...]) -> pl.Schema:
    return pl.Schema(
        {
            **row_schema(languages),
            # Published as 16 hexadecimal digits.
            "id": pl.UInt64(),
            # A lecture's rows share a split.
            "lecture": pl.Boolean(),
            # Set only where the input fixes it: the user's own sets, and the shards of an earlier build.
            "split": pl.String(),
            # Rows of --dev and --test, which no filter may drop.
            "given": pl.Boolean(),
            # The corpora that a lecture's row was aligned for. Null stands for all of them.
            "corpora": pl.String(),
            **{columns.match(language): pl.Float32() for language in languages},
            # Any step can reject a cell by naming a reason here.
            **{columns.cell_reason(language): pl.String() for language in languages},
            **{columns.cell_detail(language): pl.String() for language in languages},
        }
    )


def cell_columns(language: str) -> tuple[str, ...]:
    return (
        *columns.of_cell(language),
        columns.recognised(language),
        columns.cell_reason(language),
        columns.cell_detail(language),
    )


def counts_in(languages: tuple[str, ...]) -> pl.Expr:
    """Whether a row counts in the corpus of these languages."""
    has_text = pl.any_horizontal(pl.col(language) != "" for language in languages)
    return pl.all_horizontal(pl.col(language).is_not_null() for language in languages) & has_text & serves(languages)


def by_people(languages: tuple[str, ...]) -> pl.Expr:
    """Whether people wrote or checked each of these cells."""
    return pl.all_horizontal(
        pl.col(columns.origin(language)).is_in(["original", "post-edited"]).fill_null(False) for language in languages
    )


def first_text(languages: tuple[str, ...]) -> pl.Expr:
    """The first cell that has text, which gives a row its id."""
    return pl.coalesce(*(pl.when(pl.col(language) != "").then(language) for language in languages), pl.lit(""))


def serves(languages: tuple[str, ...]) -> pl.Expr:
    """Whether a row is meant for the corpus of these languages, whatever cells it has so far."""
    return pl.col("corpora").str.contains(corpora_label(("-".join(languages),)), literal=True).fill_null(True)


def corpora_label(corpora: tuple[str, ...]) -> str:
    return f"|{'|'.join(corpora)}|"

"""Rows on their way through a build. Parts are rebuilt at will, so this layout carries no version.

A cell is null when the row's document lacks that language, and empty when only this row does. So a row counts in
the corpora for which none of its cells is null.
"""

import polars as pl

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
            # Any step can reject a cell by naming one of `REASONS` here.
            **{f"{language}_{column}": pl.String() for language in languages for column in ("reason", "detail")},
        }
    )


def counts_in(languages: tuple[str, ...]) -> pl.Expr:
    """Whether a row counts in the corpus of these languages."""
    return pl.all_horizontal(pl.col(language).is_not_null() for language in languages)


def by_people(languages: tuple[str, ...]) -> pl.Expr:
    """Whether people wrote or checked each of these cells."""
    return pl.all_horizontal(
        pl.col(f"{language}_origin").is_in(["original", "post-edited"]).fill_null(False) for language in languages
    )


def vouched_for(group: tuple[str, ...], languages: tuple[str, ...]) -> pl.Expr:
    """Whether a person corrected or accepted each of these cells, other than the row's first, which is the source."""
    edited = {code: (pl.col(f"{code}_origin") == "post-edited").fill_null(False) for code in group}
    source = pl.coalesce(pl.when(pl.col(code) != "").then(pl.lit(code)) for code in languages)
    return pl.any_horizontal(edited.values()) & pl.all_horizontal(
        found | (source == code).fill_null(False) for code, found in edited.items()
    )


def first_text(languages: tuple[str, ...]) -> pl.Expr:
    """The first cell that has text, which gives a row its id."""
    return pl.coalesce(*(pl.when(pl.col(language) != "").then(language) for language in languages), pl.lit(""))

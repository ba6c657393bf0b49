"""The wide row: one nullable column of text for each language, and where it came from."""

import polars as pl

from schemas import columns

SPLITS = ("train", "dev", "test")
# From the least trusted to the most: of two copies of a row, the later origin stays.
ORIGINS = ("machine", "auto-edited", "original", "post-edited")
# Each language `xx` has the columns `xx`, `xx_origin` and so on.
CELL_SUFFIXES = ("", "_origin", "_translator", "_before_edit")

PROVENANCE = pl.Schema(
    {
        "id": pl.String,
        "document": pl.String,
        "position": pl.Int64,
        "source": pl.String,
        "url": pl.String,
        "course": pl.String,
        "title": pl.String,
        "start": pl.Float64,
        "end": pl.Float64,
        "domain": pl.String,
        "licence": pl.String,
        "score": pl.Float32,
    }
)

# One track of a lecture. Times are in seconds, and null in prose and PDFs; paragraphs are null in subtitles.
# A sentence is `recognised` if it was read from a picture.
SENTENCES = pl.Schema(
    {"text": pl.String, "start": pl.Float64, "end": pl.Float64, "paragraph": pl.Int32, "recognised": pl.Boolean}
)


def row_schema(languages: tuple[str, ...]) -> pl.Schema:
    """The published columns of a corpus with these languages."""
    cells = {language + suffix: pl.String() for suffix in CELL_SUFFIXES for language in languages}
    recognised = {columns.recognised(language): pl.Boolean() for language in languages}
    return pl.Schema({**cells, **PROVENANCE, **recognised})


def conform(rows: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    """Return exactly the schema's columns, with nulls in those that the rows lack."""
    return rows.with_columns(pl.lit(None).alias(name) for name in schema if name not in rows.columns).select(
        pl.col(name).cast(dtype) for name, dtype in schema.items()
    )

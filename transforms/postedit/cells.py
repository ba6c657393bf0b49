"""Which cells of a build's rows a post-editor may change, and how a change is recorded."""

import polars as pl

from schemas import columns
from schemas.postedit import EditorRecord
from transforms.filters.cells import Cells
from transforms.filters.loop import LoopFilter, repeated_words


def editable_cells(rows: pl.DataFrame, editor: EditorRecord, first_language: str, loop: LoopFilter) -> pl.DataFrame:
    """The `place` of each among the rows, its `source` and its `machine` text."""
    language, source = editor.language, editor.source_language
    wanted = [
        pl.col(columns.origin(language)) == "machine",
        pl.col(language) != "",
        pl.col(columns.cell_reason(language)).is_null(),
        # The user's own dev and test sets are used as given.
        ~pl.col("given").fill_null(False),
    ]
    if source:
        # The gate was never shown a row without its source.
        wanted.append(pl.col(source) != "")
    chosen = rows.with_row_index("place").filter(*wanted)
    # A translator that got stuck seldom said the rest. Cutting the loop would hide that from the filter.
    chosen = chosen.filter(repeated_words(Cells(language, chosen[language])) <= loop.max_words)
    return chosen.select("place", source=source or first_language, machine=language)


def with_edits(rows: pl.DataFrame, language: str, places: pl.Series, texts: pl.Series) -> pl.DataFrame:
    cell, origin, before = pl.col(language), columns.origin(language), columns.before_edit(language)
    column = rows[language].clone().scatter(places, texts)
    changed = (cell != column).fill_null(False)
    return rows.with_columns(
        column,
        pl.when(changed).then(pl.lit("auto-edited")).otherwise(origin).alias(origin),
        pl.when(changed).then(cell).otherwise(before).alias(before),
    )

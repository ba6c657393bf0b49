"""The groups of rows that get a noise estimate and a threshold of their own."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

# Each source's name, and the places of its rows.
Sources = dict[str, NDArray[np.uint32]]

# A smaller document says too little about its own noise.
FEWEST_ROWS = 20


def source_names(rows: pl.DataFrame) -> pl.Series:
    """A bitext is a source by itself, under its document's name. Lectures and small bitexts go by their `source`."""
    alone = ~pl.col("lecture").fill_null(False) & (pl.len().over("document") >= FEWEST_ROWS)
    return rows.select(pl.when(alone).then("document").otherwise("source").fill_null("")).to_series()


def group_sources(names: pl.Series) -> Sources:
    groups = names.to_frame("name").with_row_index("row").group_by("name", maintain_order=True).agg("row")
    return {name: rows.to_numpy() for name, rows in zip(groups["name"], groups["row"], strict=True)}


def among(sources: Sources, chosen: NDArray[np.bool_]) -> Sources:
    """Only the chosen rows of each source, and only the sources that have one."""
    return {name: found for name, rows in sources.items() if len(found := rows[chosen[rows]])}

"""Which lines of an edits file still count. Each function takes and gives lines of `REVIEW`, oldest first."""

import polars as pl

from schemas.edits import CELL_KEY, DECISIONS


def not_undone(history: pl.DataFrame) -> pl.DataFrame:
    """The history as if the imports that were undone had never been made."""
    return history.filter(pl.col("number") > _last(pl.col("decision") == "undone", "import_id"))


def in_force(history: pl.DataFrame) -> pl.DataFrame:
    """The decisions, ratings and comments that nobody has taken back."""
    withdrawal, of_everyone = pl.col("decision") == "withdrawn", pl.col("withdraws").is_null()
    owner = pl.when(withdrawal).then("withdraws").otherwise("reviewer")
    lines = not_undone(history).with_columns(owner=owner)
    withdrawn_at = pl.max_horizontal(_last(withdrawal & of_everyone), _last(withdrawal, "owner"))
    return lines.filter(pl.col("number") > withdrawn_at, pl.col("decision") != "sent").drop("owner")


def latest(history: pl.DataFrame) -> pl.DataFrame:
    """The decision that stands for each cell."""
    decided = in_force(history).filter(pl.col("decision").is_in(DECISIONS))
    return decided.unique(CELL_KEY, keep="last", maintain_order=True)


def still_out(history: pl.DataFrame) -> pl.DataFrame:
    """For each cell that a vendor has, the line that sent it."""
    lines = not_undone(history)
    sent = pl.col("decision") == "sent"
    closed_at = pl.max_horizontal(_last(pl.col("decision").is_in(DECISIONS)), _last(~sent, "batch"))
    return lines.filter(pl.col("number") == _last(sent), pl.col("number") > closed_at)


def _last(chosen: pl.Expr, *within: str) -> pl.Expr:
    """The number of the cell's last such line, or 0."""
    return pl.when(chosen).then("number").otherwise(0).max().over(*CELL_KEY, *within)

"""The summary of an edits file: decisions, effort and ratings."""

from math import sqrt

import polars as pl
from pydantic import BaseModel

from schemas.edits import DECISIONS
from transforms.edits.store import latest

# Below this many ratings a normal interval would mislead.
FEWEST_FOR_INTERVAL = 20
_CELL = ("id", "language")


class Table(BaseModel):
    title: str
    header: list[str]
    rows: list[list[str]]


def summary(history: pl.DataFrame) -> list[Table]:
    """Tables with no rows are left out."""
    return [table for table in (_effort(history), _ratings(history), _at_vendors(history)) if table.rows]


def _effort(history: pl.DataFrame) -> Table:
    # A second visit to a cell is part of what it cost.
    spent = history.drop_nulls("seconds").group_by(_CELL).agg(pl.col("seconds", "keystrokes").sum())
    cells = latest(history).drop("seconds", "keystrokes").join(spent, on=_CELL, how="left")
    rows = []
    for (language,), of_language in cells.sort("language", "reviewer").group_by("language", maintain_order=True):
        people = [(part["reviewer"][0], part) for part in of_language.partition_by("reviewer")]
        for reviewer, part in people + ([("all", of_language)] if len(people) > 1 else []):
            counts = (f"{(part['decision'] == decision).sum():,}" for decision in DECISIONS)
            rows.append([language, reviewer, *counts, _hter(part), _mean(part["seconds"]), _mean(part["keystrokes"])])
    header = ["language", "reviewer", *DECISIONS, "HTER", "seconds a cell", "keys a cell"]
    return Table(title="Decisions and effort", header=header, rows=rows)


def _hter(cells: pl.DataFrame) -> str:
    """A cell that was written from nothing says nothing about the machine."""
    checked = cells.filter(pl.col("word_edits").is_not_null(), pl.col("before") != "")
    edits, words = checked.select(pl.col("word_edits").sum(), pl.col("after").str.count_matches(r"\S+").sum()).row(0)
    return f"{100 * edits / words:.1f}" if words else "-"


def _mean(values: pl.Series) -> str:
    known = values.drop_nulls().to_numpy()
    return f"{known.mean():.1f}" if len(known) else "-"


def _ratings(history: pl.DataFrame) -> Table:
    withdrawn = pl.col("number").filter(pl.col("decision") == "withdrawn").max().over(_CELL).fill_null(0)
    rated = history.filter(pl.col("number") > withdrawn, pl.any_horizontal(pl.col("adequacy", "fluency").is_not_null()))
    chosen = pl.when(pl.col("queue") == "sample").then(pl.lit("random sample")).otherwise(pl.lit("other rows"))
    rated = rated.with_columns(chosen=chosen).unique([*_CELL, "chosen"], keep="last")
    rows = []
    for part in rated.sort("language", "chosen", descending=[False, True]).partition_by("language", "chosen"):
        fair = part["queue"][0] == "sample"
        means = (_mean(part[name]) + (_interval(part[name]) if fair else "") for name in ("adequacy", "fluency"))
        rows.append([part["language"][0], part["chosen"][0], f"{len(part):,}", *means])
    header = ["language", "rows", "rated", "adequacy", "fluency"]
    return Table(title="Ratings from 1 to 5, with 95% intervals", header=header, rows=rows)


def _interval(ratings: pl.Series) -> str:
    known = ratings.drop_nulls().to_numpy()
    return f" ± {1.96 * known.std(ddof=1) / sqrt(len(known)):.2f}" if len(known) >= FEWEST_FOR_INTERVAL else ""


def _at_vendors(history: pl.DataFrame) -> Table:
    out = history.unique(_CELL, keep="last").filter(decision="sent").group_by("language", "reviewer").len()
    rows = [[language, vendor, f"{count:,}"] for language, vendor, count in sorted(out.iter_rows())]
    return Table(title="Sent out and not yet back", header=["language", "reviewer", "cells"], rows=rows)
